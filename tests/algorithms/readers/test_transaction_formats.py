"""Each format of transactions, and the files and tables that pandas, polars and Arrow make."""

import gzip
import io
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fimine
from baskets import BASKETS, ITEMS, PAIRS, ROWS, choices_for, lines, read, read_after_asking
from fimine.readers.formats import FORMATS, SEQUENCES, TRANSACTIONS

NAMES = [f"@ITEM={number}={item}" for number, item in enumerate(ITEMS, 1)]
ATTRIBUTES = "% a comment\n@RELATION m\n" + "".join(f"@attribute '{i}' VALUES\n" for i in ITEMS)


def arff(values, row):
    return lines(lambda n, b: row(b), ATTRIBUTES.replace("VALUES", values), "@data")


def sparse(value):
    return lambda b: "{" + ", ".join(f"{n} {value}" for n, i in enumerate(ITEMS) if i in b) + "}"


def numbers(n, basket):
    return " ".join(str(ITEMS.index(item) + 1) for item in basket)


TEXTS = {
    "spmf.txt": lines(numbers, "@CONVERTED_FROM_TEXT", *NAMES),
    "many names.txt": lines(numbers, *(f"@ITEM={n}=name {n}" for n in range(9, 15_000)), *NAMES),
    "names last.spmf": lines(numbers, "# a comment") + "\n".join(NAMES),
    "orange.basket": lines(lambda n, b: f"{b[0]}={n}.5, {', '.join(b)} = 2, cake=0"),
    "dense.arff": arff("{t}", lambda b: ",".join("t" if i in b else "?" for i in ITEMS)),
    "yes or no.txt": arff("{no, yes}", lambda b: ", ".join(["no", "yes"][i in b] for i in ITEMS)),
    "numeric.arff": arff("numeric", lambda b: ",".join(str(int(i in b)) for i in ITEMS)),
    "sparse.arff": arff("{0, 1}", sparse(1)),
    "sparse t.arff": arff("{t}", sparse("t")),
    "sparse numeric.arff": arff("integer", sparse(1)),
    "arrays.json": json.dumps(BASKETS),
    "indented.txt": json.dumps(BASKETS, indent=2),
    "wrapped.json": json.dumps({"baskets": BASKETS}),
    "by id.json": json.dumps({f"T{n}": basket for n, basket in enumerate(BASKETS)}),
    "counters.json": json.dumps([Counter(basket * 2) for basket in BASKETS]),
    "arrays.jsonl": lines(lambda n, b: json.dumps(b)),
    "records.txt": lines(lambda n, b: json.dumps({"id": n, "items": b}) + "\n"),
}
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("name", TEXTS)
def test_a_text_format_is_recognised_however_it_was_saved(tmp_path, name, how):
    (tmp_path / name).write_bytes(SAVED[how](TEXTS[name]))
    assert read(tmp_path / name) == ROWS


def test_a_format_can_be_named():
    assert read(io.StringIO(TEXTS["orange.basket"]), input_format="orange") == ROWS
    assert read(io.StringIO('["a", "b"]'), input_format="jsonl") == [{"a", "b"}]
    assert read(io.StringIO("a,b c\nd"), input_format="fimi") == [{"a,b", "c"}, {"d"}]
    with pytest.raises(fimine.InputError, match="did you mean 'arff'"):
        read(io.StringIO(""), input_format="arf")


def test_other_attributes_of_arff_are_categories_and_numbers_are_asked_about():
    head = "@relation r\n@attribute sky {sun, 'light rain'}\n@attribute wind {TRUE, FALSE}\n"
    expected = [{"sky=sun"}, {"sky=light rain", "wind"}]
    for rows in ("sun,FALSE\n'light rain',TRUE", "{1 FALSE}\n{0 'light rain'}"):
        assert read(io.StringIO(f"{head}@data\n{rows}")) == expected
    text = f"{head}@attribute n real\n@data\nsun,TRUE,7"
    assert {"layout": "table"} in choices_for(io.StringIO(text), "the column 'n' holds 7")
    assert read(io.StringIO(text), layout="table") == [{"sky=sun", "wind=TRUE", "n=7"}]
    assert read(io.StringIO(text), id_column="n") == [{"sky=sun", "wind"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.arff", "@relation r\n@attribute a {t}\n@data\nt\nt,t", "not valid ARFF.*line 5"),
        ("x.txt", "@ITEM=1=a\n1\n1 b", "line 3 has 'b'"),
        ("x.json", '[["a"],\n["b"', "line 2 is not valid JSON"),
        ("x.jsonl", '["a"]\n["b",\n"c"]', "line 2 is not valid JSON"),
        ("x.json", '["a", "b"]', "row 1 is the string"),
        ("x.json", "[" * 100_000, "nested too deeply"),
        ("x.json", '[[1, "a"], [2, "b"]]', "which layout"),
        ("x.json", '{"a": {"x": 1}, "b": {"y": 1}}', "which keys name the rows"),
        ("x.parquet", "PAR1\x15\0", "not a complete Parquet file"),
        ("x.xlsx", "a,b", "not a complete workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(fimine.InputError, match=message):
        read(tmp_path / name)


TABLES = {
    "long": (
        {"order": [order for order, _ in PAIRS], "item": [item for _, item in PAIRS]},
        {"id_column": "order", "item_column": "item"},
    ),
    "onehot": ({i: [i in basket for basket in BASKETS] for i in ITEMS}, {"layout": "onehot"}),
    "counts": ({i: [2 * (i in basket) for basket in BASKETS] for i in ITEMS}, {"layout": "onehot"}),
    "padded": (
        {f"item {n + 1}": [[*basket, None, None][n] for basket in BASKETS] for n in range(3)},
        {"layout": "basket", "columns": ["item 1", "item 2", "item 3"]},
    ),
    "lists": (
        {"order": list(range(101, 107)), "items": BASKETS},
        {"id_column": "order", "item_column": "items"},
    ),
}
WRITERS = {
    "pandas.csv": lambda table, path: pd.DataFrame(table).to_csv(path),
    "pandas no index.csv": lambda table, path: pd.DataFrame(table).to_csv(path, index=False),
    "pandas.tsv": lambda table, path: pd.DataFrame(table).to_csv(path, sep="\t"),
    "pandas.jsonl": lambda table, path: pd.DataFrame(table).to_json(
        path, orient="records", lines=True
    ),
    **{
        f"pandas {orient}.json": lambda table, path, orient=orient: pd.DataFrame(table).to_json(
            path, orient=orient
        )
        for orient in ("columns", "index", "records", "split", "table")
    },
    "pandas.parquet": lambda table, path: pd.DataFrame(table).rename(index=str).to_parquet(path),
    "pandas.xlsx": lambda table, path: pd.DataFrame(table).to_excel(path),
    "polars.json": lambda table, path: pl.DataFrame(table).write_json(path),
    "polars.ndjson": lambda table, path: pl.DataFrame(table).write_ndjson(path),
    "polars.parquet": lambda table, path: pl.DataFrame(table).write_parquet(path),
    "polars.xlsx": lambda table, path: pl.DataFrame(table).write_excel(path),
    "polars.csv": lambda table, path: (
        pl.DataFrame(table)
        .with_columns(pl.col(pl.List(pl.String)).list.join(",").str.replace(".*", "[$0]"))
        .write_csv(path)
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("shape", TABLES)
def test_a_file_from_pandas_or_polars_is_read_rightly_or_refused(tmp_path, shape, writer):
    (table, options), path = TABLES[shape], tmp_path / writer
    WRITERS[writer](table, path)
    assert read(path, **options) == ROWS
    assert read(io.BytesIO(path.read_bytes()), **options) == ROWS
    try:
        unaided = read(path)
    except fimine.errors.OptionsNeeded:
        return
    assert unaided == ROWS


def test_baskets_that_pandas_has_padded_keep_their_numbers():
    text = pd.DataFrame([[5, 7, 9], [7, 9, None], [9, None, None], [5, 9, None]]).to_csv(
        index=False
    )
    assert "9.0" in text
    path = io.StringIO(text)
    assert {"header": True} in choices_for(path, layout="basket")
    assert read(io.StringIO(text), header=True) == [{5, 7, 9}, {7, 9}, {9}, {5, 9}]


def test_a_workbook_has_titles_and_sheets(tmp_path):
    path = tmp_path / "x.xlsx"
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame(TABLES["long"][0]).to_excel(workbook, sheet_name="May", startrow=3, startcol=1)
        workbook.sheets["May"].write(0, 0, "Sales in May")
        pd.DataFrame(TABLES["padded"][0]).to_excel(
            workbook, sheet_name="June", header=False, index=False
        )
    assert read_after_asking(path, {"sheet": "May"}, **TABLES["long"][1]) == ROWS
    assert read_after_asking(path, {"sheet": "June"}) == ROWS


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda table: pa.table(table).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame,
        pl.LazyFrame,
        lambda table: pl.DataFrame(table).with_columns(pl.col(pl.String).cast(pl.Categorical)),
        pa.table,
        lambda table: pa.concat_tables([pa.table(table)[:2], pa.table(table)[2:]]),
        pa.RecordBatch.from_pydict,
        lambda table: pa.table(table).to_pylist(),
        dict,
    ],
)
@pytest.mark.parametrize("shape", TABLES)
def test_every_sort_of_table_in_memory_is_read_alike(make, shape):
    table, options = TABLES[shape]
    assert read(make(table), **options) == ROWS
    if make is dict:  # Without options, a dict has a basket for each id.
        return
    if shape in ("onehot", "lists"):
        assert read(make(table)) == ROWS
    else:
        assert {"layout": "table"} in choices_for(make(table))


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array, lambda v: pa.chunked_array([v])])
def test_a_column_of_lists_may_have_gaps(make):
    assert read(make([["a", None], [], None, ["b", "a"]])) == [{"a"}, set(), set(), {"a", "b"}]


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("x.parquet", "pyarrow.parquet", "parquet"), ("x.xlsx", "python_calamine", "excel")],
)
def test_a_missing_library_names_its_extra(tmp_path, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).touch()
    with pytest.raises(fimine.InputError, match=f"the extra {extra}"):
        read(tmp_path / name)


def test_a_small_csv_file_imports_no_heavy_library(tmp_path):
    (tmp_path / "x.csv").write_text("order,day,item\n1,1,café\n1,1,tea\n2,1,tea\n", "utf-8")
    code = (
        "import sys, fimine;"
        "fimine.read_transactions(sys.argv[1], id_column=['order', 'day'], item_column='item');"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / "x.csv"], text=True)
    heavy = {"pandas", "pyarrow", "narwhals", "charset_normalizer", "arff"}
    assert "fimine.readers.text.fields" in modules
    assert not heavy & set(modules.split())


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_the_docs_list_each_format_as_the_table_has_it(format):
    name = {TRANSACTIONS: "formats.md", SEQUENCES: "sequences.md"}.get(format.holds, "cliques.md")
    page = (Path(__file__).parents[3] / "docs" / name).read_text("utf-8")
    assert f"\n| `{format.name}` |" in page
    assert all(f"`{suffix}`" in page for suffix in format.suffixes) or name == "cliques.md"
    assert not format.extra or f"`{format.extra}`" in page
    assert callable(format.load())
