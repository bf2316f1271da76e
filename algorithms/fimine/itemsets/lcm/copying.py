"""Copying some rows of a node of lists into its child, as bits or as lists.

Call `allocate_database` first. Then call `copy_batch` for each batch of rows, between `set_codes`
and `clear_codes`. Several threads may each copy a part of the rows.
"""

# A row of bits has a cost for every item, present or not. One element of a list costs as much as
# this many bits.

from fimine.itemsets.lcm.batches import sum_by_row
from fimine.itemsets.lcm.extend import perfect_support
from fimine.itemsets.lcm.planes import allocate_planes, n_planes
from fimine.itemsets.lcm.row_layout import (
    HEADER_WORDS,
    LENGTH,
    WEIGHT,
    allocate_lists,
    header_size,
    row_at,
)
from fimine.itemsets.lcm.state import ROWS, UNDELIVERED, Node, Search
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int16s, Int32s, as_int16s, clear, copy
from fimine.native.vectors import splat32, store
from fimine.runtime.records import count_work

_BITS_PER_ELEMENT = 16


@kernel
def allocate_database(search: Search, child: Node, n_rows: int, n_elements: int) -> None:
    """Choose the child's form by its density, and allocate room for up to `n_elements` elements."""
    weighted_size, full_support = 0, perfect_support(search, child.support)
    for index in range(search.n_counted):
        support = search.counted_supports[index]
        weighted_size += 0 if support == full_support else support
    is_dense = child.n_items * child.support <= _BITS_PER_ELEMENT * weighted_size
    if search.bitmaps and (is_dense or child.n_items <= 64):
        allocate_planes(search.arena, child, n_rows, child.n_items)
        for plane in range(-1, n_planes(child.n_items)):
            store(child.planes, plane * child.stride + n_rows, splat32(0))
    else:
        child.form, child.weighted_size = UNDELIVERED, weighted_size
        allocate_lists(search.arena, child, n_rows, min(n_elements, weighted_size))


@kernel
def set_codes(search: Search, child: Node) -> None:
    """Note where each of `search.child_items` goes in the child."""
    child_items, item_bits, codes = search.child_items, search.item_bits, search.codes
    n_in_word = min(child.n_items, 64) if child.form == ROWS else 0
    for item in range(n_in_word):
        item_bits[child_items[item]] = 1 << item
    for item in range(n_in_word, child.n_items):
        codes[child_items[item]] = item + 1


@kernel
def clear_codes(search: Search, child: Node) -> None:
    child_items, item_bits, codes = search.child_items, search.item_bits, search.codes
    for item in range(child.n_items):
        item_bits[child_items[item]] = codes[child_items[item]] = 0


@kernel
def copy_batch(search: Search, child: Node, first_row: int, first_element: int) -> int:
    """Copy the batch, which is used up, behind these many rows and elements of the child.

    If the child is a node of lists, return how many elements it then has.
    """
    count_work(search.out, child.depth, 0, search.batch.n_elements)
    if child.form == ROWS:
        _copy_as_bits(search, child, first_row)
        return 0
    return first_element + _copy_as_lists(search, child, first_row, first_element)


@inlined
def _copy_as_bits(search: Search, child: Node, first_row: int) -> None:
    """The bits of a row's first 64 items are added up to a word. Others are set one at a time."""
    batch, planes, stride = search.batch, child.planes + first_row, child.stride
    n_rows, mark = batch.end - batch.first, search.scratch.top
    totals = alloc64(search.scratch, n_rows)
    sum_by_row(batch, search.item_bits, totals)
    for plane in range(min(2, n_planes(child.n_items))):
        for row in range(n_rows):
            planes[plane * stride + row] = totals[row] >> (32 * plane)
    copy(child.weights + first_row, batch.weights, n_rows)
    if child.n_items > 64:
        for plane in range(2, n_planes(child.n_items)):
            clear(planes + plane * stride, n_rows)
        elements, element_rows, codes = batch.elements, batch.element_rows, search.codes
        coded, n_coded = alloc32(search.scratch, batch.n_elements), 0
        for at in range(batch.n_elements):
            coded[n_coded] = at
            n_coded += codes[elements[at]] != 0
        for index in range(n_coded):
            at = coded[index]
            item = codes[elements[at]] - 1
            planes[(item >> 5) * stride + element_rows[at]] |= 1 << (item & 31)
    release(search.scratch, mark)


@inlined
def _copy_as_lists(search: Search, child: Node, first_row: int, first_element: int) -> int:
    """Return the number of elements that were kept."""
    batch, gap, rows = search.batch, header_size(child), child.rows + first_row
    start = first_element + gap * first_row
    items = row_at(child, start) + HEADER_WORDS
    if child.is_narrow:
        count = _copy_items(search, as_int16s(items), 2 * HEADER_WORDS)
    else:
        count = _copy_items(search, items, HEADER_WORDS)
    n_before, bounds, weights, done = batch.element_rows, batch.bounds, batch.weights, 0
    for index in range(batch.end - batch.first):
        offset, end = start + done + gap * index, n_before[bounds[index + 1]]
        rows[index], row = offset, row_at(child, offset)
        row[LENGTH], row[WEIGHT], done = end - done, weights[index], end
    return count


@inlined
def _copy_items(search: Search, items: Int16s | Int32s, gap: int) -> int:
    """Copy the codes of the batch's elements, with a gap between rows, and return how many.

    The row of each element of the batch is replaced by the number of elements kept before it.
    """
    batch, codes, count = search.batch, search.codes, 0
    elements, element_rows, n_elements = batch.elements, batch.element_rows, batch.n_elements
    # An element without a code is written too, and is overwritten by the next item or header.
    # Those at the end are left out, since the next header may belong to another thread.
    end = n_elements
    while end and codes[elements[end - 1]] == 0:
        end -= 1
    for at in range(end):
        code = codes[elements[at]]
        items[count + gap * element_rows[at]] = code - 1
        element_rows[at] = count
        count += code != 0
    for at in range(end, n_elements + 1):
        element_rows[at] = count
    return count
