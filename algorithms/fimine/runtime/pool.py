"""The threads that run one search, and the subproblems that they hand to each other.

A search never runs on the caller's thread. The caller only waits, so it sees Ctrl-C at once, and
the searching threads can be given as deep a stack as the data may need.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic
from typing import Any

from fimine.errors import InputError
from fimine.native.callbacks import Stopped
from fimine.native.locks import fork_safe_lock
from fimine.runtime.records import RecordBuffer
from fimine.runtime.resources import usable_cores

Drain = Callable[[], None]

SINGLE_THREAD_TIME = (
    0.01  # seconds before a second thread is started, which takes about a millisecond
)
_SINGLE_THREAD_FLUSHES = 3  # a search that has flushed this often has done enough work too
_BASE_STACK = 16 << 20
_STACK_PER_LEVEL = 2 << 10
_JOIN_TIMEOUT = 0.1  # seconds to wait for a thread that is blocked, or compiling, after a stop
_stack_size_lock = fork_safe_lock()
_deadline = ContextVar("deadline", default=inf)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Make the searches that start in this block raise `TimeoutError` once the time is up."""
    token = _deadline.set(monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def resolve_threads(threads: int | None) -> int:
    """The number of threads to use; None is every core that the process may use."""
    if threads is None:
        return usable_cores()
    if not hasattr(threads, "__index__") or threads < 1:
        raise InputError(f"threads must be a whole number from 1 up, not {threads!r}")
    return int(threads)


class WorkerPool:
    """Runs one search, on up to `n_threads` threads.

    Each thread has its own buffer of records. `open_sink(buffer)` returns the function that reads
    that buffer whenever it is flushed.
    """

    def __init__(
        self,
        n_threads: int,
        longest: int,
        open_sink: Callable[[RecordBuffer], Drain],
        counting: bool = False,
    ) -> None:
        self.n_threads = n_threads
        self.n_flushes = 0
        self.min_length, self.max_length = 0, longest  # a miner may skip what lies outside
        self.buffers: list[RecordBuffer] = []
        self.longest, self._open_sink, self._counting = longest, open_sink, counting
        self._threads: list[threading.Thread] = []
        self._local = threading.local()
        self._errors: list[BaseException] = []
        self._stopped = False
        self._changed = threading.Condition()
        self._run_thread: Callable[[RecordBuffer, Iterator[Any]], None] | None = None
        self._subproblems: deque[Any] = deque()
        self._n_busy = 0
        self._share_after = monotonic() + SINGLE_THREAD_TIME
        self._deadline = _deadline.get()

    # For miners.

    @property
    def out(self) -> RecordBuffer:
        """The calling thread's buffer of records."""
        buffer: RecordBuffer = self._local.out
        return buffer

    def share(
        self, run_thread: Callable[[RecordBuffer, Iterator[Any]], None], first_subproblem: Any
    ) -> None:
        """Call `run_thread(buffer, subproblems)` here, and on other threads once there is work.

        `run_thread` does each subproblem that `subproblems` yields. While a thread is idle,
        `buffer.work_wanted` is set at each flush; `run_thread` should then split off part of what
        it has left, and `offer` it. A short search starts no other thread.
        """
        self._run_thread = run_thread
        self._subproblems.append(first_subproblem)
        run_thread(self.out, self._take_subproblems())

    def share_from_start(self) -> None:
        """Start the other threads without delay, because the search is known to be long."""
        self._share_after = 0

    def offer(self, subproblem: Any) -> None:
        """Hand a subproblem to an idle thread."""
        with self._changed:
            self._subproblems.append(subproblem)
            self.out.work_wanted = self._has_idle_thread()
            if self._n_busy + len(self._subproblems) > len(self._threads):
                self._spawn(self._run_worker)
            self._changed.notify()

    def check(self) -> None:
        """Raise `Stopped` if the search has been cancelled. Long loops in Python call this."""
        if self._stopped:
            raise Stopped
        if monotonic() > self._deadline:
            raise TimeoutError

    # For the code that takes the results.

    def raise_min_length(self, length: int) -> None:
        """Tell a running search that it may skip the results that are shorter than this."""
        self.min_length = max(self.min_length, length)
        for out in self.buffers:
            out.min_length = self.min_length

    @contextmanager
    def running(
        self, search: Callable[["WorkerPool"], None], done: Callable[[], None]
    ) -> Iterator[None]:
        """Search while the block runs, and call `done` at the end. Leaving the block stops it."""

        def run_first_thread() -> None:
            self._run_with_sink(lambda: search(self))
            with self._changed:  # no thread is halfway through its start
                others = self._threads[1:]
            for thread in others:
                thread.join()
            done()

        try:
            if not self._start(run_first_thread):
                raise MemoryError("the system has no room for another thread")
            yield
        finally:
            self._stop()
            for thread in self._threads:
                if thread.is_alive() and thread is not threading.current_thread():
                    thread.join(_JOIN_TIMEOUT)
        if self._errors:
            raise self._errors[0]

    def run(
        self, search: Callable[["WorkerPool"], None], tick: Callable[[], None] | None = None
    ) -> None:
        """Search to the end, and meanwhile call `tick` a few times a second."""
        done = threading.Event()
        with self.running(search, done.set):
            while not done.wait(
                _JOIN_TIMEOUT
            ):  # on Windows, a wait without a timeout ignores Ctrl-C
                if tick:
                    tick()

    def _stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _start(self, target: Callable[[], None]) -> bool:
        """Start a thread, and return False if the system refuses to."""
        thread = threading.Thread(target=target, name="fimine", daemon=True)
        self._threads.append(thread)
        with _stack_size_lock:
            levels = min(self.longest, 1 << 18)
            usual = threading.stack_size(_BASE_STACK + (levels * _STACK_PER_LEVEL >> 20 << 20))
            try:
                thread.start()
            except RuntimeError:
                self._threads.pop()
                return False
            finally:
                threading.stack_size(usual)
        return True

    def _spawn(self, target: Callable[[], None]) -> None:
        if len(self._threads) < self.n_threads and not self._start(
            lambda: self._run_with_sink(target)
        ):
            self.n_threads = len(self._threads)  # the existing threads do all the work

    def _run_worker(self) -> None:
        assert self._run_thread is not None
        self._run_thread(self.out, self._take_subproblems())

    def _run_with_sink(self, target: Callable[[], None]) -> None:
        """Give this thread a buffer and a sink, and do `target`. An error stops all threads."""

        def on_flush() -> None:
            self.check()
            drain()
            self.n_flushes += 1
            out.work_wanted = self._has_idle_thread()

        try:
            out = self._local.out = RecordBuffer(self.longest, on_flush, self._counting)
            out.min_length = self.min_length
            self.buffers.append(out)
            drain = self._open_sink(out)
            with out.on_flush:
                target()
            on_flush()
        except BaseException as error:
            if not self._stopped:
                self._errors.append(error)
            self._stop()

    def _has_idle_thread(self) -> bool:
        is_long = monotonic() >= self._share_after or self.n_flushes >= _SINGLE_THREAD_FLUSHES
        is_open = self._run_thread is not None and is_long
        return is_open and self._n_busy + len(self._subproblems) < self.n_threads

    def _take_subproblems(self) -> Iterator[Any]:
        """Yield subproblems until there is none, and no busy thread could offer another."""
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._subproblems or not self._n_busy or self._stopped
                )
                self.check()
                if not self._subproblems:
                    return
                subproblem = self._subproblems.popleft()
                self._n_busy += 1
                self.out.work_wanted = len(self._threads) > 1 and self._has_idle_thread()
            yield subproblem
            with self._changed:
                self._n_busy -= 1
                if not self._n_busy:
                    self._changed.notify_all()
