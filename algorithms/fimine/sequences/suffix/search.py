"""The traversal of the search tree, and its division among threads.

The traversal keeps its own stack of nodes, so it can pause, and give an idle thread half of the
branches that remain at its highest node.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.sequences import Sequences
from fimine.native.arena import Arena, release
from fimine.native.jit import entry, kernel
from fimine.native.pointers import address_of, as_bytes, copy
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer
from fimine.sequences.problem import Problem
from fimine.sequences.suffix.lists import branch_lists, expand
from fimine.sequences.suffix.masks import branch_masks
from fimine.sequences.suffix.state import NODE_BYTES, Database, Node, Search


class _Subproblem(NamedTuple):
    """Some branches of a node, for one thread to search."""

    node: Node
    pattern: NDArray[np.int32]
    memory: Any  # keeps the node's database alive


def search(
    data: Sequences,
    min_support: int,
    task: str,
    pool: WorkerPool,
    max_gap: int | None = None,
    **switches: bool,
) -> None:
    """Report the frequent, closed or maximal sequences, in memory that does not grow with them."""
    problem = Problem(data, min_support, task, pool, max_gap)
    database = Database(n_items=data.n_items, ids=np.arange(data.n_items, dtype=np.int32))
    database.size, database.items, database.rows = problem.size, problem.items, problem.rows
    # The root is made as the only child of a node that has no branches.
    above_root = Node(length=-1, database=database, branch=-1)

    def run_thread(out: RecordBuffer, subproblems: Iterator[_Subproblem]) -> None:
        state = Search(problem, out, **switches)
        for node, pattern, memory in subproblems:
            # The nodes that were split off point into the arena, so each subproblem has its own.
            state.arena = Arena()
            np.asarray(out.items)[: len(pattern)], out.kept = pattern, 0
            state.task_root, state.node, state.split_node = node, node, Node()
            while _traverse(state):
                prefix = np.asarray(out.items)[: state.split_node.length].copy()
                pool.offer(_Subproblem(state.split_node, prefix, (state.arena, memory)))
                state.split_node = Node()

    pool.share(run_thread, _Subproblem(above_root, np.empty(0, np.int32), None))


@entry("suffix")
def _traverse(search: Search) -> bool:
    """Finish the subproblem and return False, or fill `split_node` and return True."""
    node, arena, problem = search.node, search.arena, search.problem
    if node.length < 0:
        node = search.task_root = expand(
            search, node, problem.starts, problem.n_rows, problem.n_rows
        )
    while True:
        branch = node.branch
        if branch < 0:
            if address_of(node) == address_of(search.task_root):
                return False
            release(arena, node.mark)
            node = node.parent
            continue
        if search.out.work_wanted and _split(search, node):
            search.node = node
            return True
        node.branch, mark = branch - node.step, arena.top
        if node.database.width:
            child = branch_masks(search, node, branch)
        else:
            child = branch_lists(search, node, branch)
        if address_of(child) == address_of(node):
            release(arena, mark)
        else:
            child.parent, child.mark, node = node, mark, child


@kernel
def _split(search: Search, node: Node) -> bool:
    """Move every second branch of the highest node that has any left to `search.split_node`.

    Return False if there is no branch to spare. The ancestors of that node have no branches left,
    so this thread will not overwrite its memory.
    """
    highest, ancestor = node, node
    while address_of(ancestor) != address_of(search.task_root):
        ancestor = ancestor.parent
        if ancestor.branch >= 0:
            highest = ancestor
    if address_of(highest) == address_of(node) and node.branch < node.step:
        return False
    copy(as_bytes(search.split_node), as_bytes(highest), NODE_BYTES)
    highest.branch -= highest.step
    highest.step = search.split_node.step = 2 * highest.step
    return True
