"""Measure the lead of `lcm` over the fastest other program on the FIMI files. Linux only.

    python benchmarks/leads.py RIVALS.toml DATA_DIR

`timing.py` describes RIVALS.toml. Number the items of the files in DATA_DIR from 1, because some
programs fail on an item 0.
"""

import shlex
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path
from statistics import geometric_mean

from timing import Cell, Rivals, fastest_rival, load_code, time_command, time_forked

REPEATS = 3
TIME_LIMIT = 10  # seconds
TASKS = ("all", "closed", "maximal")
SUPPORTS = {
    "chess": (959, 959, 640),
    "connect": (37_157, 10_134, 6756),
    "mushroom": (82, 2, 2),
    "retail": (4, 3, 3),
    "T10I4D100K": (2, 3, 3),
}


def measure(cell: Cell, rivals: Rivals) -> tuple[float, float]:
    """Print a cell's times, and return the lead of the job and that of the whole process."""
    name, _ = fastest_rival(rivals, cell, TIME_LIMIT)
    if name is None:
        sys.exit(f"no rival finished {cell}")
    program = shlex.quote(str(Path(sysconfig.get_path("scripts"), f"fim_{cell.task}")))
    commands = rivals[name][cell.task], f"{program} {{input}} {{support}} /dev/null"
    rounds = [
        (*(time_command(command, cell, TIME_LIMIT) for command in commands), time_forked(cell.mine))
        for _ in range(REPEATS)
    ]
    theirs, process, job = (1000 * min(times) for times in zip(*rounds, strict=True))
    print(f"{cell} | {name} | {theirs:.0f} | {job:.0f} | {theirs / job:.1f}", end=" | ")
    print(f"{process:.0f} | {theirs / process:.1f}", flush=True)
    return theirs / job, theirs / process


def main(rivals: Rivals, data_dir: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        load_code(Path(scratch))
    print("data | task | support | fastest rival | its ms | job, ms | lead | process, ms | lead")
    leads = [
        measure(Cell(name, data_dir / f"{name}.dat", task, support), rivals)
        for name, supports in SUPPORTS.items()
        for task, support in zip(TASKS, supports, strict=True)
    ]
    job, process = map(geometric_mean, zip(*leads, strict=True))
    print(f"geometric mean of the leads: {job:.1f} for the job, {process:.1f} for the process")


if __name__ == "__main__":
    main(tomllib.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]))
