"""Files that can be misread: each is read rightly, or the reader asks for the option it needs."""

import io
import json
import logging
import random

import numpy as np
import pandas as pd
import pytest

import fimine
from baskets import BASKETS, PAIRS, ROWS, choices_for, lines, read, read_after_asking

BASKET, LONG = {"layout": "basket"}, {"layout": "long"}
HEADER, NO_HEADER = {"header": True}, {"header": False}


@pytest.fixture
def save(tmp_path):
    def save(content, name="x.csv"):
        data = content if isinstance(content, bytes) else content.replace("/", "\n").encode()
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def padded(basket):
    return ",".join([*basket, "", ""][:3])


@pytest.mark.parametrize("options", [{}, BASKET])
@pytest.mark.parametrize(
    ("text", "column"),
    [
        (lines(lambda n, b: f"{len(b)},{padded(b)}", "Items,1,2,3"), "Items"),
        (lines(lambda n, b: f"{len(b)},{','.join(b)}", "Item(s),Item 1,Item 2,Item 3"), "Item(s)"),
        (lines(lambda n, b: f"{len(b)},{','.join(b)}"), "1"),
        (lines(lambda n, b: f"T{n};{';'.join(b)}"), "1"),
        (lines(lambda n, b: f"T{n},{','.join(b)}", "id,items"), "id"),
        (lines(lambda n, b: f"2024-05-0{n // 2},{','.join(b)}"), "1"),
        (lines(lambda n, b: f"{'abcdefg'[n]}nn,{','.join(b)}"), "1"),
        (lines(lambda n, b: f"{n - 1},{padded(b)}", ",0,1,2"), "1"),
    ],
)
def test_a_column_of_sizes_or_ids_before_baskets_is_asked_about(save, text, column, options):
    assert read_after_asking(save(text), {"id_column": column}, **options) == ROWS


@pytest.mark.parametrize("first", [lambda n, b: len(b), lambda n, b: f"T{n}:"])
def test_a_fimi_file_may_have_sizes_or_ids_too(save, first):
    path = save(lines(lambda n, b: f"{first(n, b)} {' '.join(b)}"), "x.txt")
    assert read_after_asking(path, {"id_column": "1"}) == ROWS
    assert len(read(path, id_column="none")[0]) == 4


def test_sizes_before_numbers_are_noticed_but_plain_numbers_need_no_option(save):
    path = save("2 2 7/1 7/3 1 2 9/2 1 9/1 3", "x.dat")
    assert read_after_asking(path, {"id_column": "1"}) == [{2, 7}, {7}, {1, 2, 9}, {1, 9}, {3}]
    assert read(save("# a comment/0 1 2/1 2 3", "x.dat")) == [{0, 1, 2}, {1, 2, 3}]
    path = save("".join(f"{n} 100 101/" for n in range(200)), "x.dat")
    assert read(path)[5] == {5, 100, 101}


def test_the_ids_of_the_transactions_are_kept(save):
    def ids(data, **options):
        return fimine.read_transactions(data, **options).read_ids()

    assert ids(save("T7,a,b/T9,a"), id_column=1, header=False) == ["T7", "T9"]
    path = save("o,d,i,q/7,x,a,1/8,x,a,-1/7,y,b,1/7,x,b,1")
    assert ids(path, id_column="o", item_column="i") == [7, 8]
    options = {"id_column": ["o", "d"], "item_column": "i", "quantity_column": "q"}
    assert ids(path, **options) == ids(pd.read_csv(path), **options) == [(7, "x"), (7, "y")]
    assert ids({"ann": [1], "bo": []}) == ids(pd.Series({"ann": [1], "bo": []})) == ["ann", "bo"]
    assert fimine.read_transactions(BASKETS).read_ids is None


LISTS = {
    "python": repr,
    "json": lambda b: json.dumps(b).replace('"', '""'),
    "tuple": lambda b: repr(tuple(b)),
    "frozenset": lambda b: repr(frozenset(b)),
    "numpy": lambda b: str(np.array(b)),
    "numpy scalars": lambda b: repr(list(np.array(b))),
    "spark": lambda b: f"[{', '.join(b)}]",
    "sql": lambda b: "{" + ",".join(b) + "}",
}


@pytest.mark.parametrize("form", LISTS)
@pytest.mark.parametrize("options", [{}, LONG, {"item_column": "product"}, {"id_column": "id"}])
def test_a_list_in_a_field_is_its_items(save, form, options):
    text = lines(lambda n, b: f'{n},"{LISTS[form](b)}"', "id,Product")
    assert read(save(text), **options) == ROWS


def test_lists_need_no_quotes_where_the_separator_does_not_cut_them(save):
    assert read(save(lines(lambda n, b: f"{n};{b}", "id;Product"))) == ROWS
    assert read(save(lines(lambda n, b: repr(b)), "x.txt")) == ROWS
    with pytest.raises(fimine.InputError, match="put double quotes around each list"):
        read(save(lines(lambda n, b: f"{n},{b}")), id_column="1", header=False)


def test_lists_keep_odd_names_and_names_in_brackets_are_no_lists(save):
    baskets = [["it's", 'a "b", c', "\\", "🍵"], [], ["it's"]]
    for write in (repr, json.dumps):
        text = pd.DataFrame({"id": [1, 2, 3], "items": map(write, baskets)}).to_csv(index=False)
        assert read(io.StringIO(text)) == list(map(set, baskets))
    assert read(save("id,items/1,[1 2]/2,[ 3 10]")) == [{1, 2}, {3, 10}]
    assert read(save("id,item/1,[blank]/1,(no name)/2,tea"), **LONG)[0] == {"[blank]", "(no name)"}
    with pytest.raises(fimine.InputError, match="cut short"):
        read(save("id,items/1,['a' ... 'z']"))


@pytest.mark.parametrize("mark", [",", ";", "|", ", "])
@pytest.mark.parametrize(
    ("form", "above", "options"),
    [
        ('T{},"{}"', [], LONG | NO_HEADER),
        ('T{},"{}"', ["id,items"], LONG),
        ('T{},"{}"', ["id,items"], {"id_column": "id"} | BASKET),
        ('"{1}"', [], {}),
        ('"{1}"', [], BASKET),
    ],
)
@pytest.mark.parametrize("name", ["x.csv", "x.txt"])
def test_several_items_in_a_field_need_the_item_separator(save, mark, form, above, options, name):
    path = save(lines(lambda n, b: form.format(n, mark.join(b)), *above), name)
    assert read_after_asking(path, {"item_separator": mark[0]}, **options) == ROWS
    assert {mark.join(BASKETS[0])} in read(path, item_separator="none", **BASKET | options)


def test_an_item_separator_is_enough_for_an_id_and_a_basket(save):
    path = save(lines(lambda n, b: f'T{n},"{",".join(b)}"'))
    assert read(path, item_separator=",") == ROWS
    assert read(pd.Series([" ".join(b) for b in BASKETS]), item_separator=" ") == ROWS


def test_names_with_commas_are_not_taken_for_baskets(save):
    text = 'o,i/1,"tea, green"/1,"jam, red"/2,"tea, red"/2,"jam, green"'
    assert read(save(text), **LONG, **HEADER)[0] == {"tea, green", "jam, red"}


@pytest.mark.parametrize(("name", "mark"), [("x.dat", " "), ("x.txt", ","), ("x.csv", ";")])
def test_comments_are_skipped(save, name, mark):
    text = lines(lambda n, b: mark.join(b) + "/#/% too" * (n == 3), "# about it", '# more, "and')
    assert read(save(text, name)) == ROWS


def test_a_line_that_may_be_a_comment_or_an_item_is_asked_about(save):
    path = save("tea #jam/#jam bun/bun tea", "x.txt")
    assert read_after_asking(path, {"comments": False})[1] == {"#jam", "bun"}
    assert read_after_asking(path, {"comments": True}) == [{"tea", "#jam"}, {"bun", "tea"}]
    assert read(save("#a #b/#b/#a #c", "x.txt")) == [{"#a", "#b"}, {"#b"}, {"#a", "#c"}]
    assert read(save("order,item/#11,a/#11,b/#12,a"), **LONG) == [{"a", "b"}, {"a"}]


def test_a_header_that_looks_like_a_comment_is_asked_about(save):
    path = save("# of tea,jam/1,0/1,1/0,1")
    assert read_after_asking(path, {"comments": False}, layout="onehot")[0] == {"# of tea"}


def test_returns_are_left_out_by_their_quantity(save, caplog):
    returns = ["101,oat-milk,-1", "900,tea,0", "901,tea,(2)", '901,jam,"-1,5"']
    path = save("/".join(["Order,Item,Qty", *(f"{o},{i},2.5" for o, i in PAIRS), *returns]))
    options = {"id_column": "order", "item_column": "item"}
    assert read(path, quantity_column="qty", **options) == ROWS
    assert "left out 4 lines in which the quantity is 0 or less" in caplog.text
    assert read(pd.read_csv(path), quantity_column="Qty") == ROWS
    assert len(read(path, **options)) == 8
    assert "counted 3 lines in which 'Qty' is negative" in caplog.text
    with pytest.raises(fimine.InputError, match="line 3: the quantity 'two' is not a number"):
        read(save("o,i,q/1,a,1/1,b,two"), quantity_column="q")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5 -1 15 -1 -2/4 6 -1 -2", "SPMF's sequence format"),
        ("@CONVERTED_FROM_TEXT/@ITEM=5=a/@ITEM=-1=|/5 -1 5 -1 -2", "SPMF's sequence format"),
        ("<0> 1 -1 <1> 2 3 -1 -2", "SPMF's sequence format"),
        ("1 3:10:4 6/2:5:5", "SPMF's utility format"),
        ("%%MatrixMarket matrix coordinate pattern general/2 2 1/1 2", "a graph"),
        ("c a comment/p edge 3 2/e 1 2/e 2 3", "a graph"),
        ("*Vertices 2/*Edges/1 2", "a graph"),
        ("```/tea jam/tea/```", "Markdown"),
        ('<?xml version="1.0"?>/<a>', "XML"),
    ],
)
def test_formats_for_other_data_are_refused_by_name(save, text, message):
    path = save(text, "x.txt")
    assert choices_for(path, message) == [{"input_format": "fimi"}]
    assert read(path, input_format="fimi", header=False)


def test_negative_items_are_no_sequences(save):
    assert read(save("5 -1 15/-2 3/4 -1", "x.dat")) == [{5, -1, 15}, {-2, 3}, {4, -1}]


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ("A1,caviar/A2,tea/A2,jam/A3,tea", LONG, {"caviar"}),
        ("ann,caviar/bo,tea/bo,jam/cy,tea", LONG, {"caviar"}),
        ("red,small/blue,big/blue,big", {"layout": "table"}, {"1=red", "2=small"}),
        ("red,small/" + "blue,big/green,big/" * 99, {"layout": "table"}, {"1=red", "2=small"}),
    ],
)
def test_a_first_row_is_not_lost_as_a_header_on_a_guess(save, text, options, first):
    assert read_after_asking(save(text), NO_HEADER, **options)[0] == first


@pytest.mark.parametrize("header", ["Beleg,Ware", "order_id,product name"])
def test_a_header_that_shows_itself_needs_no_option(save, header):
    text = "/".join([header, *(f"A{order},{item}" for order, item in PAIRS)])
    assert read(save(text), **LONG) == ROWS
    assert read(save(f"{text}/{text}"), **LONG) == ROWS  # Two files were joined.


@pytest.mark.parametrize(("name", "mark"), [("x.dat", " "), ("x.csv", ",")])
@pytest.mark.parametrize(
    ("titles", "answer"),
    [
        (["Sales of May 2024"], HEADER),
        (["Groceries"], HEADER),
        (["Sales report", "printed on Monday"], {"skip_lines": 2}),
    ],
)
def test_a_title_above_many_baskets_is_asked_about(save, name, mark, titles, answer):
    baskets = random.Random(0).choices(BASKETS, k=100)
    path = save("/".join([*titles, *map(mark.join, baskets)]), name)
    assert read_after_asking(path, answer) == list(map(set, baskets))
    assert len(read_after_asking(path, NO_HEADER)) == 100 + len(titles)


def test_a_rare_first_basket_is_no_title_where_rare_baskets_are_common(save):
    text = "/".join(f"own{n}a own{n}b" if n % 3 == 0 else "tea jam" for n in range(300))
    assert len(read(save(text, "x.dat"))) == 300


@pytest.mark.parametrize("end", ['12" pizza', '12"'])
def test_a_stray_quote_does_not_join_lines(save, end):
    with pytest.raises(fimine.InputError, match="line 2 opens a quote"):
        read(save(f'jam/milk,"Big box/bread,tea,jam/tea,{end}/jam'))


def test_a_quote_inside_a_name_is_kept(save):
    assert read(save('12" pizza,"Big" box/tea')) == [{'12" pizza', '"Big" box'}, {"tea"}]


@pytest.mark.parametrize("n_lines", [3, 30_000])
@pytest.mark.parametrize("stray", [b"\xe9", b"\xc3", b"\x92", b"\xff"])
def test_a_stray_byte_in_utf8_is_refused_with_its_line(save, n_lines, stray):
    path = save("café,tea\n".encode() * n_lines + b"jam" + stray)
    with pytest.raises(fimine.InputError, match=f"line {n_lines + 1} has bytes that are not UTF-8"):
        read(path)


@pytest.mark.parametrize("name", ["é", "café", "„Weiß“", "£5 €6", "É® é", "Größe ½"])
def test_windows_1252_is_read(save, name):
    assert read(save(f"{name},tea\ntea".encode("cp1252"))) == [{name, "tea"}, {"tea"}]


def test_an_id_without_items_is_a_transaction_in_every_form(save):
    path = save("order,item/1,a/2,/3,a/3,/3,b")
    frame = pd.read_csv(path)
    expected = [{"a"}, set(), {"a", "b"}]
    assert read(path, **LONG) == read(frame, **LONG) == expected
    assert read(frame.groupby("order")["item"].apply(list)) == expected


def test_a_support_above_the_number_of_rows_gets_a_notice(caplog):
    with caplog.at_level(logging.WARNING, "fimine"):
        assert fimine.find_itemsets(BASKETS[:3], 3).count() == 1
        assert "support" not in caplog.text
        assert fimine.find_itemsets(BASKETS[:3], 50).count() == 0
    assert "the support 50 is more than the number of transactions, 3" in caplog.text


def test_two_separators_that_both_make_baskets_are_asked_about(save):
    path = save("a,b;c/c;d,e;f/g,h,i;c")
    assert read_after_asking(path, {"separator": ";"})[0] == {"a,b", "c"}
