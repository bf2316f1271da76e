"""Measures one series: down its supports, verifying first, with the contestants interleaved."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import product
from pathlib import Path

from fimibench.contestants.base import Contestant, Job
from fimibench.contestants.types.builtin import reference
from fimibench.measure.outputs import null_device, scratch_file
from fimibench.measure.runner import JobRunner, Outcome
from fimibench.plan.inputs import Input
from fimibench.plan.series import Series
from fimibench.run.rows import Cell
from fimibench.run.verify import Answer, Verifier
from fimibench.store import Limits, Row, WorkRow

# Counting work runs on one thread, and slows the search.
COUNTERS_TIME_FACTOR = 5

log = logging.getLogger("fimibench")

Workload = list[tuple[Series, Input]]


def supports_of(series: Series, data: Input) -> list[int | None]:
    """The supports as counts, falling; for a graph, just None."""
    if data.info.rows is None:
        return [None]
    counts = {support.count(data.info.rows) for support in series.supports}
    return [*sorted(counts or data.auto_supports, reverse=True)]


def example_jobs(work: Workload, any_path: Path) -> Iterator[tuple[Contestant, Job]]:
    """A job of each kind that the run will need, so that all compiling can be done at the start."""
    for series, data in work:
        cell = Cell(data, series.task, supports_of(series, data)[0], 1, series.output)
        ours = reference(series.source.kind)
        yield ours, cell.job(ours, None)
        for contestant in [ours, *series.contestants]:
            for threads in series.threads:
                yield contestant, example_job(replace(cell, threads=threads), contestant, any_path)


def example_job(cell: Cell, contestant: Contestant, any_path: Path) -> Job:
    """A job like the one that is timed, to warm up for."""
    only_counts = cell.output == "count" or contestant.interface
    return cell.job(contestant, None if only_counts else any_path)


def measure_unit(
    work: Workload, runner: JobRunner, earlier: Iterable[Row | WorkRow]
) -> Iterator[Row | WorkRow]:
    """Measure series of one dataset and task in turn, each cell once though they overlap."""
    lines = list(earlier)
    for series, data in work:
        for line in measure_series(series, data, runner, lines):
            lines.append(line)
            yield line


def is_finished(series: Series, data: Input, history: "History") -> bool:
    """Whether `measure_series` would add nothing."""
    for support in supports_of(series, data):
        cells = [Cell(data, series.task, support, n, series.output) for n in series.threads]
        pairs = product(cells, series.contestants)
        if any(history.repeats_left(cell, c, series.repeats) for cell, c in pairs):
            return False
        finished = history.finishers(cells, series.contestants)
        if series.counters and history.uncounted(support, finished):
            return False
        if series.auto and not finished:
            break
    return True


def measure_series(
    series: Series, data: Input, runner: JobRunner, earlier: Iterable[Row | WorkRow] = ()
) -> Iterator[Row | WorkRow]:
    """Yield each line as it is made. `earlier` are the stored lines of this dataset and task."""
    history = History(earlier)
    for support in supports_of(series, data):
        cells = [Cell(data, series.task, support, n, series.output) for n in series.threads]
        for cell in cells:
            for row in _measure_cell(cell, series, runner, history):
                history.add(row)
                yield row
        finished = history.finishers(cells, series.contestants)
        if series.counters:
            uncounted = history.uncounted(support, finished)
            yield from count_work(replace(cells[0], threads=1), uncounted, runner)
        if series.auto and not finished:
            return


class History:
    """What has been measured of one dataset and task."""

    def __init__(self, lines: Iterable[Row | WorkRow]) -> None:
        self.counted: set[tuple[str, int | None]] = set()
        self._rows: dict[tuple[object, ...], list[Row]] = defaultdict(list)
        self._exhausted: dict[tuple[object, ...], list[Row]] = defaultdict(list)
        for line in lines:
            self.add(line)

    def add(self, line: Row | WorkRow) -> None:
        if isinstance(line, WorkRow):
            self.counted.add((line.miner, line.support))
            return
        self._rows[line.miner, line.threads, line.output, line.support].append(line)
        if line.status in ("timeout", "memory"):
            self._exhausted[line.miner, line.threads, line.output].append(line)

    def rows(self, cell: Cell, contestant: Contestant) -> list[Row]:
        return self._rows[contestant.label, cell.threads, cell.output, cell.support]

    def ok(self, cell: Cell, contestant: Contestant) -> bool:
        return {row.status for row in self.rows(cell, contestant)} == {"ok"}

    def finishers(self, cells: list[Cell], contestants: list[Contestant]) -> list[Contestant]:
        return [c for c in contestants if any(self.ok(cell, c) for cell in cells)]

    def uncounted(self, support: int | None, contestants: list[Contestant]) -> list[Contestant]:
        """The built-in miners whose work is not counted yet."""
        built_in = (c for c in contestants if c.info.kind == "builtin")
        return [c for c in built_in if (c.label, support) not in self.counted]

    def repeats_left(self, cell: Cell, contestant: Contestant, repeats: int) -> set[int]:
        rows = self.rows(cell, contestant)
        if any(row.status != "ok" for row in rows):
            return set()
        return set(range(1, repeats + 1)) - {row.repeat for row in rows}

    def exhausted_above(self, cell: Cell, contestant: Contestant) -> Row | None:
        """A row in which the contestant ran out of time or memory at a higher support."""
        rows = self._exhausted[contestant.label, cell.threads, cell.output]
        return next((row for row in rows if (row.support or 0) > (cell.support or 0)), None)


def _measure_cell(cell: Cell, series: Series, runner: JobRunner, history: History) -> Iterator[Row]:
    left = {c: history.repeats_left(cell, c, series.repeats) for c in series.contestants}
    entrants = []
    for contestant in filter(left.get, series.contestants):
        if row := history.exhausted_above(cell, contestant):
            cause = "time" if row.status == "timeout" else "memory"
            skipped = Outcome("skipped", f"out of {cause} at support {row.support}")
            yield cell.row(contestant, min(left[contestant]), skipped)
        else:
            entrants.append(contestant)
    if not entrants:
        return

    running = []
    for answer in Verifier(cell, runner).verify(entrants):
        if answer.outcome.status == "ok":
            running.append(answer)
        else:
            repeat = min(left[answer.contestant])
            yield cell.row(answer.contestant, repeat, answer.outcome, answer.count, answer.verified)

    for repeat in range(1, series.repeats + 1):
        for answer in [answer for answer in running if repeat in left[answer.contestant]]:
            row = time_once(cell, answer, repeat, runner)
            if row.status != "ok":
                left[answer.contestant].clear()
            yield row


def time_once(cell: Cell, answer: Answer, repeat: int, runner: JobRunner) -> Row:
    contestant = answer.contestant
    # A command cannot be told to only count.
    only_counts = contestant.interface or (cell.output == "count" and not contestant.argv)
    sink = scratch_file if cell.output == "file" else null_device
    with nullcontext() if only_counts else sink(runner.scratch) as path:
        outcome = runner.measure(contestant, cell.job(contestant, path))
    if outcome.status != "ok":
        return cell.row(contestant, repeat, outcome)
    count = outcome.result.get("count", answer.count)
    if count != answer.count:
        note = f"{count:,} results when timed, but {answer.count:,} when verified"
        outcome = replace(outcome, status="wrong", note=note)
    elif cell.output == "count" and not only_counts:
        outcome = replace(outcome, note="wrote its results to the null device")
    elif contestant.interface:
        outcome = replace(outcome, note=f"through {contestant.interface}, which writes no text")
    # Of what an interface gives, only the number is checked.
    verified = "count" if contestant.interface and answer.verified == "digest" else answer.verified
    row = cell.row(contestant, repeat, outcome, count, verified)
    row.digest = f"{answer.digest.value:016x}" if answer.digest and verified == "digest" else None
    return row


def count_work(cell: Cell, contestants: list[Contestant], runner: JobRunner) -> Iterator[WorkRow]:
    time_s = runner.limits.time_s * COUNTERS_TIME_FACTOR
    limits = Limits(time_s=time_s, memory_mb=runner.limits.memory_mb)
    for contestant in contestants:
        if contestant.info.kind != "builtin":
            continue
        outcome = runner.measure(contestant, replace(cell.job(contestant, None), work=True), limits)
        if outcome.status == "ok":
            nodes, cells = outcome.result["nodes"], outcome.result["cells"]
            yield WorkRow(**cell.keys(contestant), nodes=nodes, cells=cells)
        else:
            log.warning("%s: no work counters for %s (%s)", cell, contestant.label, outcome.note)
