"""LCM as Uno, Asai, Arimura and Uchida first described it, for FIMI'03.

K[i] is the closure of K ∪ i. It is a child of the closed itemset K if i is above K's tail and
the closure gains no item below i. Walking from parents to children finds each closed itemset
once, with nothing stored (LCMclosed). LCMmax reports those that have no frequent extension.
LCMfreq drops the check on the prefix, and lets the items of a closure be free.

Occurrences come by deliver with the rightmost sweep, or as diffsets, whose search is `eclat`'s
with the items in their fixed order. No conditional database is ever reduced, and there is no
bounding for maximal itemsets: the paper blames its losses on these two.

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
    deliver,
    empty,
    is_maximal,
    preserves_prefix,
    weigh,
)
from fimine.itemsets.baselines.common.problem import (
    ALL,
    END,
    MAXIMAL,
    Problem,
    add,
    add_implied,
    first_cell,
    holds,
    row_length,
)
from fimine.itemsets.baselines.eclat import SEEN, Eclat, descend, gather
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit

DELIVER, DIFFSETS, HYBRID = range(3)
_OCCURRENCES = {"deliver": DELIVER, "diffsets": DIFFSETS, "hybrid": HYBRID}
_MATRIX_WORDS_PER_CELL = 2  # the matrix may take four times the memory of the rows


class Lcm(Struct):
    problem: Problem
    occurrences: int
    buckets: Buckets
    vertical: Eclat
    use_matrix: bool
    matrix: Int64s  # the partial adjacency matrix: `width` words for each row from `first_long`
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
    if checks_prefix:  # then the first of any occurrences is the shortest, the paper's T*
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
    """Close the current itemset, whose prefix is known to be preserved; report it and go on."""
    problem, buckets, mark = state.problem, state.buckets, state.problem.arena.top
    jump = alloc32(problem.arena, problem.n_items - tail)
    n_children = n_delivered = 0
    for index in range(deliver(problem, buckets, occurrences, count, tail, jump, depth)):
        item = jump[index]
        rows, size = bucket(buckets, item)
        if size < count:
            jump[n_children] = item
            n_children, n_delivered = n_children + 1, n_delivered + size
            continue
        if not holds(problem, length, item):
            length = add_implied(problem, length, item)
        empty(buckets, item)

    if (
        state.occurrences == HYBRID
        and depth > 0
        and n_children * count - n_delivered < n_delivered
        and _try_diffsets(state, occurrences, count, support, tail, length, depth)
    ):
        for index in range(n_children):
            empty(buckets, jump[index])
        release(problem.arena, mark)
        return

    count_work(problem.out, depth, 1, 0)
    if depth and (
        problem.task != MAXIMAL
        or (
            n_children == 0
            and is_maximal(problem, state.vertical.census, occurrences, count, length, depth)
        )
    ):
        emit(problem.out, length, support)
    for index in range(n_children - 1, -1, -1):  # the rightmost sweep
        item = jump[index]
        rows, size = bucket(buckets, item)
        grown = add(problem, length, item)
        if depth == problem.deepest:
            pass  # longer itemsets are not wanted
        elif state.occurrences == DIFFSETS:
            _try_diffsets(state, rows, size, weigh(problem, rows, size), item, grown, depth + 1)
        elif problem.task == ALL or _is_child(state, rows, size, item, grown, depth):
            _lcm(state, rows, size, weigh(problem, rows, size), item, grown, depth + 1)
        empty(buckets, item)
    release(problem.arena, mark)


@kernel
def _try_diffsets(
    state: Lcm, occurrences: Int32s, count: int, support: int, tail: int, length: int, depth: int
) -> bool:
    """Search from the current itemset down with diffsets, unless the hybrid finds them too long.

    The hybrid's first estimate knows only the items above the tail. The checks need the others.
    """
    arena, mark = state.problem.arena, state.problem.arena.top
    length = gather(state.vertical, occurrences, count, support, tail, length, depth)
    family, n_present = state.vertical.family, 0
    for position in range(family.size):
        n_present += member(family, position)[1]
    cheaper = family.size * support - n_present < n_present
    chosen = cheaper or state.occurrences == DIFFSETS
    if chosen and length != SEEN:
        descend(state.vertical, occurrences, count, support, tail, length, depth)
    release(arena, mark)
    return chosen


@inlined
def _is_child(
    state: Lcm, occurrences: Int32s, count: int, tail: int, length: int, depth: int
) -> bool:
    """The closedness check: each item below the tail that is new must be lacked by some row."""
    problem = state.problem
    if not state.use_matrix:
        return preserves_prefix(problem, occurrences, count, tail, length, depth)
    cell, n_cells, lacked = first_cell(problem, occurrences[0]), 0, True
    while lacked and cell[0] < tail:
        if not holds(problem, length, cell[0]):
            index = 1
            while index < count and _has(state, occurrences[index], cell[0]):
                index += 1
            n_cells, lacked = n_cells + index, index < count
        cell += 1
    count_work(problem.out, depth, 0, n_cells)
    return lacked


@inlined
def _has(state: Lcm, row: int, item: int) -> bool:
    """Whether a row holds `item`, given that it holds a larger one."""
    if row >= state.first_long:
        word = state.matrix[(row - state.first_long) * state.width + (item >> 6)]
        return word >> (item & 63) & 1 != 0
    cell = first_cell(state.problem, row)
    while cell[0] < item:
        cell += 1
    return cell[0] == item


@kernel
def _fill_matrix(state: Lcm) -> None:
    """Give as many rows their bits as there is room for, from the longest down."""
    problem = state.problem
    state.width = width = (problem.n_items + 63) >> 6
    n_long = min(problem.n_rows, _MATRIX_WORDS_PER_CELL * problem.offsets[problem.n_rows] // width)
    state.first_long, state.matrix = problem.n_rows - n_long, alloc64(problem.arena, n_long * width)
    clear(state.matrix, n_long * width)
    for row in range(state.first_long, problem.n_rows):
        words, items = state.matrix + (row - state.first_long) * width, first_cell(problem, row)
        for index in range(row_length(problem, row)):
            words[items[index] >> 6] |= 1 << (items[index] & 63)
