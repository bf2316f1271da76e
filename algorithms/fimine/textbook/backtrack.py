"""Backtracking, which finds each support by scanning the database.

Every subset of a frequent itemset is frequent. So each frequent itemset is reached, exactly once,
by adding its items in ascending order, and the search can turn back at an infrequent one.

It tries up to n items at each itemset, so it takes O(n |D|) time for each.

>>> from fimine.textbook.database import LECTURE
>>> from fimine.textbook.steps import visited
>>> visited(backtrack(LECTURE, 3))
['', '1', '17', '179', '19', '2', '27', '279', '29', '7', '79', '9']
"""

from fimine.textbook.database import Database, frq, items_of, tail
from fimine.textbook.results import itemset_miner
from fimine.textbook.steps import Steps, Visit, infrequent


def backtrack(D: Database, min_support: int, P: tuple[int, ...] = ()) -> Steps:
    yield Visit(P, parent=P[:-1], support=frq(D, P))
    for e in items_of(D):
        if e > tail(P):
            support = frq(D, (*P, e))
            if support >= min_support:
                yield from backtrack(D, min_support, (*P, e))
            else:
                yield infrequent(P, e, support)


def steps(D: Database, min_support: int, task: str) -> Steps:
    return backtrack(D, min_support)


search = itemset_miner(steps)
