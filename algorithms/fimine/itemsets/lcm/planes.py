"""Operations on rows of bits.

Word p of all rows lies together, as a *plane*, so one vector step handles 16 rows however many
items there are. Behind the last row, planes and weights are zero for at least a vector.
"""

from fimine.itemsets.lcm.state import CLOSED, ROWS, Node, Search, new_node
from fimine.native.arena import Arena, alloc32
from fimine.native.bits import bit_length, choose, low_bits
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.vectors import Vector, append, lanes32, load, splat32, store, where

_SCATTER = -0x61C88647  # 2**32 over the golden ratio
_MOST_HASH_BITS = 20


@inlined
def n_planes(n_items: int) -> int:
    return (n_items + 31) >> 5


@inlined
def make_planes(arena: Arena, node: Node, n_rows: int, n_items: int) -> None:
    """Give `node` room for rows. The weights lie just before the planes, as plane -1."""
    node.form, node.n_rows, node.stride = ROWS, n_rows, (n_rows + 47) & -16
    node.weights = alloc32(arena, (n_planes(n_items) + 1) * node.stride)
    node.planes = node.weights + node.stride


@inlined
def holders(node: Node, at: int, plane: int, bits: int, n_whole: int) -> Vector:
    """Which of 16 rows hold `bits` of a plane, and all items of the first `n_whole` planes."""
    lacking = ~load(node.planes, plane * node.stride + at) & bits
    for whole in range(n_whole):
        lacking |= ~load(node.planes, whole * node.stride + at)
    return lacking == 0


@inlined
def select_rows(
    search: Search, node: Node, plane: int, bits: int, n_whole: int, n_items: int
) -> Node:
    """Copy the first `n_items` items of some rows (see `holders`) to scratch memory."""
    rows = new_node(search.scratch, node)
    make_planes(search.scratch, rows, node.n_rows, n_items)
    keys, count = node.planes + plane * node.stride, 0
    for index in range(-1, n_planes(n_items)):
        source, target = node.planes + index * node.stride, rows.planes + index * rows.stride
        count = 0
        for at in range(0, node.n_rows, 16):
            mask = (
                holders(node, at, plane, bits, n_whole)
                if n_whole
                else (load(keys, at) & bits) == bits
            )
            count = append(target, count, load(source, at), mask)
        store(target, count, splat32(0))
    rows.n_rows = count
    return rows


@inlined
def count_items(search: Search, rows: Node, n_items: int) -> None:
    """Put each item and its support into `search.met`: two masked vector adds a row and plane."""
    weights, low_bit = rows.weights, splat32(1) << lanes32()
    high_bit, search.n_met = low_bit << 16, n_items
    for plane in range(n_planes(n_items)):
        words = rows.planes + plane * rows.stride
        # Two rows at a time, so that no add waits for the one before.
        low = high = next_low = next_high = splat32(0)
        for row in range(0, rows.n_rows, 2):
            word, weight = splat32(words[row]), splat32(weights[row])
            low = where((word & low_bit) != 0, low + weight, low)
            high = where((word & high_bit) != 0, high + weight, high)
            word, weight = splat32(words[row + 1]), splat32(weights[row + 1])
            next_low = where((word & low_bit) != 0, next_low + weight, next_low)
            next_high = where((word & high_bit) != 0, next_high + weight, next_high)
        store(search.met_supports, 32 * plane, low + next_low)
        store(search.met_supports, 32 * plane + 16, high + next_high)
        store(search.met, 32 * plane, lanes32() + 32 * plane)
        store(search.met, 32 * plane + 16, lanes32() + (32 * plane + 16))


@inlined
def renumber(search: Search, rows: Node, child: Node) -> None:
    """Give `child` these rows, with its item i taken from their item `search.picks[i]`."""
    n_rows, n_items, picks, stride = rows.n_rows, child.n_items, search.picks, rows.stride
    make_planes(search.arena, child, n_rows, n_items)
    sources, bits = alloc32(search.scratch, n_items), alloc32(search.scratch, n_items)
    for at in range(0, n_items, 16):
        store(sources, at, load(picks, at) >> 5)
        store(bits, at, splat32(1) << (load(picks, at) & 31))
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

    For closed itemsets, rows that agree on the candidates are always selected together, and only
    the excluded items that all of them hold can matter; so those merge too, by AND. Rows meet in
    a hash table that does not probe: a few stay apart, which is harmless.
    """
    n_keys = node.n_candidates if search.task == CLOSED else node.n_items
    n_rows, stride, planes, weights = node.n_rows, node.stride, node.planes, node.weights
    hash_bits = min(bit_length(n_rows) + 2, _MOST_HASH_BITS)
    slots, table = alloc32(search.scratch, n_rows), alloc32(search.scratch, 1 << hash_bits)
    for at in range(0, n_rows, 16):
        state = splat32(0)
        for plane in range(n_planes(n_keys)):
            state ^= load(planes, plane * stride + at) & low_bits(n_keys - 32 * plane)
            state = (state ^ (state >> 15)) * _SCATTER
        store(slots, at, state >> (32 - hash_bits))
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
        twin = table[slots[row]]
        difference = (planes[last_key * stride + row] ^ planes[last_key * stride + twin]) & key_bits
        for plane in range(last_key):
            difference |= planes[plane * stride + row] ^ planes[plane * stride + twin]
        twin = choose(difference == 0, twin, row)
        for plane in range(last_key, width):
            planes[plane * stride + twin] &= planes[plane * stride + row]
        weight, weights[row] = weights[row], 0
        weights[twin] += weight
