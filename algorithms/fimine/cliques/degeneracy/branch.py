"""Choosing a node's pivot and making its children.

Every maximal clique holds a candidate that is not adjacent to the pivot, so the search branches
only on those. In the task `all`, the pivot is a candidate, and it is free in its own branch: each
clique among its neighbours is reported both with and without it (Jain and Seshadhri, WSDM 2020).

The argument `words` is the node's width. It is passed separately, so that the functions can be
specialised for the constant 1.
"""

from fimine.cliques.common.bitsets import compress_word, compress_words, count_bits, words_for
from fimine.cliques.degeneracy.colouring import bound_branches
from fimine.cliques.degeneracy.state import Node, Search, end_rows, new_node
from fimine.cliques.degeneracy.table import tabulate
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.bits import choose, low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.vectors import append, lanes64, load, reduce_max, splat64, to_bits, where
from fimine.runtime.records import MAX_CHOICES, count_work, emit, set_item


@inlined
def _select_rows(node: Node, child: Node, vertex: int, words: int) -> bool:
    """Give `child` the rows that hold `vertex`.

    Return False if one of them holds all the child's candidates, since no clique below the child is
    then maximal.
    """
    rows, stride, selected, child_stride = node.rows, node.stride, child.rows, child.stride
    keys, key = rows + (vertex >> 6 if words > 1 else 0) * stride, 1 << (vertex & 63)
    first_candidates, count, covering = child.candidates[0], 0, splat64(0)
    for at in range(0, node.n_rows, 8):
        lacking = ~load(keys, at) & key
        holds = lacking == 0
        if words > 1 and to_bits(holds) == 0:
            continue
        common = splat64(0)
        for word in range(words):
            candidates = child.candidates[word] if word else first_candidates
            common |= load(rows, word * stride + at) & candidates
            lacking |= ~load(rows, word * stride + at) & candidates
        covering |= where(lacking == 0, splat64(-1), 0)
        kept, end = holds & (common != 0), count
        for word in range(words):
            end = append(
                selected + word * child_stride, count, load(rows, word * stride + at), kept
            )
        count = end
    end_rows(child, count, words)
    return to_bits(covering < 0) == 0


@inlined
def _pivot_on_row(node: Node, words: int) -> None:
    """Take the row with the most candidates as the pivot, and branch on those that it lacks."""
    rows, stride, candidates, best = node.rows, node.stride, node.candidates, splat64(0)
    for at in range(0, node.n_rows, 8):
        degrees = splat64(0)
        for word in range(words):
            degrees += popcount(load(rows, word * stride + at) & candidates[word])
        scores = degrees << 32 | (lanes64() + at)
        best = where(scores > best, scores, best)
    pivot = reduce_max(best) & low_bits(32)
    for word in range(words):
        node.branches[word] = candidates[word] & ~rows[word * stride + pivot]
    node.free, node.owns_all_cliques = -1, True


@inlined
def _pivot_on_candidate(node: Node, words: int) -> None:
    """Take the candidate that is adjacent to the most others as the pivot, and make it free."""
    adjacency, candidates, best = node.adjacency, node.candidates, 0
    for part in range(words):
        rest = candidates[part]
        while rest:
            vertex, rest, degree = 64 * part + lowest_bit(rest), rest & (rest - 1), 0
            for word in range(words):
                degree += popcount(adjacency[vertex * words + word] & candidates[word])
            best = max(best, degree << 32 | vertex)
    node.owns_all_cliques = False
    node.free = pivot = best & low_bits(32)
    for word in range(words):
        node.branches[word] = candidates[word] & ~adjacency[pivot * words + word]


@inlined
def _compress_sets(node: Node, ids: Int32s, adjacency: Int64s, words: int) -> None:
    candidates, old_words, rows, stride, index = (
        node.candidates,
        node.words,
        node.rows,
        node.stride,
        0,
    )
    for word in range(old_words):
        rest = candidates[word]
        while rest:
            vertex, rest = 64 * word + lowest_bit(rest), rest & (rest - 1)
            neighbours = node.adjacency + vertex * old_words
            if words == 1:
                adjacency[index] = compress_word(neighbours, 1, candidates, old_words)
            else:
                compress_words(neighbours, 1, candidates, old_words, adjacency + index * words, 1)
            ids[index], index = node.ids[vertex], index + 1
    for row in range(node.n_rows):
        if words == 1:
            rows[row] = compress_word(rows + row, stride, candidates, old_words)
        else:
            compress_words(rows + row, stride, candidates, old_words, rows + row, stride)


@kernel
def _compress_node(search: Search, node: Node, size: int) -> None:
    """Renumber the node's candidates, so that its sets take fewer words. Rows shrink in place."""
    words = words_for(size)
    ids, adjacency = alloc32(search.arena, size), alloc64(search.arena, size * words)
    _compress_sets(node, ids, adjacency, words)
    count_work(search.out, node.depth, 0, (size + node.n_rows) * node.words)
    for word in range(words):
        node.candidates[word] = low_bits(size - 64 * word)
    node.words, node.ids, node.adjacency = words, ids, adjacency


@inlined
def open_node(search: Search, node: Node, words: int) -> bool:
    """Choose the branches of a large node and return True.

    For a small node, report all the results below it and return False.
    """
    size = count_bits(node.candidates, words)
    if node.depth + size < search.out.min_length:
        return False
    if size == 0 or node.n_fixed >= search.max_length:
        if size == 0 or not search.maximal:
            emit(search.out, node.depth, 0)
        return False
    if words > 1 and words_for(size) < words:
        _compress_node(search, node, size)
        words = node.words
    if size <= search.max_table_size:
        tabulate(search, node, size)
        return False
    if search.maximal:
        _pivot_on_row(node, words)
    else:
        _pivot_on_candidate(node, words)
    if node.depth + 1 < search.out.min_length:
        bound_branches(search, node)
    return True


@inlined
def _is_better_tabulated(node: Node) -> bool:
    """Whether so few candidates are left that one table can replace the remaining branches."""
    is_small = popcount(node.candidates[0]) <= MAX_CHOICES
    return is_small & (popcount(node.branches[0]) > 1) & (node.owns_all_cliques != 0)


@inlined
def next_child(search: Search, node: Node, words: int) -> Node:
    """Take branches until a child has branches of its own, and return that child.

    Return the sentinel once the node has no branches left.
    """
    out, arena, candidates, branches = search.out, search.arena, node.candidates, node.branches
    for part in range(words):
        while branches[part]:
            if words == 1 and _is_better_tabulated(node):
                tabulate(search, node, popcount(candidates[0]))
                return search.sentinel
            vertex, bit = 64 * part + lowest_bit(branches[part]), branches[part] & -branches[part]
            branches[part] ^= bit
            candidates[part] ^= bit
            vertex_id = node.ids[vertex]
            set_item(out, node.depth, choose(vertex == node.free, ~vertex_id, vertex_id))
            count_work(out, node.depth + 1, 1, (node.n_rows + 1) * words)
            # The last branch of a node of several words reuses the node's rows, so that a huge
            # clique needs only one copy of them.
            takes_over = words > 1 and count_bits(branches, words) == 0
            child = new_node(arena, node, node.depth + 1, words, 0 if takes_over else node.n_rows)
            if takes_over:
                child.rows, child.stride = node.rows, node.stride
            child.parent, child.ids, child.adjacency = node, node.ids, node.adjacency
            child.n_fixed = node.n_fixed + (vertex != node.free)
            for word in range(words):
                child.candidates[word] = candidates[word] & node.adjacency[vertex * words + word]
            if _select_rows(node, child, vertex, words) and open_node(search, child, words):
                return child
            release(arena, child.mark)
    return search.sentinel
