"""Maximal bicliques as closed itemsets.

Take one side's vertices as rows, and their neighbours as those rows' items. A closed itemset with
its occurrences is then a maximal biclique, and the other way round.
"""

from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.cliques.adjacency import Adjacency, intersect, neighbours_of
from fimine.data.bipartite import BipartiteGraph
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, as_int32s, copy
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_work, emit, set_item
from fimine.search.results import Results


def add_occurrences(data: BipartiteGraph, closed: Results[Any], pool: WorkerPool) -> None:
    """Report each closed itemset of `data.as_transactions()` together with its occurrences."""
    graph, scratch = Adjacency(data.graph), np.empty(data.graph.max_degree, np.int32)
    with closing(closed.batches()) as batches:
        for items, ends, _ in batches:
            _report(pool.out, graph, data.names.divider, items, ends, scratch)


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
        if itemset[0] < divider:
            _put_sides(out, itemset, size, occurrences, support, divider)
        else:
            _put_sides(out, occurrences, support, itemset, size, divider)
        emit(out, size + 1 + support, 0)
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


@inlined
def _put_sides(
    out: RecordBuffer, left: Int32s, n_left: int, right: Int32s, n_right: int, divider: int
) -> None:
    for index in range(n_left):
        set_item(out, index, left[index])
    set_item(out, n_left, divider)
    for index in range(n_right):
        set_item(out, n_left + 1 + index, right[index])
