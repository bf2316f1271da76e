"""Copying some rows of a node of lists into its child, as bits or as lists.

`make_room` comes first, and then `fill` for all rows at once or for parts of them in any order.
"""

from fimine.itemsets.lcm.batches import gather_again, sum_by_row
from fimine.itemsets.lcm.planes import make_planes, n_planes
from fimine.itemsets.lcm.state import ROWS, UNDELIVERED, Node, Search
from fimine.native.arena import alloc32, alloc64
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear, copy
from fimine.native.vectors import splat32, store
from fimine.runtime.records import count_work

# Bits cost the same for each item, present or not, but a cell of a list costs this many of them.
BITS_PER_CELL = 24


@kernel
def make_room(search: Search, child: Node, n_rows: int, n_cells: int) -> None:
    """Choose the child's form by its density, and allocate for at most `n_cells` cells."""
    n_live = 0
    for index in range(search.n_met):
        n_live += search.met_supports[index]
    is_dense = child.n_items * child.support <= BITS_PER_CELL * n_live
    if search.bitmaps and (is_dense or child.n_items <= 64):
        make_planes(search.arena, child, n_rows, child.n_items)
        for plane in range(-1, n_planes(child.n_items)):
            store(child.planes, plane * child.stride + n_rows, splat32(0))
    else:
        child.form, child.n_rows, child.n_live = UNDELIVERED, n_rows, n_live
        child.cells = alloc32(search.arena, min(n_cells, n_live))
        child.weights = alloc32(search.arena, n_rows)
        child.starts = alloc64(search.arena, n_rows + 1)
        child.starts[0], child.ends = 0, child.starts + 1


@kernel
def fill(
    search: Search, node: Node, rows: Int32s, n_rows: int, child: Node, first: int, first_cell: int
) -> None:
    """Copy rows that have just been counted to the child's rows from `first` on.

    `search.picks` says which items to keep, and `search.seen` which were counted.
    """
    batch, picks, words, codes = search.batch, search.picks, search.words, search.codes
    totals = alloc64(search.scratch, min(n_rows, batch.room))
    n_in_word = min(child.n_items, 64) if child.form == ROWS else 0
    for item in range(n_in_word):
        words[picks[item]] = 1 << item
    for item in range(n_in_word, child.n_items):
        codes[picks[item]] = item + 1
    done, end = 0, first_cell
    while done < n_rows:
        row, done = first + done, gather_again(batch, node, rows, done, n_rows, search.seen)
        if child.form == ROWS:
            _fill_bits(search, child, row, totals)
        else:
            end = _fill_lists(search, child, row, end)
        copy(child.weights + row, batch.weights, batch.end - batch.first)
        count_work(search.out, child.level, 0, batch.n_cells)
    for item in range(child.n_items):
        words[picks[item]] = codes[picks[item]] = 0


@inlined
def _fill_bits(search: Search, child: Node, first: int, totals: Int64s) -> None:
    """The first 64 items of a row add up to a word. Any others are set bit by bit."""
    batch, codes, planes, stride = search.batch, search.codes, child.planes + first, child.stride
    cells, owners, n_rows = batch.cells, batch.owners, batch.end - batch.first
    if child.n_items > 64:
        for plane in range(2, n_planes(child.n_items)):
            clear(planes + plane * stride, n_rows)
        for at in range(batch.n_cells):
            item = max(codes[cells[at]] - 1, 0)  # plane 0 is written over below
            planes[(item >> 5) * stride + owners[at]] |= 1 << (item & 31)
    sum_by_row(batch, search.words, totals)
    for plane in range(min(2, n_planes(child.n_items))):
        for row in range(n_rows):
            planes[plane * stride + row] = totals[row] >> (32 * plane)


@inlined
def _fill_lists(search: Search, child: Node, first: int, first_cell: int) -> int:
    """Return where the cells end."""
    batch, codes, ends = search.batch, search.codes, child.ends + first
    cells, places, bounds, count = batch.cells, batch.owners, batch.bounds, 0
    for at in range(batch.n_cells):
        code = codes[cells[at]]
        places[at], cells[count] = count, code - 1
        count += code != 0
    places[batch.n_cells] = count
    for row in range(batch.end - batch.first):
        ends[row] = first_cell + places[bounds[row + 1]]
    copy(child.cells + first_cell, cells, count)
    return first_cell + count
