"""Maximal bicliques as closed itemsets.

Take one side's vertices as rows, and their neighbours as those rows' items. A closed itemset with
its occurrences is then a maximal biclique, and the other way round.
"""

from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.bicliques.sides import emit_sides
from fimine.cliques.common.adjacency import Adjacency, intersect, neighbours_of
from fimine.data.bipartite import BipartiteGraph
from fimine.itemsets.find import find_itemsets
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, as_int32s, copy
from fimine.native.vectors import LANES32
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_work
from fimine.search.results import Results


def find_closed(
    data: BipartiteGraph, min_sizes: tuple[int, int], miner: str, n_threads: int, **options: Any
) -> Results[Any]:
    """The closed itemsets of the bicliques whose left and right sides have at least `min_sizes`."""
    min_support, min_length = min_sizes[data.larger_side], min_sizes[1 - data.larger_side]
    rows = data.as_transactions()
    return find_itemsets(
        rows, min_support, "closed", miner, n_threads, min_length=min_length, **options
    )


def add_occurrences(data: BipartiteGraph, closed: Results[Any], pool: WorkerPool) -> None:
    """Report each closed itemset of `data.as_transactions()` together with its occurrences."""
    graph, scratch = Adjacency(data.graph), np.empty(data.graph.max_degree + LANES32, np.int32)
    with closing(closed.batches()) as batches:
        for items, ends, _ in batches:
            padded = np.pad(items, (0, LANES32))
            _report(pool.out, graph, data.names.divider, padded, ends, scratch)


@entry("bicliques")
def _report(
    out: RecordBuffer,
    graph: Adjacency,
    divider: int,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    scratch: NDArray[np.int32],
) -> None:
    occurrences, start = as_int32s(scratch.ctypes.data), 0
    for end in ends:
        itemset, size = as_int32s(items.ctypes.data) + start, end - start
        support = _find_occurrences(graph, itemset, size, occurrences)
        emit_sides(out, itemset, size, occurrences, support, divider)
        count_work(out, 0, 1, size * support)
        start = end


@inlined
def _find_occurrences(graph: Adjacency, itemset: Int32s, size: int, occurrences: Int32s) -> int:
    """List the common neighbours of the itemset, starting from the shortest list of neighbours."""
    rarest, support = neighbours_of(graph, itemset[0])
    for index in range(1, size):
        if neighbours_of(graph, itemset[index])[1] < support:
            rarest, support = neighbours_of(graph, itemset[index])
    copy(occurrences, rarest, support)
    for index in range(size):
        support = intersect(graph, occurrences, support, itemset[index], occurrences)
    return support
