"""A node's pivot and children. `words` is a node's width, passed apart so that 1 can be a constant.

Every maximal clique holds a candidate that is not adjacent to the pivot, so only those are
branched on. For all cliques the pivot is a candidate, and its branch leaves it free: each clique
among its neighbours counts with it and without it (Jain and Seshadhri, WSDM 2020).
"""

from fimine.cliques.degeneracy.state import Node, Search, new_node, words_for
from fimine.cliques.degeneracy.table import tabulate
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.bits import choose, low_bits, lowest_bit, popcount, shift_down
from fimine.native.extract import extract_bits
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int64s
from fimine.native.vectors import append, lanes64, largest, load, splat64, to_bits, where
from fimine.runtime.records import MAX_CHOICES, count_work, emit, put


@inlined
def count_bits(bits: Int64s, words: int) -> int:
    count = 0
    for word in range(words):
        count += popcount(bits[word])
    return count


@inlined
def _select_rows(node: Node, child: Node, vertex: int, words: int) -> bool:
    """Give `child` the rows that hold `vertex`. False if one of them extends all its cliques."""
    rows, stride, n_rows, candidates = node.rows, node.stride, node.n_rows, child.candidates
    selected, child_stride = child.rows, child.stride
    keys, key = rows + (vertex >> 6 if words > 1 else 0) * stride, 1 << (vertex & 63)
    count = covering = 0
    for at in range(0, n_rows, 8):
        holds = ((load(keys, at) & key) != 0) & (lanes64() < n_rows - at)
        common = lacking = splat64(0)
        for word in range(words):
            common |= load(rows, word * stride + at) & candidates[word]
            lacking |= ~load(rows, word * stride + at) & candidates[word]
        covering |= to_bits(holds & (lacking == 0))
        kept, end = holds & (common != 0), count
        for word in range(words):
            end = append(
                selected + word * child_stride, count, load(rows, word * stride + at), kept
            )
        count = end
    child.n_rows = count
    return covering == 0


@inlined
def _pivot_on_row(node: Node, words: int) -> None:
    """Branch on what is missing from the row with the most candidates."""
    rows, stride, n_rows, candidates = node.rows, node.stride, node.n_rows, node.candidates
    best = splat64(0)
    for at in range(0, n_rows, 8):
        degrees = splat64(0)
        for word in range(words):
            degrees += popcount(load(rows, word * stride + at) & candidates[word])
        scores = where(lanes64() < n_rows - at, degrees << 32 | (lanes64() + at), 0)
        best = where(scores > best, scores, best)
    pivot = largest(best) & low_bits(32)
    for word in range(words):
        node.branches[word] = candidates[word] & ~choose(n_rows > 0, rows[word * stride + pivot], 0)
    node.free, node.has_rest = -1, True


@inlined
def _pivot_on_candidate(node: Node, words: int) -> None:
    adjacency, candidates, best = node.adjacency, node.candidates, 0
    for part in range(words):
        rest = candidates[part]
        while rest:
            vertex, rest, degree = 64 * part + lowest_bit(rest), rest & (rest - 1), 0
            for word in range(words):
                degree += popcount(adjacency[vertex * words + word] & candidates[word])
            best = max(best, degree << 32 | vertex)
    node.has_rest = False
    node.free = pivot = best & low_bits(32)
    for word in range(words):
        node.branches[word] = candidates[word] & ~adjacency[pivot * words + word]


@inlined
def _pack(
    node: Node, sets: Int64s, stride: int, packed: Int64s, packed_stride: int, n_packed: int
) -> None:
    """Renumber one set, so that the node's candidates are 0, 1, ..."""
    bits = used = done = 0
    for word in range(node.words):
        mask = node.candidates[word]
        part, size = extract_bits(sets[word * stride], mask), popcount(mask)
        bits |= part << used
        if used + size >= 64:
            packed[done * packed_stride] = bits
            bits, done = shift_down(shift_down(part, 1), 63 - used), done + 1
        used = (used + size) & 63
    if done < n_packed:
        packed[done * packed_stride] = bits


@kernel
def _narrow(search: Search, node: Node, size: int) -> None:
    """Move the node to fewer words. Its rows shrink in place."""
    words, index = words_for(size), 0
    names, adjacency = alloc32(search.arena, size), alloc64(search.arena, size * words)
    for word in range(node.words):
        rest = node.candidates[word]
        while rest:
            vertex, rest = 64 * word + lowest_bit(rest), rest & (rest - 1)
            _pack(
                node, node.adjacency + vertex * node.words, 1, adjacency + index * words, 1, words
            )
            names[index], index = node.names[vertex], index + 1
    for row in range(node.n_rows):
        _pack(node, node.rows + row, node.stride, node.rows + row, node.stride, words)
    count_work(search.out, node.depth, 0, (size + node.n_rows) * node.words)
    for word in range(words):
        node.candidates[word] = low_bits(size - 64 * word)
    node.words, node.names, node.adjacency = words, names, adjacency


@inlined
def open_node(search: Search, node: Node, words: int) -> bool:
    """Report the results below a small node and return False, or pick a large one's branches."""
    size = count_bits(node.candidates, words)
    if node.depth + size < search.min_length:
        return False
    if size == 0 or node.n_fixed >= search.max_length:
        if size == 0 or not search.maximal:
            emit(search.out, node.depth, 0)
        return False
    if words > 1 and words_for(size) < words:
        _narrow(search, node, size)
        words = node.words
    if size <= search.largest_table:
        tabulate(search, node, size)
    elif search.maximal:
        _pivot_on_row(node, words)
    else:
        _pivot_on_candidate(node, words)
    return size > search.largest_table


@inlined
def _is_better_tabulated(node: Node) -> bool:
    """Whether one table can stand for several branches, now that others have been taken."""
    is_small = popcount(node.candidates[0]) <= MAX_CHOICES
    return is_small & (popcount(node.branches[0]) > 1) & (node.has_rest != 0)


@inlined
def next_child(search: Search, node: Node, words: int) -> Node:
    """Take the node's branches up to one that has branches itself; the ground if none has."""
    out, arena, candidates, branches = search.out, search.arena, node.candidates, node.branches
    for part in range(words):
        while branches[part]:
            if words == 1 and _is_better_tabulated(node):
                tabulate(search, node, popcount(candidates[0]))
                return search.ground
            vertex, bit = 64 * part + lowest_bit(branches[part]), branches[part] & -branches[part]
            branches[part] ^= bit
            candidates[part] ^= bit
            name = node.names[vertex]
            put(out, node.depth, choose(vertex == node.free, ~name, name))
            count_work(out, node.depth + 1, 1, (node.n_rows + 1) * words)
            # The last branch takes over a wide node's rows, so a huge clique needs them just once.
            takes_over = words > 1 and count_bits(branches, words) == 0
            child = new_node(arena, node, node.depth + 1, words, 0 if takes_over else node.n_rows)
            if takes_over:
                child.rows, child.stride = node.rows, node.stride
            child.parent, child.names, child.adjacency = node, node.names, node.adjacency
            child.n_fixed = node.n_fixed + (vertex != node.free)
            for word in range(words):
                child.candidates[word] = candidates[word] & node.adjacency[vertex * words + word]
            if _select_rows(node, child, vertex, words) and open_node(search, child, words):
                return child
            release(arena, child.mark)
    return search.ground
