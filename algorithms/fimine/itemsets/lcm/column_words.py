"""Operations on columns of bits.

Word w of all columns is stored contiguously, so one vector operation handles eight items. A set of
rows is passed as a pointer to its first word, and its other words follow at the node's stride.

The functions that take `n_words` are inlined twice: once for a single word, where their loops over
words disappear, and once for any number of words.
"""

from math import ceil

from fimine.itemsets.lcm.extend import perfect_support, rank_by_support
from fimine.itemsets.lcm.state import NODE_BYTES, Node, Search
from fimine.native.alignment import CACHE_LINE, round_up
from fimine.native.arena import Arena, alloc32, alloc64, alloc_bytes, release
from fimine.native.bits import popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int64s, as_int32s, as_int64s
from fimine.native.structs import struct_at
from fimine.native.vectors import (
    LANES64,
    Vector,
    append,
    lanes32,
    load,
    splat64,
    store,
    to_bits,
    to_mask,
    where,
)
from fimine.runtime.records import copy_words, count_work

# A node of columns is one allocation: the node in complete cache lines, its ids, and its columns.
_HEADER_WORDS = ceil(NODE_BYTES / CACHE_LINE) * CACHE_LINE // 8
_ITEMS_PER_TEST = 64


@inlined
def stride_for(n_items: int) -> int:
    """The room for the items, for one vector of empty columns, and for the lookahead column."""
    return round_up(n_items + LANES64 + 1, LANES64)


@inlined
def new_columns(arena: Arena, node: Node, stride: int, n_words: int) -> Node:
    """Allocate a node of columns that has no items yet."""
    block = as_int64s(alloc_bytes(arena, 8 * (_HEADER_WORDS + (n_words + 1) * stride)))
    child = struct_at(block, node)
    child.ids, child.columns = as_int32s(block + _HEADER_WORDS), block + (_HEADER_WORDS + stride)
    child.n_items, child.stride, child.column_words = 0, stride, n_words
    return child


@inlined
def pad(node: Node, n_words: int) -> None:
    """Put a vector of empty columns after the last item, so that `has_superset` needs no mask."""
    for word in range(n_words):
        store(node.columns, word * node.stride + node.n_items, splat64(0))


@inlined
def count_rows(rows: Int64s, stride: int, n_words: int) -> int:
    count = 0
    for word in range(n_words):
        count += popcount(rows[word * stride])
    return count


@inlined
def swap_items(node: Node, left: int, right: int, n_words: int) -> None:
    ids, columns, stride = node.ids, node.columns, node.stride
    ids[left], ids[right] = ids[right], ids[left]
    for word in range(n_words):
        words = columns + word * stride
        words[left], words[right] = words[right], words[left]


@inlined
def move_item(node: Node, source: int, target: int, n_words: int) -> None:
    ids, columns, stride = node.ids, node.columns, node.stride
    ids[target] = ids[source]
    for word in range(n_words):
        columns[word * stride + target] = columns[word * stride + source]


@inlined
def find_supersets(node: Node, at: int, rows: Int64s, rows_stride: int, n_words: int) -> Vector:
    """A mask of those of the eight items from `at` that are in all of `rows`."""
    missing = splat64(0)
    for word in range(n_words):
        missing |= ~load(node.columns, word * node.stride + at) & rows[word * rows_stride]
    return missing == 0


@inlined
def has_superset(
    search: Search, node: Node, first: int, end: int, rows: Int64s, rows_stride: int, n_words: int
) -> bool:
    """Whether one of the items from `first` to `end`, or of the next few, is in all of `rows`."""
    while True:
        # A few items are all tested, since stopping at the first superset would be mispredicted.
        stop = min(first + _ITEMS_PER_TEST, end)
        count_work(search.out, node.depth + 1, 0, (stop - first) * n_words)
        marks = splat64(0)  # quicker to combine than masks are, where a mask is not a register
        while True:
            marks = where(
                find_supersets(node, first, rows, rows_stride, n_words), splat64(-1), marks
            )
            first += 8
            if first >= stop:
                break
        if first >= end or to_bits(marks < 0):
            return to_bits(marks < 0) != 0


@inlined
def copy_frequent(
    search: Search, node: Node, first: int, end: int, rows: Int64s, child: Node, n_words: int
) -> None:
    """Append to the child the items from `first` to `end`, cut down to `rows`.

    Only those that are frequent but not perfect are copied.
    """
    columns, stride, ids = node.columns, node.stride, node.ids
    new_words, new_stride, new_ids, n_items = child.columns, child.stride, child.ids, child.n_items
    min_support = search.min_support
    full_support = perfect_support(search, count_rows(rows, stride, n_words))
    for at in range(first, end, 8):
        counts = splat64(0)
        for word in range(n_words):
            counts += popcount(load(columns, word * stride + at) & rows[word * stride])
        inside = (1 << min(end - at, 8)) - 1
        kept = to_bits((counts >= min_support) & (counts != full_support)) & inside
        for word in range(n_words):
            common = load(columns, word * stride + at) & rows[word * stride]
            append(new_words + word * new_stride, n_items, common, to_mask(kept, counts))
        n_items = append(new_ids, n_items, load(ids, at), to_mask(kept, lanes32()))
    child.n_items = n_items
    count_work(search.out, node.depth + 1, 0, (end - first) * n_words)


@kernel
def sort_candidates(search: Search, node: Node) -> None:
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
    ids, unsorted_ids = node.ids, supports
    copy_words(unsorted_ids, ids, count)
    for item in range(count):
        ids[ranks[item]] = unsorted_ids[item]
    for word in range(node.column_words):
        words = node.columns + word * stride
        for at in range(0, count, 8):
            store(unsorted, at, load(words, at))
        for item in range(count):
            words[ranks[item]] = unsorted[item]
    release(scratch, mark)
