"""The filters on items, the rows behind an itemset, and what results show of themselves."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fimine import InputError, find_itemsets, find_rules, read_transactions
from fimine.search import results
from fimine.search.kind import TASKS
from itemset_oracle import LECTURE, as_dict, brute_force

ROWS = st.lists(st.sets(st.integers(0, 7), min_size=1).map(sorted), min_size=1, max_size=14)


@settings(max_examples=300)
@given(ROWS, st.integers(1, 3), st.sampled_from(TASKS), st.sampled_from([None, 1, 4]), st.data())
def test_containing_and_excluding_filter_the_results_of_a_task(rows, support, task, top, data):
    items = st.sets(st.sampled_from(sorted({item for row in rows for item in row})), max_size=2)
    containing, excluding = data.draw(items), data.draw(items)
    max_length = data.draw(st.integers(1, 8))
    expected = {
        itemset: count
        for itemset, count in brute_force(rows, support, task).items()
        if containing <= itemset and not excluding & itemset and len(itemset) <= max_length
    }
    if top and len(expected) > top:
        least = sorted(expected.values())[-top]
        expected = {itemset: count for itemset, count in expected.items() if count >= least}
    filters = {"containing": containing, "excluding": excluding, "max_length": max_length}
    found = find_itemsets(rows, support, task, top=top, **filters)
    assert as_dict(found) == expected
    assert found.count() == len(expected)
    assert bool(found) == bool(expected)


def test_a_share_is_one_of_all_rows():
    frame = find_itemsets(LECTURE, "50%", containing=1, task="maximal").to_frame()
    assert frame.to_numpy().tolist() == [[0.5, {1, 7, 9}, 3]]


def test_a_rare_item_costs_little():
    rows = [[*range(n % 7, 30, 1 + n % 3), *([99] if n < 3 else [])] for n in range(200)]
    whole, part = (find_itemsets(rows, 2, "closed", containing=c).work() for c in ([], [99]))
    assert 10 * sum(depth.cells for depth in part) < sum(depth.cells for depth in whole)


def test_an_unknown_item_is_refused():
    with pytest.raises(InputError, match="no item 77"):
        find_itemsets(LECTURE, 2, containing=[77])


def test_rows_with_gives_the_users_ids_or_else_positions(tmp_path):
    assert read_transactions(LECTURE).rows_with([1, 2]) == [0, 2]
    assert read_transactions([[], ["a"], [], ["a"]]).rows_with("a") == [1, 3]
    baskets = pd.Series([["tea"], ["tea", "jam"], ["jam"]], ["x", "y", "z"])
    assert read_transactions(baskets).rows_with(["jam"]) == ["y", "z"]
    assert read_transactions(baskets.to_frame("items")).rows_with("jam") == ["y", "z"]
    onehot = pd.crosstab(pd.Series([30, 30, 20, 10]), pd.Series(["tea", "jam", "jam", "tea"]))
    assert read_transactions(onehot).rows_with("tea") == [10, 30]
    path = tmp_path / "sales.csv"
    path.write_text("receipt,product\nR7,tea\nR5,jam\nR7,jam\nR9,tea\n")
    sales = read_transactions(path, "long", id_column="receipt", item_column="product")
    assert sales.rows_with(["jam"]) == ["R7", "R5"]


def test_results_show_the_first_few(monkeypatch):
    monkeypatch.setattr(results, "_TIME_TO_SHOW", 600)
    assert (
        repr(find_itemsets(LECTURE, 5)) == "<Results: all itemsets with the support 5\n  ((2,), 5)>"
    )
    assert repr(find_itemsets(LECTURE, 6)).endswith("support 6; none found>")
    narrowed = repr(find_itemsets(LECTURE, 2, top=2, containing=1, excluding=[2]))
    assert "support 2, containing [1], excluding [2], the top 2 with their ties\n" in narrowed
    endless = find_itemsets([list(range(80))], 1)
    assert endless
    assert len(repr(endless).splitlines()) == 7
    assert "Rule(antecedent=(7,), consequent=(9,), count=4" in repr(find_rules(LECTURE, 4, 1))


def test_results_that_come_slowly_are_not_waited_for(monkeypatch):
    monkeypatch.setattr(results, "_TIME_TO_SHOW", 0)
    for found in (find_itemsets(LECTURE, top=1), find_rules(LECTURE, 4, 1)):
        assert repr(found).endswith("too slow to preview>")
        assert found.count()
