"""Database reduction for a node of lists. `planes.merge_rows` explains which rows may merge."""

from fimine.itemsets.lcm.batches import gather, sum_by_row
from fimine.itemsets.lcm.row_layout import LENGTH, WEIGHT, get_item, put_item, row_at
from fimine.itemsets.lcm.state import Node, Search
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import bit_length, mix, popcount, shift_down
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, clear
from fimine.runtime.records import count_work

_MAX_HASH_BITS = 18


@kernel
def merge_lists(search: Search, node: Node, n_keys: int) -> None:
    """Merge the rows that agree on the first `n_keys` items, and drop those with none of them."""
    n_rows, exact = node.n_rows, n_keys <= 64
    hashes = alloc64(search.scratch, n_rows)
    item_hashes = alloc64(search.scratch, n_keys)
    for item in range(n_keys):
        # A row's hash is the sum of those of its items. With up to 64 keys, that is the exact set.
        item_hashes[item] = 1 << item if exact else mix(item + 1) >> 32 & 0xFFFFFFFF | 1 << 32
    done = 0
    while done < n_rows:
        first, done = done, gather(search.batch, node, node.rows, done, n_rows, n_keys)
        sum_by_row(search.batch, item_hashes, hashes + first)
        count_work(search.out, node.depth, 0, search.batch.n_elements)

    hash_bits = min(bit_length(n_rows) + 1, _MAX_HASH_BITS)
    table, rows, count = alloc32(search.scratch, 1 << hash_bits), node.rows, 0
    clear(table, 1 << hash_bits)
    for index in range(n_rows):
        row_hash = hashes[index]
        if row_hash == 0:
            continue
        slot = shift_down(mix(row_hash), 64 - hash_bits)
        earlier = table[slot] - 1
        if earlier >= 0 and hashes[earlier] == row_hash:
            duplicate, row = row_at(node, rows[earlier]), row_at(node, rows[index])
            has_only_keys = exact and duplicate[LENGTH] == popcount(row_hash)
            if has_only_keys or _intersect(search, duplicate, row, n_keys, node.is_narrow):
                duplicate[WEIGHT] += row[WEIGHT]
                continue
        rows[count], hashes[count] = rows[index], row_hash
        count += 1
        table[slot] = count
    node.n_rows = count


@inlined
def _intersect(
    search: Search, duplicate: Int32s, row: Int32s, n_keys: int, is_narrow: bool
) -> bool:
    """Return whether two rows agree on the first `n_keys` items.

    If they do, the row `duplicate` is replaced by their intersection.
    """
    is_in_row, n_unmatched, n_missing = search.codes, 0, 0
    for at in range(row[LENGTH]):
        item = get_item(row, at, is_narrow)
        is_in_row[item] = 1
        n_unmatched += item < n_keys
    for at in range(duplicate[LENGTH]):
        item = get_item(duplicate, at, is_narrow)
        n_unmatched -= item < n_keys
        n_missing += (item < n_keys) & (is_in_row[item] == 0)
    agree = n_unmatched == 0 and n_missing == 0
    if agree:
        length = 0
        for at in range(duplicate[LENGTH]):
            item = get_item(duplicate, at, is_narrow)
            put_item(duplicate, length, item, is_narrow)
            length += is_in_row[item]
        duplicate[LENGTH] = length
    for at in range(row[LENGTH]):
        is_in_row[get_item(row, at, is_narrow)] = 0
    return agree
