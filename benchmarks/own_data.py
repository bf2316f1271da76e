"""Time the library on data as users have it, beside the tools that they use.

    python benchmarks/own_data.py frames DATA_DIR [FILE...]   frame to frame, beside mlxtend
    python benchmarks/own_data.py long                        a CSV file, beside pandas.read_csv

Each figure is the fastest of three runs, in which the tools take turns. It includes a garbage
collection of the youngest generation after the run.
"""

import gc
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import fimine

REPEATS = 3
SUPPORTS = {"groceries.csv": 0.0003, "mushroom.dat": 0.1, "chess.dat": 0.6, "retail.dat": 0.002}
LINES = 10_000_000


def time_in_turns(*calls, repeats=REPEATS):
    """Return each call's shortest time, and its last result."""
    times, results = [[] for _ in calls], [None] * len(calls)
    for _ in range(repeats):
        for index, call in enumerate(calls):
            results[index] = None
            gc.collect()
            start = time.perf_counter()
            results[index] = call()
            gc.collect(0)
            times[index].append(time.perf_counter() - start)
            gc.freeze()  # one contestant's result must not burden the other's collections
    return [min(taken) for taken in times], results


def one_hot(path):
    """The frame that mlxtend's TransactionEncoder would produce."""
    data = fimine.read_transactions(path)
    matrix = np.zeros((data.n_rows, data.n_items), bool)
    matrix[np.repeat(np.arange(data.n_rows), np.diff(data.offsets)), data.items] = True
    return pd.DataFrame(matrix, columns=[str(name) for name in data.names])


def our_frame(frame, support):
    return fimine.find_itemsets(frame, support, threads=1).to_frame()


def frames(folder, *names):
    from mlxtend.frequent_patterns import fpgrowth

    our_frame(pd.DataFrame({"a": [True]}), 1)
    ratios = []
    print("| data | support | itemsets | mlxtend | fimine | ratio |")
    for name in names or SUPPORTS:
        frame, support = one_hot(next(Path(folder).rglob(name))), SUPPORTS[name]
        (theirs, ours), results = time_in_turns(
            partial(fpgrowth, frame, support, use_colnames=True), partial(our_frame, frame, support)
        )
        expected, found = (dict(zip(r.itemsets, r.support.round(9), strict=True)) for r in results)
        assert found == expected
        ratios.append(theirs / ours)
        print(
            f"| {Path(name).stem} | {support:.2%} | {len(found):,} | {theirs:.2f} s "
            f"| {ours:.3f} s | {ratios[-1]:.1f} |",
            flush=True,
        )
    print(f"geometric mean: {statistics.geometric_mean(ratios):.1f}")


def long():
    """A million orders of 50,000 products, whose popularity follows Zipf's law."""
    rng = np.random.default_rng(1)
    orders = rng.integers(10**6, 2 * 10**6, LINES)
    products = (50_000 ** rng.random(LINES)).astype(int)
    names = np.array([f"product no. {number}" for number in range(50_001)], object)
    words = np.array([str(number) for number in range(2 * 10**6)], object)
    shapes = {
        "named items, by order": (np.sort(orders), names),
        "named items, shuffled": (orders, names),
        "numbered items, by order": (np.sort(orders), words),
        "numbered items, shuffled": (orders, words),
    }
    print("| lines | pandas.read_csv | fimine | ratio | on one thread | ratio |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "orders.csv")
        for shape, (ids, items) in shapes.items():
            lines = map(",".join, zip(words[ids].tolist(), items[products].tolist(), strict=True))
            path.write_text("order,item\n" + "\n".join(lines) + "\n")
            read = partial(fimine.read_transactions, path, "long")
            (theirs, *ours), (table, data, _) = time_in_turns(
                partial(pd.read_csv, path), read, partial(read, threads=1)
            )
            assert data.n_rows == table["order"].nunique()
            figures = (f"{taken:.2f} s | {taken / theirs:.2f}" for taken in ours)
            print(f"| {shape} | {theirs:.2f} s | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    {"frames": frames, "long": long}[sys.argv[1]](*sys.argv[2:])
