"""Measures what a Python contestant costs as a process of its own, beyond its job.

Jobs run in a process that has already loaded the contestant. So a new process is started as well,
as a command is, to load the contestant and run a tiny job. Its time and peak memory, less those of
the same tiny job in the loaded process, are the start-up.
"""

import logging
import marshal
import os
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from fimibench.contestants.base import Contestant, Job
from fimibench.measure.server_pool import ServerPool
from fimibench.measure.server_process import Reply

MARSHAL_VERSION = 4  # which a contestant's own, older Python can read
SAMPLES = 3  # of each start-up, where it is not measured anew for every repeat

log = logging.getLogger("fimibench")


class StartUp(NamedTuple):
    seconds: float = 0.0
    megabytes: float = 0.0


class StartUpMeter:
    """Measures start-ups. Unless it does so `always`, the repeats of all cells share a few."""

    def __init__(self, servers: ServerPool, scratch: Path, always: bool) -> None:
        self._servers = servers
        self._arguments = scratch / "start-up"
        self._always = always
        self._cold: dict[object, Reply] = {}
        self._warm: dict[object, Reply] = {}

    def measure(self, contestant: Contestant, job: Job, repeat: int) -> StartUp:
        """The start-up that goes with one repeat of a job."""
        if contestant.is_standalone:
            return StartUp()
        tiny = self._servers.tiny_job(contestant, job)
        key = contestant.server_spec, repr(tiny)
        if key not in self._warm:
            limits = self._servers.warm_up_limits(contestant)
            self._warm[key] = self._servers.call(contestant, tiny, limits)
        warm, sample = self._warm[key], (key, repeat % SAMPLES)
        if self._always or sample not in self._cold:
            # A contestant that fails on the tiny input is only loaded.
            self._cold[sample] = self._run_cold(contestant, tiny if warm.succeeded else None)
        cold = self._cold[sample]
        tiny_s, tiny_mb = (warm.job_s, warm.job_mb) if warm.succeeded else (0.0, 0.0)
        return StartUp(max(0.0, cold.job_s - tiny_s), max(0.0, cold.peak_mb - tiny_mb))

    def _run_cold(self, contestant: Contestant, tiny: Job | None) -> Reply:
        server_spec = contestant.server_spec
        arguments = server_spec.adapter_file, server_spec.module, asdict(tiny) if tiny else None
        self._arguments.write_bytes(marshal.dumps(arguments, MARSHAL_VERSION))
        argv = [server_spec.python, str(Path(__file__).with_name("cold_start.py"))]
        launcher = self._servers.get(contestant.with_server(adapter=None, identity="", module=None))
        limits = self._servers.warm_up_limits(contestant)
        reply = launcher.process.request(
            limits, False, do="execute", argv=argv, stdin=str(self._arguments), stdout=os.devnull
        )
        if not reply.succeeded:
            log.warning(
                "%s failed to start a second time; its process_s is wrong", contestant.label
            )
        return reply
