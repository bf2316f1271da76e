"""Change points, steps and creep in made-up series."""

import random
import tracemalloc
from itertools import combinations

import numpy as np
import pytest

from fimibench.gate.steps import change_points, find_changes


def noisy(levels, seed, spread=0.02):
    generator = random.Random(seed)
    return [level * generator.gauss(1, spread) for level in levels]


@pytest.mark.parametrize(
    ("levels", "changes"),
    [
        ([1] * 40, []),
        ([1] * 20 + [1.6] + [1] * 20, []),
        ([1] * 20 + [1.2] * 10 + [0.9] * 10, [("step", 19, 20), ("step", 29, 30)]),
        ([1] * 20 + [1.5], [("step", 19, 20)]),
        ([1, 1, 2], [("step", 1, 2)]),
        ([1.005**n for n in range(50)], [("creep", 0, 49)]),
    ],
)
def test_steps_and_creep_are_distinguished_from_noise(levels, changes):
    found = [find_changes(noisy(levels, seed), 1.05) for seed in range(10)]
    assert sum([(c.type, c.before, c.after) for c in one] == changes for one in found) >= 8


def test_a_creep_is_found_in_a_long_series_with_little_memory():
    values = noisy([1.2 ** (n / 3000) for n in range(3001)], seed=1)
    tracemalloc.start()
    (change,) = find_changes(values, 1.05)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (change.type, change.ratio) == ("creep", pytest.approx(1.2, abs=0.01))
    assert peak < 20e6


def partition_cost(values, points, penalty):
    return sum(len(segment) * segment.var() + penalty for segment in np.split(values, points))


@pytest.mark.parametrize("length", range(1, 10))
def test_no_partition_costs_less_than_that_of_the_change_points(length):
    generator = np.random.default_rng(length)
    partitions = [points for n in range(length) for points in combinations(range(1, length), n)]
    for penalty in (0.01, 0.1, 0.5, 2, 10):
        for noise in (0, 0.1, 1):  # Without noise, some partitions have equal costs.
            values = generator.integers(3, size=length) + generator.normal(0, noise, length)
            cost = partition_cost(values, change_points(values, penalty), penalty)
            assert cost == pytest.approx(
                min(partition_cost(values, p, penalty) for p in partitions)
            )
