"""Running a search into sinks: its threads, its limits on length, and its progress."""

import sys
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from time import monotonic
from typing import TYPE_CHECKING, Protocol, TypeVar

from fimine.data.lengths import Lengths
from fimine.runtime.pool import Drain, WorkerPool
from fimine.runtime.records import RecordBuffer

if TYPE_CHECKING:
    from fimine.sinks.batches import Batch
    from fimine.sinks.counting import Counts


class Drainable(Protocol):
    def drain(self) -> None: ...


Sink = TypeVar("Sink", bound=Drainable)
Opener = Callable[[RecordBuffer, WorkerPool], Sink]

_BATCHES_AHEAD = 4


class _Enough(Exception):
    pass


@dataclass(frozen=True)
class Job:
    search: Callable[[WorkerPool], None]
    longest: int  # bounds both the length of a result and the depth of the search
    n_threads: int
    lengths: Lengths
    progress: bool = False
    min_support: int = 0  # a further limit, above the support of the search

    def pool(
        self, open_sink: Callable[[RecordBuffer], Drain], counting: bool = False
    ) -> WorkerPool:
        pool = WorkerPool(1 if counting else self.n_threads, self.longest, open_sink, counting)
        pool.min_length, pool.max_length = self.lengths.least, min(self.lengths.most, self.longest)
        return pool

    def run(
        self,
        open_sink: Opener[Sink],
        *others: Opener[Drainable],
        count: Callable[[list[Sink]], int],
        cut: bool = True,
    ) -> list[Sink]:
        """Search to the end, and return each thread's sink of the first kind.

        `count` tells from those sinks how many results there are so far. Without `cut`, they may
        be given results of any length.
        """
        sinks: list[Sink] = []

        def open_all(out: RecordBuffer) -> Drain:
            sinks.append(first := open_sink(out, pool))
            opened: list[Drainable] = [first, *(open_other(out, pool) for open_other in others)]

            def drain() -> None:
                for sink in opened:
                    sink.drain()

            return drain

        pool = self.pool(lambda out: self._cut(out, pool, open_all, cut))
        if self.progress and sys.stderr and sys.stderr.isatty():
            from fimine.search.progress import Meter

            with Meter(sys.stderr) as meter:
                pool.run(self.search, lambda: meter.show(pool.n_flushes, lambda: count(sinks)))
        else:
            pool.run(self.search)
        return sinks

    def count(
        self, *others: Opener[Drainable], enough: Callable[["Counts"], bool] | None = None
    ) -> "Counts":
        """The counts at the end, or as soon as they are `enough`, which is asked now and then."""
        from fimine.sinks.counting import Counts, Tally

        tallies: list[Tally] = []
        start = monotonic()

        def counts() -> Counts:
            return Counts(tallies, self.lengths)

        class Watch:
            due = start

            def drain(self) -> None:
                if enough and (now := monotonic()) >= self.due:
                    if enough(counts()):
                        raise _Enough
                    self.due = monotonic() + (now - start) / 8

        def open_tally(out: RecordBuffer, pool: WorkerPool) -> Tally:
            tallies.append(tally := Tally(out))
            return tally

        # A tally knows its results' lengths, so for it alone no record need be cut.
        openers: list[Opener[Drainable]] = [open_tally, lambda out, pool: Watch(), *others]
        with suppress(_Enough):
            self.run(*openers, count=lambda sinks: counts().total(), cut=bool(others))
        return counts()

    def list_into(self, deliver: Callable[["Batch", WorkerPool], None]) -> int:
        """Hand the results to `deliver` on the threads that find them, and return how many."""
        from fimine.sinks.batches import Lister

        sizes: dict[int, int] = {}  # by thread

        def open_lister(out: RecordBuffer, pool: WorkerPool) -> Lister:
            def count_and_deliver(batch: "Batch") -> None:
                deliver(batch, pool)
                sizes[id(out)] = sizes.get(id(out), 0) + len(batch.ends)

            return Lister(out, count_and_deliver)

        self.run(open_lister, count=lambda listers: sum(sizes.values()))
        return sum(sizes.values())

    def batches(self) -> Generator["Batch", None, None]:
        """Stream the results. The search keeps just ahead, and stops when this is closed."""
        from fimine.sinks.batches import Lister

        batches: SimpleQueue[Batch | None] = SimpleQueue()
        room = threading.Semaphore(_BATCHES_AHEAD)

        def deliver(batch: "Batch") -> None:
            while not room.acquire(timeout=0.02):
                pool.check()
            batches.put(batch)

        pool = self.pool(lambda out: self._cut(out, pool, lambda cut: Lister(cut, deliver).drain))
        with pool.running(self.search, lambda: batches.put(None)):
            while (batch := batches.get()) is not None:
                room.release()
                yield batch

    def _cut(
        self,
        out: RecordBuffer,
        pool: WorkerPool,
        open_sink: Callable[[RecordBuffer], Drain],
        by_length: bool = True,
    ) -> Drain:
        """Open a sink that sees only the results within the limits."""
        if not self.min_support and (not by_length or self.lengths.admit_all(self.longest)):
            return open_sink(out)
        from fimine.sinks.filtering import ResultFilter

        def on_flush() -> None:
            pool.check()
            drain()

        cutter = ResultFilter(out, self.longest, self.lengths, self.min_support, on_flush)
        drain = open_sink(cutter.out)
        return cutter.drain
