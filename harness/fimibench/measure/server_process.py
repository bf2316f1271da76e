"""Starts a server, sends it requests, and enforces the limits on whatever they start."""

import json
import math
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Literal

import psutil

from fimibench.contestants.base import ServerSpec
from fimibench.contestants.types.commands import search_path
from fimibench.measure.process_tree import ProcessTree
from fimibench.store import Limits

SAMPLE_EVERY_S = 0.01
KILL_TIMEOUT_S = 10  # how long to wait for the server's reply once its job has been killed
ERROR_LINES = 12
ERROR_CHARACTERS = 1000
MAX_MESSAGE_BYTES = 2**20


@dataclass
class Reply:
    """The server's messages about one request, merged, and what the harness observed meanwhile."""

    fields: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    sampled_mb: float = 0.0
    sampled_queued_s: dict[int, float] = field(default_factory=dict)  # The latest, by pid.
    exceeded: Literal["timeout", "memory"] | None = None

    @property
    def succeeded(self) -> bool:
        return not self.exceeded and "ended" in self.fields and not self.fields.get("exit")

    @property
    def job_s(self) -> float:
        """The job's time, as the job or else its server or else the harness has taken it."""
        if "job_s" in self.fields:
            return float(self.fields["job_s"])
        if "started" in self.fields and "ended" in self.fields:
            return float(self.fields["ended"] - self.fields["started"])
        return self.seconds

    @property
    def peak_mb(self) -> float:
        sizes = (self.fields.get(key, 0.0) for key in ("max_rss_mb", "baseline_mb"))
        return float(max(self.sampled_mb, *sizes))

    @property
    def job_mb(self) -> float:
        return self.peak_mb - float(self.fields.get("baseline_mb", 0.0))


class ServerProcess:
    """The harness's handle on a running `server.py`."""

    def __init__(
        self, interpreter: list[str], server_spec: ServerSpec, method: str, temporary: Path
    ) -> None:
        self._tag = secrets.token_hex(8)
        script = Path(__file__).with_name("server.py")
        variables = {"PATH": search_path(), "TMPDIR": str(temporary)}
        # In its own session it does not receive the terminal's Ctrl-C, which the harness handles.
        self._process = subprocess.Popen(
            [*interpreter, script, self._tag, method],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=server_spec.folder,
            env=os.environ | variables | dict(server_spec.variables),
            bufsize=0,
            start_new_session=True,
        )
        self._root = psutil.Process(self._process.pid)
        if server_spec.cores:  # The server waits for a request before it starts anything.
            self._root.cpu_affinity(list(server_spec.cores))
        self._forks = method == "fork"
        self._tree = ProcessTree(self._root, with_root=False)
        self._messages: SimpleQueue[dict[str, Any]] = SimpleQueue()
        self._last_lines: deque[bytes] = deque(maxlen=ERROR_LINES)
        threading.Thread(
            target=self._read_messages, args=[self._process.stderr], daemon=True
        ).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def megabytes(self) -> float:
        """The resident size of the server itself."""
        return float(self._root.memory_info().rss / 2**20)

    def request(self, limits: Limits, with_server: bool, **content: Any) -> Reply:
        """Send a request and wait for the reply.

        The limits apply to the server's descendants and, if `with_server`, to the server itself.
        """
        self._last_lines.clear()
        self._tree = ProcessTree(self._root, with_root=with_server)
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(json.dumps(content).encode() + b"\n")
        reply, start, deadline = Reply(), time.perf_counter(), math.inf
        while not reply.fields.keys() & {"ended", "gone"}:
            try:
                message = self._messages.get(timeout=SAMPLE_EVERY_S)
            except Empty:
                now = time.perf_counter()
                self._check_limits(limits, reply, now - start)
                reply.sampled_queued_s |= self._tree.queued_seconds()
                if reply.exceeded or not self.alive:
                    self._tree.kill()
                    deadline = min(deadline, now + KILL_TIMEOUT_S)
                message = {"gone": True} if now > deadline else {}
            reply.fields |= message
            if "pid" in message:
                self._tree.add(message["pid"])
            if "started" in message:  # What was sampled so far is not the job's.
                start, reply.sampled_mb = time.perf_counter(), 0.0
        reply.seconds = time.perf_counter() - start
        if "gone" in reply.fields:
            self.close()
            reply.fields["exit"] = self._process.returncode
        elif not self._forks:
            reply.sampled_mb = max(reply.sampled_mb, self._tree.megabytes())
        return reply

    def error_output(self) -> str:
        """The end of what was printed to standard error during the last request."""
        text = b"".join(self._last_lines).decode(errors="replace")
        return text.strip()[-ERROR_CHARACTERS:]

    def close(self) -> None:
        """End the server and everything that it started."""
        ProcessTree(self._root, with_root=False).kill()
        assert self._process.stdin
        self._process.stdin.close()
        if self._forks:
            # Given a moment, the server kills any child that has only just started, and exits.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.2)
        self._tree.kill()
        if sys.platform != "win32" and self._process.returncode is None:
            # Its process group includes the orphans that sampling has missed.
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def _check_limits(self, limits: Limits, reply: Reply, seconds: float) -> None:
        reply.sampled_mb = max(reply.sampled_mb, self._tree.megabytes())
        if reply.exceeded:
            return
        if reply.sampled_mb > limits.memory_mb:
            reply.exceeded = "memory"
        elif seconds > limits.time_s and "job_s" not in reply.fields:
            reply.exceeded = "timeout"

    def _read_messages(self, pipe: IO[bytes]) -> None:
        tag = self._tag.encode()
        with pipe, open(pipe.fileno(), "rb", closefd=False) as lines:
            while line := lines.readline(MAX_MESSAGE_BYTES):
                if line.startswith(tag):
                    with suppress(ValueError):  # A kill can cut a message short.
                        self._messages.put(json.loads(line[len(tag) :]))
                elif line.strip():
                    self._last_lines.append(line[-ERROR_CHARACTERS:])
        self._messages.put({"gone": True})
