"""Few rows: each item is a column of bits, and a branch is an AND and a popcount for each.

Word w of all columns lies together, so one vector step handles eight items. Functions that take
`n_words` are inlined twice: for one word, where their loops over words vanish, and for any.
"""

from fimine.itemsets.lcm.extend import absorb, perfect_support, rank_by_support
from fimine.itemsets.lcm.state import (
    COLUMNS,
    MAXIMAL,
    NODE_BYTES,
    Node,
    Search,
    is_joint,
    is_out_of_range,
    items_seen,
    open_branches,
)
from fimine.native.arena import alloc32, alloc64, alloc_bytes, release
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int64s, as_int64s
from fimine.native.structs import struct_at
from fimine.native.vectors import Vector, append, load, splat64, store, to_bits, to_mask
from fimine.runtime.records import count_work, emit, put

_HEADER = (NODE_BYTES + 63) // 64 * 8  # words
_FEWEST_TO_SORT = 6


@inlined
def stride_for(n_items: int) -> int:
    """Room for the items, the joint column behind them, and a vector's overshoot."""
    return (n_items + 16) & -8


@inlined
def _overlaps(columns: Int64s, at: int, rows: Int64s, stride: int, n_words: int) -> Vector:
    """For eight items from `at` on, how many of the rows of the column `rows` hold each."""
    counts = splat64(0)
    for word in range(n_words):
        counts += popcount(load(columns, word * stride + at) & rows[word * stride])
    return counts


@inlined
def _branch(search: Search, node: Node, branch: int, n_words: int) -> Node:
    out, min_support = search.out, search.min_support
    columns, stride, names = node.columns, node.stride, node.names
    rows = columns + (node.n_items if is_joint(node, branch) else branch)
    support = 0
    for word in range(n_words):
        support += popcount(rows[word * stride])
    whole, seen = perfect_support(search, support), items_seen(search, node, branch)
    count_work(out, node.level + 1, 1, seen * n_words)

    new_stride = stride_for(seen)
    block = as_int64s(alloc_bytes(search.arena, 8 * (_HEADER + (n_words + 1) * new_stride)))
    new_names, new_columns = block + _HEADER, block + (_HEADER + new_stride)
    length, n_items, n_candidates = node.length + 1, 0, 0
    for at in range(0, seen, 8):
        counts = _overlaps(columns, at, rows, stride, n_words)
        before = low_bits(branch - at)
        others = low_bits(seen - at) & ~low_bits(branch + 1 - at) | before
        perfect = to_bits(counts == whole) & others
        kept = to_bits(counts >= min_support) & others & ~perfect
        if perfect & ~before:
            return node
        while perfect:
            absorb(search, length, names[at + lowest_bit(perfect)])
            length += 1
            perfect &= perfect - 1
        mask = to_mask(kept, counts)
        for word in range(n_words):
            common = load(columns, word * stride + at) & rows[word * stride]
            append(new_columns + word * new_stride, n_items, common, mask)
        n_items = append(new_names, n_items, load(names, at), mask)
        n_candidates += popcount(kept & before)

    put(out, node.length, names[branch])
    if n_items == 0 or search.task != MAXIMAL:
        emit(out, length, support)
    if n_candidates == 0 or is_out_of_range(search, node.level + 1, length, n_candidates):
        return node
    child = struct_at(block, node)
    child.level, child.length = node.level + 1, length
    child.n_items, child.n_candidates, child.names = n_items, n_candidates, new_names
    child.columns, child.stride, child.column_words = new_columns, new_stride, n_words
    if n_candidates >= _FEWEST_TO_SORT:
        _sort_candidates(search, child)
    _open(search, child, n_words)
    return child


@inlined
def branch_columns(search: Search, node: Node, branch: int) -> Node:
    """Take a branch. Return its child, or `node` if it has none."""
    if node.column_words == 1:
        return _branch(search, node, branch, 1)
    return _branch(search, node, branch, node.column_words)


@kernel
def _sort_candidates(search: Search, node: Node) -> None:
    scratch, count, stride = search.scratch, node.n_candidates, node.stride
    mark = scratch.top
    supports, unsorted = alloc32(scratch, count), alloc64(scratch, count)
    for at in range(0, count, 8):
        counts = splat64(0)
        for word in range(node.column_words):
            counts += popcount(load(node.columns, word * stride + at))
        store(supports, at, counts)
    ranks = rank_by_support(search, supports, count)
    for word in range(-1, node.column_words):
        words = node.names if word < 0 else node.columns + word * stride
        for at in range(0, count, 8):
            store(unsorted, at, load(words, at))
        for item in range(count):
            words[ranks[item]] = unsorted[item]
    release(scratch, mark)


@inlined
def _open(search: Search, node: Node, n_words: int) -> None:
    node.form = COLUMNS
    open_branches(node)
    if search.task == MAXIMAL and search.prune:
        _bound(search, node, n_words)


@kernel
def open_columns(search: Search, node: Node) -> None:
    """Make ready a node whose columns have been filled."""
    _open(search, node, node.column_words)


@inlined
def _bound(search: Search, node: Node, n_words: int) -> None:
    """Move to the front as many candidates as are frequent together, and make them one branch.

    No itemset that adds only some of them can be maximal.
    """
    columns, stride, names = node.columns, node.stride, node.names
    joint, n_joined = columns + node.n_items, 1
    for word in range(n_words):
        joint[word * stride] = columns[word * stride]
    for item in range(1, node.n_candidates):
        support = 0
        for word in range(n_words):
            support += popcount(joint[word * stride] & columns[word * stride + item])
        if support >= search.min_support:
            names[item], names[n_joined] = names[n_joined], names[item]
            for word in range(n_words):
                words = columns + word * stride
                joint[word * stride] &= words[item]
                words[item], words[n_joined] = words[n_joined], words[item]
            n_joined += 1
    node.last, node.joint = n_joined - 1, 1
