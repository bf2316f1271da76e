"""Running a search into sinks: its threads, its limits on length, and its progress."""

import sys
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from queue import SimpleQueue
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from fimine.data.lengths import Lengths
from fimine.runtime.pool import Drain, WorkerPool
from fimine.runtime.records import RecordBuffer

if TYPE_CHECKING:
    from fimine.sinks.batches import Batch
    from fimine.sinks.counting import Counts


class Drainable(Protocol):
    """A sink. Each thread has its own, which reads that thread's buffer of records."""

    def drain(self) -> None: ...


Sink = TypeVar("Sink", bound=Drainable)
SinkFactory = Callable[[RecordBuffer, WorkerPool], Sink]

_BATCHES_AHEAD = 4


class _Enough(Exception):
    """Ends a count early."""


class PreparedSearch(NamedTuple):
    """A search that is ready to run, any number of times, into sinks of the caller's choice."""

    search: Callable[[WorkerPool], None]
    longest: int  # bounds both the length of a result and the depth of the search
    n_threads: int
    lengths: Lengths
    progress: bool = False
    min_support: int = 0  # a further limit, above the support of the search
    containing: tuple[int, ...] = ()  # only the results that hold all these ids are kept
    excluding: tuple[int, ...] = ()  # and none of these

    def new_pool(
        self, open_sink: Callable[[RecordBuffer], Drain], counting: bool = False
    ) -> WorkerPool:
        pool = WorkerPool(1 if counting else self.n_threads, self.longest, open_sink, counting)
        pool.min_length, pool.max_length = self.lengths.min, min(self.lengths.max, self.longest)
        return pool

    def run(
        self,
        open_sink: SinkFactory[Sink],
        *others: SinkFactory[Drainable],
        count: Callable[[list[Sink]], int],
        only_counts: bool = False,
    ) -> list[Sink]:
        """Search to the end, and return the sinks that `open_sink` made, one for each thread.

        `count` tells from those sinks how many results there are so far. With `only_counts`, the
        sinks may be given results of any length, and need no items; see `count_results`.
        """
        sinks: list[Sink] = []

        def open_all(out: RecordBuffer) -> Drain:
            out.only_counts = only_counts
            sinks.append(first := open_sink(out, pool))
            opened: list[Drainable] = [first, *(open_other(out, pool) for open_other in others)]

            def drain() -> None:
                for sink in opened:
                    sink.drain()

            return drain

        pool = self.new_pool(lambda out: self._filtered(out, pool, open_all, not only_counts))
        if self.progress and sys.stderr and sys.stderr.isatty():
            from fimine.search.progress import ProgressLine

            with ProgressLine(sys.stderr) as line:
                pool.run(self.search, lambda: line.show(pool.n_flushes, lambda: count(sinks)))
        else:
            pool.run(self.search)
        return sinks

    def count_results(
        self, *others: SinkFactory[Drainable], enough: Callable[["Counts"], bool] | None = None
    ) -> "Counts":
        """Count the results. `enough` is asked now and then, and can end the search early."""
        from fimine.sinks.counting import Counts, ResultCounter

        counters: list[ResultCounter] = []
        start = monotonic()

        def counts() -> Counts:
            return Counts(counters, self.lengths)

        class EarlyStop:
            due = start

            def drain(self) -> None:
                if enough and (now := monotonic()) >= self.due:
                    if enough(counts()):
                        raise _Enough
                    self.due = monotonic() + (now - start) / 8

        def open_counter(out: RecordBuffer, pool: WorkerPool) -> ResultCounter:
            counters.append(counter := ResultCounter(out))
            return counter

        # A counter applies the limits on length itself, so only other sinks need the filter.
        openers: list[SinkFactory[Drainable]] = [
            open_counter,
            lambda out, pool: EarlyStop(),
            *others,
        ]
        with suppress(_Enough):
            self.run(*openers, count=lambda sinks: counts().total(), only_counts=not others)
        return counts()

    def list_into(self, deliver: Callable[["Batch", WorkerPool], None]) -> int:
        """Hand the results to `deliver` on the threads that find them, and return how many."""
        from fimine.sinks.batches import Batcher

        sizes: dict[int, int] = {}  # by thread

        def open_batcher(out: RecordBuffer, pool: WorkerPool) -> Batcher:
            def count_and_deliver(batch: "Batch") -> None:
                deliver(batch, pool)
                sizes[id(out)] = sizes.get(id(out), 0) + len(batch.ends)

            return Batcher(out, count_and_deliver)

        self.run(open_batcher, count=lambda batchers: sum(sizes.values()))
        return sum(sizes.values())

    def batches(self) -> Generator["Batch", None, None]:
        """Stream the results. The search stays a little ahead, and stops when this is closed."""
        from fimine.sinks.batches import Batcher

        batches: SimpleQueue[Batch | None] = SimpleQueue()
        room = threading.Semaphore(_BATCHES_AHEAD)

        def deliver(batch: "Batch") -> None:
            while not room.acquire(timeout=0.02):
                pool.check()
            batches.put(batch)

        pool = self.new_pool(
            lambda out: self._filtered(out, pool, lambda kept: Batcher(kept, deliver).drain)
        )
        with pool.running(self.search, lambda: batches.put(None)):
            while (batch := batches.get()) is not None:
                room.release()
                yield batch

    def _filtered(
        self,
        out: RecordBuffer,
        pool: WorkerPool,
        open_sink: Callable[[RecordBuffer], Drain],
        by_length: bool = True,
    ) -> Drain:
        """Open a sink that sees only the results with the right items and within the limits."""
        if not self.containing and not self.excluding:
            return self._limited(out, pool, open_sink, by_length)
        from fimine.sinks.item_filter import ItemFilter

        stage = ItemFilter(out, self.longest, self.containing, self.excluding, lambda: drain())
        drain: Drain = self._limited(stage.out, pool, open_sink, by_length)
        return stage.drain

    def _limited(
        self,
        out: RecordBuffer,
        pool: WorkerPool,
        open_sink: Callable[[RecordBuffer], Drain],
        by_length: bool,
    ) -> Drain:
        if not self.min_support and (not by_length or self.lengths.admit_all(1, self.longest)):
            return open_sink(out)
        from fimine.sinks.filtering import ResultFilter

        def on_flush() -> None:
            pool.check()
            drain()

        stage = ResultFilter(out, self.longest, self.lengths, self.min_support, on_flush)
        drain = open_sink(stage.out)
        return stage.drain
