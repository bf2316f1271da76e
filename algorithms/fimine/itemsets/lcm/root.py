"""Building the root of the search tree from the input.

The steps are those of any branch on lists: count, extend and copy. At a high support they are most
of the job, so the rows are divided into parts, and each thread takes one.
"""

import threading
from collections.abc import Callable
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.itemsets.lcm.copying import allocate_database, clear_codes, copy_batch, set_codes
from fimine.itemsets.lcm.extend import extend
from fimine.itemsets.lcm.state import BATCH_SIZE, NODE_BYTES, Node, Search
from fimine.native.jit import entry
from fimine.native.pointers import address_of, as_bytes, copy
from fimine.native.vectors import splat32, store
from fimine.runtime.parallel import count_parts, run_parallel
from fimine.runtime.records import count_work

MIN_PART_SIZE = 1 << 18  # the fewest elements that are worth a thread


def build_root(
    search: Search, data: Transactions, n_threads: int, new_state: Callable[[], Search]
) -> Node | None:
    """The root with its rows filled in, or None if it has no branches.

    `new_state` makes the working memory for each additional thread.
    """
    n_parts = count_parts(len(data.items), MIN_PART_SIZE, n_threads)
    first_rows = np.searchsorted(
        data.offsets, np.arange(n_parts) * len(data.items) // n_parts
    ).tolist()
    parts = list(pairwise([*first_rows, data.n_rows]))

    def count_part(part: int, failed: threading.Event) -> Any:
        counts = np.zeros(data.n_items, np.int32)
        first, end = parts[part]
        _count(data.items[data.offsets[first] : data.offsets[end]], counts)
        return counts

    counts = run_parallel(count_part, n_parts)
    supports = reduce(np.add, counts)
    counted_items = np.flatnonzero(supports >= search.min_support)
    np.asarray(search.counted_items)[: len(counted_items)], search.n_counted = (
        counted_items,
        len(counted_items),
    )
    np.asarray(search.counted_supports)[: len(counted_items)] = supports[counted_items]
    input_node = Node(
        depth=-1,
        support=data.n_rows,
        n_items=data.n_items,
        ids=np.arange(data.n_items, dtype=np.int32),
    )
    root = Node()
    has_branches = _extend(search, input_node, root, len(data.items))
    child_items = np.asarray(search.child_items)
    sizes = (int(part[child_items[: root.n_items]].sum()) for part in counts[:-1])
    first_elements = [0, *accumulate(sizes)]

    def fill_part(part: int, failed: threading.Event) -> None:
        (first, end), worker = parts[part], new_state() if part else search
        worker.child_items, offsets = child_items, data.offsets[first : end + 1]
        n_rows = end - first if has_branches else 0  # the code is loaded in any case
        _fill(worker, data.items, offsets[: n_rows + 1], root, first, first_elements[part])

    run_parallel(fill_part, n_parts)
    return root if has_branches else None


@entry()
def _count(elements: NDArray[np.int32], counts: NDArray[np.int32]) -> None:
    for item in elements:
        counts[np.uint32(item)] += 1


@entry("lcm")
def _extend(search: Search, input_node: Node, root: Node, n_elements: int) -> bool:
    """Make the root as the child of `input_node` for a branch that adds no item.

    Return whether the root has branches.
    """
    if input_node.support < search.min_support:
        return False
    count_work(search.out, 0, 1, n_elements)
    child = extend(search, input_node, input_node.n_items, input_node.support)
    if address_of(child) == address_of(input_node):
        return False
    allocate_database(search, child, input_node.support, n_elements)
    copy(as_bytes(root), as_bytes(child), NODE_BYTES)
    return True


@entry()
def _fill(
    search: Search,
    items: NDArray[np.int32],
    offsets: NDArray[np.int64],
    root: Node,
    first_row: int,
    n_copied: int,
) -> None:
    """Copy rows of the input into the root, behind `first_row` rows and `n_copied` elements."""
    batch, done = search.batch, 0
    elements, element_rows, bounds = batch.elements, batch.element_rows, batch.bounds
    set_codes(search, root)
    while done < len(offsets) - 1:
        batch.first, start, end = done, offsets[done], 0
        while done < len(offsets) - 1 and max(end, done - batch.first) < BATCH_SIZE:
            row = done - batch.first
            bounds[row], batch.weights[row], end = end, 1, offsets[done + 1] - start
            for at in range(bounds[row], end, 16):
                store(element_rows, at, splat32(row))
            done += 1
        batch.end, batch.n_elements, bounds[done - batch.first] = done, end, end
        for at in range(end):
            elements[at] = items[np.uint64(start + at)]
        n_copied = copy_batch(search, root, first_row + batch.first, n_copied)
    clear_codes(search, root)
