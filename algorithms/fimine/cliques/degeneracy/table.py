"""Finishing a node of up to 12 candidates with a table that has a bit for each subset of them.

A subset is a clique if, for each of its vertices, the others are among that vertex's neighbours. A
clique is maximal if no row contains it. All the subsets that a set contains are found by one
look-up in `Search.subsets`. So the bottom of the tree, which has nearly all of its nodes, needs no
branch that the processor could mispredict.

A vector holds the subsets of the first `N_LOW` candidates, the *low* ones. The other, *high*
candidates select the vector.
"""

from fimine.cliques.degeneracy.state import N_LOW, Node, Search
from fimine.native.bits import lowest_bit, popcount
from fimine.native.extract import extract_bits
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.vectors import Vector, append, lanes64, load, splat64, store, to_bits, where
from fimine.runtime.records import MAX_CHOICES, emit_group

_ALL_LOW = (1 << N_LOW) - 1


@inlined
def _subsets_of(subsets: Int64s, vertices: int) -> Vector:
    """A vector with a bit set for each subset of the low candidates in `vertices`."""
    return load(subsets, 8 * (vertices & _ALL_LOW))


@inlined
def _add_high(search: Search, adjacent: int, half: int, exists: bool) -> None:
    """Add a high candidate with the neighbours `adjacent` to the table of cliques.

    That doubles the table, which has `half` vectors before.
    """
    cliques, inside = search.cliques, _subsets_of(search.subsets, adjacent)
    for high in range(half):
        fits = exists & (high & ~(adjacent >> N_LOW) == 0)
        store(cliques, 8 * (half + high), load(cliques, 8 * high) & inside & -int(fits))


@inlined
def _find_cliques(search: Search, node: Node, size: int, n_high: int) -> None:
    """Fill `search.cliques`, and store the candidates' ids as the group's choices."""
    subsets, choices = search.subsets, search.group.choices
    ids, adjacency = node.ids, node.adjacency
    rest = candidates = node.candidates[0]
    low = _subsets_of(subsets, (1 << size) - 1)
    # A fixed number of steps is faster. The steps after the last candidate may read any vertex.
    for index in range(N_LOW):
        vertex, rest = lowest_bit(rest) & 63, rest & (rest - 1)
        choices[index], adjacent = ids[vertex], extract_bits(adjacency[vertex], candidates)
        low &= _subsets_of(subsets, adjacent | 1 << index) | _subsets_of(subsets, ~(1 << index))
    store(search.cliques, 0, low)
    for index in range(N_LOW, N_LOW + n_high):
        vertex, rest = lowest_bit(rest) & 63, rest & (rest - 1)
        choices[index], adjacent = ids[vertex], extract_bits(adjacency[vertex], candidates)
        _add_high(search, adjacent, 1 << (index - N_LOW), index < size)


@inlined
def _find_covered(search: Search, node: Node, n_high: int) -> None:
    """Fill `search.covered` with the subsets that some row contains."""
    subsets, covered, rows = search.subsets, search.covered, node.rows
    candidates, low = node.candidates[0], splat64(0)
    for high in range(1 << n_high):
        store(covered, 8 * high, low)
    for row in range(node.n_rows):
        adjacent = extract_bits(rows[row], candidates)
        if n_high:
            at = 8 * (adjacent >> N_LOW)
            store(covered, at, load(covered, at) | _subsets_of(subsets, adjacent))
        else:
            low |= _subsets_of(subsets, adjacent)
    if not n_high:
        store(covered, 0, low)
    for bit in range(n_high):
        for high in range(1 << n_high):
            if not high >> bit & 1:
                above = load(covered, 8 * (high | 1 << bit))
                store(covered, 8 * high, load(covered, 8 * high) | above)


@inlined
def _list_bits(masks: Int32s, count: int, words: Vector, first_subsets: Vector) -> int:
    """Append the subset of each set bit in `words` to `masks`, and return the new count.

    `first_subsets` has the subset that bit 0 of each word stands for.
    """
    while True:
        for _ in range(2):
            below = words - 1
            count = append(masks, count, first_subsets + popcount(below & ~words), words != 0)
            words &= below
        if not to_bits(words != 0):
            return count


@inlined
def _tabulate(search: Search, node: Node, size: int, n_high: int) -> None:
    _find_cliques(search, node, size, n_high)
    _find_covered(search, node, n_high)
    cliques, covered, masks = search.cliques, search.covered, search.group.masks
    # A row that is adjacent to no candidate is not kept, but it covers the empty set.
    results = (
        load(cliques, 0) & ~load(covered, 0) & ~(_subsets_of(search.subsets, 0) & search.maximal)
    )
    if n_high:
        words, first_subsets, n_words, count = search.result_words, search.first_subsets, 0, 0
        for high in range(1 << n_high):
            if high:
                results = load(cliques, 8 * high) & ~load(covered, 8 * high)
            append(first_subsets, n_words, (lanes64() + 8 * high) << 6, results != 0)
            n_words = append(words, n_words, results, results != 0)
        for at in range(0, n_words, 8):
            results = where(lanes64() < n_words - at, load(words, at), 0)
            count = _list_bits(masks, count, results, load(first_subsets, at))
    else:
        count = _list_bits(masks, 0, results, lanes64() << 6)
    search.group.n_choices, search.group.n_entries = size, count
    emit_group(search.out, node.depth, search.group)


@kernel
def tabulate(search: Search, node: Node, size: int) -> None:
    """Report the results below a node of one word, which has `size` candidates."""
    if size <= N_LOW:
        _tabulate(search, node, size, 0)
    else:
        _tabulate(search, node, size, MAX_CHOICES - N_LOW)
