"""Visiting the elements of many short rows without a loop for each row.

The processor mispredicts the end of such a loop, which costs more than the row's elements do. So a
batch of rows is first copied end to end, a vector at a time, and one flat loop then visits it:

    done = 0
    while done < n_rows:
        done = gather(batch, node, rows, done, n_rows, n_relevant)
        for at in range(batch.n_elements): ...
"""

from fimine.itemsets.lcm.state import BATCH_SIZE, Batch, Node
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, address_of, as_int32s, prefetch
from fimine.native.vectors import append, lanes32, load_where, splat32, store

_PREFETCH_DISTANCE = 24  # in rows


@inlined
def all_rows() -> Int32s:
    """A null pointer, which stands for the list of rows 0, 1, 2 and so on."""
    return as_int32s(0)


@kernel
def gather(batch: Batch, node: Node, rows: Int32s, first: int, n_rows: int, n_relevant: int) -> int:
    """Fill the batch with as many of `rows[first:n_rows]` as fit. Return where it ends.

    Only the items below `n_relevant` are copied.
    """
    elements, starts, ends, weights = node.elements, node.starts, node.ends, node.weights
    joined = batch.elements
    element_rows = batch.element_rows
    bounds = batch.bounds
    joined_weights = batch.weights
    is_weighted = node.n_rows != node.support
    capacity = batch.capacity if address_of(rows) else BATCH_SIZE
    count, n_elements, max_rows = 0, 0, min(n_rows - first, capacity)
    while count < max_rows and n_elements < capacity:
        row = first + count
        if address_of(rows):
            far = rows[min(row + 2 * _PREFETCH_DISTANCE, n_rows - 1)]
            near = rows[min(row + _PREFETCH_DISTANCE, n_rows - 1)]
            prefetch(starts + far)
            prefetch(weights + far * is_weighted)
            prefetch(elements + starts[near])
            prefetch(elements + ends[near])
            row = rows[row]
        bounds[count] = n_elements
        joined_weights[count] = weights[row] if is_weighted else 1
        at, end = starts[row], ends[row]
        while True:
            inside = lanes32() < end - at
            items = load_where(elements, at, inside)
            store(element_rows, n_elements, splat32(count))
            n_elements = append(joined, n_elements, items, inside & (items < n_relevant))
            at += 16
            if at >= end:
                break
        count += 1
    bounds[count] = n_elements
    batch.first, batch.end, batch.n_elements = first, first + count, n_elements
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
