"""Database reduction: a node copies its suffixes without the items that have become infrequent.

The copy numbers its items from the most frequent on. If they are few, it also gets masks.
"""

from fimine.itemsets.task_numbers import ALL
from fimine.native.arena import alloc32, alloc64, alloc_bytes
from fimine.native.bits import choose, low_bits, lowest_bit
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, copy, prefetch
from fimine.native.vectors import LANES32, append, lanes32, load, store, to_bits
from fimine.sequences.problem import END
from fimine.sequences.suffix.state import (
    DROPPED,
    MAX_MASK_ITEMS,
    Database,
    Node,
    Search,
    new_database,
    new_node,
)

_PREFETCH_DISTANCE = 8  # in occurrences


@kernel
def stream_suffixes(search: Search, database: Database, occurrences: Int32s, support: int) -> int:
    """Fill the stream for a plain problem, and return its length."""
    items, keys, places, length = database.items, search.keys, search.places, 0
    for index in range(support):
        position = occurrences[index]
        prefetch(items + occurrences[min(index + _PREFETCH_DISTANCE, support - 1)])
        while True:
            vector = load(items, position)
            store(keys, length, vector)
            store(places, length, lanes32() + position)
            ends = to_bits(vector == END)
            if ends:
                length += lowest_bit(ends) + 1
                break
            position, length = position + LANES32, length + LANES32
    return length


@kernel
def reduce_stream(
    search: Search, old: Database, length: int, kept: Int32s, n_kept: int
) -> Database:
    """Make a database of the stream, in which the item `kept[i]` becomes i and others are gone."""
    arena, keys, places, new_keys = search.arena, search.keys, search.places, search.new_keys
    new = new_database(arena, old)
    new.n_items, new.ids, new.width = n_kept, alloc32(arena, n_kept), 0
    for index in range(n_kept):
        new_keys[kept[index]], new.ids[index] = index, old.ids[kept[index]]
    size, has_rows = 0, search.problem.task != ALL
    for index in range(length):
        key = keys[size] = new_keys[keys[index]]
        if has_rows:
            places[size] = places[index]
        size += key != DROPPED
    for index in range(n_kept):
        new_keys[kept[index]] = DROPPED
    new.size, new.items = size, alloc32(arena, size)
    copy(new.items, keys, size)
    if has_rows:
        rows = new.rows = alloc32(arena, size)
        old_rows = old.rows
        for index in range(size):
            rows[index] = old_rows[places[index]]
    return new


@inlined
def fits_masks(search: Search, n_items: int) -> bool:
    return search.uses_masks != 0 and n_items <= MAX_MASK_ITEMS


@kernel
def node_with_masks(search: Search, parent: Node, database: Database, support: int) -> Node:
    """Add masks to a new database, and make the node whose suffixes it holds."""
    arena, items, size = search.arena, database.items, database.size
    width = database.width = (database.n_items + 63) >> 6
    letters = database.letters = alloc_bytes(arena, size)
    masks = database.masks = alloc64(arena, width * size)
    for position in range(0, size, LANES32):
        store(letters, position, load(items, position))
    for word in range(width):
        mask = 0
        for position in range(size - 1, -1, -1):
            item = items[position]
            mask = choose(item == END, 0, mask | (item >> 6 == word) << (item & 63))
            masks[width * position + word] = mask

    node = new_node(arena, parent, database, database.n_items)
    for item in range(database.n_items):
        node.extensions[item] = item
    occurrences = node.occurrences = alloc32(arena, support + 1)
    occurrences[0], count = 0, 1
    for position in range(0, size, LANES32):
        is_end = (load(items, position) == END) & (lanes32() < size - position)
        count = append(occurrences, count, lanes32() + (position + 1), is_end)
    node.support, node.width = support, width
    node.masks, node.frequent = alloc64(arena, width * support), alloc64(arena, width)
    for word in range(width):
        node.frequent[word] = low_bits(database.n_items - 64 * word)
        own = node.masks + word * support
        for index in range(support):
            own[index] = masks[width * occurrences[index] + word]
    return node
