"""Database reduction for rows that are lists. `planes.merge_rows` says which rows may merge."""

from fimine.itemsets.lcm.batches import all_rows, gather, sum_by_row
from fimine.itemsets.lcm.state import Node, Search
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import bit_length, mix, popcount, shift_down
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import clear
from fimine.runtime.records import count_work

_MOST_HASH_BITS = 18


@kernel
def merge_lists(search: Search, node: Node, n_keys: int) -> None:
    """Merge the rows that agree on the first `n_keys` items, and drop those with none of them."""
    n_rows, exact = node.n_rows, n_keys <= 64
    hashes = alloc64(search.scratch, n_rows)
    item_hashes = alloc64(search.scratch, n_keys)
    for item in range(n_keys):
        item_hashes[item] = 1 << item if exact else mix(item + 1) >> 32 & 0xFFFFFFFF | 1 << 32
    done = 0
    while done < n_rows:
        first, done = done, gather(search.batch, node, all_rows(), done, n_rows, n_keys)
        sum_by_row(search.batch, item_hashes, hashes + first)
        count_work(search.out, node.level, 0, search.batch.n_cells)

    hash_bits = min(bit_length(n_rows) + 1, _MOST_HASH_BITS)
    table, ends = alloc32(search.scratch, 1 << hash_bits), alloc64(search.arena, n_rows)
    clear(table, 1 << hash_bits)
    starts, weights, node.ends, count = node.starts, node.weights, ends, 0
    for row in range(n_rows):
        state = hashes[row]
        if state == 0:
            continue
        # The row moves to place `count`, where it stays unless it has a twin.
        starts[count], ends[count] = starts[row], starts[row + 1]
        weights[count], hashes[count] = weights[row], state
        slot = shift_down(mix(state), 64 - hash_bits)
        twin = table[slot] - 1
        if twin >= 0 and hashes[twin] == state:
            is_bare = exact and ends[twin] - starts[twin] == popcount(state)
            if is_bare or _intersect(search, node, twin, count, n_keys):
                weights[twin] += weights[count]
                continue
        count += 1
        table[slot] = count
    node.n_rows = count


@inlined
def _intersect(search: Search, node: Node, twin: int, row: int, n_keys: int) -> bool:
    """If two rows agree on the first `n_keys` items, make `twin` their intersection."""
    cells, starts, ends, held = node.cells, node.starts, node.ends, search.codes
    n_unmatched = n_missing = 0
    for at in range(starts[row], ends[row]):
        held[cells[at]] = 1
        n_unmatched += cells[at] < n_keys
    for at in range(starts[twin], ends[twin]):
        n_unmatched -= cells[at] < n_keys
        n_missing += (cells[at] < n_keys) & (held[cells[at]] == 0)
    agree = n_unmatched == 0 and n_missing == 0
    if agree:
        end = starts[twin]
        for at in range(starts[twin], ends[twin]):
            cells[end] = cells[at]
            end += held[cells[at]]
        ends[twin] = end
    for at in range(starts[row], ends[row]):
        held[cells[at]] = 0
    return agree
