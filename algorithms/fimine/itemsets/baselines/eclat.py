"""Eclat, a depth-first search that keeps the occurrences of each extension as a bitset.

The support of P ∪ x ∪ y is the popcount of an AND. With `diffsets`, it is the support of P ∪ x
minus the rows in the difference of two lists, as in Zaki's dEclat. The rarest extension is taken
first.

Closed itemsets are found as in DCI-Closed, without storing any. A later extension that does not
lower the support joins the closure, and an earlier one shows that the branch is a duplicate. For
maximal itemsets the search also looks ahead, as MAFIA does, to the itemset that has all the
candidates. With `project`, which also comes from DCI-Closed, the bitsets below a first item have
bits only for the rows that hold that item.

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> sorted((sorted(items), n) for items, n in find_itemsets(rows, 3, "closed", "eclat"))
[([1, 7, 9], 3), ([2], 5), ([2, 7, 9], 3), ([7, 9], 4)]
"""

import numpy as np

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.common.covers import (
    EquivalenceClass,
    add_member,
    fill_bitsets,
    intersect,
    member,
    new_class,
    subtract,
    turn_into_diffsets,
)
from fimine.itemsets.baselines.common.occurrences import (
    Buckets,
    ItemCounts,
    bucket,
    count_items,
    deliver,
    reset_counts,
)
from fimine.itemsets.baselines.common.problem import END, Problem, add_item, add_perfect_item
from fimine.itemsets.baselines.common.sorting import sort
from fimine.itemsets.task_numbers import ALL, MAXIMAL
from fimine.native.arena import alloc32, release
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit

# This is returned in place of a length if the closure gains an item of an earlier branch.
DUPLICATE = -1


class Eclat(Struct):
    problem: Problem
    diffsets: bool
    plain: bool  # whether to keep the items in their order, and not to look ahead
    counts: ItemCounts
    # This is each row's weight, or 0 while the row is in the diffset that is being subtracted.
    remaining_weights: Int32s
    extensions: EquivalenceClass  # the class that `find_extensions` made last

    def __init__(self, problem: Problem, diffsets: bool, plain: bool = False) -> None:
        super().__init__(
            problem=problem,
            diffsets=diffsets,
            plain=plain,
            counts=ItemCounts(problem.n_items),
            remaining_weights=np.array(problem.weights),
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
        find_extensions(state, rows, n_rows, n_rows, END, problem.n_common, 0)
        descend(state, rows, n_rows, n_rows, END, problem.n_common, 0)
        return
    count_work(problem.out, 0, 1, 0)
    deliver(problem, columns, rows, n_rows, END, alloc32(arena, problem.n_items), 0)
    for item in range(problem.n_items):
        mark = arena.top
        occurrences, support = bucket(columns, item)
        length = add_item(problem, problem.n_common, item)
        length = find_extensions(state, occurrences, support, support, item, length, 1)
        if length != DUPLICATE:
            descend(state, occurrences, support, support, item, length, 1)
        release(arena, mark)


@kernel
def find_extensions(
    state: Eclat, occurrences: Int32s, count: int, support: int, tail: int, length: int, depth: int
) -> int:
    """Find the equivalence class of the current itemset by counting the items in its rows.

    Return the length of the itemset's closure, or DUPLICATE.
    """
    problem, counts = state.problem, state.counts
    count_items(
        problem, counts, occurrences, count, _last_ignored_item(problem, tail), length, depth
    )
    sort(counts.items, counts.n_items)
    state.extensions = extensions = new_class(problem.arena, state.extensions, counts.n_items)
    for index in range(counts.n_items):
        item = counts.items[index]
        if counts.supports[item] < support:
            add_member(extensions, item, counts.supports[item], 0, True)
            extensions.n_excluded += item < tail
        elif item > tail:
            length = add_perfect_item(problem, length, item)
        else:
            length = DUPLICATE
            break
    reset_counts(counts)
    return length


@kernel
def descend(
    state: Eclat, occurrences: Int32s, count: int, support: int, tail: int, length: int, depth: int
) -> None:
    """Make the covers of the class that `find_extensions` has just found, and search from there."""
    problem, extensions = state.problem, state.extensions
    if extensions.n_excluded < extensions.size:
        last_ignored = _last_ignored_item(problem, tail)
        fill_bitsets(problem, extensions, state.counts, occurrences, count, last_ignored, depth)
        if state.diffsets:
            turn_into_diffsets(problem, extensions, occurrences, count, depth)
    _eclat(state, extensions, support, length, depth)


@inlined
def _last_ignored_item(problem: Problem, tail: int) -> int:
    """The last of the items that do not matter below an itemset with this tail."""
    return tail if problem.task == ALL else END


@kernel
def _eclat(
    state: Eclat, extensions: EquivalenceClass, support: int, length: int, depth: int
) -> bool:
    """Report the current itemset P and those below it.

    Return whether P together with all its candidates was found to be frequent.
    """
    problem, arena, first = state.problem, state.problem.arena, extensions.n_excluded
    count_work(problem.out, depth, 1, 0)
    if depth and (problem.task != MAXIMAL or extensions.size == 0):
        emit(problem.out, length, support)
    if first == extensions.size:
        return True
    if depth == problem.max_depth:
        return False
    if not state.plain:
        sort(extensions.members + first, extensions.size - first)

    mark = arena.top
    child = new_class(arena, extensions, extensions.size)
    child.covers = alloc32(arena, extensions.starts[extensions.size])
    is_all_frequent = False
    for position in range(first, extensions.size):
        new_length = _extend(state, extensions, position, child, length, depth)
        if new_length == DUPLICATE:
            continue
        n_left = new_length - length + child.size - child.n_excluded
        frequent = _eclat(state, child, extensions.members[position] >> 32, new_length, depth + 1)
        looks_ahead = problem.task == MAXIMAL and not state.plain
        if looks_ahead and frequent and n_left == extensions.size - position:
            is_all_frequent = position == first
            break  # the later branches hold only subsets of a frequent itemset
    release(arena, mark)
    return is_all_frequent


@inlined
def _extend(
    state: Eclat,
    extensions: EquivalenceClass,
    position: int,
    child: EquivalenceClass,
    length: int,
    depth: int,
) -> int:
    """Add the member at `position` to P, and make `child` the class of the new itemset.

    Return the length of its closure, or DUPLICATE.
    """
    problem = state.problem
    remaining_weights = state.remaining_weights
    min_support = state.problem.min_support
    item, support, cover, size = member(extensions, position)
    length = add_item(problem, length, item)
    child.size = child.n_excluded = n_elements = 0
    if state.diffsets:
        for index in range(size):
            remaining_weights[cover[index]] = 0

    for other in range(position + 1 if problem.task == ALL else 0, extensions.size):
        if other == position:
            child.n_excluded = child.size
            continue
        other_item, _, other_cover, other_size = member(extensions, other)
        target = child.covers + child.starts[child.size]
        if state.diffsets:
            pair_size, lost_weight = subtract(target, other_cover, other_size, remaining_weights)
            pair_support = support - lost_weight
        else:
            pair_size, pair_support = size, intersect(target, cover, other_cover, size)
        n_elements += other_size
        if pair_support < support:
            add_member(child, other_item, pair_support, pair_size, pair_support >= min_support)
        elif other > position:
            length = add_perfect_item(problem, length, other_item)
        else:
            length = DUPLICATE
            break

    if state.diffsets:
        for index in range(size):
            remaining_weights[cover[index]] = problem.weights[cover[index]]
    count_work(problem.out, depth, 0, n_elements + 2 * size if state.diffsets else n_elements >> 1)
    return length
