"""Backtracking with down-projection.

An occurrence of P ∪ e is an occurrence of P that holds e. So the search passes Occ(P) down, and
never scans the whole database again. It takes O(n frq(P)) time at the itemset P.

>>> from fimine.textbook.database import LECTURE
>>> from fimine.textbook.steps import visited
>>> [sorted(T) for T in down_project(down_project(LECTURE, 2), 7)]
[[1, 2, 5, 6, 7, 9], [1, 2, 7, 8, 9], [2, 7, 9]]
>>> visited(steps(LECTURE, 4, "all"))
['', '2', '7', '79', '9']
"""

from fimine.textbook.database import Database, items_of
from fimine.textbook.results import itemset_miner
from fimine.textbook.steps import Steps, Visit, infrequent


def down_project(occurrences: Database, e: int) -> Database:
    """Occ(P ∪ e), from Occ(P)."""
    return [T for T in occurrences if e in T]


def backtrack(
    occurrences: Database, later: list[int], min_support: int, P: tuple[int, ...] = ()
) -> Steps:
    """`later` lists the items after the tail of P."""
    yield Visit(P, parent=P[:-1], support=len(occurrences))
    for index, e in enumerate(later):
        projected = down_project(occurrences, e)
        if len(projected) >= min_support:
            yield from backtrack(projected, later[index + 1 :], min_support, (*P, e))
        else:
            yield infrequent(P, e, len(projected))


def steps(D: Database, min_support: int, task: str) -> Steps:
    return backtrack(D, items_of(D), min_support)


search = itemset_miner(steps)
