"""The adjacency matrix of the graph's dense *core*, which is an end of the degeneracy order.

Where lists of neighbours are long, a root's matrix is made far faster from the rows of this one.
"""

import numpy as np
from numpy.typing import NDArray

from fimine.cliques.common.order import NeighbourLists
from fimine.native.jit import entry
from fimine.native.pointers import Int32s, Int64s
from fimine.native.structs import Struct

_BITS_PER_EDGE = 32  # the core is as large as it can be with a matrix of this size


class Core(Struct):
    numbers: Int32s  # each vertex's number in the core, or -1; they ascend as the ids do
    words: int
    matrix: Int64s  # `words` words for each vertex of the core

    def __init__(self, ranks: NDArray[np.int32], later: NeighbourLists) -> None:
        starts, n_vertices = np.asarray(later.starts), len(ranks)
        last = np.flatnonzero(ranks >= n_vertices - int((_BITS_PER_EDGE * starts[-1]) ** 0.5))
        last = last[np.argsort(-ranks[last])]
        sizes, n_edges = np.arange(1, len(last) + 1), np.cumsum(starts[last + 1] - starts[last])
        members = np.sort(last[: sizes[sizes**2 <= _BITS_PER_EDGE * n_edges].max(initial=0)])
        numbers, words = np.full(n_vertices, -1, np.int32), len(members) // 64 + 1
        numbers[members] = np.arange(len(members))
        super().__init__(
            numbers=numbers, words=words, matrix=np.zeros(len(members) * words, np.int64)
        )
        _fill_matrix(self, later, members)


@entry()
def _fill_matrix(core: Core, later: NeighbourLists, members: NDArray[np.int64]) -> None:
    numbers, words, matrix = core.numbers, core.words, core.matrix
    for one in range(len(members)):
        for at in range(later.starts[members[one]], later.starts[members[one] + 1]):
            other = numbers[later.neighbours[at]]
            matrix[one * words + (other >> 6)] |= 1 << (other & 63)
            matrix[other * words + (one >> 6)] |= 1 << (one & 63)
