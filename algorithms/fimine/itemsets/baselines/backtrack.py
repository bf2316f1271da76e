"""Backtracking, which reports P and then visits each frequent P ∪ e with e above P's tail.

Every frequent itemset is visited exactly once, and the closed and maximal ones are filtered from
them. The three values of `counting` are the steps by which Uno's lecture leads up to LCM. For one
itemset P, they read:

    scan        the entire database, for each e
    intersect   |Occ(P)| + |Occ({e})| row numbers, for each e (down-projection)
    deliver     the elements above the tail in the rows of Occ(P), once for all e

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> found = find_itemsets(rows, 3, miner="backtrack", counting="deliver")
>>> found.count_by_length()
{1: 4, 2: 5, 3: 2}
>>> [work.nodes for work in found.work()]  # the root, and a call for each frequent itemset
[1, 4, 5, 2]
"""

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.common.occurrences import (
    Buckets,
    ItemCounts,
    bucket,
    clear_bucket,
    deliver,
    is_maximal,
    preserves_prefix,
)
from fimine.itemsets.baselines.common.problem import END, Problem, add_item, first_element
from fimine.itemsets.task_numbers import ALL, CLOSED
from fimine.native.arena import alloc32, release
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit

SCAN, INTERSECT, DELIVER = range(3)
_COUNTING = {"scan": SCAN, "intersect": INTERSECT, "deliver": DELIVER}


class Backtrack(Struct):
    problem: Problem
    counting: int
    buckets: Buckets  # Occ({e}) for `intersect`; Occ(P ∪ e) for `deliver`
    counts: ItemCounts


def search(
    data: Transactions, min_support: int, task: str, pool: WorkerPool, counting: str
) -> None:
    problem = Problem(data, min_support, task, pool)
    buckets, counts = Buckets(problem.frequencies), ItemCounts(problem.n_items)
    _start(Backtrack(problem=problem, counting=_COUNTING[counting], buckets=buckets, counts=counts))


@entry("backtrack")
def _start(state: Backtrack) -> None:
    problem = state.problem
    if state.counting == INTERSECT:
        frequent_items = alloc32(problem.arena, problem.n_items)
        deliver(problem, state.buckets, problem.every_row, problem.n_rows, END, frequent_items, 0)
    _backtrack(state, problem.every_row, problem.n_rows, END, 0)


@kernel
def _backtrack(state: Backtrack, occurrences: Int32s, support: int, tail: int, depth: int) -> None:
    problem, mark = state.problem, state.problem.arena.top
    length = problem.n_common + depth
    max_child_support = 0  # the highest support of a frequent P ∪ e
    count_work(problem.out, depth, 1, 0)

    if depth == problem.max_depth:
        pass  # longer itemsets are not wanted
    elif state.counting == DELIVER:
        frequent_items = alloc32(problem.arena, problem.n_items - tail)
        n_frequent = deliver(
            problem, state.buckets, occurrences, support, tail, frequent_items, depth
        )
        for index in range(n_frequent - 1, -1, -1):
            item = frequent_items[index]
            add_item(problem, length, item)
            found, frequency = bucket(state.buckets, item)
            _backtrack(state, found, frequency, item, depth + 1)
            clear_bucket(state.buckets, item)
            max_child_support = max(max_child_support, frequency)
    else:
        found = alloc32(problem.arena, support)
        for item in range(tail + 1, problem.n_items):
            add_item(problem, length, item)
            if state.counting == SCAN:
                frequency = _scan(problem, found, depth)
            else:
                frequency = _intersect(state, occurrences, support, item, found, depth)
            if frequency >= problem.min_support:
                _backtrack(state, found, frequency, item, depth + 1)
                max_child_support = max(max_child_support, frequency)

    if depth and _is_result(state, occurrences, support, tail, max_child_support, depth):
        emit(problem.out, length, support)
    release(problem.arena, mark)


@inlined
def _scan(problem: Problem, found: Int32s, depth: int) -> int:
    """List in `found` the rows that hold P ∪ e, the current itemset; return how many."""
    wanted = problem.itemset + problem.n_common
    frequency = n_elements = 0
    for row in range(problem.n_rows):
        start = element = first_element(problem, row)
        n_matched = 0
        while n_matched <= depth and END < element[0] <= wanted[n_matched]:
            n_matched += element[0] == wanted[n_matched]
            element += 1
        found[frequency] = row
        frequency += n_matched > depth
        n_elements += element - start + 1
    count_work(problem.out, depth, 0, n_elements)
    return frequency


@inlined
def _intersect(
    state: Backtrack, occurrences: Int32s, support: int, item: int, found: Int32s, depth: int
) -> int:
    """Write Occ(P) ∩ Occ({item}) to `found` by merging the two lists, and return its size."""
    column, size = bucket(state.buckets, item)
    frequency = here = there = 0
    while here < support and there < size:
        row, other = occurrences[here], column[there]
        found[frequency] = row
        frequency += row == other
        here += row <= other
        there += other <= row
    count_work(state.problem.out, depth, 0, here + there)
    return frequency


@inlined
def _is_result(
    state: Backtrack,
    occurrences: Int32s,
    support: int,
    tail: int,
    max_child_support: int,
    depth: int,
) -> bool:
    """Whether the frequent itemset P is a result of the task.

    `max_child_support` decides for the items above the tail, so only those below it are checked.
    """
    problem, length = state.problem, state.problem.n_common + depth
    if problem.task == ALL:
        return True
    if problem.task == CLOSED:
        return max_child_support < support and preserves_prefix(
            problem, occurrences, support, tail, length, depth
        )
    return max_child_support == 0 and is_maximal(
        problem, state.counts, occurrences, support, length, depth
    )
