"""Building a branch's itemset and child node from the supports of the items in its rows.

An item that is in all of those rows is *perfect*. A perfect candidate joins the itemset as part of
its closure or, for the task `all`, as a free item (hypercube decomposition). A perfect excluded
item shows that the closure does not preserve the prefix, so the itemset belongs to another branch.
"""

from fimine.itemsets.lcm.state import Node, Search, count_relevant_items, is_out_of_range, new_node
from fimine.itemsets.task_numbers import ALL, MAXIMAL
from fimine.native.arena import alloc32
from fimine.native.bits import choose
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, clear
from fimine.native.vectors import append, lanes32, load, splat32, store, to_bits, where
from fimine.runtime.records import copy_words, emit, set_item

_MAX_ITEMS_TO_COMPARE = 96  # up to this many items are ranked by comparing every pair
_RADIX = 256
_MAX_FREE_BITS = 32  # keeps the number of lines from overflowing


@inlined
def perfect_support(search: Search, support: int) -> int:
    """The support that makes an item perfect, or -1 if hypercube decomposition is switched off."""
    return support if search.hypercube or search.task != ALL else -1


@inlined
def add_perfect_item(search: Search, position: int, item_id: int) -> None:
    """Add a perfect candidate to the itemset. In the task `all` it is a free item."""
    set_item(search.out, position, choose(search.task == ALL, ~item_id, item_id))


@inlined
def count_lines(search: Search, n_records: int, depth: int, length: int) -> None:
    """Account for writing out some hypercubes, which may take far longer than finding them did.

    That brings the next flush forward, and with it the chance to give work to an idle thread.
    """
    if search.task == ALL:
        search.out.budget -= search.out.line_cost * n_records << min(length - depth, _MAX_FREE_BITS)


@kernel
def extend(search: Search, parent: Node, branch: int, support: int) -> Node:
    """Return the child for a branch, without its database, or `parent` if no child is needed.

    It reads `search.counted_items` and `search.counted_supports`, and fills `search.child_items`.
    If there is a child, the caller must report the itemset. Otherwise it is reported here if it is
    a result.
    """
    scratch, length, n_counted = search.scratch, parent.length, search.n_counted
    perfect, excluded = alloc32(scratch, n_counted), alloc32(scratch, n_counted)
    candidates, supports = alloc32(scratch, n_counted), alloc32(scratch, n_counted)
    n_perfect = n_excluded = n_candidates = 0
    min_support, full_support = search.min_support, perfect_support(search, support)
    n_relevant = count_relevant_items(search, parent, branch)
    for at in range(0, n_counted, 16):
        items, counts = load(search.counted_items, at), load(search.counted_supports, at)
        frequent = (counts >= min_support) & (items < n_relevant) & (lanes32() < n_counted - at)
        before, after = frequent & (items < branch), frequent & (items > branch)
        if to_bits(after & (counts == full_support)):
            return parent
        n_perfect = append(perfect, n_perfect, items, before & (counts == full_support))
        n_excluded = append(excluded, n_excluded, items, after)
        append(supports, n_candidates, counts, before & (counts != full_support))
        n_candidates = append(candidates, n_candidates, items, before & (counts != full_support))

    if branch < parent.n_items:  # the branch that makes the root adds no item
        set_item(search.out, length, parent.ids[branch])
        length += 1
    for index in range(n_perfect):
        add_perfect_item(search, length + index, parent.ids[perfect[index]])
    length += n_perfect
    if n_candidates == 0 or is_out_of_range(search, parent.depth + 1, length, n_candidates):
        if n_candidates + n_excluded == 0 or search.task != MAXIMAL:
            report(search, parent.depth + 1, length, support)
        return parent

    child = new_node(search.arena, parent)
    child.depth, child.length, child.support = parent.depth + 1, length, support
    child.n_candidates, child.n_items = n_candidates, n_candidates + n_excluded
    ids, ranked = alloc32(search.arena, child.n_items), alloc32(search.arena, n_candidates)
    child_items, ranks = search.child_items, rank_by_support(search, supports, n_candidates)
    for index in range(n_candidates):
        child_items[ranks[index]], ranked[ranks[index]] = candidates[index], supports[index]
    copy_words(child_items + n_candidates, excluded, n_excluded)
    parent_ids = parent.ids
    for item in range(n_candidates + n_excluded):
        ids[item] = parent_ids[child_items[item]]
    child.ids, child.supports = ids, ranked
    return child


@kernel
def report(search: Search, depth: int, length: int, support: int) -> None:
    """Report the current itemset, unless it is empty.

    In the task `all`, every item of the root is free, so one record would include the empty set.
    The root is therefore reported as one record for each item, with that item fixed.
    """
    out = search.out
    if depth == 0 and search.task == ALL:
        for position in range(length - 1, -1, -1):
            free = out.items[position]
            set_item(out, position, ~free)
            emit(out, position + 1, support)
            set_item(out, position, free)
    elif length:
        emit(out, length, support)
        count_lines(search, 1, depth, length)


@kernel
def rank_by_support(search: Search, supports: Int32s, count: int) -> Int32s:
    """Each item's position in the order of decreasing support. Ties keep their order."""
    ranks = alloc32(search.scratch, count)
    if count > _MAX_ITEMS_TO_COMPARE:
        _rank_by_radix_sort(search, supports, count, ranks)
        return ranks
    for at in range(0, count, 16):
        own, positions, n_ahead = load(supports, at), lanes32() + at, splat32(0)
        for other in range(count):
            is_ahead = splat32(supports[other]) > where(positions > other, own - 1, own)
            n_ahead = where(is_ahead, n_ahead + 1, n_ahead)
        store(ranks, at, n_ahead)
    return ranks


@kernel
def _rank_by_radix_sort(search: Search, supports: Int32s, count: int, ranks: Int32s) -> None:
    """Fill `ranks` by a stable radix sort that handles one byte of the supports at a time."""
    scratch = search.scratch
    order = alloc32(scratch, count)
    reordered = alloc32(scratch, count)
    positions = alloc32(scratch, _RADIX + 1)
    used_bits = 0
    for item in range(count):
        order[item] = item
        used_bits |= supports[item]
    shift = 0
    while used_bits >> shift:
        clear(positions, _RADIX + 1)
        for item in range(count):
            positions[_RADIX - (supports[item] >> shift & (_RADIX - 1))] += 1
        for digit in range(_RADIX):
            positions[digit + 1] += positions[digit]
        for index in range(count):
            digit = _RADIX - 1 - (supports[order[index]] >> shift & (_RADIX - 1))
            reordered[positions[digit]] = order[index]
            positions[digit] += 1
        order, reordered = reordered, order
        shift += 8
    for index in range(count):
        ranks[order[index]] = index
