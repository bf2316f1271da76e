"""LCM as the 2003 paper gives it: LCMclosed, and LCMfreq for all frequent itemsets.

LCMclosed searches the tree of `closed.py`, but computes no parent. Let K[e] be the closure of
K ∪ e, and i(K) the item by which K was reached. K[e] is a child of K exactly if e > i(K) and K[e]
gains no item smaller than e. This is the *prefix-preserving closure extension*. With occurrence
deliver, the time at K is O(n) times the total length of its occurrences.

>>> from fimine.textbook.database import LECTURE
>>> from fimine.textbook.steps import visited
>>> visited(steps(LECTURE, 2, "closed"))
['', '179', '1279', '2', '25', '279', '79']

LCMfreq uses *hypercube decomposition*. The later items that are in every occurrence of K can be
added freely, to K and to all itemsets below it. So they are collected in a set S, and not branched
on. A node then stands for 2**|S| itemsets, and the lecture's eleven take six nodes below the root.

>>> [(step.pattern, sorted(step.free)) for step in lcm_freq(LECTURE, 3) if isinstance(step, Visit)]
[((), []), ((1,), [7, 9]), ((2,), []), ((2, 7), [9]), ((2, 9), []), ((7,), [9]), ((9,), [])]
"""

from fimine.textbook.database import Database, Itemset, closure, tail
from fimine.textbook.deliver import delivery
from fimine.textbook.results import itemset_miner
from fimine.textbook.steps import Pattern, Rejection, Steps, Visit, infrequent


def preserves_prefix(K: Itemset, e: int, extended: Itemset) -> bool:
    """Whether `extended`, which is K[e], has the same items below e as K."""
    return min(extended - K) == e


def lcm_closed(
    occurrences: Database, min_support: int, K: Itemset, i: int = -1, parent: Pattern = ()
) -> Steps:
    yield Visit(K, parent, support=len(occurrences))
    for e, bucket in delivery(occurrences, after=i).items():
        if e in K:
            continue
        if len(bucket) < min_support:
            yield infrequent(K, e, len(bucket))
        elif preserves_prefix(K, e, extended := frozenset.intersection(*bucket)):
            yield from lcm_closed(bucket, min_support, extended, i=e, parent=K)
        else:
            smaller = [f for f in extended - K if f < e]
            yield Rejection(extended, K, "adding {} brings in the smaller {}", ([e], smaller))


def lcm_freq(
    occurrences: Database, min_support: int, K: tuple[int, ...] = (), S: Itemset = frozenset()
) -> Steps:
    buckets = delivery(occurrences, tail(K))
    S = S | {e for e, bucket in buckets.items() if len(bucket) == len(occurrences)}
    yield Visit(K, parent=K[:-1], support=len(occurrences), free=S)
    for e, bucket in buckets.items():
        if e in S:
            continue
        if len(bucket) >= min_support:
            yield from lcm_freq(bucket, min_support, (*K, e), S)
        else:
            yield infrequent(K, e, len(bucket))


def steps(D: Database, min_support: int, task: str) -> Steps:
    if task == "all":
        return lcm_freq(D, min_support)
    return lcm_closed(D, min_support, K=closure(D, ()))


search = itemset_miner(steps, filtered=["maximal"])
