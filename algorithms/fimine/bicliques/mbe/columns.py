"""The steps of a branch in a dense `LargeNode`, in which each item is a column of bits."""

from fimine.bicliques.mbe.state import IN_FRESH_ROW, NOT_FRESH, LargeNode, Search
from fimine.cliques.common.bitsets import compress_word, compress_words, count_bits, words_for
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear


@inlined
def _column_of(node: LargeNode, item: int) -> Int64s:
    return node.columns + item * node.words


@kernel
def fill_columns(search: Search, node: LargeNode) -> None:
    """Make the columns from the node's lists of items."""
    node.words = words = words_for(node.n_rows)
    node.columns = columns = alloc64(search.arena, node.n_items * words)
    clear(columns, node.n_items * words)
    for row in range(node.n_rows):
        for at in range(node.row_starts[row], node.row_starts[row + 1]):
            columns[node.items[at] * words + (row >> 6)] |= 1 << (row & 63)
    _count_rows(search, node)


@inlined
def _count_rows(search: Search, node: LargeNode) -> None:
    node.counts = alloc32(search.arena, node.n_items)
    for item in range(node.n_excluded, node.n_items):
        node.counts[item] = count_bits(_column_of(node, item), node.words)


@inlined
def list_rows(search: Search, node: LargeNode, branch: int) -> Int32s:
    """The rows that hold the candidate `branch`."""
    rows, count = alloc32(search.arena, node.counts[branch]), 0
    for word in range(node.words):
        rest = _column_of(node, branch)[word]
        while rest:
            rows[count], rest, count = 64 * word + lowest_bit(rest), rest & (rest - 1), count + 1
    return rows


@inlined
def tally_masks(search: Search, node: LargeNode, branch: int) -> int:
    """Make each item's tally its mask of the branch's rows. Return the number of touched items."""
    for item in range(node.n_items):
        mask = compress_word(_column_of(node, item), 1, _column_of(node, branch), node.words)
        search.tallies[item], search.touched[item] = mask, item
    return node.n_items


@inlined
def tally_counts(search: Search, node: LargeNode, branch: int) -> int:
    """Count each item in the branch's rows, and return the number of touched items.

    Every candidate is taken to be in a fresh row, since a dense node has few to drop.
    """
    rows = _column_of(node, branch)
    for item in range(node.n_items):
        column, count = _column_of(node, item), 0
        for word in range(node.words):
            count += popcount(column[word] & rows[word])
        search.tallies[item], search.touched[item] = count + IN_FRESH_ROW * (item > branch), item
    return node.n_items


@kernel
def copy_rows(search: Search, node: LargeNode, branch: int, child: LargeNode) -> None:
    """Give `child` those of the branch's rows that hold one of its candidates."""
    arena, new_numbers, words = search.arena, search.new_numbers, node.words
    kept_rows = alloc64(arena, words)
    clear(kept_rows, words)
    for item in range(branch + 1, node.n_items):
        if new_numbers[item] >= 0:
            for word in range(words):
                kept_rows[word] |= _column_of(node, item)[word] & _column_of(node, branch)[word]
    child.words = words_for(count_bits(kept_rows, words))
    child.columns = alloc64(arena, child.n_items * child.words)
    for item in range(node.n_items):
        if new_numbers[item] >= 0:
            target = _column_of(child, new_numbers[item])
            compress_words(_column_of(node, item), 1, kept_rows, words, target, 1)
    n_kept = 0
    for word in range(words):
        rest = kept_rows[word]
        while rest:
            row, rest = 64 * word + lowest_bit(rest), rest & (rest - 1)
            is_fresh = node.first_items[row] == branch
            child.first_items[n_kept] = _first_item(child, n_kept) if is_fresh else NOT_FRESH
            child.row_ids[n_kept] = node.row_ids[row]
            n_kept += 1
    child.n_rows = n_kept
    _count_rows(search, child)


@inlined
def _first_item(node: LargeNode, row: int) -> int:
    item = node.n_excluded
    while not _column_of(node, item)[row >> 6] >> (row & 63) & 1:
        item += 1
    return item
