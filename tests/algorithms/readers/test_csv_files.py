"""Reading transactions from files in the forms in which people really save them."""

import bz2
import csv
import gzip
import io
import logging
import lzma
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from transaction_rows import rows_of

BASKETS = [{"whole milk", "crème", "007"}, {"tea, green", "NA"}, {"whole milk"}, {"null", "NA"}]
ITEMS = sorted(set().union(*BASKETS))
LONG = sorted(([f"0{n}", i] for n, row in enumerate(BASKETS) for i in row), key=lambda r: r[1])
LAYOUTS = {
    "basket": ([sorted(row) for row in BASKETS], {}, BASKETS),
    "long": ([["Order", "Item"], *LONG], {"id_column": "order", "item_column": "ITEM"}, BASKETS),
    "onehot": (
        [["Id", *ITEMS], *([n, *(2 * (i in r) for i in ITEMS)] for n, r in enumerate(BASKETS))],
        {"id_column": "id"},
        BASKETS,
    ),
    "table": (
        [["sauce", "code"], ["crème", "007"], ["a, b", ""], ["crème", "NA"]],
        {},
        [{"sauce=crème", "code=007"}, {"sauce=a, b"}, {"sauce=crème", "code=NA"}],
    ),
}


def text(rows, **dialect):
    csv.writer(stream := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return stream.getvalue()


SAVED = {
    "clean": lambda rows: text(rows).encode(),
    "bom": lambda rows: text(rows).encode("utf-8-sig"),
    "windows": lambda rows: text(rows, lineterminator="\r\n").encode("cp1252"),
    "unicode text": lambda rows: text(rows, delimiter="\t").encode("utf-16"),
    "old mac": lambda rows: text(rows, lineterminator="\r").encode(),
    "semicolons": lambda rows: text(rows, delimiter=";").encode(),
    "excel's hint": lambda rows: f"sep=;\n{text(rows, delimiter=';')}".encode(),
    "quotes": lambda rows: text(rows, quoting=csv.QUOTE_ALL).encode(),
    "padding": lambda rows: text(row + [""] * (9 - len(row)) for row in rows).encode(),
    "blanks": lambda rows: text([f" {field}\xa0" for field in row] for row in rows).encode(),
    "empty rows": lambda rows: text(r for row in rows for r in ([], row, ["", ""])).encode(),
    "decomposed": lambda rows: unicodedata.normalize("NFD", text(rows)).encode(),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "bzip2": lambda rows: bz2.compress(text(rows).encode()),
    "xz": lambda rows: lzma.compress(text(rows).encode()),
}


def in_any_order(rows):
    return sorted(sorted(map(str, row)) for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, layout=None, name="x.csv", **options):
        data = content if isinstance(content, bytes) else content.replace("/", "\n").encode()
        (tmp_path / name).write_bytes(data)
        return rows_of(fimine.read_transactions(tmp_path / name, layout, **options))

    return read


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_gives_the_same_rows_however_it_was_saved(read, layout, how):
    rows, options, expected = LAYOUTS[layout]
    assert in_any_order(read(SAVED[how](rows), layout, **options)) == in_any_order(expected)


@pytest.mark.parametrize("name", ["x.csv", "x.txt", "x"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_ragged_file_is_baskets_whatever_its_name(read, name, separator):
    content = "a/a,b b,c/b b,c".replace(",", separator)
    assert read(content, name=name) == [{"a"}, {"a", "b b", "c"}, {"b b", "c"}]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1\t2//1  2 /1/", [{1, 2}, {1, 2}, {1}]),
        ("4 4 4 5/5 6", [{4, 5}, {5, 6}]),
        ("1\t2\n1 3".encode("utf-16"), [{1, 2}, {1, 3}]),
        ("é b\nb".encode("cp1252"), [{"é", "b"}, {"b"}]),
        ("1\xa02/007", [{"1", "2"}, {"007"}]),
    ],
)
def test_fimi_files_are_read_with_any_whitespace_and_encoding(read, content, expected):
    assert read(content, name="x.dat") == expected


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("order,item/1,a/1,b/2,a", "x.csv", {}, "(?s)basket.*long.*onehot.*table"),
        ("order,item/1,a/1,b/2,a", "x.dat", {}, "which layout"),
        ("order\titem/1\ta/1\tb", "x.txt", {}, "which layout"),
        ("1 2/1 3", "x.csv", {}, "item_separator='space'"),
        ("1/2/1", "x.csv", {}, "layout='fimi'"),
        ("Sales/order,item/1,a/1,b/2,a", "x.csv", {}, "line 1 looks like a title"),
        ("Sales, May, 1/o,i/7,a/7,b", "x.csv", {}, "which layout"),
        ("order,item/1,a/1,b/2/2,a/3,b", "x.csv", {}, "a table of 2 columns"),
        ("Sales/order,item/1,a/1,b", "x.csv", {"layout": "long"}, "line 1 .* title"),
        ("Sales,/a,b/1,0/0,1", "x.csv", {"layout": "onehot"}, "line 1 .* title"),
        ("Sales/1 2/2 3/3 4", "x.dat", {}, "line 1 has words"),
        ("a b/b c/c,d e", "x.dat", {}, "spaces and commas; say which"),
        ('"a b" c/c', "x.dat", {}, "say what the quotes mean"),
        ('a,b/c/"d,e/f', "x.csv", {}, "line 3 opens a quote"),
        ("Item 1,Item 2,Item 3/a,b/a", "x.csv", {"layout": "basket"}, "header or data"),
        ("1,a/2,b", "x.csv", {"layout": "long"}, "header or data"),
        ("o,i/1,a/2,tea, green/3,b", "x.csv", {"layout": "long"}, "line 3 has more fields"),
        ("o,i/" + "1,a/" * 2000 + "2,b,c,d", "x.csv", {"layout": "long"}, "line 2002 has more"),
        ("o,d,i/1,x,a", "x.csv", {"layout": "long"}, "the columns are 'o', 'd', 'i'"),
        ("o,i/1,a", "x.csv", {"layout": "long", "item_column": "z"}, "no column 'z'"),
        ("a,b/1,0/0,-1", "x.csv", {"layout": "onehot"}, "line 3: the column 'b' .* negative"),
        ("a,b/1,0/0,milk", "x.csv", {"layout": "onehot"}, "line 3: the column 'b'"),
        ("0,1,1/1,0,0", "x.csv", {"layout": "onehot"}, "two columns are called '1'"),
        (
            "n,a/" + "".join(f"{n},1/" for n in range(12)),
            "x.csv",
            {"layout": "onehot"},
            "seems to hold ids",
        ),
        ("n,a/x,1/y,1/Total,2", "x.csv", {"layout": "onehot", "id_column": "n"}, "line 4 .* sums"),
        ("a,b", "x.csv", {"layout": "basket", "item_column": "a"}, "for the layout long"),
        (b"\x89PNG\0\0", "x.dat", {}, "not text"),
        (b"PK\3\4\0\0", "x.xlsx", {}, "not a complete workbook"),
        (gzip.compress(b"a,b\n" * 99)[:-9], "x.csv.gz", {}, "cannot read"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_an_ambiguous_or_invalid_file_is_refused_with_the_cause(
    read, content, name, options, message
):
    with pytest.raises(fimine.InputError, match=message):
        read(content, name=name, **options)


def test_the_header_below_a_title_is_found_by_the_named_columns(read):
    content = "Sales, May/by shop//Day,Order,Item/1,7,a/2,7,b/1,7,c"
    options = {"id_column": ["order", "day"], "item_column": "item"}
    assert read(content, "long", **options) == [{"a", "c"}, {"b"}]


def test_lines_without_an_id_are_left_out_and_an_id_without_items_counts(read, caplog):
    with caplog.at_level(logging.INFO, "fimine"):
        assert read("o,i/1,a/,b/ ,c/2,/1,d/3,a", "long") == [{"a", "d"}, set(), {"a"}]
    assert "read 7 lines as 3 transactions of 2 items; the longest transaction has 2" in caplog.text
    assert "left out 2 lines in which the id is empty; found no item in 1 line" in caplog.text


def test_a_first_row_that_recurs_is_data(read):
    assert read("1,a/1,b/2,a", "long") == [{"a", "b"}, {"a"}]
    assert read("p,x/e,x/p,y", "table", columns=["2"]) == [{"2=x"}, {"2=x"}, {"2=y"}]
    assert read("p,x/e,y", "table", header=False) == [{"1=p", "2=x"}, {"1=e", "2=y"}]


def test_one_hot_values_may_be_words_or_quantities(read):
    content = ",a,b/0,TRUE,no/1,0,0/2,0.5,/3,x,Yes"
    assert read(content, "onehot") == [{"a"}, set(), {"a"}, {"a", "b"}]


def test_a_long_name_after_the_first_rows_is_not_truncated(read):
    rows = read("o,i/" + "1,a/" * 1500 + f"2,{'b' * 300}/2,{'b' * 301}", "long")
    assert rows == [{"a"}, {"b" * 300, "b" * 301}]


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.text("0019:/ a", max_size=10)] * 2), min_size=1, max_size=40))
def test_ids_and_items_in_the_long_layout_are_compared_as_text(pairs):
    expected = {}
    for order, item in pairs:
        if order.strip():
            expected.setdefault(order.strip(), set()).update({item.strip()} - {""})
    stream = io.StringIO(text([("o", "i"), *pairs]))
    data = fimine.read_transactions(stream, "long", header=True, item_separator="none")
    assert in_any_order(rows_of(data)) == in_any_order(expected.values())


def test_the_agaricus_table_gives_the_same_counts_as_mushroom(real_file):
    table = fimine.read_transactions(real_file("agaricus-lepiota.data"), "table")
    for task in ("all", "closed", "maximal"):
        expected = fimine.find_itemsets(real_file("mushroom.dat"), "10%", task).count_by_length()
        assert fimine.find_itemsets(table, "10%", task).count_by_length() == expected


def test_groceries_keeps_its_item_names(real_file):
    frame = fimine.find_itemsets(real_file("groceries.csv"), "1%").to_frame()
    assert len(frame) == 333
    assert (frame.itemsets[0], frame["count"][0]) == ({"whole milk"}, 2513)
