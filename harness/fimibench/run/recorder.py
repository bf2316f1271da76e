"""Finds what a run still lacks, and stores each new line, wherever it was measured."""

from collections import defaultdict
from dataclasses import dataclass

from fimibench import store
from fimibench.run.sweep import History, PreparedSeries, is_finished, supports_of
from fimibench.store import Machine, Row, Run, WorkRow
from fimibench.store.cell import Cell
from fimibench.terminal import Progress


@dataclass(eq=False)
class SeriesGroup:
    """All the series of one dataset and task. They are measured on one type of machine."""

    prepared: list[PreparedSeries]
    lines: list[Row | WorkRow]  # the lines that have been stored for the group
    machine: Machine | None  # the type of machine on which it was begun, if it was
    steps_left: int  # on the progress bar

    def __str__(self) -> str:
        series, _ = self.prepared[0]
        return f"{series.source}, {series.task}"


class Recorder:
    """Appends lines to the run folder, and advances the progress bar.

    `unfinished` lists the groups that were incomplete at the start, in the order of the plan.
    """

    def __init__(self, prepared: list[PreparedSeries], run: Run, progress: Progress) -> None:
        self._run = run
        self._progress = progress
        self.unfinished = _unfinished_groups(prepared, run)
        self._total_steps = _count_steps(prepared)

    def start(self) -> None:
        self._progress.start(self._total_steps, self._steps_done)

    def add(self, group: SeriesGroup, line: Row | WorkRow) -> None:
        store.append(self._run.folder, line)
        group.lines.append(line)
        if isinstance(line, WorkRow):
            self._run.work.append(line)
            return
        self._run.rows.append(line)
        group.machine = self._run.machine_of(line)
        series, data = group.prepared[0]
        # A failure is not repeated, so it also counts for the remaining repeats.
        steps = 1 if line.status == "ok" else series.repeats - line.repeat + 1
        group.steps_left -= steps
        cell = Cell.from_dataset(data.info, line.task, line.support, line.threads, line.output)
        self._progress.measured(cell, line, steps)

    def finish(self, group: SeriesGroup) -> None:
        """Count a group as done, including any automatic supports that were not reached."""
        skipped, group.steps_left = group.steps_left, 0
        if skipped:
            self._progress.advance_to(self._steps_done)

    @property
    def _steps_done(self) -> int:
        return self._total_steps - sum(group.steps_left for group in self.unfinished)


def _unfinished_groups(prepared: list[PreparedSeries], run: Run) -> list[SeriesGroup]:
    members: dict[tuple[store.DatasetKey, str], list[PreparedSeries]] = defaultdict(list)
    for series, data in prepared:
        dataset = store.dataset_key(data.info.name, data.info.params)
        members[dataset, series.task].append((series, data))
    lines: dict[tuple[store.DatasetKey, str], list[Row | WorkRow]] = defaultdict(list)
    stored: list[Row | WorkRow] = [*run.rows, *run.work]
    for line in stored:
        lines[store.dataset_key(line.dataset, line.params), line.task].append(line)
    groups = []
    for key, own in members.items():
        history = History(lines[key])
        if not all(is_finished(series, data, history) for series, data in own):
            rows = [line for line in lines[key] if isinstance(line, Row)]
            machine = run.machine_of(rows[0]) if rows else None
            steps_left = max(_count_steps(own) - len(rows), 0)
            groups.append(SeriesGroup(own, lines[key], machine, steps_left))
    return groups


def _count_steps(prepared: list[PreparedSeries]) -> int:
    return sum(
        len(supports_of(series, data)) * series.measurements_per_support
        for series, data in prepared
    )
