"""Finding the frequent items in some rows of a node of lists.

Counts gather in an array by item, which is then swept and zeroed a vector at a time. Where the
rows have far fewer cells than the node has items, the sweep visits only the touched vectors.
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
def _note_touched(search: Search, seen: int, shift: int) -> bool:
    """Mark the vectors of 2**shift items that the batch touches, unless that is most of them."""
    cells, n_cells, touched = search.batch.cells, search.batch.n_cells, search.touched
    if n_cells >= seen >> shift:
        return False
    for at in range(n_cells):
        touched[cells[at] >> shift] = 1
    return True


@inlined
def _vectors_to_sweep(search: Search, first: int, n_vectors: int, only_touched: bool) -> int:
    """Which of 64 vectors from `first` on may hold a count. Resets their marks."""
    marks = load(search.touched, first)
    store(search.touched, first, marks ^ marks)
    return to_bits(marks != 0) if only_touched else low_bits(n_vectors - first)


@inlined
def count_supports(search: Search, node: Node, rows: Int32s, n_rows: int) -> int:
    """Put the frequent items into `search.met`. Return the number of cells."""
    batch, counts, seen = search.batch, search.counts, search.seen
    done, n_cells, only_touched = 0, 0, True
    count_work(search.out, node.level + 1, 1, 0)
    while done < n_rows:
        done = gather(batch, node, rows, done, n_rows, seen)
        cells, owners, weights = batch.cells, batch.owners, batch.weights
        for at in range(batch.n_cells):
            counts[cells[at]] += weights[owners[at]]
        only_touched &= _note_touched(search, seen, 4)
        n_cells += batch.n_cells
        count_work(search.out, node.level + 1, 0, batch.n_cells)

    met, supports, min_support = search.met, search.met_supports, search.min_support
    n_met, n_vectors = 0, (seen + 15) >> 4
    for first in range(0, n_vectors, 64):
        vectors = _vectors_to_sweep(search, first, n_vectors, only_touched)
        while vectors:
            at = (first + lowest_bit(vectors)) << 4
            found = load(counts, at)
            store(counts, at, found ^ found)
            append(met, n_met, lanes32() + at, found >= min_support)
            n_met = append(supports, n_met, found, found >= min_support)
            vectors &= vectors - 1
    search.n_met = n_met
    return n_cells


@inlined
def count_as_columns(search: Search, node: Node, branch: int, rows: Int32s, n_rows: int) -> Node:
    """For rows that weigh at most 64, setting an item's bits is as cheap as counting it.

    Return the node as columns of just these rows and their frequent items, in scratch memory.
    Its `branch` is the same branch.
    """
    batch, words, seen = search.batch, search.words, search.seen
    done, n_cells, n_bits, only_touched = 0, 0, 0, True
    while done < n_rows:
        first, done = done, gather(batch, node, rows, done, n_rows, seen)
        cells, owners, weights, row_bits = batch.cells, batch.owners, batch.weights, batch.sums
        for row in range(done - first):
            row_bits[row] = low_bits(weights[row]) << n_bits
            n_bits += weights[row]
        for at in range(batch.n_cells):
            words[cells[at]] |= row_bits[owners[at]]
        only_touched &= _note_touched(search, seen, 3)
        n_cells += batch.n_cells
    count_work(search.out, node.level + 1, 0, n_cells)

    view, stride = new_node(search.scratch, node), stride_for(min(seen, n_cells))
    columns, names = alloc64(search.scratch, stride), alloc64(search.scratch, stride)
    n_items, n_before, n_vectors = 0, 0, (seen + 7) >> 3
    min_support, all_names = search.min_support, node.names
    for first in range(0, n_vectors, 64):
        vectors = _vectors_to_sweep(search, first, n_vectors, only_touched)
        while vectors:
            at = (first + lowest_bit(vectors)) << 3
            found = load(words, at)
            store(words, at, found ^ found)
            frequent = popcount(found) >= min_support
            append(names, n_items, load(all_names, at), frequent)
            n_items = append(columns, n_items, found, frequent)
            n_before += popcount(to_bits(frequent & (lanes64() < branch - at)))
            vectors &= vectors - 1
    view.level, view.length, view.branch, view.joint = node.level, node.length, n_before, 0
    view.n_items, view.names = n_items, names
    view.columns, view.stride, view.column_words = columns, stride, 1
    return view
