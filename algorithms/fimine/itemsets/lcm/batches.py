"""Visiting the elements of many short rows without a loop for each row.

The processor mispredicts the end of such a loop, which costs more than the row's elements do. So a
batch of rows is first copied end to end, a vector at a time, and one flat loop then visits it:

    done = 0
    while done < n_rows:
        done = gather(batch, node, rows, done, n_rows, n_relevant)
        for at in range(batch.n_elements): ...
"""

from fimine.itemsets.lcm.row_layout import (
    HEADER_WORDS,
    LENGTH,
    PREFETCH_DISTANCE,
    WEIGHT,
    load_items,
    row_in,
)
from fimine.itemsets.lcm.state import BATCH_SIZE, Batch, Node
from fimine.native.alignment import round_up
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, prefetch
from fimine.native.vectors import append, lanes32, splat32, store

_CACHED_SIZE = 1 << 16  # a node of up to this many elements is in the cache already


@inlined
def _prefetch_start(row: Int32s, is_narrow: bool) -> None:
    """Prefetch a row's header and its first vector. The address need not be that of a row."""
    prefetch(row)
    prefetch(row + (HEADER_WORDS + (8 if is_narrow else 16) - 1))


@inlined
def _prefetch_rest(row: Int32s, is_narrow: bool) -> None:
    last = HEADER_WORDS + (round_up(row[LENGTH], 16) >> is_narrow) - 1
    prefetch(row + last)
    prefetch(row + ((last >> 1) + 4))


@inlined
def _gather(
    batch: Batch, node: Node, rows: Int32s, n_rows: int, n_relevant: int, is_narrow: bool
) -> int:
    elements, element_rows, bounds = batch.elements, batch.element_rows, batch.bounds
    weights, keeps_all = batch.weights, n_relevant == node.n_items
    is_scattered = not 0 <= rows - node.rows < node.n_rows
    memory, is_in_memory = node.elements, is_scattered and node.weighted_size > _CACHED_SIZE
    capacity = batch.capacity if is_scattered else BATCH_SIZE
    count, n_elements, max_rows = 0, 0, min(n_rows, capacity)
    while count < max_rows and n_elements < capacity:
        _prefetch_start(row_in(memory, rows[count + PREFETCH_DISTANCE], is_narrow), is_narrow)
        if is_in_memory:
            nearer = rows[min(count + PREFETCH_DISTANCE // 4, n_rows - 1)]
            _prefetch_rest(row_in(memory, nearer, is_narrow), is_narrow)
        row = row_in(memory, rows[count], is_narrow)
        at, length = 0, row[LENGTH]
        bounds[count], weights[count] = n_elements, row[WEIGHT]
        while True:
            items = load_items(row, at, is_narrow)
            store(element_rows, n_elements, splat32(count))
            if keeps_all:
                store(elements, n_elements, items)
                n_elements += min(length - at, 16)
            else:
                kept = (lanes32() < length - at) & (items < n_relevant)
                n_elements = append(elements, n_elements, items, kept)
            at += 16
            if at >= length:
                break
        count += 1
    bounds[count], batch.n_elements = n_elements, n_elements
    return count


@kernel
def gather(batch: Batch, node: Node, rows: Int32s, first: int, n_rows: int, n_relevant: int) -> int:
    """Fill the batch with as many of `rows[first:n_rows]` as fit. Return where it ends.

    Only the items below `n_relevant` are copied.
    """
    if node.is_narrow:
        count = _gather(batch, node, rows + first, n_rows - first, n_relevant, True)
    else:
        count = _gather(batch, node, rows + first, n_rows - first, n_relevant, False)
    batch.first, batch.end = first, first + count
    return first + count


@inlined
def gather_again(
    batch: Batch, node: Node, rows: Int32s, first: int, n_rows: int, n_relevant: int
) -> int:
    """`gather` for a second pass over the same rows. It does nothing if the batch has them all."""
    if batch.first == 0 and batch.end == n_rows:
        return n_rows
    return gather(batch, node, rows, first, n_rows, n_relevant)


@inlined
def sum_by_row(batch: Batch, values: Int64s, totals: Int64s) -> None:
    """For each row of the batch, add up the values of its items, modulo 2**64."""
    elements, sums, bounds, running = batch.elements, batch.sums, batch.bounds, 0
    sums[0] = 0
    for at in range(batch.n_elements):
        running += values[elements[at]]
        sums[at + 1] = running
    for row in range(batch.end - batch.first):
        totals[row] = sums[bounds[row + 1]] - sums[bounds[row]]
