"""What is particular to the tuned engine: its forms, its threads, and very large answers."""

import math
import os
import platform
import subprocess
import sys
import threading
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import fimine
from fimibench.datasets import catalog
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer
from itemset_oracle import as_dict, brute_force, lowest_feasible_support, random_rows

every_task = pytest.mark.parametrize("task", ["all", "closed", "maximal"])


def independent(seed, n_rows, densities):
    """A database in which item i is in each row with the probability `densities[i]`."""
    present = np.random.default_rng(seed).random((n_rows, len(densities)), np.float32) < densities
    offsets = np.append(0, np.cumsum(present.sum(axis=1)))
    return fimine.Transactions(offsets, np.nonzero(present)[1], range(len(densities)))


# Each database is too large for brute force, and leads the search through different forms.
LARGE = {
    "sparse": (lambda: independent(1, 6000, 0.7 / np.arange(1, 1501) ** 0.8), 4),
    "dense": (lambda: independent(2, 4000, np.linspace(0.1, 0.8, 45)), 420),
    "many dense items": (lambda: independent(3, 1500, np.full(150, 0.3)), 50),
    "few rows": (lambda: independent(4, 200, np.full(140, 0.45)), 24),
    "tall": (lambda: independent(5, 90_000, 0.9 / np.arange(1, 301) ** 0.75), 150),
}


@pytest.mark.parametrize(
    ("entry", "known"),
    [
        pytest.param(entry, known, id=f"{entry.name}-{known.task}-{known.support}")
        for entry in catalog().values()
        if entry.kind == "itemsets"
        for known in entry.known_counts()
    ],
)
def test_known_counts_of_the_fimi_files(real_file, entry, known):
    found = fimine.find_itemsets(real_file(entry.file), known.support, known.task)
    assert found.count_by_length() == known.by_length
    assert found.write(os.devnull) == known.count


@every_task
@pytest.mark.parametrize("shape", LARGE)
def test_forms_and_threads_agree_with_eclat(shape, task):
    make, support = LARGE[shape]
    data = make()
    expected = fimine.find_itemsets(data, support, task, "eclat").digest()
    assert expected.count > 2000
    for settings in ({"threads": 1}, {"threads": 3}, {"reduce": False}, {"bitmaps": False}):
        assert fimine.find_itemsets(data, support, task, **settings).digest() == expected


@every_task
def test_the_size_of_a_batch_changes_nothing(monkeypatch, task):
    make, support = LARGE["tall"]
    found = fimine.find_itemsets(make(), support, task)
    expected = found.digest(), found.work()
    monkeypatch.setattr("fimine.itemsets.lcm.state._BATCHES_IN_DATA", 2)
    assert (found.digest(), found.work()) == expected


@pytest.mark.parametrize("task", ["closed", "maximal"])
@pytest.mark.parametrize("n_rows", [8, 63, 64, 65, 128, 129, 600])
@pytest.mark.parametrize("n_items", [33, 65, 129])
def test_long_itemsets(task, n_rows, n_items):
    """Rows that each lack a few items: far too many frequent itemsets, but few closed ones."""
    rng = np.random.default_rng(n_rows * n_items)
    templates = [np.flatnonzero(rng.random(n_items) < 0.85).tolist() for _ in range(9)]
    rows = [templates[template] for template in rng.integers(9, size=n_rows)]
    for support in (1, n_rows // 3, n_rows * 2 // 3):
        expected = brute_force(rows, support, task)
        for bitmaps in (True, False):
            assert as_dict(fimine.find_itemsets(rows, support, task, bitmaps=bitmaps)) == expected


def with_twins(rows, copies):
    """The rows with each item replaced by `copies(item)` items, which are far apart in number."""
    return [[item + 1000 * copy for item in row for copy in range(copies(item))] for row in rows]


@pytest.mark.parametrize("task", ["closed", "maximal"])
@pytest.mark.parametrize("size", [(14, 30), (100, 25), (400, 150)])
@pytest.mark.parametrize("seed", range(3))
def test_items_that_always_occur_together_are_reported_together(task, size, seed):
    def copies(item):
        return 1 + (item + seed) % 3 * 20

    rows = random_rows(seed, *size)
    support, plain = lowest_feasible_support(rows, task, 1500)
    expected = dict(zip(map(frozenset, with_twins(plain, copies)), plain.values(), strict=True))
    for settings in ({"threads": 1}, {"threads": 3}, {"bitmaps": False}):
        found = fimine.find_itemsets(with_twins(rows, copies), support, task, **settings)
        assert as_dict(found) == expected


@every_task
def test_a_node_with_more_items_than_16_bits_can_number(task):
    rng = np.random.default_rng(6)
    rows = [{*rng.integers(60_000, size=3).tolist(), 60_000 + row % 7} for row in range(50_000)]
    rows += rows[:5000]
    supports = Counter(
        frozenset(subset) for row in rows for n in range(4) for subset in combinations(row, n + 1)
    )
    expected = {itemset: support for itemset, support in supports.items() if support >= 2}
    assert sum(len(itemset) == 1 for itemset in expected) > 1 << 15
    for itemset, support in list(expected.items()) if task != "all" else []:
        for subset in (itemset - {item} for item in itemset):
            if task == "maximal" or supports[subset] == support:
                expected.pop(subset, None)
    assert as_dict(fimine.find_itemsets(rows, 2, task)) == expected


@every_task
def test_a_branch_with_more_rows_than_16_bits_can_count(task):
    data = independent(7, 80_000, np.linspace(0.84, 0.95, 40))
    expected = fimine.find_itemsets(data, 62_000, task, "eclat").digest()
    assert expected.count > 300
    assert fimine.find_itemsets(data, 62_000, task).digest() == expected


def test_a_few_rows_that_do_not_fit_into_one_batch():
    long_rows = [range(0, 50_000), range(20_000, 70_000), range(40_000, 90_000)]
    found = fimine.find_itemsets([*long_rows, *([-row] for row in range(1, 100))], 1, "closed")
    assert found.count_by_length() == {1: 99, 10_000: 1, 30_000: 2, 50_000: 3}


def own_items(size):
    return [[row % 10, *range(10 + 5 * row, 15 + 5 * row)] for row in range(size)]


def equal_rows(size):
    return [range(size), range(size), [size]]


def blocks(size):
    return [range(block, size, 20) for block in range(20)] * 3


@pytest.mark.parametrize("task", ["closed", "maximal"])
@pytest.mark.parametrize("rows", [own_items, equal_rows, blocks])
def test_work_is_linear_where_the_answer_is(task, rows):
    small, large = (
        sum(work.cells for work in fimine.find_itemsets(rows(size), 1, task).work())
        for size in (5000, 20_000)
    )
    assert large < 5 * small


@every_task
@pytest.mark.parametrize("seed", range(12))
def test_splitting_at_every_chance_loses_and_repeats_nothing(monkeypatch, seed, task):
    def eager(out, longest, on_flush, counting, start=RecordBuffer.__init__):
        start(out, longest, on_flush, counting)
        out.budget = 0

    offers = []
    offer = WorkerPool.offer
    monkeypatch.setattr(RecordBuffer, "__init__", eager)
    monkeypatch.setattr("fimine.runtime.pool.SINGLE_THREAD_TIME", 0)
    monkeypatch.setattr(
        WorkerPool, "offer", lambda pool, split: offer(pool, offers.append(1) or split)
    )
    rows = random_rows(seed, *[(50, 40), (300, 60), (900, 300)][seed % 3])
    support, expected = lowest_feasible_support(rows, task, 1500)
    assert as_dict(fimine.find_itemsets(rows, support, task, threads=16)) == expected
    assert offers


def test_a_small_search_starts_no_second_thread(monkeypatch):
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda t: start(started.append(t) or t))
    assert fimine.find_itemsets([[1, 2], [1, 3]], 1, threads=8).count() == 5
    assert len(started) == 1


def test_a_count_beyond_64_bits_is_exact():
    found = fimine.find_itemsets([range(200), range(100, 230), [500]], 1)
    assert found.count() == 2**200 + 2**130 - 2**100
    assert found.count_by_length()[90] == math.comb(200, 90) + math.comb(130, 90) - math.comb(
        100, 90
    )


def test_a_deep_tree_overflows_nothing():
    staircase = [range(length) for length in range(1, 1501)]
    found = fimine.find_itemsets(staircase, 1, "closed")
    assert found.count_by_length() == dict.fromkeys(range(1, 1501), 1)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the features are x86's")
def test_narrower_vectors_give_the_same_answers():
    script = (
        "import fimine, test_lcm\n"
        "for make, support in test_lcm.LARGE.values():\n"
        "    for task in ('all', 'closed', 'maximal'):\n"
        "        print(fimine.find_itemsets(make(), support, task).digest())"
    )
    here = Path(__file__).parent
    narrow = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "+sse4.2,+popcnt"}
    printed = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ
        | narrow
        | {"PYTHONPATH": os.pathsep.join(map(str, (here, here.parents[1] / "support")))},
        stdout=subprocess.PIPE,
        check=True,
        text=True,
    ).stdout
    assert printed.splitlines() == [
        str(fimine.find_itemsets(make(), support, task).digest())
        for make, support in LARGE.values()
        for task in ("all", "closed", "maximal")
    ]
