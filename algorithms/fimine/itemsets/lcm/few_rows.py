"""A branch of a node of lists whose support is at most 64.

Setting an item's bit in a word is then as cheap as counting the item, so one pass over the rows
gives both the frequent items and their columns. Most branches on sparse data are of this kind.
"""

from fimine.itemsets.lcm.batches import gather
from fimine.itemsets.lcm.column_words import pad, stride_for
from fimine.itemsets.lcm.columns import branch_columns
from fimine.itemsets.lcm.extend import add_perfect_item, perfect_support, report
from fimine.itemsets.lcm.row_layout import WEIGHT, alloc_offsets, row_at
from fimine.itemsets.lcm.state import Node, Search, new_node
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import low_bits, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, address_of, as_int32s, clear
from fimine.native.vectors import append, lanes32, load, splat32, store
from fimine.runtime.records import copy_words, count_work, set_item

_ITEMS_PER_VISIT = 4  # this many columns are zeroed in the time that it takes to visit one element
_UNROLLED = 8  # loops over elements handle this many at a time, so that they need no remainder


@kernel
def branch_few_rows(
    search: Search, node: Node, branch: int, rows: Int32s, n_rows: int, support: int
) -> Node:
    """Take a branch. Return its child, or `node` if it has none."""
    if n_rows != support:
        rows = _repeat_by_weight(search, node, rows, n_rows, support)
    n_frequent = _set_columns(search, node, rows, support)
    items, later = alloc32(search.scratch, n_frequent + 1), search.child_items
    n_before = n_later = 0
    for at in range(0, n_frequent, 16):
        frequent, inside = load(search.counted_items, at), lanes32() < n_frequent - at
        n_before = append(items, n_before, frequent, inside & (frequent < branch))
        n_later = append(later, n_later, frequent, inside & (frequent > branch))
    if perfect_support(search, support) == search.min_support:  # every frequent item is perfect
        _clear_columns(search)
        count_work(search.out, node.depth + 1, 1, 0)
        if n_later == 0:
            set_item(search.out, node.length, node.ids[branch])
            for index in range(n_before):
                add_perfect_item(search, node.length + 1 + index, node.ids[items[index]])
            report(search, node.depth + 1, node.length + 1 + n_before, support)
        return node
    items[n_before] = branch
    copy_words(items + n_before + 1, later, n_later)
    view = _as_columns(search, node, items, n_before + 1 + n_later)
    view.columns[n_before] = low_bits(support)
    _clear_columns(search)
    child = branch_columns(search, view, n_before)
    return node if address_of(child) == address_of(view) else child


@inlined
def _repeat_by_weight(
    search: Search, node: Node, rows: Int32s, n_rows: int, support: int
) -> Int32s:
    """A list that has each row as often as its weight says."""
    repeated, end = alloc_offsets(search.scratch, support), 0
    for index in range(n_rows):
        start, end = end, end + row_at(node, rows[index])[WEIGHT]
        for at in range(start, end, 16):
            store(repeated, at, splat32(rows[index]))
    return repeated


@inlined
def _set_columns(search: Search, node: Node, rows: Int32s, n_rows: int) -> int:
    """Put each item's column into `search.item_bits`.

    List the frequent items in `search.counted_items`, and return how many there are.
    """
    batch, item_bits, n_relevant = search.batch, search.item_bits, search.n_relevant
    elements, element_rows, frequent = batch.elements, batch.element_rows, search.counted_items
    min_support, n_frequent, done = search.min_support, 0, 0
    while done < n_rows:
        first_bit, done = 1 << done, gather(batch, node, rows, done, n_rows, n_relevant)
        n_elements, running_counts = batch.n_elements, as_int32s(batch.sums)
        store(elements, n_elements, lanes32() + n_relevant)  # unused items fill up the last turn
        store(element_rows, n_elements, splat32(0))
        for first in range(0, n_elements, _UNROLLED):
            for offset in range(_UNROLLED):
                item = elements[first + offset]
                column = item_bits[item] | first_bit << element_rows[first + offset]
                item_bits[item], running_counts[first + offset] = column, popcount(column)
        # An item is listed at the element with which it becomes frequent.
        store(running_counts, n_elements, splat32(0))
        for at in range(0, n_elements, 16):
            reached = load(running_counts, at) == min_support
            n_frequent = append(frequent, n_frequent, load(elements, at), reached)
        count_work(search.out, node.depth + 1, 0, n_elements)
    return n_frequent


@inlined
def _clear_columns(search: Search) -> None:
    """Zero `search.item_bits`, through the batch if it has all the rows and few elements."""
    batch, item_bits, elements = search.batch, search.item_bits, search.batch.elements
    if batch.first == 0 and _ITEMS_PER_VISIT * batch.n_elements < search.n_relevant:
        for first in range(0, batch.n_elements, _UNROLLED):
            for offset in range(_UNROLLED):
                item_bits[elements[first + offset]] = 0
    else:
        clear(item_bits, search.n_relevant + _UNROLLED)


@inlined
def _as_columns(search: Search, node: Node, items: Int32s, n_items: int) -> Node:
    """A temporary node of columns that stands for `node`, but has only these items."""
    view, stride = new_node(search.scratch, node), stride_for(n_items)
    columns, ids = alloc64(search.scratch, stride), alloc32(search.scratch, stride)
    item_bits, node_ids = search.item_bits, node.ids
    for index in range(n_items):
        item = items[index]
        columns[index], ids[index] = item_bits[item], node_ids[item]
    view.depth, view.length, view.lookahead_support = node.depth, node.length, 0
    view.n_items, view.n_possible_supersets, view.ids = n_items, n_items, ids
    view.columns, view.stride, view.column_words = columns, stride, 1
    pad(view, 1)
    return view
