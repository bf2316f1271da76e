"""Skipping the branches whose cliques are all shorter than the least length.

A clique has at most one vertex of each colour, where no two adjacent vertices have the same colour.
If a node needs k more vertices, each of its results therefore holds a candidate that is left over
after k - 1 colours have been used. It is enough to branch on those.
"""

from fimine.cliques.common.bitsets import count_bits
from fimine.cliques.degeneracy.state import Node, Search
from fimine.native.arena import alloc64, release
from fimine.native.bits import lowest_bit
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int64s
from fimine.runtime.records import count_work


@inlined
def _colour(node: Node, n_colours: int, uncoloured: Int64s, allowed: Int64s, words: int) -> None:
    """Colour the candidates greedily, one colour at a time, and leave the rest in `uncoloured`."""
    adjacency = node.adjacency
    for word in range(words):
        uncoloured[word] = node.candidates[word]
    for _ in range(n_colours):
        for word in range(words):
            allowed[word] = uncoloured[word]
        for part in range(words):
            rest, coloured = allowed[part], 0
            while rest:
                neighbours = adjacency + (64 * part + lowest_bit(rest)) * words
                coloured |= rest & -rest
                rest &= (rest - 1) & ~neighbours[part]
                for word in range(part + 1, words):
                    allowed[word] &= ~neighbours[word]
            uncoloured[part] ^= coloured


@kernel
def bound_branches(search: Search, node: Node) -> None:
    """Branch on the candidates that are left over, if they are fewer than the node's branches."""
    words, mark, n_colours = node.words, search.arena.top, search.out.min_length - node.depth - 1
    uncoloured = alloc64(search.arena, 2 * words)
    if words == 1:
        _colour(node, n_colours, uncoloured, uncoloured + 1, 1)
    else:
        _colour(node, n_colours, uncoloured, uncoloured + words, words)
    if count_bits(uncoloured, words) < count_bits(node.branches, words):
        node.free = -1
        for word in range(words):
            node.branches[word] = uncoloured[word]
    release(search.arena, mark)
    count_work(search.out, node.depth, 0, count_bits(node.candidates, words) * words)
