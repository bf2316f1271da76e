"""The root of the cliques whose first vertex, in degeneracy order, is a given one.

Its candidates are the vertex's later neighbours. An edge at one of them is in the list of later
neighbours of one of its ends, so only those short lists are read, and never all of a hub's.
"""

from fimine.cliques.degeneracy.state import Lists, Node, Search, new_node, words_for
from fimine.native.arena import alloc64
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, prefetch
from fimine.native.vectors import (
    Vector,
    append,
    lanes32,
    load,
    permute,
    splat32,
    to_bits,
    where,
)
from fimine.runtime.records import count_work

_FEW = 16  # candidates: one vector holds their ids, and spares the cache `Search.local`
_AHEAD = 24  # neighbours, for prefetching


@inlined
def _sieve_for(names: Int32s, size: int) -> Vector:
    """A bit for each value that the low 9 bits of the candidates' ids have."""
    sieve = splat32(0)
    for index in range(size):
        name = names[index]
        sieve = where(lanes32() == (name >> 5 & 15), sieve | (1 << (name & 31)), sieve)
    return sieve


@inlined
def _sift(later: Lists, neighbours: Int32s, index: int, sieve: Vector, passed: Int32s) -> int:
    """List those later neighbours of `neighbours[index]` that may be candidates."""
    starts, cells = later.starts, later.cells
    # Roots come in order, so the lists that are read next lie right behind this one.
    prefetch(starts + neighbours[index + 2 * _AHEAD])
    prefetch(cells + starts[neighbours[index + _AHEAD]])
    prefetch(cells + starts[neighbours[index + _AHEAD]] + 15)
    at, end, count = starts[neighbours[index]], starts[neighbours[index] + 1], 0
    while True:
        ids = load(cells, at)
        bits = permute(sieve, ids >> 5 & 15) >> (ids & 31)
        count = append(passed, count, ids, ((bits & 1) != 0) & (lanes32() < end - at))
        at += 16
        if at >= end:
            return count


@inlined
def _to_set(
    search: Search, node: Node, size: int, count: int, target: Int64s, stride: int, words: int
) -> int:
    """Write the set of candidates among the `count` ids that have passed, and return its size."""
    local, passed, bits = search.local, search.passed, 0
    if words > 1:
        for word in range(words):
            target[word * stride] = 0
        for index in range(count):
            vertex = local[passed[index]] - 1
            target[(max(vertex, 0) >> 6) * stride] |= (vertex >= 0) << (vertex & 63)
            bits += vertex >= 0
        return bits
    if size <= _FEW:
        for index in range(count):
            bits |= to_bits(load(node.names, 0) == passed[index])
    else:
        for index in range(count):
            vertex = local[passed[index]] - 1
            bits |= (vertex >= 0) << (vertex & 63)
    target[0] = bits = bits & low_bits(size)
    return popcount(bits)


@inlined
def _fill(search: Search, node: Node, vertex: int, size: int, words: int) -> bool:
    earlier, later, names = search.earlier, search.later, node.names
    sieve, passed = _sieve_for(names, size), search.passed
    rows, stride, n_rows = node.rows, node.stride, 0
    if search.maximal:
        for index in range(earlier.starts[vertex], earlier.starts[vertex + 1]):
            count = _sift(later, earlier.cells, index, sieve, passed)
            n_adjacent = _to_set(search, node, size, count, rows + n_rows, stride, words)
            if n_adjacent == size:  # this earlier neighbour extends every clique
                return False
            n_rows += n_adjacent > 0
    node.adjacency = adjacency = alloc64(search.arena, size * words)
    for one in range(size):
        count = _sift(later, names, one, sieve, passed)
        _to_set(search, node, size, count, adjacency + one * words, 1, words)
    _mirror(adjacency, size, words)
    for word in range(words):
        node.candidates[word] = low_bits(size - 64 * word)
        for one in range(size * search.maximal):
            rows[word * stride + n_rows + one] = adjacency[one * words + word]
    node.n_rows = n_rows + size * search.maximal
    return True


@inlined
def _mirror(adjacency: Int64s, size: int, words: int) -> None:
    """Make the matrix symmetric."""
    for one in range(size):
        for word in range(words):
            bits = adjacency[one * words + word]
            while bits:
                adjacency[(64 * word + lowest_bit(bits)) * words + (one >> 6)] |= 1 << (one & 63)
                bits &= bits - 1


@kernel
def make_root(search: Search, vertex: int) -> Node:
    """The root for `vertex`, or the ground if it can have no results."""
    earlier, later, local = search.earlier, search.later, search.local
    names, size = (
        later.cells + later.starts[vertex],
        later.starts[vertex + 1] - later.starts[vertex],
    )
    degree = size + earlier.starts[vertex + 1] - earlier.starts[vertex]
    if size + 1 < search.min_length:
        count_work(search.out, 1, 1, 0)
        return search.ground
    words = words_for(size)
    node = new_node(search.arena, search.ground, 1, words, degree * search.maximal)
    node.names, node.n_fixed = names, 1
    n_marked = size if size > _FEW else 0
    for index in range(n_marked):
        local[names[index]] = index + 1
    if words == 1:
        is_open = _fill(search, node, vertex, size, 1)
    else:
        is_open = _fill(search, node, vertex, size, words)
    for index in range(n_marked):
        local[names[index]] = 0
    count_work(search.out, 1, 1, degree * size)
    return node if is_open else search.ground
