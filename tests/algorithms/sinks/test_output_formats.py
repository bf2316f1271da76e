"""TSV and Parquet for every kind, and the choice of a format by the name of the file."""

import csv
import gzip
import io
import json
import sys

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import fimine
from fimibench.cli import main

AWKWARD = ["=1+1", "whole milk", "a\tb", '12" pizza', "two\nlines", "007", "é\\", '\\"']
ROWS = [[1, 2, 3], [1, 2], [2, 3], [2]]
SEARCHES = {
    "itemsets": lambda: fimine.find_itemsets(ROWS, 1),
    "awkward names": lambda: fimine.find_itemsets([AWKWARD, AWKWARD[:3]], 1),
    "top": lambda: fimine.find_itemsets(ROWS, top=3),
    "nothing": lambda: fimine.find_itemsets(ROWS, 4, min_length=2),
    "cliques": lambda: fimine.find_cliques([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]),
    "bicliques": lambda: fimine.find_bicliques([(1, "tea"), (1, "jam"), (2, "tea"), (3, "bun")]),
}


def records_of(found):
    found.write(stream := io.StringIO(), "jsonl")
    return sorted(map(json.loads, stream.getvalue().splitlines()), key=str)


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_parquet_has_the_results_with_sets_as_lists(search, tmp_path):
    found, path = search(), tmp_path / "out.parquet"
    assert found.write(path) == found.count()
    for records in (pq.read_table(path).to_pylist(), pl.read_parquet(path).to_dicts()):
        assert sorted(records, key=str) == records_of(found)


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_tsv_reads_back_however_it_is_split(search, tmp_path):
    found, path = search(), tmp_path / "out.tsv"
    assert found.write(path) == found.count()
    lines = path.read_text().splitlines()
    for records in (
        csv.DictReader(lines, delimiter="\t"),
        csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE),
        pd.read_csv(path, sep="\t", dtype=str).to_dict("records"),
        pl.read_csv(path, separator="\t", infer_schema=False).to_dicts(),
    ):
        parsed = [{key: json.loads(text) for key, text in row.items()} for row in records]
        assert sorted(parsed, key=str) == records_of(found)


def test_parquet_is_written_in_row_groups_while_the_search_runs(tmp_path, monkeypatch):
    monkeypatch.setattr("fimine.sinks.parquet._ROW_GROUP_BYTES", 1 << 19)
    fimine.find_itemsets([range(16)], 1, threads=2).write(path := tmp_path / "out.parquet")
    assert pq.ParquetFile(path).num_row_groups > 3
    assert len(set(map(tuple, pq.read_table(path)["itemsets"].to_pylist()))) == 2**16 - 1


def test_names_that_are_not_all_small_integers_are_text_in_parquet(tmp_path):
    fimine.find_itemsets([[1, 10**30]], 1, "closed").write(path := tmp_path / "out.parquet")
    assert pq.read_table(path)["itemsets"].to_pylist() == [["1", str(10**30)]]


def test_parquet_is_refused_where_only_text_can_go():
    with pytest.raises(fimine.InputError, match="Parquet is not text"):
        fimine.find_itemsets(ROWS, 1).write(io.StringIO(), "parquet")


def test_without_pyarrow_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "fimine.sinks.parquet", raising=False)
    with pytest.raises(fimine.InputError, match="the extra parquet"):
        fimine.find_itemsets(ROWS, 1).write(tmp_path / "out.parquet")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("command", [["mine", "-s", "1"], ["cliques"]])
@pytest.mark.parametrize("name", ["out.xlsx", "OUT.XLS", "out.json", "out.json.gz", "out.csv.zst"])
def test_a_suffix_of_a_format_that_is_not_written_is_an_error(command, name, tmp_path):
    (tmp_path / "in.txt").write_text("1 2\n2 3\n")
    (output := tmp_path / name).write_text("kept")
    result = CliRunner().invoke(main, [*command, str(tmp_path / "in.txt"), "-o", str(output)])
    assert (result.exit_code, output.read_text()) == (2, "kept")
    assert "end the name in .csv" in result.stderr


def test_other_suffixes_get_fimi_text_and_a_named_format_overrules_any(tmp_path):
    found = fimine.find_itemsets(ROWS, 4)
    for name, format in [("out", None), ("out.0.5", None), ("out.dat", None), ("o.json", "fimi")]:
        found.write(tmp_path / name, format)
        assert (tmp_path / name).read_text() == "2 (4)\n"
    found.write(path := tmp_path / "out.TSV.gz")
    assert gzip.decompress(path.read_bytes()) == b"itemsets\tcount\tsupport\n[2]\t4\t1.0\n"
