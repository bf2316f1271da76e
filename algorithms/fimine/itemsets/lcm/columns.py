"""The form for few rows: each item is a column of bits, and is counted by AND and popcount.

An item is a *superset* of some rows if it is in all of them. That is much cheaper to test than a
support is to count, and it is all that a leaf, a closure or a branch without results needs.
"""

from fimine.itemsets.lcm.column_words import (
    copy_frequent,
    count_rows,
    find_supersets,
    has_superset,
    move_item,
    new_columns,
    pad,
    sort_candidates,
    stride_for,
    swap_items,
)
from fimine.itemsets.lcm.extend import count_lines, perfect_support
from fimine.itemsets.lcm.state import (
    COLUMNS,
    Node,
    Search,
    count_relevant_items,
    is_lookahead,
    is_out_of_range,
    open_branches,
)
from fimine.itemsets.lcm.twins import distinct_later_items
from fimine.itemsets.task_numbers import ALL, MAXIMAL
from fimine.native.bits import popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.vectors import append, load, to_bits, to_mask
from fimine.runtime.records import begin_result, count_work, emit, end_result, set_item

_MIN_CANDIDATES_TO_SORT = 8
_MIN_CANDIDATES_FOR_TWINS = 16  # with fewer, finding twins costs more than testing each of them


@kernel
def branch_columns(search: Search, node: Node, branch: int) -> Node:
    """Take a branch. Return its child, or `node` if it has none."""
    if node.column_words == 1:
        return _branch(search, node, branch, 1)
    return _branch(search, node, branch, node.column_words)


@inlined
def _branch(search: Search, node: Node, branch: int, n_words: int) -> Node:
    out, task, stride = search.out, search.task, node.stride
    rows, end = node.columns + branch, node.n_possible_supersets
    if is_lookahead(node, branch):
        rows, end = node.columns + (stride - 1), node.n_items
    count_work(out, node.depth + 1, 1, 0)
    if task != ALL and has_superset(search, node, branch + 1, end, rows, stride, n_words):
        return node
    set_item(out, node.length, node.ids[branch])
    added, support = out.items + node.length, count_rows(rows, stride, n_words)
    length = node.length + _list_added_items(search, node, branch, rows, added, n_words)
    if task != MAXIMAL:
        emit(out, length, support)
        count_lines(search, 1, node.depth + 1, length)

    new_stride = stride_for(count_relevant_items(search, node, branch))
    child = new_columns(search.arena, node, new_stride, n_words)
    copy_frequent(search, node, 0, branch, rows, child, n_words)
    if child.n_items == 0 and task == MAXIMAL:
        copy_frequent(search, node, branch + 1, node.n_items, rows, child, n_words)
        if child.n_items == 0:
            emit(out, length, support)
        return node
    if child.n_items == 0 or is_out_of_range(search, node.depth + 1, length, child.n_items):
        return node
    child.depth, child.length = node.depth + 1, length
    return child if _open_child(search, node, branch, rows, child, n_words) else node


@inlined
def _open_child(
    search: Search, node: Node, branch: int, rows: Int64s, child: Node, n_words: int
) -> bool:
    """Complete a child that has only its candidates. Return whether it has branches left."""
    later, first = node, branch + 1  # the items that the child excludes
    if search.task != ALL:
        if child.n_items >= _MIN_CANDIDATES_FOR_TWINS:
            later, first = distinct_later_items(search, node, branch, rows), 0
        _drop_dominated(search, later, first, child, n_words)
    child.n_candidates = child.n_possible_supersets = _take_leaves(search, child, n_words)
    if child.n_candidates == 0:
        return False
    if child.n_candidates >= _MIN_CANDIDATES_TO_SORT:
        sort_candidates(search, child)
    if search.task == ALL:
        child.n_items = child.n_candidates
    else:
        copy_frequent(search, later, first, later.n_items, rows, child, n_words)
    _open(search, child, n_words)
    return True


@inlined
def _list_added_items(
    search: Search, node: Node, branch: int, rows: Int64s, added: Int32s, n_words: int
) -> int:
    """Put the branch's item and the perfect candidates into `added`, and return how many."""
    added[0], count, free = node.ids[branch], 1, -1 if search.task == ALL else 0
    at = 0
    while search.hypercube or search.task != ALL:
        perfect = to_bits(find_supersets(node, at, rows, node.stride, n_words))
        perfect |= to_bits(find_supersets(node, at + 8, rows, node.stride, n_words)) << 8
        ids = load(node.ids, at) ^ free
        count = append(added, count, ids, to_mask(perfect & ((1 << min(branch - at, 16)) - 1), ids))
        at += 16
        if at >= branch:
            break
    return count


@inlined
def _drop_dominated(search: Search, later: Node, first: int, child: Node, n_words: int) -> None:
    """Drop each candidate of the child that has a superset among the later items from `first`.

    No result has such a candidate, and the superset can stand in for it in every test.
    """
    columns, stride, n_kept = child.columns, child.stride, 0
    for item in range(child.n_items):
        rows = columns + item
        is_dominated = has_superset(search, later, first, later.n_items, rows, stride, n_words)
        move_item(child, item, n_kept, n_words)
        n_kept += not is_dominated
    child.n_items = n_kept


@inlined
def _take_leaves(search: Search, node: Node, n_words: int) -> int:
    """Take the branches of the minimum support, and return how many candidates remain.

    Such a branch is a leaf, because every item that is frequent in it is perfect. Most branches of
    a sparse database are leaves. Their items are moved behind the other candidates.
    """
    out, columns, stride, n_items = search.out, node.columns, node.stride, node.n_items
    support, n_candidates = perfect_support(search, search.min_support), 0
    for item in range(n_items):
        is_leaf = count_rows(columns + item, stride, n_words) == support
        swap_items(node, item, n_candidates, n_words)
        n_candidates += not is_leaf
    pad(node, n_words)
    for leaf in range(n_candidates, n_items):
        rows = columns + leaf
        count_work(out, node.depth + 1, 1, 0)
        if search.task != ALL and has_superset(
            search, node, leaf + 1, n_items, rows, stride, n_words
        ):
            continue
        count_work(out, node.depth + 1, 0, leaf * n_words)
        added = begin_result(out, node.length)
        n_added = _list_added_items(search, node, leaf, rows, added, n_words)
        end_result(out, added, n_added, support)
        count_lines(search, 1, node.depth + 1, node.length + n_added)
    return n_candidates


@inlined
def _open(search: Search, node: Node, n_words: int) -> None:
    node.form = COLUMNS
    pad(node, n_words)
    open_branches(node)
    if search.task == MAXIMAL and search.prune:
        _look_ahead(search, node, n_words)


@kernel
def open_columns(search: Search, node: Node) -> None:
    """Prepare the branches of a node whose columns have been filled."""
    node.n_possible_supersets = node.n_items
    _open(search, node, node.column_words)


@inlined
def _look_ahead(search: Search, node: Node, n_words: int) -> None:
    """Make a lookahead branch (see `Node`), and move its candidates to the front.

    The candidates are chosen greedily. The rows that hold all of them are stored as one more
    column, at the end of the stride.
    """
    columns, stride = node.columns, node.stride
    lookahead, n_joined = columns + (stride - 1), 1
    for word in range(n_words):
        lookahead[word * stride] = columns[word * stride]
    for item in range(1, node.n_candidates):
        support = 0
        for word in range(n_words):
            support += popcount(lookahead[word * stride] & columns[word * stride + item])
        if support >= search.min_support:
            for word in range(n_words):
                lookahead[word * stride] &= columns[word * stride + item]
            swap_items(node, item, n_joined, n_words)
            n_joined += 1
    node.last, node.lookahead_support = n_joined - 1, 1
