"""Checking the support and `top`, which mean the same for every kind of frequent pattern."""

import logging

from fimine.data.support import Support
from fimine.errors import InputError, check_integer
from fimine.search.kind import Kind


def parse_thresholds(
    kind: Kind, task: str, min_support: Support | float | str | None, top: int | None
) -> tuple[Support, int | None]:
    """Return the support, which is 1 if only `top` is given, and `top`."""
    k = None if top is None else check_integer("top", top, 1)
    if min_support is None and k is None:
        raise InputError(f"give a support, or ask for the top k {kind.name}")
    if min_support is None and task == "maximal":
        raise InputError(f"which {kind.name} are maximal depends on the support; give one with top")
    return Support.parse(1 if min_support is None else min_support), k


def count_support(kind: Kind, support: Support, n_rows: int) -> int:
    """The support as a number of rows, with a warning if there are not that many."""
    count = min(support.count(n_rows), n_rows + 1)
    if count > n_rows > 0:
        logging.getLogger("fimine").warning(
            "nothing is frequent, because the support %s is more than the number of %s, %d; "
            "for a share of them, write it like 50%% or 0.5",
            support,
            kind.data.noun,
            n_rows,
        )
    return count
