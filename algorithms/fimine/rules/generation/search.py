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

from fimine.native.bits import choose, low_bits, lowest_bit, popcount
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, Int32s, Int64s, as_int32s
from fimine.native.structs import Struct
from fimine.rules.generation.support_table import SupportTable, prefetch_support, support_of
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
    may_be_consequent: Bytes  # for each item
    keeps_redundant: bool
    # The current itemset.
    items: Int32s
    item_keys: Int64s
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
    """Report each rule as its antecedent, the divider, and its consequent in the ids above that."""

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
            may_be_consequent=may_be_consequent,
            keeps_redundant=criteria.keeps_redundant,
            item_keys=np.empty(64, np.int64),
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
    elements, start = as_int32s(items.ctypes.data), 0
    for itemset in range(len(ends)):
        end = int(ends[itemset])
        if itemset + 1 < len(ends):
            _prefetch_subsets(splitter.table, elements + end, ends[itemset + 1] - end)
        if end - start >= max(2, splitter.min_length):
            _split(splitter, elements + start, end - start, int(supports[itemset]))
        count_work(splitter.out, 0, 1, end - start)
        start = end


@inlined
def _prefetch_subsets(table: SupportTable, items: Int32s, length: int) -> None:
    key = 0
    for position in range(length):
        key ^= table.item_keys[items[position]]
    for position in range(length):
        prefetch_support(table, key ^ table.item_keys[items[position]])


@inlined
def _split(splitter: Splitter, items: Int32s, length: int, support: int) -> None:
    key = candidates = 0
    for position in range(length):
        splitter.item_keys[position] = item_key = splitter.table.item_keys[items[position]]
        key ^= item_key
        candidates |= splitter.may_be_consequent[items[position]] << position
    splitter.items, splitter.length, splitter.key, splitter.support = items, length, key, support
    confidence = splitter.min_confidence
    splitter.max_antecedent_support = splitter.n_rows
    if confidence.numerator:
        scaled = support * confidence.denominator - confidence.is_strict
        splitter.max_antecedent_support = scaled // confidence.numerator
    _grow_consequent(splitter, 0, key, candidates)


@kernel
def _grow_consequent(splitter: Splitter, consequent: int, key: int, candidates: int) -> None:
    """Move each candidate to `consequent`, from the antecedent that has this key."""
    table, item_keys, confident = splitter.table, splitter.item_keys, 0
    count_work(splitter.out, 0, 0, popcount(candidates))
    while candidates:
        position = lowest_bit(candidates)
        support = support_of(table, key ^ item_keys[position])
        confident |= (support <= splitter.max_antecedent_support) << position
        candidates &= candidates - 1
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
        larger, smaller_key = consequent | 1 << position, key ^ item_keys[position]
        is_promising = only_counts or _consider(splitter, larger, smaller_key)
        if may_grow and confident and is_promising:
            _grow_consequent(splitter, larger, smaller_key, confident)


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
        part = key ^ splitter.item_keys[lowest_bit(rest)]
        with_consequent = support_of(splitter.table, part ^ consequent_key)
        if with_consequent * own_support >= splitter.support * support_of(splitter.table, part):
            return True
        rest &= rest - 1
    while removable & (removable - 1):
        part = key ^ splitter.item_keys[lowest_bit(removable)]
        removable &= removable - 1
        if _has_better_part(splitter, own_support, part, consequent_key, removable, size - 1):
            return True
    return False


@inlined
def _report(splitter: Splitter, consequent: int) -> None:
    out, length, divider = splitter.out, splitter.length, splitter.table.n_items
    left, right = 0, length - popcount(consequent) + 1
    for position in range(length):
        is_right = consequent >> position & 1
        item = splitter.items[position] + is_right * (divider + 1)
        out.items[choose(is_right == 1, right, left)] = item
        left, right = left + 1 - is_right, right + is_right
    out.items[left] = divider
    set_item(out, 0, out.items[0])  # Nothing is kept of the record before.
    emit(out, length + 1, splitter.support)
