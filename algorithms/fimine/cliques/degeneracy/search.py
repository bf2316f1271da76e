"""The traversal of the search tree, and its division among threads.

The traversal keeps its own stack of nodes instead of recursing, so a deep tree cannot overflow the
call stack. It can also pause, to give an idle thread half of its remaining roots. Inside the last
root, it gives away half of the branches that remain at its highest node instead.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.cliques.common.bitsets import count_bits
from fimine.cliques.common.order import degeneracy_ranks, orient
from fimine.cliques.degeneracy.branch import next_child, open_node
from fimine.cliques.degeneracy.core import Core
from fimine.cliques.degeneracy.neighbourhood import make_root
from fimine.cliques.degeneracy.state import Node, Search, end_rows, new_node
from fimine.cliques.degeneracy.table import count_last_table
from fimine.data.graph import Graph
from fimine.native.arena import Arena, alloc32, alloc64, release
from fimine.native.bits import bit_length
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import address_of, copy
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import MAX_CHOICES, RecordBuffer, set_item

# For all cliques a table must be smaller, because it lists them one by one, whereas the search
# reports many at once by leaving vertices free.
_MAX_TABLE_SIZE = {"maximal": MAX_CHOICES, "all": 6}


class _SplitNode(Struct):
    """A copy of a node with some of its branches, in an arena of its own. Depth 0 means none."""

    arena: Arena
    node: Node
    depth: int


class _Subproblem(NamedTuple):
    """Work for one thread: a range of roots, or some branches that were split off a node."""

    roots: range
    split: _SplitNode | None = None
    clique: NDArray[np.int32] | None = None  # the clique of the node that was split


def search(graph: Graph, task: str, pool: WorkerPool, excluding: Collection[int] = ()) -> None:
    """Report the maximal cliques, or all, in memory that does not grow with their number.

    The cliques that hold one of the ids in `excluding` are left out.
    """
    ranks = degeneracy_ranks(graph)
    earlier, later = orient(graph, ranks)
    core, is_excluded = Core(ranks, later), np.zeros(graph.n_vertices, np.uint8)
    del ranks
    is_excluded[list(excluding)] = True
    settings = {"maximal": task == "maximal", "max_table_size": _MAX_TABLE_SIZE[task]}
    settings |= {"max_length": pool.max_length, "has_excluded": bool(excluding)}

    def run_thread(out: RecordBuffer, subproblems: Iterator[_Subproblem]) -> None:
        state = Search(
            out, graph, core, earlier=earlier, later=later, is_excluded=is_excluded, **settings
        )
        offered, no_split = _SplitNode(arena=Arena()), _SplitNode()
        for roots, split, clique in subproblems:
            state.next_vertex, state.end_vertex = roots.start, roots.stop
            if split:
                np.asarray(out.items)[: split.depth], out.kept = clique, 0
            while _traverse(state, split or no_split, offered):
                if offered.depth:
                    pool.offer(_Subproblem(range(0), offered, np.array(out.items)[: offered.depth]))
                    offered = _SplitNode(arena=Arena())
                else:
                    middle = (state.next_vertex + state.end_vertex) // 2
                    pool.offer(_Subproblem(range(middle, state.end_vertex)))
                    state.end_vertex = middle

    pool.share(run_thread, _Subproblem(range(graph.n_vertices)))


@inlined
def _is_sentinel(search: Search, node: Node) -> bool:
    return address_of(node) == address_of(search.sentinel)


@entry("degeneracy")
def _traverse(search: Search, received: _SplitNode, split: _SplitNode) -> bool:
    """Finish the subproblem and return False, or pause to share work and return True.

    After a pause, either `split` has been filled, or there are roots to spare.
    """
    node, out, arena = search.node, search.out, search.arena
    if received.depth:
        node, received.depth = received.node, 0
        node.parent, node.mark = search.sentinel, arena.top
    while True:
        n_roots = search.end_vertex - search.next_vertex
        if out.work_wanted and (
            n_roots > _is_sentinel(search, node) or _split_branches(search, node, split)
        ):
            search.node = node
            return True
        if not _is_sentinel(search, node):
            if node.words == 1:
                child = next_child(search, node, 1)
            else:
                child = next_child(search, node, node.words)
            if _is_sentinel(search, child):
                release(arena, node.mark)
                child = node.parent
            node = child
        elif n_roots:
            node = _enter_root(search)
        else:
            count_last_table(search)
            search.node = node
            return False


@kernel
def _enter_root(search: Search) -> Node:
    """Start on the next vertex. Return its root if that has branches, and else the sentinel."""
    vertex, mark = search.next_vertex, search.arena.top
    search.next_vertex += 1
    set_item(search.out, 0, vertex)
    root = make_root(search, vertex)
    if not _is_sentinel(search, root) and open_node(search, root, root.words):
        root.parent = search.sentinel
        return root
    release(search.arena, mark)
    return search.sentinel


@kernel
def _split_branches(search: Search, node: Node, split: _SplitNode) -> bool:
    """Move the later half of the branches of the highest node that can spare any to `split`.

    Return False if no node can spare a branch.
    """
    source, ancestor = search.sentinel, node
    while not _is_sentinel(search, ancestor):
        if count_bits(ancestor.branches, ancestor.words) > (
            address_of(ancestor) == address_of(node)
        ):
            source = ancestor
        ancestor = ancestor.parent
    if _is_sentinel(search, source):
        return False
    words, n_kept = source.words, count_bits(source.branches, source.words) // 2
    split.node = target = new_node(split.arena, source, source.depth, words, source.n_rows)
    split.depth, target.free, n_local = source.depth, source.free, 0
    end_rows(target, source.n_rows, words)
    target.n_fixed = source.n_fixed
    target.owns_all_cliques, source.owns_all_cliques = source.owns_all_cliques, False
    for word in range(words):
        given = source.branches[word]
        while given and n_kept:
            given, n_kept = given & (given - 1), n_kept - 1
        source.branches[word] ^= given
        target.branches[word] = given
        target.candidates[word] = source.candidates[word] & ~source.branches[word]
        copy(target.rows + word * target.stride, source.rows + word * source.stride, source.n_rows)
        if source.candidates[word]:
            n_local = 64 * word + bit_length(source.candidates[word])
    target.ids = alloc32(split.arena, n_local)
    target.adjacency = alloc64(split.arena, n_local * words)
    copy(target.ids, source.ids, n_local)
    copy(target.adjacency, source.adjacency, n_local * words)
    return True
