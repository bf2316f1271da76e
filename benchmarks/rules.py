"""Times the search for rules beside pyfim, mlxtend and pandas, on one thread.

    python benchmarks/rules.py DATA_FOLDER [pyfim] [mlxtend] [process]

Each time is the least of three, and both sides must find the same number of rules.
"""

import gc
import lzma
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import fim
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

import fimine

# A file, a support as a count, and a confidence.
PYFIM_CELLS = [
    ("retail.dat", 5, 0.5),
    ("T10I4D100K.dat", 10, 0.8),
    ("mushroom.dat", 730, 0.9),
    ("chess.dat", 1600, 0.95),
    ("groceries.csv", 2, 0.5),
]
MLXTEND_CELLS = [("groceries.csv", 10, 0.5), ("mushroom.dat", 2438, 0.9), ("chess.dat", 2700, 0.95)]
PANDAS_AND_PYFIM = """
import csv, sys, fim, pandas as pd
sales = pd.read_csv(sys.argv[1], usecols=["InvoiceNo", "StockCode", "Quantity"], dtype={"InvoiceNo": str})
sales = sales[sales.Quantity > 0]
baskets = {}
for invoice, code in zip(sales.InvoiceNo.tolist(), sales.StockCode.tolist()):
    baskets.setdefault(invoice, []).append(code)
rules = fim.arules(baskets.values(), supp=0.5, conf=50 - 1e-10, zmin=2, mode="o", report="ascl")
with open(sys.argv[2], "w", newline="") as file:
    csv.writer(file).writerows(rules)
print(len(rules))
"""  # noqa: E501


def compare(title: str, theirs: Callable[[], int], ours: Callable[[], int]) -> float:
    """Print a row of the table, and return how many times as fast we are."""
    ours()  # This compiles the code, if necessary.
    times: dict[Callable[[], int], list[float]] = {theirs: [], ours: []}
    counts = set()
    for function in [theirs, ours] * 3:
        start = time.perf_counter()
        counts.add(function())
        times[function].append(time.perf_counter() - start)
    (count,) = counts
    slow, fast = min(times[theirs]), min(times[ours])
    print(f"| {title} | {count:,} | {slow:.3f} s | {fast:.3f} s | {slow / fast:.1f} |", flush=True)
    return slow / fast


def find_file(folder: Path, name: str) -> Path:
    return next(folder.rglob(name))


def read_rows(folder: Path, name: str) -> list[list[Any]]:
    data = fimine.read_transactions(find_file(folder, name))
    return [[data.names[item] for item in row] for row in data.to_python()]


def with_pyfim(rows: list[list[Any]], support: int, confidence: float, writes: bool) -> int:
    """pyfim cannot write rules, so its time for listing them stands against ours for writing."""
    report = "ac" if writes else "#"
    found = fim.arules(rows, -support, 100 * confidence - 1e-10, 2, report=report, mode="o")
    return len(found) if writes else int(sum(dict(found).values()))


def with_fimine(rows: list[list[Any]], support: int, confidence: float, writes: bool) -> int:
    rules = fimine.find_rules(rows, support, confidence, max_consequent_length=1, threads=1)
    return rules.write(os.devnull) if writes else rules.count()


def against_pyfim(folder: Path) -> None:
    ratios = []
    for name, support, confidence in PYFIM_CELLS:
        rows = read_rows(folder, name)
        for writes in (False, True):
            title = f"{name}, {support}, {confidence}, {'written' if writes else 'counted'}"
            calls = (
                partial(f, rows, support, confidence, writes) for f in (with_pyfim, with_fimine)
            )
            ratios.append(compare(title, *calls))
    print(f"geometric mean {geometric_mean(ratios):.1f}")


def frame_by_mlxtend(onehot: pd.DataFrame, support: int, confidence: float) -> int:
    itemsets = fpgrowth(onehot, (support - 0.5) / len(onehot), use_colnames=True)
    return len(association_rules(itemsets, min_threshold=confidence - 1e-12))


def frame_by_fimine(onehot: pd.DataFrame, support: int, confidence: float) -> int:
    return len(fimine.find_rules(onehot, support, confidence, threads=1).to_frame())


def against_mlxtend(folder: Path) -> None:
    for name, support, confidence in MLXTEND_CELLS:
        encoder = TransactionEncoder()
        matrix = encoder.fit_transform(read_rows(folder, name))
        onehot = pd.DataFrame(matrix, columns=list(map(str, encoder.columns_)))
        calls = (
            partial(f, onehot, support, confidence) for f in (frame_by_mlxtend, frame_by_fimine)
        )
        compare(f"{name}, {support}, {confidence}", *calls)


def as_processes(folder: Path) -> None:
    def count_of(*command: Any) -> int:
        return int(subprocess.run(command, capture_output=True, check=True).stdout)

    with tempfile.TemporaryDirectory() as scratch:
        sales, output = Path(scratch, "sales.csv"), Path(scratch, "rules.csv")
        sales.write_bytes(lzma.decompress(find_file(folder, "onlineretail.csv.xz").read_bytes()))
        options = (
            "-s 0.5% -c 0.5 --max-consequent-length 1 --layout long --id-column InvoiceNo "
            "--item-column StockCode --quantity-column Quantity --threads 1 --count"
        )
        ours = Path(sys.executable).with_name("fimibench"), "rules", sales, *options.split()
        compare(
            "Online Retail",
            partial(count_of, sys.executable, "-c", PANDAS_AND_PYFIM, sales, output),
            partial(count_of, *ours, "-o", output),
        )


if __name__ == "__main__":
    gc.disable()  # The collector would slow pyfim, which makes millions of tuples.
    parts = {"pyfim": against_pyfim, "mlxtend": against_mlxtend, "process": as_processes}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
