"""How a running task talks to the harness: through Dask's queues, one call at a time.

A task's own result would come only after hours, and be lost with its worker. Since each call
waits for its answer, a row is on the harness's disk before the next measurement starts.
"""

import json
import pickle
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from distributed import Client, Queue, Scheduler
from distributed.comm import CommClosedError


class Call(NamedTuple):
    caller: str  # The name of its line.
    ticket: str  # The key of its task.
    method: str
    arguments: list[Any]


class Dismissed(Exception):
    """The harness is gone, or has given the caller's work to another."""


class PlainClient(Client):  # type: ignore[misc]
    """One that is closed only by `hang_up`. If it never connected, Dask's own would hold up the
    interpreter's exit for a minute."""

    def __del__(self) -> None:
        pass


def connected(client: Client) -> Client:
    """The client, unless its scheduler is lost: Dask would try each call for half a minute."""
    if client.status != "running":
        raise CommClosedError
    return client


def hang_up(client: Client) -> None:
    with suppress(Exception):  # It may be trying to reach a lost scheduler.
        client.close(timeout=1)


class Line:
    """A worker's end."""

    def __init__(self, client: Client, run: str) -> None:
        self._client = client
        self.name = f"{run}-{secrets.token_hex(4)}"
        self._calls = Queue(run, client)
        self._answers = Queue(self.name, client)

    def call(self, ticket: str, method: str, *arguments: Any) -> Any:
        connected(self._client)
        self._calls.put(json.dumps([self.name, ticket, method, arguments]))
        answer = self._answers.get()
        if not answer:
            raise Dismissed
        return pickle.loads(answer)

    def cut(self) -> None:
        """End the call that is waiting, or else the next one."""
        with suppress(OSError):
            connected(self._client)
            self._answers.put(b"")


class RpcServer:
    """The harness's end of all lines."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._calls = Queue(client.id, client)
        self._answers: dict[str, Queue] = {}

    def next_call(self) -> Call:
        return Call(*json.loads(self._calls.get()))

    def answer(self, call: Call, value: Any) -> None:
        self._put(call.caller, pickle.dumps(value))

    def dismiss(self, call: Call) -> None:
        self._put(call.caller, b"")

    def _put(self, caller: str, content: bytes) -> None:
        connected(self._client)
        if caller not in self._answers:
            self._answers[caller] = Queue(caller, self._client)
        self._answers[caller].put(content)


def list_workers(dask_scheduler: Scheduler) -> dict[str, str]:
    """Each worker's address by its id, which is new after a restart."""
    return {worker.server_id: worker.address for worker in dask_scheduler.workers.values()}


def is_connected(client: str, dask_scheduler: Scheduler) -> bool:
    return client in dask_scheduler.clients
