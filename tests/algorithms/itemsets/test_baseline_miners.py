"""What the baselines promise besides correct answers: how much work they do, and that they stop."""

import itertools
import random
from collections import Counter

import pytest

import fimine
from fimine.itemsets.kind import ITEMSETS
from fimine.miners import get_miner
from fimine.runtime.pool import WorkerPool
from itemset_oracle import as_dict, brute_force, variants

BASELINES = [(miner, options) for miner, options in variants(compiled_only=True) if miner != "lcm"]
every_variant = pytest.mark.parametrize(("miner", "options"), BASELINES, ids=str)


def table(n_rows, n_items, density, seed=1):
    """Rows of independent items. Each odd item comes only with the even one before it."""
    rng = random.Random(seed)
    rows = [{item for item in range(n_items) if rng.random() < density} for _ in range(n_rows)]
    return [row | {item - 1 for item in row if item % 2} for row in rows]


DENSE = table(300, 12, 0.7)
SPARSE = table(2000, 300, 0.01)


def work(rows, support, task, miner, **options):
    depths = fimine.find_itemsets(rows, support, task, miner, **options).work()
    return sum(depth.nodes for depth in depths), sum(depth.cells for depth in depths)


def elements_touched(*args, **options):
    return work(*args, **options)[1]


@pytest.mark.parametrize("counting", ["scan", "intersect", "deliver"])
@pytest.mark.parametrize("task", ["all", "closed"])
def test_backtracking_visits_every_frequent_itemset_at_the_depth_of_its_length(counting, task):
    lengths = Counter(map(len, brute_force(DENSE, 60, "all")))
    depths = fimine.find_itemsets(DENSE, 60, task, "backtrack", counting=counting).work()
    assert dict(enumerate(depth.nodes for depth in depths)) == {0: 1, **lengths}


@pytest.mark.parametrize("task", ["closed", "maximal"])
@pytest.mark.parametrize("occurrences", ["deliver", "diffsets", "hybrid"])
def test_the_2003_lcm_visits_just_the_closed_itemsets(task, occurrences):
    nodes, _ = work(DENSE, 60, task, "lcm03", occurrences=occurrences)
    assert nodes == 1 + len(brute_force(DENSE, 60, "closed"))


@pytest.mark.parametrize("miner", ["apriori", "eclat", "fpgrowth", "afopt", "lcm03"])
def test_items_that_do_not_lower_the_support_are_not_branched_on(miner):
    assert work(DENSE, 60, "all", miner)[0] < len(brute_force(DENSE, 60, "all")) / 2


@pytest.mark.parametrize("miner", ["eclat", "fpgrowth", "afopt"])
def test_bounding_skips_the_subsets_of_a_long_maximal_itemset(miner):
    rows = [set(range(40)), *(set(range(40)) - {item} for item in range(40))]
    assert work(rows, 1, "maximal", miner)[0] < 40**2


def test_each_way_of_counting_touches_less_than_the_one_before():
    scan, intersect, deliver = (
        elements_touched(SPARSE, 15, "all", "backtrack", counting=counting)
        for counting in ("scan", "intersect", "deliver")
    )
    assert scan > 5 * intersect > 25 * deliver


@pytest.mark.parametrize(("rows", "support"), [(DENSE, 60), (SPARSE, 2)], ids=["dense", "sparse"])
def test_the_hybrid_is_near_the_better_of_deliver_and_diffsets(rows, support):
    deliver, diffsets, hybrid = (
        elements_touched(rows, support, "all", "lcm03", occurrences=occurrences)
        for occurrences in ("deliver", "diffsets", "hybrid")
    )
    assert hybrid < 1.5 * min(deliver, diffsets) < max(deliver, diffsets)


def test_reducing_the_input_makes_repeated_rows_cost_nothing():
    once = elements_touched(DENSE, 60, "closed", "lcm03", reduce_input=True)
    assert elements_touched(DENSE * 8, 480, "closed", "lcm03", reduce_input=True) == once
    assert elements_touched(DENSE * 8, 480, "closed", "lcm03") > 4 * once


def test_projection_shortens_the_bitsets_of_sparse_data():
    assert elements_touched(SPARSE, 2, "all", "eclat", project=False) > 10 * elements_touched(
        SPARSE, 2, "all", "eclat"
    )


@pytest.mark.parametrize("closedness", ["matrix", "sweep"])
def test_closedness_is_checked_in_rows_too_short_for_the_matrix(closedness):
    rng = random.Random(1)
    rows = [{rng.randrange(12) for _ in range(rng.randint(1, 5))} for _ in range(300)]
    rows += [{item} for item in range(100, 2100)]  # these make a row of bits wide
    options = {"occurrences": "deliver", "closedness": closedness}
    found = fimine.find_itemsets(rows, 2, "closed", "lcm03", **options)
    assert as_dict(found) == brute_force(rows, 2, "closed")


@pytest.mark.parametrize("miner", ["eclat", "fpgrowth", "afopt", "lcm03"])
def test_a_chain_of_closed_itemsets_can_be_long(miner):
    rows = [range(length) for length in range(1, 401)]
    found = fimine.find_itemsets(rows, 1, "closed", miner)
    assert found.count_by_length() == dict.fromkeys(range(1, 401), 1)


@every_variant
@pytest.mark.parametrize("max_length", [1, 3])
def test_a_limit_on_length_ends_the_search_there(miner, options, max_length):
    rows = [row | {"everywhere"} for row in DENSE]
    found = fimine.find_itemsets(rows, 60, "all", miner, max_length=max_length, **options)
    expected = brute_force(rows, 60, "all")
    assert as_dict(found) == {items: n for items, n in expected.items() if len(items) <= max_length}
    assert len(found.work()) == max_length + 1


@every_variant
def test_an_endless_search_can_be_stopped(miner, options):
    """The miners that filter find no result for a long time, so work alone must cause flushes."""

    class Enough(Exception):
        pass

    flushes = itertools.count()

    def drain():
        if next(flushes) == 3:
            raise Enough

    data = fimine.read_transactions([set(range(60)) - {item} for item in range(60)])
    search = get_miner("itemsets", miner).load(ITEMSETS.shape)
    with pytest.raises(Enough):
        WorkerPool(1, data.longest, lambda out: drain).run(
            lambda pool: search(data, 30, "maximal", pool, **options)
        )
