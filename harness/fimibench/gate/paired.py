"""Verifies the two sides of each cell, measures them in pairs, and stores each side as a run."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fimibench import store
from fimibench.analysis.results import grouped
from fimibench.contestants.base import Contestant, Job, ServerSpec
from fimibench.gate import callgrind
from fimibench.gate.cell_summaries import CellSummary, answer_id, summary_name
from fimibench.gate.revisions import CannotCompare
from fimibench.gate.schedule import PairedCell
from fimibench.measure.runner import JobRunner, Outcome
from fimibench.plan.inputs import Input
from fimibench.run.answers.verify import Answer, Verifier
from fimibench.run.jobs import make_row, warm_up_job
from fimibench.run.sweep import (
    PreparedSeries,
    cells_at,
    count_work,
    failure_row,
    supports_of,
    time_once,
)
from fimibench.store import Instructions, Row, Run
from fimibench.store.cell import Cell

BASE_FOLDER = "base"  # within the head's run folder

PlannedCell = tuple[Cell, Input, list[Contestant]]


@dataclass
class Side:
    """One side of a comparison: one revision's contestant in one cell."""

    run: Run
    cell: Cell
    data: Input
    answer: Answer
    summary: CellSummary
    rows: list[Row] = field(default_factory=list)
    counts: callgrind.Counts | None = None
    total: Instructions | None = None  # If it is set, it is stored with each row.

    def store(self, row: Row) -> None:
        if row.status == "wrong":  # To be accepted, it has to be told from other wrong answers.
            row.digest = _digest_of(self.answer)
        row.instructions = self.total
        store.append(self.run.folder, row)
        self.run.rows.append(row)
        self.rows.append(row)
        self.summary.add(row)

    def warm_up(self, any_path: Path) -> tuple[Contestant, Job]:
        """The contestant, and the job for which a new server of it must be warmed up."""
        contestant = self.answer.contestant
        return contestant, warm_up_job(self.cell, self.data, contestant, any_path)

    def time_repeat(self, repeat: int, runner: JobRunner) -> None:
        self.store(time_once(self.cell, self.data, self.answer, repeat, runner))

    def instructions(self, runner: JobRunner) -> callgrind.Counts:
        """The instructions of a command. They are counted only once."""
        contestant = self.answer.contestant
        self.counts = self.counts or callgrind.count_instructions(
            self.cell, self.data, contestant, runner
        )
        return self.counts


Sides = dict[str, Side]  # The keys are made by `summary_name`.
Matched = dict[str, tuple[Side, Side]]  # The base and the head, by the same keys.


def planned_cells(prepared: list[PreparedSeries]) -> Iterator[PlannedCell]:
    """Each cell with its contestants. If two series share a cell, each contestant comes once."""
    seen: set[str] = set()
    for series, data in prepared:
        for support in supports_of(series, data):
            for cell in cells_at(series, data, support):
                names = {summary_name(c.label, cell): c for c in series.contestants}
                if new := [contestant for name, contestant in names.items() if name not in seen]:
                    yield cell, data, new
                seen.update(names)


def verify_sides(
    run: Run, cells: list[PlannedCell], accepted: frozenset[str], runner: JobRunner
) -> Sides:
    """Verify one revision and count its work.

    The revisions are verified separately, since two with the same bug could outvote the reference.
    """
    sides, counted = {}, set()
    for cell, data, contestants in cells:
        serial = cell._replace(threads=1)  # Work is counted once, on one thread.
        for found in Verifier(cell, data, runner).verify(contestants):
            label = found.contestant.label
            name = summary_name(label, cell)
            answer = _overrule_if_accepted(found, name, accepted)
            summary = CellSummary.empty(label, cell, run.manifest)
            side = sides[name] = Side(run, cell, data, answer, summary)
            if answer.outcome.status != "ok":
                side.store(failure_row(cell, data, answer, 1))
            elif (str(serial), label) not in counted:
                counted.add((str(serial), label))
                for line in count_work(serial, data, [answer.contestant], runner):
                    store.append(run.folder, line)
                    run.work.append(line)
    return sides


def _overrule_if_accepted(answer: Answer, name: str, accepted: frozenset[str]) -> Answer:
    """An accepted answer is not verified, but it is timed, so that its cell stays in the gate."""
    if answer.outcome.status != "wrong" or answer.count is None:
        return answer
    if answer_id(name, answer.count, _digest_of(answer)) not in accepted:
        return answer
    return Answer(answer.contestant, Outcome("ok"), answer.count, answer.digest)


def _digest_of(answer: Answer) -> str | None:
    return f"{answer.digest.value:016x}" if answer.digest else None


def fail_if_always_crashing(sides: list[Side]) -> None:
    """Stop if a contestant never runs, so that a mistake in the config cannot disable its gate."""
    if any(side.summary.status == "wrong" for side in sides):
        return  # A wrong answer is more serious, and must be reported instead.
    for label, own in grouped(sides, lambda side: side.answer.contestant.label).items():
        on_both_sides = len({side.run.folder for side in own}) == 2
        if on_both_sides and all(side.summary.status == "crashed" for side in own):
            raise CannotCompare(
                f"{label} crashes in every cell of both revisions: {own[-1].summary.note}"
            )


def match_sides(bases: Sides, heads: Sides, head_run: Run, runner: JobRunner) -> Matched:
    """Match the sides that run in both revisions. Any other is timed once, to be listed."""
    lost = {absent.name: absent.reason for absent in head_run.manifest.missing}
    matched = {}
    for name in bases | heads:
        present = [side[name] for side in (bases, heads) if name in side]
        running = [side for side in present if side.summary.status == "ok"]
        if len(running) == 2:
            matched[name] = bases[name], heads[name]
            continue
        for side in running:
            side.time_repeat(1, runner)
        if name not in heads:
            gone = replace(bases[name], run=head_run, summary=CellSummary(), rows=[])
            contestant = gone.answer.contestant
            outcome = Outcome("crashed", lost.get(contestant.label, "the head no longer has it"))
            gone.store(make_row(gone.cell, gone.data, contestant, 1, outcome))
    return matched


def count_instructions(matched: Matched, runner: JobRunner) -> Iterator[str]:
    """Count the instructions of the commands. Yield a note for each cell in which that fails."""
    for base, head in matched.values():
        if head.answer.contestant.argv:
            try:
                base.total, head.total = (s.instructions(runner).total() for s in (base, head))
            except callgrind.CannotProfile as error:
                yield f"{head.summary.miner} is judged by its time, because {error}."


def time_pairs(
    matched: list[tuple[Side, Side]],
    trials: list[PairedCell],
    order: Iterator[int],
    runner: JobRunner,
) -> None:
    """Measure a pair for each index in `order`. The indexes are those of both lists."""
    # For each server of the head, the cells that it has measured since it was started.
    served: dict[ServerSpec, set[int]] = defaultdict(set)
    for index in order:
        # The chance layout of a server's memory changes times by up to 5%, and all its forks
        # inherit it. So no two pairs of a cell may be measured by the same servers.
        cells = served[matched[index][1].answer.contestant.server_spec]
        if index in cells:
            runner.servers.restart(side.warm_up(runner.scratch) for side in matched[index])
            cells.clear()
        cells.add(index)
        # The order is random, so that with equal code no pattern in the noise can favour one side.
        for side in random.sample(matched[index], 2):
            side.time_repeat(trials[index].pairs, runner)
