"""The degeneracy order, which repeatedly removes a vertex of the smallest remaining degree.

No vertex has more *later* neighbours in this order than the graph's degeneracy. That is small in
real graphs, even in those where some degrees are huge.
"""

import numpy as np
from numpy.typing import NDArray

from fimine.data.graph import Graph
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, Int64s, as_int32s, copy, prefetch
from fimine.native.structs import Struct

_BATCH_SIZE = 256  # the number of vertices that are removed together
_PREFETCH_DISTANCE = 64  # in neighbours
# A list of neighbours has this many spare entries, for vector loads and prefetching.
SPARE_NEIGHBOURS = 64


class _Peeling(Struct):
    offsets: Int64s
    neighbours: Int32s
    degrees: Int32s  # each degree among the remaining vertices; at the end, each rank
    queue: Int32s  # the order so far
    waiting: Int32s  # the vertices that were not queued when the current core began
    touched: Int32s  # the neighbours of a batch


def degeneracy_ranks(graph: Graph) -> NDArray[np.int32]:
    """Each vertex's position in the degeneracy order, computed in linear time."""
    ranks = np.empty(graph.n_vertices, np.int32)
    queue, waiting = np.empty((2, graph.n_vertices + 1), np.int32)
    touched = np.empty(
        min(len(graph.neighbours), _BATCH_SIZE * graph.max_degree) + _PREFETCH_DISTANCE, np.int32
    )
    lists = {"offsets": graph.offsets, "neighbours": graph.neighbours}
    state = _Peeling(**lists, degrees=ranks, queue=queue, waiting=waiting, touched=touched)
    _peel(state, graph.n_vertices)
    return ranks


@entry()
def _peel(state: _Peeling, n_vertices: int) -> None:
    """For core = 0, 1, ..., queue each vertex once it has only that many neighbours left."""
    degrees, queue, waiting, touched = state.degrees, state.queue, state.waiting, state.touched
    for vertex in range(n_vertices):
        degrees[vertex], waiting[vertex] = state.offsets[vertex + 1] - state.offsets[vertex], vertex
    n_waiting, head, tail, core = n_vertices, 0, 0, 0
    while n_waiting:
        kept = 0
        for index in range(n_waiting):
            queue[tail] = waiting[kept] = vertex = waiting[index]
            tail += degrees[vertex] == core
            kept += degrees[vertex] > core
        while head < tail:
            size = min(tail - head, _BATCH_SIZE)
            for index in range(_list_neighbours(state, queue + head, size)):
                prefetch(degrees + touched[index + _PREFETCH_DISTANCE])
                queue[tail] = vertex = touched[index]
                degrees[vertex] = degree = degrees[vertex] - 1
                tail += degree == core
            head += size
        n_waiting, core = kept, core + 1
    for rank in range(n_vertices):
        prefetch(degrees + queue[min(rank + _PREFETCH_DISTANCE, n_vertices - 1)])
        degrees[queue[rank]] = rank


@inlined
def _list_neighbours(state: _Peeling, batch: Int32s, size: int) -> int:
    """Write the neighbours of a batch to `state.touched`, and return their number.

    Each step is a loop of its own, so that its cache misses overlap.
    """
    offsets, neighbours, count = state.offsets, state.neighbours, 0
    for index in range(size):
        prefetch(offsets + batch[index])
    for index in range(size):
        prefetch(neighbours + offsets[batch[index]])
        prefetch(neighbours + offsets[batch[index] + 1])
    for index in range(size):
        start, end = offsets[batch[index]], offsets[batch[index] + 1]
        copy(state.touched + count, neighbours + start, end - start)
        count += end - start
    return count


class NeighbourLists(Struct):
    """Vertex v has the list `neighbours[starts[v]:starts[v + 1]]`."""

    starts: Int64s
    neighbours: Int32s

    def __init__(self, graph: Graph) -> None:
        starts = np.zeros(graph.n_vertices + 1, np.int64)
        super().__init__(
            starts=starts, neighbours=np.zeros(graph.n_edges + SPARE_NEIGHBOURS, np.int32)
        )


def orient(graph: Graph, ranks: NDArray[np.int32]) -> tuple[NeighbourLists, NeighbourLists]:
    """Each vertex's earlier neighbours in the order of `ranks`, and its later ones."""
    earlier, later = NeighbourLists(graph), NeighbourLists(graph)
    _orient(graph.offsets, graph.neighbours, ranks, earlier, later)
    return earlier, later


@entry()
def _orient(
    offsets: NDArray[np.int64],
    neighbours: NDArray[np.int32],
    ranks: NDArray[np.int32],
    earlier: NeighbourLists,
    later: NeighbourLists,
) -> None:
    before, after, n_after = earlier.neighbours, later.neighbours, 0
    last = len(neighbours) - 1
    for vertex in range(len(ranks)):
        rank = ranks[vertex]
        for position in range(offsets[vertex], offsets[vertex + 1]):
            prefetch(
                as_int32s(ranks.ctypes.data) + neighbours[min(position + SPARE_NEIGHBOURS, last)]
            )
            before[position - n_after] = after[n_after] = neighbour = neighbours[position]
            n_after += ranks[neighbour] > rank
        earlier.starts[vertex + 1] = offsets[vertex + 1] - n_after
        later.starts[vertex + 1] = n_after
