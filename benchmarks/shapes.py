"""Look for shapes of data on which another itemset miner comes close to `lcm`. Linux only.

    python benchmarks/shapes.py RIVALS.toml [PATTERN] [--seed N] [--folder DIR]

The shapes vary the rows, the items, the length of a row, the skew and the duplication over orders
of magnitude. Each is mined for each task, on one thread, and the results are written to the null
device. `timing.py` describes RIVALS.toml.
"""

import argparse
import json
import math
import re
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from timing import Cell, Rivals, fastest_rival, load_code, time_forked

import fimine
from fimibench.datasets import make_generator
from fimibench.datasets.generators.base import Block, as_sets
from fimine.data.transactions import ranges

TASKS = ("all", "closed", "maximal")
ENOUGH_CLOSED = 300_000  # a shape's support is about the lowest with at most this many closed sets
ENOUGH_FREQUENT = 30_000_000  # the task `all` gets a higher support if it has more results
REPEATS = 2
FAR_BEHIND = 2  # a rival is stopped when it has taken this many times as long as `lcm`
SHORT_TIME = 0.1  # seconds; a rival is never stopped sooner


def generated(name: str, seed: int, **parameters: float) -> Block:
    blocks = make_generator(name, parameters).blocks(np.random.default_rng(seed))
    return Block(*map(np.concatenate, zip(*blocks, strict=True)))


def repeated_rows(copies: int, seed: int) -> Block:
    """Zipf rows, each of which occurs `copies` times, in random order."""
    items, lengths = generated("zipf", seed, rows=200_000 // copies, items=10_000)
    rows = np.random.default_rng(seed).permutation(len(lengths) * copies) % len(lengths)
    ends = np.cumsum(lengths)[rows]
    return Block(items[ranges(ends - lengths[rows], ends)], lengths[rows])


def repeated_items(copies: int, seed: int) -> Block:
    """Zipf rows, in which each item is replaced by `copies` items that always occur together."""
    items, lengths = generated("zipf", seed, rows=100_000 // copies, items=10_000)
    return Block((items[:, None] + 10_000 * np.arange(copies)).ravel(), lengths * copies)


def own_items(rows: int, seed: int) -> Block:
    """Each row has five items of its own, and one of ten common ones."""
    common = np.random.default_rng(seed).integers(10, size=(rows, 1))
    own = 10 + np.arange(5 * rows).reshape(rows, 5)
    return Block(np.hstack([common, own]).ravel(), np.full(rows, 6))


def rare_items(rows: int, seed: int) -> Block:
    """Each row has four items, out of as many items as there are rows."""
    return as_sets(np.full(rows, 4), np.random.default_rng(seed).integers(rows, size=4 * rows))


def blocks(n_blocks: int, n_items: int, seed: int) -> Block:
    """Blocks of items, each of which makes up three rows, and one row of one item."""
    items = np.random.default_rng(seed).permutation(n_blocks * n_items)
    return Block(np.append(np.tile(items, 3), 0), np.append(np.full(3 * n_blocks, n_items), 1))


def staircase(rows: int, seed: int) -> Block:
    """Each row has one item more than the row before."""
    lengths = np.arange(1, rows + 1)
    return Block(
        np.random.default_rng(seed).permutation(rows)[ranges(0 * lengths, lengths)], lengths
    )


def zipf(**parameters: float) -> Callable[[int], Block]:
    return partial(generated, "zipf", **{"rows": 100_000, "items": 10_000} | parameters)


def noise(rows: int, items: int, density: float) -> Callable[[int], Block]:
    return partial(generated, "independent", rows=rows, items=items, density=density)


SHAPES: dict[str, Callable[[int], Block]] = {
    **{f"Zipf, {n} rows": zipf(rows=n) for n in (1000, 10_000, 100_000, 1_000_000)},
    **{f"Zipf, {n} items": zipf(items=n) for n in (30, 300, 1_000_000)},
    **{f"Zipf, length {n}": zipf(length=n, rows=10**6 // n) for n in (2, 40, 200, 2000)},
    **{f"Zipf, exponent {x}": zipf(exponent=x) for x in (0, 0.6, 1.5)},
    "Zipf, a few long rows": zipf(long_rows=50),
    **{f"rows repeated {n} times": partial(repeated_rows, n) for n in (10, 1000)},
    **{f"items repeated {n} times": partial(repeated_items, n) for n in (3, 100)},
    "Quest, length 40": partial(generated, "quest", rows=50_000, length=40, pattern_length=10),
    "table, 70 columns": partial(generated, "table", rows=30_000, columns=70, items=2000),
    "noise, 100000 by 200": noise(100_000, 200, 0.1),
    "noise, 3000 by 3000": noise(3000, 3000, 0.03),
    "noise, 100 by 10000": noise(100, 10_000, 0.1),
    "noise, 12 by 20000": noise(12, 20_000, 0.5),
    **{f"own items, {n} rows": partial(own_items, n) for n in (100_000, 200_000)},
    **{f"rare items, {n} rows": partial(rare_items, n) for n in (100_000, 1_000_000)},
    "1 block of 100000 items": partial(blocks, 1, 100_000),
    "100 blocks of 1000 items": partial(blocks, 100, 1000),
    "staircase": partial(staircase, 1500),
}


def has_at_most(data: fimine.Transactions, task: str, limit: int, support: int) -> bool:
    """Whether a search has at most `limit` results. It is stopped as soon as it has more."""
    with closing(fimine.find_itemsets(data, support, task, threads=1).batches()) as batches:
        for batch in batches:
            # A long result counts as several, since it takes as long to write.
            limit -= max(len(batch.ends), len(batch.items) // 30)
            if limit < 0:
                return False
    return True


def lowest_support(is_feasible: Callable[[int], bool], low: int, high: int) -> int:
    """The lowest feasible support from `low` to `high`, to within a tenth."""
    if is_feasible(low):
        return low
    while high > max(low + 1, 1.1 * low):
        middle = max(low + 1, int(math.sqrt(low * high)))
        low, high = (low, middle) if is_feasible(middle) else (middle, high)
    return high


def write_shape(shape: str, seed: int, path: Path) -> None:
    """Write a shape's file, and beside it the support for each task."""
    items, lengths = SHAPES[shape](seed)
    ids = np.unique(items, return_inverse=True)[1]
    names = range(1, ids.max() + 2)  # some programs fail on an item 0
    data = fimine.Transactions(np.append(0, np.cumsum(lengths)), ids, names)
    data.write(path)
    has_few = partial(has_at_most, data)
    closed = lowest_support(partial(has_few, "closed", ENOUGH_CLOSED), 1, data.n_rows + 1)
    frequent = lowest_support(partial(has_few, "all", ENOUGH_FREQUENT), closed, data.n_rows + 1)
    path.with_suffix(".json").write_text(json.dumps([frequent, closed, closed]))


def prepare(shape: str, seed: int, folder: Path) -> list[Cell]:
    """A shape's cells. Its file is made in another process, unless `folder` already has it."""
    path = folder / (re.sub(r"\W+", "_", shape) + f"_{seed}.dat")
    if not path.with_suffix(".json").exists():
        time_forked(partial(write_shape, shape, seed, path))
    supports = json.loads(path.with_suffix(".json").read_text())
    return [Cell(shape, path, *setting) for setting in zip(TASKS, supports, strict=True)]


def compare(cell: Cell, rivals: Rivals) -> tuple[float, str]:
    """The time of the fastest rival over ours, and a line that describes the cell."""
    ours = min(time_forked(cell.mine) for _ in range(REPEATS))
    name, theirs = fastest_rival(rivals, cell, max(FAR_BEHIND * ours, SHORT_TIME))
    times = f"lcm {1000 * ours:.0f} ms | {name or 'every rival over'} {1000 * theirs:.0f} ms"
    return theirs / ours, f"{cell} | {times} | lead {theirs / ours:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rivals", type=Path, help="a TOML file with the rivals' commands")
    parser.add_argument("pattern", nargs="?", default="", help="only shapes whose names match")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="keep the data here for the next run")
    options = parser.parse_args()
    rivals, leads = tomllib.loads(options.rivals.read_text()), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        load_code(folder)
        for shape in filter(re.compile(options.pattern).search, SHAPES):
            for cell in prepare(shape, options.seed, folder):
                leads.append(compare(cell, rivals))
                print(leads[-1][1], flush=True)
    print("\nThe least leads:", *(line for _, line in sorted(leads)[:10]), sep="\n")


if __name__ == "__main__":
    main()
