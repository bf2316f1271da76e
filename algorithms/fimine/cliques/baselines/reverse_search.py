"""Reverse search for maximal cliques (Makino and Uno, SWAT 2004), as in Uno's lecture.

C(K) is the lexicographically smallest maximal clique that holds K. Remove the vertices of a
maximal clique K from the largest down, until C of the rest is no longer K: that clique is the
*parent* P(K), and the vertex removed last is K's *index*. Parents form a tree, which is searched
from its root with no memory of the cliques that were found:

    EnumMaxcliq(K)
    1. output K
    2. for each v that is larger than the index of K and adjacent to some vertex of K
    3.     S := the vertices of K that are smaller than v and adjacent to it;  K[v] := C(S ∪ v)
    4.     if K[v] has the index v and P(K[v]) = K, then EnumMaxcliq(K[v])

With Δ the largest degree, line 2 gives O(Δ²) vertices and lines 3 and 4 take O(Δ²) time, so a
clique costs O(Δ⁴) whatever the size of the graph. Both lines read r(u), which in the lecture is
the number of vertices of K adjacent to u. Here it is the set of their positions in K, as bits,
so that one r serves every v.
"""

import numpy as np

from fimine.cliques.common.adjacency import (
    Adjacency,
    adjacent,
    count_below,
    intersect,
    neighbours_of,
)
from fimine.cliques.common.order import degeneracy_ranks
from fimine.data.graph import Graph
from fimine.native.arena import Arena, alloc32, release
from fimine.native.bits import low_bits
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, Int64s, address_of
from fimine.native.structs import Struct, struct_at
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_work, emit, set_item


class _Call(Struct):
    """A pending call of EnumMaxcliq.

    The calls are kept on an explicit stack, because the tree can be as deep as the longest path in
    the graph.
    """

    below: "_Call"
    mark: int  # the top of the arena before this call was allocated
    clique: Int32s  # ascending
    size: int
    index: int
    depth: int


class _Search(Struct):
    graph: Adjacency
    ids: Int32s  # each vertex's id in the input
    clique: Int32s  # K, ascending
    size: int
    index: int
    depth: int  # the depth of K in the tree, capped at `max_depth`
    max_depth: int
    r: Int64s  # word w of r(u) is at w * n_vertices + u
    s: Int64s  # S, as positions in K
    top: _Call
    out: RecordBuffer
    arena: Arena


_CALL_INT32S = 2 * _Call.n_words


def search(graph: Graph, task: str, pool: WorkerPool) -> None:
    """Report the maximal cliques. Vertices are numbered in degeneracy order, so hubs come last."""
    ranks = degeneracy_ranks(graph)
    edges = ranks[graph.edges()]
    max_size = int(np.bincount(edges.min(axis=1)).max(initial=0)) + 1
    words = max_size // 64 + 1
    state = _Search(
        graph=Adjacency(Graph.from_pairs(edges, graph.names)),
        ids=np.argsort(ranks).astype(np.int32),
        clique=np.zeros(max_size + 1, np.int32),
        max_depth=max_size,
        r=np.zeros(words * graph.n_vertices, np.int64),
        s=np.zeros(words, np.int64),
        out=pool.out,
        arena=Arena(),
    )
    _start(state)


@entry("reverse_search")
def _start(search: _Search) -> None:
    """Search from C({v}) for each vertex v that has no smaller neighbour.

    These cliques are the root, and those of its children for which S is empty.
    """
    for vertex in range(search.graph.n_vertices):
        neighbours, degree = neighbours_of(search.graph, vertex)
        if degree == 0 or neighbours[0] > vertex:
            search.depth = -1 if vertex == 0 else 0
            _push_completion(search, vertex, 0)
        while address_of(search.top):
            _move_to_next_call(search)
            if search.size <= 64:
                _enum_maxcliq(search, 1)
            else:
                _enum_maxcliq(search, (search.size + 63) >> 6)


@inlined
def _enum_maxcliq(search: _Search, words: int) -> None:
    """Output K, and put its children on the stack. A set of positions in K has `words` words."""
    graph, clique, size, r, s = search.graph, search.clique, search.size, search.r, search.s
    emit(search.out, size, 0)
    for first in range(size):
        neighbours, cursor = neighbours_of(graph, clique[first])
        bound, n_below = max(search.index, clique[first]), size
        while cursor > 0 and neighbours[cursor - 1] > bound:
            cursor -= 1
            vertex = neighbours[cursor]
            if _is_adjacent_to_any(search, vertex, first, words):
                continue  # it has been tried, from an earlier vertex of K
            while clique[n_below - 1] > vertex:
                n_below -= 1
            if clique[n_below - 1] != vertex:
                for word in range(words):
                    s[word] = r[word * graph.n_vertices + vertex] & low_bits(n_below - 64 * word)
                if _is_child(search, vertex, clique[first], words):
                    _push_completion(search, vertex, words)


@inlined
def _is_child(search: _Search, vertex: int, member: int, words: int) -> bool:
    """Whether K[v] has the index v and the parent K. `member` is a vertex of S.

    Only a vertex u < v that is outside K and adjacent to all of S can prevent that. If u is
    adjacent to v, then C(S ∪ v) includes a vertex below v. If u is adjacent to all vertices of K
    below u, then C(S) is not K.
    """
    neighbours, _ = neighbours_of(search.graph, member)
    is_parent, cursor, n_below = True, 0, 0
    while is_parent and neighbours[cursor] < vertex:  # v is a neighbour, so this loop ends
        other, cursor = neighbours[cursor], cursor + 1
        if _is_adjacent_to_s(search, other, words):
            while search.clique[n_below] < other:
                n_below += 1
            is_parent = search.clique[n_below] == other or not (
                _is_adjacent_to_all(search, other, n_below, words)
                or adjacent(search.graph, vertex, other)
            )
    count_work(search.out, search.depth, 0, cursor + 1)
    return is_parent


@inlined
def _push_completion(search: _Search, vertex: int, words: int) -> None:
    """Put C(S ∪ v) on the stack: add the smallest vertex of CAND until there is none."""
    neighbours, degree = neighbours_of(search.graph, vertex)
    cursor = count_below(neighbours, degree, vertex)
    call = _push(search, vertex, search.size + 1 + degree - cursor)
    clique, size = call.clique, 0
    for position in range(min(search.size, 64 * words)):
        clique[size] = search.clique[position]
        size += search.s[position >> 6] >> (position & 63) & 1
    clique[size] = vertex
    size += 1
    # CAND is stored right after the clique, so its smallest vertex is already in place.
    n_cand = 0
    for index in range(cursor, degree):
        clique[size + n_cand] = neighbours[index]
        n_cand += _is_adjacent_to_s(search, neighbours[index], words)
    while n_cand:
        size += 1
        n_cand = intersect(search.graph, clique + size, n_cand - 1, clique[size - 1], clique + size)
    call.size = size


@inlined
def _is_adjacent_to_s(search: _Search, vertex: int, words: int) -> bool:
    lacking = 0
    for word in range(words):
        lacking |= search.s[word] & ~search.r[word * search.graph.n_vertices + vertex]
    return lacking == 0


@inlined
def _is_adjacent_to_all(search: _Search, vertex: int, count: int, words: int) -> bool:
    """Whether `vertex` is adjacent to all of the first `count` vertices of K."""
    lacking = 0
    for word in range(words):
        lacking |= low_bits(count - 64 * word) & ~search.r[word * search.graph.n_vertices + vertex]
    return lacking == 0


@inlined
def _is_adjacent_to_any(search: _Search, vertex: int, count: int, words: int) -> bool:
    """Whether `vertex` is adjacent to any of the first `count` vertices of K."""
    common = 0
    for word in range(words):
        common |= low_bits(count - 64 * word) & search.r[word * search.graph.n_vertices + vertex]
    return common != 0


@inlined
def _push(search: _Search, index: int, capacity: int) -> _Call:
    mark = search.arena.top
    memory = alloc32(search.arena, _CALL_INT32S + capacity)
    call = struct_at(memory, search.top)
    call.below, call.mark, call.clique = search.top, mark, memory + _CALL_INT32S
    call.index, call.depth = index, min(search.depth + 1, search.max_depth)
    search.top = call
    return call


@kernel
def _move_to_next_call(search: _Search) -> None:
    """Make K the clique on top of the stack, and update r at the positions that change."""
    call, clique, n_elements = search.top, search.clique, 0
    for position in range(max(search.size, call.size)):
        was_there, is_there = position < search.size, position < call.size
        if was_there and is_there and clique[position] == call.clique[position]:
            continue
        if was_there:
            n_elements += _toggle(search, clique[position], position)
        if is_there:
            clique[position] = call.clique[position]
            n_elements += _toggle(search, clique[position], position)
            set_item(search.out, position, search.ids[clique[position]])
    clique[call.size] = search.graph.n_vertices  # a sentinel that is above every vertex
    search.size, search.index, search.depth = call.size, call.index, call.depth
    search.top = call.below
    release(search.arena, call.mark)
    count_work(search.out, search.depth, 1, n_elements)


@inlined
def _toggle(search: _Search, vertex: int, position: int) -> int:
    """Add `position` to r(u) for each u in N(vertex), or take it out. Return the degree."""
    neighbours, degree = neighbours_of(search.graph, vertex)
    r, bit = search.r + (position >> 6) * search.graph.n_vertices, 1 << (position & 63)
    for index in range(degree):
        r[neighbours[index]] ^= bit
    return degree
