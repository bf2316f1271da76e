"""Measure the gain from a second thread, beside that from two independent processes. Linux only.

python benchmarks/threads.py [DATA_DIR]
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import time_forked

import fimine
from fimibench.datasets import get_entry, locate, make_generator

REPEATS = 3
ZIPF = ("zipf", {"rows": 1_000_000, "seed": 21})
TABLE = ("table", {"rows": 300_000, "columns": 34, "items": 470, "correlation": 0.4, "seed": 22})
# Data, task and support. The last two are small.
CELLS = [
    ("chess", "all", 700),
    ("chess", "maximal", 320),
    ("connect", "closed", 4000),
    ("BMS-WebView-1", "all", 33),
    ("retail", "closed", 2),
    ("T10I4D100K", "all", 2),
    ("T10I4D100K", "closed", 3),
    (ZIPF, "all", 100),
    (ZIPF, "closed", 1000),
    (TABLE, "closed", 25_000),
    (("gnp", {"n": 400, "p": 0.5}), "maximal", None),
    (("moon_moser", {"n": 51}), "maximal", None),
    (("ring", {"n": 10_000, "distance": 100}), "maximal", None),
    (("ring", {"n": 1_000_000, "distance": 10}), "maximal", None),
    ("chess", "all", 2000),
    ("mushroom", "closed", 100),
]


def job(path: Path, task: str, support: int | None, threads: int) -> None:
    if support is None:
        fimine.find_cliques(path, task, threads=threads).write(os.devnull)
    else:
        fimine.find_itemsets(path, support, task, threads=threads).write(os.devnull)


def main(scratch: Path, data_dir: Path | None) -> None:
    scratch.write_text("1 2\n")
    job(scratch, "all", 1, 2)
    job(scratch, "maximal", None, 2)
    print("data | task | support | one thread, s | gain of two threads | of two processes | share")
    for data, task, support in CELLS:
        if isinstance(data, str):
            name, path = data, locate(get_entry(data), data_dir)
            if path is None:
                continue
        else:
            name, path = make_generator(*data).label(), scratch
            time_forked(partial(make_generator(*data).write, path))
        single, double = (partial(job, path, task, support, threads) for threads in (1, 2))
        rounds = [
            (time_forked(single), time_forked(double), time_forked(single, single))
            for _ in range(REPEATS)
        ]
        alone, threaded, paired = map(min, zip(*rounds, strict=True))
        gain, possible = alone / threaded, 2 * alone / paired
        print(f"{name} | {task} | {support or ''} | {alone:.3f} | {gain:.2f}", end=" | ")
        print(f"{possible:.2f} | {gain / possible:.0%}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "data.txt"), Path(sys.argv[1]) if sys.argv[1:] else None)
