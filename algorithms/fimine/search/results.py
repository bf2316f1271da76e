"""A search that has been set up, and the ways to ask for its results."""

import os
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from fimine.data.lengths import Lengths
from fimine.data.names import Names
from fimine.errors import TooLarge
from fimine.files import Destination, open_output, write_all
from fimine.runtime.pool import WorkerPool, time_limit
from fimine.runtime.records import RecordBuffer
from fimine.search.running import Drainable, PreparedSearch, SinkFactory
from fimine.sinks.formats import open_batch_writer, resolve_format
from fimine.sinks.shape import ResultShape

if TYPE_CHECKING:
    import pandas as pd

    from fimine.sinks.answers import TextResult
    from fimine.sinks.batches import Batch
    from fimine.sinks.counting import Counts
    from fimine.sinks.digest import Digest
    from fimine.sinks.ordering import NameOrder

Result = TypeVar("Result")

_N_SHOWN, _TIME_TO_SHOW = 5, 0.5  # results in a `repr`, and seconds to wait for them
_STREAM = "use count(), write() or a loop, which hold no results"


class LineSink(Drainable, Protocol):
    """A sink that writes a line of text for each result."""

    @property
    def n_lines(self) -> int: ...


class Work(NamedTuple):
    """What a search did at one depth of its tree."""

    nodes: int  # visited
    cells: int  # elements touched: items of rows, or words of bitsets


class Results(Generic[Result]):
    """Each method runs the search again, and none stores the results. They come in any order."""

    def __init__(
        self,
        search: Callable[[WorkerPool], None],
        shape: ResultShape,
        names: Names,
        longest: int,
        n_threads: int,
        *,
        n_rows: int = 0,
        lengths: Lengths,
        progress: bool = True,
        derived_from: "Results[Any] | None" = None,
        title: str = "results",
        containing: tuple[int, ...] = (),
        excluding: tuple[int, ...] = (),
    ) -> None:
        """`longest` bounds both the length of a result and the depth of `search`.

        If `search` makes one result of each result of another search, `derived_from` is that one.
        It is quicker to count, and its work is the work that matters. `containing` and `excluding`
        are ids by which the results of `search` are yet to be filtered.
        """
        # To a job and its sinks, a divider is one more item.
        extra = shape.n_dividers
        self._prepared = PreparedSearch(
            search, longest + extra, n_threads, lengths.shifted(extra), progress
        )._replace(containing=containing, excluding=excluding)
        self._shape, self._names, self._n_rows = shape, names, n_rows
        self._derived_from, self._title = derived_from, title
        self._is_limited = not lengths.admit_all(len(shape.sides), longest)

    def count(self) -> int:
        """The number of results, exact however large."""
        if self._derived_from is not None and not self._is_limited:
            return self._derived_from.count()
        return self._prepared.count_results().total()

    def count_by_length(self) -> dict[int, int]:
        """The number of results of each length that has any, shortest first."""
        return self._by_length(self._prepared.count_results())

    def digest(self) -> "Digest":
        """A fingerprint of the results' names and supports, whatever their order."""
        from fimine.sinks.digest import Digest, Digester, hash_names

        hashes = hash_names(self._names)
        sinks = self._prepared.run(
            lambda out, pool: Digester(out, hashes, self._shape, pool.check),
            count=lambda sinks: sum(sink.sums.count for sink in sinks),
        )
        return Digest.of(sink.sums for sink in sinks)

    def write(self, destination: Destination, format: str | None = None) -> int:
        """Write a line or a row for each result, and return how many.

        `destination` is a path or an open file. A file at a path is replaced only on success.
        `format` is "fimi" (`1 2 (5)`, a clique as `1 2`, a biclique as `1 2 | a b`), "csv",
        "tsv", "jsonl" or "parquet". The default is the format that the path ends in, or else
        "fimi". A path that ends in another format, such as `.xlsx`, is an error.
        """
        path = os.fspath(destination) if isinstance(destination, str | os.PathLike) else ""
        format = resolve_format(format, path)
        with open_output(destination) as stream:
            return self._write(stream, format)

    def write_and_count(self, destination: Destination) -> dict[int, int]:
        """`write` as FIMI text, and `count_by_length`, from one search."""
        with open_output(destination) as stream:
            return self._by_length(
                self._prepared.count_results(self._text_writers(partial(write_all, stream)))
            )

    def to_frame(self) -> "pd.DataFrame":
        """The results as a pandas frame. Raises `TooLarge` if it cannot fit in memory.

        Itemsets have the columns `support` (a fraction), `itemsets` (frozensets) and `count`. The
        most frequent come first, then the shortest, and then they go by name. Cliques have the
        columns `clique` and `size`, and bicliques `left` and `right`; the largest come first.
        Sequences have `support`, `sequence` (tuples of tuples) and `count`.
        """
        from fimine.sinks.frames import make_frame
        from fimine.sinks.ordering import NameOrder

        by_name = NameOrder(self._names)
        return make_frame(self._in_order(by_name), by_name, self._shape, self._n_rows)

    def bucket(self, index: int) -> "list[TextResult]":
        """The results in one bucket of the digest, as they read back from their text."""
        from fimine.sinks.answers import AnswerReader

        reader = AnswerReader(self._shape, index)
        self._prepared.run(
            self._text_writers(lambda text: reader.read(bytes(text))), count=_count_lines
        )
        return reader.collected

    def work(self) -> list[Work]:
        """The work at each depth, on one thread. It does not depend on the machine."""
        if self._derived_from is not None:
            return self._derived_from.work()
        pool = self._prepared.new_pool(lambda out: lambda: None, counting=True)
        pool.run(self._prepared.search)
        table = np.array([pool.buffers[0].nodes, pool.buffers[0].elements]).T
        depth = np.flatnonzero(table.any(axis=1)).max(initial=-1) + 1
        return [Work(*row) for row in table[:depth].tolist()]

    def batches(self) -> "Generator[Batch, None, None]":
        """Stream the results as arrays of ids. Closing the generator stops the search."""
        return self._prepared.batches()

    def __iter__(self) -> Iterator[Result]:
        """Stream the results. The search stays a little ahead, and stops when the loop is left."""
        from fimine.sinks.tuples import to_tuples

        names = np.fromiter(self._names, object, len(self._names))
        with closing(self._prepared.batches()) as batches:
            lists = (to_tuples(batch, names, self._names) for batch in batches)
            yield from chain.from_iterable(lists)

    def __bool__(self) -> bool:
        """Whether there is any result. The search stops at the first."""
        with closing(self.batches()) as batches:
            return next(batches, None) is not None

    def __repr__(self) -> str:
        """What is searched for, with the first few results if they come quickly."""
        try:
            with time_limit(_TIME_TO_SHOW):
                first = list(islice(self, _N_SHOWN + 1))
        except (TimeoutError, TooLarge):
            return f"<Results: {self._title}; too slow to preview>"
        lines = [*map(repr, first[:_N_SHOWN]), *["..."] * (len(first) > _N_SHOWN)]
        listed = "".join(f"\n  {line}" for line in lines) or "; none found"
        return f"<Results: {self._title}{listed}>"

    def _in_order(self, by_name: "NameOrder") -> "Iterator[Batch]":
        """All results in their fixed order, if a frame of them fits in memory."""
        from fimine.search.materialize import MemoryEstimate, frame_cost, materialize

        def cost(length: int) -> int:
            return frame_cost(length) + self._shape.n_dividers * frame_cost(1)

        estimate = MemoryEstimate("the frame", cost, f"{self._shape.to_get_fewer}, or {_STREAM}")
        return materialize(self._prepared, by_name, estimate)

    def _measure(self, batch: "Batch", names: Sequence[str]) -> list[NDArray[np.float64]]:
        """A column for each of these measures of the shape. Only rules have any."""
        return []

    def _by_length(self, counts: "Counts") -> dict[int, int]:
        return {n - self._shape.n_dividers: count for n, count in counts.by_length().items()}

    def _write(self, stream: IO[bytes], format: str) -> int:
        # Results that go to the terminal show the progress themselves.
        shown = self._prepared.progress and not getattr(stream, "isatty", bool)()
        prepared = self._prepared._replace(progress=shown)
        if format == "fimi":
            writers = self._text_writers(partial(write_all, stream))
            return _count_lines(prepared.run(writers, count=_count_lines))
        from fimine.sinks.ordering import NameOrder

        by_name, lock = NameOrder(self._names), threading.Lock()
        writer = open_batch_writer(
            stream, format, by_name, self._shape, self._n_rows, self._measure
        )

        def write_in_turn(batch: "Batch", pool: WorkerPool) -> None:
            encoded = writer.encode(by_name.apply(batch))
            with lock:
                pool.check()
                writer.write(encoded)

        count = prepared.list_into(write_in_turn)
        writer.finish()
        return count

    def _text_writers(self, write: Callable[[memoryview], object]) -> SinkFactory[LineSink]:
        open_sink, lock = self._line_sink(), threading.Lock()

        def open_writer(out: RecordBuffer, pool: WorkerPool) -> LineSink:
            def write_in_turn(text: memoryview) -> None:
                with lock:
                    pool.check()
                    write(text)

            return open_sink(out, write_in_turn)

        return open_writer

    def _line_sink(self) -> Callable[[RecordBuffer, Callable[[memoryview], None]], LineSink]:
        from fimine.sinks.text import TextWriter

        string_table = self._names.string_table
        return lambda out, write: TextWriter(out, string_table, self._shape, write)


def _count_lines(writers: list[LineSink]) -> int:
    return sum(writer.n_lines for writer in writers)


def describe_filters(names: Names, containing: Sequence[int], excluding: Sequence[int]) -> str:
    """The end of a title, such as ", containing ['tea']"."""
    filters = {"containing": containing, "excluding": excluding}
    return "".join(f", {word} {[names[i] for i in ids]}" for word, ids in filters.items() if ids)
