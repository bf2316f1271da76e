"""The neighbourhoods N(v) for the baselines, whose sets of vertices are ascending lists."""

import numpy as np

from fimine.data.graph import Graph
from fimine.native.bits import choose
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.structs import Struct

# A vertex gets a row of the matrix if that takes at most this many bits for each neighbour.
_BITS_PER_NEIGHBOUR = 256


class Adjacency(Struct):
    """The lists of neighbours, and those rows of the adjacency matrix that are not much larger.

    A dense graph therefore has the complete matrix, while memory stays linear in the number of
    edges.
    """

    n_vertices: int
    offsets: Int64s
    neighbours: Int32s
    row_starts: Int64s  # where each vertex's row starts in `matrix`, or -1 if it has none
    matrix: Int64s

    def __init__(self, graph: Graph) -> None:
        has_row = graph.degrees * _BITS_PER_NEIGHBOUR >= graph.n_vertices
        words = graph.n_vertices // 64 + 1
        super().__init__(
            n_vertices=graph.n_vertices,
            offsets=graph.offsets,
            neighbours=graph.neighbours,
            row_starts=np.where(has_row, (np.cumsum(has_row) - 1) * words, -1),
            matrix=np.zeros(np.count_nonzero(has_row) * words, np.int64),
        )
        _fill_matrix(self)


@inlined
def neighbours_of(graph: Adjacency, vertex: int) -> tuple[Int32s, int]:
    """N(vertex) and its size."""
    start = graph.offsets[vertex]
    return graph.neighbours + start, graph.offsets[vertex + 1] - start


@entry()
def _fill_matrix(graph: Adjacency) -> None:
    for vertex in range(graph.n_vertices):
        if graph.row_starts[vertex] >= 0:
            row = graph.matrix + graph.row_starts[vertex]
            neighbours, degree = neighbours_of(graph, vertex)
            for index in range(degree):
                row[neighbours[index] >> 6] |= 1 << (neighbours[index] & 63)


@inlined
def count_below(vertices: Int32s, size: int, bound: int) -> int:
    """How many of the vertices are smaller than `bound`."""
    count = 0
    while size > 1:
        half = size >> 1
        count += choose(vertices[count + half - 1] < bound, half, 0)
        size -= half
    return count + (size > 0 and vertices[count] < bound)


@inlined
def holds(vertices: Int32s, size: int, vertex: int) -> bool:
    """Whether an ascending list holds `vertex`."""
    position = count_below(vertices, size, vertex)
    return position < size and vertices[position] == vertex


@inlined
def adjacent(graph: Adjacency, one: int, other: int) -> bool:
    if graph.row_starts[one] >= 0:
        return graph.matrix[graph.row_starts[one] + (other >> 6)] >> (other & 63) & 1 != 0
    neighbours, degree = neighbours_of(graph, one)
    return holds(neighbours, degree, other)


@kernel
def intersect(graph: Adjacency, vertices: Int32s, size: int, vertex: int, common: Int32s) -> int:
    """Write `vertices` ∩ N(vertex) to `common`, which may be `vertices`, and return its size.

    The number of steps is linear in the smaller of `size` and the degree of `vertex`. A step is at
    most a binary search.
    """
    neighbours, degree = neighbours_of(graph, vertex)
    count = 0
    if graph.row_starts[vertex] >= 0 and size <= 16 * degree:
        row = graph.matrix + graph.row_starts[vertex]
        for index in range(size):
            common[count] = other = vertices[index]
            count += row[other >> 6] >> (other & 63) & 1
    elif size <= degree:
        for index in range(size):
            common[count] = other = vertices[index]
            count += holds(neighbours, degree, other)
    else:
        n_skipped = 0
        for index in range(degree):
            n_skipped += count_below(vertices + n_skipped, size - n_skipped, neighbours[index])
            if n_skipped < size and vertices[n_skipped] == neighbours[index]:
                common[count], count = neighbours[index], count + 1
    return count
