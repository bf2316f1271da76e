"""The walk over the tree, and its division among threads.

The walk keeps its own stack of nodes instead of recursing. So no depth overflows anything, and
it can pause to give half of the branches left at its highest node to an idle thread.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.itemsets.lcm.columns import branch_columns
from fimine.itemsets.lcm.lists import branch_lists, deliver, open_filled
from fimine.itemsets.lcm.root import SMALLEST_PART, build_root
from fimine.itemsets.lcm.rows import branch_rows
from fimine.itemsets.lcm.state import COLUMNS, NODE_BYTES, ROWS, UNDELIVERED, Node, Search
from fimine.miners import ITEMSET_TASKS
from fimine.native.arena import Arena, release
from fimine.native.jit import entry, kernel
from fimine.native.pointers import address_of, as_bytes, copy
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer


class _Task(NamedTuple):
    """Some branches of a node."""

    node: Node
    itemset: NDArray[np.int32]
    memory: Any  # keeps the node's database alive


def search(
    data: Transactions, min_support: int, task: str, pool: WorkerPool, **switches: bool
) -> None:
    """Report the frequent, closed or maximal itemsets, in memory that does not grow with them."""
    settings = {"task": ITEMSET_TASKS.index(task), "min_support": min_support, **switches}
    settings |= {"min_length": pool.min_length, "max_length": pool.max_length}

    def new_helper() -> Search:
        return Search(RecordBuffer(data.longest, pool.check, False), data, **settings)

    def work(out: RecordBuffer, tasks: Iterator[_Task | None]) -> None:
        state = Search(out, data, **settings)
        for given in tasks:
            # Gifts point into the arena, so the next task may not reuse it.
            state.arena = Arena()
            if given:
                node, itemset, memory = given
                np.asarray(out.items)[: len(itemset)], out.kept = itemset, 0
            else:
                # Without branches the walk ends at once, but it is loaded like any other.
                root = build_root(state, data, pool.n_threads, new_helper)
                node, memory, state.is_unopened = root or Node(last=1), None, bool(root)
            state.base, state.node, state.gift = node, node, Node()
            while _walk(state):
                itemset = np.asarray(out.items)[: state.gift.length].copy()
                pool.offer(_Task(state.gift, itemset, (state.arena, memory)))
                state.gift = Node()

    if len(data.items) >= 2 * SMALLEST_PART:
        pool.share_from_start()
    pool.share(work, None)


@entry()
def _walk(search: Search) -> bool:
    """Finish the task and return False, or pause with a gift and return True."""
    node, out, arena, scratch = search.node, search.out, search.arena, search.scratch
    if search.is_unopened:
        search.is_unopened, scratch_mark = False, scratch.top
        open_filled(search, node)
        release(scratch, scratch_mark)
    while True:
        branch = node.branch
        if branch < node.last:
            if address_of(node) == address_of(search.base):
                return False
            release(arena, node.mark)
            node = node.parent
            continue
        if out.wanted and _split(search, node):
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
    """Move every other branch of the highest node that has any to `search.gift`.

    The nodes above it have none left, so this task will not write over its database.
    """
    highest, above = node, node
    while address_of(above) != address_of(search.base):
        above = above.parent
        if above.branch >= above.last:
            highest = above
    if address_of(highest) == address_of(node) and node.branch - node.step < node.last:
        return False
    copy(as_bytes(search.gift), as_bytes(highest), NODE_BYTES)
    highest.branch -= highest.step
    highest.step = search.gift.step = 2 * highest.step
    return True
