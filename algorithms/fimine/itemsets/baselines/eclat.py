"""Eclat: a depth-first search that keeps each extension's occurrences as a bitset.

The support of P ∪ x ∪ y is the popcount of an AND. With `diffsets` it is that of P ∪ x, less the
rows in a difference of two lists (Zaki's dEclat). Extensions are taken rarest first.

Closed itemsets are found as by DCI-Closed, with nothing stored: a later extension that costs no
support joins the closure, and an earlier one shows that the branch has been seen. For maximal
ones the search also looks ahead, as MAFIA does, to the itemset with all its candidates. With
`project`, also from DCI-Closed, the bitsets below a first item span only that item's rows.

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> sorted((sorted(items), n) for items, n in find_itemsets(rows, 3, "closed", "eclat"))
[([1, 7, 9], 3), ([2], 5), ([2, 7, 9], 3), ([7, 9], 4)]
"""

import numpy as np

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.common.covers import (
    Family,
    enrol,
    fill_bitsets,
    intersect,
    member,
    new_family,
    subtract,
    turn_into_diffsets,
)
from fimine.itemsets.baselines.common.occurrences import (
    Buckets,
    Census,
    bucket,
    deliver,
    forget,
    take_census,
)
from fimine.itemsets.baselines.common.problem import ALL, END, MAXIMAL, Problem, add, add_implied
from fimine.itemsets.baselines.common.sorting import sort
from fimine.native.arena import alloc32, release
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit

SEEN = -1  # in place of a length: the closure gains an item of an earlier branch


class Eclat(Struct):
    problem: Problem
    diffsets: bool
    plain: bool  # keep the items' order, and do not look ahead
    census: Census
    alive: Int32s  # each row's weight; 0 while it is in the diffset that is being subtracted
    family: Family  # the one that `gather` made last

    def __init__(self, problem: Problem, diffsets: bool, plain: bool = False) -> None:
        super().__init__(
            problem=problem,
            diffsets=diffsets,
            plain=plain,
            census=Census(problem.n_items),
            alive=np.array(problem.weights),
        )


def search(
    data: Transactions, min_support: int, task: str, pool: WorkerPool, diffsets: bool, project: bool
) -> None:
    problem = Problem(data, min_support, task, pool)
    _start(Eclat(problem, diffsets), Buckets(problem.frequencies), int(project))


@entry("eclat")
def _start(state: Eclat, columns: Buckets, project: int) -> None:
    problem, arena = state.problem, state.problem.arena
    rows, n_rows = problem.every_row, problem.n_rows
    if not project:
        gather(state, rows, n_rows, n_rows, END, problem.n_common, 0)
        descend(state, rows, n_rows, n_rows, END, problem.n_common, 0)
        return
    count_work(problem.out, 0, 1, 0)
    deliver(problem, columns, rows, n_rows, END, alloc32(arena, problem.n_items), 0)
    for item in range(problem.n_items):
        mark = arena.top
        occurrences, support = bucket(columns, item)
        length = add(problem, problem.n_common, item)
        length = gather(state, occurrences, support, support, item, length, 1)
        if length != SEEN:
            descend(state, occurrences, support, support, item, length, 1)
        release(arena, mark)


@kernel
def gather(
    state: Eclat, occurrences: Int32s, count: int, support: int, tail: int, length: int, depth: int
) -> int:
    """Find the current itemset's family in its rows. Return its closure's length, or SEEN."""
    problem, census = state.problem, state.census
    take_census(problem, census, occurrences, count, _floor(problem, tail), length, depth)
    sort(census.items, census.n_items)
    state.family = family = new_family(problem.arena, state.family, census.n_items)
    for index in range(census.n_items):
        item = census.items[index]
        if census.supports[item] < support:
            enrol(family, item, census.supports[item], 0, True)
            family.n_excluded += item < tail
        elif item > tail:
            length = add_implied(problem, length, item)
        else:
            length = SEEN
            break
    forget(census)
    return length


@kernel
def descend(
    state: Eclat, occurrences: Int32s, count: int, support: int, tail: int, length: int, depth: int
) -> None:
    """Make the covers of the family that was just gathered, and search from there."""
    problem, family = state.problem, state.family
    if family.n_excluded < family.size:
        floor = _floor(problem, tail)
        fill_bitsets(problem, family, state.census, occurrences, count, floor, depth)
        if state.diffsets:
            turn_into_diffsets(problem, family, occurrences, count, depth)
    _eclat(state, family, support, length, depth)


@inlined
def _floor(problem: Problem, tail: int) -> int:
    """The items up to this one are of no use below an itemset with this tail."""
    return tail if problem.task == ALL else END


@kernel
def _eclat(state: Eclat, family: Family, support: int, length: int, depth: int) -> bool:
    """Report the current itemset P and those below it.

    Return whether P with all its candidates was seen to be frequent.
    """
    problem, arena, first = state.problem, state.problem.arena, family.n_excluded
    count_work(problem.out, depth, 1, 0)
    if depth and (problem.task != MAXIMAL or family.size == 0):
        emit(problem.out, length, support)
    if first == family.size:
        return True
    if depth == problem.deepest:
        return False
    if not state.plain:
        sort(family.members + first, family.size - first)

    mark = arena.top
    child = new_family(arena, family, family.size)
    child.cells = alloc32(arena, family.starts[family.size])
    whole = False
    for position in range(first, family.size):
        grown = _extend(state, family, position, child, length, depth)
        if grown == SEEN:
            continue
        n_left = grown - length + child.size - child.n_excluded
        frequent = _eclat(state, child, family.members[position] >> 32, grown, depth + 1)
        bounded = problem.task == MAXIMAL and not state.plain
        if bounded and frequent and n_left == family.size - position:
            whole = position == first
            break  # the later branches hold only subsets of a frequent itemset
    release(arena, mark)
    return whole


@inlined
def _extend(
    state: Eclat, family: Family, position: int, child: Family, length: int, depth: int
) -> int:
    """Add the member at `position` to P, and make `child` the family of that.

    Return the length of its closure, or SEEN.
    """
    problem, alive, min_support = state.problem, state.alive, state.problem.min_support
    item, support, cover, size = member(family, position)
    length = add(problem, length, item)
    child.size = child.n_excluded = n_cells = 0
    if state.diffsets:
        for index in range(size):
            alive[cover[index]] = 0

    for other in range(position + 1 if problem.task == ALL else 0, family.size):
        if other == position:
            child.n_excluded = child.size
            continue
        other_item, _, other_cover, other_size = member(family, other)
        target = child.cells + child.starts[child.size]
        if state.diffsets:
            joint_size, lost = subtract(target, other_cover, other_size, alive)
            joint = support - lost
        else:
            joint_size, joint = size, intersect(target, cover, other_cover, size)
        n_cells += other_size
        if joint < support:
            enrol(child, other_item, joint, joint_size, joint >= min_support)
        elif other > position:
            length = add_implied(problem, length, other_item)
        else:
            length = SEEN
            break

    if state.diffsets:
        for index in range(size):
            alive[cover[index]] = problem.weights[cover[index]]
    count_work(problem.out, depth, 0, n_cells + 2 * size if state.diffsets else n_cells >> 1)
    return length
