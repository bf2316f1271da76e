"""The form for few rows: each item is a column of bits, and is counted by AND and popcount.

Word w of all columns is stored contiguously, so one vector operation handles eight items. The
functions that take `n_words` are inlined twice: once for a single word, where their loops over
words disappear, and once for any number of words.
"""

from math import ceil

from fimine.itemsets.lcm.extend import add_perfect_item, perfect_support, rank_by_support
from fimine.itemsets.lcm.state import (
    COLUMNS,
    NODE_BYTES,
    Node,
    Search,
    count_relevant_items,
    is_lookahead,
    is_out_of_range,
    open_branches,
)
from fimine.itemsets.task_numbers import MAXIMAL
from fimine.native.alignment import CACHE_LINE, round_up
from fimine.native.arena import alloc32, alloc64, alloc_bytes, release
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int64s, as_int64s
from fimine.native.structs import struct_at
from fimine.native.vectors import LANES64, Vector, append, load, splat64, store, to_bits, to_mask
from fimine.runtime.records import count_work, emit, set_item

# A child is one allocation: the node itself in complete cache lines, its ids, and its columns.
_HEADER_WORDS = ceil(NODE_BYTES / CACHE_LINE) * CACHE_LINE // 8
_MIN_CANDIDATES_TO_SORT = 6


@inlined
def stride_for(n_items: int) -> int:
    """The room for the items, for the lookahead column after them, and for one spare vector."""
    return round_up(n_items + 1 + LANES64, LANES64)


@inlined
def _count_overlaps(columns: Int64s, at: int, rows: Int64s, stride: int, n_words: int) -> Vector:
    """For each of the eight items from `at`, the number of rows that it shares with `rows`."""
    counts = splat64(0)
    for word in range(n_words):
        counts += popcount(load(columns, word * stride + at) & rows[word * stride])
    return counts


@inlined
def _branch(search: Search, node: Node, branch: int, n_words: int) -> Node:
    out, min_support = search.out, search.min_support
    columns, stride, ids = node.columns, node.stride, node.ids
    rows = columns + (node.n_items if is_lookahead(node, branch) else branch)
    support = 0
    for word in range(n_words):
        support += popcount(rows[word * stride])
    full_support = perfect_support(search, support)
    n_relevant = count_relevant_items(search, node, branch)
    count_work(out, node.depth + 1, 1, n_relevant * n_words)

    new_stride = stride_for(n_relevant)
    block = as_int64s(alloc_bytes(search.arena, 8 * (_HEADER_WORDS + (n_words + 1) * new_stride)))
    new_ids, new_columns = block + _HEADER_WORDS, block + (_HEADER_WORDS + new_stride)
    length, n_items, n_candidates = node.length + 1, 0, 0
    for at in range(0, n_relevant, 8):
        counts = _count_overlaps(columns, at, rows, stride, n_words)
        before = low_bits(branch - at)
        others = low_bits(n_relevant - at) & ~low_bits(branch + 1 - at) | before
        perfect = to_bits(counts == full_support) & others
        kept = to_bits(counts >= min_support) & others & ~perfect
        if perfect & ~before:
            return node
        while perfect:
            add_perfect_item(search, length, ids[at + lowest_bit(perfect)])
            length += 1
            perfect &= perfect - 1
        mask = to_mask(kept, counts)
        for word in range(n_words):
            common = load(columns, word * stride + at) & rows[word * stride]
            append(new_columns + word * new_stride, n_items, common, mask)
        n_items = append(new_ids, n_items, load(ids, at), mask)
        n_candidates += popcount(kept & before)

    set_item(out, node.length, ids[branch])
    if n_items == 0 or search.task != MAXIMAL:
        emit(out, length, support)
    if n_candidates == 0 or is_out_of_range(search, node.depth + 1, length, n_candidates):
        return node
    child = struct_at(block, node)
    child.depth, child.length = node.depth + 1, length
    child.n_items, child.n_candidates, child.ids = n_items, n_candidates, new_ids
    child.columns, child.stride, child.column_words = new_columns, new_stride, n_words
    if n_candidates >= _MIN_CANDIDATES_TO_SORT:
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
    """Put the candidates in the order of decreasing support."""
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
        words = node.ids if word < 0 else node.columns + word * stride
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
        _look_ahead(search, node, n_words)


@kernel
def open_columns(search: Search, node: Node) -> None:
    """Prepare the branches of a node whose columns have been filled."""
    _open(search, node, node.column_words)


@inlined
def _look_ahead(search: Search, node: Node, n_words: int) -> None:
    """Make a lookahead branch (see `Node`), and move its candidates to the front.

    The candidates are chosen greedily. The rows that hold all of them are stored as one more
    column, after the last item.
    """
    columns, stride, ids = node.columns, node.stride, node.ids
    lookahead, n_joined = columns + node.n_items, 1
    for word in range(n_words):
        lookahead[word * stride] = columns[word * stride]
    for item in range(1, node.n_candidates):
        support = 0
        for word in range(n_words):
            support += popcount(lookahead[word * stride] & columns[word * stride + item])
        if support >= search.min_support:
            ids[item], ids[n_joined] = ids[n_joined], ids[item]
            for word in range(n_words):
                words = columns + word * stride
                lookahead[word * stride] &= words[item]
                words[item], words[n_joined] = words[n_joined], words[item]
            n_joined += 1
    node.last, node.lookahead_support = n_joined - 1, 1
