"""Measures the gate itself: how often it fails without cause, and how often it finds a change.

python benchmarks/gate_rates.py record FOLDER SCENARIO CHECKS [--load] [--at-most N]
python benchmarks/gate_rates.py table FOLDER

`record` runs real checks until FOLDER holds that many; it can be stopped at any time and resumed.
"""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count, islice
from pathlib import Path
from statistics import fmean, median
from types import SimpleNamespace
from typing import Any

import click
import numpy as np
import yaml
from scipy.stats import mannwhitneyu

from fimibench.gate.cell_summaries import CellSummary, summaries_of
from fimibench.gate.git import git
from fimibench.gate.judge import WORSE, compare_records
from fimibench.gate.schedule import PairedCell, schedule_pairs
from fimibench.gate.stats import DecisionRule
from fimibench.store import read_run

DATA = {"generate": "independent", "items": 40, "density": 0.3}
CONFIG = {
    "datasets": [
        DATA | {"name": "plain", "rows": 1000, "seed": list(range(10)), "supports": 27},
        DATA | {"name": "work", "rows": 1035, "supports": 28},
        DATA | {"name": "memory", "rows": 955, "supports": 26},
    ],
    "miners": [{"label": "eclat", "callable": "gate_subject:mine", "kind": "itemsets"}],
}
# The edit that makes the head. It changes the cell of the dataset of the same name.
SCENARIOS = {"same": ("", ""), "work": ("28: 10", "28: 11"), "memory": ("26: 20", "26: 24")}
THRESHOLD = 0.05
FIXED_PAIRS = 10  # for the two rules that ours is compared with, which add no repeats
BURST_S, PAUSE_S = (0.2, 2.0), (0.2, 3.0)

Pair = list[float]  # The base's seconds, the head's, the base's megabytes, the head's.
Timings = dict[str, list[Pair]]  # By cell.


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("scenario", type=click.Choice(list(SCENARIOS)))
@click.argument("checks", type=int)
@click.option("--load", is_flag=True, help="Keep every core busy in random bursts.")
@click.option("--at-most", type=int, help="Stop after so many checks.")
def record(folder: Path, scenario: str, checks: int, load: bool, at_most: int | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{scenario}-{'loaded' if load else 'quiet'}.jsonl"
    file.touch()
    for number in range(len(file.read_text().splitlines()), checks)[:at_most]:
        with tempfile.TemporaryDirectory() as name:
            make_repository(Path(name), scenario)
            with background_load(os.cpu_count() or 1 if load else 0):
                result = real_check(Path(name))
        with file.open("a") as lines:
            lines.write(json.dumps(result) + "\n")
        print(f"{file.stem} {number + 1}: {result['seconds']:.1f} s, failed {result['failed']}")


def make_repository(folder: Path, scenario: str) -> None:
    miner = Path(__file__).with_name("gate_subject.py")
    (folder / "gate.yaml").write_text(yaml.safe_dump(CONFIG))
    git(folder, "init")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for text in (miner.read_text(), miner.read_text().replace(*SCENARIOS[scenario])):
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
    if done.returncode not in (0, 1) or not done.stdout:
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
    failed = [cell["cell"] for cell in cells if cell["verdict"] in WORSE]
    assert bool(failed) == bool(done.returncode)
    undecided = sum(cell["verdict"] == "undecided" for cell in cells)
    return {"seconds": seconds, "failed": failed, "undecided": undecided, "timings": timings}


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--resamples", default=1000, show_default=True)
def table(folder: Path, resamples: int) -> None:
    print("| scenario | checks | ours | plain 5% | asv | resampled: ours | plain 5% | asv |")
    print("| --- |" + " ---: |" * 7)
    costs = []
    for file in sorted(folder.glob("*.jsonl")):
        checks = [json.loads(line) for line in file.read_text().splitlines()]
        recorded = [check["timings"] for check in checks]
        scenario, rng = file.stem.partition("-")[0], random.Random(1)
        real = [[check["failed"] for check in checks]]
        real += [[rule(timings) for timings in recorded] for rule in (plain_rule, asv_rule)]
        timed = sum(sum(pair[:2]) for one in recorded for cell in one.values() for pair in cell)
        cost = sum(check["seconds"] for check in checks) / timed
        drawn = [[replay(streams(recorded, rng), cost) for _ in range(resamples)]]
        fixed = [
            {
                cell: list(islice(pairs, FIXED_PAIRS))
                for cell, pairs in streams(recorded, rng).items()
            }
            for _ in range(resamples)
        ]
        drawn += [[rule(timings) for timings in fixed] for rule in (plain_rule, asv_rule)]
        counts = [str(count_detections(scenario, failures)) for failures in real]
        rates = [f"{count_detections(scenario, failures) / resamples:.1%}" for failures in drawn]
        print(f"| {file.stem} | {len(checks)} | {' | '.join(counts + rates)} |")
        costs.append(f"{file.stem}: {describe(checks)}")
    print("", *costs, sep="\n")


def count_detections(scenario: str, failures: list[list[str]]) -> int:
    """Count the checks that fail at all or, if a cell was changed, that fail on that cell."""
    mark = "" if scenario == "same" else f": {scenario} "
    return sum(any(mark in cell for cell in failed) for failed in failures)


def describe(checks: list[dict[str, Any]]) -> str:
    seconds = [check["seconds"] for check in checks]
    levels, changes = defaultdict(list), []
    for cell, pairs in chain.from_iterable(check["timings"].items() for check in checks):
        levels[cell].append(median(pair[0] for pair in pairs))
        changes += [abs(pair[1] / pair[0] - 1) for pair in pairs]
    jobs = [median(level) for level in levels.values()]
    drifts = [abs(b / a - 1) for level in levels.values() for a in level for b in level]
    return (
        f"a check takes {median(seconds):.0f} s, at most {max(seconds):.0f} s, and leaves "
        f"{fmean(check['undecided'] for check in checks):.1f} cells undecided; "
        f"jobs take {min(jobs):.3f} to {max(jobs):.3f} s; "
        f"{fmean(change > THRESHOLD for change in changes):.0%} of pairs differ by over 5%; "
        f"99% of drifts between checks are within {np.quantile(drifts, 0.99):.0%}"
    )


def streams(recorded: list[Timings], rng: random.Random) -> dict[str, Iterator[Pair]]:
    """For each cell, draw the pairs of a whole check at a time, which keeps bursts together."""

    def stream(cell: str) -> Iterator[Pair]:
        return chain.from_iterable(rng.choice(recorded)[cell] for _ in count())

    return {cell: stream(cell) for cell in recorded[0]}


def replay(pairs: dict[str, Iterator[Pair]], cost: float) -> list[str]:
    """Simulate a check on resampled timings, with the gate's own schedule, budget and verdicts.

    `cost` is the seconds of a whole real check for each second of its timings.
    """
    cells, rule = list(pairs), DecisionRule(THRESHOLD, len(pairs))
    base, head = (
        {c: CellSummary(values={"time": {}, "memory": {}}) for c in cells} for _ in range(2)
    )
    trials = [PairedCell(base[cell], head[cell]) for cell in cells]
    clock = SimpleNamespace(spent=0.0)
    for index in schedule_pairs(trials, rule, lambda: clock.spent):
        trial, pair = trials[index], next(pairs[cells[index]])
        clock.spent += sum(pair[:2]) * cost
        for side, seconds, megabytes in ((trial.base, *pair[::2]), (trial.head, *pair[1::2])):
            side.values["time"][trial.pairs] = seconds
            side.values["memory"][trial.pairs] = megabytes
    return [found.cell for found in compare_records(base, head, rule) if found.verdict in WORSE]


def samples(timings: Timings) -> Iterator[tuple[str, list[float], list[float]]]:
    """Yield both sides' times, and their memory if it is large enough for a ratio to matter."""
    for cell, pairs in timings.items():
        base_s, head_s, base_mb, head_mb = map(list, zip(*pairs, strict=True))
        yield cell, base_s, head_s
        if median(base_mb) > 10:
            yield cell, base_mb, head_mb


def plain_rule(timings: Timings) -> list[str]:
    return [cell for cell, old, new in samples(timings) if fmean(new) > 1.05 * fmean(old)]


def asv_rule(timings: Timings) -> list[str]:
    return [
        cell
        for cell, old, new in samples(timings)
        if median(new) > 1.1 * median(old) and mannwhitneyu(old, new).pvalue < 0.002
    ]


if __name__ == "__main__":
    main()
