"""The graph as the search reads it, a node of the search, and a thread's buffers."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.cliques.order import degeneracy_ranks
from fimine.data.graph import Graph
from fimine.native.alignment import aligned_zeros, round_up
from fimine.native.arena import Arena, alloc64
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, Int64s, as_int32s, prefetch
from fimine.native.structs import Struct, struct_at
from fimine.native.vectors import LANES64
from fimine.runtime.records import MAX_ENTRIES, RecordBuffer, ResultGroup

N_LOW = 9  # a vector has a bit for each subset of this many vertices
# A list of neighbours has this many spare entries, for vector loads and prefetching.
SPARE_NEIGHBOURS = 64
_TABLE_WORDS = MAX_ENTRIES // 64  # a table has a bit for each subset of its candidates


class NeighbourLists(Struct):
    """Vertex v has the list `neighbours[starts[v]:starts[v + 1]]`."""

    starts: Int64s
    neighbours: Int32s

    def __init__(self, graph: Graph) -> None:
        starts = np.zeros(graph.n_vertices + 1, np.int64)
        super().__init__(
            starts=starts, neighbours=np.zeros(graph.n_edges + SPARE_NEIGHBOURS, np.int32)
        )


def orient(graph: Graph) -> tuple[NeighbourLists, NeighbourLists]:
    """Each vertex's earlier neighbours in degeneracy order, and its later ones."""
    earlier, later = NeighbourLists(graph), NeighbourLists(graph)
    _orient(graph.offsets, graph.neighbours, degeneracy_ranks(graph), earlier, later)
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


class Node(Struct):
    """A clique of `depth` vertices, and the vertices that can extend it.

    The candidates of a root are numbered from 0, as its *local* vertices. A set of local vertices
    is a bitset of `words` words.

    The node has a *row* for each vertex that is adjacent to the entire clique and to some
    candidate. The row is the set of that vertex's neighbours. Candidates and excluded vertices both
    have rows, and a row does not record its vertex, because neither the choice of a pivot nor the
    test for maximality needs it. A search for all cliques keeps no rows.
    """

    parent: "Node"
    mark: int  # the top of the arena before this node was allocated
    depth: int
    n_fixed: int  # how many of the clique's vertices are fixed; the others are free
    words: int
    ids: Int32s  # each local vertex's id in the graph
    adjacency: Int64s  # each local vertex's set of neighbours
    candidates: Int64s
    branches: Int64s  # the candidates that are yet to be tried
    free: int  # the local vertex that is free in its branch, or -1
    # This is true if the node must report every maximal clique among its candidates, which does not
    # hold once it has given later branches to another thread.
    owns_all_cliques: bool
    rows: Int64s  # word w of row r is at w * stride + r
    stride: int
    n_rows: int


_NODE_WORDS = Node.n_words


@inlined
def new_node(arena: Arena, prototype: Node, depth: int, words: int, n_rows: int) -> Node:
    """Allocate a node with its two sets and `n_rows` rows. `prototype` only gives the type."""
    # Each plane of the rows ends with a spare vector, which a compressing store may overwrite.
    mark, stride = arena.top, round_up(n_rows + LANES64, LANES64)
    memory = alloc64(arena, words * (stride + 2) + _NODE_WORDS)
    sets = memory + words * stride
    node = struct_at(sets + 2 * words, prototype)
    node.mark, node.depth, node.words = mark, depth, words
    node.candidates, node.branches, node.rows, node.stride = sets, sets + words, memory, stride
    return node


@inlined
def words_for(n_vertices: int) -> int:
    return max((n_vertices + 63) >> 6, 1)


@cache
def _subsets() -> NDArray[np.int64]:
    """For each set of `N_LOW` vertices, a vector in which the bits of its subsets are set."""
    sets = np.arange(1 << N_LOW, dtype=np.int16)
    bits = np.packbits((sets & ~sets[:, None]) == 0, bitorder="little").view(np.int64)
    table = aligned_zeros(len(bits), np.int64)
    table[:] = bits
    return table


class Search(Struct):
    """One thread's settings and working memory."""

    out: RecordBuffer
    maximal: bool
    min_length: int
    max_length: int
    earlier: NeighbourLists
    later: NeighbourLists
    arena: Arena
    next_vertex: int  # the task's remaining roots are those from here up to `end_vertex`
    end_vertex: int
    node: Node  # the node at which the traversal paused
    sentinel: Node  # the parent of every root, which also stands for "no node"
    local_numbers: Int32s  # for each id, 1 + its local vertex, or 0; all are 0 between roots
    filtered: Int32s  # the neighbours that passed the filter in `neighbourhood`
    subsets: Int64s  # see `_subsets`
    cliques: Int64s  # the table of the subsets that are cliques
    covered: Int64s  # the table of the subsets that are contained in a row
    result_words: Int64s  # the words of the table that hold a result
    first_subsets: Int64s  # for each of those words, the subset that its bit 0 stands for
    max_table_size: int  # a node with at most this many candidates is finished by a table
    group: ResultGroup

    def __init__(self, out: RecordBuffer, graph: Graph, **fields: Any) -> None:
        group, sentinel = ResultGroup(), Node()
        np.asarray(group.supports)[:] = 0
        super().__init__(
            out=out,
            arena=Arena(),
            node=sentinel,
            sentinel=sentinel,
            local_numbers=np.zeros(graph.n_vertices, np.int32),
            filtered=np.empty(graph.max_degree + SPARE_NEIGHBOURS, np.int32),
            subsets=_subsets(),
            cliques=aligned_zeros(_TABLE_WORDS, np.int64),
            covered=aligned_zeros(_TABLE_WORDS, np.int64),
            result_words=aligned_zeros(_TABLE_WORDS + LANES64, np.int64),
            first_subsets=aligned_zeros(_TABLE_WORDS + LANES64, np.int64),
            group=group,
            **fields,
        )
