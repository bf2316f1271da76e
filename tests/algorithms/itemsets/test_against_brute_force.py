"""Every miner, task and option value in the table of miners, compared with brute force."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from itemset_oracle import as_dict, brute_force, lowest_feasible_support, random_rows, variants

WORD_BOUNDARIES = [31, 32, 33, 63, 64, 65, 127, 128, 129]
SMALL = 400  # rows × items, up to which the miners in plain Python are quick
SHAPES = (
    [
        (n_rows, n_items)
        for n_rows in [*WORD_BOUNDARIES, 256, 257, 512, 513]
        for n_items in (9, 20, 70)
    ]
    + [(n_rows, n_items) for n_items in [*WORD_BOUNDARIES, 257, 513] for n_rows in (7, 90, 600)]
    + [(3000, 14), (1500, 900)]
)

every_variant = pytest.mark.parametrize(
    ("miner", "options"),
    [
        pytest.param(miner, options, id="-".join([miner, *map(str, options.values())]))
        for miner, options in variants()
    ],
)
every_task = pytest.mark.parametrize("task", ["all", "closed", "maximal"])


@cache
def cases():
    """A database of each shape, with a support that a miner which lists all itemsets can reach."""
    made = [random_rows(seed, *shape) for seed, shape in enumerate(SHAPES)]
    return [(rows, lowest_feasible_support(rows, "all", 1200)[0]) for rows in made]


@cache
def answers(task):
    return [
        (fimine.read_transactions(rows), support, brute_force(rows, support, task))
        for rows, support in cases()
    ]


@every_task
@every_variant
def test_sizes_around_word_boundaries(miner, options, task):
    for data, support, expected in answers(task):
        if miner.startswith("textbook-") and data.n_rows * data.n_items > SMALL:
            continue
        found = fimine.find_itemsets(data, support, task, miner, **options)
        assert as_dict(found) == expected, (data, support)


@every_task
@every_variant
@settings(max_examples=30)
@given(rows=st.lists(st.lists(st.integers(0, 7)), max_size=12), support=st.integers(1, 5))
def test_small_databases(miner, options, task, rows, support):
    found = fimine.find_itemsets(rows, support, task, miner, **options)
    assert as_dict(found) == brute_force(rows, support, task)
