"""Backtracking with database reduction.

Below the itemset P, the search needs only a part of Occ(P). *Reduction* deletes the items up to
P's tail, deletes those that are infrequent there, and merges the transactions that have become
equal into one with a *weight*. With k items left there are at most 2**k transactions, so the time
at a deep node no longer depends on the support.

>>> from fimine.textbook.database import LECTURE, occ
>>> reduced, _ = reduce(Counter(occ(LECTURE, {2})), after=2, min_support=3)
>>> [(sorted(T), weight) for T, weight in reduced.items()]
[([7, 9], 3), ([], 2)]
"""

from collections import Counter

from fimine.textbook.database import Database, Itemset, tail
from fimine.textbook.results import itemset_miner
from fimine.textbook.steps import Steps, Visit, infrequent

Weighted = Counter[Itemset]  # each transaction with its weight


def reduce(D: Weighted, after: int, min_support: int) -> tuple[Weighted, Counter[int]]:
    """The reduced database, and the support that each item e > `after` has in D."""
    supports: Counter[int] = Counter()
    for T, weight in D.items():
        for e in T:
            if e > after:
                supports[e] += weight
    kept = {e for e in supports if supports[e] >= min_support}
    reduced: Weighted = Counter()
    for T, weight in D.items():
        reduced[T & kept] += weight
    return reduced, supports


def backtrack(occurrences: Weighted, min_support: int, P: tuple[int, ...] = ()) -> Steps:
    D, supports = reduce(occurrences, tail(P), min_support)
    yield Visit(P, parent=P[:-1], support=D.total(), database=D)
    for e in sorted(supports):
        if supports[e] >= min_support:
            projected = Counter({T: weight for T, weight in D.items() if e in T})
            yield from backtrack(projected, min_support, (*P, e))
        else:
            yield infrequent(P, e, supports[e])


def steps(D: Database, min_support: int, task: str) -> Steps:
    return backtrack(Counter(D), min_support)


search = itemset_miner(steps)
