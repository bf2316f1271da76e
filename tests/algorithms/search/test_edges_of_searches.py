"""Odd but real uses of the library: arrays of one's own, huge rows, and a mean system."""

import io
import json
import math
import random
import threading

import numpy as np
import pytest

import fimine
from fimine.readers.tables import elements
from fimine.search import materialize


@pytest.mark.parametrize(
    ("offsets", "items", "names", "cause"),
    [
        ([0, 2], [0, 2], "ab", "id 2 has no name"),
        ([0, 1], [-1], "ab", "id -1 has no name"),
        ([0, 1], [2**32], "ab", "has no name"),
        ([0, 1, 4], [0, 1, 0, 1], "ab", "row 1 holds the id 1 twice"),
        ([0, 3], [0, 1], "ab", "offsets must rise"),
        ([0, 2, 1, 2], [0, 1], "ab", "offsets must rise"),
        ([], [], "", "offsets must rise"),
        ([0, 1], [0.5], "ab", "integers"),
        ([0, 2], [0, 1], "aa", "same name"),
    ],
)
def test_bad_arrays_are_no_transactions(offsets, items, names, cause):
    with pytest.raises(fimine.InputError, match=cause):
        fimine.Transactions(offsets, items, names)


def test_bad_arrays_are_no_graph():
    assert fimine.Graph([0, 1, 2], [1, 0], "ab").n_edges == 1
    for offsets, neighbours in [
        ([0, 1, 1], [1]),
        ([0, 1, 1], [0]),
        ([0, 1], [1]),
        ([0, 1, 2], [1, 2]),
    ]:
        with pytest.raises(fimine.InputError):
            fimine.Graph(offsets, neighbours, "ab")


def test_a_count_divided_by_the_number_of_rows_means_that_count():
    from fimine.data.support import Support

    for n_rows in (6, 7, 9835):
        counts = list(range(1, n_rows + 1))
        assert [Support.parse(count / n_rows).count(n_rows) for count in counts] == counts


def test_a_huge_row_is_counted_and_refused_without_expanding_every_length():
    data = fimine.read_transactions([range(20_000)])
    short = {1: 20_000, 2: math.comb(20_000, 2)}
    assert fimine.find_itemsets(data, 1, max_length=2).count_by_length() == short
    assert (
        fimine.find_itemsets(data, 1, min_length=3).count() + sum(short.values()) + 1 == 2**20_000
    )
    for found in (fimine.find_itemsets(data, 1), fimine.find_itemsets(data, top=3)):
        with pytest.raises(fimine.TooLarge, match="e\\+6020 results"):
            found.to_frame()


def test_a_biclique_may_have_every_name_on_both_sides():
    names = [f"vertex{number:034}" for number in range(200)]
    fimine.find_bicliques([(a, b) for a in names for b in names]).write(stream := io.BytesIO())
    assert [sorted(side.split()) for side in stream.getvalue().decode().split("|")] == [names] * 2


def test_a_vertex_called_bar_is_not_the_divider():
    fimine.find_bicliques([("|", "a")]).write(stream := io.BytesIO())
    assert stream.getvalue() == b'"|" | a\n'


def test_a_frame_of_bicliques_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(materialize, "free_memory", lambda: 1 << 16)
    with pytest.raises(fimine.TooLarge, match="1,022 results"):
        fimine.find_bicliques([(a, b) for a in range(10) for b in range(10) if a != b]).to_frame()


def test_a_search_goes_on_with_the_threads_that_the_system_allows(monkeypatch):
    start, asked = threading.Thread.start, []

    def start_two(thread):
        asked.append(thread)
        if len(asked) > 2:
            raise RuntimeError("can't start new thread")
        start(thread)

    found = fimine.find_itemsets(
        [set(range(25)) - {row} for row in range(25)], 1, "closed", threads=8
    )
    monkeypatch.setattr(threading.Thread, "start", start_two)
    assert found.count() == 2**25 - 2
    assert len(asked) == 3


@pytest.mark.parametrize("length", [1, 15, 16, 17, 33, 128, 129])
def test_json_lines_are_sorted_at_any_length_and_go_to_a_stream_of_text(length):
    rng = random.Random(length)
    rows = [
        [f"é{item}" * (1 + item % 30) for item in rng.sample(range(150), length)] for _ in "abc"
    ]
    found = fimine.find_itemsets(
        [row for n, row in enumerate(rows) for _ in range(n + 1)], 1, "closed"
    )
    found.write(stream := io.StringIO(), "jsonl")
    written = [tuple(json.loads(line).values()) for line in stream.getvalue().splitlines()]
    assert sorted(written) == sorted((sorted(items), n, n / 6) for items, n in found)


def test_a_missing_folder_does_not_become_a_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        fimine.find_itemsets([[1]], 1).write(f"{tmp_path}/folder/")


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_threads_group_shuffled_elements_by_row_in_input_order(monkeypatch, n_threads):
    monkeypatch.setattr(elements, "_MIN_PART_ELEMENTS", 10)
    rng = np.random.default_rng(n_threads)
    rows, codes = rng.integers(1, 50, 1003), rng.integers(-1, 30, 1003)
    data = elements.from_elements(rows, elements.Column(codes, range(30)), 52, n_threads)
    expected = [list(dict.fromkeys(codes[(rows == row) & (codes >= 0)])) for row in range(52)]
    assert [row.tolist() for row in np.split(data.items, data.offsets[1:-1])] == expected
