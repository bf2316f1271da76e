import io
import os
import stat
import threading
from collections import Counter
from itertools import combinations
from statistics import mean, pstdev

import pytest

import fimine
from fimibench.datasets import GENERATORS, make_generator
from fimibench.datasets.generators import base, graphs
from fimine import InputError

SMALL = {
    "quest": {"rows": 700, "patterns": 50},
    "zipf": {"rows": 700, "long_rows": 2},
    "table": {"rows": 700},
    "independent": {"rows": 700, "items": 12, "density": 0.05},
    "clicks": {"rows": 700},
    "gnp": {"n": 120, "p": 0.02},
    "moon_moser": {"n": 10},
    "ring": {"n": 120, "distance": 3},
}


def lines(name, **params):
    buffer = io.BytesIO()
    make_generator(name, params).write(buffer)
    return [
        [int(word) for word in line.split(" ")] for line in buffer.getvalue().decode().splitlines()
    ]


def edges(name, **params):
    return [frozenset(line) for line in lines(name, **params) if line[0] != line[1]]


@pytest.fixture(params=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr(base, "BLOCK_SIZE", 50)
        monkeypatch.setattr(graphs, "BLOCK_SIZE", 50)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_seed_decides_the_data(name):
    first = lines(name, **SMALL[name], seed=1)
    assert first == lines(name, **SMALL[name])
    assert (first == lines(name, **SMALL[name], seed=2)) == (name == "moon_moser")


@pytest.mark.parametrize("name", [n for n, g in GENERATORS.items() if g.kind == "itemsets"])
def test_rows_are_nonempty_sorted_sets_of_the_items(name, any_blocks):
    rows = lines(name, **SMALL[name])
    assert len(rows) == 700
    assert all(row == sorted(set(row)) for row in rows)
    assert max(map(max, rows)) < make_generator(name, SMALL[name]).items


@pytest.mark.parametrize("name", [n for n, g in GENERATORS.items() if g.kind == "cliques"])
def test_graphs_list_every_vertex_and_no_edge_twice(name, any_blocks):
    listed = [frozenset(line) for line in lines(name, **SMALL[name])]
    assert len(set(listed)) == len(listed)
    assert set().union(*listed) == set(range(SMALL[name]["n"]))


def test_gnp_spans_the_empty_graph_to_the_complete_one(any_blocks):
    assert edges("gnp", n=30, p=0) == edges("gnp", n=30, p=1e-300) == edges("gnp", n=1, p=1) == []
    assert set(edges("gnp", n=30, p=1)) == set(map(frozenset, combinations(range(30), 2)))
    assert len(edges("gnp", n=200, p=0.3)) == pytest.approx(0.3 * 19900, rel=0.04)


def test_a_large_sparse_gnp_is_generated_without_visiting_every_pair():
    assert len(edges("gnp", n=100_000, degree=1)) == pytest.approx(50_000, rel=0.02)


@pytest.mark.parametrize(("n", "parts"), [(9, [3, 3, 3]), (10, [3, 3, 4]), (11, [2, 3, 3, 3])])
def test_moon_moser_is_the_complete_graph_on_parts_of_three(n, parts):
    present = set(edges("moon_moser", n=n))
    apart = {frozenset(u for u in range(n) if {u, v} not in present) for v in range(n)}
    assert sorted(map(len, apart)) == parts


def test_a_ring_joins_only_near_vertices():
    distances = Counter(
        min(max(e) - min(e), 500 - max(e) + min(e)) for e in edges("ring", n=500, distance=4)
    )
    assert distances == pytest.approx(dict.fromkeys([1, 2, 3, 4], 250), rel=0.15)
    assert len(edges("ring", n=9, distance=4, p=1)) == 36


def test_zipf_has_skewed_items_and_the_long_rows(any_blocks):
    rows = lines("zipf", rows=4000, items=5000, length=3, long_rows=3, long_length=1000)
    assert sum(len(row) > 200 for row in rows) == 3
    supports = sorted(Counter(item for row in rows for item in row).values(), reverse=True)
    assert supports[9] / supports[99] == pytest.approx(10, rel=0.3)


def test_correlation_makes_the_rows_of_a_table_alike():
    def distinct(correlation):
        rows = lines("table", rows=500, columns=20, items=100, classes=4, correlation=correlation)
        assert all([item // 5 for item in row] == list(range(20)) for row in rows)
        return len(set(map(tuple, rows)))

    assert distinct(1) == 4 < distinct(0.9) < distinct(0)


def test_independent_items_have_the_density():
    rows = lines("independent", rows=2000, items=50, density=0.3)
    assert mean(map(len, rows)) == pytest.approx(15, rel=0.02)


def test_quest_names_give_the_parameters():
    made = make_generator("T30I15N1KP5KC0.25D200K", {})
    assert (made.length, made.pattern_length, made.items) == (30, 15, 1000)
    assert (made.patterns, made.correlation, made.rows) == (5000, 0.25, 200_000)
    assert make_generator("T10.I4.D1.5M", {}).rows == 1_500_000


def test_labels_name_the_data_as_generated_without_the_swept_values():
    assert make_generator("T10I4D100K", {"seed": 3}).label() == "T10I4D100K seed=3 (generated)"
    assert make_generator("T10I4", {"rows": 50}).label(swept=["rows"]) == "T10I4 (generated)"
    assert make_generator("gnp", {"n": 9, "p": 0.5}).label(swept=["n"]) == "gnp p=0.5 (generated)"


def test_quest_is_like_the_real_file(real_file, tmp_path):
    real, made = real_file("T10I4D100K.dat"), tmp_path / "made.dat"
    make_generator("T10I4D100K", {}).write(made)
    lengths = [[len(line.split()) for line in path.open()] for path in (real, made)]
    assert mean(lengths[1]) == pytest.approx(mean(lengths[0]), rel=0.02)
    assert pstdev(lengths[1]) == pytest.approx(pstdev(lengths[0]), rel=0.03)
    for support in (1000, 250, 100, 25, 10):
        counts = [fimine.find_itemsets(path, support).count() for path in (real, made)]
        assert counts[1] == pytest.approx(counts[0], rel=0.15)


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("gpn", {}, "did you mean 'gnp'"),
        ("T10T20", {}, "unknown generator"),
        ("T10D0", {}, "parameter rows"),
        ("zipf", {"row": 5}, "did you mean 'rows'"),
        ("zipf", {"rows": 1.5}, "parameter rows"),
        ("zipf", {"rows": 1, "long_rows": 2}, "more than rows"),
        ("table", {"columns": 9, "items": 5}, "9 columns need"),
        ("gnp", {"p": 0.5}, "parameter n"),
        ("gnp", {"n": 5}, "either p or degree"),
        ("gnp", {"n": 5, "p": 1.5}, "parameter p"),
        ("gnp", {"n": 10**12, "p": 0.5}, "parameter n"),
        ("ring", {"n": 8, "distance": 4}, "twice the distance"),
    ],
)
def test_bad_parameters_are_named(name, params, message):
    with pytest.raises(InputError, match=message):
        make_generator(name, params)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_into_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=make_generator("gnp", {"n": 2, "p": 1}).write, args=[pipe]).start()
    assert pipe.read_text() == "0 1\n"
    assert stat.S_ISFIFO(pipe.stat().st_mode)
