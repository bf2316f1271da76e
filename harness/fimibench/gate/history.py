"""Arranges the runs in a folder as timelines, each of which has one cell's values over commits."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from fimibench.analysis.results import grouped
from fimibench.gate import git
from fimibench.gate.cell_summaries import summaries_of
from fimibench.gate.judge import estimates_of, short_commit
from fimibench.gate.paired import BASE_FOLDER
from fimibench.gate.stats import FLOORS, RESOLUTION, DecisionRule
from fimibench.gate.steps import Change, find_changes
from fimibench.store import MANIFEST, Run, Status, read_run
from fimine import InputError

log = logging.getLogger("fimibench")


@dataclass(frozen=True)
class Timeline:
    """The time or the memory of one cell over commits.

    The values are those of one machine or, if `relative`, ratios to one pinned revision: a base
    against which several commits were checked. `name` says which machine or which revision.
    """

    cell: str
    measure: str
    name: str
    relative: bool
    commits: list[str]
    values: list[float]
    changes: list[Change]


class NewFailure(NamedTuple):
    """A cell that ran at the commit `good`, and fails at `bad`, the next one measured."""

    cell: str
    good: str
    bad: str
    status: Status


@dataclass(frozen=True)
class History:
    commits: list[str]  # Oldest first.
    timelines: list[Timeline]
    failures: list[NewFailure]


class TimelineKey(NamedTuple):
    """What the points of one timeline have in common. `data` is the hash of the input."""

    cell: str
    measure: str
    name: str
    relative: bool
    data: str | None


class Point(NamedTuple):
    commit: str
    value: float
    absolute: float  # In seconds or megabytes, also where the value is a ratio.


def read_history(folder: Path, threshold: float) -> History:
    """Read the runs under a folder, and find the changes by more than the threshold."""
    run_pairs = _read_runs(folder)
    heads_per_base = Counter(
        pin for pin, _ in {_commit_pair(base, head) for base, head in run_pairs if base}
    )
    points: dict[TimelineKey, list[Point]] = defaultdict(list)
    for base, head in run_pairs:
        pinned = base if base and heads_per_base[str(base.manifest.commit)] > 1 else None
        for key, point in (
            _relative_points(pinned, head) if pinned else _absolute_points(base, head)
        ):
            points[key].append(point)
    runs = [run for pair in run_pairs for run in pair if run]
    commits = _ordered_commits(runs, folder)
    data_versions = Counter(cell for cell, _ in {(key.cell, key.data) for key in points})

    timelines = []
    for (cell, measure, name, relative, data), found in points.items():
        by_commit = grouped(found, lambda point: point.commit)
        measured = [commit for commit in commits if commit in by_commit]
        values = [median(point.value for point in by_commit[commit]) for commit in measured]
        floor = FLOORS[measure] / min(point.absolute for point in found)
        changes = find_changes(values, 1 + max(threshold, floor))
        name += f", data {data!s:.8}" if data_versions[cell] > 1 else ""
        timelines.append(Timeline(cell, measure, name, relative, measured, values, changes))
    return History(commits, timelines, list(_new_failures(runs, commits)))


def _new_failures(runs: list[Run], commits: list[str]) -> Iterator[NewFailure]:
    # The status in the latest run, by cell and commit.
    statuses: dict[str, dict[str, Status]] = defaultdict(dict)
    for run in runs:
        for cell, cell_summary in summaries_of(run).items():
            statuses[cell][str(run.manifest.commit)] = cell_summary.status
    for cell, by_commit in statuses.items():
        for good, bad in pairwise(commit for commit in commits if commit in by_commit):
            if by_commit[good] == "ok" != by_commit[bad]:
                yield NewFailure(cell, good, bad, by_commit[bad])


def _commit_pair(base: Run, head: Run) -> tuple[str, str]:
    return str(base.manifest.commit), str(head.manifest.commit)


def _absolute_points(*runs: Run | None) -> Iterator[tuple[TimelineKey, Point]]:
    """The median of each measure in each cell of these runs, in seconds or megabytes."""
    for run in filter(None, runs):
        for cell, cell_summary in summaries_of(run).items():
            for measure, values in (
                cell_summary.values.items() if cell_summary.status == "ok" else ()
            ):
                absolute = max(median(values.values()), RESOLUTION * FLOORS[measure])
                key = TimelineKey(cell, measure, cell_summary.machine, False, cell_summary.data)
                yield key, Point(str(run.manifest.commit), absolute, absolute)


def _relative_points(base: Run, head: Run) -> Iterator[tuple[TimelineKey, Point]]:
    """The head's values as ratios to a pinned base, which itself gets a point at 1."""
    pin, commit = _commit_pair(base, head)
    pinned = summaries_of(base)
    for cell, cell_summary in summaries_of(head).items():
        if cell not in pinned or not cell_summary.status == pinned[cell].status == "ok":
            continue
        for measure, found in estimates_of(pinned[cell], cell_summary, DecisionRule(0, 1)).items():
            absolute = max(found.base, RESOLUTION * FLOORS[measure])
            key = TimelineKey(
                cell, measure, f"against {short_commit(pin)}", True, cell_summary.data
            )
            yield from ((key, Point(pin, 1, absolute)), (key, Point(commit, found.ratio, absolute)))


def _read_runs(folder: Path) -> list[tuple[Run | None, Run]]:
    """Pairs of (base, run), oldest first. The base is None unless `check` stored it in the run."""
    found = {}
    for path in sorted(manifest.parent for manifest in folder.rglob(MANIFEST)):
        try:
            found[path] = read_run(path)
        except InputError as error:
            log.warning("left out: %s", error)
            continue
        if not found[path].manifest.commit:
            log.warning("left out: %s has no commit, as its config was not in a repository", path)
            del found[path]
    bases = {
        path: found.pop(path / BASE_FOLDER, None)
        for path, run in list(found.items())
        if run.manifest.base_commit
    }
    runs = sorted(found.values(), key=lambda run: run.manifest.started)
    return [(bases.get(run.folder), run) for run in runs]


def _ordered_commits(runs: list[Run], folder: Path) -> list[str]:
    """Order the commits by ancestry, if the repository here or that of `folder` has them all."""
    commits = list(dict.fromkeys(str(run.manifest.commit) for run in runs))
    hashes = [commit.removesuffix("-dirty") for commit in commits]
    positions = git.topological_order(Path(), hashes) or git.topological_order(folder, hashes) or {}
    if positions.keys() >= set(hashes):
        return sorted(commits, key=lambda c: (positions[c.removesuffix("-dirty")], c))
    log.warning("no repository here has all the commits, so they are ordered by when they were run")
    return commits
