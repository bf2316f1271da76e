"""Reading transactions from lists, data frames and matrices."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fimine
from transaction_rows import rows_of

ROWS = [{0, 2}, set(), {1, 2}]
ONE_HOT = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 1]])


def read(data, layout=None, **options):
    return rows_of(fimine.read_transactions(data, layout, **options))


@pytest.mark.parametrize(
    "data",
    [
        (iter(row) for row in ROWS),
        pd.Series([list(row) for row in ROWS]),
        dict(enumerate(ROWS)),
        [[0, 2, None], [float("nan"), pd.NA, pd.NaT], [1, "", 2, 2]],
        ONE_HOT.astype(bool),
        np.asfortranarray(ONE_HOT),
        sparse.csr_matrix(ONE_HOT * 3),
        sparse.coo_array(([1, 1, 1, 0, 1, 1], ([0, 0, 0, 1, 2, 2], [0, 2, 2, 1, 1, 2]))),
        *(
            pd.DataFrame(ONE_HOT).astype(dtype)
            for dtype in (bool, float, object, "boolean", "Int8")
        ),
        pd.DataFrame(ONE_HOT).astype({0: bool, 1: float}),
        pd.DataFrame(ONE_HOT.astype(bool)).astype(pd.SparseDtype(bool, False)),
        pd.DataFrame(ONE_HOT).astype(pd.SparseDtype(int, 1)),
        pd.DataFrame(ONE_HOT).replace(0, np.nan).astype(pd.SparseDtype(float)),
    ],
)
def test_lists_and_one_hot_matrices_need_no_layout(data):
    assert read(data) == ROWS


def test_labels_and_items_may_be_any_hashable_values():
    labels = [("a", 1), 2.5, None]
    frame = pd.DataFrame(ONE_HOT, columns=pd.Index(labels, dtype=object, tupleize_cols=False))
    assert read(frame) == [{("a", 1), None}, set(), {2.5, None}]
    found = fimine.find_itemsets([labels[:2], [2.5, "x"]], 1, "closed").to_frame()
    assert set(found.itemsets) == {frozenset(s) for s in ([2.5], labels[:2], [2.5, "x"])}


def test_quantities_need_the_layout_and_may_not_be_negative():
    frame = pd.DataFrame({"a": [3, 0, 1], "b": [2, 1, 0]})
    with pytest.raises(fimine.InputError, match="layout='onehot'"):
        read(frame)
    assert read(frame, "onehot") == [{"a", "b"}, {"b"}, {"a"}]
    with pytest.raises(fimine.InputError, match="column 'b' holds -1"):
        read(frame.assign(b=[2, -1, 0]), "onehot")


def test_a_frame_can_be_read_in_every_layout(caplog):
    frame = pd.DataFrame({"Order": [7, 8, 7, None, 9], "Item": [1, 2, 2, 3, None]})
    options = {"id_column": "order", "item_column": "item"}
    for long in (frame, frame.set_index("Order")):
        assert read(long, "long", **options) == [{1, 2}, {2}, set()]
    assert "left out 1 row in which the id is empty" in caplog.text
    assert read(frame, "basket") == [{7, 1}, {8, 2}, {7, 2}, {3}, {9}]
    assert read(frame[3:], "table") == [{"Item=3"}, {"Order=9"}]
    assert read(frame.fillna(0)[3:], "onehot", id_column="Order") == [{"Item"}, set()]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["milk", "bread"], "row 1 is the string 'milk'"),
        ([[1], 2], "row 2 is not a collection"),
        ([[[1]]], "unhashable"),
        (pd.DataFrame({"a": ["x", "y"]}), "which layout"),
        (pd.DataFrame({"a": [["x"], ["y"]], "b": 1, "c": 2}), r"columns=\['a'\]"),
        (pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}).groupby("a"), "type DataFrameGroupBy"),
        (type("Table", (), {"__iter__": lambda self: iter([[1, 1], [2, 3]])})(), "type Table"),
        ([{"order": 1, "item": "x"}, {"order": 2, "item": "y"}], "which layout"),
        (np.array([[1, 2], [2, 3]]), "which layout"),
        (None, "NoneType"),
    ],
)
def test_an_object_that_holds_no_transactions_is_refused_with_the_cause(data, message):
    with pytest.raises(fimine.InputError, match=message):
        read(data)


def test_sparse_data_is_not_made_dense():
    size = 200_000
    rows = [[0, item] for item in range(1, size + 1)]
    matrix = sparse.csr_array((np.ones(2 * size), np.ravel(rows), range(0, 2 * size + 1, 2)))
    assert list(fimine.find_itemsets(rows, 2)) == [((0,), size)]
    tracemalloc.start()
    try:
        data = fimine.read_transactions(matrix)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert list(fimine.find_itemsets(data, 2)) == [((0,), size)]
    assert peak < 200 * 2 * size
