"""Measures the gate itself: how often it fails without cause, and how often it finds a change.

python benchmarks/gate_rates.py record FOLDER SUBJECT SCENARIO CHECKS [--machine STATE]
python benchmarks/gate_rates.py table FOLDER

`record` runs real checks until FOLDER holds that many; it can be stopped at any time and resumed.
"""

import json
import multiprocessing
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count, islice
from pathlib import Path
from statistics import fmean, median
from types import SimpleNamespace
from typing import Any

import click
import yaml
from scipy.stats import mannwhitneyu

from fimibench.gate.cell_summaries import CellSummary, summaries_of
from fimibench.gate.findings import WORSE, Comparison
from fimibench.gate.git import git
from fimibench.gate.judge import Criteria, compare_summaries
from fimibench.gate.schedule import PairedCell, schedule_pairs
from fimibench.store import read_run

DATA = {"generate": "independent", "items": 30, "density": 0.3}
DATASETS = [
    DATA | {"name": "plain", "rows": 1000, "supports": 27},
    DATA | {"name": "work", "rows": 1035, "supports": 28},
    DATA | {"name": "memory", "rows": 955, "supports": 26},
]
COMMAND = f"{shlex.quote(sys.executable)} -I -S gate_subject.py"
# The script does not use `exec`, so the miner runs as its child.
WRAPPER = f'#!/bin/sh\n{COMMAND} "$@"\nexit $?\n'
SUBJECTS = {
    "callable": {"callable": "gate_subject:mine", "kind": "itemsets"},
    "command": {"command": f"{COMMAND} {{input}} {{support}}"},
    "wrapper": {"command": "./wrapper.sh {input} {support}"},
}
# So many searches make a job in which one more is about a tenth more work, with any start-up.
SEARCHES = {"callable": 10, "command": 6, "wrapper": 6}
# What the head adds to the miner's settings. It changes the cell of the dataset of the same name.
SCENARIOS = {"same": "", "work": "SEARCHES[28] += 1", "memory": "TABLE_MB[26] += 4"}
THRESHOLD = 0.05
RESAMPLED_CELLS = 12  # The cells beyond those recorded draw their pairs from the plain one.
RESAMPLED_SLOWDOWN = 1.1
FIXED_PAIRS = 10  # for the two rules that ours is compared with, which add no repeats
BURST_S, PAUSE_S = (0.2, 2.0), (0.2, 3.0)

Pair = list[float]  # The base's seconds, the head's, the base's megabytes, the head's.
Timings = dict[str, list[Pair]]  # By cell.
Outcome = tuple[bool, list[str]]  # Whether a check passed, and the cells that failed.


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("subject", type=click.Choice(list(SUBJECTS)))
@click.argument("scenario", type=click.Choice(list(SCENARIOS)))
@click.argument("checks", type=int)
@click.option(
    "--machine",
    type=click.Choice(["quiet", "busy", "bursts"]),
    default="quiet",
    help="With busy, you provide the load. With bursts, this script loads every core at times.",
)
def record(folder: Path, subject: str, scenario: str, checks: int, machine: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{subject}-{scenario}-{machine}.jsonl"
    file.touch()
    for number in range(len(file.read_text().splitlines()), checks):
        with tempfile.TemporaryDirectory() as name:
            make_repository(Path(name), subject, scenario)
            with background_load(os.cpu_count() or 1 if machine == "bursts" else 0):
                result = real_check(Path(name))
        with file.open("a") as lines:
            lines.write(json.dumps(result) + "\n")
        print(f"{file.stem} {number + 1}: {result['seconds']:.1f} s, status {result['status']}")


def make_repository(folder: Path, subject: str, scenario: str) -> None:
    miner = Path(__file__).with_name("gate_subject.py")
    config = {"datasets": DATASETS, "miners": [{"label": "eclat"} | SUBJECTS[subject]]}
    (folder / "gate.yaml").write_text(yaml.safe_dump(config))
    (folder / "wrapper.sh").write_text(WRAPPER)
    (folder / "wrapper.sh").chmod(0o755)
    git(folder, "init")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    base = miner.read_text().replace("28], 10)", f"28], {SEARCHES[subject]})")
    for text in (base, base.replace("# A head adds its change here.", SCENARIOS[scenario])):
        (folder / miner.name).write_text(text)
        git(folder, "add", ".")
        git(folder, *identity, "commit", "--allow-empty", "--message", scenario)


@contextmanager
def background_load(cores: int) -> Iterator[None]:
    seed = random.random()
    workers = [
        multiprocessing.Process(target=copy_in_bursts, args=[seed], daemon=True)
        for _ in range(cores)
    ]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def copy_in_bursts(seed: float) -> None:
    """Copy memory, which occupies caches as well as a core. One seed keeps the workers in step."""
    rng, block, end = random.Random(seed), bytearray(32 << 20), time.monotonic()
    while True:
        end += rng.uniform(*BURST_S)
        while time.monotonic() < end:
            bytes(block)
        end += rng.uniform(*PAUSE_S)
        time.sleep(max(0, end - time.monotonic()))


def real_check(repository: Path) -> dict[str, Any]:
    words = ["check", "gate.yaml", "--base", "HEAD~", "--out", "run", "--json", "-"]
    start = time.perf_counter()
    program = Path(sys.executable).with_name("fimibench")
    done = subprocess.run([program, *words], cwd=repository, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 1, 4) or not done.stdout:
        raise SystemExit(done.stderr)
    cells = json.loads(done.stdout)["cells"]
    base, head = (summaries_of(read_run(repository / run)) for run in ("run/base", "run"))
    timings = {
        cell: [
            [
                side[cell].values[measure][n]
                for measure in ("time", "memory")
                for side in (base, head)
            ]
            for n in head[cell].values["time"]
        ]
        for cell in head
    }
    return {
        "status": done.returncode,
        "failed": [cell["cell"] for cell in cells if cell["verdict"] in WORSE],
        "seconds": seconds,
        "load": os.getloadavg()[0],
        "timings": timings,
    }


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--resamples", default=1000, show_default=True)
@click.option("--only", default="*", help="A pattern of recordings, such as 'wrapper-*'.")
def table(folder: Path, resamples: int, only: str) -> None:
    """Print how often each rule is right: it passes equal code, or names the changed cell."""
    print("| recording | checks | ours | plain 5% | asv | resampled: ours | plain 5% | asv |")
    print("| --- |" + " ---: |" * 7)
    costs = []
    for file in sorted(folder.glob(f"{only}.jsonl")):
        checks = [json.loads(line) for line in file.read_text().splitlines()]
        recorded = [check["timings"] for check in checks]
        (subject, scenario, _), rng = file.stem.split("-"), random.Random(1)
        real = [[(check["status"] == 0, check["failed"]) for check in checks]]
        real += [[rule(timings) for timings in recorded] for rule in (plain_rule, asv_rule)]
        timed = sum(sum(pair[:2]) for one in recorded for cell in one.values() for pair in cell)
        cost = sum(check["seconds"] for check in checks) / timed
        if scenario == "work":
            recorded = with_exact_slowdown(recorded)
        is_command = "command" in SUBJECTS[subject]
        drawn = [[replay(streams(recorded, rng), cost, is_command) for _ in range(resamples)]]
        fixed = [
            {
                cell: list(islice(pairs, FIXED_PAIRS))
                for cell, pairs in streams(recorded, rng).items()
            }
            for _ in range(resamples)
        ]
        drawn += [[rule(timings) for timings in fixed] for rule in (plain_rule, asv_rule)]
        counts = [str(count_right(scenario, outcomes)) for outcomes in real]
        rates = [f"{count_right(scenario, outcomes) / resamples:.1%}" for outcomes in drawn]
        print(f"| {file.stem} | {len(checks)} | {' | '.join(counts + rates)} |", flush=True)
        costs.append(f"{file.stem}: {describe(checks)}")
    print("", *costs, sep="\n")


def count_right(scenario: str, outcomes: list[Outcome]) -> int:
    """Count the checks that pass or, if a cell was changed, that fail on that cell and no other."""
    if scenario == "same":
        return sum(passed for passed, _ in outcomes)
    return sum({cell.split()[1] for cell in failed} == {scenario} for _, failed in outcomes)


def describe(checks: list[dict[str, Any]]) -> str:
    seconds = [check["seconds"] for check in checks]
    cells = [item for check in checks for item in check["timings"].items()]
    pairs = [pair for _, own in cells for pair in own]
    noise = [
        abs(pair[1] / pair[0] - 1) for cell, own in cells if ": plain " in cell for pair in own
    ]
    return (
        f"a check takes {median(seconds):.1f} s, at most {max(seconds):.1f} s, at a load of "
        f"{fmean(check['load'] for check in checks):.1f}; a job takes "
        f"{median(pair[0] for pair in pairs):.3f} s; the cell 'work' has the ratio "
        f"{work_ratio([check['timings'] for check in checks]):.3f}; "
        f"{fmean(change > THRESHOLD for change in noise):.0%} of the plain cell's pairs differ "
        "by over 5%"
    )


def work_ratio(recorded: list[Timings]) -> float:
    cells = (item for timings in recorded for item in timings.items())
    return median(pair[1] / pair[0] for cell, own in cells if ": work " in cell for pair in own)


def with_exact_slowdown(recorded: list[Timings]) -> list[Timings]:
    """Scale the head's times in the changed cell, since one more search is only about a tenth."""
    scale = RESAMPLED_SLOWDOWN / work_ratio(recorded)
    return [
        {
            cell: [[old, new * scale, *rest] for old, new, *rest in own]
            if ": work " in cell
            else own
            for cell, own in timings.items()
        }
        for timings in recorded
    ]


def streams(recorded: list[Timings], rng: random.Random) -> dict[str, Iterator[Pair]]:
    """For each cell, draw the pairs of a whole check at a time, which keeps bursts together."""

    def stream(cell: str) -> Iterator[Pair]:
        return chain.from_iterable(rng.choice(recorded)[cell] for _ in count())

    plain = next(cell for cell in recorded[0] if ": plain " in cell)
    copies = {f"{plain} {n}": stream(plain) for n in range(len(DATASETS), RESAMPLED_CELLS)}
    return {cell: stream(cell) for cell in recorded[0]} | copies


def replay(pairs: dict[str, Iterator[Pair]], cost: float, is_command: bool) -> Outcome:
    """Simulate a check on resampled timings, with the gate's own schedule, budget and verdicts.

    `cost` is the seconds of a whole real check for each second of its timings.
    """
    cells, criteria = list(pairs), Criteria(THRESHOLD)
    base, head = (
        {c: CellSummary(is_command=is_command, values={"time": {}, "memory": {}}) for c in cells}
        for _ in range(2)
    )
    trials = [PairedCell(base[c], head[c], criteria.rule(head[c], len(cells))) for c in cells]
    clock = SimpleNamespace(spent=0.0)
    for index in schedule_pairs(trials, lambda: clock.spent):
        trial, pair = trials[index], next(pairs[cells[index]])
        clock.spent += sum(pair[:2]) * cost
        for side, seconds, megabytes in ((trial.base, *pair[::2]), (trial.head, *pair[1::2])):
            side.values["time"][trial.pairs] = seconds
            side.values["memory"][trial.pairs] = megabytes
    comparison = Comparison("base", "head", compare_summaries(base, head, criteria))
    failed = [finding.cell for finding in comparison.findings if finding.fails]
    return comparison.result == "Passed", failed


def samples(timings: Timings) -> Iterator[tuple[str, list[float], list[float]]]:
    """Yield both sides' times, and their memory if it is large enough for a ratio to matter."""
    for cell, pairs in timings.items():
        base_s, head_s, base_mb, head_mb = map(list, zip(*pairs, strict=True))
        yield cell, base_s, head_s
        if median(base_mb) > 10:
            yield cell, base_mb, head_mb


def plain_rule(timings: Timings) -> Outcome:
    failed = [cell for cell, old, new in samples(timings) if fmean(new) > 1.05 * fmean(old)]
    return not failed, failed


def asv_rule(timings: Timings) -> Outcome:
    failed = [
        cell
        for cell, old, new in samples(timings)
        if median(new) > 1.1 * median(old) and mannwhitneyu(old, new).pvalue < 0.002
    ]
    return not failed, failed


if __name__ == "__main__":
    main()
