"""The form for many rows of a dense database: each row is a few words of bits, with a weight."""

from fimine.itemsets.lcm.column_words import stride_for
from fimine.itemsets.lcm.columns import open_columns
from fimine.itemsets.lcm.extend import extend, report
from fimine.itemsets.lcm.planes import (
    copy_selected,
    count_plane,
    intersect_plane,
    merge_rows,
    n_planes,
    renumber,
    rows_holding,
    select_rows,
)
from fimine.itemsets.lcm.state import (
    Node,
    Search,
    count_relevant_items,
    is_lookahead,
    open_branches,
)
from fimine.itemsets.lcm.table import tabulate
from fimine.itemsets.task_numbers import ALL, CLOSED, MAXIMAL
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import bit_length, low_bits
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import address_of
from fimine.native.vectors import (
    Vector,
    append,
    lanes32,
    load,
    reduce_sum,
    splat32,
    store,
    to_bits,
    where,
)
from fimine.runtime.records import MAX_CHOICES, count_work

_MAX_COLUMN_WORDS = 8  # a column has at most this many words
_MIN_TABLE_CANDIDATES = 10  # a table takes at least this many candidates, if there are so many


@kernel
def branch_rows(search: Search, node: Node, branch: int) -> Node:
    """Take a branch. Return its child, or `node` if it has none."""
    n_relevant, plane = count_relevant_items(search, node, branch), branch >> 5
    support, bits, n_full_planes = node.supports[branch], 1 << (branch & 31), 0
    if is_lookahead(node, branch):
        support, bits, n_full_planes = node.lookahead_support, low_bits((branch & 31) + 1), plane
    rows = select_rows(search, node, plane, bits, n_full_planes, n_relevant)
    count_work(search.out, node.depth + 1, 1, node.n_rows)
    _count_items(search, node, branch, rows, support)
    child = extend(search, node, branch, support)
    if address_of(child) != address_of(node):
        copy_selected(node, rows, n_relevant)
        renumber(search, rows, child)
        open_rows(search, child)
    return child


@inlined
def _count_items(search: Search, node: Node, branch: int, rows: Node, support: int) -> None:
    """Put the items that are frequent in a branch's rows into `search.counted_items`.

    If the branch turns out to have no candidates, its excluded items only decide whether it is a
    result. That takes one perfect item for a closed itemset, and one frequent item for a maximal.
    """
    search.n_counted = candidates = excluded = 0
    for plane in range(n_planes(count_relevant_items(search, node, branch))):
        words, first = node.planes + plane * node.stride, 32 * plane
        is_leaf = first > branch and candidates == 0
        if is_leaf and excluded and search.task == MAXIMAL:
            return
        if is_leaf and search.task == CLOSED and not intersect_plane(words, rows):
            continue
        low, high = count_plane(words, rows, support)
        frequent = (
            _list_frequent(search, low, first) | _list_frequent(search, high, first + 16) << 16
        )
        perfect = to_bits(low == support) | to_bits(high == support) << 16
        candidates |= frequent & ~perfect & low_bits(branch - first)
        excluded |= frequent & ~low_bits(branch + 1 - first)
        count_work(search.out, node.depth + 1, 0, rows.n_rows)


@inlined
def _list_frequent(search: Search, supports: Vector, first: int) -> int:
    """Append the frequent ones of the 16 items from `first`, and return them as bits."""
    frequent = supports >= search.min_support
    append(search.counted_items, search.n_counted, lanes32() + first, frequent)
    search.n_counted = append(search.counted_supports, search.n_counted, supports, frequent)
    return to_bits(frequent)


@inlined
def _suits_table(search: Search, node: Node) -> bool:
    """Whether a table is worth its cost, which grows with the items unless the task is `all`.

    It is not if there are many items, and two candidates are unlikely to be frequent together.
    """
    if search.task == ALL or node.n_items <= 64 or node.n_candidates == 1:
        return True
    return node.supports[0] * node.supports[1] >= search.min_support * node.support


@inlined
def _table_size(node: Node) -> int:
    """How many candidates to tabulate: the table should cost about as much as a few branches."""
    return min(
        node.n_candidates, MAX_CHOICES, max(_MIN_TABLE_CANDIDATES, bit_length(node.n_rows) + 4)
    )


@inlined
def _suits_columns(node: Node) -> bool:
    """Whether the node should be turned into columns.

    Columns of one word are always best. Columns of several words pay off only if no table can
    finish the node, and if most branches would not get down to one word anyway.
    """
    if node.support <= 64:
        return True
    if node.support > 64 * _MAX_COLUMN_WORDS or node.n_candidates <= MAX_CHOICES:
        return False
    return node.supports[node.n_candidates >> 1] > 32


@kernel
def open_rows(search: Search, node: Node) -> None:
    """Prepare the branches of a node whose rows have been filled, and report its itemset."""
    as_columns = _suits_columns(node)
    has_table = not as_columns and _suits_table(search, node)
    if search.task != MAXIMAL and (not has_table or node.depth == 0):
        report(search, node.depth, node.length, node.support)
    if as_columns:
        _transpose(search, node)
        open_columns(search, node)
        return
    open_branches(node)
    if search.reduce and node.n_candidates > _table_size(node):
        merge_rows(search, node)
    n_choices = _table_size(node)
    if search.task == MAXIMAL and search.prune:
        _look_ahead(search, node, n_choices)
    if has_table and not node.lookahead_support:
        tabulate(search, node, n_choices)
        node.last = n_choices


@inlined
def _look_ahead(search: Search, node: Node, min_candidates: int) -> None:
    """Make a lookahead branch (see `Node`) if it would add at least `min_candidates` items."""
    for last in range(min_candidates - 1, node.n_candidates):
        supports = splat32(0)
        for at in range(0, node.n_rows, 16):
            mask = rows_holding(node, at, last >> 5, low_bits((last & 31) + 1), last >> 5)
            supports += where(mask, load(node.weights, at), 0)
        if reduce_sum(supports) < search.min_support:
            return
        node.last, node.lookahead_support = last, reduce_sum(supports)


@inlined
def _transpose(search: Search, node: Node) -> None:
    """Turn the rows into columns, in which a row of weight w has w bits."""
    n_words, stride = (node.support + 63) >> 6, stride_for(node.n_items)
    # `words` holds one plane, with each row repeated by its weight and then 64 rows of zeros.
    columns = alloc64(search.arena, n_words * stride)
    words = alloc32(search.scratch, 64 * (n_words + 1))
    for plane in range(n_planes(node.n_items)):
        source, end = node.planes + plane * node.stride, 0
        for row in range(node.n_rows):
            start, end = end, end + node.weights[row]
            store(words, start, splat32(source[row]))
            for at in range(start + 16, end, 16):
                store(words, at, splat32(source[row]))
        for at in range(end, end + 64, 16):
            store(words, at, splat32(0))
        for word in range(n_words):
            for item in range(32 * plane, min(node.n_items, 32 * plane + 32)):
                column = 0
                for at in range(0, 64, 16):
                    column |= to_bits((load(words, 64 * word + at) & (1 << (item & 31))) != 0) << at
                columns[word * stride + item] = column
    node.columns, node.stride, node.column_words = columns, stride, n_words
