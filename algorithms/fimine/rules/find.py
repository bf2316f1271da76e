"""The public function that finds association rules."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.lengths import UNLIMITED, Lengths
from fimine.data.support import Support
from fimine.data.transactions import Transactions
from fimine.errors import InputError, check_integer, unknown
from fimine.itemsets.find import find_itemsets
from fimine.miners import get_miner
from fimine.readers.read_transactions import read_transactions
from fimine.rules.generation.search import Criteria
from fimine.rules.generation.thresholds import parse_confidence, parse_lift
from fimine.rules.kind import ONE_CONSEQUENT, RULES
from fimine.rules.measures import RANKABLE
from fimine.rules.results import Rules, Top
from fimine.runtime.pool import resolve_threads


def find_rules(
    data: Any,
    min_support: Support | float | str,
    min_confidence: Fraction | float | str,
    min_lift: Fraction | float | str | None = None,
    consequent: Any = None,
    max_consequent_length: int | None = None,
    *,
    top: int | None = None,
    by: str | None = None,
    redundant: bool = True,
    min_length: int | None = None,
    max_length: int | None = None,
    task: str = RULES.default_task,
    miner: str = RULES.reference_miner,
    threads: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Rules:
    """Set up a search for association rules. It runs when a result is asked for.

    A rule A => B has two disjoint, non-empty sets of items. `min_support` limits the number of rows
    that hold both, as in `find_itemsets`. Its *confidence* is the share of the rows with A that
    also hold B, and its *lift* is the confidence over the share of all rows that hold B.

    `consequent` lists the items from which B is drawn. The lengths count both sides. With
    `redundant=False`, a rule is left out if a part of A gives B with at least its confidence. `top`
    keeps exactly that many, the best first, `by` "lift" or else "support", "confidence", "leverage"
    or "conviction". `data`, `miner`, `threads` and `options` are as for `find_itemsets`. The task
    "one-consequent" is the same as `max_consequent_length=1`.

    >>> rows = [["bread", "jam"], ["bread", "jam", "tea"], ["bread"], ["tea"]]
    >>> [(r.antecedent, r.consequent, r.count, r.lift) for r in find_rules(rows, 2, 0.7)]
    [(('jam',), ('bread',), 2, 1.3333333333333333)]
    """
    support, lengths = Support.parse(min_support), Lengths.parse(min_length, max_length)
    longest_consequent = _parse_limit("max_consequent_length", max_consequent_length)
    criteria = Criteria(
        parse_confidence(min_confidence),
        parse_lift(min_lift),
        1 if task == ONE_CONSEQUENT else longest_consequent,
        bool(redundant),
    )
    best = _parse_top(top, by)
    reading = {name: options.pop(name) for name in RULES.data.read_options if name in options}
    options, n_threads = (
        get_miner(RULES.name, miner).resolve(task, options),
        resolve_threads(threads),
    )
    rows = read_transactions(data, threads=n_threads, **reading)
    min_count = support.count(rows.n_rows)
    ids = None if consequent is None else rows.names.ids_of(consequent, "item")
    if ids is not None:
        rows = rows.with_items(_frequent_beside(rows, ids, min_count))
    itemsets = find_itemsets(
        rows, support, "all", miner, n_threads, max_length=max_length, progress=progress, **options
    )
    title = f"rules with the support {support} and the confidence {min_confidence}"
    if best:
        title += f", the best {best.k} by {best.by}"
    return Rules(rows, itemsets, min_count, criteria, ids, lengths, best, title)


def _parse_top(top: int | None, by: str | None) -> Top | None:
    if by is not None and by not in RANKABLE:
        raise InputError(unknown("measure", by, RANKABLE))
    if by and top is None:
        raise InputError(f"to get the best rules by {by}, say how many with top= or --top")
    return None if top is None else Top(_parse_limit("top", top), by or "lift")


def _parse_limit(name: str, limit: int | None) -> int:
    return UNLIMITED if limit is None else min(check_integer(name, limit, 1), UNLIMITED)


def _frequent_beside(rows: Transactions, ids: tuple[int, ...], min_count: int) -> NDArray[np.bool_]:
    """For each item, whether it may be in a frequent itemset with one of these ids."""
    return rows.take(np.flatnonzero(rows.count_in_rows(ids))).supports >= min_count
