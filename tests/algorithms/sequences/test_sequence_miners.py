"""Every miner of sequences, with every task and option, compared with brute force."""

import random
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from fimibench.datasets.entries import catalog
from fimine.miners import list_miners
from fimine.runtime import pool
from sequence_oracle import TooMany, as_dict, brute_force, random_rows

TASKS = ["all", "closed", "maximal"]
VARIANTS = [
    {"miner": miner.name, **dict(zip(miner.options, values, strict=True))}
    for miner in list_miners("sequences")
    for values in product(*(option.choices for option in miner.options.values()))
]


def databases(event_size):
    event = st.lists(st.integers(0, 3), min_size=1, max_size=event_size)
    return st.lists(st.lists(event, max_size=7 if event_size == 1 else 4), max_size=6)


any_database = databases(1) | databases(3)


def size(pattern):
    return sum(map(len, pattern))


def check(rows, support, task, expected, **options):
    data = fimine.read_sequences(rows)
    for variant in VARIANTS:
        found = fimine.find_sequences(data, support, task, **options, **variant)
        assert as_dict(found) == expected, variant


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=200)
@given(rows=any_database, support=st.integers(1, 4))
def test_tasks_agree_with_brute_force(task, rows, support):
    check(rows, support, task, brute_force(rows, support, task))


@settings(max_examples=150)
@given(rows=any_database, support=st.integers(1, 3), max_gap=st.integers(0, 3))
def test_gaps_agree_with_brute_force(rows, support, max_gap):
    check(rows, support, "all", brute_force(rows, support, "all", max_gap), max_gap=max_gap)


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=50)
@given(rows=any_database, support=st.integers(1, 3), low=st.integers(1, 3), more=st.integers(0, 2))
def test_lengths_agree_with_brute_force(task, rows, support, low, more):
    everything = brute_force(rows, support, task)
    expected = {p: n for p, n in everything.items() if low <= size(p) <= low + more}
    check(rows, support, task, expected, min_length=low, max_length=low + more)


@pytest.mark.parametrize(("task", "max_gap"), [*product(TASKS, [None]), ("all", 1)])
@settings(max_examples=40)
@given(rows=any_database, k=st.integers(1, 12))
def test_top_agrees_with_brute_force(task, max_gap, rows, k):
    everything = brute_force(rows, 2, task, max_gap)
    lowest = min(sorted(everything.values(), reverse=True)[:k], default=0)
    listed = list(fimine.find_sequences(rows, 2, task, max_gap, top=k))
    assert dict(listed) == {p: n for p, n in everything.items() if n >= lowest}
    keys = [(-support, size(pattern)) for pattern, support in listed]
    assert keys == sorted(keys)


def with_rare_items(seed, n_rows, length):
    """Long rows, in which a few shared items lie far apart among items that occur only once."""
    rng = random.Random(seed)
    rows = [[[100 + length * row + at] for at in range(length)] for row in range(n_rows)]
    for row in rows:
        for at in [0, length - 1, *rng.sample(range(length), 3)]:
            row[at] = [rng.randrange(3)]
    return rows


@cache
def feasible(seed, *shape):
    """A random database, and a low support at which brute force is still quick."""
    rows, support = random_rows(seed, *shape), shape[0]
    try:
        while support > 1:
            lower = min(support - 1, int(0.85 * support))
            brute_force(rows, lower, limit=250)
            support = lower
    except TooMany:
        pass
    return rows, support


SHAPES = [
    *((n_rows, 6, 5) for n_rows in (15, 16, 17, 255, 256, 257, 700)),  # vectors, and byte counters
    *((12, 40, length) for length in (15, 16, 17, 33)),
    (40, 8, 5, 3),
    (20, 30, 8, 4),
]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_sizes_across_vectors_agree_with_brute_force(shape):
    rows, support = feasible(1, *shape)
    assert len(brute_force(rows, support, limit=250)) > 10
    for task in TASKS:
        check(rows, support, task, brute_force(rows, support, task, limit=250))
    check(rows, support, "all", brute_force(rows, support, "all", 1), max_gap=1)


@pytest.mark.parametrize("length", [63, 64, 65, 129, 300])
def test_long_rows_agree_with_brute_force(length):
    # The fillers are frequent, so they stay in the rows, but no pattern that is kept has one.
    rows = with_rare_items(length, 5, length)
    padded = rows + [[event] for row in rows for event in row if event[0] >= 100]
    short = [[event for event in row if event[0] < 100] for row in rows]
    for task in TASKS:
        fillers = {(tuple(row[0]),): 2 for row in padded[len(rows) :]}
        check(padded, 2, task, brute_force(short, 2, task) | fillers)


@pytest.mark.parametrize("n_items", [63, 64, 65, 128, 129, 255, 256, 257, 600])
@pytest.mark.parametrize("task", TASKS)
def test_many_items_agree_with_brute_force(n_items, task):
    # Every item is frequent, and so is each after item 0, or after the items 1 and 0.
    rng = random.Random(n_items)
    rows = [[[1]] * (item % 3 == 0) + [[0], [item]] for item in range(n_items)] * 2
    rows = [[*row, [rng.randrange(n_items)]] for row in rows]
    check(rows, 2, task, by_listing_subsequences(tuple(tuple(e[0] for e in r) for r in rows), task))


def by_listing_subsequences(rows, task):
    """Brute force for short rows: list every subsequence of every row."""
    supports = {}
    for row in rows:
        picks = product([False, True], repeat=len(row))
        for pattern in {tuple((i,) for i, p in zip(row, pick, strict=True) if p) for pick in picks}:
            supports[pattern] = supports.get(pattern, 0) + 1
    frequent = {pattern: n for pattern, n in supports.items() if pattern and n >= 2}
    beaten = {
        shorter
        for pattern, n in frequent.items()
        for shorter in (pattern[:at] + pattern[at + 1 :] for at in range(len(pattern)))
        if task == "maximal" or (task == "closed" and frequent.get(shorter) == n)
    }
    return {pattern: n for pattern, n in frequent.items() if pattern not in beaten}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("shape", "support"), [((400, 200, 25), 5), ((900, 900, 20), 4), ((300, 30, 8, 3), 4)], ids=str
)
def test_miners_agree_when_splitting_work_among_threads(monkeypatch, shape, support, task):
    monkeypatch.setattr(pool, "SINGLE_THREAD_TIME", 0)
    data = fimine.read_sequences(random_rows(2, *shape))
    expected = fimine.find_sequences(data, support, task, miner="prefixspan").digest()
    assert expected.count > 3000
    for variant in VARIANTS[:-1]:
        assert fimine.find_sequences(data, support, task, threads=3, **variant).digest() == expected


@pytest.mark.parametrize("task", ["closed", "maximal"])
@pytest.mark.parametrize("events", [[(i,) for i in range(80)], [tuple(range(40)), (1,), (2, 3)]])
def test_equal_rows_are_not_searched_subset_by_subset(events, task):
    check([events] * 3, 2, task, {tuple(events): 3})


def test_the_techniques_save_work():
    data = fimine.read_sequences(random_rows(3, 300, 60, 20))

    def work(**options):
        depths = fimine.find_sequences(data, 20, **options).work()
        return sum(depth.nodes for depth in depths), sum(depth.cells for depth in depths)

    baseline, delivering, reducing = (
        work(miner="prefixspan"),
        work(reduce=False, bitmaps=False),
        work(bitmaps=False),
    )
    assert baseline[0] == delivering[0] == work()[0] == fimine.find_sequences(data, 20).count() + 1
    assert baseline[1] > delivering[1] > reducing[1]


@pytest.mark.parametrize("name", [n for n, e in catalog().items() if e.kind == "sequences"])
def test_known_counts(real_file, name):
    entry = catalog()[name]
    data = fimine.read_sequences(real_file(entry.file))
    for known in entry.known_counts():
        found = fimine.find_sequences(data, known.support, known.task)
        by_length = found.count_by_length()
        assert sum(by_length.values()) == known.count
        assert not known.by_length or by_length == known.by_length


@pytest.mark.parametrize(
    ("support", "counts"),
    [(39, [1224, 1224, 1110]), (8, [15250, 15249, 13074]), (3, [105334, 102293, 73128])],
)
def test_known_counts_of_purchases_by_date(real_file, support, counts):
    data = fimine.read_sequences(real_file("Groceries_dataset.csv"), time_column="Date")
    assert [fimine.find_sequences(data, support, task).count() for task in TASKS] == counts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "closed", "max_gap": 1}, "only for the task all"),
        ({"max_gap": -1}, "the maximum gap must be a whole number"),
        ({"miner": "lcm"}, "unknown miner"),
        ({"min_support": None}, "give a support, or ask for the top k sequences"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(fimine.InputError, match=message):
        fimine.find_sequences([[1]], **{"min_support": 1} | options)
