"""Apriori, which finds the frequent itemsets of each length from those that are one item shorter.

    generate   P ∪ e is a candidate only if all its subsets with one item fewer are frequent
    count      one pass sends the database down the trie of itemsets to the candidates

Every frequent itemset stays in the trie, and is reported at the end. It is closed, or maximal,
unless an itemset of the next level has marked it as *covered*.

Two refinements come from Borgelt's program. The database is a prefix tree too, so rows with the
same prefix are handled together. And in the task `all`, an item that does not lower the support is
free, and no candidates are generated from it.

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> find_itemsets(rows, 3, miner="apriori").count_by_length()
{1: 4, 2: 5, 3: 2}
"""

import numpy as np

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.common.occurrences import Buckets, bucket, clear_bucket
from fimine.itemsets.baselines.common.prefix_tree import FlatTree
from fimine.itemsets.baselines.common.problem import Problem, add_item, add_perfect_item
from fimine.itemsets.task_numbers import ALL, MAXIMAL
from fimine.native.arena import alloc32, release
from fimine.native.heap import Heap, reserve32
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit

# A node of the trie is an itemset. Its children are the nodes from FIRST up to END, in ascending
# order of their items. Between `_generate` and `_count`, a leaf's FIRST and END are positions in
# `candidates` instead.
ITEM, SUPPORT, FIRST, END, FLAGS = range(5)
_FIELDS = 5
ACTIVE, FREE, COVERED = 1, 2, 4  # a node is ACTIVE if it or a descendant has candidates
ROOT = 0
_NODES, _CANDIDATES = range(2)
_MAX_INDEX = 2**31 - 1


class Apriori(Struct):
    problem: Problem
    heap: Heap
    nodes: Int32s
    n_nodes: int
    candidates: Int32s  # the last item of each candidate
    n_candidates: int
    level: int  # the length of the leaves' itemsets
    rows: FlatTree
    buckets: Buckets  # the positions in `rows` at which an itemset has been matched
    wanted: Int32s  # for each item, 1 while rows are being sent to the child with that item
    counts: Int32s  # for each item, its count in the rows that hold the current leaf


def search(data: Transactions, min_support: int, task: str, pool: WorkerPool) -> None:
    problem = Problem(data, min_support, task, pool)
    state = Apriori(
        problem=problem,
        heap=Heap(2),
        rows=FlatTree(problem),
        buckets=Buckets(np.asarray(problem.frequencies) + 1),
        wanted=np.zeros(problem.n_items, np.int32),
        counts=np.zeros(problem.n_items, np.int32),
    )
    _apriori(state)


@entry("apriori")
def _apriori(state: Apriori) -> None:
    problem = state.problem
    _start(state)
    top = alloc32(problem.arena, 1)
    top[0] = 0
    while _fields_of(state, ROOT)[FLAGS] & ACTIVE and state.level < problem.max_depth:
        _count(state, ROOT, top, 1, 0)
        state.level, state.n_candidates = state.level + 1, 0
        _generate(state, ROOT, top, 0)
    _report(state, ROOT, problem.n_common, 0)


@inlined
def _fields_of(state: Apriori, node: int) -> Int32s:
    return state.nodes + _FIELDS * node


@inlined
def _append(state: Apriori, item: int, support: int, flags: int) -> None:
    if state.n_nodes == _MAX_INDEX:
        raise MemoryError("apriori cannot hold more than 2**31 itemsets")
    state.nodes = reserve32(state.heap, _NODES, _FIELDS * (state.n_nodes + 1))
    fields = _fields_of(state, state.n_nodes)
    fields[ITEM], fields[SUPPORT], fields[FLAGS] = item, support, flags
    fields[FIRST] = fields[END] = 0
    state.n_nodes += 1


@inlined
def _start(state: Apriori) -> None:
    """Make level 1. Every pair is a candidate, so its nodes can share one list of all items."""
    problem, n_items = state.problem, state.problem.n_items
    state.level, state.candidates = 1, problem.every_item
    _append(state, 0, problem.n_rows, ACTIVE)
    _fields_of(state, ROOT)[FIRST], _fields_of(state, ROOT)[END] = 1, n_items + 1
    for item in range(n_items):
        _append(state, item, problem.frequencies[item], ACTIVE)
        _fields_of(state, item + 1)[FIRST], _fields_of(state, item + 1)[END] = item + 1, n_items
    count_work(problem.out, 0, 1, 0)
    count_work(problem.out, 1, n_items, 0)


@kernel
def _count(state: Apriori, node: int, matches: Int32s, n_matches: int, depth: int) -> None:
    """Send the rows that hold the itemset of `node` on to the candidates below it."""
    if depth == state.level:
        _keep_frequent(state, node, matches, n_matches)
        return
    first, end = _fields_of(state, node)[FIRST], _fields_of(state, node)[END]
    wanted, items = state.wanted, state.rows.items
    elements, ends = state.buckets.entries, state.buckets.ends
    for child in range(first, end):
        wanted[_fields_of(state, child)[ITEM]] = _fields_of(state, child)[FLAGS] & ACTIVE
    n_elements = 0
    for index in range(n_matches):
        start, stop = matches[index] + 1, state.rows.ends[matches[index]]
        for position in range(start, stop):
            item = items[position]
            elements[ends[item]] = position
            ends[item] += wanted[item]
        n_elements += stop - start + 1
    for child in range(first, end):
        wanted[_fields_of(state, child)[ITEM]] = 0
    count_work(state.problem.out, depth, 0, n_elements)

    for child in range(end - 1, first - 1, -1):
        if _fields_of(state, child)[FLAGS] & ACTIVE:
            item = _fields_of(state, child)[ITEM]
            below, n_below = bucket(state.buckets, item)
            _count(state, child, below, n_below, depth + 1)
            clear_bucket(state.buckets, item)


@inlined
def _keep_frequent(state: Apriori, leaf: int, matches: Int32s, n_matches: int) -> None:
    """Count a leaf's candidates, and make the frequent ones its children."""
    problem, rows, counts = state.problem, state.rows, state.counts
    first = _fields_of(state, leaf)[FIRST]
    end = _fields_of(state, leaf)[END]
    support = _fields_of(state, leaf)[SUPPORT]
    items, weights, candidates = rows.items, rows.weights, state.candidates
    for index in range(first, end):
        counts[candidates[index]] = 0  # the counts of other items are never read
    n_elements = end - first
    for index in range(n_matches):
        start, stop = matches[index] + 1, rows.ends[matches[index]]
        for position in range(start, stop):
            counts[items[position]] += weights[position]
        n_elements += stop - start + 1

    start, min_support = state.n_nodes, problem.min_support
    for index in range(first, end):
        count = counts[candidates[index]]
        if count >= min_support:
            is_free = problem.task == ALL and count == support
            _append(state, candidates[index], count, FREE if is_free else ACTIVE)
    _fields_of(state, leaf)[FIRST], _fields_of(state, leaf)[END] = start, state.n_nodes
    count_work(problem.out, state.level, 0, n_elements)
    count_work(problem.out, state.level + 1, state.n_nodes - start, 0)


@kernel
def _generate(state: Apriori, node: int, subsets: Int32s, depth: int) -> None:
    """Generate the candidates of the leaves below `node`.

    `subsets[f]` is the node for the same itemset without the item at position f. All of these are
    in the trie, because an item that is free for a subset is also free for the itemset itself.
    """
    problem, mark, flags = state.problem, state.problem.arena.top, 0
    below = alloc32(problem.arena, depth + 1)
    below[depth] = node
    for child in range(_fields_of(state, node)[FIRST], _fields_of(state, node)[END]):
        fields = _fields_of(state, child)
        if fields[FLAGS] & ACTIVE:
            for position in range(depth):
                below[position] = _find(state, subsets[position], fields[ITEM])
            if depth + 1 < state.level:
                _generate(state, child, below, depth + 1)
            else:
                _cover(state, child, below)
                _list_candidates(state, child, below)
            flags |= fields[FLAGS] & ACTIVE
            count_work(problem.out, depth + 1, 0, depth + 1)
    _fields_of(state, node)[FLAGS] &= flags | ~ACTIVE
    release(problem.arena, mark)


@inlined
def _find(state: Apriori, parent: int, item: int) -> int:
    """The child of `parent` for `item`, which it must have."""
    node = _fields_of(state, parent)[FIRST]
    count = _fields_of(state, parent)[END] - _fields_of(state, parent)[FIRST]
    while count > 1:
        half = count >> 1
        node += half * (_fields_of(state, node + half)[ITEM] <= item)
        count -= half
    return node


@inlined
def _cover(state: Apriori, leaf: int, subsets: Int32s) -> None:
    """Mark the subsets that a new frequent itemset shows not to be closed, or not maximal."""
    if state.problem.task != ALL:
        for position in range(state.level):
            fields = _fields_of(state, subsets[position])
            if state.problem.task == MAXIMAL or fields[SUPPORT] == _fields_of(state, leaf)[SUPPORT]:
                fields[FLAGS] |= COVERED


@inlined
def _list_candidates(state: Apriori, leaf: int, subsets: Int32s) -> None:
    """Take the items of the leaf's later siblings, and keep those that extend each subset."""
    last_sibling = _fields_of(state, subsets[state.level - 1])[END] - 1
    first, n_elements = state.n_candidates, last_sibling - leaf
    if first + n_elements > _MAX_INDEX:
        raise MemoryError("apriori cannot hold more than 2**31 candidates")
    state.candidates = reserve32(state.heap, _CANDIDATES, first + n_elements + 1)
    items, count = state.candidates + first, 0
    for sibling in range(leaf + 1, last_sibling + 1):
        items[count] = _fields_of(state, sibling)[ITEM]
        count += _fields_of(state, sibling)[FLAGS] & FREE == 0

    for position in range(state.level - 1):
        node = _fields_of(state, subsets[position])[FIRST]
        end = _fields_of(state, subsets[position])[END]
        index = n_kept = 0
        while index < count and node < end:
            item, other = items[index], _fields_of(state, node)[ITEM]
            items[n_kept] = item
            n_kept += item == other
            index += item <= other
            node += other <= item
            n_elements += 1
        count = n_kept

    fields = _fields_of(state, leaf)
    if count:
        fields[FIRST], fields[END] = first, first + count
        state.n_candidates += count
    else:
        fields[FLAGS] &= ~ACTIVE
    count_work(state.problem.out, state.level, 0, n_elements)


@kernel
def _report(state: Apriori, node: int, length: int, depth: int) -> None:
    """Report the results in the subtree of `node`."""
    problem, fields = state.problem, _fields_of(state, node)
    children = range(fields[FIRST], fields[END] if depth < state.level else 0)
    for child in children:
        if _fields_of(state, child)[FLAGS] & FREE:
            length = add_perfect_item(problem, length, _fields_of(state, child)[ITEM])
    if depth and not fields[FLAGS] & COVERED:
        emit(problem.out, length, fields[SUPPORT])
    count_work(problem.out, depth, 0, 1)
    for child in children:
        if not _fields_of(state, child)[FLAGS] & FREE:
            _report(
                state, child, add_item(problem, length, _fields_of(state, child)[ITEM]), depth + 1
            )
