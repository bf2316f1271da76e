"""AFOPT's depth-first search over conditional databases."""

import numpy as np

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.afopt.buckets import MAX_BUCKET_ITEMS, count_subsets, has_superset
from fimine.itemsets.baselines.afopt.closed_itemsets import (
    ClosedItemsets,
    has_equal_superset,
    store_closed,
)
from fimine.itemsets.baselines.afopt.forest import (
    DROPPED,
    LOW_HALF,
    NO_NODE,
    RANK,
    THROUGH,
    VISIT_WORDS,
    Forest,
    has_full_path,
    insert,
    insert_visited,
    new_forest,
    push_right,
    sort_and_insert,
    support_in,
    tally_of_row,
    traverse,
)
from fimine.itemsets.baselines.common.problem import (
    Problem,
    add_item,
    add_perfect_item,
    first_element,
    row_length,
)
from fimine.itemsets.baselines.common.sorting import sort
from fimine.itemsets.task_numbers import ALL, CLOSED, MAXIMAL
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.bits import lowest_bit
from fimine.native.heap import Heap
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear
from fimine.native.structs import Struct, struct_at
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import ResultGroup, count_work, emit, emit_group

# A database is dense if it has few items, or if the average item is in a tenth of its rows.
_FEW_ITEMS = 20
_DENSE_ONE_IN = 10
_BUCKETS_PER_NODE = 16  # a table larger than this costs more than the search that it replaces


class Branch(Struct):
    """An itemset P on the current path of the search, with its conditional database."""

    parent: "Branch"
    depth: int
    length: int  # the length of P
    n_ranks: int  # the number of items that may be added
    items: Int32s  # for each rank, its item
    ranks: Int32s  # for each of those items, its rank
    tallies: Int64s  # for each rank, the tally of P with that item
    rows: Forest
    maximal: Forest  # the maximal itemsets found so far that hold P, restricted to those items
    closed_node: int  # P's node among the stored closed itemsets


class Afopt(Struct):
    problem: Problem
    closed: ClosedItemsets
    group: ResultGroup
    # Both are indexed by the ranks of the parent branch. Between uses they are 0 and DROPPED.
    tallies: Int64s
    new_ranks: Int32s


_BRANCH_WORDS = Branch.n_words


def search(data: Transactions, min_support: int, task: str, pool: WorkerPool) -> None:
    problem = Problem(data, min_support, task, pool)
    state = Afopt(
        problem=problem,
        closed=ClosedItemsets(),
        group=ResultGroup(),
        tallies=np.zeros(problem.n_items, np.int64),
        new_ranks=np.full(problem.n_items, DROPPED, np.int32),
    )
    _start(state, Branch(rows=Forest(heap=Heap(2 * (data.longest + 1)))))


@entry("afopt")
def _start(state: Afopt, root: Branch) -> None:
    problem = state.problem
    root.length, root.n_ranks = problem.n_common, problem.n_items
    root.items = root.ranks = problem.every_item
    root.tallies = alloc64(problem.arena, root.n_ranks)
    clear(root.tallies, root.n_ranks)
    for row in range(problem.n_rows):
        items, tally = first_element(problem, row), tally_of_row(row)
        for index in range(row_length(problem, row)):
            root.tallies[items[index]] += tally

    _make_forests(problem, root, root.rows, problem.n_rows)
    for row in range(problem.n_rows):
        length = row_length(problem, row)
        if length:
            insert(root.rows, first_element(problem, row), length, tally_of_row(row))
        count_work(problem.out, 0, 0, length)
    count_work(problem.out, 0, 1, 0)
    _grow(state, root)


@kernel
def _make_forests(problem: Problem, branch: Branch, prototype: Forest, support: int) -> None:
    arena, n_ranks, n_elements = problem.arena, branch.n_ranks, 0
    for rank in range(n_ranks):
        n_elements += support_in(branch.tallies[rank])
    is_dense = n_ranks <= _FEW_ITEMS or n_elements * _DENSE_ONE_IN >= n_ranks * support
    branch.rows = new_forest(arena, prototype, 2 * branch.depth, n_ranks, is_dense)
    if problem.task == MAXIMAL:
        branch.maximal = new_forest(arena, prototype, 2 * branch.depth + 1, n_ranks, is_dense)


@kernel
def _grow(state: Afopt, branch: Branch) -> None:
    """Report the itemsets below P."""
    problem, arena, task = state.problem, state.problem.arena, state.problem.task
    for rank in range(branch.n_ranks):
        if task == MAXIMAL and has_full_path(branch.maximal, rank):
            break  # the remaining branches hold only subsets of a frequent itemset
        length = add_item(problem, branch.length, branch.items[rank])
        tally = branch.tallies[rank]
        if task != CLOSED or not has_equal_superset(problem, state.closed, length, tally):
            mark = arena.top
            below: Branch = struct_at(alloc64(arena, _BRANCH_WORDS), branch)
            below.parent, below.depth, below.length = branch, branch.depth + 1, length
            if _visit(state, below, rank):
                _grow(state, below)
            release(arena, mark)
        push_right(branch.rows, rank)
        if task == MAXIMAL:
            push_right(branch.maximal, rank)


@kernel
def _visit(state: Afopt, branch: Branch, rank: int) -> bool:
    """Report P, which adds the item of this rank to its parent, and make its database.

    Return whether that database still has to be searched.
    """
    problem, parent = state.problem, branch.parent
    tally = parent.tallies[rank]
    visits, n_visits = traverse(problem.arena, parent.rows, rank)
    count_work(problem.out, branch.depth, 1, n_visits)
    _rank_items(state, branch, visits, n_visits, support_in(tally))
    if problem.task != MAXIMAL or (branch.n_ranks == 0 and parent.maximal.heads[rank] == NO_NODE):
        branch.closed_node = _report(state, parent, parent, branch.length, tally)
    if branch.n_ranks == 0 or branch.depth == problem.max_depth:
        return False

    for new_rank in range(branch.n_ranks):
        state.new_ranks[parent.ranks[branch.items[new_rank]]] = new_rank
    if (
        branch.n_ranks <= min(MAX_BUCKET_ITEMS, problem.max_depth - branch.depth)
        and 1 << branch.n_ranks <= _BUCKETS_PER_NODE * n_visits
    ):
        _report_buckets(state, branch, rank, visits, n_visits)
        is_unfinished = False
    else:
        is_unfinished = _project(state, branch, rank, visits, n_visits)
    for new_rank in range(branch.n_ranks):
        state.new_ranks[parent.ranks[branch.items[new_rank]]] = DROPPED
    return is_unfinished


@inlined
def _rank_items(state: Afopt, branch: Branch, visits: Int64s, n_visits: int, support: int) -> None:
    """Count the visited items. Add those in every row to P, and rank the other frequent ones."""
    problem, arena, tallies = state.problem, state.problem.arena, state.tallies
    old_items, keys, n_touched = branch.parent.items, alloc64(arena, n_visits + 1), 0
    for index in range(n_visits):
        visit = visits + VISIT_WORDS * index
        keys[n_touched] = old_rank = visit[RANK]
        n_touched += tallies[old_rank] == 0
        tallies[old_rank] += visit[THROUGH]

    n_ranks = 0
    for index in range(n_touched):
        old_rank = keys[index]
        item_support = support_in(tallies[old_rank])
        if problem.min_support <= item_support < support:
            keys[n_ranks] = item_support << 32 | old_rank
            n_ranks += 1
            continue
        if item_support == support:
            branch.length = add_perfect_item(problem, branch.length, old_items[old_rank])
        tallies[old_rank] = 0
    sort(keys, n_ranks)

    branch.n_ranks, branch.items = n_ranks, alloc32(arena, n_ranks)
    branch.ranks, branch.tallies = alloc32(arena, problem.n_items), alloc64(arena, n_ranks)
    for rank in range(n_ranks):
        old_rank = keys[rank] & LOW_HALF
        branch.items[rank], branch.ranks[old_items[old_rank]] = old_items[old_rank], rank
        branch.tallies[rank], tallies[old_rank] = tallies[old_rank], 0


@inlined
def _project(state: Afopt, branch: Branch, rank: int, visits: Int64s, n_visits: int) -> bool:
    """Build the forests of P. Return False if it turns out that they can hold no result."""
    problem, arena, parent = state.problem, state.problem.arena, branch.parent
    _make_forests(problem, branch, parent.rows, support_in(parent.tallies[rank]))
    if problem.task == MAXIMAL:
        stored, n_stored = traverse(arena, parent.maximal, rank)
        count_work(problem.out, branch.depth, 0, n_stored)
        insert_visited(arena, branch.maximal, stored, n_stored, state.new_ranks)
        if has_full_path(branch.maximal, 0):
            return False
    insert_visited(arena, branch.rows, visits, n_visits, state.new_ranks)
    return True


@kernel
def _report_buckets(state: Afopt, branch: Branch, rank: int, visits: Int64s, n_visits: int) -> None:
    """Report all the itemsets below P from a table of their supports."""
    problem, arena, n_ranks = state.problem, state.problem.arena, branch.n_ranks
    buckets = covered = count_subsets(arena, visits, n_visits, state.new_ranks, n_ranks)
    count_work(problem.out, branch.depth, 0, 1 << n_ranks)
    if problem.task == ALL:
        _emit_frequent_subsets(problem, state.group, branch, buckets)
        return
    if problem.task == MAXIMAL:
        stored, n_stored = traverse(arena, branch.parent.maximal, rank)
        count_work(problem.out, branch.depth, 0, n_stored + (1 << n_ranks))
        covered = count_subsets(arena, stored, n_stored, state.new_ranks, n_ranks)

    for mask in range(1, 1 << n_ranks):
        tally = buckets[mask]
        if support_in(tally) < problem.min_support or (problem.task == MAXIMAL and covered[mask]):
            continue
        enough = support_in(tally) if problem.task == CLOSED else problem.min_support
        if has_superset(buckets, mask, n_ranks, enough):
            continue
        length, rest = branch.length, mask
        while rest:
            length = add_item(problem, length, branch.items[lowest_bit(rest)])
            rest &= rest - 1
        if problem.task == MAXIMAL or not has_equal_superset(problem, state.closed, length, tally):
            _report(state, branch, branch.parent, length, tally)


@inlined
def _emit_frequent_subsets(
    problem: Problem, group: ResultGroup, branch: Branch, buckets: Int64s
) -> None:
    for rank in range(branch.n_ranks):
        group.choices[rank] = problem.ids[branch.items[rank]]
    n_entries = 0
    for mask in range(1, 1 << branch.n_ranks):
        group.masks[n_entries], group.supports[n_entries] = mask, support_in(buckets[mask])
        n_entries += support_in(buckets[mask]) >= problem.min_support
    group.n_choices, group.n_entries = branch.n_ranks, n_entries
    emit_group(problem.out, branch.length, group)


@kernel
def _report(state: Afopt, subset: Branch, searching: Branch, length: int, tally: int) -> int:
    """Report the current itemset, and store it if it is closed or maximal.

    It extends the itemset of `subset`, and `searching` is the deepest branch that has forests.
    Return its node among the closed itemsets, if that is the task.
    """
    problem = state.problem
    emit(problem.out, length, support_in(tally))
    if problem.task == CLOSED:
        added = problem.itemset + subset.length
        return store_closed(state.closed, subset.closed_node, added, length - subset.length, tally)
    if problem.task == MAXIMAL:
        _store_maximal(problem, searching, length)
    return NO_NODE


@inlined
def _store_maximal(problem: Problem, branch: Branch, length: int) -> None:
    """Insert the current itemset into a branch and its ancestors, for their later items."""
    mark = problem.arena.top
    path = alloc32(problem.arena, length)
    for _ in range(branch.depth + 1):
        later = problem.itemset + (branch.length + 1)  # without the item that is being searched
        n_later = length - branch.length - 1
        for index in range(n_later):
            path[index] = branch.ranks[later[index]]
        if n_later:
            sort_and_insert(branch.maximal, path, n_later, 1, path)
        count_work(problem.out, branch.depth, 0, n_later)
        branch = branch.parent
    release(problem.arena, mark)
