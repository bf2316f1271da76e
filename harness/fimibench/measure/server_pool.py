"""Keeps a server for each contestant, with its code compiled, loaded and warmed up."""

import os
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from fimibench.contestants.base import Contestant, Job, ServerSpec
from fimibench.measure.server_process import Reply, ServerProcess
from fimibench.store import Limits, Method
from fimibench.store.machine import default_limits
from fimine.kinds import KINDS
from fimine.runtime.resources import usable_cores

COMPILE_LIMIT_S = 900
MIN_WARM_UP_LIMIT_S = 10
WARM_UP_SUPPORT = 2


@dataclass
class Server:
    """A server process, with what it has loaded and been warmed up for."""

    process: ServerProcess
    load: Reply = field(default_factory=Reply)
    warm_ups: dict[str, bool] = field(default_factory=dict)  # whether each tiny job has worked


class ServerPool:
    """Starts servers as they are needed, and again if one has died."""

    def __init__(self, scratch: Path, limits: Limits, method: Method) -> None:
        self._scratch = scratch
        self._limits = limits
        self._method = method
        self._running: dict[ServerSpec, Server] = {}
        self._worked_in_fork: dict[tuple[ServerSpec, str], bool] = {}  # by server and tiny job
        self._closed = False
        # This is the contestants' TMPDIR, since one that is killed cannot remove its own files.
        self._temporary = scratch / "tmp"
        self._temporary.mkdir(exist_ok=True)
        for kind in KINDS.values():
            self._tiny_input(kind.name).write_text(kind.data.example, "ascii")

    def prepare(self, jobs: Iterable[tuple[Contestant, Job]]) -> None:
        """Compile and warm up for jobs like these, with one server on each core at a time."""
        by_server: dict[ServerSpec, list[tuple[Contestant, Job]]] = {}
        for contestant, job in jobs:
            by_server.setdefault(contestant.server_spec, []).append((contestant, job))

        def prepare_server(server_spec: ServerSpec) -> None:
            for contestant, job in by_server[server_spec]:
                self.warm_up(self.get(contestant), contestant, job)
            if self._method == "spawn":
                self.stop(server_spec)

        # One server of each miner goes first, so that the others find its code already compiled.
        first = {
            jobs[0][0].info.miner: server_spec for server_spec, jobs in reversed(by_server.items())
        }
        pool = ThreadPoolExecutor(usable_cores())
        try:
            list(pool.map(prepare_server, sorted(by_server, key=lambda h: h not in first.values())))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def restart(self, jobs: Iterable[tuple[Contestant, Job]]) -> None:
        """Replace the servers whose memory these jobs would inherit. A command inherits none."""
        forked = [(c, job) for c, job in jobs if self._method == "fork" and not c.argv]
        for contestant, _ in forked:
            self.stop(contestant.server_spec)
        self.prepare(forked)

    def get(self, contestant: Contestant) -> Server:
        """Return the contestant's server, which is started if it is not running."""
        server_spec = contestant.server_spec
        if server_spec in self._running and self._running[server_spec].process.alive:
            return self._running[server_spec]
        self.stop(server_spec)
        if self._closed:  # An interrupt came while another thread was preparing.
            raise KeyboardInterrupt
        interpreter = [server_spec.python] if server_spec.adapter else [sys.executable, "-S", "-I"]
        process = ServerProcess(interpreter, server_spec, self._method, self._temporary)
        server = self._running[server_spec] = Server(process)
        limits = self.warm_up_limits(contestant)
        server.load = server.process.request(
            limits, True, do="load", adapter=server_spec.adapter_file, module=server_spec.module
        )
        return server

    def warm_up(self, server: Server, contestant: Contestant, job: Job) -> dict[str, Any] | None:
        """Load the code for a job by running a tiny one like it. Return that one, if it worked."""
        if not (contestant.warms_up and server.load.succeeded):
            return None
        tiny = self.tiny_job(contestant, job)
        if repr(tiny) not in server.warm_ups:
            server.warm_ups[repr(tiny)] = self._try_warm_up(server, contestant, asdict(tiny))
        return asdict(tiny) if server.warm_ups[repr(tiny)] else None

    def tiny_job(self, contestant: Contestant, job: Job) -> Job:
        """A job that needs the same code as this one, and almost no time."""
        kind = KINDS[contestant.kind]
        return replace(
            job,
            input=str(self._tiny_input(kind.name)),
            output=job.output and os.devnull,
            support=WARM_UP_SUPPORT if kind.has_support else None,
            rows=job.rows and len(kind.data.example.splitlines()),
            settings=contestant.settings,
        )

    def call(self, contestant: Contestant, job: Job, limits: Limits) -> Reply:
        """Have a Python contestant's server time a job, after the warm-up for it."""
        server = self.get(contestant)
        warm_up, process = self.warm_up(server, contestant, job), server.process
        fields = asdict(replace(job, settings=contestant.settings))
        if self._method == "fork":
            # A callable's warm-up is not repeated, since it may cost as much as a real job.
            repeated_warm_up = None if contestant.info.kind == "callable" else warm_up
            return process.request(limits, False, do="call", job=fields, warm_up=repeated_warm_up)
        baseline = process.megabytes()
        reply = process.request(limits, True, do="call", job=fields, warm_up=None)
        reply.fields["baseline_mb"] = baseline
        return reply

    def stop(self, server_spec: ServerSpec) -> None:
        if server := self._running.pop(server_spec, None):
            server.process.close()

    def close(self) -> None:
        self._closed = True
        for server_spec in list(self._running):
            self.stop(server_spec)

    def _tiny_input(self, kind: str) -> Path:
        return self._scratch / f"tiny-{kind}{KINDS[kind].data.suffix}"

    def _try_warm_up(self, server: Server, contestant: Contestant, tiny: dict[str, Any]) -> bool:
        # A fork runs the job first. It does any compiling, and can fail without harming the server.
        limits, process = self.warm_up_limits(contestant), server.process
        key = contestant.server_spec, repr(tiny)
        if self._method == "fork" and key not in self._worked_in_fork:
            trial = process.request(limits, False, do="call", job=tiny, warm_up=None)
            if not process.alive:
                return False
            self._worked_in_fork[key] = trial.succeeded
        if not self._worked_in_fork.get(key, True):
            return False
        reply = process.request(limits, True, do="warm_up", job=tiny)
        if not process.alive:
            server.load = reply
        return reply.succeeded

    def warm_up_limits(self, contestant: Contestant) -> Limits:
        min_time_s = MIN_WARM_UP_LIMIT_S if contestant.info.kind == "callable" else COMPILE_LIMIT_S
        return Limits(
            time_s=max(self._limits.time_s, min_time_s), memory_mb=default_limits().memory_mb
        )
