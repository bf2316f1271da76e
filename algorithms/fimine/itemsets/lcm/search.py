"""The traversal of the search tree, and its division among threads.

The traversal keeps its own stack of nodes instead of recursing, so a deep tree cannot overflow the
call stack. It can also pause, to give an idle thread half of the branches that remain at its
highest node.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.itemsets.lcm.columns import branch_columns
from fimine.itemsets.lcm.lists import branch_lists, deliver, open_filled
from fimine.itemsets.lcm.root import MIN_PART_SIZE, build_root
from fimine.itemsets.lcm.rows import branch_rows
from fimine.itemsets.lcm.state import COLUMNS, NODE_BYTES, ROWS, UNDELIVERED, Node, Search
from fimine.itemsets.task_numbers import TASK_NUMBERS
from fimine.native.arena import Arena, release
from fimine.native.jit import entry, kernel
from fimine.native.pointers import address_of, as_bytes, copy
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer


class _Subproblem(NamedTuple):
    """Some branches of a node, for one thread to search."""

    node: Node
    itemset: NDArray[np.int32]
    memory: Any  # keeps the node's database alive


def search(
    data: Transactions, min_support: int, task: str, pool: WorkerPool, **switches: bool
) -> None:
    """Report the frequent, closed or maximal itemsets, in memory that does not grow with them."""
    settings = {"task": TASK_NUMBERS[task], "min_support": min_support, **switches}
    settings |= {"min_length": pool.min_length, "max_length": pool.max_length}

    def new_state() -> Search:
        return Search(RecordBuffer(data.longest, pool.check, False), data, **settings)

    def run_thread(out: RecordBuffer, subproblems: Iterator[_Subproblem | None]) -> None:
        state = Search(out, data, **settings)
        for assigned in subproblems:
            # The nodes that were split off point into the arena, so the next subproblem must not
            # reuse it.
            state.arena = Arena()
            if assigned:
                node, itemset, memory = assigned
                np.asarray(out.items)[: len(itemset)], out.kept = itemset, 0
            else:
                # If there is no root, a node without branches takes its place. The traversal then
                # ends at once, but its code is still loaded, as in any other search.
                root = build_root(state, data, pool.n_threads, new_state)
                node, memory, state.must_open_root = root or Node(last=1), None, bool(root)
            state.task_root, state.node, state.split_node = node, node, Node()
            while _traverse(state):
                itemset = np.asarray(out.items)[: state.split_node.length].copy()
                pool.offer(_Subproblem(state.split_node, itemset, (state.arena, memory)))
                state.split_node = Node()

    if len(data.items) >= 2 * MIN_PART_SIZE:
        pool.share_from_start()
    pool.share(run_thread, None)


@entry()
def _traverse(search: Search) -> bool:
    """Finish the subproblem and return False, or fill `split_node` and return True."""
    node, out, arena, scratch = search.node, search.out, search.arena, search.scratch
    if search.must_open_root:
        search.must_open_root, scratch_mark = False, scratch.top
        open_filled(search, node)
        release(scratch, scratch_mark)
    while True:
        branch = node.branch
        if branch < node.last:
            if address_of(node) == address_of(search.task_root):
                return False
            release(arena, node.mark)
            node = node.parent
            continue
        if out.work_wanted and _split(search, node):
            search.node = node
            return True
        if node.form == UNDELIVERED:
            deliver(search, node)
        node.branch = branch - node.step
        mark, scratch_mark = arena.top, scratch.top
        if node.form == COLUMNS:
            child = branch_columns(search, node, branch)
        elif node.form == ROWS:
            child = branch_rows(search, node, branch)
        else:
            child = branch_lists(search, node, branch)
        release(scratch, scratch_mark)
        if address_of(child) == address_of(node):
            release(arena, mark)
        else:
            child.parent, child.mark, node = node, mark, child


@kernel
def _split(search: Search, node: Node) -> bool:
    """Move every second branch of the highest node that has any left to `search.split_node`.

    Return False if there is no branch to spare. The ancestors of that node have no branches left,
    so this task will not overwrite its database.
    """
    highest, ancestor = node, node
    while address_of(ancestor) != address_of(search.task_root):
        ancestor = ancestor.parent
        if ancestor.branch >= ancestor.last:
            highest = ancestor
    if address_of(highest) == address_of(node) and node.branch - node.step < node.last:
        return False
    copy(as_bytes(search.split_node), as_bytes(highest), NODE_BYTES)
    highest.branch -= highest.step
    highest.step = search.split_node.step = 2 * highest.step
    return True
