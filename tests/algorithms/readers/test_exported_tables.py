"""Tables as databases, spreadsheets, R and pandas export them, with rows that are not data."""

import io

import pandas as pd
import pytest

import fimine
from baskets import BASKETS, ITEMS, PAIRS, ROWS, lines, read, read_after_asking

LONG = {"id_column": "order", "item_column": "item"}
ORDERS = pd.DataFrame(PAIRS, columns=["order", "item"])
ONE_HOT = pd.crosstab(ORDERS["order"], ORDERS["item"])


def long_table(form, above, below=""):
    return io.StringIO(above + "".join(form.format(*pair) for pair in PAIRS) + below)


@pytest.mark.parametrize(
    ("form", "above", "below"),
    [
        (" {} | {}\n", " order | item\n-------+------\n", "(14 rows)\n"),
        ("{},{}\n", "order,item\n-----,----\n", "\n(14 rows affected)\n"),
        ("| {} | {} |\n", "| order | item |\n|---|:--|\n", ""),
        ("{},{},2\n", "order,item,price\n-,,EUR\n", "Grand Total,,28\n"),
        ("{},{}\n", "order,item\nn/a,tea\n", "NA,tea\nNULL,jam\n"),
    ],
)
def test_rules_footers_and_missing_ids_make_no_transactions(form, above, below):
    assert read(long_table(form, above, below), **LONG) == ROWS


def test_a_word_for_missing_is_an_id_among_other_words():
    assert read(io.StringIO("order,item\nDE,tea\nNA,jam\n"), **LONG) == [{"tea"}, {"jam"}]


def test_dashes_below_a_one_hot_header_are_data_only_if_other_rows_use_them():
    def table(absent):
        text = lines(
            lambda _, basket: ",".join("1" if item in basket else absent for item in ITEMS),
            ",".join(ITEMS),
            "-,-,-,-",
        )
        return read(io.StringIO(text), layout="onehot")

    assert table("0") == ROWS
    assert table("-") == [set(), *ROWS]


def test_a_table_of_categories_loses_its_units_and_its_total():
    text = "colour,size,doors\n,,-\nred,S,2\nblue,,4\nTotal,,6\n"
    assert read(io.StringIO(text), layout="table", header=True) == [
        {"colour=red", "size=S", "doors=2"},
        {"colour=blue", "doors=4"},
    ]


def test_na_is_padding_only_at_the_ends_of_baskets():
    padded = lines(lambda _, basket: ",".join([*basket, "NA", "NA"][:3]))
    assert read(io.StringIO(padded), layout="basket") == ROWS
    assert read(io.StringIO("NA,K\nK,NA\n"), layout="basket") == [{"NA", "K"}] * 2


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("order,item\n1,tea\n,jam\n2,tea\n,bun\n", LONG, "line 3 has an item but no id"),
        ("order,item\n5.36E+11,tea\n5.36E+11,jam\n", LONG, "line 2: .* rounded"),
        ("tea,jam,All\n1,1,2\n1,0,1\n", {"layout": "onehot"}, "'All' holds the sums"),
        ("id,tea\n1,1\n2,1\nAll,2\n", {"layout": "onehot", "id_column": "id"}, "line 4 .* sums"),
    ],
)
def test_tables_that_cannot_be_read_as_they_stand_are_refused(text, options, message):
    with pytest.raises(fimine.InputError, match=message):
        read(io.StringIO(text), **options)


def test_the_ids_of_a_short_one_hot_table_are_asked_about(tmp_path):
    ONE_HOT.to_csv(tmp_path / "x.csv")
    assert read_after_asking(tmp_path / "x.csv", {"id_column": "order"}, layout="onehot") == ROWS


def test_merged_cells_give_their_id_to_each_row(tmp_path):
    ORDERS.assign(price=2).set_index(["order", "item"]).to_excel(tmp_path / "x.xlsx", startcol=1)
    assert read(tmp_path / "x.xlsx", **LONG) == ROWS


@pytest.mark.parametrize(
    ("frame", "layout"),
    [
        (ORDERS.set_index("order"), "long"),
        (ORDERS.assign(item=ORDERS["item"].map(str.encode)), "long"),
        (ONE_HOT, None),
        (ONE_HOT, "onehot"),
        (pd.DataFrame({"items": BASKETS}, pd.Index(list("abcdef"), name="id")), None),
    ],
)
def test_parquet_with_an_index_or_with_unmarked_text(tmp_path, frame, layout):
    frame.to_parquet(tmp_path / "x.parquet")
    assert read(tmp_path / "x.parquet", layout=layout) == ROWS
