"""A conditional database as one prefix tree for each first item, and its top-down traversal.

Items are known here by their *ranks* in this database, from the rarest up, and the ranks rise along
every path. A *tally* stands for a set of rows. Its low half is their number, and its high half is
the sum of their hashes, so the tallies of disjoint sets can simply be added.
"""

from fimine.itemsets.baselines.common.sorting import sort
from fimine.native.arena import Arena, alloc32, alloc64
from fimine.native.bits import lowest_bit, mix
from fimine.native.heap import Heap, reserve32
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, as_int64s, clear, copy
from fimine.native.structs import Struct, struct_at

# The fields of a node. The children of a node are linked by SIBLING, in the order of their ranks.
_RANK, _CHILD, _SIBLING, _TALLY = range(4)
_FIELDS = 5  # a tally takes two
NO_NODE = 0
MAX_NODES = 2**31 - 1
LOW_HALF = 2**32 - 1
DROPPED = -1  # the new rank of an item that a conditional database leaves out

# The words that `traverse` writes for each node. THROUGH is the tally of the rows that pass through
# the node, and ENDING that of the rows that end there.
RANK, DEPTH, THROUGH, ENDING = range(4)
VISIT_WORDS = 4


class Forest(Struct):
    nodes: Int32s
    size: int
    n_ranks: int
    heads: Int32s  # for each rank, the list of the nodes at which paths start with it
    # Whether paths share their common prefixes, so that each of those lists has at most one node.
    # In sparse data they share little, and the search for a child is not worth its time.
    shared: bool
    heap: Heap
    block: int


_FOREST_WORDS = Forest.n_words


@inlined
def tally_of_row(row: int) -> int:
    return mix(row + 1) << 32 | 1


@inlined
def support_in(tally: int) -> int:
    return tally & LOW_HALF


@inlined
def _fields(forest: Forest, node: int) -> Int32s:
    return forest.nodes + _FIELDS * node


@inlined
def _tally(fields: Int32s) -> Int64s:
    return as_int64s(fields + _TALLY)


@inlined
def new_forest(arena: Arena, prototype: Forest, block: int, n_ranks: int, shared: bool) -> Forest:
    """An empty forest, which reuses the memory of this block of the prototype's heap."""
    forest: Forest = struct_at(alloc64(arena, _FOREST_WORDS), prototype)
    forest.heap, forest.block, forest.size, forest.shared = prototype.heap, block, 1, shared
    forest.nodes, forest.heads = reserve32(forest.heap, block, _FIELDS), alloc32(arena, n_ranks)
    forest.n_ranks = n_ranks
    clear(forest.heads, n_ranks)
    return forest


@kernel
def insert(forest: Forest, path: Int32s, length: int, tally: int) -> None:
    """Add rows that have these ranks, which are sorted and at least one. This may move nodes."""
    size, shared = forest.size, forest.shared
    if size + length > MAX_NODES:
        raise MemoryError("a prefix tree cannot have more than 2**31 nodes")
    forest.nodes = nodes = reserve32(forest.heap, forest.block, _FIELDS * (size + length))
    link, depth = forest.heads + path[0], 0
    while shared and depth < length and link[0] != NO_NODE:
        fields = nodes + _FIELDS * link[0]
        if fields[_RANK] < path[depth]:
            link = fields + _SIBLING
        elif fields[_RANK] == path[depth]:
            _tally(fields)[0] += tally
            link, depth = fields + _CHILD, depth + 1
        else:
            break
    for index in range(depth, length):
        fields = nodes + _FIELDS * size
        fields[_RANK], fields[_CHILD], fields[_SIBLING] = path[index], NO_NODE, link[0]
        _tally(fields)[0], link[0] = tally, size
        link, size = fields + _CHILD, size + 1
    forest.size = size


@inlined
def sort_and_insert(forest: Forest, path: Int32s, length: int, tally: int, ordered: Int32s) -> None:
    """Insert ranks that are in any order. They are sorted into `ordered`, which may be `path`."""
    if forest.n_ranks <= 64:
        word = 0
        for index in range(length):
            word |= 1 << path[index]
        for index in range(length):
            ordered[index] = lowest_bit(word)
            word &= word - 1
    else:
        copy(ordered, path, length)
        sort(ordered, length)
    insert(forest, ordered, length, tally)


@kernel
def push_right(forest: Forest, rank: int) -> None:
    """Remove the first rank from its paths, and add the rest of them to the later ranks' trees."""
    top = forest.heads[rank]
    while top != NO_NODE:
        child = _fields(forest, top)[_CHILD]
        while child != NO_NODE:
            fields = _fields(forest, child)
            head, following = forest.heads + fields[_RANK], fields[_SIBLING]
            if forest.shared and head[0] != NO_NODE:
                _merge(forest.nodes, _fields(forest, head[0]), fields)
            else:
                fields[_SIBLING], head[0] = head[0], child
            child = following
        top = _fields(forest, top)[_SIBLING]


@kernel
def _merge(nodes: Int32s, target: Int32s, source: Int32s) -> None:
    """Add the subtree of one node to that of another node with the same rank."""
    _tally(target)[0] += _tally(source)[0]
    link, child = target + _CHILD, source[_CHILD]
    while child != NO_NODE and link[0] != NO_NODE:
        present, added = nodes + _FIELDS * link[0], nodes + _FIELDS * child
        if present[_RANK] < added[_RANK]:
            link = present + _SIBLING
            continue
        following = added[_SIBLING]
        if present[_RANK] == added[_RANK]:
            _merge(nodes, present, added)
            link = present + _SIBLING
        else:
            added[_SIBLING], link[0] = link[0], child
            link = added + _SIBLING
        child = following
    if child != NO_NODE:
        link[0] = child


@kernel
def traverse(arena: Arena, forest: Forest, rank: int) -> tuple[Int64s, int]:
    """Visit the nodes below the first rank in preorder. Return the visits and their number."""
    visits, pending = alloc64(arena, VISIT_WORDS * forest.size), alloc64(arena, forest.size)
    nodes, top, n_visits = forest.nodes, forest.heads[rank], 0
    while top != NO_NODE:
        pending[0], n_pending = top, 1  # each is depth << 32 | node
        while n_pending:
            n_pending -= 1
            depth, fields = (
                pending[n_pending] >> 32,
                nodes + _FIELDS * (pending[n_pending] & LOW_HALF),
            )
            child, ending = fields[_CHILD], _tally(fields)[0]
            while child != NO_NODE:
                pending[n_pending] = (depth + 1) << 32 | child
                n_pending += 1
                ending -= _tally(nodes + _FIELDS * child)[0]
                child = nodes[_FIELDS * child + _SIBLING]
            visit = visits + VISIT_WORDS * n_visits
            visit[RANK], visit[DEPTH] = fields[_RANK], depth
            visit[THROUGH], visit[ENDING] = _tally(fields)[0], ending
            n_visits += depth > 0
        top = nodes[_FIELDS * top + _SIBLING]
    return visits, n_visits


@kernel
def insert_visited(
    arena: Arena, target: Forest, visits: Int64s, n_visits: int, new_ranks: Int32s
) -> None:
    """Insert the paths of a traversal into another forest, under their new ranks."""
    path, ordered = alloc32(arena, n_visits + 1), alloc32(arena, n_visits)
    lengths = alloc32(arena, n_visits + 1)  # how many ranks the current path keeps, at each depth
    lengths[0] = 0
    for index in range(n_visits):
        visit = visits + VISIT_WORDS * index
        length, rank = lengths[visit[DEPTH] - 1], new_ranks[visit[RANK]]
        path[length] = rank
        lengths[visit[DEPTH]] = length = length + (rank != DROPPED)
        if visit[ENDING] and length:
            sort_and_insert(target, path, length, visit[ENDING], ordered)


@kernel
def has_full_path(forest: Forest, rank: int) -> bool:
    """Whether one path holds the first rank and all the later ones."""
    top = forest.heads[rank]
    while top != NO_NODE:
        node, expected = top, rank
        while node != NO_NODE and _fields(forest, node)[_RANK] == expected:
            node, expected = _fields(forest, node)[_CHILD], expected + 1
        if expected == forest.n_ranks:
            return True
        top = _fields(forest, top)[_SIBLING]
    return False
