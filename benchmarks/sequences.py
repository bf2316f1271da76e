"""Time the miner of sequences beside LCM_seq and HTMiner, and against itself.

    python benchmarks/sequences.py DATA_DIR [--repeats N]

A job reads the file, searches and writes text to the null device; HTMiner does not write. Each time
is the least of the repeats. The peers come from the extra `peers`, and get a fresh process for each
job, whose start is not timed.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import fimine
from fimibench.contestants.base import Job
from fimibench.datasets import make_generator
from fimibench.plan import sequence_formats

REAL = [("SIGN", 73), ("SIGN", 37), ("LEVIATHAN", 58), ("BIKE", 15), ("MSNBC", 954)]
GENERATED = {
    "clicks": ({"rows": 20_000, "items": 3000, "length": 15}, 200),
    "words": ({"rows": 30_000, "items": 20_000, "length": 10, "follow": 0.2}, 60),
}
DNA = {"rows": 200, "items": 4, "length": 3000, "exponent": 0, "follow": 0}
PEERS = {"lcmseq": sequence_formats.write_tokens, "htminer": sequence_formats.write_signed}


def ours(path: Path, support: int, threads: int = 1, **options: object) -> tuple[float, int]:
    start = time.perf_counter()
    count = fimine.find_sequences(path, support, threads=threads, **options).write(os.devnull)
    return time.perf_counter() - start, count


def peer(name: str, path: Path, support: int) -> tuple[float, int]:
    adapter = import_module(f"fimibench.contestants.adapters.{name}")
    start = time.perf_counter()
    count = adapter.run(Job(str(path), os.devnull, "all", support, None, 1))["count"]
    return time.perf_counter() - start, count


def in_processes(n: int, function: Callable[..., tuple[float, int]], *arguments: object) -> tuple:
    """Do a job in `n` processes at once, and return the outcome of the slowest."""
    with ProcessPoolExecutor(n, multiprocessing.get_context("fork")) as pool:
        return max(job.result() for job in [pool.submit(function, *arguments) for _ in range(n)])


def second_of_two(path: Path, support: int) -> tuple[float, int]:
    ours(path, support)  # The first job of a forked process copies its pages.
    return ours(path, support)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    def least(function: Callable[..., tuple[float, int]], *values: object, **keys: object) -> tuple:
        return min(function(*values, **keys) for _ in range(arguments.repeats))

    def generated(name: str, **parameters: object) -> Path:
        make_generator("clicks", parameters).write(folder / name)
        return folder / name

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cells = [(next(arguments.data_dir.rglob(f"{name}.txt")), n) for name, n in REAL]
        cells += [(generated(name, **given), n) for name, (given, n) in GENERATED.items()]
        ours(*cells[0])
        print("dataset support patterns | ms: ours, lcmseq, htminer | lead | closed, maximal / all")
        for path, support in cells:
            (own, count), others = least(ours, path, support), []
            for name, write in PEERS.items():
                write(path, folder / name)
                seconds, theirs = least(in_processes, 1, peer, name, folder / name, support)
                others.append(seconds)
                if theirs != count:
                    print(f"{name} finds {theirs} patterns")
            ratios = [least(ours, path, support, task=t)[0] / own for t in ("closed", "maximal")]
            times = " ".join(f"{1e3 * seconds:.1f}" for seconds in (own, *others))
            tasks = " ".join(f"{ratio:.1f}" for ratio in ratios)
            print(f"{path.stem} {support} {count} | {times} | {min(others) / own:.1f} | {tasks}")

        job = cells[0][0], 20
        one, two = least(ours, *job)[0], least(ours, *job, threads=2)[0]
        both = least(in_processes, 2, second_of_two, *job)[0]
        print(f"SIGN 20: two threads gain {one / two:.2f}, two processes {2 * one / both:.2f}")

        for name, (given, support) in GENERATED.items():
            large = generated("large", **given | {"rows": 10 * given["rows"]})
            jobs = (folder / name, support), (large, 10 * support)
            small_s, large_s = (least(ours, *job)[0] for job in jobs)
            print(f"{name}, ten times the sequences: {large_s / small_s:.1f} times the time")

        dna = generated("dna", **DNA)
        for options in ({"max_length": 9}, {"max_gap": 0}, {"max_length": 7, "task": "closed"}):
            seconds, count = least(ours, dna, 20, **options)
            print(f"DNA with {options}: {count} patterns in {1e3 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
