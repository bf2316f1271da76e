"""Measure how long users wait for a first result, Ctrl-C and the first compilation.

python benchmarks/latency.py
"""

import os
import shutil
import signal
import subprocess
import sysconfig
import tempfile
import threading
import time
from pathlib import Path

import fimine

REPEATS = 7
FIMIBENCH = str(shutil.which("fimibench", path=sysconfig.get_path("scripts")))
ENDLESS_ROWS = [[item for item in range(90) if item != row] for row in range(90)]


def run(*words: str) -> float:
    start = time.perf_counter()
    subprocess.run(words, capture_output=True, check=True)
    return time.perf_counter() - start


def first_result_and_break() -> tuple[float, float]:
    found = fimine.find_itemsets(ENDLESS_ROWS, 1)
    start = time.perf_counter()
    for _ in found:
        first = time.perf_counter()
        break
    return first - start, time.perf_counter() - first


def ctrl_c() -> float:
    """The seconds from the signal until the caller has the exception and the search has ended."""
    sent = []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(0.2, interrupt).start()
    try:
        fimine.find_itemsets(ENDLESS_ROWS, 1).write(os.devnull)
    except KeyboardInterrupt:
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()
    return time.perf_counter() - sent[0]


def main() -> None:
    Path("tiny.dat").write_text("1 2\n1 3\n")
    tiny = FIMIBENCH, "mine", "tiny.dat", "--support", "1"
    os.environ["FIMINE_CACHE_DIR"] = str(Path("cache").absolute())
    print(f"first `fimibench mine`, with compiling: {run(*tiny):.1f} s")

    first_result_and_break()
    first, leaving = map(max, zip(*(first_result_and_break() for _ in range(REPEATS)), strict=True))
    print(f"first result: {first * 1e3:.0f} ms; leaving the loop: {leaving * 1e3:.0f} ms at worst")
    print(f"Ctrl-C: {max(ctrl_c() for _ in range(REPEATS)) * 1e3:.0f} ms at worst")

    os.environ["FIMINE_CACHE_DIR"] = str(Path("another cache").absolute())
    cold, warm = (run(FIMIBENCH, "run", "quickstart") for _ in range(2))
    print(f"quickstart: {cold:.0f} s with compiling, {warm:.0f} s after that")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
