"""Backtracking with the set of candidates, as in Uno's lecture.

A subset of a clique is a clique, so each one is reached by adding its vertices in ascending order.
CAND is the set of vertices that are adjacent to all of the clique K:

    Backtrack(K, CAND)
    1. output K                       (for maximal cliques, only if CAND is empty)
    2. for each v in CAND that is larger than tail(K), the last vertex of K
    3.     Backtrack(K ∪ v, CAND ∩ N(v))

The time of an iteration grows with the degree of v. The search visits every clique, even if only
the maximal ones are asked for.
"""

from fimine.cliques.common.adjacency import Adjacency, count_below, intersect, neighbours_of
from fimine.data.graph import Graph
from fimine.native.arena import Arena, alloc32, release
from fimine.native.jit import entry, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_work, emit, set_item


class _Search(Struct):
    graph: Adjacency
    maximal: bool
    max_length: int
    out: RecordBuffer  # its current items are the clique K
    arena: Arena


def search(graph: Graph, task: str, pool: WorkerPool) -> None:
    """Report all cliques, or the maximal ones."""
    state = _Search(graph=Adjacency(graph), out=pool.out, arena=Arena())
    state.maximal, state.max_length = task == "maximal", pool.max_length
    _start(state)


@entry("backtrack")
def _start(search: _Search) -> None:
    for vertex in range(search.graph.n_vertices):
        cand, n_cand = neighbours_of(search.graph, vertex)
        set_item(search.out, 0, vertex)
        _backtrack(search, 1, cand, n_cand)


@kernel
def _backtrack(search: _Search, size: int, cand: Int32s, n_cand: int) -> None:
    out = search.out
    if n_cand == 0 or not search.maximal:
        emit(out, size, 0)
    first = count_below(cand, n_cand, out.items[size - 1])
    if not search.maximal:  # the candidates before the tail matter only to maximality
        cand, n_cand, first = cand + first, n_cand - first, 0
    if size >= search.max_length:
        first = n_cand
    count_work(out, size, 1, n_cand * (n_cand - first))
    mark = search.arena.top
    next_cand = alloc32(search.arena, n_cand)
    for index in range(first, n_cand):
        set_item(out, size, cand[index])
        n_next = intersect(search.graph, cand, n_cand, cand[index], next_cand)
        _backtrack(search, size + 1, next_cand, n_next)
    release(search.arena, mark)
