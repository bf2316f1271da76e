"""`containing`, `excluding` and `top`, and the bounds on length that `top` relies on."""

import io
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from clique_oracle import (
    MINERS_AND_TASKS,
    as_sets,
    brute_force,
    complete_multipartite,
    gnp,
    small_graphs,
)

every_miner = pytest.mark.parametrize(("miner", "task"), MINERS_AND_TASKS)


def with_ties(cliques, k):
    ordered = sorted((tuple(sorted(clique)) for clique in cliques), key=lambda c: (-len(c), c))
    return [clique for clique in ordered if len(clique) >= len(ordered[:k][-1])]


def n_nodes(found):
    return sum(level.nodes for level in found.work())


@every_miner
@settings(max_examples=50)
@given(small_graphs.filter(bool), st.data())
def test_filters_and_top_match_brute_force(miner, task, edges, data):
    some_vertices = st.lists(st.sampled_from(np.unique(edges).tolist()), max_size=2)
    containing, excluding = data.draw(some_vertices), data.draw(some_vertices)
    low, high, k = data.draw(st.tuples(st.integers(0, 3), st.integers(3, 12), st.integers(1, 9)))
    expected = [
        clique
        for clique in brute_force(edges, task)
        if clique >= set(containing) and clique.isdisjoint(excluding) and low <= len(clique) <= high
    ]
    options = {"containing": containing, "excluding": excluding}
    options |= {"min_length": low, "max_length": high}
    found = fimine.find_cliques(edges, task, miner, **options)
    assert as_sets(found) == as_sets(expected)
    assert found.count_by_length() == Counter(map(len, expected))
    assert list(fimine.find_cliques(edges, task, miner, top=k, **options)) == with_ties(expected, k)


@pytest.mark.parametrize("task", ["all", "maximal"])
@pytest.mark.parametrize(("n", "p"), [(60, 0.7), (170, 0.5), (420, 0.35)])
def test_bounds_and_filters_lose_nothing_in_large_nodes(n, p, task, monkeypatch):
    monkeypatch.setattr("fimine.runtime.pool.SINGLE_THREAD_TIME", 0)
    graph = fimine.read_graph(gnp(n, p, n))
    baseline = "tomita" if task == "maximal" else "backtrack"
    counts = fimine.find_cliques(graph, task, baseline).count_by_length()
    for low in max(counts) - 3, max(counts), max(counts) + 1:
        found = fimine.find_cliques(graph, task, threads=4, min_length=low)
        assert found.count_by_length() == {size: counts[size] for size in counts if size >= low}
    for options in {"top": 1}, {"top": 50}, {"excluding": range(0, n, 3)}:
        expected = fimine.find_cliques(graph, task, baseline, **options).digest()
        assert fimine.find_cliques(graph, task, threads=4, **options).digest() == expected


def test_the_filters_and_a_least_length_prune_the_search():
    graph = fimine.read_graph(gnp(150, 0.5, 1))
    everything = n_nodes(fimine.find_cliques(graph))
    for options in {"containing": [7]}, {"excluding": range(75)}, {"top": 1}:
        assert n_nodes(fimine.find_cliques(graph, **options)) < everything / 8, options


@pytest.mark.parametrize("task", ["all", "maximal"])
def test_top_ends_where_the_cliques_are_too_many_to_count(task):
    first_of_each_part = range(0, 120, 3)
    edges = complete_multipartite([3] * 40) + [(-1, vertex) for vertex in first_of_each_part]
    assert list(fimine.find_cliques(edges, task, top=1)) == [(-1, *first_of_each_part)]


def test_all_cliques_with_a_vertex_are_counted_without_listing_them():
    edges = list(combinations(range(100), 2))
    assert fimine.find_cliques(edges, "all", containing=[3, 4], excluding=[5]).count() == 2**97


def test_top_is_written_in_order():
    edges = [("b", "c"), ("c", "a"), ("a", "b"), ("e", "d"), ("c", "d")]
    found, text = fimine.find_cliques(edges, top=2), io.StringIO()
    assert found.write(text) == found.count() == 3
    assert text.getvalue() == "a b c\nc d\nd e\n"
    assert found.to_frame()["size"].tolist() == [3, 2, 2]


@pytest.mark.parametrize(
    ("edges", "name"),
    [
        ([("ann", "bo"), ("cy", "bo")], "ann"),
        ([(10, 20), (30, 20)], 10),
        ([(10, 20), (30, 20)], ["10"]),
        ([("10", "bo"), ("cy", "bo")], np.array([10])),
        ([((0, 0), (0, 1)), ((1, 1), (0, 1))], (0, 0)),
    ],
)
def test_a_vertex_may_be_given_alone_and_a_number_as_text(edges, name):
    assert as_sets(fimine.find_cliques(edges, containing=name)) == as_sets(edges[:1])
    assert as_sets(fimine.find_cliques(edges, excluding=name)) == as_sets(edges[1:])


@pytest.mark.parametrize("option", ["containing", "excluding"])
def test_an_unknown_vertex_is_refused(option):
    with pytest.raises(fimine.InputError, match="no vertex 'anne'; did you mean 'ann'"):
        fimine.find_cliques([("ann", "bo")], **{option: ["anne"]})
