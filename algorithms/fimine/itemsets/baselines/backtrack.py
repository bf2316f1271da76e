"""Backtracking: report P, then go on to each frequent P ∪ e with e above P's tail.

Every frequent itemset is visited, once; closed and maximal ones are filtered out of them. The
three ways of `counting` are the lecture's steps towards LCM. For one P they cost:

    scan        the whole database, for each e
    intersect   |Occ(P)| + |Occ({e})|, for each e (down-projection)
    deliver     the cells above the tail in Occ(P), for all e at once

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
    Census,
    bucket,
    deliver,
    empty,
    is_maximal,
    preserves_prefix,
)
from fimine.itemsets.baselines.common.problem import ALL, CLOSED, END, Problem, add, first_cell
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
    census: Census


def search(
    data: Transactions, min_support: int, task: str, pool: WorkerPool, counting: str
) -> None:
    problem = Problem(data, min_support, task, pool)
    buckets, census = Buckets(problem.frequencies), Census(problem.n_items)
    _start(Backtrack(problem=problem, counting=_COUNTING[counting], buckets=buckets, census=census))


@entry("backtrack")
def _start(state: Backtrack) -> None:
    problem = state.problem
    if state.counting == INTERSECT:
        jump = alloc32(problem.arena, problem.n_items)
        deliver(problem, state.buckets, problem.every_row, problem.n_rows, END, jump, 0)
    _backtrack(state, problem.every_row, problem.n_rows, END, 0)


@kernel
def _backtrack(state: Backtrack, occurrences: Int32s, support: int, tail: int, depth: int) -> None:
    problem, mark = state.problem, state.problem.arena.top
    length = problem.n_common + depth
    best = 0  # the highest support of a frequent P ∪ e
    count_work(problem.out, depth, 1, 0)

    if depth == problem.deepest:
        pass  # longer itemsets are not wanted
    elif state.counting == DELIVER:
        jump = alloc32(problem.arena, problem.n_items - tail)
        n_frequent = deliver(problem, state.buckets, occurrences, support, tail, jump, depth)
        for index in range(n_frequent - 1, -1, -1):
            item = jump[index]
            add(problem, length, item)
            found, frequency = bucket(state.buckets, item)
            _backtrack(state, found, frequency, item, depth + 1)
            empty(state.buckets, item)
            best = max(best, frequency)
    else:
        found = alloc32(problem.arena, support)
        for item in range(tail + 1, problem.n_items):
            add(problem, length, item)
            if state.counting == SCAN:
                frequency = _scan(problem, found, depth)
            else:
                frequency = _intersect(state, occurrences, support, item, found, depth)
            if frequency >= problem.min_support:
                _backtrack(state, found, frequency, item, depth + 1)
                best = max(best, frequency)

    if depth and _is_wanted(state, occurrences, support, tail, best, depth):
        emit(problem.out, length, support)
    release(problem.arena, mark)


@inlined
def _scan(problem: Problem, found: Int32s, depth: int) -> int:
    """List in `found` the rows that hold P ∪ e, the current itemset; return how many."""
    wanted = problem.itemset + problem.n_common
    frequency = n_cells = 0
    for row in range(problem.n_rows):
        start = cell = first_cell(problem, row)
        n_matched = 0
        while n_matched <= depth and END < cell[0] <= wanted[n_matched]:
            n_matched += cell[0] == wanted[n_matched]
            cell += 1
        found[frequency] = row
        frequency += n_matched > depth
        n_cells += cell - start + 1
    count_work(problem.out, depth, 0, n_cells)
    return frequency


@inlined
def _intersect(
    state: Backtrack, occurrences: Int32s, support: int, item: int, found: Int32s, depth: int
) -> int:
    """List in `found` Occ(P) ∩ Occ({item}), by tracing both at once; return its size."""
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
def _is_wanted(
    state: Backtrack, occurrences: Int32s, support: int, tail: int, best: int, depth: int
) -> bool:
    """The filter. `best` answers for the items above the tail, which leaves those below it."""
    problem, length = state.problem, state.problem.n_common + depth
    if problem.task == ALL:
        return True
    if problem.task == CLOSED:
        return best < support and preserves_prefix(
            problem, occurrences, support, tail, length, depth
        )
    return best == 0 and is_maximal(problem, state.census, occurrences, support, length, depth)
