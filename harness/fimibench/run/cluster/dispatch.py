"""The harness on a cluster: submits a task for each unit, and stores what the tasks send.

Dask chooses the worker, and runs a lost worker's task again on another with the same resource,
which stands for a kind of machine. Only a unit's latest caller is heard, so no row comes twice.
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
from fimibench.run.cluster import session as station
from fimibench.run.cluster.rpc import Call, PlainClient, RpcServer, hang_up, list_workers
from fimibench.run.cluster.workers import LOOK_EVERY_S, Workers
from fimibench.run.recorder import Recorder, Unit
from fimibench.store import Machine, Row, WorkRow
from fimibench.terminal import Progress
from fimine import InputError

PIECE_BYTES = 2**23
GO_ON = "what was measured is stored, and the same command goes on from there"

log = logging.getLogger("fimibench")


@dataclass
class Task:
    unit: Unit
    machine: Machine
    future: Future
    lines_before: int
    caller: str | None = None


@contextmanager
def connect(address: str, plan: Plan, progress: Progress) -> Iterator["Dispatcher"]:
    if not address.strip():  # Dask would start a cluster of its own.
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    for name in ("distributed", "distributed.client"):  # Each fault is told below, in one line.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    if address.startswith("tls://"):
        _check_certificates()
    patience = dask.config.get("distributed.comm.timeouts.connect")
    progress.say(f"Connecting to {address}, for up to {patience}")
    try:
        client = PlainClient(address, set_as_default=False)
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
            raise InputError(f"the scheduler at {address} is lost; {GO_ON}") from None
        raise
    finally:
        hang_up(client)


def _check_certificates() -> None:
    """Dask's own errors name neither the setting nor the file."""
    for key in ("ca-file", "client.cert", "client.key"):
        setting = f"distributed.comm.tls.{key}"
        variable = "DASK_" + setting.upper().replace("-", "_").replace(".", "__")
        value = dask.config.get(setting, None)
        if not value and key != "client.key":  # The certificate's file may hold its key.
            raise InputError(f"a tls:// address needs the variable {variable}")
        if value and "\n" not in value and not Path(value).is_file():
            raise InputError(f"there is no file {value}, which {variable} names")


class Dispatcher:
    def __init__(self, client: Client, plan: Plan, workers: Workers) -> None:
        self.workers = workers
        self._client = client
        self._numbers = {id(series): number for number, series in enumerate(plan.series)}
        self._switchboard = RpcServer(client)
        self._events: SimpleQueue[Call | Future | Exception] = SimpleQueue()
        self._waiting: list[Unit] = []
        self._tasks: dict[str, Task] = {}  # By ticket.

    def measure(self, recorder: Recorder) -> None:
        self._waiting = list(recorder.unfinished)
        for unit in self._waiting:
            if unit.machine and unit.machine not in self.workers.machines:
                log.warning("%s was begun on %s, and waits for such a worker", unit, unit.machine)
        threading.Thread(target=self._listen, daemon=True).start()
        recorder.start()
        next_look = 0.0
        while self._waiting or self._tasks:
            if time.monotonic() > next_look:
                if self.workers.refresh():
                    self._recall_stranded()
                next_look = time.monotonic() + LOOK_EVERY_S
            self._submit()
            try:
                event = self._events.get(timeout=LOOK_EVERY_S)
            except Empty:
                continue
            if isinstance(event, Exception):
                raise event
            if isinstance(event, Call):
                self._answer(event, recorder)
            elif task := self._tasks.pop(str(event.key), None):
                self._end(task, recorder)

    def _listen(self) -> None:
        try:
            while True:
                self._events.put(self._switchboard.next_call())
        except BaseException as error:
            self._events.put(CommClosedError(error))

    def _submit(self) -> None:
        """Keep as many tasks as workers, so that a unit gets its kind as late as can be."""
        busy = Counter(task.machine for task in self._tasks.values())
        for machine in (Counter(self.workers.machines) - busy).elements():
            unit = next((unit for unit in self._waiting if unit.machine in (None, machine)), None)
            if unit:
                self._waiting.remove(unit)
                ticket = f"fimibench-{secrets.token_hex(16)}"
                # An argument that equals a key would be taken for that task's result.
                future = self._client.submit(
                    station.measure,
                    ticket.encode(),
                    key=ticket,
                    resources={self.workers.resource(machine): 1},
                )
                self._tasks[ticket] = Task(unit, machine, future, len(unit.lines))
                future.add_done_callback(self._events.put)

    def _recall_stranded(self) -> None:
        """Dask does not offer a task that has no worker to one that gets its resource later."""
        for ticket, task in list(self._tasks.items()):
            if not (task.caller and self.workers.by_line(task.caller)):
                self._tasks.pop(ticket).future.cancel()
                self._waiting.insert(0, task.unit)

    def _answer(self, call: Call, recorder: Recorder) -> None:
        task = self._tasks.get(call.ticket)
        if task and call.method == "begin":
            task.caller = call.caller
        if task is None or task.caller != call.caller:
            self._switchboard.dismiss(call)
            return
        unit = task.unit
        answer: Any = None
        match call.method, *call.arguments:
            case ["begin"]:
                parts = [(self._numbers[id(series)], data) for series, data in unit.work]
                answer = self.workers.limits, parts, unit.lines
            case ["data", offset]:
                with unit.work[0][1].path.open("rb") as file:
                    file.seek(int(offset))
                    answer = file.read(PIECE_BYTES)
            case ["row", text]:
                row = Row.model_validate_json(text)
                recorder.add(unit, row.model_copy(update={"machine": task.machine}))
            case ["work", text]:
                recorder.add(unit, WorkRow.model_validate_json(text))
            case ["notice", text]:
                log.warning("%s", text)
        self._switchboard.answer(call, answer)

    def _end(self, task: Task, recorder: Recorder) -> None:
        try:
            worker, finished = task.future.result()
            if not finished:
                self.workers.forget(worker)
        except KilledWorker:
            # A long unit may outlast several workers, as under a batch system's time limit.
            if len(task.unit.lines) == task.lines_before:
                raise InputError(f"workers keep dying on {task.unit}; {GO_ON}") from None
            finished = False
        except (InputError, OSError) as error:
            raise InputError(f"a worker failed on {task.unit} ({error}); {GO_ON}") from None
        if finished:
            recorder.finish(task.unit)
        else:
            self._waiting.insert(0, task.unit)
