"""The baselines on the public files, at the supports at which they finish quickly."""

from functools import cache

import pytest

import fimine
from fimibench.datasets import catalog
from fimine.miners import get_miner
from itemset_oracle import variants

read = cache(fimine.read_transactions)

# The lowest support that is tried, for each dataset.
LOW_SUPPORTS = {"chess": 1918, "connect": 54046, "mushroom": 407, "retail": 89, "T10I4D100K": 100}
HIGH_SUPPORTS = {"chess": 2877, "mushroom": 3250}


def lowest_supports(miner, options):
    """Try low supports with the default options, unless the miner visits every itemset."""
    if options != get_miner("itemsets", miner).resolve("all", {}):
        return HIGH_SUPPORTS
    return HIGH_SUPPORTS | {"retail": 882} if miner in ("backtrack", "apriori") else LOW_SUPPORTS


@pytest.mark.parametrize(
    ("miner", "options", "name"),
    [
        (miner, options, name)
        for miner, options in variants(compiled_only=True)
        if miner != "lcm"
        for name in lowest_supports(miner, options)
    ],
    ids=str,
)
def test_counts_by_length_are_the_known_ones(real_file, miner, options, name):
    entry = catalog()[name]
    data = read(real_file(entry.file))
    cells = [
        known
        for known in entry.known_counts()
        if known.support >= lowest_supports(miner, options)[name]
    ]
    assert {known.task for known in cells} == {"all", "closed", "maximal"}
    for known in cells:
        found = fimine.find_itemsets(data, known.support, known.task, miner, **options)
        assert found.count_by_length() == known.by_length, (known.task, known.support)
