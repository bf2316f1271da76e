"""The graph as the search reads it, a node of the search, and a thread's buffers."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.cliques.order import degeneracy_ranks
from fimine.data.graph import Graph
from fimine.native.arena import Arena, alloc64
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, Int64s, as_int32s, prefetch
from fimine.native.structs import Struct, struct_at
from fimine.runtime.records import MAX_ENTRIES, Group, RecordBuffer

LOW = 9  # a vector has a bit for each subset of this many vertices
SPARE = 64  # elements behind a list of neighbours, which is read by vectors and ahead


class Lists(Struct):
    """Vertex v has the list `cells[starts[v]:starts[v + 1]]`."""

    starts: Int64s
    cells: Int32s

    def __init__(self, graph: Graph) -> None:
        starts = np.zeros(graph.n_vertices + 1, np.int64)
        super().__init__(starts=starts, cells=np.zeros(graph.n_edges + SPARE, np.int32))


def orient(graph: Graph) -> tuple[Lists, Lists]:
    """Each vertex's earlier neighbours in degeneracy order, and its later ones."""
    earlier, later = Lists(graph), Lists(graph)
    _orient(graph.offsets, graph.neighbours, degeneracy_ranks(graph), earlier, later)
    return earlier, later


@entry()
def _orient(offsets: Any, neighbours: Any, ranks: Any, earlier: Lists, later: Lists) -> None:
    before, after, n_after = earlier.cells, later.cells, 0
    last = len(neighbours) - 1
    for vertex in range(len(ranks)):
        rank = ranks[vertex]
        for place in range(offsets[vertex], offsets[vertex + 1]):
            prefetch(as_int32s(ranks.ctypes.data) + neighbours[min(place + SPARE, last)])
            before[place - n_after] = after[n_after] = neighbour = neighbours[place]
            n_after += ranks[neighbour] > rank
        earlier.starts[vertex + 1] = offsets[vertex + 1] - n_after
        later.starts[vertex + 1] = n_after


class Node(Struct):
    """A clique of `depth` vertices, and what it can be extended by.

    A set of local vertices is `words` words of bits. The *rows* are the neighbourhoods, as such
    sets, of the vertices that are adjacent to the whole clique and to some candidate. They are
    those of candidates and of excluded vertices alike: neither the choice of a pivot nor the test
    for maximality needs to know which, or whose. A search for all cliques keeps no rows.
    """

    parent: "Node"
    mark: int  # of the arena, before the node was made
    depth: int
    n_fixed: int  # of its vertices; the others are free
    words: int
    names: Int32s  # by local vertex: its id in the graph
    adjacency: Int64s  # by local vertex: the set of its neighbours
    candidates: Int64s
    branches: Int64s  # the candidates that are yet to be tried
    free: int  # the local vertex that a clique may hold or lack, or -1
    has_rest: bool  # each maximal clique among the candidates is this node's to report
    rows: Int64s  # word w of row r is at w * stride + r
    stride: int
    n_rows: int


_NODE_WORDS = Node.n_words


@inlined
def new_node(arena: Arena, model: Node, depth: int, words: int, n_rows: int) -> Node:
    """A node with room for its two sets and for `n_rows` rows. `model` only gives the type."""
    mark, stride = arena.top, (n_rows + 15) & -8
    memory = alloc64(arena, words * (stride + 2) + _NODE_WORDS)
    sets = memory + words * stride
    node = struct_at(sets + 2 * words, model)
    node.mark, node.depth, node.words = mark, depth, words
    node.candidates, node.branches, node.rows, node.stride = sets, sets + words, memory, stride
    return node


@inlined
def words_for(n_vertices: int) -> int:
    return max((n_vertices + 63) >> 6, 1)


@cache
def _subsets() -> NDArray[np.int64]:
    sets = np.arange(1 << LOW, dtype=np.int16)
    bits = np.packbits((sets & ~sets[:, None]) == 0, bitorder="little").view(np.int64)
    return _aligned(len(bits), bits)


def _aligned(count: int, values: Any = 0) -> NDArray[np.int64]:
    """An array that starts on a cache line."""
    memory = np.empty(count + 8, np.int64)
    array = memory[-memory.ctypes.data % 64 // 8 :][:count]
    array[:] = values
    return array


class Search(Struct):
    out: RecordBuffer
    maximal: bool
    min_length: int
    max_length: int
    earlier: Lists
    later: Lists
    arena: Arena
    next_vertex: int  # the roots that the task has left
    end_vertex: int
    node: Node  # where the walk is
    ground: Node  # the parent of every root
    local: Int32s  # by id: 1 + the local vertex, or 0; all 0 between roots
    passed: Int32s  # neighbourhood.py's
    subsets: Int64s  # for each set of LOW vertices, the vector of its subsets
    cliques: Int64s  # table.py's
    covered: Int64s
    words: Int64s
    firsts: Int64s
    largest_table: int  # in candidates
    group: Group

    def __init__(self, out: RecordBuffer, graph: Graph, **fields: Any) -> None:
        group, ground = Group(), Node()
        np.asarray(group.supports)[:] = 0
        super().__init__(
            out=out,
            arena=Arena(),
            node=ground,
            ground=ground,
            local=np.zeros(graph.n_vertices, np.int32),
            passed=np.empty(graph.max_degree + SPARE, np.int32),
            subsets=_subsets(),
            cliques=_aligned(MAX_ENTRIES // 64),
            covered=_aligned(MAX_ENTRIES // 64),
            words=_aligned(MAX_ENTRIES // 64 + 8),
            firsts=_aligned(MAX_ENTRIES // 64 + 8),
            group=group,
            **fields,
        )
