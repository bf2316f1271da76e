"""Closed itemsets by reverse search, straight from the definitions.

The *closure* of an itemset is the intersection of its occurrences, and an itemset is *closed* if it
is its own closure. A child has fewer occurrences than its parent, so the frequent closed itemsets
form a tree of their own. Its root is the closure of the empty set.

Each closed itemset costs up to n candidates, and each of their parents up to n scans of the
database. That is slow, but it does not depend on the number of itemsets that are not closed.

>>> from fimine.textbook.database import LECTURE
>>> from fimine.textbook.steps import visited
>>> visited(steps(LECTURE, 2, "closed"))
['', '179', '1279', '2', '25', '279', '79']
"""

from functools import partial

from fimine.textbook.database import Database, Itemset, closure, frq, items_of, occ, tail
from fimine.textbook.results import itemset_miner
from fimine.textbook.reverse import reverse_search_steps
from fimine.textbook.steps import Steps


def parent(D: Database, K: Itemset) -> Itemset:
    """Remove items from K, the largest first, until it gains an occurrence; take the closure.

    >>> from fimine.textbook.database import LECTURE
    >>> sorted(parent(LECTURE, frozenset({1, 2, 7, 9})))
    [1, 7, 9]
    """
    P, support = sorted(K), frq(D, K)
    while P and frq(D, P) == support:
        P.pop()
    return closure(D, P)


def extensions(D: Database, min_support: int, P: Itemset) -> list[Itemset]:
    """The frequent itemsets that have one item more than P."""
    occurrences = occ(D, P)
    larger = [P | {e} for e in items_of(occurrences) if e not in P]
    return [Q for Q in larger if frq(occurrences, Q) >= min_support]


def steps(D: Database, min_support: int, task: str, with_rejections: bool = True) -> Steps:
    if task == "all":  # Backtracking is a reverse search too: a parent lacks its child's tail.
        return reverse_search_steps(
            root=frozenset(),
            candidates=partial(extensions, D, min_support),
            parent=lambda P: P - {tail(P)},
            support=partial(frq, D),
            with_rejections=with_rejections,
        )
    return reverse_search_steps(
        root=closure(D, ()),
        candidates=lambda K: [closure(D, P) for P in extensions(D, min_support, K)],
        parent=partial(parent, D),
        support=partial(frq, D),
        with_rejections=with_rejections,
    )


search = itemset_miner(partial(steps, with_rejections=False), filtered=["maximal"])
