"""Cliques computed from their definitions, and graphs on which to compare miners."""

import random
from collections import Counter
from itertools import combinations

from hypothesis import strategies as st

from fimine.miners import list_miners

MINERS_AND_TASKS = [(miner.name, task) for miner in list_miners("cliques") for task in miner.tasks]


def brute_force(edges, task):
    """Find every clique, one size at a time. A self-loop only declares its vertex."""
    neighbours = {vertex: set() for edge in edges for vertex in edge}
    for one, other in edges:
        if one != other:
            neighbours[one].add(other)
            neighbours[other].add(one)
    found, level = [], {frozenset([vertex]): others for vertex, others in neighbours.items()}
    while level:
        found += [clique for clique, common in level.items() if task == "all" or not common]
        level = {
            clique | {vertex}: common & neighbours[vertex]
            for clique, common in level.items()
            for vertex in common
        }
    return Counter(found)


def as_sets(found):
    cliques = list(found)
    assert all(len(set(clique)) == len(clique) for clique in cliques)
    return Counter(map(frozenset, cliques))


def gnp(n, p, seed, first=0):
    """The edges of a random graph G(n, p), with a self-loop to declare each vertex."""
    rng, vertices = random.Random(seed), range(first, first + n)
    edges = [pair for pair in combinations(vertices, 2) if rng.random() < p]
    return edges + [(vertex, vertex) for vertex in vertices]


def complete_multipartite(sizes):
    parts = [part for part, size in enumerate(sizes) for _ in range(size)]
    return [(u, v) for u, v in combinations(range(len(parts)), 2) if parts[u] != parts[v]]


small_graphs = st.one_of(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=40),
    st.builds(gnp, st.integers(1, 15), st.sampled_from([0.7, 0.9]), st.integers()),
    st.builds(gnp, st.integers(16, 32), st.sampled_from([0.2, 0.5, 0.65]), st.integers()),
)
