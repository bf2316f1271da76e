import csv
import io
import json
from collections import Counter, defaultdict
from itertools import combinations, islice

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from fimine.kinds import KINDS
from fimine.runtime.pool import WorkerPool


def brute_force(edges):
    """Intersect the left vertices' neighbourhoods in every way."""
    rights = defaultdict(frozenset)
    for left, right in edges:
        rights[left] |= {right}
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


def with_sides_of(bicliques, min_left, min_right):
    kept = (
        sides for sides in bicliques if len(sides[0]) >= min_left and len(sides[1]) >= min_right
    )
    return Counter(kept)


def assert_finds(found, expected):
    assert as_sets(found) == expected
    assert found.count() == len(expected)
    assert found.count_by_length() == Counter(len(left) + len(right) for left, right in expected)


def random_edges(n_left, n_right, density, seed, skew=0):
    """With `skew`, the first vertices of the right side have far more edges than the last."""
    chances = density / np.arange(1, n_right + 1) ** skew
    return np.argwhere(np.random.default_rng(seed).random((n_left, n_right)) < chances).tolist()


small_graphs = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=35)


@pytest.mark.parametrize("miner", ["mbe", "lcm"])
@settings(max_examples=80)
@given(small_graphs)
def test_small_graphs_match_brute_force(miner, edges):
    assert_finds(fimine.find_bicliques(edges, miner), brute_force(edges))


@pytest.mark.parametrize("miner", ["mbe", "lcm"])
@settings(max_examples=80)
@given(small_graphs, st.integers(0, 4), st.integers(0, 4))
def test_least_sizes_only_leave_results_out(miner, edges, min_left, min_right):
    found = fimine.find_bicliques(edges, miner, min_left=min_left, min_right=min_right)
    assert_finds(found, with_sides_of(brute_force(edges), min_left, min_right))


@pytest.mark.parametrize(
    "edges",
    [
        random_edges(400, 9, 0.6, 1),
        random_edges(500, 120, 0.9, 2, skew=1.2),
        random_edges(30, 25, 0.4, 3),
        [*random_edges(150, 150, 0.012, 4), *((0, v) for v in range(140))]
        + [(u, 0) for u in range(145)],
        [(u, v) for u in range(200) for v in range(u % 90 + 1)],
        [(u, 3 * v + copy) for u, v in random_edges(300, 7, 0.6, 5) for copy in range(3)],
    ],
    ids=["dense", "sparse", "few rows", "a hub on each side", "nested", "equal items"],
)
def test_every_form_of_node_matches_brute_force(edges):
    expected = brute_force(edges)
    for least in (1, 1), (2, 1), (1, 3), (3, 4), (70, 2):
        kept = with_sides_of(expected, *least)
        assert_finds(fimine.find_bicliques(edges, min_left=least[0], min_right=least[1]), kept)
        mirrored = fimine.find_bicliques(np.flip(edges, 1), min_left=least[1], min_right=least[0])
        assert as_sets((left, right) for right, left in mirrored) == kept


@pytest.mark.parametrize("seed", range(6))
def test_deep_sparse_nodes_agree_with_closed_itemsets(seed):
    edges = random_edges(3000, 200, 1 - seed / 20, seed, skew=1 + seed / 20)
    least = {"min_left": 1 + seed % 2, "min_right": 1 + seed % 3 * 2}
    expected = fimine.find_bicliques(edges, "lcm", **least).digest()
    assert fimine.find_bicliques(edges, **least).digest() == expected


@pytest.mark.parametrize("least", [{"min_left": 9}, {"min_right": 9}], ids=str)
def test_a_least_size_prunes_the_search(least):
    def nodes(**options):
        return sum(level.nodes for level in fimine.find_bicliques(edges, **options).work())

    edges = random_edges(90, 80, 0.2, 1)
    assert nodes(**least) < nodes() / 2


def test_a_least_size_must_be_a_count():
    with pytest.raises(fimine.InputError, match="min_left"):
        fimine.find_bicliques([(1, 1)], min_left=-1)
    assert fimine.find_bicliques([(1, 1)], min_right=10**30).count() == 0


def test_a_hub_on_each_side_takes_linear_work():
    steps = np.arange(1, 20_000)
    sides = [(steps * 0, steps), (steps, steps * 0), (steps, steps)]
    found = fimine.find_bicliques(np.concatenate([np.column_stack(ends) for ends in sides]))
    assert sum(level.cells for level in found.work()) < 20 * len(steps)


def test_threads_share_the_branches_and_find_the_same(monkeypatch):
    edges = [*random_edges(150, 90, 0.25, 1), *((u, -1) for u in range(150))]
    expected = fimine.find_bicliques(edges, threads=1)
    offered, offer = [], WorkerPool.offer
    monkeypatch.setattr("fimine.runtime.pool.SINGLE_THREAD_TIME", 0)
    monkeypatch.setattr(
        WorkerPool, "offer", lambda pool, part: (offered.append(part), offer(pool, part))
    )
    found = fimine.find_bicliques(edges, threads=8)
    assert found.digest() == expected.digest()
    assert found.count_by_length() == expected.count_by_length()
    assert offered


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
