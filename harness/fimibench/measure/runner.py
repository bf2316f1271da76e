"""Runs one job of one contestant, and reports its status, time and memory."""

import os
import re
import signal
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fimibench.contestants.base import Contestant, Job
from fimibench.contestants.types import templates
from fimibench.measure.server_pool import ServerPool
from fimibench.measure.server_process import Reply, ServerProcess
from fimibench.measure.start_up import StartUp, StartUpMeter
from fimibench.store import Limits, Method, Status
from fimibench.store.scratch import check_free_space
from fimine import InputError


@dataclass(frozen=True)
class Outcome:
    """How a job ended, and what was measured of it."""

    status: Status
    note: str = ""
    measures: dict[str, float] = field(default_factory=dict)
    result: dict[str, Any] = field(default_factory=dict)  # What the adapter returned.


def choose_method() -> Method:
    """Choose `fork`, which is exact but needs Linux, unless FIMIBENCH_METHOD asks for `spawn`."""
    asked = os.environ.get("FIMIBENCH_METHOD") or "fork"
    if asked not in ("fork", "spawn"):
        raise InputError(f"FIMIBENCH_METHOD is {asked!r}; it can be fork or spawn")
    return "fork" if asked == "fork" and sys.platform == "linux" else "spawn"


class JobRunner:
    """Runs each job in a fork of a warmed-up server or, with the method `spawn`, in a new one.

    With `whole_process`, a Python contestant's start-up is measured anew for every repeat, and
    counts towards the time limit as a command's does.
    """

    def __init__(
        self, scratch: Path, limits: Limits, method: Method, whole_process: bool = False
    ) -> None:
        self.scratch = scratch
        self.limits = limits
        self.servers = ServerPool(scratch, limits, method)
        self._method = method
        self._limited_time = "process_s" if whole_process else "job_s"
        self._start_ups = StartUpMeter(self.servers, scratch, always=whole_process)

    def measure(
        self,
        contestant: Contestant,
        job: Job,
        limits: Limits | None = None,
        repeat: int | None = None,
    ) -> Outcome:
        """Run a job. Its start-up is measured too if it succeeds as a timed `repeat`."""
        limits = limits or self.limits
        server = self.servers.get(contestant)
        self.servers.warm_up(server, contestant, job)
        if not server.load.succeeded:
            note = f"could not be loaded: {self._describe_failure(server.process, server.load)}"
            self.servers.stop(contestant.server_spec)
            return Outcome("crashed", note)
        if contestant.argv:
            reply = _execute(server.process, contestant, job, limits)
        else:
            reply = self.servers.call(contestant, job, limits)
        check_free_space(self.scratch)
        start_up = None
        if reply.succeeded and repeat is not None and not contestant.argv:
            start_up = self._start_ups.measure(contestant, job, repeat)
            if self._method == "spawn" and not contestant.is_standalone:
                # The job had a new process anyway, and sampling can miss a short one's peak.
                start_up = start_up._replace(megabytes=reply.peak_mb - reply.job_mb)
        outcome = self._classify(server.process, reply, _measures(reply, start_up), limits)
        if self._method == "spawn":
            self.servers.stop(contestant.server_spec)
        return outcome

    def _classify(
        self, process: ServerProcess, reply: Reply, measures: dict[str, float], limits: Limits
    ) -> Outcome:
        if reply.fields.get("out_of_memory"):
            return Outcome("memory", "could not allocate memory", measures)
        if measures["peak_mb"] > limits.memory_mb:
            return Outcome("memory", f"over the limit of {limits.memory_mb:g} MB", measures)
        if reply.exceeded or measures[self._limited_time] > limits.time_s:
            return Outcome("timeout", f"over the limit of {self.limits.time_s:g} s", measures)
        if not reply.succeeded:
            return Outcome("crashed", self._describe_failure(process, reply), measures)
        return Outcome("ok", "", measures, reply.fields)

    def _describe_failure(self, process: ServerProcess, reply: Reply) -> str:
        status = reply.fields.get("exit", 0)
        if reply.exceeded:
            cause = "out of time" if reply.exceeded == "timeout" else "out of memory"
        elif status < 0:
            cause = f"ended by signal {-status} ({signal.strsignal(-status)})"
        else:
            cause = f"exit status {status}"
        # Run folders get published, so the paths on this machine are removed from the note.
        output = re.sub(r'File "[^"]*[/\\]([^"/\\]+)"', r'File "\1"', process.error_output())
        return ": ".join(filter(None, [cause, output.replace(f"{self.scratch}{os.sep}", "")]))


def _execute(process: ServerProcess, command: Contestant, job: Job, limits: Limits) -> Reply:
    argv = templates.fill_placeholders(command, job)
    stdin, stdout = templates.standard_streams(command, job)
    reply = process.request(limits, False, do="execute", argv=argv, stdin=stdin, stdout=stdout)
    if command.no_results_error and re.search(command.no_results_error, process.error_output()):
        reply.fields["exit"] = min(reply.fields.get("exit", 0), 0)  # A signal still counts.
    return reply


def _measures(reply: Reply, start_up: StartUp | None) -> dict[str, float]:
    fields, job_s = reply.fields, reply.job_s
    cpu_s = fields.get("cpu_s", fields.get("tree_cpu_s", 0.0))
    queued_s = fields.get(
        "queued_s", fields.get("queued_at_end", 0.0) - fields.get("queued_at_start", 0.0)
    )
    if "pid" in fields:  # A command may be a script, whose child does the work and the waiting.
        queued_s += sum(s for pid, s in reply.sampled_queued_s.items() if pid != fields["pid"])
    return {
        "job_s": round(job_s, 6),
        "process_s": round(job_s + (start_up.seconds if start_up else 0.0), 6),
        "cpu_s": round(cpu_s, 6),
        # Time spent waiting for the job's own threads to free a core is not counted as queued.
        "queued_s": round(max(0.0, min(queued_s, job_s - cpu_s)), 6),
        "peak_mb": round(start_up.megabytes + reply.job_mb if start_up else reply.peak_mb, 2),
        "job_mb": round(reply.job_mb, 2),
    }
