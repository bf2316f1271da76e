"""Building the root from the input.

These are the steps of any branch on lists: count, extend, copy. But at a high support they are
most of the job, so threads share them by parts of the rows.
"""

import threading
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from fimine.data.transactions import Transactions
from fimine.itemsets.lcm.batches import all_rows
from fimine.itemsets.lcm.copying import fill, make_room
from fimine.itemsets.lcm.extend import extend
from fimine.itemsets.lcm.state import NODE_BYTES, Node, Search
from fimine.native.jit import entry
from fimine.native.pointers import address_of, as_bytes, copy
from fimine.runtime.parallel import count_parts, run_parallel
from fimine.runtime.records import count_work

SMALLEST_PART = 1 << 18  # cells


def build_root(
    search: Search, data: Transactions, n_threads: int, new_helper: Callable[[], Search]
) -> Node | None:
    """The root with its rows filled in, or None if the search is already over."""
    n_parts = count_parts(len(data.items), SMALLEST_PART, n_threads)
    cuts = np.searchsorted(data.offsets, np.arange(n_parts) * len(data.items) // n_parts).tolist()
    parts = list(pairwise([*cuts, data.n_rows]))

    def count_part(part: int, failed: threading.Event) -> Any:
        counts = np.zeros(data.n_items, np.int32)
        first, end = parts[part]
        _count(data.items[data.offsets[first] : data.offsets[end]], counts)
        return counts

    counts = np.array(run_parallel(count_part, n_parts))
    supports = counts.sum(axis=0)
    met = np.flatnonzero(supports >= search.min_support)
    np.asarray(search.met)[: len(met)], search.n_met = met, len(met)
    np.asarray(search.met_supports)[: len(met)] = supports[met]
    above = Node(level=-1, support=data.n_rows, n_items=data.n_items, names=np.arange(data.n_items))
    root = Node()
    has_branches = _extend(search, above, root, len(data.items))
    picks = np.asarray(search.picks)
    first_cells = np.cumsum([0, *counts[:, picks[: root.n_items]].sum(axis=1)]).tolist()

    def fill_part(part: int, failed: threading.Event) -> None:
        (first, end), worker = parts[part], new_helper() if part else search
        n_rows = end - first if has_branches else 0
        rows = Node(
            n_rows=n_rows,
            support=n_rows,
            cells=data.items,
            starts=data.offsets[first:],
            ends=data.offsets[first + 1 :],
        )
        worker.picks, worker.seen = picks, data.n_items
        _fill(worker, rows, root, first, first_cells[part])

    run_parallel(fill_part, n_parts)
    return root if has_branches else None


@entry()
def _count(cells: Any, counts: Any) -> None:
    for item in cells:
        counts[np.uint32(item)] += 1


@entry("lcm")
def _extend(search: Search, above: Node, root: Node, n_cells: int) -> bool:
    """The root is a branch on no item."""
    if above.support < search.min_support:
        return False
    count_work(search.out, 0, 1, n_cells)
    child = extend(search, above, above.n_items, above.support)
    if address_of(child) == address_of(above):
        return False
    make_room(search, child, above.support, n_cells)
    copy(as_bytes(root), as_bytes(child), NODE_BYTES)
    return True


@entry()
def _fill(search: Search, rows: Node, root: Node, first: int, first_cell: int) -> None:
    fill(search, rows, all_rows(), rows.n_rows, root, first, first_cell)
