"""A node's first few candidates, finished without a search.

Add each row's weight to the entry for the subset of those candidates that it holds, then add
every entry to those of its subsets, one item at a time (the zeta transform). That gives the
support of all subsets at about a cycle each, with no branch to mispredict. The same steps with
AND in place of the sum give each subset's closure.
"""

from fimine.itemsets.lcm.planes import n_planes
from fimine.itemsets.lcm.state import CLOSED, MAXIMAL, Node, Search
from fimine.native.arena import alloc32
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.vectors import (
    Vector,
    append,
    lanes32,
    load,
    permute,
    splat32,
    store,
    to_bits,
    to_mask,
    total,
    where,
)
from fimine.runtime.records import count_work, emit_group


@inlined
def _combine(left: Vector, right: Vector, by_and: bool) -> Vector:
    return left & right if by_and else left + right


@inlined
def _fill(
    table: Int32s, n_choices: int, keys: Int32s, values: Int32s, n_rows: int, by_and: bool
) -> None:
    """Combine the rows' values by key, and spread them to subsets over all but the low 4 bits."""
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
def _finish(table: Int32s, at: int, by_and: bool) -> Vector:
    """The entries of 16 subsets, spread over the low 4 bits too."""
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
    _fill(table, n_choices, node.planes, node.weights, node.n_rows, False)
    count_work(search.out, node.level, 0, node.n_rows + (1 << n_choices))
    if search.task == MAXIMAL:
        _list_maximal(search, node, n_choices)
    else:
        _list_frequent(search, node, n_choices)
    group.n_choices = n_choices
    store(group.choices, 0, load(node.names, 0))
    store(group.choices, 8, load(node.names, 8))
    emit_group(search.out, node.length, group)


@inlined
def _list_frequent(search: Search, node: Node, n_choices: int) -> None:
    """List the frequent subsets; for closed itemsets, those that are their own closure."""
    table, closures, size = search.table, search.closures, 1 << n_choices
    min_support, closed = search.min_support, search.task == CLOSED
    # Most vectors of 16 subsets have no frequent one, so first find those that do.
    live, n_live = search.picks, 0
    for at in range(0, size, 16):
        supports = _finish(table, at, False)
        store(table, at, supports)
        live[n_live] = at
        n_live += to_bits(supports >= min_support) & 1
    if node.level == 0:
        table[0] = 0  # the root has reported its own itemset

    for plane in range(n_planes(node.n_items) if closed else 0):
        _fill(
            closures, n_choices, node.planes, node.planes + plane * node.stride, node.n_rows, True
        )
        count_work(search.out, node.level, 0, node.n_rows + size)
        for index in range(n_live):
            at = live[index]
            own = (lanes32() + at) & (-1 if plane == 0 else 0)
            store(table, at, where(_finish(closures, at, True) == own, load(table, at), 0))

    masks, listed, count = search.group.masks, search.group.supports, 0
    for index in range(n_live):
        supports = load(table, live[index])
        append(masks, count, lanes32() + live[index], supports >= min_support)
        count = append(listed, count, supports, supports >= min_support)
    search.group.n_entries = count


@inlined
def _list_maximal(search: Search, node: Node, n_choices: int) -> None:
    """List the frequent subsets that no other item extends, in the table or outside it."""
    table, size, subsets = search.table, 1 << n_choices, search.group.masks
    frequent = search.closures  # a word for each vector of subsets
    for at in range(0, size, 16):
        supports = _finish(table, at, False)
        store(table, at, supports)
        frequent[at >> 4] = to_bits(supports >= search.min_support)
    count = 0
    for vector in range((size + 15) >> 4):
        tops = bits = frequent[vector]
        tops &= ~(bits >> 1 & 0x5555 | bits >> 2 & 0x3333 | bits >> 4 & 0x0F0F | bits >> 8)
        for bit in range(n_choices - 4):
            tops &= ~frequent[vector | 1 << bit] | -(vector >> bit & 1)
        count = append(subsets, count, lanes32() + (vector << 4), to_mask(tops, lanes32()))
    item, weights = n_choices, alloc32(search.scratch, node.n_rows)
    while count and item < node.n_items:
        words = node.planes + (item >> 5) * node.stride
        for at in range(0, node.n_rows, 16):
            held = (load(words, at) & (1 << (item & 31))) != 0
            store(weights, at, where(held, load(node.weights, at), 0))
        count = _drop_frequent(search, node, n_choices, weights, count)
        item += 1
    for index in range(count):
        search.group.supports[index] = table[subsets[index]]
    search.group.n_entries = count


@inlined
def _drop_frequent(search: Search, node: Node, n_choices: int, weights: Int32s, count: int) -> int:
    """Keep those of the listed subsets that are not frequent under these weights."""
    subsets, table, n_rows, n_kept = search.group.masks, search.closures, node.n_rows, 0
    one_by_one = count * (n_rows + 64) < 16 * (n_rows + (1 << n_choices))
    if not one_by_one:
        _fill(table, n_choices, node.planes, weights, n_rows, False)
    count_work(
        search.out, node.level, 0, count * n_rows // 16 if one_by_one else n_rows + (1 << n_choices)
    )
    for index in range(count):
        subset, supports = subsets[index], splat32(0)
        if one_by_one:
            for at in range(0, n_rows, 16):
                supports += where((load(node.planes, at) & subset) == subset, load(weights, at), 0)
        else:
            supports = where((lanes32() & subset) == (subset & 15), load(table, subset & -16), 0)
        subsets[n_kept] = subset
        n_kept += total(supports) < search.min_support
    return n_kept
