"""Time planning, resuming and loading a run of 100,000 measurements, each in a new process.

python benchmarks/large_runs.py
"""

import json
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from fimibench import store

FIMIBENCH = [sys.executable, "-c", "from fimibench.cli import main; main()"]
DATASETS, TASKS = [f"d{n}" for n in range(50)], ["closed", "maximal"]
SUPPORTS, MINERS, REPEATS = range(1, 21), [f"m{n}" for n in range(10)], 5
FIELDS = ("dataset", "task", "support", "miner", "repeat")


def write_config(folder: Path, datasets: list[str], repeats: int) -> Path:
    config = {
        "datasets": [{"name": name, "path": "d.dat", "supports": [*SUPPORTS]} for name in datasets],
        "tasks": TASKS,
        "miners": [{"miner": "lcm", "label": label} for label in MINERS],
        "repeats": repeats,
    }
    (folder / "c.yaml").write_text(json.dumps(config))
    return folder / "c.yaml"


def seconds(argv: list[str | Path], until: str | None = None) -> float:
    """How long a command takes to end, or to print a line that starts with `until`."""
    start = time.perf_counter()
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        assert run.stdout
        reached = any(until and line.startswith(until) for line in run.stdout)
        taken = time.perf_counter() - start
        if reached:
            run.terminate()
    assert reached if until else run.returncode == 0
    return taken


def fill(out: Path) -> None:
    """Fill the run folder with copies of its first row, one for every planned measurement."""
    run = store.read_run(out)
    template = run.rows[0]
    run.rows[:] = [
        template.model_copy(update=dict(zip(FIELDS, values, strict=True)))
        for values in product(DATASETS, TASKS, SUPPORTS, MINERS, range(1, REPEATS + 1))
    ]
    store.replace_lines(run)
    print(f"{len(run.rows):,} measurements")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "d.dat").write_text("1 2 3\n1 2\n2 3\n" * 10)
        run = [*FIMIBENCH, "run", write_config(folder, DATASETS, REPEATS), "--out", folder / "run"]
        seconds(run, until="[")
        fill(folder / "run")
        print(f"planning: {seconds([*run, '--dry-run']):.1f} s")
        load = f"import fimibench; fimibench.load({str(folder / 'run')!r})"
        print(f"loading: {seconds([sys.executable, '-c', load]):.1f} s")
        write_config(folder, [*DATASETS, "new"], REPEATS)
        print(f"resuming, until the first new row: {seconds(run, until='['):.1f} s")
