"""Compare the harness's measurements with known values, and time its overhead. Linux only.

python benchmarks/measuring_accuracy.py

It needs the catalog's datasets chess, connect, retail and T10I4D100K.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import yaml

from fimibench.store import Row, read_run

REPEATS = 5
MANY = 1000
BALLAST_MB = 500

FUNCTIONS = """
import time

def spin(seconds):
    def mine(*_):
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            pass
        return []
    return mine

def fill(megabytes, seconds):
    def mine(*_):
        block = b"x" * (megabytes << 20)
        time.sleep(seconds)
        del block
        time.sleep(0.05)
        return []
    return mine

spin_10ms, spin_500ms = spin(0.01), spin(0.5)
fill_25, fill_400, spike = fill(25, 0.1), fill(400, 0.1), fill(50, 0.02)
"""
# This program records its own peak memory, which serves as the true value.
FILLER = """
import sys, time
block = b"x" * (int(sys.argv[1]) << 20)
time.sleep(0.2)
mark = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
open(sys.argv[2], "w").write(mark)
"""
# A small program does the same, with only the shell's own commands.
SMALL = 'while read -r key kb _; do [ "$key" != VmHWM: ] || echo "$kb" > d; done < /proc/$$/status'
FILL = f"{shlex.quote(sys.executable)} -S filler.py"

# For each case: the contestant, the measure, and the true value or the files that add up to it.
CASES: dict[str, tuple[dict[str, str], str, float | list[str]]] = {
    "a command sleeps 0.02 s": ({"command": "sleep 0.02"}, "job_s", 0.02),
    "a command sleeps 0.5 s": ({"command": "sleep 0.5"}, "job_s", 0.5),
    "a callable spins 0.01 s": ({"callable": "truth:spin_10ms"}, "job_s", 0.01),
    "a callable spins 0.5 s": ({"callable": "truth:spin_500ms"}, "job_s", 0.5),
    "a callable fills 25 MB": ({"callable": "truth:fill_25"}, "job_mb", 25),
    "a callable fills 400 MB": ({"callable": "truth:fill_400"}, "job_mb", 400),
    "a callable holds 50 MB for 20 ms": ({"callable": "truth:spike"}, "job_mb", 50),
    "a command fills 200 MB": ({"command": f"{FILL} 200 a"}, "peak_mb", ["a"]),
    "two grandchildren fill 100 MB each": (
        {"command": f'sh -c "{FILL} 100 b & {FILL} 100 c; wait"'},
        "peak_mb",
        ["b", "c"],
    ),
    f"a small program under a harness of {BALLAST_MB} MB": (
        {"command": "sh small.sh"},
        "peak_mb",
        ["d"],
    ),
}
# Problems on which a built-in miner is compared with the same miner as a command.
PROBLEMS = [
    {"name": "chess", "supports": [2900, 959], "tasks": ["all"]},
    {"name": "connect", "supports": [20000], "tasks": ["closed"]},
    {"name": "retail", "supports": [5], "tasks": ["all"]},
    {"name": "T10I4D100K", "supports": [5], "tasks": ["maximal"]},
]
NOTHING_FREQUENT = [{"path": "tiny.dat", "supports": [2]}]  # No output is the right answer.


def run(
    folder: Path, miners: list[object], repeats: int, datasets: object = NOTHING_FREQUENT
) -> tuple[list[Row], float]:
    """Run a config, and return its rows and the seconds that the whole run took."""
    config = {"datasets": datasets, "miners": miners, "repeats": repeats}
    (folder / "c.yaml").write_text(yaml.safe_dump(config))
    out = tempfile.mkdtemp(dir=folder)
    code = f"ballast = b'x' * ({BALLAST_MB} << 20); from fimibench.cli import main; main()"
    start = time.perf_counter()
    argv = [sys.executable, "-c", code, "run", "c.yaml", "--out", out]
    subprocess.run(argv, cwd=folder, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    rows = read_run(out).rows
    assert all(row.status == "ok" for row in rows)
    return rows, seconds


def print_accuracy(folder: Path) -> None:
    rows, _ = run(folder, [case[0] | {"label": name} for name, case in CASES.items()], REPEATS)
    print("| case | measure | truth | median | worst error |\n| --- | --- | --- | --- | --- |")
    for name, (_, measure, truth) in CASES.items():
        if isinstance(truth, list):
            truth = sum(int((folder / mark).read_text()) for mark in truth) / 1024
        values = [getattr(row, measure) for row in rows if row.miner == name]
        worst = max((value - truth for value in values), key=abs)
        scale, unit = (1000, "ms") if measure == "job_s" else (1, "MB")
        figures = [f"{value * scale:.1f} {unit}" for value in (truth, median(values), worst)]
        print(f"| {name} | `{measure}` |", " | ".join(figures), "|")


def print_agreement(folder: Path) -> None:
    program = {"label": "fim", "command": "fim_{task} {input} {support} {output}"}
    rows, _ = run(folder, ["lcm", program], 2 * REPEATS + 1, PROBLEMS)
    print("\n| problem | `process_s`: `lcm` | `fim_*` | `peak_mb`: `lcm` | `fim_*` |")
    print("| --- | --- | --- | --- | --- |")
    for problem in dict.fromkeys((row.dataset, row.task, row.support) for row in rows):
        own = [row for row in rows if (row.dataset, row.task, row.support) == problem]
        figures = [
            f"{median(getattr(row, measure) for row in own if row.miner == label):.{places}f}"
            for measure, places in (("process_s", 3), ("peak_mb", 1))
            for label in ("lcm", "fim")
        ]
        print("| {}, {}, support {} |".format(*problem), " | ".join(figures), "|")


def print_overhead(folder: Path) -> None:
    print(f"\n| contestant | a whole run of {MANY:,} | added to each |\n| --- | --- | --- |")
    for label, miner in {"true": {"command": "true"}, "lcm": {"miner": "lcm"}}.items():
        _, fixed = run(folder, [miner | {"label": label}], 1)
        rows, seconds = run(folder, [miner | {"label": label}], MANY)
        added = (seconds - fixed - sum(row.job_s or 0 for row in rows)) / (MANY - 1)
        print(f"| `{label}` | {seconds:.1f} s | {added * 1000:.1f} ms |")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tiny.dat").write_text("1\n2\n3\n")
        (folder / "truth.py").write_text(FUNCTIONS)
        (folder / "filler.py").write_text(FILLER)
        (folder / "small.sh").write_text(SMALL)
        print_accuracy(folder)
        print_agreement(folder)
        print_overhead(folder)


if __name__ == "__main__":
    main()
