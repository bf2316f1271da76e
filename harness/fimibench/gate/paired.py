"""Measures two revisions in pairs, and stores the measurements of each as a run."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from fimibench import store
from fimibench.analysis.results import grouped
from fimibench.config.schema import Config
from fimibench.contestants.base import Contestant, Job, ServerSpec
from fimibench.gate import git
from fimibench.gate.cell_summaries import CellSummary
from fimibench.gate.revisions import CannotCompare, prepare_checkout
from fimibench.gate.schedule import PairedCell, schedule_pairs
from fimibench.gate.stats import DecisionRule
from fimibench.measure.runner import JobRunner, Outcome, choose_method
from fimibench.plan.inputs import Input
from fimibench.plan.series import Plan, make_plan
from fimibench.plan.sources import sources_of
from fimibench.run.execution import manifest_of, prepare_inputs
from fimibench.run.jobs import make_row, warm_up_job
from fimibench.run.sweep import (
    PreparedSeries,
    cells_at,
    count_work,
    failure_row,
    supports_of,
    time_once,
    warm_up_jobs,
)
from fimibench.run.verify import Answer, Verifier
from fimibench.store import Row, Run, WorkRow
from fimibench.store.cell import Cell
from fimibench.store.folder import open_run
from fimibench.terminal import Progress
from fimibench.wording import plural
from fimine import InputError

BASE_FOLDER = "base"  # within the head's run folder


@dataclass(frozen=True)
class Check:
    """What `fimibench check` was asked to compare."""

    config: Config
    base: str
    head: str | None  # None is the working tree.
    threshold: float
    budget: float | None
    data_dir: Path | None


@dataclass(frozen=True)
class Side:
    """One side of a comparison: one revision's contestant in one cell."""

    run: Run
    cell: Cell
    data: Input
    answer: Answer
    cell_summary: CellSummary

    def store_line(self, line: Row | WorkRow) -> None:
        store.append(self.run.folder, line)
        if isinstance(line, Row):
            self.run.rows.append(line)
            self.cell_summary.add(line)
        else:
            self.run.work.append(line)

    def warm_up(self, any_path: Path) -> tuple[Contestant, Job]:
        """The contestant, and the job for which a new server of it must be warmed up."""
        contestant = self.answer.contestant
        return contestant, warm_up_job(self.cell, self.data, contestant, any_path)

    def time_repeat(self, repeat: int, runner: JobRunner) -> None:
        self.store_line(time_once(self.cell, self.data, self.answer, repeat, runner))


def measure_revisions(check: Check, scratch: Path, out: Path, progress: Progress) -> list[Run]:
    """Return the runs of the base and the head."""
    commits, plans = _prepare_revisions(check, scratch, progress)
    both = replace(plans[1], series=[*plans[0].series, *plans[1].series])
    inputs, missing = prepare_inputs(both, scratch, check.data_dir, progress)
    prepared_by_revision = [
        [(s, inputs[s.source]) for s in plan.series if s.source in inputs] for plan in plans
    ]
    method = choose_method()
    prepared = [*prepared_by_revision[0], *prepared_by_revision[1]]
    base, head = (manifest_of(plan, prepared, missing, method) for plan in plans)
    base.commit, head.commit = commits
    head.base_commit, head.started = base.commit, base.started

    runner = JobRunner(scratch, both.limits, method)
    with ExitStack() as stack:
        head_run = stack.enter_context(open_run(out, head, ()))
        runs = [stack.enter_context(open_run(out / BASE_FOLDER, base, ())), head_run]
        stack.enter_context(closing(runner.servers))
        progress.say("Warming up; a miner is compiled when it is first used")
        runner.servers.prepare(warm_up_jobs(prepared, scratch))
        start = time.perf_counter()
        progress.say("Verifying the answers")
        bases, heads = (
            dict(_verify(run, own, runner))
            for run, own in zip(runs, prepared_by_revision, strict=True)
        )
        _fail_if_always_crashing([*bases.values(), *heads.values()])
        matched = _match_sides(bases, heads, head_run, runner)
        progress.say(f"Measuring {plural(len(matched), 'cell')} in pairs")
        order = partial(
            schedule_pairs,
            rule=DecisionRule(check.threshold, len(bases)),
            spent=lambda: time.perf_counter() - start,
            first=check.config.repeats,
            budget=check.budget,
        )
        _time_pairs(matched, order, runner)
    return runs


def _prepare_revisions(
    check: Check, scratch: Path, progress: Progress
) -> tuple[list[str], list[Plan]]:
    """Check out and build both revisions, and return their commits and plans, the base first."""
    config, document = check.config, check.config.origin.document
    for entry in config.datasets:
        sources_of(entry)  # This reports a mistake in the entry before the long build.
        if "auto" in (entry.supports or []):
            raise entry.origin.error("a check needs fixed supports, not auto", "supports")
    repository = (
        None if document.preset else git.repository_root(document.folder)
    ) or git.repository_root(Path())
    if repository is None:
        raise InputError(f"neither {document.title} nor the current folder is in a git repository")
    base = git.resolve(repository, check.base)
    head = git.resolve(repository, check.head) if check.head else None

    plans = []
    # The names are equally long: even the length of a path can change a program's speed.
    for name, commit in (("base", base), ("head", head)):
        progress.say(f"{'Building' if config.build else 'Checking out'} the {name}")
        plans.append(
            make_plan(config, prepare_checkout(repository, commit, scratch / name, config))
        )
    absent_before = {absent.name for absent in plans[0].missing_contestants}
    for absent in plans[1].missing_contestants:
        if absent.what == "contestant" and absent.name in absent_before:
            raise CannotCompare(f"neither revision has {absent.name} of its own: {absent.reason}")
    return [base, head or git.working_commit(repository, base)], plans


def _cells(prepared: list[PreparedSeries]) -> Iterator[tuple[Cell, Input, list[Contestant]]]:
    for series, data in prepared:
        for support in supports_of(series, data):
            for cell in cells_at(series, data, support):
                yield cell, data, series.contestants


def _verify(
    run: Run, prepared: list[PreparedSeries], runner: JobRunner
) -> Iterator[tuple[object, Side]]:
    """Verify one revision and count its work. Yield each side under a key shared by the revisions.

    The revisions are verified separately, since two with the same bug could outvote the reference.
    """
    seen: set[object] = set()
    for cell, data, contestants in _cells(prepared):
        names = {c: (str(cell), cell.output, c.label) for c in contestants}
        new = [contestant for contestant in contestants if names[contestant] not in seen]
        seen.update(names.values())
        serial = cell._replace(threads=1)  # Work is counted once, on one thread.
        for answer in Verifier(cell, data, runner).verify(new):
            side, contestant = Side(run, cell, data, answer, CellSummary()), answer.contestant
            if answer.outcome.status != "ok":
                side.store_line(failure_row(cell, data, answer, 1))
            elif (counted := (str(serial), contestant.label)) not in seen:
                seen.add(counted)
                for line in count_work(serial, data, [contestant], runner):
                    side.store_line(line)
            yield names[contestant], side


def _fail_if_always_crashing(sides: list[Side]) -> None:
    """Stop if a contestant never runs, so that a mistake in the config cannot disable its gate."""
    if any(side.cell_summary.status == "wrong" for side in sides):
        return  # A wrong answer is more serious, and must be reported instead.
    for label, own in grouped(sides, lambda side: side.answer.contestant.label).items():
        on_both_sides = len({side.run.folder for side in own}) == 2
        if on_both_sides and all(side.cell_summary.status == "crashed" for side in own):
            raise CannotCompare(
                f"{label} crashes in every cell of both revisions: {own[-1].cell_summary.note}"
            )


def _match_sides(
    bases: dict[object, Side], heads: dict[object, Side], head_run: Run, runner: JobRunner
) -> list[tuple[Side, Side]]:
    """Match the sides that run in both revisions. Any other is timed once, to be listed."""
    lost = {absent.name: absent.reason for absent in head_run.manifest.missing}
    matched = []
    for name in bases | heads:
        present = [side[name] for side in (bases, heads) if name in side]
        running = [side for side in present if side.cell_summary.status == "ok"]
        if len(running) == 2:
            matched.append((bases[name], heads[name]))
            continue
        for side in running:
            side.time_repeat(1, runner)
        if name not in heads:
            gone = replace(bases[name], run=head_run, cell_summary=CellSummary())
            contestant = gone.answer.contestant
            outcome = Outcome("crashed", lost.get(contestant.label, "the head no longer has it"))
            gone.store_line(make_row(gone.cell, gone.data, contestant, 1, outcome))
    return matched


def _time_pairs(
    matched: list[tuple[Side, Side]],
    order: Callable[[list[PairedCell]], Iterator[int]],
    runner: JobRunner,
) -> None:
    trials = [PairedCell(base.cell_summary, head.cell_summary) for base, head in matched]
    # For each server of the head, the cells that it has measured since it was started.
    served: dict[ServerSpec, set[int]] = defaultdict(set)
    for index in order(trials):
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
