"""A graph as a set of neighbours for each vertex, and the definitions for cliques.

A *clique* is a set of vertices of which every two are adjacent. It is *maximal* if no vertex can be
added to it.
"""

from fimine.textbook.steps import Pattern

Graph = list[set[int]]

# The triangles 012 and 123, and the edge 34.
KITE: Graph = [{1, 2}, {0, 2, 3}, {0, 1, 3}, {1, 2, 4}, {3}]


def cand(N: Graph, K: Pattern) -> set[int]:
    """CAND(K): the vertices that are adjacent to all of K.

    >>> cand(KITE, {1, 2})
    {0, 3}
    """
    return set.intersection(*(N[v] for v in K)) if K else set(range(len(N)))
