"""Finding all results among a node's first few candidates with a table instead of a search.

The table has an entry for each subset of those candidates. Each row's weight is added to the entry
for the subset that the row holds. Then every entry is added to those of its subsets, one item at a
time, which is the zeta transform. That gives the supports of all subsets in about one cycle each,
with no branch to mispredict. The same steps with AND in place of the sum give each subset's
closure.
"""

from fimine.itemsets.lcm.extend import count_lines
from fimine.itemsets.lcm.planes import count_plane, n_planes, select_rows
from fimine.itemsets.lcm.state import Node, Search
from fimine.itemsets.task_numbers import CLOSED, MAXIMAL
from fimine.native.arena import alloc32, release
from fimine.native.bits import low_bits
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.vectors import (
    Vector,
    append,
    lanes32,
    load,
    permute,
    reduce_sum,
    splat32,
    store,
    to_bits,
    to_mask,
    where,
)
from fimine.runtime.records import count_work, emit_group

_MAX_ITEMS_EXPECTED = 16  # see `_is_cheaper_by_item`


@inlined
def _combine(left: Vector, right: Vector, by_and: bool) -> Vector:
    return left & right if by_and else left + right


@inlined
def _transform_high_bits(
    table: Int32s, n_choices: int, keys: Int32s, values: Int32s, n_rows: int, by_and: bool
) -> None:
    """Combine the rows' values by key, and apply the zeta transform to all but the low 4 bits.

    The low 4 bits of a key select a lane within a vector, and are left to `_transform_low_bits`.
    """
    size = 1 << n_choices
    for at in range(0, size, 16):
        store(table, at, splat32(-1 if by_and else 0))
    for row in range(n_rows):
        key = keys[row] & (size - 1)
        table[key] = table[key] & values[row] if by_and else table[key] + values[row]
    step = 16
    if n_choices > 4 and n_choices & 1:
        for at in range(0, size, 32):
            store(table, at, _combine(load(table, at), load(table, at + 16), by_and))
        step = 32
    while step < size:  # two bits at a time
        for quarter in range(0, size >> 2, 16):
            at = quarter + 3 * (quarter & -step)
            both = load(table, at + 3 * step)
            high = _combine(load(table, at + 2 * step), both, by_and)
            low = load(table, at + step)
            store(table, at, _combine(_combine(load(table, at), low, by_and), high, by_and))
            store(table, at + step, _combine(low, both, by_and))
            store(table, at + 2 * step, high)
        step <<= 2


@inlined
def _transform_low_bits(table: Int32s, at: int, by_and: bool) -> Vector:
    """The final entries of the 16 subsets from `at`, transformed over the low 4 bits too."""
    entries = load(table, at)
    for bit in range(4):
        supersets = permute(entries, lanes32() | (1 << bit))
        lacking = (lanes32() & (1 << bit)) == 0
        entries = where(lacking, _combine(entries, supersets, by_and), entries)
    return entries


@kernel
def tabulate(search: Search, node: Node, n_choices: int) -> None:
    """Report the node's itemset with each subset of its first candidates that is a result."""
    group, table = search.group, search.table
    _transform_high_bits(table, n_choices, node.planes, node.weights, node.n_rows, False)
    count_work(search.out, node.depth, 0, node.n_rows + (1 << n_choices))
    if search.task == MAXIMAL:
        _list_maximal(search, node, n_choices)
    else:
        _list_frequent(search, node, n_choices)
    group.n_choices = n_choices
    store(group.choices, 0, load(node.ids, 0))
    emit_group(search.out, node.length, group)
    count_lines(search, group.n_entries, node.depth, node.length)


@inlined
def _list_frequent(search: Search, node: Node, n_choices: int) -> None:
    """List the frequent subsets. For closed itemsets, list those that equal their closure."""
    table, closures, size = search.table, search.closures, 1 << n_choices
    min_support, closed = search.min_support, search.task == CLOSED
    # Most vectors of 16 subsets have no frequent one, so first find those that do. Their list
    # borrows `child_items`, which is not in use here.
    frequent_vectors, n_frequent_vectors = search.child_items, 0
    for at in range(0, size, 16):
        supports = _transform_low_bits(table, at, False)
        store(table, at, supports)
        frequent_vectors[n_frequent_vectors] = at
        n_frequent_vectors += to_bits(supports >= min_support) & 1
    if node.depth == 0:
        table[0] = 0  # the root has reported its own itemset

    for plane in range(n_planes(node.n_items) if closed else 0):
        _transform_high_bits(
            closures, n_choices, node.planes, node.planes + plane * node.stride, node.n_rows, True
        )
        count_work(search.out, node.depth, 0, node.n_rows + size)
        for index in range(n_frequent_vectors):
            at = frequent_vectors[index]
            subsets = (lanes32() + at) & (-1 if plane == 0 else 0)
            store(
                table,
                at,
                where(_transform_low_bits(closures, at, True) == subsets, load(table, at), 0),
            )

    masks, listed, count = search.group.masks, search.group.supports, 0
    for index in range(n_frequent_vectors):
        supports = load(table, frequent_vectors[index])
        append(masks, count, lanes32() + frequent_vectors[index], supports >= min_support)
        count = append(listed, count, supports, supports >= min_support)
    search.group.n_entries = count


@inlined
def _list_maximal(search: Search, node: Node, n_choices: int) -> None:
    """List the frequent subsets that no item can extend, whether it is in the table or not."""
    table, size, subsets = search.table, 1 << n_choices, search.group.masks
    frequent = search.closures  # borrowed, for a bit mask of each vector's frequent subsets
    for at in range(0, size, 16):
        supports = _transform_low_bits(table, at, False)
        store(table, at, supports)
        frequent[at >> 4] = to_bits(supports >= search.min_support)
    count = 0
    for vector in range((size + 15) >> 4):
        maximal = bits = frequent[vector]
        # Drop the subsets that have a frequent superset, first in this vector and then in others.
        maximal &= ~(bits >> 1 & 0x5555 | bits >> 2 & 0x3333 | bits >> 4 & 0x0F0F | bits >> 8)
        for bit in range(n_choices - 4):
            maximal &= ~frequent[vector | 1 << bit] | -(vector >> bit & 1)
        count = append(subsets, count, lanes32() + (vector << 4), to_mask(maximal, lanes32()))
    item = n_choices
    while (
        count and item < node.n_items and _is_cheaper_by_item(search, node, item, n_choices, count)
    ):
        count = _drop_extended_by_item(search, node, n_choices, item, count)
        item += 1
    if item < node.n_items:
        count = _drop_extended_by_subset(search, node, item, count)
    for index in range(count):
        search.group.supports[index] = table[subsets[index]]
    search.group.n_entries = count


@inlined
def _is_cheaper_by_item(search: Search, node: Node, item: int, n_choices: int, count: int) -> bool:
    """Whether to test all listed subsets against one item, and not each against all from `item`.

    The costs are rough numbers of cycles. An item is expected to drop many of the subsets, so only
    a few of the items that are left are counted.
    """
    n_selected = node.n_rows * search.min_support // node.support + 16
    per_subset = node.n_rows // 2 + 2 * n_selected * n_planes(node.n_items - item)
    per_item = 2 * node.n_rows + (1 << n_choices) // 2
    return min(node.n_items - item, _MAX_ITEMS_EXPECTED) * per_item < count * per_subset


@inlined
def _drop_extended_by_item(
    search: Search, node: Node, n_choices: int, item: int, count: int
) -> int:
    """Drop the listed subsets that are frequent together with `item`. Return how many remain."""
    subsets, table, n_kept = search.group.masks, search.closures, 0
    words, mark = node.planes + (item >> 5) * node.stride, search.scratch.top
    weights = alloc32(search.scratch, node.n_rows)
    for at in range(0, node.n_rows, 16):
        held = (load(words, at) & (1 << (item & 31))) != 0
        store(weights, at, where(held, load(node.weights, at), 0))
    _transform_high_bits(table, n_choices, node.planes, weights, node.n_rows, False)
    release(search.scratch, mark)
    count_work(search.out, node.depth, 0, node.n_rows + (1 << n_choices))
    for index in range(count):
        subset = subsets[index]
        supports = where((lanes32() & subset) == (subset & 15), load(table, subset & -16), 0)
        subsets[n_kept] = subset
        n_kept += reduce_sum(supports) < search.min_support
    return n_kept


@inlined
def _drop_extended_by_subset(search: Search, node: Node, first: int, count: int) -> int:
    """Drop the listed subsets that some item from `first` extends. Return how many remain."""
    subsets, min_support, mark, n_kept = (
        search.group.masks,
        search.min_support,
        search.scratch.top,
        0,
    )
    for index in range(count):
        subset, frequent, plane = subsets[index], 0, first >> 5
        rows = select_rows(search, node, 0, subset, 0, 0)
        while not frequent and plane < n_planes(node.n_items):
            low, high = count_plane(node.planes + plane * node.stride, rows, search.table[subset])
            frequent = to_bits(low >= min_support) | to_bits(high >= min_support) << 16
            frequent &= ~low_bits(first - 32 * plane)
            plane += 1
        count_work(search.out, node.depth, 0, node.n_rows // 16 + rows.n_rows * plane)
        release(search.scratch, mark)
        subsets[n_kept] = subset
        n_kept += not frequent
    return n_kept
