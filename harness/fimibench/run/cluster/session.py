"""A Dask worker's part in one run: its bench, its copies of the data, and the task that it runs."""

import asyncio
import hashlib
import logging
import os
import pickle
import re
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import dask
from distributed import Worker, WorkerPlugin, get_worker

import fimibench
import fimine
from fimibench.contestants.base import code_hash
from fimibench.contestants.resolver import ContestantResolver
from fimibench.measure.runner import JobRunner, choose_method
from fimibench.plan.inputs import Input
from fimibench.plan.series import Plan, Series
from fimibench.run.cluster.rpc import Dismissed, Line, PlainClient, connected, hang_up, is_connected
from fimibench.run.sweep import example_jobs, measure_unit
from fimibench.store import Limits, Machine, Method, Row, machine
from fimibench.store.scratch import scratch_folder
from fimine import InputError

LOOK_EVERY_S = 1  # for whether the harness is still there
_SIGNALLED = re.compile(r"ended by signal (1|2|9|15) |exit status (129|130|137|143)\b")

log = logging.getLogger("fimibench")


@dataclass(frozen=True)
class Description:
    """What a worker tells the harness about itself."""

    line: str
    host: str  # To tell whether two share one. It is never stored.
    machine: Machine
    caches: dict[str, int]
    method: Method
    versions: dict[str, str]
    memory_mb: float  # Its default limit.


@cache
def software() -> dict[str, str]:
    """What has to be the same on the harness and on each worker."""
    versions = machine.versions()
    sources = code_hash([], map(Path, [*fimibench.__path__, *fimine.__path__]))
    return versions | {"python": versions["python"].rpartition(".")[0], "the sources": sources[:12]}


async def enrol(run: str, wanted: dict[str, str], plan: bytes, dask_worker: Worker) -> Description:
    """Open a station for the run of the client `run`, or raise the reason not to."""
    for name, version in software().items():
        if wanted.get(name) != version:
            raise InputError(f"it has another version of {name}: {version}, not {wanted.get(name)}")
    station = await asyncio.to_thread(WorkerSession, run, pickle.loads(plan), dask_worker)
    await dask_worker.plugin_add(plugin=_ClosingWithTheWorker(station), name="fimibench")
    return station.description


async def admit(resource: str, dask_worker: Worker) -> None:
    """Let Dask give this worker the tasks that need `resource`, one at a time."""
    await dask_worker.set_resources(**{resource: 1})


async def dismiss(run: str, dask_worker: Worker) -> None:
    station = _stations.get(dask_worker.id)
    if station and station.run == run:
        await asyncio.to_thread(station.close)


def measure(ticket: bytes) -> tuple[str, bool]:
    """The task. It asks which unit it stands for, so a retry goes on from what is stored.

    Return the worker's id, and whether its station held to the unit's end.
    """
    worker = get_worker().id
    station = _stations.get(worker)
    return worker, station is not None and station.measure(ticket.decode())


class WorkerSession:
    """Lives until it is dismissed, or the harness or its worker ends; it leaves nothing behind."""

    def __init__(self, run: str, plan: Plan, worker: Worker) -> None:
        self.run = run
        self._closed = threading.Event()
        self._busy = threading.Lock()
        self._bench: JobRunner | None = None
        _undo_nannys_settings()
        with _opening, ExitStack() as stack:
            self._client = PlainClient(
                worker.scheduler.address, security=worker.security, set_as_default=False
            )
            stack.callback(hang_up, self._client)
            if other := _stations.get(worker.id):
                if other.run != run and self._client.run_on_scheduler(is_connected, other.run):
                    raise InputError("it is busy with another run")
                other.close()
            self._scratch = stack.enter_context(scratch_folder())
            self._series = _with_own_contestants(plan, self._scratch)
            self._line = Line(self._client, run)
            self.description = Description(
                line=self._line.name,
                host=socket.gethostname(),
                machine=machine.this_machine(),
                caches=machine.cache_sizes(),
                method=choose_method(),
                versions=machine.versions(),
                memory_mb=machine.default_limits().memory_mb,
            )
            _stations[worker.id] = self
            stack.callback(_stations.pop, worker.id)
            self._stack = stack.pop_all()
        threading.Thread(target=self._close_with_the_harness, daemon=True).start()

    def measure(self, ticket: str) -> bool:
        """Measure what a unit lacks; False if this station was told to stop."""
        call = partial(self._line.call, ticket)
        notices = _Forwarding(call)
        with self._busy:
            log.addHandler(notices)
            try:
                if not self._closed.is_set():
                    self._measure(call)
            except BaseException as error:
                # Closing pulls the servers away from under the work.
                if not (self._closed.is_set() or isinstance(error, Dismissed)):
                    raise
                return False
            finally:
                log.removeHandler(notices)
        return not self._closed.is_set()

    def close(self) -> None:
        self._closed.set()
        self._close_servers()
        with suppress(Exception):  # The scheduler may be gone, and then so is the line.
            self._line.cut()
        with self._busy:
            self._close_servers()
            self._stack.close()

    def _measure(self, call: Callable[..., Any]) -> None:
        limits, parts, earlier = call("begin")
        work = [(self._series[index], self._fetch(data, call)) for index, data in parts]
        runner = self._bench_with(limits)
        runner.servers.prepare(example_jobs(work, self._scratch))
        for line in measure_unit(work, runner, earlier):
            # Whoever stops a worker may signal its contestant a moment earlier.
            is_signalled = isinstance(line, Row) and _SIGNALLED.search(line.note)
            if self._closed.wait(2 * LOOK_EVERY_S if is_signalled else 0):
                return  # This row tells of the closing, not of the contestant.
            call("row" if isinstance(line, Row) else "work", line.model_dump_json())

    def _bench_with(self, limits: Limits) -> JobRunner:
        self._bench = self._bench or JobRunner(self._scratch, limits, self.description.method)
        if self._closed.is_set():
            raise Dismissed
        return self._bench

    def _fetch(self, data: Input, call: Callable[..., Any]) -> Input:
        path = self._scratch / f"{data.info.sha256[:16]}{data.path.suffix}"
        if not path.exists():
            digest, draft = hashlib.sha256(), path.with_suffix(".draft")
            with draft.open("wb") as file:
                while piece := call("data", file.tell()):
                    file.write(piece)
                    digest.update(piece)
            if digest.hexdigest() != data.info.sha256:
                raise InputError(f"the data of {data.info.name} arrived damaged")
            draft.replace(path)
        return replace(data, path=path)

    def _close_servers(self) -> None:
        if self._bench:
            self._bench.servers.close()

    def _close_with_the_harness(self) -> None:
        try:
            with suppress(Exception):
                while not self._closed.wait(LOOK_EVERY_S):
                    if not connected(self._client).run_on_scheduler(is_connected, self.run):
                        break
        finally:
            self.close()


_stations: dict[str, WorkerSession] = {}  # By the worker's id.
_opening = threading.Lock()


class _ClosingWithTheWorker(WorkerPlugin):  # type: ignore[misc]
    def __init__(self, station: WorkerSession) -> None:
        self._station = station

    async def teardown(self, worker: Worker) -> None:
        await asyncio.to_thread(self._station.close)


class _Forwarding(logging.Handler):
    def __init__(self, call: Callable[..., Any]) -> None:
        super().__init__(logging.WARNING)
        self._call = call

    def emit(self, record: logging.LogRecord) -> None:
        self._call("notice", record.getMessage())


def _with_own_contestants(plan: Plan, empty_folder: Path) -> list[Series]:
    """The plan's series, with this machine's interpreter and programs, if their code is equal."""
    config = plan.config
    for miner in [*config.miners, *(m for entry in config.datasets for m in entry.miners or [])]:
        if not miner.origin.document.folder.is_dir():
            miner.origin.document.folder = empty_folder
    resolver, entries = (
        ContestantResolver(config),
        {entry.origin: entry for entry in config.datasets},
    )
    own_series = []
    for series in plan.series:
        found = resolver.contestants(entries[series.source.origin], series.source.kind, series.task)
        own = {(contestant.label, contestant.info.sha256): contestant for contestant in found}
        wanted = [(contestant.label, contestant.info.sha256) for contestant in series.contestants]
        for label, _ in set(wanted) - set(own):
            raise InputError(f"the contestant {label!r} is missing there, or its code differs")
        own_series.append(replace(series, contestants=[own[key] for key in wanted]))
    return own_series


def _undo_nannys_settings() -> None:
    """Dask tunes malloc and limits OpenMP to one thread, which contestants must not inherit."""
    for name, value in dask.config.get("distributed.nanny.pre-spawn-environ").items():
        if os.environ.get(name) == str(value):
            del os.environ[name]
