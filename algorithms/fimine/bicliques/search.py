"""Maximal bicliques as closed itemsets.

Take one side's vertices as rows, and their neighbours as those rows' items. A closed itemset with
its occurrences is then a maximal biclique, and the other way round.
"""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from fimine.cliques.adjacency import Adjacency, intersect, neighbours_of
from fimine.data.graph import Graph
from fimine.data.lengths import Lengths
from fimine.data.names import Names, StringTable, format_name
from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.files import Destination
from fimine.itemsets.find import find_itemsets
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, as_int32s, copy
from fimine.readers.graphs.pairs import Numerals, Pairs
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_work, emit, put
from fimine.search.results import Results
from fimine.sinks.formats import resolve_format

if TYPE_CHECKING:
    import pandas as pd


class _Divider:
    def __str__(self) -> str:
        return "|"


_DIVIDER = _Divider()


class Bicliques:
    """As `Results`, but each result is `(left, right)`, and is written `1 2 | a b`."""

    def __init__(
        self, pairs: Pairs, miner: str, threads: int | None, lengths: Lengths, progress: bool
    ) -> None:
        # A name is the vertex `id` on the left, and another one, `n_names + id`, on the right.
        n_names = len(pairs.names)
        ends = np.concatenate([pairs.ends, pairs.ends[:, ::-1]]) if pairs.mirrored else pairs.ends
        vertices = Numerals(np.arange(2 * n_names, dtype=np.int32))
        graph = self._graph = Graph.from_pairs(ends + np.array([0, n_names], np.int32), vertices)
        left, right = np.count_nonzero(graph.degrees.reshape(2, -1), axis=1)
        first_row = 0 if left >= right else n_names  # the miners like few items
        offsets = graph.offsets[first_row : first_row + n_names + 1]
        rows = Transactions(
            offsets - offsets[0], graph.neighbours[offsets[0] : offsets[-1]], vertices, trusted=True
        )
        self._closed = find_itemsets(rows, 1, "closed", miner, threads, progress=progress)
        longest = 2 * graph.max_degree
        self._is_limited = not lengths.admit_all(longest)
        # To the sinks, a biclique is one list of names with the divider among them.
        names = Names([*pairs.names, _DIVIDER])
        if "|" in names.objects:
            names.string_table = StringTable.of(
                '"|" ' if n == "|" else f"{format_name(n)} " for n in names
            )
        self._lists = Results[tuple[Any, ...]](
            self._add_occurrences,
            names,
            longest + 1,
            n_threads=1,
            has_supports=False,
            lengths=Lengths(min(lengths.least, longest + 1) + 1, min(lengths.most, longest) + 1),
            progress=progress,
        )

    def _add_occurrences(self, pool: WorkerPool) -> None:
        graph, scratch = Adjacency(self._graph), np.empty(self._graph.max_degree, np.int32)
        with closing(self._closed._job.batches()) as batches:
            for items, ends, _ in batches:
                _report(pool.out, graph, items, ends, scratch)

    def count(self) -> int:
        return self._lists.count() if self._is_limited else self._closed.count()

    def count_by_length(self) -> dict[int, int]:
        return {length - 1: count for length, count in self._lists.count_by_length().items()}

    def write(self, destination: Destination, format: str | None = None) -> int:
        """Write a line for each biclique, and return how many. The only format is "fimi"."""
        path = os.fspath(destination) if isinstance(destination, str | os.PathLike) else ""
        if (format := resolve_format(format, path)) != "fimi":
            raise InputError(f"bicliques are written only as `1 2 | a b`, not as {format}")
        return self._lists.write(destination, format)

    def to_frame(self) -> "pd.DataFrame":
        """The columns `left` and `right`, of frozensets. Raises `TooLarge` if they cannot fit."""
        import pandas as pd

        from fimine.search.materialize import Purpose, check_room, frame_cost

        def cost(length: int) -> int:
            return frame_cost(1) + frame_cost(length)

        advice = "Set min_length= or max_length=, or use count(), write() or a loop"
        check_room(self._lists._job, Purpose("the frame", cost, advice))
        rows = [(frozenset(left), frozenset(right)) for left, right in self]
        return pd.DataFrame(rows, columns=["left", "right"])

    def __iter__(self) -> Iterator[tuple[tuple[Any, ...], tuple[Any, ...]]]:
        for names in self._lists:
            middle = names.index(_DIVIDER)
            yield names[:middle], names[middle + 1 :]


@entry("bicliques")
def _report(out: RecordBuffer, graph: Adjacency, items: Any, ends: Any, scratch: Any) -> None:
    occurrences, n_names, start = as_int32s(scratch.ctypes.data), graph.n_vertices // 2, 0
    for end in ends:
        itemset, size = as_int32s(items.ctypes.data) + start, end - start
        support = _find_occurrences(graph, itemset, size, occurrences)
        if itemset[0] < n_names:
            _put_sides(out, itemset, size, occurrences, support, n_names)
        else:
            _put_sides(out, occurrences, support, itemset, size, n_names)
        emit(out, size + 1 + support, 0)
        count_work(out, 0, 1, size * support)
        start = end


@inlined
def _find_occurrences(graph: Adjacency, itemset: Int32s, size: int, occurrences: Int32s) -> int:
    rarest, support = neighbours_of(graph, itemset[0])
    for index in range(1, size):
        if neighbours_of(graph, itemset[index])[1] < support:
            rarest, support = neighbours_of(graph, itemset[index])
    copy(occurrences, rarest, support)
    for index in range(size):
        support = intersect(graph, occurrences, support, itemset[index], occurrences)
    return support


@inlined
def _put_sides(
    out: RecordBuffer, left: Int32s, n_left: int, right: Int32s, n_right: int, n_names: int
) -> None:
    for index in range(n_left):
        put(out, index, left[index])
    put(out, n_left, n_names)
    for index in range(n_right):
        put(out, n_left + 1 + index, right[index] - n_names)
