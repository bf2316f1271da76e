"""LCM as Uno, Asai, Arimura and Uchida first described it, for FIMI'03.

K[i] is the closure of K ∪ i. It is a child of the closed itemset K if i is above K's tail and the
closure gains no item below i. Going from parents to children finds each closed itemset once,
without storing any (LCMclosed). LCMmax reports the closed itemsets that have no frequent extension.
LCMfreq drops the check of the prefix, and makes the items of a closure free.

Occurrences are computed either by occurrence deliver with the rightmost sweep, or as diffsets. The
search on diffsets is that of `eclat`, with the items in a fixed order. Conditional databases are
never reduced, and the search for maximal itemsets is not pruned. The paper names these two as the
reasons why it loses on some data.

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> found = find_itemsets(rows, 3, "closed", "lcm03")
>>> sorted((sorted(items), n) for items, n in found)
[([1, 7, 9], 3), ([2], 5), ([2, 7, 9], 3), ([7, 9], 4)]
>>> sum(work.nodes for work in found.work())  # the root, and a call for each of them
5
"""

import numpy as np

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.common.covers import member
from fimine.itemsets.baselines.common.occurrences import (
    Buckets,
    bucket,
    clear_bucket,
    deliver,
    is_maximal,
    preserves_prefix,
    support_of,
)
from fimine.itemsets.baselines.common.problem import (
    END,
    Problem,
    add_item,
    add_perfect_item,
    first_element,
    holds,
    row_length,
)
from fimine.itemsets.baselines.eclat import DUPLICATE, Eclat, descend, find_extensions
from fimine.itemsets.task_numbers import ALL, MAXIMAL
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit

DELIVER, DIFFSETS, HYBRID = range(3)
_OCCURRENCES = {"deliver": DELIVER, "diffsets": DIFFSETS, "hybrid": HYBRID}
_MATRIX_WORDS_PER_ELEMENT = 2  # the matrix may take four times the memory of the rows


class Lcm(Struct):
    problem: Problem
    occurrences: int
    buckets: Buckets
    vertical: Eclat
    use_matrix: bool
    # The partial adjacency matrix has `width` words for each row from `first_long` on.
    matrix: Int64s
    width: int
    first_long: int


def search(
    data: Transactions,
    min_support: int,
    task: str,
    pool: WorkerPool,
    occurrences: str,
    closedness: str,
    reduce_input: bool,
) -> None:
    problem = Problem(data, min_support, task, pool, keep_infrequent=not reduce_input)
    if reduce_input:
        problem.merge_equal_rows()
    checks_prefix = task != "all" and occurrences != "diffsets"
    if checks_prefix:  # the first occurrence is then always the shortest, the paper's T*
        problem.select_rows(np.argsort(np.diff(np.asarray(problem.offsets)), kind="stable"))
    state = Lcm(
        problem=problem,
        occurrences=_OCCURRENCES[occurrences],
        buckets=Buckets(problem.frequencies),
        vertical=Eclat(problem, diffsets=True, plain=True),
        use_matrix=checks_prefix and closedness == "matrix",
    )
    _start(state, data.n_rows)


@entry("lcm03")
def _start(state: Lcm, support: int) -> None:
    problem = state.problem
    if state.use_matrix and problem.n_items:
        _fill_matrix(state)
    _lcm(state, problem.every_row, problem.n_rows, support, END, problem.n_common, 0)


@kernel
def _lcm(
    state: Lcm, occurrences: Int32s, count: int, support: int, tail: int, length: int, depth: int
) -> None:
    """Close the current itemset, report it, and search its children.

    The caller has checked that the closure preserves the prefix.
    """
    problem, buckets, mark = state.problem, state.buckets, state.problem.arena.top
    frequent_items = alloc32(problem.arena, problem.n_items - tail)
    n_children = n_delivered = 0
    for index in range(deliver(problem, buckets, occurrences, count, tail, frequent_items, depth)):
        item = frequent_items[index]
        rows, size = bucket(buckets, item)
        if size < count:
            frequent_items[n_children] = item
            n_children, n_delivered = n_children + 1, n_delivered + size
            continue
        if not holds(problem, length, item):
            length = add_perfect_item(problem, length, item)
        clear_bucket(buckets, item)

    if (
        state.occurrences == HYBRID
        and depth > 0
        and n_children * count - n_delivered < n_delivered
        and _try_diffsets(state, occurrences, count, support, tail, length, depth)
    ):
        for index in range(n_children):
            clear_bucket(buckets, frequent_items[index])
        release(problem.arena, mark)
        return

    count_work(problem.out, depth, 1, 0)
    if depth and (
        problem.task != MAXIMAL
        or (
            n_children == 0
            and is_maximal(problem, state.vertical.counts, occurrences, count, length, depth)
        )
    ):
        emit(problem.out, length, support)
    for index in range(n_children - 1, -1, -1):  # the rightmost sweep
        item = frequent_items[index]
        rows, size = bucket(buckets, item)
        new_length = add_item(problem, length, item)
        if depth == problem.max_depth:
            pass  # longer itemsets are not wanted
        elif state.occurrences == DIFFSETS:
            _try_diffsets(
                state, rows, size, support_of(problem, rows, size), item, new_length, depth + 1
            )
        elif problem.task == ALL or _is_child(state, rows, size, item, new_length, depth):
            _lcm(state, rows, size, support_of(problem, rows, size), item, new_length, depth + 1)
        clear_bucket(buckets, item)
    release(problem.arena, mark)


@kernel
def _try_diffsets(
    state: Lcm, occurrences: Int32s, count: int, support: int, tail: int, length: int, depth: int
) -> bool:
    """Search from the current itemset down with diffsets, and return True.

    In the hybrid mode, return False instead if the diffsets would be longer than the occurrence
    lists. The caller's estimate covers only the items above the tail, but the checks for closed and
    maximal itemsets need diffsets of the other items too.
    """
    arena, mark = state.problem.arena, state.problem.arena.top
    length = find_extensions(state.vertical, occurrences, count, support, tail, length, depth)
    extensions, n_present = state.vertical.extensions, 0
    for position in range(extensions.size):
        n_present += member(extensions, position)[1]
    cheaper = extensions.size * support - n_present < n_present
    chosen = cheaper or state.occurrences == DIFFSETS
    if chosen and length != DUPLICATE:
        descend(state.vertical, occurrences, count, support, tail, length, depth)
    release(arena, mark)
    return chosen


@inlined
def _is_child(
    state: Lcm, occurrences: Int32s, count: int, tail: int, length: int, depth: int
) -> bool:
    """The check for closedness: each item below the tail is in the itemset, or missing in a row."""
    problem = state.problem
    if not state.use_matrix:
        return preserves_prefix(problem, occurrences, count, tail, length, depth)
    element, n_elements, is_missing = first_element(problem, occurrences[0]), 0, True
    while is_missing and element[0] < tail:
        if not holds(problem, length, element[0]):
            index = 1
            while index < count and _has(state, occurrences[index], element[0]):
                index += 1
            n_elements, is_missing = n_elements + index, index < count
        element += 1
    count_work(problem.out, depth, 0, n_elements)
    return is_missing


@inlined
def _has(state: Lcm, row: int, item: int) -> bool:
    """Whether a row holds `item`, given that it holds a larger one."""
    if row >= state.first_long:
        word = state.matrix[(row - state.first_long) * state.width + (item >> 6)]
        return word >> (item & 63) & 1 != 0
    element = first_element(state.problem, row)
    while element[0] < item:
        element += 1
    return element[0] == item


@kernel
def _fill_matrix(state: Lcm) -> None:
    """Store as many rows as bits as the memory limit allows, starting with the longest."""
    problem = state.problem
    state.width = width = (problem.n_items + 63) >> 6
    n_long = min(
        problem.n_rows, _MATRIX_WORDS_PER_ELEMENT * problem.offsets[problem.n_rows] // width
    )
    state.first_long, state.matrix = problem.n_rows - n_long, alloc64(problem.arena, n_long * width)
    clear(state.matrix, n_long * width)
    for row in range(state.first_long, problem.n_rows):
        words, items = state.matrix + (row - state.first_long) * width, first_element(problem, row)
        for index in range(row_length(problem, row)):
            words[items[index] >> 6] |= 1 << (items[index] & 63)
