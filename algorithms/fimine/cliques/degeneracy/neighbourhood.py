"""Making the root for the cliques whose first vertex, in degeneracy order, is a given one.

The root's candidates are the vertex's later neighbours. Every edge is in the list of later
neighbours of one of its ends. So only those short lists are read, and never all the neighbours of a
vertex of high degree. For two vertices of the dense core, its matrix is read instead.
"""

from fimine.cliques.common.bitsets import compress_word, compress_words, words_for
from fimine.cliques.common.order import NeighbourLists
from fimine.cliques.degeneracy.state import Node, Search, end_rows, new_node
from fimine.native.arena import alloc64
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s, clear, prefetch
from fimine.native.vectors import (
    LANES32,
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

# Up to this many candidates are looked up in one vector of their ids. That avoids the cache misses
# of `Search.local_numbers`.
_MAX_IDS_IN_VECTOR = LANES32
_PREFETCH_DISTANCE = 24  # in neighbours


@inlined
def _make_filter(ids: Int32s, size: int) -> Vector:
    """A filter of 512 bits, in which each candidate sets the bit for the low 9 bits of its id."""
    id_filter = splat32(0)
    for index in range(size):
        vertex_id = ids[index]
        id_filter = where(
            lanes32() == (vertex_id >> 5 & 15), id_filter | (1 << (vertex_id & 31)), id_filter
        )
    return id_filter


@inlined
def _filter_neighbours(
    later: NeighbourLists, neighbours: Int32s, index: int, id_filter: Vector, filtered: Int32s
) -> int:
    """List the later neighbours of `neighbours[index]` that pass the filter, and count them.

    They include every candidate among those neighbours, and perhaps some other vertices.
    """
    starts, lists = later.starts, later.neighbours
    # Roots are taken in order, so the lists that are read next come right after this one.
    prefetch(starts + neighbours[index + 2 * _PREFETCH_DISTANCE])
    prefetch(lists + starts[neighbours[index + _PREFETCH_DISTANCE]])
    prefetch(lists + starts[neighbours[index + _PREFETCH_DISTANCE]] + (LANES32 - 1))
    at, end, count = starts[neighbours[index]], starts[neighbours[index] + 1], 0
    while True:
        ids = load(lists, at)
        bits = permute(id_filter, ids >> 5 & 15) >> (ids & 31)
        count = append(filtered, count, ids, ((bits & 1) != 0) & (lanes32() < end - at))
        at += 16
        if at >= end:
            return count


@inlined
def _to_set(
    search: Search, node: Node, size: int, count: int, target: Int64s, stride: int, words: int
) -> int:
    """Write the set of the candidates among the `count` filtered ids, and return its size."""
    local_numbers, filtered, bits = search.local_numbers, search.filtered, 0
    if words > 1:
        for word in range(words):
            target[word * stride] = 0
        for index in range(count):
            vertex = local_numbers[filtered[index]] - 1
            target[(max(vertex, 0) >> 6) * stride] |= (vertex >= 0) << (vertex & 63)
            bits += vertex >= 0
        return bits
    if size <= _MAX_IDS_IN_VECTOR:
        for index in range(count):
            bits |= to_bits(load(node.ids, 0) == filtered[index])
    else:
        for index in range(count):
            vertex = local_numbers[filtered[index]] - 1
            bits |= (vertex >= 0) << (vertex & 63)
    target[0] = bits = bits & low_bits(size)
    return popcount(bits)


@inlined
def _mark_in_core(search: Search, ids: Int32s, size: int) -> None:
    clear(search.core_candidates, search.core.words)
    for index in range(size):
        number = search.core.numbers[ids[index]]
        search.core_candidates[number >> 6] |= 1 << (number & 63)


@inlined
def _set_from_core(search: Search, vertex: int, target: Int64s, stride: int, words: int) -> int:
    """Write the set of the candidates adjacent to a vertex of the core, and return its size."""
    core, size = search.core, 0
    row = core.matrix + core.numbers[vertex] * core.words
    if words == 1:
        target[0] = compress_word(row, 1, search.core_candidates, core.words)
    else:
        compress_words(row, 1, search.core_candidates, core.words, target, stride)
    for word in range(words):
        size += popcount(target[word * stride])
    return size


@inlined
def _fill(search: Search, node: Node, vertex: int, size: int, words: int) -> bool:
    """Fill a root's matrix, candidates and rows. Return False if it has no maximal clique."""
    earlier, later, ids, core_numbers = search.earlier, search.later, node.ids, search.core.numbers
    id_filter, filtered = _make_filter(ids, size), search.filtered
    rows, stride, n_rows = node.rows, node.stride, 0
    is_in_core = core_numbers[vertex] >= 0  # and then so are the candidates
    if is_in_core:
        _mark_in_core(search, ids, size)
    if search.maximal:
        for index in range(earlier.starts[vertex], earlier.starts[vertex + 1]):
            neighbour = earlier.neighbours[index]
            if is_in_core and core_numbers[neighbour] >= 0:
                n_adjacent = _set_from_core(search, neighbour, rows + n_rows, stride, words)
            else:
                count = _filter_neighbours(later, earlier.neighbours, index, id_filter, filtered)
                n_adjacent = _to_set(search, node, size, count, rows + n_rows, stride, words)
            if n_adjacent == size:  # this earlier neighbour extends every clique
                return False
            n_rows += n_adjacent > 0
    node.adjacency = adjacency = alloc64(search.arena, size * words)
    for one in range(size):
        if is_in_core:
            _set_from_core(search, ids[one], adjacency + one * words, 1, words)
        else:
            count = _filter_neighbours(later, ids, one, id_filter, filtered)
            _to_set(search, node, size, count, adjacency + one * words, 1, words)
    if not is_in_core:
        _symmetrise(adjacency, size, words)
    for word in range(words):
        node.candidates[word] = low_bits(size - 64 * word)
    for one in range(size * search.maximal):
        neighbours = 0
        for word in range(words):
            rows[word * stride + n_rows] = adjacency[one * words + word]
            neighbours |= adjacency[one * words + word]
        n_rows += neighbours != 0
    end_rows(node, n_rows, words)
    return True


@inlined
def _symmetrise(adjacency: Int64s, size: int, words: int) -> None:
    """Make the matrix symmetric."""
    for one in range(size):
        for word in range(words):
            bits = adjacency[one * words + word]
            while bits:
                adjacency[(64 * word + lowest_bit(bits)) * words + (one >> 6)] |= 1 << (one & 63)
                bits &= bits - 1


@inlined
def _drop_excluded(search: Search, node: Node, size: int) -> bool:
    """Take the user's excluded vertices from the candidates, but keep their rows.

    Return False if that leaves only the root's own vertex, which is not a maximal clique.
    """
    n_dropped = 0
    for one in range(size):
        node.candidates[one >> 6] &= ~(search.is_excluded[node.ids[one]] << (one & 63))
        n_dropped += search.is_excluded[node.ids[one]]
    return not (search.maximal and 0 < n_dropped == size)


@kernel
def make_root(search: Search, vertex: int) -> Node:
    """The root for `vertex`, or the sentinel if it can have no results."""
    earlier, later, local_numbers = search.earlier, search.later, search.local_numbers
    ids = later.neighbours + later.starts[vertex]
    size = later.starts[vertex + 1] - later.starts[vertex]
    degree = size + earlier.starts[vertex + 1] - earlier.starts[vertex]
    if size + 1 < search.out.min_length or search.is_excluded[vertex]:
        count_work(search.out, 1, 1, 0)
        return search.sentinel
    words = words_for(size)
    node = new_node(search.arena, search.sentinel, 1, words, degree * search.maximal)
    node.ids, node.n_fixed = ids, 1
    n_marked = size if size > _MAX_IDS_IN_VECTOR else 0
    for index in range(n_marked):
        local_numbers[ids[index]] = index + 1
    if words == 1:
        is_open = _fill(search, node, vertex, size, 1)
    else:
        is_open = _fill(search, node, vertex, size, words)
    for index in range(n_marked):
        local_numbers[ids[index]] = 0
    count_work(search.out, 1, 1, degree * size)
    if is_open and search.has_excluded:
        is_open = _drop_excluded(search, node, size)
    return node if is_open else search.sentinel
