"""Finding the frequent items in some rows of a node of lists.

The counts are added up in an array that is indexed by item. That array is then swept, which reads
and zeroes it a vector at a time. If the rows have far fewer elements than the node has items, the
sweep visits only the vectors that were touched.
"""

from fimine.itemsets.lcm.batches import gather
from fimine.itemsets.lcm.columns import stride_for
from fimine.itemsets.lcm.state import Node, Search, new_node
from fimine.native.arena import alloc64
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined
from fimine.native.pointers import Int32s
from fimine.native.vectors import append, lanes32, lanes64, load, store, to_bits
from fimine.runtime.records import count_work


@inlined
def _mark_touched(search: Search, n_relevant: int, shift: int) -> bool:
    """Mark the vectors of 2**shift items that the batch touches, and return True.

    If the batch could touch every vector, mark nothing and return False.
    """
    elements, n_elements, touched = search.batch.elements, search.batch.n_elements, search.touched
    if n_elements >= n_relevant >> shift:
        return False
    for at in range(n_elements):
        touched[elements[at] >> shift] = 1
    return True


@inlined
def _vectors_to_sweep(search: Search, first: int, n_vectors: int, only_touched: bool) -> int:
    """A bit for each of the 64 vectors from `first` that may hold a count. Clears their marks."""
    marks = load(search.touched, first)
    store(search.touched, first, marks ^ marks)
    return to_bits(marks != 0) if only_touched else low_bits(n_vectors - first)


@inlined
def count_supports(search: Search, node: Node, rows: Int32s, n_rows: int) -> int:
    """Put the frequent items into `search.counted_items`, and return the number of elements."""
    batch, counts, n_relevant = search.batch, search.counts, search.n_relevant
    done, n_elements, only_touched = 0, 0, True
    count_work(search.out, node.depth + 1, 1, 0)
    while done < n_rows:
        done = gather(batch, node, rows, done, n_rows, n_relevant)
        elements, element_rows, weights = batch.elements, batch.element_rows, batch.weights
        for at in range(batch.n_elements):
            counts[elements[at]] += weights[element_rows[at]]
        only_touched &= _mark_touched(search, n_relevant, 4)
        n_elements += batch.n_elements
        count_work(search.out, node.depth + 1, 0, batch.n_elements)

    counted_items = search.counted_items
    supports = search.counted_supports
    min_support = search.min_support
    n_counted, n_vectors = 0, (n_relevant + 15) >> 4
    for first in range(0, n_vectors, 64):
        vectors = _vectors_to_sweep(search, first, n_vectors, only_touched)
        while vectors:
            at = (first + lowest_bit(vectors)) << 4
            found = load(counts, at)
            store(counts, at, found ^ found)
            append(counted_items, n_counted, lanes32() + at, found >= min_support)
            n_counted = append(supports, n_counted, found, found >= min_support)
            vectors &= vectors - 1
    search.n_counted = n_counted
    return n_elements


@inlined
def count_as_columns(search: Search, node: Node, branch: int, rows: Int32s, n_rows: int) -> Node:
    """Return a temporary node of columns that has only these rows and their frequent items.

    The rows' weights must add up to at most 64. Setting an item's bits is then as cheap as counting
    it. The node is in scratch memory, and its field `branch` is the new number of `branch`.
    """
    batch, item_bits, n_relevant = search.batch, search.item_bits, search.n_relevant
    done, n_elements, n_bits, only_touched = 0, 0, 0, True
    while done < n_rows:
        first, done = done, gather(batch, node, rows, done, n_rows, n_relevant)
        elements = batch.elements
        element_rows = batch.element_rows
        weights = batch.weights
        row_bits = batch.sums
        for row in range(done - first):
            row_bits[row] = low_bits(weights[row]) << n_bits
            n_bits += weights[row]
        for at in range(batch.n_elements):
            item_bits[elements[at]] |= row_bits[element_rows[at]]
        only_touched &= _mark_touched(search, n_relevant, 3)
        n_elements += batch.n_elements
    count_work(search.out, node.depth + 1, 0, n_elements)

    view, stride = new_node(search.scratch, node), stride_for(min(n_relevant, n_elements))
    columns, ids = alloc64(search.scratch, stride), alloc64(search.scratch, stride)
    n_items, n_before, n_vectors = 0, 0, (n_relevant + 7) >> 3
    min_support, all_ids = search.min_support, node.ids
    for first in range(0, n_vectors, 64):
        vectors = _vectors_to_sweep(search, first, n_vectors, only_touched)
        while vectors:
            at = (first + lowest_bit(vectors)) << 3
            found = load(item_bits, at)
            store(item_bits, at, found ^ found)
            frequent = popcount(found) >= min_support
            append(ids, n_items, load(all_ids, at), frequent)
            n_items = append(columns, n_items, found, frequent)
            n_before += popcount(to_bits(frequent & (lanes64() < branch - at)))
            vectors &= vectors - 1
    view.depth = node.depth
    view.length = node.length
    view.branch = n_before
    view.lookahead_support = 0
    view.n_items, view.ids = n_items, ids
    view.columns, view.stride, view.column_words = columns, stride, 1
    return view
