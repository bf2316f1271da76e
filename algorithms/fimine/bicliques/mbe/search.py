"""Choosing which side gives the rows, making the root, and dividing its branches among threads."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fimine.bicliques.mbe.branch import make_child, search_branch
from fimine.bicliques.mbe.state import LargeNode, Search
from fimine.data.bipartite import BipartiteGraph
from fimine.native.jit import entry
from fimine.native.pointers import as_int32s
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer

_ROOT_BRANCH = -1  # the root is made as a branch of the graph that excludes no item


def search(data: BipartiteGraph, min_sizes: tuple[int, int], task: str, pool: WorkerPool) -> None:
    """Report the maximal bicliques whose left and right sides have at least `min_sizes`."""
    graph, sides = data.graph, data.names.side_ranges
    # The root's branches read each row once for each of its items.
    degrees = graph.degrees.astype(float)
    row_side = int(np.argmin([np.square(degrees[side.start : side.stop]).sum() for side in sides]))
    rows = np.arange(sides[row_side].start, sides[row_side].stop, dtype=np.int32)
    settings = {"min_rows": min_sizes[row_side], "min_items": min_sizes[1 - row_side]}
    settings["divider"] = data.names.divider

    ids = np.arange(graph.n_vertices, dtype=np.int32)
    whole_graph = LargeNode(
        row_ids=ids,
        item_ids=ids,
        counts=graph.degrees.astype(np.int32),
        needs_no_branch=np.zeros(graph.n_vertices, np.uint8),
        row_starts=graph.offsets,
        items=graph.neighbours,
        first_items=np.full(graph.n_vertices, _ROOT_BRANCH, np.int32),
    )
    # The arena of `first` holds the root's lists, which all threads read.
    first, root = Search(pool.out, graph.n_vertices, **settings), LargeNode()
    has_branches = len(rows) >= min_sizes[row_side] and _make_root(first, whole_graph, rows, root)

    def run_thread(out: RecordBuffer, subproblems: Iterator[range]) -> None:
        state = Search(out, root.n_items, **settings)
        np.asarray(state.chosen)[:] = first.chosen
        for branches in subproblems:
            state.next_item, state.end_item = branches.start, branches.stop
            while _search_root(state, root):
                middle = (state.next_item + state.end_item) // 2
                pool.offer(range(middle, state.end_item))
                state.end_item = middle

    pool.share(run_thread, range(root.n_items if has_branches else 0))


@entry("mbe")
def _make_root(search: Search, graph: LargeNode, rows: NDArray[np.int32], root: LargeNode) -> bool:
    return make_child(search, graph, _ROOT_BRANCH, as_int32s(rows.ctypes.data), len(rows), root, 0)


@entry("mbe")
def _search_root(search: Search, root: LargeNode) -> bool:
    """Finish the thread's branches and return False, or pause to share them and return True."""
    while search.next_item < search.end_item:
        if search.out.work_wanted and search.end_item - search.next_item > 1:
            return True
        search.next_item += 1
        search_branch(search, root, search.next_item - 1, 1)
    return False
