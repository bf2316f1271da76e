"""Occurrence lists, and the counts and checks that read the rows in such a list.

An *occurrence* of an itemset P is a row that holds P. Occ(P) is the list of the numbers of those
rows, in ascending order. The *tail* of P is the item that the search branched on last.
"""

import numpy as np
from numpy.typing import NDArray

from fimine.itemsets.baselines.common.problem import (
    END,
    Problem,
    first_element,
    holds,
    last_element,
)
from fimine.itemsets.baselines.common.sorting import sort
from fimine.native.arena import alloc64, release
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.structs import Struct
from fimine.runtime.records import count_work


class Buckets(Struct):
    """A list for each item. One set of buckets serves an entire search, by the rightmost sweep.

    A call with the tail e fills only the buckets above e, and empties them before it returns. So if
    its children are taken from the largest item down, none of them overwrites a bucket that is
    still needed.
    """

    entries: Int32s
    starts: Int64s
    ends: Int64s

    def __init__(self, capacities: Int64s | NDArray[np.int64]) -> None:
        starts = np.cumsum(np.append(0, np.asarray(capacities)))
        super().__init__(entries=np.empty(starts[-1], np.int32), starts=starts, ends=starts.copy())


@inlined
def bucket(buckets: Buckets, item: int) -> tuple[Int32s, int]:
    """The list of `item`, and its length."""
    return buckets.entries + buckets.starts[item], buckets.ends[item] - buckets.starts[item]


@inlined
def clear_bucket(buckets: Buckets, item: int) -> None:
    buckets.ends[item] = buckets.starts[item]


@inlined
def support_of(problem: Problem, occurrences: Int32s, count: int) -> int:
    """The support of the itemset with these occurrences."""
    if not problem.merged:
        return count
    support = 0
    for index in range(count):
        support += problem.weights[occurrences[index]]
    return support


@kernel
def deliver(
    problem: Problem,
    buckets: Buckets,
    occurrences: Int32s,
    count: int,
    tail: int,
    frequent_items: Int32s,
    depth: int,
) -> int:
    """Occurrence deliver: from Occ(P), fill the bucket of each e > tail with Occ(P ∪ e).

    The items e for which P ∪ e is frequent are written to `frequent_items` in ascending order, and
    their number is returned. The buckets of the other items are left empty.
    """
    entries, starts, ends = buckets.entries, buckets.starts, buckets.ends
    n_touched = 0
    for index in range(count):
        row = occurrences[index]
        element = last_element(problem, row)
        while element[0] > tail:
            item = element[0]
            end = ends[item]
            frequent_items[n_touched] = item
            n_touched += end == starts[item]
            entries[end], ends[item] = row, end + 1
            element += -1

    n_frequent = n_delivered = 0
    for index in range(n_touched):
        item = frequent_items[index]
        rows, size = bucket(buckets, item)
        n_delivered += size
        if support_of(problem, rows, size) >= problem.min_support:
            frequent_items[n_frequent] = item
            n_frequent += 1
        else:
            clear_bucket(buckets, item)
    sort(frequent_items, n_frequent)
    count_work(problem.out, depth, 0, count + n_delivered)
    return n_frequent


class ItemCounts(Struct):
    """The supports of the items in some rows. `supports` is all zero between uses."""

    supports: Int32s
    items: Int32s  # the items that are frequent in those rows
    n_items: int

    def __init__(self, n_items: int) -> None:
        supports, items = np.zeros((2, n_items + 1), np.int32)
        super().__init__(supports=supports, items=items)


@kernel
def count_items(
    problem: Problem,
    counts: ItemCounts,
    occurrences: Int32s,
    count: int,
    above: int,
    length: int,
    depth: int,
) -> None:
    """Find each item e > `above` that is not in P and for which P ∪ e is frequent.

    Call `reset_counts` when the counts are no longer needed.
    """
    supports, items = counts.supports, counts.items
    n_touched = n_elements = 0
    for index in range(count):
        element = last_element(problem, occurrences[index])
        weight = problem.weights[occurrences[index]]
        while element[0] > above:
            item = element[0]
            items[n_touched] = item
            n_touched += supports[item] == 0
            supports[item] += weight
            element += -1
            n_elements += 1

    counts.n_items = 0
    for index in range(n_touched):
        item = items[index]
        if supports[item] >= problem.min_support and not holds(problem, length, item):
            items[counts.n_items] = item
            counts.n_items += 1
        else:
            supports[item] = 0
    count_work(problem.out, depth, 0, count + n_elements)


@inlined
def reset_counts(counts: ItemCounts) -> None:
    for index in range(counts.n_items):
        counts.supports[counts.items[index]] = 0


@inlined
def is_maximal(
    problem: Problem, counts: ItemCounts, occurrences: Int32s, count: int, length: int, depth: int
) -> bool:
    """Whether P, which has these occurrences, has no frequent extension."""
    count_items(problem, counts, occurrences, count, END, length, depth)
    reset_counts(counts)
    return counts.n_items == 0


@kernel
def preserves_prefix(
    problem: Problem, occurrences: Int32s, count: int, tail: int, length: int, depth: int
) -> bool:
    """Whether the closure of P adds no item below P's tail, checked by LCM's sweep pointers.

    Each such item of the first occurrence is looked for in the other occurrences, until one of them
    lacks it. A row's pointer only moves forward, and stops at the tail at the latest.
    """
    mark = problem.arena.top
    pointers, elements = alloc64(problem.arena, count), problem.elements
    n_started, n_steps, preserved = 1, 0, True
    element = first_element(problem, occurrences[0])
    while preserved and element[0] < tail:
        item = element[0]
        element += 1
        n_steps += 1
        if holds(problem, length, item):
            continue
        preserved = False
        for index in range(1, count):
            if index == n_started:
                pointers[index] = problem.offsets[occurrences[index]]
                n_started += 1
            pointer = pointers[index]
            while elements[pointer] < item:
                pointer += 1
            n_steps += pointer - pointers[index] + 1
            pointers[index] = pointer
            if elements[pointer] != item:
                preserved = True
                break
    release(problem.arena, mark)
    count_work(problem.out, depth, 0, n_steps)
    return preserved
