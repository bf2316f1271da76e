"""Lengths, `top`, frames and formats."""

import csv
import io
import json
import math
import re
import sys
from collections import Counter

import pandas as pd
import pytest

import fimine
from fimine.miners import PythonMiner, list_miners
from fimine.search import materialize, progress
from fimine.search.kind import TASKS
from itemset_oracle import LECTURE, as_dict, brute_force, lowest_feasible_support, random_rows

# All miners in plain Python report through the same code, so the quickest stands for them here.
COMPILED = [miner.name for miner in list_miners("itemsets") if not isinstance(miner, PythonMiner)]
every_miner = pytest.mark.parametrize("miner", [*COMPILED, "textbook-lcm"])
every_task = pytest.mark.parametrize("task", TASKS)

SAMPLES = [
    random_rows(seed, *shape) for seed, shape in enumerate([(6, 11), (40, 10), (700, 12)] * 2)
]
CUBE = [range(100)] * 2
AWKWARD = ["=1+1", "whole milk", "a,b", '12" pizza', "two\nlines", "a;=b", "007", "é\\", "(5)"]


def ordered(found):
    return sorted(found.items(), key=lambda pair: (-pair[1], len(pair[0]), sorted(pair[0])))


def written(found, format):
    count = found.write(stream := io.BytesIO(), format)
    lines = stream.getvalue().decode().splitlines()
    assert count == len(lines) - (format == "csv")
    return lines


@every_task
@every_miner
def test_lengths_filter_the_task(miner, task):
    for rows in SAMPLES if miner in COMPILED else SAMPLES[:2]:
        support, everything = lowest_feasible_support(rows, task, 600)
        for least, most in [(None, 1), (2, None), (2, 3), (4, 4), (3, 7), (30, None)]:
            expected = {
                s: n for s, n in everything.items() if (least or 0) <= len(s) <= (most or 99)
            }
            found = fimine.find_itemsets(
                rows, support, task, miner, min_length=least, max_length=most
            )
            assert as_dict(found) == expected
            assert found.count_by_length() == Counter(map(len, expected))
            assert found.count() == found.digest().count == len(expected)
            assert len(written(found, "fimi")) == len(expected)


def test_length_limits_apply_to_a_hypercube_without_listing_it():
    assert len(as_dict(fimine.find_itemsets(CUBE, 2, max_length=2))) == 5050
    assert len(as_dict(fimine.find_itemsets(CUBE, 2, min_length=99))) == 101
    assert fimine.find_itemsets(CUBE, 2, min_length=50, max_length=50).count() == math.comb(100, 50)


@every_task
@every_miner
def test_top_gives_the_most_frequent_in_order_with_ties(miner, task):
    for rows in SAMPLES[:3]:
        support = 2 if task == "maximal" else None
        everything = ordered(brute_force(rows, support or 1, task))
        for k, least in [(1, 1), (7, 2), (60, 3), (10**30, 1)]:
            within = [pair for pair in everything if len(pair[0]) >= least]
            expected = [(tuple(sorted(s)), n) for s, n in within if n >= within[:k][-1][1]]
            found = fimine.find_itemsets(rows, support, task, miner, top=k, min_length=least)
            assert list(found) == expected
            assert found.count() == len(expected)


def test_top_does_not_list_the_many_itemsets_just_below_its_support():
    assert list(fimine.find_itemsets([*CUBE, [0, 1]], top=2)) == [((0,), 3), ((1,), 3), ((0, 1), 3)]
    assert fimine.find_itemsets([*CUBE, [0, 1]], top=4).count() == 2**100 - 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give a support"),
        ({"top": 0}, "top must be"),
        ({"top": 3, "task": "maximal"}, "depends on the support"),
        ({"min_support": 1, "min_length": 3, "max_length": 2}, "above the maximum"),
        ({"min_support": 1, "max_length": 1.5}, "whole number"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fimine.InputError, match=message):
        fimine.find_itemsets(LECTURE, **options)


@every_miner
def test_frames_and_formats_do_not_depend_on_miner_or_threads(miner):
    rows = SAMPLES[2]
    expected = ordered(brute_force(rows, 2, "all"))
    for threads in (1, 3):
        found = fimine.find_itemsets(rows, 2, "all", miner, threads)
        frame = found.to_frame()
        assert list(frame) == ["support", "itemsets", "count"]
        assert frame.values.tolist() == [[n / len(rows), s, n] for s, n in expected]
        assert sorted(written(found, "jsonl")) == sorted(
            json.dumps({"itemsets": sorted(s), "count": n, "support": n / len(rows)})
            for s, n in expected
        )


def test_a_frame_of_many_batches_is_in_order():
    frame = fimine.find_itemsets([range(15), range(9)], 1).to_frame()
    pairs = list(zip(frame.itemsets, frame["count"], strict=True))
    assert len(pairs) == 2**15 - 1
    assert pairs == ordered(dict(pairs))


@pytest.mark.parametrize("rows", [[], LECTURE])
def test_an_empty_frame_has_its_columns(rows):
    frame = fimine.find_itemsets(rows, 99).to_frame()
    assert frame.dtypes.to_dict() == {"support": float, "itemsets": object, "count": int}


def test_mlxtend_makes_the_same_rules_from_our_frame():
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    hot = pd.DataFrame([{f"item {i}": i in row for i in range(10)} for row in LECTURE])

    def rules(frame):
        made = patterns.association_rules(frame, min_threshold=0.7)
        return {(r.antecedents, r.consequents, round(r.lift, 9)) for r in made.itertuples()}

    theirs = rules(patterns.fpgrowth(hot, 0.5, use_colnames=True))
    assert rules(fimine.find_itemsets(hot, 0.5).to_frame()) == theirs != set()


def test_a_frame_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(materialize, "free_memory", lambda: 20 << 20)
    with pytest.raises(fimine.TooLarge, match=r"1\.27e\+30 results.*closed.*write\(\)"):
        fimine.find_itemsets(CUBE, 2).to_frame()
    monkeypatch.setattr(materialize, "_MAX_UNCOUNTED", 0)
    assert len(fimine.find_itemsets(CUBE, 2, max_length=2).to_frame()) == 5050


@pytest.mark.parametrize("size", [{"min_support": 1}, {"top": 1}])
def test_awkward_names_read_back_from_every_format(size):
    found = fimine.find_itemsets([AWKWARD], task="closed", **size)
    *words, count = re.findall(r'"(?:\\.|[^"])*"|\S+', *written(found, "fimi"))
    assert {json.loads(w) if w[0] == '"' else w for w in words} == set(AWKWARD)
    assert count == "(1)"
    assert json.loads(*written(found, "jsonl"))["itemsets"] == sorted(AWKWARD)
    (row,) = csv.DictReader(written(found, "csv"))
    assert json.loads(row["itemsets"]) == sorted(AWKWARD)
    assert not any(cell.startswith("=") or ";" in cell for cell in row.values())


def test_the_path_names_the_format(tmp_path):
    fimine.find_itemsets(LECTURE, 5).write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == f'itemsets,count,support\n"[2]",5,{5 / 6}\n'


def test_a_long_search_shows_progress_on_a_terminal_and_wipes_it(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    class Sink(io.RawIOBase):
        def write(self, text):
            if "results after" in terminal.getvalue():
                raise BrokenPipeError
            return len(text)

    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with pytest.raises(BrokenPipeError):
        fimine.find_itemsets([range(36)], 1).write(Sink())
    assert re.fullmatch(r"(\rsearching: .*\r)+\r +\r", terminal.getvalue())
