"""Runs one job of one contestant, and reports its status, time and memory."""

import os
import re
import signal
import sys
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from fimibench.contestants.base import Contestant, Job
from fimibench.contestants.types import templates
from fimibench.measure.server_pool import ServerPool
from fimibench.measure.server_process import Reply, ServerProcess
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
    """Runs each job in a fork of a warmed-up server or, with the method `spawn`, in a new one."""

    def __init__(self, scratch: Path, limits: Limits, method: Method) -> None:
        self.scratch = scratch
        self.limits = limits
        self.servers = ServerPool(scratch, limits, method)
        self._method = method

    def measure(self, contestant: Contestant, job: Job, limits: Limits | None = None) -> Outcome:
        limits = limits or self.limits
        server = self.servers.get(contestant)
        warm_up = self.servers.warm_up(server, contestant, job)
        if not server.load.succeeded:
            note = f"could not be loaded: {self._describe_failure(server.process, server.load)}"
            self.servers.stop(contestant.server_spec)
            return Outcome("crashed", note)
        reply = self._send_job(server.process, contestant, job, warm_up, limits)
        check_free_space(self.scratch)
        start_up_s = 0.0 if contestant.argv else server.load_s + server.first_warm_up_s
        outcome = self._classify(server.process, reply, _measures(reply, start_up_s), limits)
        if self._method == "spawn":
            self.servers.stop(contestant.server_spec)
        return outcome

    def _send_job(
        self,
        process: ServerProcess,
        contestant: Contestant,
        job: Job,
        warm_up: dict[str, Any] | None,
        limits: Limits,
    ) -> Reply:
        if contestant.argv:
            argv = templates.fill_placeholders(contestant, job)
            stdin, stdout = templates.standard_streams(contestant, job)
            reply = process.request(
                limits, False, do="execute", argv=argv, stdin=stdin, stdout=stdout
            )
            harmless = contestant.no_results_error
            if harmless and re.search(harmless, process.error_output()):
                reply.fields["exit"] = min(reply.fields.get("exit", 0), 0)  # A signal still counts.
            return reply
        fields = asdict(replace(job, settings=contestant.settings))
        if self._method == "fork":
            # A callable's warm-up is not repeated, since it may cost as much as a real job.
            repeated_warm_up = None if contestant.info.kind == "callable" else warm_up
            return process.request(limits, False, do="call", job=fields, warm_up=repeated_warm_up)
        baseline = process.megabytes()
        reply = process.request(limits, True, do="call", job=fields, warm_up=None)
        reply.fields["baseline_mb"] = baseline
        return reply

    def _classify(
        self, process: ServerProcess, reply: Reply, measures: dict[str, float], limits: Limits
    ) -> Outcome:
        if reply.fields.get("out_of_memory"):
            return Outcome("memory", "could not allocate memory", measures)
        if measures["peak_mb"] > limits.memory_mb:
            return Outcome("memory", f"over the limit of {limits.memory_mb:g} MB", measures)
        if reply.exceeded or measures["job_s"] > limits.time_s:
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


def _measures(reply: Reply, start_up_s: float) -> dict[str, float]:
    fields = reply.fields
    if "job_s" in fields:
        job_s = fields["job_s"]
    elif "started" in fields and "ended" in fields:
        job_s = fields["ended"] - fields["started"]
    else:
        job_s = reply.seconds
    cpu_s = fields.get("cpu_s", fields.get("tree_cpu_s", 0.0))
    queued_s = fields.get(
        "queued_s", fields.get("queued_at_end", 0.0) - fields.get("queued_at_start", 0.0)
    )
    baseline_mb = fields.get("baseline_mb", 0.0)
    peak_mb = max(reply.sampled_mb, fields.get("max_rss_mb", 0.0), baseline_mb)
    return {
        "job_s": round(job_s, 6),
        "process_s": round(job_s + start_up_s, 6),
        "cpu_s": round(cpu_s, 6),
        # Time spent waiting for the job's own threads to free a core is not counted as queued.
        "queued_s": round(max(0.0, min(queued_s, job_s - cpu_s)), 6),
        "peak_mb": round(peak_mb, 2),
        "job_mb": round(peak_mb - baseline_mb, 2),
    }
