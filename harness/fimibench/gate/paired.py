"""Measures two revisions in pairs, and stores each side as a run."""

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
from fimibench.contestants.base import Contestant, Host
from fimibench.gate import git
from fimibench.gate.records import Record
from fimibench.gate.revisions import CannotCompare, lay_out
from fimibench.gate.schedule import Trial, turns
from fimibench.gate.stats import Rule
from fimibench.measure.runner import JobRunner, Outcome, choose_method
from fimibench.plan.series import Plan, make_plan
from fimibench.plan.sources import sources_of
from fimibench.run.execution import manifest_of, prepare_inputs
from fimibench.run.rows import Cell
from fimibench.run.sweep import (
    Workload,
    count_work,
    example_job,
    example_jobs,
    supports_of,
    time_once,
)
from fimibench.run.verify import Answer, Verifier
from fimibench.store import Row, Run, WorkRow
from fimibench.store.folder import open_run
from fimibench.terminal import Progress
from fimibench.wording import plural
from fimine import InputError

BASE_FOLDER = "base"  # within the head's run folder


@dataclass(frozen=True)
class Check:
    config: Config
    base: str
    head: str | None  # None is the working tree.
    threshold: float
    budget: float | None
    data_dir: Path | None


@dataclass(frozen=True)
class Entrant:
    """One side's contestant in one cell."""

    run: Run
    cell: Cell
    answer: Answer
    record: Record

    def keep(self, line: Row | WorkRow) -> None:
        store.append(self.run.folder, line)
        if isinstance(line, Row):
            self.run.rows.append(line)
            self.record.add(line)
        else:
            self.run.work.append(line)

    def time(self, repeat: int, runner: JobRunner) -> None:
        self.keep(time_once(self.cell, self.answer, repeat, runner))


def measure_revisions(check: Check, scratch: Path, out: Path, progress: Progress) -> list[Run]:
    """Return the runs of the base and the head."""
    commits, plans = _prepare_sides(check, scratch, progress)
    both = replace(plans[1], series=[*plans[0].series, *plans[1].series])
    inputs, missing = prepare_inputs(both, scratch, check.data_dir, progress)
    works = [[(s, inputs[s.source]) for s in plan.series if s.source in inputs] for plan in plans]
    method = choose_method()
    work = [*works[0], *works[1]]
    base, head = (manifest_of(plan, work, missing, method) for plan in plans)
    base.commit, head.commit = commits
    head.base_commit, head.started = base.commit, base.started

    runner = JobRunner(scratch, both.limits, method)
    with ExitStack() as stack:
        head_run = stack.enter_context(open_run(out, head, ()))
        runs = [stack.enter_context(open_run(out / BASE_FOLDER, base, ())), head_run]
        stack.enter_context(closing(runner.servers))
        progress.say("Warming up; a miner is compiled at its first use")
        runner.servers.prepare(example_jobs(work, scratch))
        start = time.perf_counter()
        progress.say("Verifying the answers")
        sides = [dict(_verify(run, own, runner)) for run, own in zip(runs, works, strict=True)]
        _refuse_the_lifeless([*sides[0].values(), *sides[1].values()])
        matches = _match(sides[0], sides[1], head_run, runner)
        progress.say(f"Measuring {plural(len(matches), 'cell')} in pairs")
        order = partial(
            turns,
            rule=Rule(check.threshold, len(sides[0])),
            spent=lambda: time.perf_counter() - start,
            first=check.config.repeats,
            budget=check.budget,
        )
        _time_pairs(matches, order, runner)
    return runs


def _prepare_sides(check: Check, scratch: Path, progress: Progress) -> tuple[list[str], list[Plan]]:
    config, document = check.config, check.config.origin.document
    for entry in config.datasets:
        sources_of(entry)  # Its faults are better met before a long build.
        if "auto" in (entry.supports or []):
            raise entry.origin.error("a check needs fixed supports, not auto", "supports")
    repository = (None if document.preset else git.top_of(document.folder)) or git.top_of(Path())
    if repository is None:
        raise InputError(f"neither {document.title} nor the current folder is in a git repository")
    base = git.resolve(repository, check.base)
    head = git.resolve(repository, check.head) if check.head else None

    plans = []
    # The names are equally long: even the length of a path can change a program's speed.
    for name, commit in (("base", base), ("head", head)):
        progress.say(f"{'Building' if config.build else 'Laying out'} the {name}")
        plans.append(make_plan(config, lay_out(repository, commit, scratch / name, config)))
    absent_before = {absent.name for absent in plans[0].missing_peers}
    for absent in plans[1].missing_peers:
        if absent.what == "contestant" and absent.name in absent_before:
            raise CannotCompare(f"neither revision has {absent.name} of its own: {absent.reason}")
    return [base, head or git.working_commit(repository, base)], plans


def _cells(work: Workload) -> Iterator[tuple[Cell, list[Contestant]]]:
    for series, data in work:
        for support in supports_of(series, data):
            for threads in series.threads:
                yield Cell(data, series.task, support, threads, series.output), series.contestants


def _verify(run: Run, work: Workload, runner: JobRunner) -> Iterator[tuple[object, Entrant]]:
    """Each side is verified alone, or two revisions with one fault could outvote the reference."""
    seen: set[object] = set()
    for cell, contestants in _cells(work):
        names = {c: (str(cell), cell.output, c.label) for c in contestants}
        new = [contestant for contestant in contestants if names[contestant] not in seen]
        seen.update(names.values())
        for answer in Verifier(cell, runner).verify(new):
            entrant, who = Entrant(run, cell, answer, Record()), answer.contestant
            if answer.outcome.status != "ok":
                entrant.keep(cell.row(who, 1, answer.outcome, answer.count, answer.verified))
            elif (serial := (str(replace(cell, threads=1)), who.label)) not in seen:
                seen.add(serial)
                for line in count_work(replace(cell, threads=1), [who], runner):
                    entrant.keep(line)
            yield names[who], entrant


def _refuse_the_lifeless(entrants: list[Entrant]) -> None:
    """A slip in the config must not switch off a contestant's gate."""
    if any(entrant.record.status == "wrong" for entrant in entrants):
        return  # That is the worse news.
    for label, own in grouped(entrants, lambda entrant: entrant.answer.contestant.label).items():
        on_both_sides = len({entrant.run.folder for entrant in own}) == 2
        if on_both_sides and all(entrant.record.status == "crashed" for entrant in own):
            raise CannotCompare(
                f"{label} crashes in every cell of both revisions: {own[-1].record.note}"
            )


def _match(
    bases: dict[object, Entrant], heads: dict[object, Entrant], head_run: Run, runner: JobRunner
) -> list[tuple[Entrant, Entrant]]:
    """Return the cells that run on both sides. Any other is measured once, to be listed."""
    lost = {absent.name: absent.reason for absent in head_run.manifest.missing}
    matches = []
    for name in bases | heads:
        present = [side[name] for side in (bases, heads) if name in side]
        running = [entrant for entrant in present if entrant.record.status == "ok"]
        if len(running) == 2:
            matches.append((bases[name], heads[name]))
            continue
        for entrant in running:
            entrant.time(1, runner)
        if name not in heads:
            cell, who = bases[name].cell, bases[name].answer.contestant
            outcome = Outcome("crashed", lost.get(who.label, "it is gone"))
            replace(bases[name], run=head_run, record=Record()).keep(cell.row(who, 1, outcome))
    return matches


def _time_pairs(
    matches: list[tuple[Entrant, Entrant]],
    order: Callable[[list[Trial]], Iterator[int]],
    runner: JobRunner,
) -> None:
    trials = [Trial(base.record, head.record) for base, head in matches]
    served: dict[Host, set[int]] = defaultdict(set)  # The cells that each head's server has had.
    for index in order(trials):
        # A server's luck with the layout of its memory, worth up to 5%, passes to all its forks.
        # So no two pairs of a cell may come from the same servers.
        cells = served[matches[index][1].answer.contestant.host]
        if index in cells:
            sides = [(entrant.cell, entrant.answer.contestant) for entrant in matches[index]]
            runner.servers.renew(
                (who, example_job(cell, who, runner.scratch)) for cell, who in sides
            )
            cells.clear()
        cells.add(index)
        # A coin says who goes first. With equal code, no noise can then favour a side.
        for entrant in random.sample(matches[index], 2):
            entrant.time(trials[index].pairs, runner)
