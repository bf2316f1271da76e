"""Eclat, with Python's integers as bitsets.

Bit t of an itemset's *bitset* says whether transaction t holds it. The bitset of P ∪ e ∪ f is the
AND of those of P ∪ e and P ∪ f, which handles a machine word of transactions at a time. That costs
the same however few of the bits are set, so it suits dense data and not sparse data.

>>> from fimine.textbook.database import LECTURE
>>> from fimine.textbook.steps import visited
>>> f"{bitset(LECTURE, 2) & bitset(LECTURE, 7):06b}"  # the transactions E, C and A
'010101'
>>> visited(steps(LECTURE, 4, "all"))
['', '2', '7', '79', '9']
"""

from fimine.textbook.database import Database, items_of
from fimine.textbook.results import itemset_miner
from fimine.textbook.steps import Steps, Visit, infrequent


def bitset(D: Database, e: int) -> int:
    return sum(1 << t for t, T in enumerate(D) if e in T)


def eclat(
    extensions: dict[int, int], support: int, min_support: int, P: tuple[int, ...] = ()
) -> Steps:
    """`extensions` has the bitset of P ∪ e for each item e that may be added."""
    yield Visit(P, parent=P[:-1], support=support)
    frequent = {e: bits for e, bits in extensions.items() if bits.bit_count() >= min_support}
    for e, bits in extensions.items():
        if e in frequent:
            later = {f: bits & frequent[f] for f in frequent if f > e}
            yield from eclat(later, bits.bit_count(), min_support, (*P, e))
        else:
            yield infrequent(P, e, bits.bit_count())


def steps(D: Database, min_support: int, task: str) -> Steps:
    return eclat({e: bitset(D, e) for e in items_of(D)}, len(D), min_support)


search = itemset_miner(steps)
