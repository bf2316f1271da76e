"""The harness's side of a cluster: submits a task for each group of series, and stores its rows.

Dask chooses the worker. If a worker is lost, Dask runs its task again on another one with the same
resource, which stands for a type of machine. Only the worker that began a task most recently may
send rows for it, so no row is stored twice.
"""

import logging
import secrets
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import dask
from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from fimibench.plan.series import Plan
from fimibench.run.cluster import session
from fimibench.run.cluster.rpc import Call, ManualClient, RpcServer, close_client, list_workers
from fimibench.run.cluster.workers import POLL_INTERVAL_S, Workers
from fimibench.run.recorder import Recorder, SeriesGroup
from fimibench.store import Machine, Row, WorkRow
from fimibench.terminal import Progress
from fimine import InputError

CHUNK_BYTES = 2**23
HOW_TO_RESUME = "what was measured is stored, and the same command resumes the run"

log = logging.getLogger("fimibench")


@dataclass
class DaskTask:
    """A group of series that has been submitted to Dask."""

    group: SeriesGroup
    machine: Machine
    future: Future
    lines_before: int  # how many lines the group had when it was submitted
    caller: str | None = None  # the `RpcClient` of the worker that began it most recently


@contextmanager
def connect(address: str, plan: Plan, progress: Progress) -> Iterator["Dispatcher"]:
    """Connect to a scheduler and wait for its first worker."""
    if not address.strip():  # Dask would start a cluster of its own.
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    # Dask's log is silenced because each failure is reported below, in one line.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    if address.startswith("tls://"):
        _check_certificates()
    timeout = dask.config.get("distributed.comm.timeouts.connect")
    progress.say(f"Connecting to {address}, for up to {timeout}")
    try:
        client = ManualClient(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = error
        while isinstance(cause.__cause__, OSError):
            cause = cause.__cause__
        raise InputError(f"cannot reach the scheduler at {address}: {cause}") from None
    try:
        try:
            client.run_on_scheduler(list_workers)
        except (ImportError, AttributeError):
            raise InputError("the scheduler needs this version of fimibench too") from None
        with closing(Workers(client, plan, progress)) as workers:
            yield Dispatcher(client, plan, workers)
    except Exception as error:
        if isinstance(error, CommClosedError) or client.status != "running":
            raise InputError(f"the scheduler at {address} is lost; {HOW_TO_RESUME}") from None
        raise
    finally:
        close_client(client)


def _check_certificates() -> None:
    """Check the TLS settings, since Dask's own errors name neither the setting nor the file."""
    for key in ("ca-file", "client.cert", "client.key"):
        setting = f"distributed.comm.tls.{key}"
        variable = "DASK_" + setting.upper().replace("-", "_").replace(".", "__")
        value = dask.config.get(setting, None)
        if not value and key != "client.key":  # The certificate's file may hold its key.
            raise InputError(f"a tls:// address needs the variable {variable}")
        if value and "\n" not in value and not Path(value).is_file():
            raise InputError(f"there is no file {value}, which {variable} names")


class Dispatcher:
    """Submits the tasks, and handles their calls and their ends in one loop of events."""

    def __init__(self, client: Client, plan: Plan, workers: Workers) -> None:
        self.workers = workers
        self._client = client
        self._series_numbers = {id(series): number for number, series in enumerate(plan.series)}
        self._rpc = RpcServer(client)
        self._events: SimpleQueue[Call | Future | Exception] = SimpleQueue()
        self._waiting: list[SeriesGroup] = []
        self._tasks: dict[str, DaskTask] = {}  # by the task's key

    def measure(self, recorder: Recorder) -> None:
        self._waiting = list(recorder.unfinished)
        for group in self._waiting:
            if group.machine and group.machine not in self.workers.machines:
                log.warning("%s was begun on %s, and waits for such a worker", group, group.machine)
        threading.Thread(target=self._receive_calls, daemon=True).start()
        recorder.start()
        next_poll = 0.0
        while self._waiting or self._tasks:
            if time.monotonic() > next_poll:
                if self.workers.refresh():
                    self._requeue_unassigned()
                next_poll = time.monotonic() + POLL_INTERVAL_S
            self._submit()
            try:
                event = self._events.get(timeout=POLL_INTERVAL_S)
            except Empty:
                continue
            if isinstance(event, Exception):
                raise event
            if isinstance(event, Call):
                self._handle_call(event, recorder)
            elif task := self._tasks.pop(str(event.key), None):
                self._handle_finished_task(task, recorder)

    def _receive_calls(self) -> None:
        try:
            while True:
                self._events.put(self._rpc.next_call())
        except BaseException as error:
            self._events.put(CommClosedError(error))

    def _submit(self) -> None:
        """Keep one task for each worker, so that a group is tied to a machine type only late."""
        busy = Counter(task.machine for task in self._tasks.values())
        for machine in (Counter(self.workers.machines) - busy).elements():
            group = next(
                (group for group in self._waiting if group.machine in (None, machine)), None
            )
            if group:
                self._waiting.remove(group)
                task_key = f"fimibench-{secrets.token_hex(16)}"
                # An argument that equals a key would be taken for that task's result.
                future = self._client.submit(
                    session.run_task,
                    task_key.encode(),
                    key=task_key,
                    resources={self.workers.resource(machine): 1},
                )
                self._tasks[task_key] = DaskTask(group, machine, future, len(group.lines))
                future.add_done_callback(self._events.put)

    def _requeue_unassigned(self) -> None:
        """Cancel the tasks that no worker is running, so that they are submitted again.

        Dask does not offer a waiting task to a worker that gets the task's resource only later.
        """
        for task_key, task in list(self._tasks.items()):
            if not (task.caller and self.workers.has_caller(task.caller)):
                self._tasks.pop(task_key).future.cancel()
                self._waiting.insert(0, task.group)

    def _handle_call(self, call: Call, recorder: Recorder) -> None:
        task = self._tasks.get(call.task_key)
        if task and call.method == "begin":
            task.caller = call.caller
        if task is None or task.caller != call.caller:
            self._rpc.cancel(call)
            return
        group = task.group
        reply: Any = None
        match call.method, *call.arguments:
            case ["begin"]:
                parts = [
                    (self._series_numbers[id(series)], data) for series, data in group.prepared
                ]
                reply = self.workers.limits, parts, group.lines
            case ["data", offset]:
                with group.prepared[0][1].path.open("rb") as file:
                    file.seek(int(offset))
                    reply = file.read(CHUNK_BYTES)
            case ["row", text]:
                row = Row.model_validate_json(text)
                recorder.add(group, row.model_copy(update={"machine": task.machine}))
            case ["work", text]:
                recorder.add(group, WorkRow.model_validate_json(text))
            case ["notice", text]:
                log.warning("%s", text)
        self._rpc.reply(call, reply)

    def _handle_finished_task(self, task: DaskTask, recorder: Recorder) -> None:
        try:
            worker, finished = task.future.result()
            if not finished:
                self.workers.forget(worker)
        except KilledWorker:
            # A long group may outlast several workers, as under a batch system's time limit.
            if len(task.group.lines) == task.lines_before:
                raise InputError(f"workers keep dying on {task.group}; {HOW_TO_RESUME}") from None
            finished = False
        except (InputError, OSError) as error:
            raise InputError(
                f"a worker failed on {task.group} ({error}); {HOW_TO_RESUME}"
            ) from None
        if finished:
            recorder.finish(task.group)
        else:
            self._waiting.insert(0, task.group)
