"""Measures one series, from its highest support to its lowest.

In each cell the answers are verified first. Then the contestants take turns in every repeat, so
that a drift in the machine's speed affects them all alike.
"""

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
from fimibench.run.answers.verify import Answer, Verifier
from fimibench.run.jobs import key_fields, make_job, make_row, warm_up_job
from fimibench.store import Limits, Row, WorkRow
from fimibench.store.cell import Cell
from fimibench.store.format import COULD_NOT_COUNT
from fimine.kinds import KINDS

# Counting work runs on one thread and slows the search, so it gets a longer time limit.
COUNTERS_TIME_FACTOR = 5

log = logging.getLogger("fimibench")

PreparedSeries = tuple[Series, Input]  # a series with the input that was prepared for it


class History:
    """The lines that have been stored for one dataset and task."""

    def __init__(self, lines: Iterable[Row | WorkRow]) -> None:
        self._has_counters: set[tuple[str, int | None]] = set()
        self._rows: dict[tuple[object, ...], list[Row]] = defaultdict(list)
        self._over_limit: dict[tuple[object, ...], list[Row]] = defaultdict(list)
        for line in lines:
            self.add(line)

    def add(self, line: Row | WorkRow) -> None:
        if isinstance(line, WorkRow):
            self._has_counters.add((line.miner, line.support))
            return
        self._rows[line.miner, line.threads, line.output, line.support].append(line)
        if line.status in ("timeout", "memory"):
            self._over_limit[line.miner, line.threads, line.output].append(line)

    def rows(self, cell: Cell, contestant: Contestant) -> list[Row]:
        return self._rows[contestant.label, cell.threads, cell.output, cell.support]

    def succeeded(self, cell: Cell, contestant: Contestant) -> bool:
        return {row.status for row in self.rows(cell, contestant)} == {"ok"}

    def finishers(self, cells: list[Cell], contestants: list[Contestant]) -> list[Contestant]:
        """The contestants that have succeeded in at least one of the cells."""
        return [c for c in contestants if any(self.succeeded(cell, c) for cell in cells)]

    def without_counters(
        self, support: int | None, contestants: list[Contestant]
    ) -> list[Contestant]:
        """The built-in miners whose work has not been counted yet."""
        built_in = (c for c in contestants if c.info.kind == "builtin")
        return [c for c in built_in if (c.label, support) not in self._has_counters]

    def repeats_left(self, cell: Cell, contestant: Contestant, repeats: int) -> set[int]:
        """The numbers of the repeats that are still to be measured. A failure is not repeated."""
        rows = self.rows(cell, contestant)
        if any(row.status != "ok" for row in rows):
            return set()
        return set(range(1, repeats + 1)) - {row.repeat for row in rows}

    def limit_hit_above(self, cell: Cell, contestant: Contestant) -> Row | None:
        """A row in which the contestant ran out of time or memory at a higher support."""
        rows = self._over_limit[contestant.label, cell.threads, cell.output]
        return next((row for row in rows if (row.support or 0) > (cell.support or 0)), None)


def supports_of(series: Series, data: Input) -> list[int | None]:
    """The supports as counts, highest first, or just None if the kind of pattern has no support."""
    if not KINDS[data.info.kind].has_support:
        return [None]
    assert data.info.rows is not None
    counts = {support.count(data.info.rows) for support in series.supports}
    return [*sorted(counts or data.auto_supports, reverse=True)]


def cells_at(series: Series, data: Input, support: int | None) -> list[Cell]:
    """The cells of a series at one support: one for each number of threads."""
    return [
        Cell.from_dataset(data.info, series.task, support, threads, series.output)
        for threads in series.threads
    ]


def warm_up_jobs(
    prepared: list[PreparedSeries], any_path: Path
) -> Iterator[tuple[Contestant, Job]]:
    """One job of each type that the run will need, so that all code is compiled at the start."""
    for series, data in prepared:
        cells = cells_at(series, data, supports_of(series, data)[0])
        reference_miner = reference(series.source.kind)
        yield reference_miner, make_job(cells[0]._replace(threads=1), data, reference_miner, None)
        for contestant, cell in product([reference_miner, *series.contestants], cells):
            yield contestant, warm_up_job(cell, data, contestant, any_path)


def measure_group(
    prepared: list[PreparedSeries], runner: JobRunner, earlier: Iterable[Row | WorkRow]
) -> Iterator[Row | WorkRow]:
    """Measure the series of one dataset and task. A cell that they share is measured only once."""
    lines = list(earlier)
    for series, data in prepared:
        for line in measure_series(series, data, runner, lines):
            lines.append(line)
            yield line


def is_finished(series: Series, data: Input, history: History) -> bool:
    """Whether `measure_series` would add nothing."""
    for support in supports_of(series, data):
        cells = cells_at(series, data, support)
        pairs = product(cells, series.contestants)
        if any(history.repeats_left(cell, c, series.repeats) for cell, c in pairs):
            return False
        finishers = history.finishers(cells, series.contestants)
        if series.counters and history.without_counters(support, finishers):
            return False
        if series.auto and not finishers:
            break
    return True


def measure_series(
    series: Series, data: Input, runner: JobRunner, earlier: Iterable[Row | WorkRow] = ()
) -> Iterator[Row | WorkRow]:
    """Yield each line as it is made. `earlier` are the stored lines of this dataset and task."""
    history = History(earlier)
    for support in supports_of(series, data):
        cells = cells_at(series, data, support)
        for cell in cells:
            for row in _measure_cell(cell, data, series, runner, history):
                history.add(row)
                yield row
        finishers = history.finishers(cells, series.contestants)
        if series.counters:
            uncounted = history.without_counters(support, finishers)
            yield from count_work(cells[0]._replace(threads=1), data, uncounted, runner)
        if series.auto and not finishers:
            return


def _measure_cell(
    cell: Cell, data: Input, series: Series, runner: JobRunner, history: History
) -> Iterator[Row]:
    contestants = [c for c in series.contestants if data.fits(c.input_format)]
    repeats_left = {c: history.repeats_left(cell, c, series.repeats) for c in contestants}
    to_verify = []
    for contestant in filter(repeats_left.get, contestants):
        if row := history.limit_hit_above(cell, contestant):
            resource = "time" if row.status == "timeout" else "memory"
            skipped = Outcome("skipped", f"out of {resource} at support {row.support}")
            yield make_row(cell, data, contestant, min(repeats_left[contestant]), skipped)
        else:
            to_verify.append(contestant)
    if not to_verify:
        return

    to_time = []
    for answer in Verifier(cell, data, runner).verify(to_verify):
        if answer.outcome.status == "ok":
            to_time.append(answer)
        else:
            yield failure_row(cell, data, answer, min(repeats_left[answer.contestant]))

    for repeat in range(1, series.repeats + 1):
        for answer in [answer for answer in to_time if repeat in repeats_left[answer.contestant]]:
            row = time_once(cell, data, answer, repeat, runner)
            if row.status != "ok":
                repeats_left[answer.contestant].clear()
            yield row


def failure_row(cell: Cell, data: Input, answer: Answer, repeat: int) -> Row:
    """The row of a contestant that failed in the verifying pass, and so is not timed."""
    contestant, outcome = answer.contestant, answer.outcome
    return make_row(cell, data, contestant, repeat, outcome, answer.count, answer.verified)


def time_once(cell: Cell, data: Input, answer: Answer, repeat: int, runner: JobRunner) -> Row:
    """Time one repeat of a contestant whose answer has passed verification."""
    contestant = answer.contestant
    only_counts = contestant.only_counts(cell.output)
    destination = scratch_file if cell.output == "file" else null_device
    with nullcontext() if only_counts else destination(runner.scratch) as path:
        outcome = runner.measure(contestant, make_job(cell, data, contestant, path), repeat=repeat)
    if outcome.status != "ok":
        return make_row(cell, data, contestant, repeat, outcome)
    count = answer.count
    if "count" in outcome.result:
        count = outcome.result["count"] + (answer.omitted.n_results if answer.omitted else 0)
    if count != answer.count:
        note = f"{count:,} results when timed, but {answer.count:,} when verified"
        outcome = replace(outcome, status="wrong", note=note)
    elif cell.output == "count" and not only_counts:
        outcome = replace(outcome, note=COULD_NOT_COUNT)
    elif contestant.interface:
        outcome = replace(outcome, note=f"through {contestant.interface}, which writes no text")
    # When the results are taken through an interface, only their number is checked.
    verified = "count" if contestant.interface and answer.verified == "digest" else answer.verified
    row = make_row(cell, data, contestant, repeat, outcome, count, verified)
    row.confirmed_by = answer.confirmed_by
    if answer.digest and not contestant.interface:
        row.digest = f"{answer.digest.value:016x}"
    return row


def count_work(
    cell: Cell, data: Input, contestants: list[Contestant], runner: JobRunner
) -> Iterator[WorkRow]:
    """Count the nodes and the elements touched by each built-in miner, in a separate pass."""
    time_s = runner.limits.time_s * COUNTERS_TIME_FACTOR
    limits = Limits(time_s=time_s, memory_mb=runner.limits.memory_mb)
    for contestant in contestants:
        if contestant.info.kind != "builtin":
            continue
        job = replace(make_job(cell, data, contestant, None), work=True)
        outcome = runner.measure(contestant, job, limits)
        if outcome.status == "ok":
            nodes, elements = outcome.result["nodes"], outcome.result["cells"]
            yield WorkRow(**key_fields(cell, data, contestant), nodes=nodes, cells=elements)
        else:
            log.warning(
                "%s: the work of %s could not be counted (%s)", cell, contestant.label, outcome.note
            )
