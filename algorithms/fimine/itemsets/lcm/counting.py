"""Finding the frequent items in some rows of a node of lists.

The rows are added up in an array that is indexed by item, which must then be read and zeroed. If
the rows have few elements, that is done by visiting them again, and else by sweeping the array. So
a branch's cost follows its own rows, however many items the node has.
"""

from fimine.itemsets.lcm.batches import gather
from fimine.itemsets.lcm.state import Node, Search
from fimine.native.jit import inlined
from fimine.native.pointers import Int32s, as_int32s
from fimine.native.vectors import append, lanes32, load, splat32, store
from fimine.runtime.records import count_work

_ITEMS_PER_VISIT = 4  # this many items are swept in the time that it takes to visit one element


@inlined
def count_supports(search: Search, node: Node, rows: Int32s, n_rows: int) -> int:
    """Put the frequent items into `search.counted_items`, and return the number of elements."""
    batch, counts, n_relevant = search.batch, search.counts, search.n_relevant
    elements, element_rows, weights = batch.elements, batch.element_rows, batch.weights
    done = n_elements = 0
    count_work(search.out, node.depth + 1, 1, 0)
    while done < n_rows:
        done = gather(batch, node, rows, done, n_rows, n_relevant)
        if node.n_rows == node.support:
            for at in range(batch.n_elements):
                counts[elements[at]] += 1
        else:
            for at in range(batch.n_elements):
                counts[elements[at]] += weights[element_rows[at]]
        n_elements += batch.n_elements
        count_work(search.out, node.depth + 1, 0, batch.n_elements)

    counted_items, supports = search.counted_items, search.counted_supports
    min_support, n_counted = search.min_support, 0
    if batch.first == 0 and _ITEMS_PER_VISIT * n_elements < n_relevant:
        totals = as_int32s(batch.sums)  # an item's first element gets its count, and the others 0
        for at in range(n_elements):
            item = elements[at]
            totals[at], counts[item] = counts[item], 0
        store(totals, n_elements, splat32(0))
        for at in range(0, n_elements, 16):
            found = load(totals, at)
            append(counted_items, n_counted, load(elements, at), found >= min_support)
            n_counted = append(supports, n_counted, found, found >= min_support)
    else:
        for at in range(0, n_relevant, 16):
            found = load(counts, at)
            store(counts, at, splat32(0))
            append(counted_items, n_counted, lanes32() + at, found >= min_support)
            n_counted = append(supports, n_counted, found, found >= min_support)
    search.n_counted = n_counted
    return n_elements
