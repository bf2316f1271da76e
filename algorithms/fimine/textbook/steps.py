"""What the algorithms yield. A step is a node of the search tree, or a rejected extension."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

Pattern = Collection[int]  # an itemset or a clique


class Visit(NamedTuple):
    """The search reaches a pattern. The first visit is the root's, and its parent is ignored."""

    pattern: Pattern
    parent: Pattern
    support: int = 0
    free: Pattern = ()  # any subset of these items can be added without changing the support
    is_output: bool = True
    database: Mapping[frozenset[int], int] | None = None  # the reduced rows, with their weights
    vertices: Mapping[str, Pattern] | None = None  # the sets that a search for cliques keeps


class Rejection(NamedTuple):
    """The search tries to go from `parent` to `pattern`, and does not."""

    pattern: Pattern
    parent: Pattern
    reason: str
    sets: tuple[Pattern, ...] = ()  # one for each {} in the reason


Steps = Iterator[Visit | Rejection]


def infrequent(P: Pattern, e: int, support: int) -> Rejection:
    return Rejection((*P, e), P, f"infrequent (support {support})")


def visited(steps: Steps) -> list[str]:
    """The visited patterns of one-digit items, in short, as the examples show them."""
    patterns = (step.pattern for step in steps if isinstance(step, Visit))
    return ["".join(map(str, sorted(pattern))) for pattern in patterns]
