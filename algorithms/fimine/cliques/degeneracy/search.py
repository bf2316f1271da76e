"""The walk over the tree, and its division among threads.

The walk keeps its own stack of nodes instead of recursing. So no depth overflows anything, and it
can pause to give an idle thread half of its roots or, inside the last root, half of the branches
that its highest node has left.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.cliques.degeneracy.branch import count_bits, next_child, open_node
from fimine.cliques.degeneracy.neighbourhood import make_root
from fimine.cliques.degeneracy.state import Node, Search, new_node, orient
from fimine.data.graph import Graph
from fimine.native.arena import Arena, alloc32, alloc64, release
from fimine.native.bits import bit_length
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import address_of, copy
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import MAX_CHOICES, RecordBuffer, put

# A table lists all cliques one by one, where the search reports them by hypercubes.
_LARGEST_TABLE = {"maximal": MAX_CHOICES, "all": 6}


class _Gift(Struct):
    """A copy of a node, with some of its branches, in memory of its own."""

    arena: Arena
    node: Node
    depth: int


class _Task(NamedTuple):
    roots: range
    gift: _Gift | None = None
    clique: NDArray[np.int32] | None = None  # of the gift's node


def search(graph: Graph, task: str, pool: WorkerPool) -> None:
    """Report the maximal cliques, or all, in memory that does not grow with their number."""
    earlier, later = orient(graph)
    settings = {"maximal": task == "maximal", "largest_table": _LARGEST_TABLE[task]}
    settings |= {"min_length": pool.min_length, "max_length": pool.max_length}

    def work(out: RecordBuffer, tasks: Iterator[_Task]) -> None:
        state = Search(out, graph, earlier=earlier, later=later, **settings)
        offered, nothing = _Gift(arena=Arena()), _Gift()
        for roots, gift, clique in tasks:
            state.next_vertex, state.end_vertex = roots.start, roots.stop
            if gift:
                np.asarray(out.items)[: gift.depth], out.kept = clique, 0
            while _walk(state, gift or nothing, offered):
                if offered.depth:
                    pool.offer(_Task(range(0), offered, np.array(out.items)[: offered.depth]))
                    offered = _Gift(arena=Arena())
                else:
                    middle = (state.next_vertex + state.end_vertex) // 2
                    pool.offer(_Task(range(middle, state.end_vertex)))
                    state.end_vertex = middle

    pool.share(work, _Task(range(graph.n_vertices)))


@inlined
def _is_ground(search: Search, node: Node) -> bool:
    return address_of(node) == address_of(search.ground)


@entry("degeneracy")
def _walk(search: Search, received: _Gift, gift: _Gift) -> bool:
    """Finish the task and return False, or pause and return True: with a gift, or spare roots."""
    node, out, arena = search.node, search.out, search.arena
    if received.depth:
        node, received.depth = received.node, 0
        node.parent, node.mark = search.ground, arena.top
    while True:
        n_roots = search.end_vertex - search.next_vertex
        if out.wanted and (n_roots > _is_ground(search, node) or _give(search, node, gift)):
            search.node = node
            return True
        if not _is_ground(search, node):
            if node.words == 1:
                child = next_child(search, node, 1)
            else:
                child = next_child(search, node, node.words)
            if _is_ground(search, child):
                release(arena, node.mark)
                child = node.parent
            node = child
        elif n_roots:
            node = _enter_root(search)
        else:
            search.node = node
            return False


@kernel
def _enter_root(search: Search) -> Node:
    """Start on the next vertex. Return its root if that has branches, and else the ground."""
    vertex, mark = search.next_vertex, search.arena.top
    search.next_vertex += 1
    put(search.out, 0, vertex)
    root = make_root(search, vertex)
    if not _is_ground(search, root) and open_node(search, root, root.words):
        root.parent = search.ground
        return root
    release(search.arena, mark)
    return search.ground


@kernel
def _give(search: Search, node: Node, gift: _Gift) -> bool:
    """Move the later half of the branches of the highest node that can spare any to `gift`."""
    giver, above = search.ground, node
    while not _is_ground(search, above):
        if count_bits(above.branches, above.words) > (address_of(above) == address_of(node)):
            giver = above
        above = above.parent
    if _is_ground(search, giver):
        return False
    words, n_kept = giver.words, count_bits(giver.branches, giver.words) // 2
    gift.node = twin = new_node(gift.arena, giver, giver.depth, words, giver.n_rows)
    gift.depth, twin.n_rows, twin.free, n_local = giver.depth, giver.n_rows, giver.free, 0
    twin.n_fixed = giver.n_fixed
    twin.has_rest, giver.has_rest = giver.has_rest, False
    for word in range(words):
        given = giver.branches[word]
        while given and n_kept:
            given, n_kept = given & (given - 1), n_kept - 1
        giver.branches[word] ^= given
        twin.branches[word] = given
        twin.candidates[word] = giver.candidates[word] & ~giver.branches[word]
        copy(twin.rows + word * twin.stride, giver.rows + word * giver.stride, giver.n_rows)
        if giver.candidates[word]:
            n_local = 64 * word + bit_length(giver.candidates[word])
    twin.names, twin.adjacency = alloc32(gift.arena, n_local), alloc64(gift.arena, n_local * words)
    copy(twin.names, giver.names, n_local)
    copy(twin.adjacency, giver.adjacency, n_local * words)
    return True
