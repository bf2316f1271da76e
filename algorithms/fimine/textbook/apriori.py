"""Apriori, which searches breadth first.

The frequent itemsets of k items are made from those of k - 1. Since that level is all in memory,
an itemset with a subset that is missing from it can be rejected without counting. The others cost a
scan of the database each, and the memory is that of the two largest neighbouring levels.

>>> from fimine.textbook.database import LECTURE
>>> from fimine.textbook.steps import visited
>>> visited(apriori(LECTURE, 3))
['', '1', '2', '7', '9', '17', '19', '27', '29', '79', '179', '279']
"""

from itertools import combinations

from fimine.textbook.database import Database, frq, items_of, tail
from fimine.textbook.results import itemset_miner
from fimine.textbook.steps import Rejection, Steps, Visit, infrequent


def apriori(D: Database, min_support: int) -> Steps:
    yield Visit((), parent=(), support=len(D))
    items = items_of(D)
    level: set[tuple[int, ...]] = {()}
    while level:
        previous, level = level, set()
        for P in sorted(previous):
            for e in items:
                if e <= tail(P):
                    continue
                missing = [S for S in combinations((*P, e), len(P)) if S not in previous]
                if missing:
                    yield Rejection((*P, e), P, "its subset {} is infrequent", (missing[0],))
                elif (support := frq(D, (*P, e))) >= min_support:
                    level.add((*P, e))
                    yield Visit((*P, e), parent=P, support=support)
                else:
                    yield infrequent(P, e, support)


def steps(D: Database, min_support: int, task: str) -> Steps:
    return apriori(D, min_support)


search = itemset_miner(steps)
