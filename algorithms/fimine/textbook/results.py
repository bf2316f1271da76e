"""Makes a miner's function `search` from a function that yields steps.

A search that visits more than a task asks for is *filtered*: each pattern is checked against the
task's definition. For every other step, the miner yields the empty set. The library ignores that,
but it can stop the search there, for example on Ctrl-C.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import combinations

from fimine.errors import InputError
from fimine.textbook.database import Database, is_closed, is_maximal
from fimine.textbook.graph import Graph, cand
from fimine.textbook.steps import Pattern, Steps, Visit

Itemsets = Iterator[tuple[Pattern, int]]


def itemset_miner(
    steps: Callable[[Database, int, str], Steps], filtered: Collection[str] = ("closed", "maximal")
) -> Callable[[list[list[int]], int, str], Itemsets]:
    def is_result(D: Database, P: Pattern, min_support: int, task: str) -> bool:
        if task not in filtered:
            return True
        return is_closed(D, P) if task == "closed" else is_maximal(D, P, min_support)

    def search(rows: list[list[int]], min_support: int, task: str) -> Itemsets:
        D = [frozenset(row) for row in rows]
        if len(D) < min_support:  # Even the root is infrequent.
            return
        for step in within_recursion_limit(steps(D, min_support, task)):
            if isinstance(step, Visit) and is_result(D, step.pattern, min_support, task):
                for size in range(len(step.free) + 1):
                    for added in combinations(step.free, size):
                        yield (*step.pattern, *added), step.support
            else:
                yield (), 0

    return search


def clique_miner(
    steps: Callable[[Graph, str], Steps], filtered: Collection[str] = ()
) -> Callable[[Graph, str], Iterator[Pattern]]:
    def search(N: Graph, task: str) -> Iterator[Pattern]:
        for step in within_recursion_limit(steps(N, task)):
            is_output = isinstance(step, Visit) and step.is_output
            is_result = is_output and not (task in filtered and cand(N, step.pattern))
            yield step.pattern if is_result else ()

    return search


def within_recursion_limit(steps: Steps) -> Steps:
    try:
        yield from steps
    except RecursionError:
        raise InputError(
            "the search is deeper than Python's recursion limit; use a compiled miner for this data"
        ) from None
