"""Finding *twins*, which are items that are in exactly the same rows of a node.

A closed itemset has all of some twins or none. So only the last of them needs a branch, and one of
them is enough as an excluded item. Without this, n twins would cost n times n steps.

Twins are found with hash tables that do not resolve collisions. A few may therefore be missed,
which does not change the results.
"""

from fimine.itemsets.lcm.column_words import copy_frequent, move_item, new_columns, pad
from fimine.itemsets.lcm.state import Node, Search
from fimine.native.arena import alloc32, release
from fimine.native.bits import bit_length, choose, fibonacci_hash, low_bits, mix, shift_down
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear
from fimine.native.vectors import load, to_bits


@inlined
def drop_twin_branches(search: Search, node: Node) -> None:
    """In a node of lists, empty the occurrences of each candidate that has a later twin."""
    occurrences, starts, ends = node.occurrences, node.occurrence_starts, node.occurrence_ends
    hash_bits, mark = bit_length(node.n_candidates) + 1, search.scratch.top
    table = alloc32(search.scratch, 1 << hash_bits)
    clear(table, 1 << hash_bits)
    for item in range(node.branch, node.last - 1, -node.step):
        rows, n_rows = occurrences + starts[item], ends[item] - starts[item]
        sample = fibonacci_hash(rows[0] << 32 | rows[n_rows - 1]) + (
            n_rows << 32 | rows[n_rows >> 1]
        )
        slot = shift_down(fibonacci_hash(sample), 64 - hash_bits)
        twin = table[slot]
        if (
            twin
            and ends[twin] - starts[twin] == n_rows
            and _are_equal(rows, occurrences + starts[twin], n_rows)
        ):
            ends[item] = starts[item]
        else:
            table[slot] = item
    release(search.scratch, mark)


@inlined
def _are_equal(left: Int32s, right: Int32s, count: int) -> bool:
    at = 0
    while at < count and not to_bits(load(left, at) != load(right, at)) & low_bits(count - at):
        at += 16
    return at >= count


@kernel
def distinct_later_items(search: Search, node: Node, branch: int, rows: Int64s) -> Node:
    """A temporary node of columns with the items after `branch` that are frequent in `rows`.

    Of items that are twins in those rows, it has only one.
    """
    stride, n_words = node.stride, node.column_words
    later = new_columns(search.scratch, node, stride, n_words)
    copy_frequent(search, node, branch + 1, node.n_items, rows, later, n_words)
    hash_bits, columns, count = bit_length(later.n_items) + 1, later.columns, 0
    table = alloc32(search.scratch, 1 << hash_bits)
    clear(table, 1 << hash_bits)
    for item in range(later.n_items):
        column_hash = 0
        for word in range(n_words):
            column_hash = mix(column_hash + columns[word * stride + item])
        slot = shift_down(column_hash, 64 - hash_bits)
        twin, is_new = table[slot], count == 0
        for word in range(n_words):
            is_new |= columns[word * stride + item] != columns[word * stride + twin]
        move_item(later, item, count, n_words)
        table[slot] = choose(is_new, count, twin)
        count += is_new
    later.depth, later.n_items = node.depth, count
    pad(later, n_words)
    return later
