import csv
import io
import json
from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from fimine.kinds import KINDS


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


def text_of(found, format=None):
    found.write(stream := io.StringIO(), format)
    return stream.getvalue()


def digest_of_text(text):
    return KINDS["bicliques"].digest_of(io.BytesIO(text.encode()))


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.sampled_from(["a", "b", "|", "=1", 'q"', "x,y"])] * 2), max_size=20))
def test_every_format_and_the_frame_hold_the_same_bicliques(edges):
    found, expected = fimine.find_bicliques(edges), brute_force(edges)
    header, *rows = csv.reader(io.StringIO(text_of(found, "csv")))
    assert header == ["left", "right"]
    assert as_sets(map(json.loads, row) for row in rows) == expected
    lines = map(json.loads, text_of(found, "jsonl").splitlines())
    assert as_sets((line["left"], line["right"]) for line in lines) == expected
    frame = found.to_frame()
    assert as_sets(zip(frame["left"], frame["right"], strict=True)) == expected
    assert (frame["left"].map(len) + frame["right"].map(len)).is_monotonic_decreasing
    assert digest_of_text(text_of(found)) == found.digest()
    assert found.digest() == fimine.find_bicliques(edges[::-1], "eclat", diffsets=True).digest()


def test_a_digest_tells_the_sides_apart_and_ignores_an_empty_side():
    digest = digest_of_text("1 2 | 3\n")
    assert digest_of_text("2 1 | 3\n1 2 3 |\n| 4\n\n") == digest
    assert digest not in map(digest_of_text, ["1 | 2 3\n", "3 | 1 2\n"])
    for line in ("1 2 3", "1 | 2 | 3"):
        with pytest.raises(fimine.InputError, match=r"line 1 .* '1 2 \| 3 4' is expected"):
            digest_of_text(line)


def test_a_bucket_lists_both_sides():
    found = fimine.find_bicliques([(1, 1), (2, 1)])
    index = found.digest().differing_bucket(digest_of_text(""))
    assert found.bucket(index) == [({"1", "2"}, {"1"}, None)]


def test_a_numbered_graph_is_written_with_each_side_counted_from_0():
    graph = fimine.read_bipartite_graph([("ann", "tea"), ("bo", "ann"), ("ann", "tea")])
    graph.numbered().write(stream := io.StringIO())
    left, right = graph.names.sides
    edges = [map(int, line.split()) for line in stream.getvalue().splitlines()]
    assert sorted((left[u], right[v]) for u, v in edges) == [("ann", "tea"), ("bo", "ann")]
    assert (len(left), len(right)) == (2, 2)


@pytest.mark.parametrize(("file", "count"), [("marvel.tsv", 206_135)])
def test_public_graphs_have_their_known_counts(real_file, file, count):
    assert fimine.find_bicliques(real_file(file)).count() == count
