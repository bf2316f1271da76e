"""Keeps a server for each contestant, with its code compiled, loaded and warmed up."""

import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from fimibench.contestants import adapters
from fimibench.contestants.base import Contestant, Host, Job
from fimibench.measure.server_process import Reply, ServerProcess
from fimibench.store import Limits, Method
from fimibench.store.machine import default_limits, usable_cores

COMPILE_LIMIT_S = 900
LEAST_WARM_UP_LIMIT_S = 10
TINY_INPUTS = {"itemsets": "1 2 3\n1 2\n2 3 4\n1 3 4\n", "cliques": "0 1\n0 2\n1 2\n2 3\n"}


@dataclass
class Server:
    watch: ServerProcess
    load: Reply = field(default_factory=Reply)
    load_s: float = 0.0
    first_warm_up_s: float = 0.0
    warm_ups: dict[str, bool] = field(default_factory=dict)  # Whether each one tried has worked.


class ServerPool:
    """Starts servers as they are needed, and again if one has died."""

    def __init__(self, scratch: Path, limits: Limits, method: Method) -> None:
        self._scratch = scratch
        self._limits = limits
        self._method = method
        self._running: dict[Host, Server] = {}
        self._rehearsed: dict[tuple[Host, str], bool] = {}  # Whether a fork has ended a warm-up.
        self._closed = False
        self._temporary = scratch / "tmp"  # A contestant that is killed cannot remove its files.
        self._temporary.mkdir(exist_ok=True)
        for kind, text in TINY_INPUTS.items():
            (scratch / f"tiny-{kind}").write_text(text, "ascii")

    def prepare(self, jobs: Iterable[tuple[Contestant, Job]]) -> None:
        """Compile and warm up for jobs like these, side by side, each server on its own core."""
        by_host: dict[Host, list[tuple[Contestant, Job]]] = {}
        for contestant, job in jobs:
            by_host.setdefault(contestant.host, []).append((contestant, job))

        def prepare_host(host: Host) -> None:
            for contestant, job in by_host[host]:
                self.warm_up(self.get(contestant), contestant, job)
            if self._method == "spawn":
                self.stop(host)

        # One of each miner goes first: with other options it then finds its code compiled.
        first = {jobs[0][0].info.miner: host for host, jobs in reversed(by_host.items())}
        pool = ThreadPoolExecutor(usable_cores())
        try:
            list(pool.map(prepare_host, sorted(by_host, key=lambda h: h not in first.values())))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def renew(self, jobs: Iterable[tuple[Contestant, Job]]) -> None:
        """Replace the servers whose memory these jobs would inherit. A command inherits none."""
        forked = [(who, job) for who, job in jobs if self._method == "fork" and not who.argv]
        for contestant, _ in forked:
            self.stop(contestant.host)
        self.prepare(forked)

    def get(self, contestant: Contestant) -> Server:
        host = contestant.host
        if host in self._running and self._running[host].watch.alive:
            return self._running[host]
        self.stop(host)
        if self._closed:  # An interrupt came while another thread was preparing.
            raise KeyboardInterrupt
        start = time.perf_counter()
        flags = [] if host.adapter else ["-S", "-I"]
        watch = ServerProcess([host.python, *flags], host, self._method, self._temporary)
        server = self._running[host] = Server(watch)
        adapter = host.adapter and str(Path(adapters.__file__).with_name(f"{host.adapter}.py"))
        limits = self._warm_up_limits(contestant)
        server.load = server.watch.ask(limits, True, do="load", adapter=adapter, module=host.module)
        server.load_s = time.perf_counter() - start
        return server

    def warm_up(self, server: Server, contestant: Contestant, job: Job) -> dict[str, Any] | None:
        """Have the server load the code for a job like this; return the tiny job that did it."""
        if not (contestant.warms_up and server.load.succeeded):
            return None
        tiny = replace(
            job,
            input=str(self._scratch / f"tiny-{contestant.kind}"),
            output=job.output and os.devnull,
            support=job.support and 2,
            rows=job.rows and 4,
            settings=contestant.settings,
        )
        if repr(tiny) not in server.warm_ups:
            server.warm_ups[repr(tiny)] = self._try_warm_up(server, contestant, asdict(tiny))
        return asdict(tiny) if server.warm_ups[repr(tiny)] else None

    def stop(self, host: Host) -> None:
        if server := self._running.pop(host, None):
            server.watch.close()

    def close(self) -> None:
        self._closed = True
        for host in list(self._running):
            self.stop(host)

    def _try_warm_up(self, server: Server, contestant: Contestant, tiny: dict[str, Any]) -> bool:
        # A fork goes first. It does any compiling, and it may fail without harm to the server.
        limits, watch = self._warm_up_limits(contestant), server.watch
        key = contestant.host, repr(tiny)
        if self._method == "fork" and key not in self._rehearsed:
            rehearsal = watch.ask(limits, False, do="call", job=tiny, warm_up=None)
            if not watch.alive:
                return False
            self._rehearsed[key] = rehearsal.succeeded
        if not self._rehearsed.get(key, True):
            return False
        reply = watch.ask(limits, True, do="warm_up", job=tiny)
        server.first_warm_up_s = server.first_warm_up_s or reply.seconds
        if not watch.alive:
            server.load = reply
        return reply.succeeded

    def _warm_up_limits(self, contestant: Contestant) -> Limits:
        least = LEAST_WARM_UP_LIMIT_S if contestant.info.kind == "callable" else COMPILE_LIMIT_S
        return Limits(time_s=max(self._limits.time_s, least), memory_mb=default_limits().memory_mb)
