"""A search that has been set up, and the ways to ask for its results."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from fimine.data.lengths import Lengths
from fimine.data.names import Names
from fimine.files import Destination, open_output, write_all
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer
from fimine.search.job import Job, Opener
from fimine.sinks.formats import resolve_format

if TYPE_CHECKING:
    import pandas as pd

    from fimine.sinks.batches import Batch
    from fimine.sinks.digest import Digest
    from fimine.sinks.text import Printer

Result = TypeVar("Result")

_STREAM = "use count(), write() or a loop, which hold no results"


class Work(NamedTuple):
    """What a search did at one depth: nodes visited, and cells or words of the data touched."""

    nodes: int
    cells: int


class Results(Generic[Result]):
    """Each method runs the search anew, and none stores the results. Their order is free."""

    def __init__(
        self,
        search: Callable[[WorkerPool], None],
        names: Names,
        longest: int,
        n_threads: int,
        has_supports: bool = True,
        *,
        n_rows: int = 0,
        lengths: Lengths | None = None,
        progress: bool = True,
    ) -> None:
        """`longest` bounds both the length of a result and the depth of `search`."""
        self._job = Job(search, longest, n_threads, lengths or Lengths(), progress)
        self._names, self._n_rows = names, n_rows if has_supports else None

    def count(self) -> int:
        """The number of results, exact however large."""
        return self._job.count().total()

    def count_by_length(self) -> dict[int, int]:
        """The number of results of each length that has any, shortest first."""
        return self._job.count().by_length()

    def digest(self) -> "Digest":
        """A fingerprint of the results' names and supports, whatever their order."""
        from fimine.sinks.digest import Digest, Digester, hash_names

        hashes = hash_names(self._names.string_table)
        sinks = self._job.run(
            lambda out, pool: Digester(out, hashes, pool.check),
            count=lambda sinks: sum(sink.sums.count for sink in sinks),
        )
        return Digest.of(sink.sums for sink in sinks)

    def write(self, destination: Destination, format: str | None = None) -> int:
        """Write a line for each result, and return how many.

        `destination` is a path or an open file. A file at a path is replaced only on success.
        `format` is "fimi" (`1 2 (5)`, or for a clique `1 2`), "csv" or "jsonl"; by default the
        one that the path ends in, and else "fimi".
        """
        path = os.fspath(destination) if isinstance(destination, str | os.PathLike) else ""
        format = resolve_format(format, path)
        with open_output(destination) as stream:
            return self._write(stream, format)

    def write_and_count(self, destination: Destination) -> dict[int, int]:
        """`write` as FIMI text, and `count_by_length`, from one search."""
        with open_output(destination) as stream:
            return self._job.count(self._printers(partial(write_all, stream))).by_length()

    def to_frame(self) -> "pd.DataFrame":
        """The columns `support` (a fraction), `itemsets` (frozensets) and `count`.

        The most frequent come first, then the shortest, then by name. For cliques the columns are
        `clique` and `size`, largest first. Raises `TooLarge` if the frame cannot fit in memory.
        """
        from fimine.search.materialize import Purpose, frame_cost, hold
        from fimine.sinks.frames import make_frame
        from fimine.sinks.ordering import Ranks

        fewer = "Raise the support, set top= or max_length=, ask for closed or maximal itemsets"
        fewer = "Set min_length= or max_length=" if self._n_rows is None else fewer
        ranks, purpose = (
            Ranks(self._names),
            Purpose("the frame", frame_cost, f"{fewer}, or {_STREAM}"),
        )
        return make_frame(hold(self._job, ranks, purpose), ranks.names, self._n_rows)

    def bucket(self, index: int) -> list[tuple[frozenset[str], int | None]]:
        """The results in one bucket of the digest, as their text reads back."""
        from fimine.sinks.answers import AnswerReader

        reader = AnswerReader(self._n_rows is not None, index)
        self._job.run(self._printers(lambda text: reader.read(bytes(text))), count=_count_lines)
        return reader.collected

    def work(self) -> list[Work]:
        """The work at each depth, on one thread. It does not depend on the machine."""
        pool = self._job.pool(lambda out: lambda: None, counting=True)
        pool.run(self._job.search)
        table = np.array([pool.recorders[0].nodes, pool.recorders[0].cells]).T
        depth = np.flatnonzero(table.any(axis=1)).max(initial=-1) + 1
        return [Work(*row) for row in table[:depth].tolist()]

    def __iter__(self) -> Iterator[Result]:
        """Stream the results. The search keeps just ahead, and stops when the loop is left."""
        from fimine.sinks.tuples import to_tuples

        names = np.fromiter(self._names, object, len(self._names))
        with closing(self._job.batches()) as batches:
            yield from chain.from_iterable(to_tuples(batch, names) for batch in batches)

    def _write(self, stream: IO[bytes], format: str) -> int:
        # Lines on the terminal are progress enough.
        shown = self._job.progress and not getattr(stream, "isatty", bool)()
        job = replace(self._job, progress=shown)
        if format == "fimi":
            printers = self._printers(partial(write_all, stream))
            return _count_lines(job.run(printers, count=_count_lines))
        from fimine.sinks.formatting import Formatter
        from fimine.sinks.ordering import Ranks

        ranks, lock = Ranks(self._names), threading.Lock()
        typesetter = Formatter(format, ranks.names, self._n_rows)

        def write_in_turn(batch: "Batch", pool: WorkerPool) -> None:
            text = typesetter.text(ranks.apply(batch))
            with lock:
                pool.check()
                write_all(stream, text)

        write_all(stream, typesetter.header)
        return job.list_into(write_in_turn)

    def _printers(self, write: Callable[[memoryview], object]) -> Opener["Printer"]:
        from fimine.sinks.text import Printer

        string_table, lock = self._names.string_table, threading.Lock()

        def open_printer(out: RecordBuffer, pool: WorkerPool) -> Printer:
            def write_in_turn(text: memoryview) -> None:
                with lock:
                    pool.check()
                    write(text)

            return Printer(out, string_table, write_in_turn)

        return open_printer


def _count_lines(printers: list["Printer"]) -> int:
    return sum(printer.n_lines for printer in printers)
