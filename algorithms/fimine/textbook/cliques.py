"""Backtracking for cliques.

Every subset of a clique is a clique, so each is reached once by adding its vertices in ascending
order. The search keeps CAND, the later vertices that are adjacent to all of the clique. Updating
it is one intersection, so each clique takes O(Δ) time. Maximal cliques are found by filtering.

>>> from fimine.textbook.graph import KITE
>>> from fimine.textbook.steps import visited
>>> visited(steps(KITE, "all"))
['', '0', '01', '012', '02', '1', '12', '123', '13', '2', '23', '3', '34', '4']
"""

from fimine.textbook.graph import Graph, cand
from fimine.textbook.results import clique_miner
from fimine.textbook.steps import Steps, Visit


def backtrack(N: Graph, CAND: set[int], K: tuple[int, ...] = ()) -> Steps:
    yield Visit(K, parent=K[:-1], vertices={"CAND": CAND})
    for v in sorted(CAND):
        yield from backtrack(N, {u for u in CAND & N[v] if u > v}, (*K, v))


def steps(N: Graph, task: str) -> Steps:
    return backtrack(N, cand(N, ()))


search = clique_miner(steps, filtered=["maximal"])
