"""Summarizes the repeats of one contestant in one cell as a single result."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from math import inf, log, sqrt
from statistics import fmean, median
from typing import NamedTuple, TypeVar

from fimibench.analysis.rules import Rule
from fimibench.analysis.runs import Measurement
from fimibench.store.cell import Cell

# A result takes the first of these statuses that any of its repeats has.
STATUSES = ("wrong", "crashed", "memory", "timeout", "skipped", "ok")
# For each status that a limit causes, the columns that hold such a limit.
LIMITS = {"memory": ["limit_mb"], "timeout": ["limit_s"], "skipped": ["limit_s", "limit_mb"]}

# A result is noisy if its repeats differ by more than this share of the median and these seconds.
NOISE_SHARE, NOISE_SECONDS = 0.25, 0.01
# A result used extra cores if its CPU time exceeds what its threads allow by this factor.
EXTRA_CORES_FACTOR = 1.2
MIN_CPU_SECONDS = 0.05  # A shorter CPU time is too coarse to tell how many cores were used.
MIN_SECONDS = 1e-6  # A shorter time is raised to this, so that ratios are finite.

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class Spread(NamedTuple):
    """The minimum, the median and the maximum of some values."""

    low: float
    median: float
    high: float


@dataclass(frozen=True)
class CellResult:
    """One contestant's outcome in one cell. Only an `ok` result has `time` and `memory`."""

    cell: Cell
    miner: str
    contestant_type: str | None  # builtin, plugin, peer, command or callable
    status: str
    runs: frozenset[str]  # the names of the runs that measured it
    times: tuple[float, ...]  # one for each repeat
    time: Spread | None
    memory: Spread | None
    queued_s: float  # the part of the time in which other processes occupied the cores
    startup_s: float | None
    cores: float | None  # CPU time divided by job time, if the CPU time is long enough to tell
    count: int | None
    verified: str
    timed: str
    limit_s: float
    note: str
    usual_deviation: float = 0  # the median `deviation` of the contestant's times in all cells
    least_seconds: float = inf  # For a time-out or a skipped cell, the least that it could take.

    @property
    def repeats(self) -> int:
        return len(self.times)

    @property
    def seconds(self) -> float:
        """The median time. It is infinite for a failure."""
        return self.time.median if self.time else inf

    @property
    def is_noisy(self) -> bool:
        if self.time is None:
            return False
        return self.time.high - self.time.low > max(NOISE_SHARE * self.time.median, NOISE_SECONDS)

    @property
    def used_extra_cores(self) -> bool:
        return (self.cores or 0) > EXTRA_CORES_FACTOR * self.cell.threads


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Group items, in the order in which the keys first appear."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_cell(results: Iterable[CellResult]) -> dict[Cell, dict[str, CellResult]]:
    """Index results by their cell, and then by their miner."""
    cells = grouped(results, lambda result: result.cell)
    return {cell: {result.miner: result for result in group} for cell, group in cells.items()}


def counts(results: Iterable[CellResult]) -> dict[Cell, int]:
    """Return the number of patterns found in each cell that some contestant finished."""
    return {r.cell: r.count for r in results if r.status == "ok" and r.count is not None}


def not_interleaved(results: Iterable[CellResult]) -> list[Cell]:
    """Return the cells whose contestants were not all measured in turn, in the same runs."""
    cells = grouped(results, lambda result: result.cell)
    return [cell for cell, group in cells.items() if len({result.runs for result in group}) > 1]


def summarize(measurements: Iterable[Measurement], rule: Rule) -> list[CellResult]:
    """Return one result for each cell and contestant, with the measures of the rule."""
    groups = grouped(measurements, lambda r: (Cell(*(r[key] for key in Cell._fields)), r["miner"]))
    results = [_result(cell, rows, rule) for (cell, _), rows in groups.items()]
    repeated = grouped((r for r in results if r.repeats > 1), lambda result: result.miner)
    usual = {miner: median(deviation(r.times) for r in own) for miner, own in repeated.items()}
    startups = grouped((r for r in results if r.startup_s is not None), lambda r: r.miner)
    startup = {miner: median(r.startup_s or 0 for r in own) for miner, own in startups.items()}
    return [
        replace(
            result,
            usual_deviation=usual.get(result.miner, 0),
            least_seconds=_least_seconds(result, rule, startup.get(result.miner, 0)),
        )
        for result in results
    ]


def _least_seconds(result: CellResult, rule: Rule, startup_s: float) -> float:
    """The time limit applies to the job, so the whole process would also have had its start-up."""
    if result.status not in ("timeout", "skipped") or rule.measure == "cpu_s":
        return inf
    return result.limit_s + (startup_s if rule.measure == "process_s" else 0)


def deviation(times: tuple[float, ...]) -> float:
    """Return the standard deviation of the logarithms of some times, or 0 for a single time."""
    mean = fmean(map(log, times))
    return sqrt(sum((log(seconds) - mean) ** 2 for seconds in times) / max(len(times) - 1, 1))


def _result(cell: Cell, rows: list[Measurement], rule: Rule) -> CellResult:
    rows = _with_widest_limits(rows)
    worst = min(rows, key=lambda row: STATUSES.index(row["status"]))
    good = rows if worst["status"] == "ok" else []
    times = [max(row[rule.measure], MIN_SECONDS) for row in good if row[rule.measure] is not None]
    queued = [row["queued_s"] or 0 for row in good if rule.measure != "cpu_s"]
    busy = [row for row in good if (row["cpu_s"] or 0) > MIN_CPU_SECONDS and row["job_s"]]
    return CellResult(
        cell=cell,
        miner=worst["miner"],
        contestant_type=worst["contestant"],
        status=worst["status"],
        runs=frozenset(row["run"] for row in rows),
        times=tuple(times),
        time=_spread(times),
        memory=_spread([max(row[rule.memory], 0) for row in good if row[rule.memory] is not None]),
        queued_s=median(queued or [0]),
        startup_s=median(row["process_s"] - row["job_s"] for row in good) if good else None,
        cores=median(r["cpu_s"] / r["job_s"] for r in busy)
        if busy and worst["timed"] == "job"
        else None,
        count=worst["count"],
        verified=worst["verified"],
        timed=worst["timed"],
        limit_s=worst["limit_s"],
        note=worst["note"],
    )


def _with_widest_limits(rows: list[Measurement]) -> list[Measurement]:
    """Of merged runs, leave out each one that hit a limit which another one had raised."""
    replaced = {
        row["run"]
        for row in rows
        for limit in LIMITS.get(row["status"], [])
        if any(other[limit] > row[limit] for other in rows)
    }
    return [row for row in rows if row["run"] not in replaced] or rows


def _spread(values: list[float]) -> Spread | None:
    return Spread(min(values), median(values), max(values)) if values else None
