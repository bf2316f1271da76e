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
# For each size, a word with a bit set for each subset of 6 candidates that has this size.
_SUBSETS_OF_SIZE = tuple(
    sum(1 << bit for bit in range(63) if bit.bit_count() == size) - ((size == 6) << 63)
    for size in range(7)
)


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
def _results_in(search: Search, high: int) -> Vector:
    """The vector of the results that have the high candidates `high`."""
    results = load(search.cliques, 8 * high) & ~load(search.covered, 8 * high)
    if high:
        return results
    # A row that is adjacent to no candidate is not kept, but it covers the empty set.
    return results & ~(_subsets_of(search.subsets, 0) & search.maximal)


@inlined
def _list_results(search: Search, node: Node, size: int, n_high: int) -> None:
    masks = search.group.masks
    if n_high:
        words, first_subsets, n_words, count = search.result_words, search.first_subsets, 0, 0
        for high in range(1 << n_high):
            results = _results_in(search, high)
            append(first_subsets, n_words, (lanes64() + 8 * high) << 6, results != 0)
            n_words = append(words, n_words, results, results != 0)
        for at in range(0, n_words, 8):
            results = where(lanes64() < n_words - at, load(words, at), 0)
            count = _list_bits(masks, count, results, load(first_subsets, at))
    else:
        count = _list_bits(masks, 0, _results_in(search, 0), lanes64() << 6)
    search.group.n_choices, search.group.n_entries = size, count
    emit_group(search.out, node.depth, search.group)


@inlined
def _keep_for_counting(search: Search, node: Node, n_high: int) -> None:
    words, uncounted = search.result_words, 0
    for high in range(1 << n_high):
        results = _results_in(search, high)
        store(words, 8 * high, results)
        uncounted |= to_bits(results != 0) << 8 * high
    search.uncounted, search.uncounted_depth = uncounted, node.depth


@inlined
def count_last_table(search: Search) -> None:
    """Count the results of the last table by length, if that is still to be done.

    It is put off until the next table, so that the processor need not wait for the results to learn
    how long this loop is. A word's index stands for the candidates after the first 6.
    """
    words, rest, out, depth = (
        search.result_words,
        search.uncounted,
        search.out,
        search.uncounted_depth,
    )
    search.uncounted = 0
    while rest:
        index, rest = lowest_bit(rest), rest & (rest - 1)
        word, counts = words[index], out.counts_by_length + depth + popcount(index)
        for size in range(len(_SUBSETS_OF_SIZE)):
            counts[size] += popcount(word & _SUBSETS_OF_SIZE[size])


@inlined
def _tabulate(search: Search, node: Node, size: int, n_high: int) -> None:
    _find_cliques(search, node, size, n_high)
    _find_covered(search, node, n_high)
    if search.out.only_counts and search.maximal:
        _keep_for_counting(search, node, n_high)
    else:
        _list_results(search, node, size, n_high)


@kernel
def tabulate(search: Search, node: Node, size: int) -> None:
    """Report the results below a node of one word, which has `size` candidates."""
    count_last_table(search)
    if size <= N_LOW:
        _tabulate(search, node, size, 0)
    else:
        _tabulate(search, node, size, MAX_CHOICES - N_LOW)
