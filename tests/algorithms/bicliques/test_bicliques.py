import io
from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine


def brute_force(edges):
    """Intersect the left vertices' neighbourhoods in every way."""
    rights = {left: frozenset(v for u, v in edges if u == left) for left, _ in edges}
    closed = set()
    for neighbours in rights.values():
        closed |= {neighbours, *(neighbours & other for other in closed)}
    return Counter(
        (frozenset(left for left in rights if side <= rights[left]), side)
        for side in closed
        if side
    )


def as_sets(found):
    return Counter((frozenset(left), frozenset(right)) for left, right in found)


@settings(max_examples=80)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=35))
def test_small_graphs_match_brute_force(edges):
    found, expected = fimine.find_bicliques(edges), brute_force(edges)
    assert as_sets(found) == expected
    assert found.count() == len(expected)
    assert found.count_by_length() == Counter(len(left) + len(right) for left, right in expected)


@pytest.mark.parametrize("shape", [(63, 65), (65, 63), (129, 8), (8, 129), (130, 130)])
def test_sides_across_word_boundaries_match_brute_force(shape):
    matrix = np.random.default_rng(1).random(shape) < 6 / min(shape) ** 0.9
    matrix[0] = matrix[:, 1] = True
    found = fimine.find_bicliques(scipy.sparse.csr_array(matrix))
    assert as_sets(found) == brute_force(np.argwhere(matrix).tolist())


def test_a_line_has_a_bar_between_the_sides(tmp_path):
    (path := tmp_path / "sales.txt").write_text("1 1\n2 1\n1 tea\n")
    text = io.BytesIO()
    assert fimine.find_bicliques(path).write(text) == 2
    sides = [map(str.split, line.split(" | ")) for line in text.getvalue().decode().splitlines()]
    assert as_sets(sides) == as_sets([("12", "1"), ("1", ["1", "tea"])])


def test_limits_on_length_count_both_sides_and_a_frame_has_a_column_for_each():
    found = fimine.find_bicliques([(1, "a"), (1, "b"), (2, "c")], min_length=3, max_length=3)
    assert found.count() == 1
    assert found.to_frame().to_dict("records") == [{"left": {1}, "right": {"a", "b"}}]
    with pytest.raises(fimine.InputError, match="not as csv"):
        found.write(io.BytesIO(), "csv")


def test_a_symmetric_matrix_has_both_of_its_halves(tmp_path):
    (path := tmp_path / "m.mtx").write_text(
        "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n"
    )
    assert sorted(fimine.find_bicliques(path)) == [((1,), (2,)), ((2,), (1,))]


def test_bicliques_stream_from_an_endless_search():
    crown = [edge for pair in combinations(range(70), 2) for edge in (pair, pair[::-1])]
    for left, right in islice(fimine.find_bicliques(crown), 500):
        assert sorted(left + right) == list(range(70))


def test_an_undirected_graph_is_refused_for_its_lack_of_sides():
    with pytest.raises(fimine.InputError, match="no sides"):
        fimine.find_bicliques(fimine.read_graph([(1, 2)]))
