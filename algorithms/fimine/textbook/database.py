"""A transaction database, and the definitions that every itemset algorithm starts from."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from fimine.textbook.steps import Pattern

Itemset = frozenset[int]
Database = list[Itemset]

# The lecture's example. Its transactions are called A to F.
LECTURE: Database = [
    frozenset(T)
    for T in [(1, 2, 5, 6, 7, 9), (2, 3, 4, 5), (1, 2, 7, 8, 9), (1, 7, 9), (2, 7, 9), (2,)]
]


def items_of(D: Iterable[Itemset]) -> list[int]:
    return sorted(set[int]().union(*D))


def tail(P: Pattern) -> int:
    """The largest item of P. For the empty set it is smaller than any item."""
    return max(P, default=-1)


def occ(D: Database, P: Pattern) -> Database:
    """Occ(P), found by scanning the whole database.

    >>> [sorted(T) for T in occ(LECTURE, {1, 2})]
    [[1, 2, 5, 6, 7, 9], [1, 2, 7, 8, 9]]
    """
    return list(filter(frozenset(P).issubset, D))


def frq(D: Database, P: Pattern) -> int:
    return len(occ(D, P))


def closure(D: Database, P: Pattern) -> Itemset:
    """The items that are in every occurrence of P, which must have at least one.

    >>> sorted(closure(LECTURE, {1}))
    [1, 7, 9]
    """
    return frozenset.intersection(*occ(D, P))


def is_closed(D: Database, P: Pattern) -> bool:
    """Whether adding any item to P lowers its support."""
    return closure(D, P) == frozenset(P)


def is_maximal(D: Database, P: Pattern, min_support: int) -> bool:
    """Whether adding any item to P makes it infrequent."""
    supports = Counter(chain.from_iterable(occ(D, P)))
    return all(supports[e] < min_support for e in supports if e not in P)
