"""Keeps a server for each contestant, with its code compiled, loaded and warmed up."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from fimibench.contestants import adapters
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
    """A server process, with what it has loaded and how long that took."""

    process: ServerProcess
    load: Reply = field(default_factory=Reply)
    load_s: float = 0.0
    first_warm_up_s: float = 0.0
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
        start = time.perf_counter()
        flags = [] if server_spec.adapter else ["-S", "-I"]
        process = ServerProcess(
            [server_spec.python, *flags], server_spec, self._method, self._temporary
        )
        server = self._running[server_spec] = Server(process)
        adapter = server_spec.adapter and str(
            Path(adapters.__file__).with_name(f"{server_spec.adapter}.py")
        )
        limits = self._warm_up_limits(contestant)
        server.load = server.process.request(
            limits, True, do="load", adapter=adapter, module=server_spec.module
        )
        server.load_s = time.perf_counter() - start
        return server

    def warm_up(self, server: Server, contestant: Contestant, job: Job) -> dict[str, Any] | None:
        """Load the code for a job by running a tiny one like it. Return that one, if it worked."""
        if not (contestant.warms_up and server.load.succeeded):
            return None
        kind = KINDS[contestant.kind]
        tiny = replace(
            job,
            input=str(self._tiny_input(kind.name)),
            output=job.output and os.devnull,
            support=WARM_UP_SUPPORT if kind.has_support else None,
            rows=job.rows and len(kind.data.example.splitlines()),
            settings=contestant.settings,
        )
        if repr(tiny) not in server.warm_ups:
            server.warm_ups[repr(tiny)] = self._try_warm_up(server, contestant, asdict(tiny))
        return asdict(tiny) if server.warm_ups[repr(tiny)] else None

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
        limits, process = self._warm_up_limits(contestant), server.process
        key = contestant.server_spec, repr(tiny)
        if self._method == "fork" and key not in self._worked_in_fork:
            trial = process.request(limits, False, do="call", job=tiny, warm_up=None)
            if not process.alive:
                return False
            self._worked_in_fork[key] = trial.succeeded
        if not self._worked_in_fork.get(key, True):
            return False
        reply = process.request(limits, True, do="warm_up", job=tiny)
        server.first_warm_up_s = server.first_warm_up_s or reply.seconds
        if not process.alive:
            server.load = reply
        return reply.succeeded

    def _warm_up_limits(self, contestant: Contestant) -> Limits:
        min_time_s = MIN_WARM_UP_LIMIT_S if contestant.info.kind == "callable" else COMPILE_LIMIT_S
        return Limits(
            time_s=max(self._limits.time_s, min_time_s), memory_mb=default_limits().memory_mb
        )
