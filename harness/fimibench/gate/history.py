"""Arranges the runs in a folder as timelines, each of which has one cell's values over commits."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import NamedTuple

from fimibench.gate import git
from fimibench.gate.backfill import UNFINISHED
from fimibench.gate.cell_summaries import CellSummaries, CellSummary, summaries_of
from fimibench.gate.judge import Criteria, estimates_of
from fimibench.gate.paired import BASE_FOLDER
from fimibench.gate.stats import FLOORS, RESOLUTION, DecisionRule
from fimibench.gate.steps import Change, find_changes
from fimibench.store import MANIFEST, Status, read_run
from fimine import InputError

# Under this rule no change counts, so all intervals have the same confidence.
ONLY_ESTIMATE = DecisionRule(threshold=math.inf, cells=1)

log = logging.getLogger("fimibench")


class Point(NamedTuple):
    """A value at a commit. Its interval is that of a ratio, or else the range of the repeats."""

    commit: str
    value: float
    low: float
    high: float
    absolute: float  # In seconds or megabytes, also where the value is a ratio.


@dataclass(frozen=True)
class Timeline:
    """The time or the memory of one cell over commits.

    The values are those of one machine or, if `relative`, ratios to one pinned revision: a base
    against which several commits were checked. `name` says which machine or which revision.
    """

    measure: str
    name: str
    relative: bool
    points: list[Point]
    changes: list[Change]


class Failure(NamedTuple):
    """The measured `commits` at which a cell failed in one way, without a break.

    `before` is the commit measured before them. `repaired` is the one after them, if it passes.
    """

    status: Status
    before: str | None
    commits: list[str]
    repaired: str | None


@dataclass(frozen=True)
class CellHistory:
    title: str
    timelines: list[Timeline]
    failures: list[Failure]


@dataclass(frozen=True)
class History:
    commits: dict[str, git.Commit]  # Oldest first, by their hashes.
    cells: list[CellHistory]


class TimelineKey(NamedTuple):
    """What the points of one timeline have in common. `data` is the hash of the input."""

    measure: str
    name: str
    relative: bool
    data: str | None


@dataclass(frozen=True)
class RunSummary:
    """What the history needs of a run. It has a `base` if `check` stored one in it."""

    commit: str
    started: str
    cells: CellSummaries
    base: "RunSummary | None"


def read_history(folder: Path, threshold: float | None) -> History:
    """Read the runs under a folder, and find the changes by more than the threshold.

    Without a threshold, each cell has that of its latest run's config.
    """
    heads = _read_runs(folder)
    pairs = {(head.base.commit, head.commit) for head in heads if head.base}
    heads_per_base = Counter(base for base, _ in pairs)
    points: dict[str, dict[TimelineKey, list[Point]]] = defaultdict(lambda: defaultdict(list))
    latest: dict[str, dict[str, CellSummary]] = defaultdict(dict)  # by cell and commit
    for head in heads:
        runs = [head.base, head] if head.base else [head]
        pinned = head.base if head.base and heads_per_base[head.base.commit] > 1 else None
        for cell, key, point in (
            _relative_points(pinned, head) if pinned else _absolute_points(runs)
        ):
            points[cell][key].append(point)
        for run in runs:
            for cell, summary in run.cells.items():
                latest[cell][run.commit] = summary

    measured = (run.commit for head in heads for run in (head.base, head) if run)
    commits = _ordered_commits(list(dict.fromkeys(measured)), folder)
    cells = []
    for cell, by_commit in latest.items():
        summaries = {commit: by_commit[commit] for commit in commits if commit in by_commit}
        newest = next(reversed(summaries.values()))
        timelines = _timelines(points[cell], list(summaries), Criteria(threshold).rule(newest, 1))
        failures = list(_failures(summaries))
        cells.append(CellHistory(f"{newest.miner}: {newest.title}", list(timelines), failures))
    return History(commits, cells)


def _timelines(
    points: dict[TimelineKey, list[Point]], commits: list[str], rule: DecisionRule
) -> Iterator[Timeline]:
    has_several_inputs = len({key.data for key in points}) > 1
    for (measure, name, relative, data), found in points.items():
        by_commit = defaultdict(list)
        for point in found:
            by_commit[point.commit].append(point)
        line = [_merge(by_commit[commit]) for commit in commits if commit in by_commit]
        floor = rule.floors[measure] / min(point.absolute for point in line)
        changes = find_changes([point.value for point in line], 1 + max(rule.threshold, floor))
        suffix = f", data {data!s:.8}" if has_several_inputs else ""
        yield Timeline(measure, name + suffix, relative, line, changes)


def _merge(points: list[Point]) -> Point:
    """One point for a commit that was measured several times."""
    commits, values, lows, highs, absolutes = zip(*points, strict=True)
    return Point(commits[0], median(values), min(lows), max(highs), median(absolutes))


def _failures(summaries: dict[str, CellSummary]) -> Iterator[Failure]:
    by_status = groupby(summaries, lambda commit: summaries[commit].status)
    stretches = [(status, list(commits)) for status, commits in by_status]
    for index, (status, commits) in enumerate(stretches):
        if status != "ok":
            before = stretches[index - 1][1][-1] if index else None
            later = stretches[index + 1 : index + 2]
            repaired = later[0][1][0] if later and later[0][0] == "ok" else None
            yield Failure(status, before, commits, repaired)


def _absolute_points(runs: list[RunSummary]) -> Iterator[tuple[str, TimelineKey, Point]]:
    """The median of each measure in each cell of these runs, in seconds or megabytes."""
    for run in runs:
        for cell, summary in run.cells.items():
            for measure, by_repeat in summary.values.items() if summary.status == "ok" else ():
                values = [max(value, RESOLUTION * FLOORS[measure]) for value in by_repeat.values()]
                point = Point(run.commit, median(values), min(values), max(values), median(values))
                yield cell, TimelineKey(measure, summary.machine, False, summary.data), point


def _relative_points(
    base: RunSummary, head: RunSummary
) -> Iterator[tuple[str, TimelineKey, Point]]:
    """The head's values as ratios to a pinned base, which itself gets a point at 1."""
    name = f"against {git.short_commit(base.commit)}"
    for cell, summary in head.cells.items():
        if cell not in base.cells or not summary.status == base.cells[cell].status == "ok":
            continue
        for measure, found in estimates_of(base.cells[cell], summary, ONLY_ESTIMATE).items():
            absolute = max(found.base, RESOLUTION * FLOORS[measure])
            key = TimelineKey(measure, name, True, summary.data)
            yield cell, key, Point(base.commit, 1, 1, 1, absolute)
            yield cell, key, Point(head.commit, found.ratio, found.low, found.high, absolute)


def _read_runs(folder: Path) -> list[RunSummary]:
    """The runs under a folder, oldest first, without those that are the base of another."""
    found: dict[Path, RunSummary] = {}
    # In this order, a base is read before the run that holds it.
    for path in sorted((manifest.parent for manifest in folder.rglob(MANIFEST)), reverse=True):
        if any(part.endswith(UNFINISHED) for part in path.parts[-2:]):
            continue
        try:
            run = read_run(path)
        except InputError as error:
            log.warning("left out: %s", error)
            continue
        if commit := run.manifest.commit:
            base = found.pop(path / BASE_FOLDER, None) if run.manifest.base_commit else None
            found[path] = RunSummary(commit, run.manifest.started, summaries_of(run), base)
        else:
            log.warning("left out: %s has no commit, as its config was not in a repository", path)
    return [found[path] for path in sorted(found, key=lambda path: (found[path].started, path))]


def _ordered_commits(commits: list[str], folder: Path) -> dict[str, git.Commit]:
    """Order the commits by ancestry, if the repository here or that of `folder` has them all."""
    hashes = {commit: commit.removesuffix("-dirty") for commit in commits}
    # A run folder may come from anyone, so nothing but a hash is passed to git.
    for repository in (Path(), folder) if all(map(str.isalnum, hashes.values())) else ():
        with suppress(git.GitError, FileNotFoundError, KeyError):
            log_entries = enumerate(git.read_log(repository, list(hashes.values())))
            known = {entry.hash: (position, entry) for position, entry in log_entries}
            ordered = sorted(commits, key=lambda commit: (known[hashes[commit]][0], commit))
            return {commit: known[hashes[commit]][1]._replace(hash=commit) for commit in ordered}
    log.warning("no repository here has all the commits, so they are ordered by when they were run")
    return {commit: git.Commit(commit) for commit in commits}
