"""What the benchmarks share: timing our jobs in fresh processes, and timing other programs.

Other programs are described in a TOML file. It has a table for each program, with its command for
each task that it can do:

    [lcm5]
    all = "lcm Ff {input} {support} /dev/null"
    closed = "lcm Cf {input} {support} /dev/null"
"""

import math
import multiprocessing
import os
import shlex
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import fimine

Rivals = dict[str, dict[str, str]]


class Cell(NamedTuple):
    name: str
    path: Path
    task: str
    support: int

    def __str__(self) -> str:
        return f"{self.name} | {self.task} | {self.support}"

    def mine(self) -> None:
        """FIMI's job, on one thread: read, search, and write every result to the null device."""
        fimine.find_itemsets(self.path, self.support, self.task, threads=1).write(os.devnull)


def time_forked(*jobs: Callable[[], None]) -> float:
    """The mean time of jobs that run side by side, each in a process of its own.

    As in the harness, the process that forks should have loaded the compiled code on tiny data.
    """
    context = multiprocessing.get_context("fork")
    times = context.SimpleQueue()

    def timed(action: Callable[[], None]) -> None:
        start = time.perf_counter()
        action()
        times.put(time.perf_counter() - start)

    processes = [context.Process(target=timed, args=[action]) for action in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
        if process.exitcode:
            raise RuntimeError("a job failed")
    return sum(times.get() for _ in jobs) / len(jobs)


def load_code(folder: Path) -> None:
    """Load the compiled code by mining a tiny file in `folder`."""
    (tiny := folder / "tiny.dat").write_text("1 2\n1\n2\n")
    Cell("tiny", tiny, "all", 1).mine()


def time_command(command: str, cell: Cell, limit: float) -> float:
    """The seconds that a program takes, or infinity if it fails or exceeds the limit."""
    words = [word.format(input=cell.path, support=cell.support) for word in shlex.split(command)]
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        timer = threading.Timer(limit, process.kill)
        timer.start()
        status = process.wait()
        timer.cancel()
    return math.inf if status else time.perf_counter() - start


def fastest_rival(rivals: Rivals, cell: Cell, limit: float) -> tuple[str | None, float]:
    """The fastest program and its seconds, or None and `limit` if none ends within that time."""
    fastest = None
    for name, commands in rivals.items():
        if (
            cell.task in commands
            and (taken := time_command(commands[cell.task], cell, limit)) < limit
        ):
            fastest, limit = name, taken
    return fastest, limit
