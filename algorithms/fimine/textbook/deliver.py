"""Backtracking with occurrence deliver.

One pass over Occ(P) *delivers* each transaction to the bucket of each of its items, which gives
Occ(P ∪ e) for all e at once. The time at the itemset P is the total length of its occurrences. An
item that is in none of them costs nothing, and is never tried.

>>> from fimine.textbook.database import LECTURE, occ
>>> from fimine.textbook.steps import visited
>>> {e: len(bucket) for e, bucket in delivery(occ(LECTURE, {1}), 1).items()}
{2: 2, 5: 1, 6: 1, 7: 3, 8: 1, 9: 3}
>>> visited(steps(LECTURE, 4, "all"))
['', '2', '7', '79', '9']
"""

from collections import defaultdict

from fimine.textbook.database import Database, tail
from fimine.textbook.results import itemset_miner
from fimine.textbook.steps import Steps, Visit, infrequent


def delivery(occurrences: Database, after: int) -> dict[int, Database]:
    """From Occ(P), the bucket Occ(P ∪ e) of each item e > `after`, in ascending order of e."""
    bucket = defaultdict(list)
    for T in occurrences:
        for e in T:
            if e > after:
                bucket[e].append(T)
    return dict(sorted(bucket.items()))


def backtrack(occurrences: Database, min_support: int, P: tuple[int, ...] = ()) -> Steps:
    yield Visit(P, parent=P[:-1], support=len(occurrences))
    for e, bucket in delivery(occurrences, tail(P)).items():
        if len(bucket) >= min_support:
            yield from backtrack(bucket, min_support, (*P, e))
        else:
            yield infrequent(P, e, len(bucket))


def steps(D: Database, min_support: int, task: str) -> Steps:
    return backtrack(D, min_support)


search = itemset_miner(steps)
