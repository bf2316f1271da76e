"""Time the reading of transactions in each format, beside the library that parses that format.

    python benchmarks/formats.py FOLDER [NAME...]

Each file has a million lines. It is written to FOLDER unless it is there already. If FOLDER has
`onlineretail.csv`, that is timed too. A figure is the faster of two runs, in which the two
readers take turns. fimine uses one thread.
"""

import json
import logging
import sys
from functools import cache, partial
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet
import python_calamine
from own_data import time_in_turns

import fimine

LINES = 1_000_000
NAMES = [f"product no. {number}" for number in range(5000)]
LONG = {"id_column": "order", "item_column": "item"}


@cache
def baskets():
    """Baskets of one to eight item numbers, whose popularity follows Zipf's law."""
    rng = np.random.default_rng(1)
    items = (len(NAMES) ** rng.random((LINES, 8))).astype(int).tolist()
    return [row[:length] for row, length in zip(items, rng.integers(1, 9, LINES), strict=True)]


def named():
    return [[NAMES[item] for item in basket] for basket in baskets()]


def orders():
    pairs = [(n, NAMES[item]) for n, row in enumerate(baskets()[: LINES // 4]) for item in row]
    return pl.DataFrame(pairs[:LINES], ["order", "item"], orient="row")


def write_lines(path, lines, above=()):
    path.write_text("\n".join([*above, *lines]) + "\n")


def write_arff(path, is_sparse):
    def line(basket):
        items = sorted({item % 12 for item in basket})
        if is_sparse:
            return "{" + ",".join(f"{item} t" for item in items) + "}"
        return ",".join("t" if item in items else "f" for item in range(12))

    above = ["@relation r", *(f"@attribute a{n} {{f,t}}" for n in range(12)), "@data"]
    write_lines(path, map(line, baskets()), above)


def load_arff(path, form):
    return arff.loads(path.read_text(), return_type=form)


def load_lines(path):
    with path.open() as lines:
        return list(map(json.loads, lines))


def load_sheet(path):
    return python_calamine.load_workbook(path).get_sheet_by_index(0).to_python()


def load_ragged(path, **options):
    return pd.read_csv(path, names=range(8), **options)


# For each file: how it is written, how its library reads it, and our options.
FILES = {
    "onlineretail.csv": (
        None,
        pd.read_csv,
        {"id_column": "InvoiceNo", "item_column": "Description"},
    ),
    "baskets.spmf": (
        lambda path: write_lines(
            path,
            (" ".join(map(str, basket)) for basket in baskets()),
            (f"@ITEM={number}={name}" for number, name in enumerate(NAMES)),
        ),
        partial(load_ragged, sep=" ", comment="@"),
        {},
    ),
    "baskets.basket": (
        lambda path: write_lines(path, (",".join(f"{i}={len(i)}" for i in b) for b in named())),
        load_ragged,
        {},
    ),
    "dense.arff": (partial(write_arff, is_sparse=False), partial(load_arff, form=arff.DENSE), {}),
    "sparse.arff": (partial(write_arff, is_sparse=True), partial(load_arff, form=arff.LOD), {}),
    "baskets.json": (
        lambda path: path.write_text(json.dumps(named())),
        lambda path: json.loads(path.read_text()),
        {},
    ),
    "long.json": (
        lambda path: orders().write_json(path),
        lambda p: json.loads(p.read_text()),
        LONG,
    ),
    "baskets.jsonl": (lambda path: write_lines(path, map(json.dumps, named())), load_lines, {}),
    "long.jsonl": (lambda path: orders().write_ndjson(path), load_lines, LONG),
    "long.parquet": (
        lambda path: orders().write_parquet(path),
        partial(pyarrow.parquet.read_table, use_threads=False),
        LONG,
    ),
    "baskets.parquet": (
        lambda path: pl.DataFrame({"items": named()}).write_parquet(path),
        partial(pyarrow.parquet.read_table, use_threads=False),
        {},
    ),
    "long.xlsx": (lambda path: orders().write_excel(path), load_sheet, LONG),
}


def main(folder, *names):
    logging.disable()
    print("| file | its library | fimine | times as long |")
    for name in names or FILES:
        path, (write, load, options) = Path(folder, name), FILES[name]
        if write and not path.exists():
            write(path)
        if path.exists():
            read = partial(fimine.read_transactions, path, threads=1, **options)
            (theirs, ours), _ = time_in_turns(partial(load, path), read, repeats=2)
            print(f"| {name} | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
