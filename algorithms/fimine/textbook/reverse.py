"""Reverse search, for any sort of solution.

Give each solution but one, the *root*, a *parent*, in such a way that following parents always
leads to the root. The solutions then form a tree. A depth-first search of that tree finds each of
them once, and need not remember those that it has found.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from fimine.textbook.steps import Rejection, Steps, Visit

S = TypeVar("S", bound=Hashable)
Set = frozenset[int]


def reverse_search(
    root: S, candidates: Callable[[S], Iterable[S]], parent: Callable[[S], S]
) -> Iterator[S]:
    """Yield every solution once, starting with the root.

    `candidates(K)` must give all the children of K. It may also give other solutions, and give one
    several times. `parent` is never asked about the root. Each solution costs one call of
    `candidates`, and a call of `parent` for each candidate.

    >>> list(reverse_search(1, lambda k: range(k + 1, 8), lambda k: k // 2))
    [1, 2, 4, 5, 3, 6, 7]
    """
    stack = [root]
    while stack:
        K = stack.pop()
        yield K
        others = dict.fromkeys(other for other in candidates(K) if other != root)
        stack += reversed([other for other in others if parent(other) == K])


def reverse_search_steps(
    root: Set,
    candidates: Callable[[Set], Iterable[Set]],
    parent: Callable[[Set], Set],
    support: Callable[[Set], int],
    with_rejections: bool,
) -> Steps:
    """The same search as steps. Listing the rejections doubles its cost."""
    for K in reverse_search(root, candidates, parent):
        yield Visit(K, parent=root if root == K else parent(K), support=support(K))
        for other in dict.fromkeys(candidates(K) if with_rejections else ()):
            if other == root:
                yield Rejection(other, K, "it is the root")
            elif parent(other) != K:
                yield Rejection(other, K, "its parent is {}", (parent(other),))
