"""Bron–Kerbosch with pivoting (Tomita, Tanaka and Takahashi, Theor. Comput. Sci. 363, 2006).

SUBG is the set of vertices adjacent to all of the clique Q. Those that have been tried already,
here or further up, are *finished*, and the others are CAND. A maximal clique cannot lie within
the neighbours of one vertex, so the neighbours of a *pivot* need no branches of their own:

    Expand(SUBG, CAND)
    1. if SUBG is empty, output Q
    2. u := the vertex of SUBG with the most neighbours in CAND
    3. for each q in CAND − N(u)
    4.     add q to Q, Expand(SUBG ∩ N(q), CAND ∩ N(q)), and take q out of Q and of CAND

The search takes O(3^(n/3)) time, and a graph can have that many maximal cliques.
"""

import numpy as np

from fimine.cliques.common.adjacency import Adjacency, adjacent, intersect, neighbours_of
from fimine.data.graph import Graph
from fimine.native.arena import Arena, alloc32, release
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, Int32s
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_work, emit, set_item


class _Search(Struct):
    graph: Adjacency
    vertices: Int32s
    finished: Bytes  # for each vertex, whether it is finished
    out: RecordBuffer  # its current items are the clique Q
    arena: Arena


def search(graph: Graph, task: str, pool: WorkerPool) -> None:
    """Report the maximal cliques."""
    vertices = np.arange(graph.n_vertices, dtype=np.int32)
    state = _Search(graph=Adjacency(graph), vertices=vertices, out=pool.out, arena=Arena())
    state.finished = np.zeros(graph.n_vertices, np.uint8)
    if graph.n_vertices:
        _start(state)


@entry("tomita")
def _start(search: _Search) -> None:
    _expand(search, 0, search.vertices, search.graph.n_vertices)


@inlined
def _choose_pivot(
    search: _Search, size: int, subg: Int32s, n_subg: int, cand: Int32s, n_cand: int, common: Int32s
) -> int:
    """The vertex of SUBG with the most neighbours in CAND. `common` is scratch space."""
    pivot, max_count = subg[0], -1
    for index in range(n_subg):
        count = intersect(search.graph, cand, n_cand, subg[index], common)
        count_work(
            search.out, size, 0, min(n_cand, neighbours_of(search.graph, subg[index])[1]) + 1
        )
        if count > max_count:
            pivot, max_count = subg[index], count
            if max_count >= n_cand - 1:  # at most one branch remains, which is good enough
                break
    return pivot


@kernel
def _expand(search: _Search, size: int, subg: Int32s, n_subg: int) -> None:
    graph, finished, out, mark = search.graph, search.finished, search.out, search.arena.top
    count_work(out, size, 1, n_subg)
    if n_subg == 0:
        emit(out, size, 0)
        return
    cand, next_subg = alloc32(search.arena, n_subg), alloc32(search.arena, n_subg)
    n_cand = 0
    for index in range(n_subg):
        cand[n_cand] = subg[index]
        n_cand += 1 - finished[subg[index]]
    pivot = _choose_pivot(search, size, subg, n_subg, cand, n_cand, next_subg)
    n_branches = 0
    for index in range(n_cand):
        cand[n_branches] = cand[index]
        n_branches += not adjacent(graph, pivot, cand[index])
    for index in range(n_branches):
        set_item(out, size, cand[index])
        _expand(search, size + 1, next_subg, intersect(graph, subg, n_subg, cand[index], next_subg))
        finished[cand[index]] = True
    for index in range(n_branches):
        finished[cand[index]] = False
    release(search.arena, mark)
