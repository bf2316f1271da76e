"""Summarizes the repeats of one contestant in one cell as a single result."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, TypeVar

from fimibench.analysis.runs import Measurement
from fimibench.store.cell import Cell

# A result takes the first of these statuses that any of its repeats has.
STATUSES = ("wrong", "crashed", "memory", "timeout", "skipped", "ok")
BEYOND_LIMITS = ("memory", "timeout", "skipped")

# A result is noisy if its repeats differ by more than this share of the median and these seconds.
NOISE_SHARE, NOISE_SECONDS = 0.25, 0.01
# A result used extra cores if its CPU time exceeds what its threads allow by this factor.
EXTRA_CORES_FACTOR = 1.2
MIN_CPU_SECONDS = 0.05  # A shorter CPU time is too coarse to tell how many cores were used.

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
    repeats: int
    time: Spread | None
    memory: Spread | None
    startup_s: float | None
    cores: float | None  # CPU time divided by job time, if the CPU time is long enough to tell
    count: int | None
    verified: str
    timed: str
    limit_s: float
    note: str

    @property
    def seconds(self) -> float:
        """The median time. It is infinite for a failure, which thus loses to every time."""
        return self.time.median if self.time else float("inf")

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


def summarize(
    measurements: Iterable[Measurement], measure: str = "job_s", memory: str = "job_mb"
) -> list[CellResult]:
    """Return one result for each cell and contestant, on one measure of time and one of memory."""
    groups = grouped(measurements, lambda r: (Cell(*(r[key] for key in Cell._fields)), r["miner"]))
    return [_result(cell, rows, measure, memory) for (cell, _), rows in groups.items()]


def _result(cell: Cell, rows: list[Measurement], measure: str, memory: str) -> CellResult:
    # When runs are merged, one that finished under wider limits replaces one that hit its limits.
    stopped = {row["run"] for row in rows if row["status"] in BEYOND_LIMITS}
    rows = [row for row in rows if row["run"] not in stopped] or rows
    worst = min(rows, key=lambda row: STATUSES.index(row["status"]))
    good = rows if worst["status"] == "ok" else []
    busy = [row for row in good if (row["cpu_s"] or 0) > MIN_CPU_SECONDS and row["job_s"]]
    return CellResult(
        cell=cell,
        miner=worst["miner"],
        contestant_type=worst["contestant"],
        status=worst["status"],
        repeats=len(good),
        time=_spread([row[measure] for row in good], floor=1e-6),
        memory=_spread([row[memory] for row in good], floor=0),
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


def _spread(values: list[float | None], floor: float) -> Spread | None:
    known = [max(value, floor) for value in values if value is not None]
    return Spread(min(known), median(known), max(known)) if known else None
