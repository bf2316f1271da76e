"""Maximal cliques by reverse search: the lecture's EnumMaxcliq, after Makino and Uno.

A parent is lexicographically smaller than its child, so the maximal cliques form a tree whose root
is the smallest of them. A clique has O(Δ²) candidates. The lecture finds each one's parent in O(Δ²)
time, and so takes O(Δ⁴) for each clique. Here `P` calls `C` anew after each removal, which costs
another factor of Δ.

>>> from fimine.textbook.graph import KITE
>>> from fimine.textbook.steps import visited
>>> sorted(C(KITE, {3})), sorted(P(KITE, frozenset({3, 4})))
([1, 2, 3], [1, 2, 3])
>>> visited(steps(KITE, "maximal"))
['012', '123', '34']
"""

from functools import partial

from fimine.textbook.graph import Graph, cand
from fimine.textbook.results import clique_miner
from fimine.textbook.reverse import reverse_search_steps
from fimine.textbook.steps import Pattern, Steps

Clique = frozenset[int]


def C(N: Graph, K: Pattern) -> Clique:
    """The lexicographically smallest maximal clique that holds the clique K."""
    clique, CAND = frozenset(K), cand(N, K)
    while CAND:
        v = min(CAND)
        clique, CAND = clique | {v}, CAND & N[v]
    return clique


def P(N: Graph, K: Clique) -> Clique:
    """The parent of K: remove its vertices, the largest first, until C gives another clique."""
    rest = sorted(K)
    while rest and C(N, rest) == K:
        rest.pop()
    return C(N, rest)


def extend(N: Graph, K: Clique, v: int) -> Clique:
    """K[v]: add v to those of its neighbours in K that are smaller, and complete that with C.

    The slides keep its larger neighbours too, but then some children are never reached.
    """
    return C(N, {u for u in K & N[v] if u < v} | {v})


def candidates(N: Graph, root: Clique, K: Clique) -> list[Clique]:
    """Only the root can have a child that shares no vertex with it."""
    vertices = set(range(len(N))) if root == K else set[int]().union(*(N[u] for u in K))
    return [extend(N, K, v) for v in sorted(vertices - K)]


def steps(N: Graph, task: str, with_rejections: bool = True) -> Steps:
    root = C(N, ())
    return reverse_search_steps(
        root, partial(candidates, N, root), partial(P, N), lambda K: 0, with_rejections
    )


search = clique_miner(partial(steps, with_rejections=False))
