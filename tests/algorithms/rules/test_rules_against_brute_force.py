from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fimine import find_rules
from fimine.miners import list_miners
from fimine.native.jit import entry
from fimine.rules.generation import support_table
from fimine.rules.generation.thresholds import Threshold, meets
from fimine.rules.measures import RANKABLE
from fimine.runtime import pool
from fimine.sinks.batches import Batch
from itemset_oracle import LECTURE, random_rows
from rule_oracle import brute_force_rules

ROWS = st.lists(st.sets(st.integers(0, 6), min_size=1).map(sorted), min_size=1, max_size=14)
CONFIDENCES = st.fractions(0, 1, max_denominator=12)
FILTERS = st.fixed_dictionaries(
    {},
    optional={
        "min_lift": st.fractions(0, 3, max_denominator=8),
        "max_consequent_length": st.integers(1, 3),
        "redundant": st.booleans(),
        "min_length": st.integers(0, 3),
        "max_length": st.integers(3, 5),
    },
)


def listed(rules):
    return [((rule.antecedent, rule.consequent), list(rule[2:])) for rule in rules]


def as_floats(expected):
    return [(sides, list(map(float, numbers.values()))) for sides, numbers in expected]


@settings(max_examples=400)
@given(ROWS, st.integers(1, 4), CONFIDENCES, FILTERS, st.data())
def test_rules_and_filters(rows, support, confidence, filters, data):
    items = st.sampled_from(sorted({item for row in rows for item in row}))
    filters["consequent"] = data.draw(st.none() | st.lists(items, max_size=3))
    expected = brute_force_rules(rows, support, confidence, **filters)
    found = find_rules(rows, support, confidence, **filters)
    assert sorted(listed(found)) == sorted(as_floats(expected.items()))
    assert found.count() == found.digest().count == len(expected)
    assert found.count_by_length() == Counter(len(left + right) for left, right in expected)
    assert bool(found) == bool(expected)


@settings(max_examples=150)
@given(ROWS, CONFIDENCES, FILTERS, st.integers(1, 30), st.sampled_from(RANKABLE))
def test_top_breaks_ties_by_count_and_name(rows, confidence, filters, k, by):
    expected = sorted(
        brute_force_rules(rows, 1, confidence, **filters).items(),
        key=lambda rule: (-rule[1][by], -rule[1]["count"], rule[0]),
    )[:k]
    found = find_rules(rows, 1, confidence, top=k, by=by, **filters)
    assert listed(found) == as_floats(expected)
    assert found.count() == len(expected)


@pytest.mark.parametrize("by", RANKABLE)
def test_top_of_many_batches(by):
    rows = random_rows(5, 60, 12)
    every = list(find_rules(rows, 2, 0.3))
    assert len(every) > 100_000
    every.sort(key=lambda r: (-getattr(r, by), -r.count, r.antecedent, r.consequent))
    assert list(find_rules(rows, 2, 0.3, top=50, by=by)) == every[:50]


@pytest.mark.parametrize("miner", [miner.name for miner in list_miners("rules")])
def test_every_miner_of_itemsets_serves(miner):
    expected = brute_force_rules(LECTURE, 2, Fraction(1, 2))
    assert sorted(listed(find_rules(LECTURE, 2, 0.5, miner=miner))) == sorted(
        as_floats(expected.items())
    )


def test_threads_find_the_same_rules(monkeypatch):
    monkeypatch.setattr(pool, "SINGLE_THREAD_TIME", 0)
    rows = np.random.default_rng(0).random((300, 18)) < 0.8
    rows = [np.flatnonzero(row).tolist() for row in rows]
    alone, together = (find_rules(rows, 40, 0.7, threads=n) for n in (1, 3))
    assert alone.count() == together.count() > 100_000
    assert alone.digest() == together.digest()


@pytest.mark.parametrize(
    ("confidence", "n_holding", "n_rows", "is_met"),
    [
        (0.7, 7, 10, True),
        ("70%", 7, 10, True),
        (0.07, 7, 100, True),
        (5 / 6, 5, 6, True),
        ("0.8333333333333334", 5, 6, False),
        ("0.70000000000000000000001", 7, 10, False),
        ("0.69999999999999999999999", 7, 10, True),
    ],
)
def test_confidence_is_exact(confidence, n_holding, n_rows, is_met):
    rows = [["a", "b"]] * n_holding + [["a"]] * (n_rows - n_holding)
    assert find_rules(rows, 1, confidence, consequent="b").count() == is_met


@entry()
def _meets(threshold: Threshold, numerator: int, denominator: int) -> bool:
    return meets(threshold, numerator, denominator)


@settings(max_examples=300)
@given(st.integers(1, 2**62), st.integers(1, 2**62), st.fractions(-1, 1), st.integers(0, 140))
def test_thresholds_compare_exactly_where_products_overflow(top, bottom, offset, shift):
    value = abs(Fraction(top, bottom) + offset / 2**shift)
    assert _meets(Threshold(value, 2**62), top, bottom) == (Fraction(top, bottom) >= value)


def test_the_table_is_rebuilt_if_two_keys_collide(monkeypatch):
    draw = support_table._draw_keys

    def collide_once(table, attempt):
        draw(table, attempt)
        if attempt == 0:
            table.item_keys[1] = table.item_keys[0]

    monkeypatch.setattr(support_table, "_draw_keys", collide_once)
    table = support_table.SupportTable([Batch(*np.array([[0, 1], [1, 2], [5, 7]], np.int32))], 2)
    rule = Batch(*(np.array(part, np.int32) for part in ([0, 2, 4], [3], [1])))
    assert table.supports_of_sides(rule).tolist() == [[5], [7]]


@pytest.mark.parametrize(
    ("name", "support", "confidence", "one_consequent", "any_consequent"),
    [
        ("groceries.csv", 50, 0.2, 872, 893),
        ("groceries.csv", 10, 0.5, 5668, 5829),
        ("retail.dat", 89, 0.5, 5731, 6192),
        ("retail.dat", 18, 0.5, 57044, 67391),
        ("mushroom.dat", 2438, 0.9, 8030, 24408),
        ("chess.dat", 2557, 0.95, 36776, 145035),
        ("T10I4D100K.dat", 100, 0.8, 65959, 277447),
    ],
)
def test_known_counts(real_file, name, support, confidence, one_consequent, any_consequent):
    path = real_file(f"{name}*")
    assert find_rules(path, support, confidence).count() == any_consequent
    assert find_rules(path, support, confidence, max_consequent_length=1).count() == one_consequent
