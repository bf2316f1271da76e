"""From the supports of the items in a branch's rows to its itemset and its child node.

An item in all of those rows is *perfect*. A perfect candidate joins the itemset: as part of its
closure or, for task `all`, as a free item (hypercube decomposition). A perfect excluded item
means that the closure does not preserve the prefix: the itemset belongs to another branch.
"""

from fimine.itemsets.lcm.state import (
    ALL,
    MAXIMAL,
    Node,
    Search,
    is_out_of_range,
    items_seen,
    new_node,
)
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import choose
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, clear
from fimine.native.vectors import append, lanes32, load, splat32, store, to_bits, where
from fimine.runtime.records import copy_words, emit, put

_MOST_FOR_RANKING = 96


@inlined
def perfect_support(search: Search, support: int) -> int:
    """The support that makes an item perfect; none does if that is switched off."""
    return support if search.hypercube or search.task != ALL else -1


@inlined
def absorb(search: Search, position: int, name: int) -> None:
    put(search.out, position, choose(search.task == ALL, ~name, name))


@kernel
def extend(search: Search, parent: Node, branch: int, support: int) -> Node:
    """The child for a branch, without its database, or `parent` if it has no candidates.

    Reads `search.met` and `met_supports`. Leaves the parent's number of each of the child's items
    in `search.picks`. The caller reports the itemset if there is a child.
    """
    scratch, length, n_met = search.scratch, parent.length, search.n_met
    perfect, excluded = alloc32(scratch, n_met), alloc32(scratch, n_met)
    candidates, supports = alloc32(scratch, n_met), alloc32(scratch, n_met)
    n_perfect = n_excluded = n_candidates = 0
    min_support, whole = search.min_support, perfect_support(search, support)
    seen = items_seen(search, parent, branch)
    for at in range(0, n_met, 16):
        items, counts = load(search.met, at), load(search.met_supports, at)
        frequent = (counts >= min_support) & (items < seen) & (lanes32() < n_met - at)
        before, after = frequent & (items < branch), frequent & (items > branch)
        if to_bits(after & (counts == whole)):
            return parent
        n_perfect = append(perfect, n_perfect, items, before & (counts == whole))
        n_excluded = append(excluded, n_excluded, items, after)
        append(supports, n_candidates, counts, before & (counts != whole))
        n_candidates = append(candidates, n_candidates, items, before & (counts != whole))

    if branch < parent.n_items:  # the root is a branch on no item
        put(search.out, length, parent.names[branch])
        length += 1
    for index in range(n_perfect):
        absorb(search, length + index, parent.names[perfect[index]])
    length += n_perfect
    if n_candidates == 0 or is_out_of_range(search, parent.level + 1, length, n_candidates):
        if n_candidates + n_excluded == 0 or search.task != MAXIMAL:
            report(search, parent.level + 1, length, support)
        return parent

    child = new_node(search.arena, parent)
    child.level, child.length, child.support = parent.level + 1, length, support
    child.n_candidates, child.n_items = n_candidates, n_candidates + n_excluded
    names, ranked = alloc64(search.arena, child.n_items), alloc32(search.arena, n_candidates)
    picks, ranks = search.picks, rank_by_support(search, supports, n_candidates)
    for index in range(n_candidates):
        picks[ranks[index]], ranked[ranks[index]] = candidates[index], supports[index]
    copy_words(picks + n_candidates, excluded, n_excluded)
    parent_names = parent.names
    for item in range(n_candidates + n_excluded):
        names[item] = parent_names[picks[item]]
    child.names, child.supports = names, ranked
    return child


@kernel
def report(search: Search, level: int, length: int, support: int) -> None:
    """Report the itemset, but for the empty set, which the root's free items would include."""
    out = search.out
    if level == 0 and search.task == ALL:
        for position in range(length - 1, -1, -1):
            free = out.items[position]
            put(out, position, ~free)
            emit(out, position + 1, support)
            put(out, position, free)
    elif length:
        emit(out, length, support)


@kernel
def rank_by_support(search: Search, supports: Int32s, count: int) -> Int32s:
    """Each item's place in the order of falling support. Ties keep their order."""
    ranks = alloc32(search.scratch, count)
    if count > _MOST_FOR_RANKING:
        _rank_by_digits(search, supports, count, ranks)
        return ranks
    for at in range(0, count, 16):
        own, places, ahead = load(supports, at), lanes32() + at, splat32(0)
        for other in range(count):
            wins = splat32(supports[other]) > where(places > other, own - 1, own)
            ahead = where(wins, ahead + 1, ahead)
        store(ranks, at, ahead)
    return ranks


@kernel
def _rank_by_digits(search: Search, supports: Int32s, count: int, ranks: Int32s) -> None:
    """A radix sort, a byte at a time."""
    scratch = search.scratch
    order, reordered, places = (
        alloc32(scratch, count),
        alloc32(scratch, count),
        alloc32(scratch, 257),
    )
    digits = 0
    for item in range(count):
        order[item] = item
        digits |= supports[item]
    shift = 0
    while digits >> shift:
        clear(places, 257)
        for item in range(count):
            places[256 - (supports[item] >> shift & 255)] += 1
        for digit in range(256):
            places[digit + 1] += places[digit]
        for index in range(count):
            digit = 255 - (supports[order[index]] >> shift & 255)
            reordered[places[digit]] = order[index]
            places[digit] += 1
        order, reordered = reordered, order
        shift += 8
    for index in range(count):
        ranks[order[index]] = index
