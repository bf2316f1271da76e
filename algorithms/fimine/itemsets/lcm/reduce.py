"""Database reduction for a node of lists. `planes.merge_rows` explains which rows may merge."""

from fimine.itemsets.lcm.batches import all_rows, gather, sum_by_row
from fimine.itemsets.lcm.state import Node, Search
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import bit_length, mix, popcount, shift_down
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import clear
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
        first, done = done, gather(search.batch, node, all_rows(), done, n_rows, n_keys)
        sum_by_row(search.batch, item_hashes, hashes + first)
        count_work(search.out, node.depth, 0, search.batch.n_elements)

    hash_bits = min(bit_length(n_rows) + 1, _MAX_HASH_BITS)
    table, ends = alloc32(search.scratch, 1 << hash_bits), alloc64(search.arena, n_rows)
    clear(table, 1 << hash_bits)
    starts, weights, node.ends, count = node.starts, node.weights, ends, 0
    for row in range(n_rows):
        row_hash = hashes[row]
        if row_hash == 0:
            continue
        # The row moves to position `count`, and stays there unless it merges with an earlier row.
        starts[count], ends[count] = starts[row], starts[row + 1]
        weights[count], hashes[count] = weights[row], row_hash
        slot = shift_down(mix(row_hash), 64 - hash_bits)
        duplicate = table[slot] - 1
        if duplicate >= 0 and hashes[duplicate] == row_hash:
            has_only_keys = exact and ends[duplicate] - starts[duplicate] == popcount(row_hash)
            if has_only_keys or _intersect(search, node, duplicate, count, n_keys):
                weights[duplicate] += weights[count]
                continue
        count += 1
        table[slot] = count
    node.n_rows = count


@inlined
def _intersect(search: Search, node: Node, duplicate: int, row: int, n_keys: int) -> bool:
    """Return whether two rows agree on the first `n_keys` items.

    If they do, the row `duplicate` is replaced by their intersection.
    """
    elements, starts, ends, is_in_row = node.elements, node.starts, node.ends, search.codes
    n_unmatched = n_missing = 0
    for at in range(starts[row], ends[row]):
        is_in_row[elements[at]] = 1
        n_unmatched += elements[at] < n_keys
    for at in range(starts[duplicate], ends[duplicate]):
        n_unmatched -= elements[at] < n_keys
        n_missing += (elements[at] < n_keys) & (is_in_row[elements[at]] == 0)
    agree = n_unmatched == 0 and n_missing == 0
    if agree:
        end = starts[duplicate]
        for at in range(starts[duplicate], ends[duplicate]):
            elements[end] = elements[at]
            end += is_in_row[elements[at]]
        ends[duplicate] = end
    for at in range(starts[row], ends[row]):
        is_in_row[elements[at]] = 0
    return agree
