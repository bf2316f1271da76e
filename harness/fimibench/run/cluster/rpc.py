"""Remote procedure calls from a running task to the harness, through Dask's queues.

A task's own result might come only after hours, and would be lost with its worker. Since each
call waits for its reply, a row is on the harness's disk before the next measurement starts.
"""

import json
import pickle
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from distributed import Client, Queue, Scheduler
from distributed.comm import CommClosedError


class Call(NamedTuple):
    caller: str  # the name of the `RpcClient` that made the call
    task_key: str
    method: str
    arguments: list[Any]


class CallCancelled(Exception):
    """The harness is gone, or has given the caller's task to another worker."""


class ManualClient(Client):  # type: ignore[misc]
    """A Dask client that is closed only by `close_client`, never by the garbage collector.

    Dask's own client delays the interpreter's exit by a minute if it never connected.
    """

    def __del__(self) -> None:
        pass


def require_connection(client: Client) -> Client:
    """Return the client, or raise if the scheduler is lost. Dask would retry for half a minute."""
    if client.status != "running":
        raise CommClosedError
    return client


def close_client(client: Client) -> None:
    with suppress(Exception):  # It may be trying to reach a lost scheduler.
        client.close(timeout=1)


class RpcClient:
    """Makes a worker's calls to the harness, one at a time."""

    def __init__(self, client: Client, run: str) -> None:
        self._client = client
        self.name = f"{run}-{secrets.token_hex(4)}"
        self._calls = Queue(run, client)
        self._replies = Queue(self.name, client)

    def call(self, task_key: str, method: str, *arguments: Any) -> Any:
        require_connection(self._client)
        self._calls.put(json.dumps([self.name, task_key, method, arguments]))
        reply = self._replies.get()
        if not reply:
            raise CallCancelled
        return pickle.loads(reply)

    def cancel(self) -> None:
        """Make the call that is waiting, or else the next one, raise `CallCancelled`."""
        with suppress(OSError):
            require_connection(self._client)
            self._replies.put(b"")


class RpcServer:
    """Receives the calls of all workers in the harness, and sends the replies."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._calls = Queue(client.id, client)
        self._replies: dict[str, Queue] = {}

    def next_call(self) -> Call:
        return Call(*json.loads(self._calls.get()))

    def reply(self, call: Call, value: Any) -> None:
        self._put(call.caller, pickle.dumps(value))

    def cancel(self, call: Call) -> None:
        self._put(call.caller, b"")

    def _put(self, caller: str, content: bytes) -> None:
        require_connection(self._client)
        if caller not in self._replies:
            self._replies[caller] = Queue(caller, self._client)
        self._replies[caller].put(content)


def list_workers(dask_scheduler: Scheduler) -> dict[str, str]:
    """Each worker's address by its id. A worker that is restarted gets a new id."""
    return {worker.server_id: worker.address for worker in dask_scheduler.workers.values()}


def is_connected(client: str, dask_scheduler: Scheduler) -> bool:
    return client in dask_scheduler.clients
