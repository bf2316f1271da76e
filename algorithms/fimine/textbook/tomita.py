"""Maximal cliques by Bron–Kerbosch backtracking, with the pivoting of Tomita, Tanaka and Takahashi.

Beside CAND, the search keeps FINI: the vertices that could be added, but whose branches are
finished. A clique is maximal when both are empty. Take any vertex u of the two sets as the *pivot*.
Each maximal clique below this node holds u or a vertex that is not adjacent to u, so the search
skips the neighbours of u. With the pivot that skips the most, a graph of n vertices takes
O(3**(n/3)) time, which is also the largest possible number of its maximal cliques.

>>> from fimine.textbook.graph import KITE
>>> from fimine.textbook.steps import visited
>>> visited(steps(KITE, "maximal"))
['', '1', '12', '012', '123', '4', '34']
"""

from fimine.textbook.graph import Graph, cand
from fimine.textbook.results import clique_miner
from fimine.textbook.steps import Rejection, Steps, Visit


def expand(N: Graph, CAND: set[int], FINI: set[int], K: tuple[int, ...] = ()) -> Steps:
    sets = {"CAND": sorted(CAND), "FINI": sorted(FINI)}
    yield Visit(K, parent=K[:-1], is_output=not CAND and not FINI, vertices=sets)
    if not CAND:
        return
    pivot = max(sorted(CAND | FINI), key=lambda u: len(CAND & N[u]))
    for v in sorted(CAND):
        if v in N[pivot]:
            yield Rejection((*K, v), K, "{} is adjacent to the pivot {}", ([v], [pivot]))
        else:
            yield from expand(N, CAND & N[v], FINI & N[v], (*K, v))
            CAND.remove(v)
            FINI.add(v)


def steps(N: Graph, task: str) -> Steps:
    return expand(N, cand(N, ()), set())


search = clique_miner(steps)
