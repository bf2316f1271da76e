"""Operations on rows of bits.

Word p of all rows is stored contiguously, as *plane* p. So one vector operation handles 16 rows,
however many items there are. After the last row, the planes and the weights are zero for at least
one vector.
"""

from fimine.itemsets.lcm.state import ROWS, Node, Search, new_node
from fimine.itemsets.task_numbers import CLOSED
from fimine.native.alignment import round_up
from fimine.native.arena import Arena, alloc32
from fimine.native.bits import bit_length, choose, low_bits
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.vectors import LANES32, Vector, append, lanes32, load, splat32, store, where

_HASH_MULTIPLIER = -0x61C88647  # 2**32 divided by the golden ratio
_MAX_HASH_BITS = 20
_SPARE_ROWS = 2 * LANES32  # `renumber` reads and writes two vectors at a time


@inlined
def n_planes(n_items: int) -> int:
    return (n_items + 31) >> 5


@inlined
def allocate_planes(arena: Arena, node: Node, n_rows: int, n_items: int) -> None:
    """Allocate the rows of `node`. The weights are stored just before the planes, as plane -1."""
    node.form, node.n_rows, node.stride = ROWS, n_rows, round_up(n_rows + _SPARE_ROWS, LANES32)
    node.weights = alloc32(arena, (n_planes(n_items) + 1) * node.stride)
    node.planes = node.weights + node.stride


@inlined
def rows_holding(node: Node, at: int, plane: int, bits: int, n_full_planes: int) -> Vector:
    """A mask of those of the 16 rows from `at` that hold some given items.

    The items are `bits` of `plane`, and all items of the first `n_full_planes` planes.
    """
    lacking = ~load(node.planes, plane * node.stride + at) & bits
    for full_plane in range(n_full_planes):
        lacking |= ~load(node.planes, full_plane * node.stride + at)
    return lacking == 0


@inlined
def select_rows(
    search: Search, node: Node, plane: int, bits: int, n_full_planes: int, n_items: int
) -> Node:
    """List the rows that `rows_holding` selects, in a temporary node with room for `n_items`.

    Only their numbers and their weights are stored, since most branches never need a copy.
    """
    selected = new_node(search.scratch, node)
    allocate_planes(search.scratch, selected, node.n_rows, n_items)
    rows, weights, count = alloc32(search.scratch, node.n_rows), selected.weights, 0
    keys, all_weights = node.planes + plane * node.stride, node.weights
    for at in range(0, node.n_rows, 16):
        mask = (
            rows_holding(node, at, plane, bits, n_full_planes)
            if n_full_planes
            else (load(keys, at) & bits) == bits
        )
        append(weights, count, load(all_weights, at), mask)
        count = append(rows, count, lanes32() + at, mask)
    store(weights, count, splat32(0))
    selected.n_rows, selected.rows = count, rows
    return selected


@inlined
def count_plane(words: Int32s, selected: Node, support: int) -> tuple[Vector, Vector]:
    """The supports of a plane's first and last 16 items in the selected rows."""
    rows, weights, low, high = selected.rows, selected.weights, splat32(0), splat32(0)
    if support >> 16 == 0:  # each lane has room for two counts
        for index in range(selected.n_rows):
            low += ((splat32(words[rows[index]]) >> lanes32()) & 0x10001) * weights[index]
        return low & 0xFFFF, low >> 16
    for index in range(selected.n_rows):
        word, weight = splat32(words[rows[index]]), splat32(weights[index])
        low += where((word & (splat32(1) << lanes32())) != 0, weight, 0)
        high += where((word & (splat32(1 << 16) << lanes32())) != 0, weight, 0)
    return low, high


@inlined
def intersect_plane(words: Int32s, selected: Node) -> int:
    """The items of a plane that are in all the selected rows."""
    rows, common, done = selected.rows, -1, 0
    while common and done < selected.n_rows:
        for index in range(done, done + 8):
            common &= words[rows[min(index, selected.n_rows - 1)]]
        done += 8
    return common


@inlined
def copy_selected(node: Node, selected: Node, n_items: int) -> None:
    """Fill the planes of `selected` with the first `n_items` of its rows."""
    rows = selected.rows
    for plane in range(n_planes(n_items)):
        source = node.planes + plane * node.stride
        target = selected.planes + plane * selected.stride
        for index in range(selected.n_rows):
            target[index] = source[rows[index]]


@inlined
def renumber(search: Search, rows: Node, child: Node) -> None:
    """Copy these rows into `child`, whose item i is their item `search.child_items[i]`."""
    n_rows = rows.n_rows
    n_items = child.n_items
    child_items = search.child_items
    stride = rows.stride
    allocate_planes(search.arena, child, n_rows, n_items)
    sources, bits = alloc32(search.scratch, n_items), alloc32(search.scratch, n_items)
    for at in range(0, n_items, 16):
        store(sources, at, load(child_items, at) >> 5)
        store(bits, at, splat32(1) << (load(child_items, at) & 31))
    for plane in range(n_planes(n_items)):
        target = child.planes + plane * child.stride
        for at in range(0, n_rows, 32):
            first = second = splat32(0)
            source, bit = rows.planes + at, splat32(1)
            for item in range(32 * plane, min(n_items, 32 * plane + 32)):
                words = source + sources[item] * stride
                first = where((load(words, 0) & bits[item]) != 0, first | bit, first)
                second = where((load(words, 16) & bits[item]) != 0, second | bit, second)
                bit += bit
            store(target, at, first)
            store(target, at + 16, second)
        store(target, n_rows, splat32(0))
    for at in range(0, n_rows + 16, 16):
        store(child.weights, at, load(rows.weights, at))


@kernel
def merge_rows(search: Search, node: Node) -> None:
    """Database reduction: merge equal rows into one, with the sum of their weights.

    For closed itemsets, rows that agree on the candidates are merged too, by AND. Such rows are
    always selected together, so only the excluded items that all of them hold can matter.

    Equal rows are found with a hash table that does not resolve collisions. A few therefore stay
    unmerged, which does not change the results.
    """
    n_keys = node.n_candidates if search.task == CLOSED else node.n_items
    n_rows, stride, planes, weights = node.n_rows, node.stride, node.planes, node.weights
    hash_bits = min(bit_length(n_rows) + 2, _MAX_HASH_BITS)
    slots, table = alloc32(search.scratch, n_rows), alloc32(search.scratch, 1 << hash_bits)
    for at in range(0, n_rows, 16):
        hashes = splat32(0)
        for plane in range(n_planes(n_keys)):
            hashes ^= load(planes, plane * stride + at) & low_bits(n_keys - 32 * plane)
            hashes = (hashes ^ (hashes >> 15)) * _HASH_MULTIPLIER
        store(slots, at, hashes >> (32 - hash_bits))
    for row in range(n_rows):
        table[slots[row]] = row
    if node.n_items <= 32:
        _merge_into_last(node, slots, table, n_keys, 1)
    else:
        _merge_into_last(node, slots, table, n_keys, n_planes(node.n_items))
    count = 0
    for plane in range(n_planes(node.n_items) - 1, -2, -1):
        words, count = planes + plane * stride, 0
        for at in range(0, n_rows, 16):
            count = append(words, count, load(words, at), load(weights, at) != 0)
        store(words, count, splat32(0))
    node.n_rows = count


@inlined
def _merge_into_last(node: Node, slots: Int32s, table: Int32s, n_keys: int, width: int) -> None:
    """Move each row's weight to the last row of its slot, if their first `n_keys` items agree."""
    stride, planes, weights = node.stride, node.planes, node.weights
    last_key, key_bits = (n_keys - 1) >> 5 if width > 1 else 0, low_bits(((n_keys - 1) & 31) + 1)
    for row in range(node.n_rows):
        duplicate = table[slots[row]]
        difference = (
            planes[last_key * stride + row] ^ planes[last_key * stride + duplicate]
        ) & key_bits
        for plane in range(last_key):
            difference |= planes[plane * stride + row] ^ planes[plane * stride + duplicate]
        duplicate = choose(difference == 0, duplicate, row)
        for plane in range(last_key, width):
            planes[plane * stride + duplicate] &= planes[plane * stride + row]
        weight, weights[row] = weights[row], 0
        weights[duplicate] += weight
