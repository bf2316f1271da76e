"""Splits each frequent itemset into an antecedent and a consequent, in every confident way.

Moving an item to the consequent can only lower the confidence. So a consequent grows only by items
that were confident at the step before (Agrawal and Srikant, VLDB 1994). Parts of the itemset are
bit masks over its positions; all its subsets are in memory, so it has far fewer than 64 items.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, Int32s, Int64s, as_int32s
from fimine.native.structs import Struct
from fimine.native.vectors import LANES32, append, load, to_bits, to_mask
from fimine.rules.generation.support_table import SupportTable, key_of, look_up_all, support_of
from fimine.rules.generation.thresholds import Threshold, meets
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_results, count_work, emit, set_item
from fimine.sinks.batches import Batch


class Criteria(NamedTuple):
    """What a rule must meet, besides the support."""

    min_confidence: Fraction
    min_lift: Fraction
    max_consequent_length: int
    keeps_redundant: bool


class Splitter(Struct):
    out: RecordBuffer
    table: SupportTable
    n_rows: int
    min_confidence: Threshold
    min_lift: Threshold
    has_min_lift: bool
    min_length: int
    max_consequent_length: int
    limits_consequents: bool
    may_be_consequent: Bytes  # for each item
    keeps_redundant: bool
    # For each element of the current batch: its itemset without it.
    subset_keys: Int64s
    subset_supports: Int32s
    # The current itemset.
    items: Int32s
    length: int
    key: int
    support: int
    max_antecedent_support: int  # above this, a rule is not confident enough


def search(
    itemsets: list[Batch],
    table: SupportTable,
    n_rows: int,
    criteria: Criteria,
    may_be_consequent: NDArray[np.uint8],
    pool: WorkerPool,
) -> None:
    """Report each rule as its antecedent, the divider, and its consequent in the ids above that.

    The items of each batch must be followed by a vector's worth of memory.
    """
    n_elements = max((len(batch.items) for batch in itemsets), default=0)

    def run_thread(out: RecordBuffer, subproblems: Iterator[list[Batch]]) -> None:
        splitter = Splitter(
            out=out,
            table=table,
            n_rows=n_rows,
            min_confidence=Threshold(criteria.min_confidence, n_rows + 1),
            min_lift=Threshold(criteria.min_lift, n_rows**2 + 1),
            has_min_lift=criteria.min_lift > 0,
            min_length=pool.min_length - 1,  # The pool's lengths count the divider.
            max_consequent_length=criteria.max_consequent_length,
            limits_consequents=not may_be_consequent.all(),
            may_be_consequent=may_be_consequent,
            keeps_redundant=criteria.keeps_redundant,
            subset_keys=np.empty(n_elements, np.int64),
            subset_supports=np.empty(n_elements + LANES32, np.int32),
        )
        for batches in subproblems:
            while batches:
                _split_all(splitter, *batches.pop())
                if out.work_wanted and len(batches) > 1:
                    pool.offer(batches[::2])
                    del batches[::2]

    pool.share(run_thread, itemsets[::-1])


@entry("the search for rules")
def _split_all(
    splitter: Splitter,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    supports: NDArray[np.int32],
) -> None:
    # Most lookups are of an itemset without one of its items. These are all done first.
    # A single item has no such subset, so it looks up itself.
    elements, item_keys, start = as_int32s(items.ctypes.data), splitter.table.item_keys, 0
    for itemset in range(len(ends)):
        end = int(ends[itemset])
        key = key_of(splitter.table, elements + start, end - start) if end - start > 1 else 0
        for element in range(start, end):
            splitter.subset_keys[element] = key ^ item_keys[elements[element]]
        start = end
    look_up_all(splitter.table, splitter.subset_keys, splitter.subset_supports, start)
    start = 0
    for itemset in range(len(ends)):
        length = ends[itemset] - start
        if length >= max(2, splitter.min_length):
            splitter.items, splitter.length = elements + start, length
            splitter.key = splitter.subset_keys[start] ^ item_keys[elements[start]]
            _split(splitter, int(supports[itemset]), splitter.subset_supports + start)
        count_work(splitter.out, 0, 1, length)
        start += length


@inlined
def _split(splitter: Splitter, support: int, subset_supports: Int32s) -> None:
    confidence, limit = splitter.min_confidence, splitter.n_rows
    if confidence.numerator:
        scaled = support * confidence.denominator - confidence.is_strict
        limit = min(limit, scaled // confidence.numerator)
    splitter.support, splitter.max_antecedent_support = support, limit
    confident = 0
    for first in range(0, splitter.length, LANES32):
        confident |= to_bits(load(subset_supports, first) <= limit) << first
    confident &= low_bits(splitter.length)
    if splitter.limits_consequents:
        for position in range(splitter.length):
            confident &= ~((splitter.may_be_consequent[splitter.items[position]] ^ 1) << position)
    _grow_consequent(splitter, 0, splitter.key, confident)


@inlined
def _key_at(splitter: Splitter, position: int) -> int:
    return splitter.table.item_keys[splitter.items[position]]


@inlined
def _confident_among(splitter: Splitter, candidates: int, key: int) -> int:
    """The candidates that the antecedent with this key can lose and still be confident."""
    count_work(splitter.out, 0, 0, popcount(candidates))
    confident = 0
    while candidates:
        position = lowest_bit(candidates)
        support = support_of(splitter.table, key ^ _key_at(splitter, position))
        confident |= (support <= splitter.max_antecedent_support) << position
        candidates &= candidates - 1
    return confident


@kernel
def _grow_consequent(splitter: Splitter, consequent: int, key: int, confident: int) -> None:
    """Move each `confident` item to `consequent`, from the antecedent that has this key."""
    may_grow = popcount(consequent) + 1 < min(splitter.max_consequent_length, splitter.length - 1)
    only_counts = (
        splitter.out.only_counts and splitter.keeps_redundant and not splitter.has_min_lift
    )
    if only_counts:
        count_results(splitter.out, splitter.length + 1, popcount(confident))
        if not may_grow:
            return
    while confident:
        position = lowest_bit(confident)
        confident &= confident - 1
        larger, smaller_key = consequent | 1 << position, key ^ _key_at(splitter, position)
        is_promising = only_counts or _consider(splitter, larger, smaller_key)
        if may_grow and confident and is_promising:
            further = _confident_among(splitter, confident, smaller_key)
            _grow_consequent(splitter, larger, smaller_key, further)


@inlined
def _consider(splitter: Splitter, consequent: int, key: int) -> bool:
    """Report a confident rule if it passes. Return whether a larger consequent could pass."""
    table, n_rows = splitter.table, splitter.n_rows
    if splitter.has_min_lift:
        antecedent_support = support_of(table, key)
        expected = antecedent_support * support_of(table, splitter.key ^ key)
        if not meets(splitter.min_lift, splitter.support * n_rows, expected):
            # No consequent is rarer than the whole itemset, which bounds the lift.
            return meets(splitter.min_lift, n_rows, antecedent_support)
    antecedent = low_bits(splitter.length) ^ consequent
    if splitter.keeps_redundant or not _has_better_part(
        splitter, support_of(table, key), key, splitter.key ^ key, antecedent, popcount(antecedent)
    ):
        _report(splitter, consequent)
    return True


@kernel
def _has_better_part(
    splitter: Splitter, own_support: int, key: int, consequent_key: int, removable: int, size: int
) -> bool:
    """Whether a part of an antecedent gives a rule that is at least as confident.

    The rule's own antecedent has `own_support`. The parts that are tried lack some `removable`
    items of the part with this `key` and `size`.
    """
    if size == 1:
        return False
    count_work(splitter.out, 0, 0, size)
    rest = removable
    while rest:
        part = key ^ _key_at(splitter, lowest_bit(rest))
        with_consequent = support_of(splitter.table, part ^ consequent_key)
        if with_consequent * own_support >= splitter.support * support_of(splitter.table, part):
            return True
        rest &= rest - 1
    while removable & (removable - 1):
        part = key ^ _key_at(splitter, lowest_bit(removable))
        removable &= removable - 1
        if _has_better_part(splitter, own_support, part, consequent_key, removable, size - 1):
            return True
    return False


@inlined
def _report(splitter: Splitter, consequent: int) -> None:
    out, length, divider = splitter.out, splitter.length, splitter.table.n_items
    used = _append_part(splitter, 0, low_bits(length) ^ consequent, 0)
    out.items[used] = divider
    _append_part(splitter, used + 1, consequent, divider + 1)
    set_item(out, 0, out.items[0])  # Nothing is kept of the record before.
    emit(out, length + 1, splitter.support)


@inlined
def _append_part(splitter: Splitter, used: int, part: int, shift: int) -> int:
    """Add a part of the itemset to the current result, with `shift` added to its ids."""
    for first in range(0, splitter.length, LANES32):
        items = load(splitter.items, first)
        used = append(splitter.out.items, used, items + shift, to_mask(part >> first, items))
    return used
