"""A Dask worker's part in one run: its job runner, its copies of the data, and its task."""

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
from importlib.resources import files
from pathlib import Path
from typing import Any

import dask
from distributed import Worker, WorkerPlugin, get_worker

from fimibench.contestants.base import code_hash
from fimibench.contestants.resolver import ContestantResolver
from fimibench.measure.runner import JobRunner, choose_method
from fimibench.plan.inputs import Input
from fimibench.plan.series import Plan, Series
from fimibench.run.cluster.rpc import (
    CallCancelled,
    ManualClient,
    RpcClient,
    close_client,
    is_connected,
    require_connection,
)
from fimibench.run.sweep import measure_group, warm_up_jobs
from fimibench.store import Limits, Machine, Method, Row, machine
from fimibench.store.scratch import scratch_folder
from fimine import InputError
from fimine.files import replacing
from fimine.runtime.resources import cpu_quota

POLL_INTERVAL_S = 1  # how often to check that the harness is still connected
_ENDED_BY_SIGNAL = re.compile(r"ended by signal (1|2|9|15) |exit status (129|130|137|143)\b")

log = logging.getLogger("fimibench")


@dataclass(frozen=True)
class WorkerInfo:
    """What a worker tells the harness about itself."""

    caller: str  # the name of its `RpcClient`
    host: str  # only to notice that two workers share a host; it is never stored
    machine: Machine
    caches: dict[str, int]
    cpu_quota: float | None
    method: Method
    versions: dict[str, str]
    memory_mb: float  # its default memory limit


@cache
def software_versions() -> dict[str, str]:
    """What has to be the same on the harness and on each worker."""
    versions = machine.versions()
    folders = (Path(str(files(package))) for package in ("fimibench", "fimine"))
    sources = code_hash([], folders)
    return versions | {"python": versions["python"].rpartition(".")[0], "the sources": sources[:12]}


async def open_session(
    run: str, wanted: dict[str, str], plan: bytes, dask_worker: Worker
) -> WorkerInfo:
    """Open a session for the run with this client id, or raise an error that says why not."""
    for name, version in software_versions().items():
        if wanted.get(name) != version:
            raise InputError(f"it has another version of {name}: {version}, not {wanted.get(name)}")
    session = await asyncio.to_thread(WorkerSession, run, pickle.loads(plan), dask_worker)
    await dask_worker.plugin_add(plugin=_CloseOnWorkerExit(session), name="fimibench")
    return session.info


async def admit(resource: str, dask_worker: Worker) -> None:
    """Let Dask give this worker the tasks that need `resource`, one at a time."""
    await dask_worker.set_resources(**{resource: 1})


async def close_session(run: str, dask_worker: Worker) -> None:
    session = _sessions.get(dask_worker.id)
    if session and session.run == run:
        await asyncio.to_thread(session.close)


def run_task(task_key: bytes) -> tuple[str, bool]:
    """The Dask task. It asks the harness for its group, so a retry resumes from what is stored.

    Return the worker's id, and whether its session lasted until the group was finished.
    """
    worker = get_worker().id
    session = _sessions.get(worker)
    return worker, session is not None and session.measure(task_key.decode())


class WorkerSession:
    """Measures for one run on one worker.

    It lasts until it is closed, or until the harness or the worker ends. It leaves no process or
    file behind.
    """

    def __init__(self, run: str, plan: Plan, worker: Worker) -> None:
        self.run = run
        self._closed = threading.Event()
        self._busy = threading.Lock()
        self._runner: JobRunner | None = None
        self._whole_process = plan.compares_whole_processes
        _undo_nanny_settings()
        with _opening_lock, ExitStack() as stack:
            self._client = ManualClient(
                worker.scheduler.address, security=worker.security, set_as_default=False
            )
            stack.callback(close_client, self._client)
            if other := _sessions.get(worker.id):
                if other.run != run and self._client.run_on_scheduler(is_connected, other.run):
                    raise InputError("it is busy with another run")
                other.close()
            self._scratch = stack.enter_context(scratch_folder())
            self._series = _resolve_contestants_here(plan, self._scratch)
            self._rpc = RpcClient(self._client, run)
            self.info = WorkerInfo(
                caller=self._rpc.name,
                host=socket.gethostname(),
                machine=machine.this_machine(),
                caches=machine.cache_sizes(),
                cpu_quota=cpu_quota(),
                method=choose_method(),
                versions=machine.versions(),
                memory_mb=machine.default_limits().memory_mb,
            )
            _sessions[worker.id] = self
            stack.callback(_sessions.pop, worker.id)
            self._stack = stack.pop_all()
        threading.Thread(target=self._close_when_harness_exits, daemon=True).start()

    def measure(self, task_key: str) -> bool:
        """Measure what a group still lacks. Return False if the session was told to stop."""
        call = partial(self._rpc.call, task_key)
        notices = _NoticeForwarder(call)
        with self._busy:
            log.addHandler(notices)
            try:
                if not self._closed.is_set():
                    self._measure(call)
            except BaseException as error:
                # Closing the session stops the servers, which makes a running job fail.
                if not (self._closed.is_set() or isinstance(error, CallCancelled)):
                    raise
                return False
            finally:
                log.removeHandler(notices)
        return not self._closed.is_set()

    def close(self) -> None:
        self._closed.set()
        self._close_servers()
        with suppress(Exception):  # If the scheduler is gone, the call has failed already.
            self._rpc.cancel()
        with self._busy:
            self._close_servers()
            self._stack.close()

    def _measure(self, call: Callable[..., Any]) -> None:
        limits, parts, earlier = call("begin")
        prepared = [(self._series[index], self._fetch_input(data, call)) for index, data in parts]
        runner = self._get_runner(limits)
        runner.servers.prepare(warm_up_jobs(prepared, self._scratch))
        for line in measure_group(prepared, runner, earlier):
            # Whoever stops a worker may signal its contestant a moment earlier.
            is_signalled = isinstance(line, Row) and _ENDED_BY_SIGNAL.search(line.note)
            if self._closed.wait(2 * POLL_INTERVAL_S if is_signalled else 0):
                return  # The closing caused this row, so the contestant must not be blamed.
            call("row" if isinstance(line, Row) else "work", line.model_dump_json())

    def _get_runner(self, limits: Limits) -> JobRunner:
        self._runner = self._runner or JobRunner(
            self._scratch, limits, self.info.method, self._whole_process
        )
        if self._closed.is_set():
            raise CallCancelled
        return self._runner

    def _fetch_input(self, data: Input, call: Callable[..., Any]) -> Input:
        """Return the input with a path on this machine, copying the file here on first use."""
        path = self._scratch / f"{data.info.sha256[:16]}{data.path.suffix}"
        if not path.exists():
            digest = hashlib.sha256()
            with replacing(path, sync=True) as file:
                while chunk := call("data", file.tell()):
                    file.write(chunk)
                    digest.update(chunk)
                if digest.hexdigest() != data.info.sha256:
                    raise InputError(f"the data of {data.info.name} arrived damaged")
        return replace(data, path=path)

    def _close_servers(self) -> None:
        if self._runner:
            self._runner.servers.close()

    def _close_when_harness_exits(self) -> None:
        try:
            with suppress(Exception):
                while not self._closed.wait(POLL_INTERVAL_S):
                    if not require_connection(self._client).run_on_scheduler(
                        is_connected, self.run
                    ):
                        break
        finally:
            self.close()


_sessions: dict[str, WorkerSession] = {}  # by the worker's id
_opening_lock = threading.Lock()


class _CloseOnWorkerExit(WorkerPlugin):  # type: ignore[misc]
    def __init__(self, session: WorkerSession) -> None:
        self._session = session

    async def teardown(self, worker: Worker) -> None:
        await asyncio.to_thread(self._session.close)


class _NoticeForwarder(logging.Handler):
    """Sends the warnings that are logged on a worker to the harness."""

    def __init__(self, call: Callable[..., Any]) -> None:
        super().__init__(logging.WARNING)
        self._call = call

    def emit(self, record: logging.LogRecord) -> None:
        self._call("notice", record.getMessage())


def _resolve_contestants_here(plan: Plan, empty_folder: Path) -> list[Series]:
    """Return the plan's series with this machine's interpreter and programs.

    Raise an error if a contestant is missing here, or if its code differs from the harness's.
    """
    config = plan.config
    for miner in [*config.miners, *(m for entry in config.datasets for m in entry.miners or [])]:
        if not miner.origin.document.folder.is_dir():
            miner.origin.document.folder = empty_folder
    resolver = ContestantResolver(config)
    entries = {entry.origin: entry for entry in config.datasets}
    own_series = []
    for series in plan.series:
        found = resolver.contestants(entries[series.source.origin], series.source.kind, series.task)
        own = {(contestant.label, contestant.info.sha256): contestant for contestant in found}
        wanted = [(contestant.label, contestant.info.sha256) for contestant in series.contestants]
        for label, _ in set(wanted) - set(own):
            raise InputError(f"the contestant {label!r} is missing there, or its code differs")
        own_series.append(replace(series, contestants=[own[key] for key in wanted]))
    return own_series


def _undo_nanny_settings() -> None:
    """Dask tunes malloc and limits OpenMP to one thread, which contestants must not inherit."""
    for name, value in dask.config.get("distributed.nanny.pre-spawn-environ").items():
        if os.environ.get(name) == str(value):
            del os.environ[name]
