"""The graph as the search reads it, a node of the search, and a thread's buffers."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.cliques.common.order import SPARE_NEIGHBOURS, NeighbourLists
from fimine.cliques.degeneracy.core import Core
from fimine.data.graph import Graph
from fimine.native.alignment import aligned_zeros, round_up
from fimine.native.arena import Arena, alloc64
from fimine.native.jit import inlined
from fimine.native.pointers import Bytes, Int32s, Int64s
from fimine.native.structs import Struct, struct_at
from fimine.native.vectors import LANES64, splat64, store
from fimine.runtime.records import MAX_ENTRIES, RecordBuffer, ResultGroup

N_LOW = 9  # a vector has a bit for each subset of this many vertices
_TABLE_WORDS = MAX_ENTRIES // 64  # a table has a bit for each subset of its candidates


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
    rows: Int64s  # word w of row r is at w * stride + r; see also `end_rows`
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
def end_rows(node: Node, n_rows: int, words: int) -> None:
    """Set the number of rows, and write the vector of empty rows that follows them."""
    node.n_rows = n_rows
    for word in range(words):
        store(node.rows, word * node.stride + n_rows, splat64(0))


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
    max_length: int
    earlier: NeighbourLists
    later: NeighbourLists
    core: Core
    is_excluded: Bytes  # for each id, whether the user has ruled out the cliques that hold it
    has_excluded: bool
    arena: Arena
    next_vertex: int  # the task's remaining roots are those from here up to `end_vertex`
    end_vertex: int
    node: Node  # the node at which the traversal paused
    sentinel: Node  # the parent of every root, which also stands for "no node"
    local_numbers: Int32s  # for each id, 1 + its local vertex, or 0; all are 0 between roots
    filtered: Int32s  # the neighbours that passed the filter in `neighbourhood`
    core_candidates: Int64s  # a root's candidates, as a set of vertices of the core
    subsets: Int64s  # see `_subsets`
    cliques: Int64s  # the table of the subsets that are cliques
    covered: Int64s  # the table of the subsets that are contained in a row
    result_words: Int64s  # words of the table of results
    first_subsets: Int64s  # for each of those words, the subset that its bit 0 stands for
    uncounted: int  # the set of those words that are yet to be counted; see `count_last_table`
    uncounted_depth: int
    max_table_size: int  # a node with at most this many candidates is finished by a table
    group: ResultGroup

    def __init__(self, out: RecordBuffer, graph: Graph, core: Core, **fields: Any) -> None:
        group, sentinel = ResultGroup(), Node()
        np.asarray(group.supports)[:] = 0
        super().__init__(
            out=out,
            arena=Arena(),
            node=sentinel,
            sentinel=sentinel,
            local_numbers=np.zeros(graph.n_vertices, np.int32),
            filtered=np.empty(graph.max_degree + SPARE_NEIGHBOURS, np.int32),
            core=core,
            core_candidates=np.empty(core.words, np.int64),
            subsets=_subsets(),
            cliques=aligned_zeros(_TABLE_WORDS, np.int64),
            covered=aligned_zeros(_TABLE_WORDS, np.int64),
            result_words=aligned_zeros(_TABLE_WORDS + LANES64, np.int64),
            first_subsets=aligned_zeros(_TABLE_WORDS + LANES64, np.int64),
            group=group,
            **fields,
        )
