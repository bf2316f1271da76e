"""The process that runs a contestant's jobs. It is a script, and needs only the standard library.

It may run under a user's own interpreter (Python 3.8 or later). It imports little, since with the
method `spawn` its size is part of a Python contestant's peak.

Requests come as JSON lines on standard input. Messages go to standard error, as JSON lines after
a tag, so that they stay in order with what the contestant prints there. The last message of each
reply has the key `ended`.
"""

# pathlib and typing would add megabytes.
# ruff: noqa: PTH109, PTH120, PTH123, PTH208
from __future__ import annotations

import gc
import importlib.util
import json
import os
import select
import signal
import sys
import time
from contextlib import contextmanager, nullcontext, suppress
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

PR_SET_CHILD_SUBREAPER = 36
# The kernel's record of a program's peak memory starts at the size of the process that it replaces.
# So a command replaces a fork of the small /bin/sh. That fork kills its parent, in order that the
# server adopts it and can wait for it. It then writes its pid to the socket on descriptor 3, and
# starts the command when the server answers.
LAUNCHER = """(
    kill -KILL $$
    read -r _stat < /proc/self/stat; echo "${_stat%% *}" >&3
    read -r _start <&3 && exec "$@" 3>&-
); exit"""


class Server:
    """A request names one of the methods `load`, `warm_up`, `call` and `execute`."""

    def __init__(self, tag: str, forks: bool) -> None:
        self._tag = tag
        self._channel = os.dup(2)
        self._requests = os.fdopen(os.dup(0), "rb")
        self._forks = forks
        self._adapter: Any = None
        if self._forks:
            import ctypes

            self._libc = ctypes.CDLL(None)
            # This process adopts orphans, so that not even a daemon can outlive its job.
            self._libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            # If the machine runs out of memory, the kernel should kill the job, not the harness.
            with suppress(OSError), open("/proc/self/oom_score_adj", "wb") as file:
                file.write(b"1000")

    def serve(self) -> None:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for line in self._requests if self._forks else self._requests_by_thread():
            request = json.loads(line)
            reply = getattr(self, request.pop("do"))(**request) or {}
            self._send(**{"ended": time.perf_counter(), **reply})

    def load(self, adapter: str | None, module: str | None) -> None:
        """Import the adapter from its file, and a user's module from the current folder."""
        if adapter:
            spec: Any = importlib.util.spec_from_file_location("fimibench_adapter", adapter)
            self._adapter = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(self._adapter)
        if module:
            sys.path.insert(0, os.getcwd())
            with self._watching_the_harness() if self._forks else nullcontext():
                importlib.import_module(module)

    def warm_up(self, job: dict[str, Any]) -> dict[str, Any]:
        status = self._attempt(lambda: self._adapter.run(SimpleNamespace(**job)))
        gc.freeze()
        if self._forks and hasattr(self._libc, "malloc_trim"):
            self._libc.malloc_trim(0)  # Otherwise a job could reuse freed memory unmeasured.
        return {"exit": status}

    def call(self, job: dict[str, Any], warm_up: dict[str, Any] | None) -> dict[str, Any]:
        """Time the adapter on a job."""

        def action() -> None:
            if warm_up:
                # A fork starts with none of the code paged in, and with all data copy-on-write.
                self._adapter.run(SimpleNamespace(**warm_up))
            self._send(**(_reset_peak() if self._forks else {}), started=time.perf_counter())
            queued, cpu, start = _queued_seconds("self"), _cpu_seconds(), time.perf_counter()
            result = self._adapter.run(SimpleNamespace(**job))
            times = {"job_s": time.perf_counter() - start, "cpu_s": _cpu_seconds() - cpu}
            self._send(**{**times, "queued_s": _queued_seconds("self") - queued, **result})

        if self._forks:
            return self._wait_for(self._fork(action))
        return {"exit": self._attempt(action)}

    def execute(self, argv: list[str], stdin: str, stdout: str) -> dict[str, Any]:
        """Time a command, whose standard input and output are the files with these names."""
        with open(stdin, "rb") as source, open(stdout, "wb") as destination:
            if self._forks:
                return self._wait_for(self._launch(argv, source.fileno(), destination.fileno()))
            import shutil
            import subprocess

            program, cpu = shutil.which(argv[0]), _cpu_seconds()
            self._send(started=time.perf_counter())
            status = subprocess.call(argv, executable=program, stdin=source, stdout=destination)
        return {"exit": status, "tree_cpu_s": _cpu_seconds() - cpu}

    def _launch(self, argv: list[str], stdin: int, stdout: int) -> int:
        """Start a command through the `LAUNCHER`, and return its pid."""
        import socket

        ours, theirs = socket.socketpair()
        with ours, theirs:
            descriptors = {0: stdin, 1: stdout, 3: theirs.fileno()}
            shell = os.posix_spawn(
                "/bin/sh",
                ["sh", "-c", LAUNCHER, "sh", *argv],
                os.environ,
                file_actions=[(os.POSIX_SPAWN_DUP2, old, new) for new, old in descriptors.items()],
                setsid=True,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these.
            )
            theirs.close()
            os.waitpid(shell, 0)
            pid = int(ours.recv(64))
            self._send(pid=pid, queued_at_start=_queued_seconds(str(pid)))
            self._send(started=time.perf_counter())
            ours.send(b"\n")
        return pid

    def _fork(self, action: Callable[[], None]) -> int:
        child = os.fork()
        if child == 0:
            try:
                os.setsid()
                os._exit(self._attempt(action))
            finally:
                os._exit(1)
        return child

    def _wait_for(self, child: int) -> dict[str, Any]:
        """Wait until a child ends, kill what it has left running, and return what it used."""
        with self._watching_the_harness():
            os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)  # WNOWAIT keeps it in /proc.
            ended, queued = time.perf_counter(), _queued_seconds(str(child))
        _, status, usage = os.wait4(child, 0)
        _kill_descendants()
        return {
            "ended": ended,
            "queued_at_end": queued,
            "exit": -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status),
            "tree_cpu_s": usage.ru_utime + usage.ru_stime,
            "max_rss_mb": usage.ru_maxrss / 1024,
        }

    def _attempt(self, action: Callable[[], None]) -> int:
        """Run `action`, report any error, and return an exit status."""
        try:
            action()
        except BaseException as error:
            sys.excepthook(type(error), error, error.__traceback__)
            sys.stderr.flush()
            self._send(out_of_memory=isinstance(error, MemoryError))
            return 1
        return 0

    @contextmanager
    def _watching_the_harness(self) -> Iterator[None]:
        """Check regularly that the harness is alive. A thread would slow every fork's malloc."""
        handler = signal.signal(signal.SIGALRM, self._exit_if_orphaned)
        signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)

    def _exit_if_orphaned(self, *_: object) -> None:
        # No request is sent while one is being handled, so a readable pipe must have been closed.
        if select.select([self._requests], [], [], 0)[0]:
            _kill_descendants()
            os._exit(1)

    def _requests_by_thread(self) -> Iterator[bytes]:
        """Jobs run in this very process, so a thread has to notice that the harness is gone."""
        import queue
        import threading

        lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

        def listen() -> None:
            for line in self._requests:
                lines.put(line)
            if sys.platform != "win32":
                os.killpg(0, signal.SIGKILL)
            os._exit(1)

        threading.Thread(target=listen, daemon=True).start()
        while True:
            yield lines.get()

    def _send(self, **message: Any) -> None:
        # If the harness is gone, `_exit_if_orphaned` or the closed pipe will end this process.
        with suppress(BrokenPipeError):
            os.write(self._channel, f"\n{self._tag}{json.dumps(message)}\n".encode())


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _queued_seconds(pid: str) -> float:
    """How long a process's first thread has waited for a core. Only Linux reports this."""
    try:
        return int(_read_proc(pid, "schedstat").split()[1]) / 1e9
    except OSError:
        return 0.0


def _reset_peak() -> dict[str, float]:
    """Set the kernel's high-water mark to the present size, which is the baseline."""
    with suppress(OSError), open("/proc/self/clear_refs", "wb") as file:
        file.write(b"5")
    pages = int(_read_proc("self", "statm").split()[1])
    return {"baseline_mb": pages * os.sysconf("SC_PAGE_SIZE") / 2**20}


def _kill_descendants() -> None:
    """Kill children until there are none. This process adopts the children of each one killed."""
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in filter(str.isdigit, os.listdir("/proc")):
                with suppress(OSError, IndexError):
                    if int(_read_proc(pid, "stat").rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(pid), signal.SIGKILL)


def _read_proc(pid: str, name: str) -> bytes:
    with open(f"/proc/{pid}/{name}", "rb") as file:
        return file.read()


if __name__ == "__main__":
    # The harness's files beside this one must not shadow a contestant's modules.
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    Server(tag=sys.argv[1], forks=sys.argv[2] == "fork").serve()
    os._exit(0)  # A contestant's threads and exit handlers must not keep this process alive.
