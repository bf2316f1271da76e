"""Copying some rows of a node of lists into its child, as bits or as lists.

Call `allocate_database` first. Then call `fill`, either for all rows at once or for parts of them
in any order.
"""

from fimine.itemsets.lcm.batches import gather_again, sum_by_row
from fimine.itemsets.lcm.planes import allocate_planes, n_planes
from fimine.itemsets.lcm.state import ROWS, UNDELIVERED, Node, Search
from fimine.native.arena import alloc32, alloc64
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear, copy
from fimine.native.vectors import splat32, store
from fimine.runtime.records import count_work

# A row of bits has a cost for every item, present or not. One element of a list costs as much as
# this many bits.
BITS_PER_ELEMENT = 24


@kernel
def allocate_database(search: Search, child: Node, n_rows: int, n_elements: int) -> None:
    """Choose the child's form by its density, and allocate room for up to `n_elements` elements."""
    weighted_size = 0
    for index in range(search.n_counted):
        weighted_size += search.counted_supports[index]
    is_dense = child.n_items * child.support <= BITS_PER_ELEMENT * weighted_size
    if search.bitmaps and (is_dense or child.n_items <= 64):
        allocate_planes(search.arena, child, n_rows, child.n_items)
        for plane in range(-1, n_planes(child.n_items)):
            store(child.planes, plane * child.stride + n_rows, splat32(0))
    else:
        child.form, child.n_rows, child.weighted_size = UNDELIVERED, n_rows, weighted_size
        child.elements = alloc32(search.arena, min(n_elements, weighted_size))
        child.weights = alloc32(search.arena, n_rows)
        child.starts = alloc64(search.arena, n_rows + 1)
        child.starts[0], child.ends = 0, child.starts + 1


@kernel
def fill(
    search: Search,
    node: Node,
    rows: Int32s,
    n_rows: int,
    child: Node,
    first: int,
    first_element: int,
) -> None:
    """Copy rows that have just been counted into the child, starting at its row `first`.

    `search.child_items` says which items to keep, and `search.n_relevant` which were counted.
    """
    batch = search.batch
    child_items = search.child_items
    item_bits = search.item_bits
    codes = search.codes
    totals = alloc64(search.scratch, min(n_rows, batch.capacity))
    n_in_word = min(child.n_items, 64) if child.form == ROWS else 0
    for item in range(n_in_word):
        item_bits[child_items[item]] = 1 << item
    for item in range(n_in_word, child.n_items):
        codes[child_items[item]] = item + 1
    done, end = 0, first_element
    while done < n_rows:
        row, done = first + done, gather_again(batch, node, rows, done, n_rows, search.n_relevant)
        if child.form == ROWS:
            _fill_bits(search, child, row, totals)
        else:
            end = _fill_lists(search, child, row, end)
        copy(child.weights + row, batch.weights, batch.end - batch.first)
        count_work(search.out, child.depth, 0, batch.n_elements)
    for item in range(child.n_items):
        item_bits[child_items[item]] = codes[child_items[item]] = 0


@inlined
def _fill_bits(search: Search, child: Node, first: int, totals: Int64s) -> None:
    """Copy the batch as rows of bits.

    The bits of a row's first 64 items are added up to a word. Any others are set one at a time.
    """
    batch, codes, planes, stride = search.batch, search.codes, child.planes + first, child.stride
    elements, element_rows, n_rows = batch.elements, batch.element_rows, batch.end - batch.first
    if child.n_items > 64:
        for plane in range(2, n_planes(child.n_items)):
            clear(planes + plane * stride, n_rows)
        for at in range(batch.n_elements):
            # Items without a code set a bit in plane 0, which is overwritten below.
            item = max(codes[elements[at]] - 1, 0)
            planes[(item >> 5) * stride + element_rows[at]] |= 1 << (item & 31)
    sum_by_row(batch, search.item_bits, totals)
    for plane in range(min(2, n_planes(child.n_items))):
        for row in range(n_rows):
            planes[plane * stride + row] = totals[row] >> (32 * plane)


@inlined
def _fill_lists(search: Search, child: Node, first: int, first_element: int) -> int:
    """Copy the batch as lists, and return where the child's elements now end."""
    batch, codes, ends = search.batch, search.codes, child.ends + first
    elements, positions, bounds, count = batch.elements, batch.element_rows, batch.bounds, 0
    for at in range(batch.n_elements):
        code = codes[elements[at]]
        positions[at], elements[count] = count, code - 1
        count += code != 0
    positions[batch.n_elements] = count
    for row in range(batch.end - batch.first):
        ends[row] = first_element + positions[bounds[row + 1]]
    copy(child.elements + first_element, elements, count)
    return first_element + count
