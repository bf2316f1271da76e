"""Knows what a run still lacks, and stores each line as it comes, wherever it was measured."""

from collections import defaultdict
from dataclasses import dataclass

from fimibench import store
from fimibench.run.sweep import History, Workload, is_finished, supports_of
from fimibench.store import Machine, Row, Run, WorkRow
from fimibench.terminal import Progress


@dataclass(eq=False)
class Unit:
    """The series of one dataset and task, which one kind of machine measures in turn."""

    work: Workload
    lines: list[Row | WorkRow]  # What is stored of it.
    machine: Machine | None  # The kind that has begun it.
    steps_left: int  # Of the progress bar.

    def __str__(self) -> str:
        series, _ = self.work[0]
        return f"{series.source}, {series.task}"


class Recorder:
    """`unfinished` lists the units that lacked anything at the start, in the plan's order."""

    def __init__(self, work: Workload, run: Run, progress: Progress) -> None:
        self._run = run
        self._progress = progress
        self.unfinished = _unfinished(work, run)
        self._total = _steps(work)

    def start(self) -> None:
        self._progress.start(self._total, self._steps_done)

    def add(self, unit: Unit, line: Row | WorkRow) -> None:
        store.append(self._run.folder, line)
        unit.lines.append(line)
        if isinstance(line, WorkRow):
            self._run.work.append(line)
            return
        self._run.rows.append(line)
        unit.machine = self._run.machine_of(line)
        # A failure stands for its remaining repeats.
        steps = 1 if line.status == "ok" else unit.work[0][0].repeats - line.repeat + 1
        unit.steps_left -= steps
        self._progress.measured(line, steps)

    def finish(self, unit: Unit) -> None:
        skipped, unit.steps_left = unit.steps_left, 0
        if skipped:
            self._progress.advance_to(self._steps_done)

    @property
    def _steps_done(self) -> int:
        return self._total - sum(unit.steps_left for unit in self.unfinished)


def _unfinished(work: Workload, run: Run) -> list[Unit]:
    parts: dict[tuple[store.DatasetKey, str], Workload] = defaultdict(list)
    for series, data in work:
        key = store.dataset_key(data.info.name, data.info.params)
        parts[key, series.task].append((series, data))
    lines: dict[tuple[store.DatasetKey, str], list[Row | WorkRow]] = defaultdict(list)
    stored: list[Row | WorkRow] = [*run.rows, *run.work]
    for line in stored:
        lines[store.dataset_key(line.dataset, line.params), line.task].append(line)
    units = []
    for name, part in parts.items():
        history = History(lines[name])
        if not all(is_finished(series, data, history) for series, data in part):
            rows = [line for line in lines[name] if isinstance(line, Row)]
            machine = run.machine_of(rows[0]) if rows else None
            units.append(Unit(part, lines[name], machine, max(_steps(part) - len(rows), 0)))
    return units


def _steps(work: Workload) -> int:
    return sum(len(supports_of(series, data)) * series.per_support for series, data in work)
