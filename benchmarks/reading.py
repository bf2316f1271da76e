"""Time the reading of FIMI files on one thread, beside `LC_ALL=C wc -w` on the same files.

python benchmarks/reading.py FILE...
"""

import os
import subprocess
import sys
import timeit
from functools import partial
from pathlib import Path

import fimine

REPEATS = 50


def count_words(path: str) -> None:
    plain = os.environ | {"LC_ALL": "C"}
    subprocess.run(["wc", "-w", path], env=plain, stdout=subprocess.DEVNULL, check=True)


def best_time(action: partial[object]) -> float:
    return min(timeit.repeat(action, number=1, repeat=REPEATS))


if __name__ == "__main__":
    start_up = best_time(partial(count_words, os.devnull))
    print("file | MB | fimine, ms | wc without its start-up, ms | ratio")
    for path in sys.argv[1:]:
        ours = best_time(partial(fimine.read_transactions, path, threads=1))
        theirs = best_time(partial(count_words, path)) - start_up
        print(f"{Path(path).name} | {Path(path).stat().st_size / 1e6:.1f}", end=" | ")
        print(f"{ours * 1e3:.1f} | {theirs * 1e3:.1f} | {ours / theirs:.2f}")
