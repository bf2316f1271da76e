"""Occurrence lists, and what can be learnt by tracing the rows in one.

An *occurrence* of an itemset P is a row that holds it, and Occ(P) is their numbers, ascending.
P's *tail* is the item that was last branched on.
"""

import numpy as np
from numpy.typing import NDArray

from fimine.itemsets.baselines.common.problem import END, Problem, first_cell, holds, last_cell
from fimine.itemsets.baselines.common.sorting import sort
from fimine.native.arena import alloc64, release
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.structs import Struct
from fimine.runtime.records import count_work


class Buckets(Struct):
    """A list for each item. One set of buckets serves a whole search (the rightmost sweep).

    A call with tail e fills only the buckets above e, and leaves them empty. So if its children
    are taken from the largest item down, none of them spoils a bucket that is still to be used.
    """

    cells: Int32s
    starts: Int64s
    ends: Int64s

    def __init__(self, capacities: Int64s | NDArray[np.int64]) -> None:
        starts = np.cumsum(np.append(0, np.asarray(capacities)))
        super().__init__(cells=np.empty(starts[-1], np.int32), starts=starts, ends=starts.copy())


@inlined
def bucket(buckets: Buckets, item: int) -> tuple[Int32s, int]:
    """The list of `item`, and its length."""
    return buckets.cells + buckets.starts[item], buckets.ends[item] - buckets.starts[item]


@inlined
def empty(buckets: Buckets, item: int) -> None:
    buckets.ends[item] = buckets.starts[item]


@inlined
def weigh(problem: Problem, occurrences: Int32s, count: int) -> int:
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
    jump: Int32s,
    depth: int,
) -> int:
    """Occurrence deliver: from Occ(P), fill the bucket of each e > tail with Occ(P ∪ e).

    List in `jump`, ascending, the e for which P ∪ e is frequent, and return how many they are.
    The other buckets are left empty.
    """
    cells, starts, ends = buckets.cells, buckets.starts, buckets.ends
    n_touched = 0
    for index in range(count):
        row = occurrences[index]
        cell = last_cell(problem, row)
        while cell[0] > tail:
            item = cell[0]
            end = ends[item]
            jump[n_touched] = item
            n_touched += end == starts[item]
            cells[end], ends[item] = row, end + 1
            cell += -1

    n_frequent = n_delivered = 0
    for index in range(n_touched):
        item = jump[index]
        rows, size = bucket(buckets, item)
        n_delivered += size
        if weigh(problem, rows, size) >= problem.min_support:
            jump[n_frequent] = item
            n_frequent += 1
        else:
            empty(buckets, item)
    sort(jump, n_frequent)
    count_work(problem.out, depth, 0, count + n_delivered)
    return n_frequent


class Census(Struct):
    """The supports of the items in some rows. `supports` is all zero between uses."""

    supports: Int32s
    items: Int32s  # those that are frequent there
    n_items: int

    def __init__(self, n_items: int) -> None:
        supports, items = np.zeros((2, n_items + 1), np.int32)
        super().__init__(supports=supports, items=items)


@kernel
def take_census(
    problem: Problem,
    census: Census,
    occurrences: Int32s,
    count: int,
    above: int,
    length: int,
    depth: int,
) -> None:
    """Find each e > `above` outside P for which P ∪ e is frequent. Call `forget` afterwards."""
    supports, items = census.supports, census.items
    n_touched = n_cells = 0
    for index in range(count):
        cell, weight = last_cell(problem, occurrences[index]), problem.weights[occurrences[index]]
        while cell[0] > above:
            item = cell[0]
            items[n_touched] = item
            n_touched += supports[item] == 0
            supports[item] += weight
            cell += -1
            n_cells += 1

    census.n_items = 0
    for index in range(n_touched):
        item = items[index]
        if supports[item] >= problem.min_support and not holds(problem, length, item):
            items[census.n_items] = item
            census.n_items += 1
        else:
            supports[item] = 0
    count_work(problem.out, depth, 0, count + n_cells)


@inlined
def forget(census: Census) -> None:
    for index in range(census.n_items):
        census.supports[census.items[index]] = 0


@inlined
def is_maximal(
    problem: Problem, census: Census, occurrences: Int32s, count: int, length: int, depth: int
) -> bool:
    take_census(problem, census, occurrences, count, END, length, depth)
    forget(census)
    return census.n_items == 0


@kernel
def preserves_prefix(
    problem: Problem, occurrences: Int32s, count: int, tail: int, length: int, depth: int
) -> bool:
    """Whether the closure of P gains no item below its tail, by the sweep pointer.

    Each such item of the first occurrence is sought in the others, until one lacks it. A row's
    pointer only moves forward, and stops at the tail at the latest.
    """
    mark = problem.arena.top
    pointers, cells = alloc64(problem.arena, count), problem.cells
    n_started, n_steps, preserved = 1, 0, True
    cell = first_cell(problem, occurrences[0])
    while preserved and cell[0] < tail:
        item = cell[0]
        cell += 1
        n_steps += 1
        if holds(problem, length, item):
            continue
        preserved = False
        for index in range(1, count):
            if index == n_started:
                pointers[index] = problem.offsets[occurrences[index]]
                n_started += 1
            pointer = pointers[index]
            while cells[pointer] < item:
                pointer += 1
            n_steps += pointer - pointers[index] + 1
            pointers[index] = pointer
            if cells[pointer] != item:
                preserved = True
                break
    release(problem.arena, mark)
    count_work(problem.out, depth, 0, n_steps)
    return preserved
