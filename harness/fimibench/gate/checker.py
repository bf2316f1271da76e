"""Builds revisions of a repository and compares them, two at a time, under one config."""

import math
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fimibench.config.schema import Config
from fimibench.contestants.base import Contestant
from fimibench.gate import git, paired
from fimibench.gate.findings import Comparison
from fimibench.gate.judge import Criteria, compare_runs
from fimibench.gate.paired import BASE_FOLDER, Matched, PlannedCell
from fimibench.gate.profiles import profile
from fimibench.gate.revisions import CannotCompare, prepare_checkout
from fimibench.gate.schedule import PairedCell, schedule_pairs
from fimibench.gate.selection import select_cells
from fimibench.measure.runner import JobRunner, choose_method
from fimibench.plan.inputs import Input
from fimibench.plan.series import Plan, make_plan
from fimibench.plan.sources import Source, sources_of
from fimibench.run.execution import manifest_of, prepare_inputs
from fimibench.run.sweep import PreparedSeries, warm_up_jobs
from fimibench.store import Limits, Manifest, Missing, Run
from fimibench.store.folder import open_run
from fimibench.terminal import Progress
from fimibench.wording import plural
from fimine import InputError

SUGGESTED_BUDGET = 3  # times what an inconclusive check has taken


@dataclass(frozen=True)
class Settings:
    """How the revisions are to be measured and judged."""

    config: Config
    criteria: Criteria
    budget: float | None = None
    data_dir: Path | None = None
    instructions: bool = False  # Whether commands are judged by them, instead of by time.


@dataclass(frozen=True)
class Revision:
    """A revision that has been built in the folder `home`."""

    commit: str | None  # None stands for the working tree, which is never the base.
    home: Path
    plan: Plan

    def remove(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)


class Checker:
    """Prepares each dataset only once, however many comparisons it makes."""

    def __init__(self, settings: Settings, scratch: Path, progress: Progress) -> None:
        self.settings = settings
        self.progress = progress
        self._scratch = scratch.resolve()
        self._inputs: dict[Source, Input] = {}
        self._unavailable: dict[str, Missing] = {}
        self._runner: JobRunner | None = None
        self._say_once = cache(progress.say)  # Not again in each of many comparisons.
        for entry in settings.config.datasets:
            sources_of(entry)  # This reports a mistake in the entry before the long build.
            if "auto" in (entry.supports or []):
                raise entry.origin.error("a check needs fixed supports, not auto", "supports")
        self.repository = _repository_of(settings.config)

    def build(self, commit: str | None, name: str) -> Revision:
        """Check out and build a commit, or the working tree. Messages call it by its `name`."""
        config, home = self.settings.config, self._new_folder()
        self.progress.say(f"{'Building' if config.build else 'Checking out'} {name}")
        try:
            checkout = prepare_checkout(self.repository, commit, home, config, name)
        except CannotCompare:
            shutil.rmtree(home, ignore_errors=True)
            raise
        return Revision(commit, home, make_plan(config, checkout))

    def compare(
        self,
        base: Revision,
        head: Revision,
        *,
        out: Path | None = None,
        only: Collection[str] = (),
        scale: float = 1.0,
        with_profiles: bool = False,
    ) -> Comparison:
        """Measure two revisions in pairs, in all cells or `only` in some, and judge them.

        The head's run is stored in `out`, with the base's in a subfolder.
        """
        _fail_if_missing_in_both(base.plan, head.plan)
        criteria = replace(self.settings.criteria, scale=scale)
        prepared = [self._prepare(revision.plan) for revision in (base, head)]
        manifests = self._manifests(base, head, [*prepared[0], *prepared[1]])
        planned = [list(paired.planned_cells(own)) for own in prepared]
        cells = select_cells(planned, only, manifests[1])
        out = out or self._new_folder()
        with ExitStack() as stack:
            head_run = stack.enter_context(open_run(out, manifests[1], ()))
            base_run = stack.enter_context(open_run(out / BASE_FOLDER, manifests[0], ()))
            needed = {c for own in cells for _, _, contestants in own for c in contestants}
            runner = stack.enter_context(
                self._warmed_up(needed, [*prepared[0], *prepared[1]], head.plan.limits)
            )
            start = time.perf_counter()
            matched = self._verify([base_run, head_run], cells, runner)
            notes = []
            if self.settings.instructions:
                self._say_once("Counting instructions")
                notes = list(dict.fromkeys(paired.count_instructions(matched, runner)))
            self._time(matched, criteria, start, runner)
            comparison = compare_runs(base_run, head_run, criteria)
            comparison.notes += notes
            if comparison.result == "Inconclusive":
                comparison.advice.append(_advise(time.perf_counter() - start, matched))
            for finding in comparison.not_passed if with_profiles else []:
                if finding.estimates or finding.work:
                    self.progress.say(f"Profiling {finding.full_title}")
                    finding.profile = profile(*matched[finding.cell], runner)
        return comparison

    def close(self) -> None:
        if self._runner:
            self._runner.servers.close()

    @contextmanager
    def _warmed_up(
        self, needed: set[Contestant], prepared: list[PreparedSeries], limits: Limits
    ) -> Iterator[JobRunner]:
        """Start these contestants' servers, and stop them afterwards. The reference's is kept."""
        runner = self._runner = self._runner or JobRunner(self._scratch, limits, choose_method())
        series = [
            (replace(one, contestants=contestants), data)
            for one, data in prepared
            if (contestants := [c for c in one.contestants if c in needed])
        ]
        self._say_once("Warming up; a miner is compiled when it is first used")
        runner.servers.prepare(warm_up_jobs(series, self._scratch))
        try:
            yield runner
        finally:
            for contestant in needed:
                runner.servers.stop(contestant.server_spec)

    def _new_folder(self) -> Path:
        # The names are equally long: even the length of a path can change a program's speed.
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def _prepare(self, plan: Plan) -> list[PreparedSeries]:
        known = self._inputs.keys()
        new = [
            s
            for s in plan.series
            if s.source not in known and s.source.name not in self._unavailable
        ]
        if new:
            folder, data_dir = self._new_folder(), self.settings.data_dir
            inputs, missing = prepare_inputs(
                replace(plan, series=new), folder, data_dir, self.progress
            )
            self._inputs |= inputs
            self._unavailable |= {absent.name: absent for absent in missing}
        return [(s, self._inputs[s.source]) for s in plan.series if s.source in known]

    def _manifests(
        self, base: Revision, head: Revision, prepared: list[PreparedSeries]
    ) -> list[Manifest]:
        missing = list(self._unavailable.values())
        old, new = (manifest_of(r.plan, prepared, missing, choose_method()) for r in (base, head))
        old.commit = new.base_commit = base.commit
        new.commit = head.commit or git.working_commit(self.repository, str(base.commit))
        new.started = old.started
        return [old, new]

    def _verify(
        self, runs: list[Run], cells: list[list[PlannedCell]], runner: JobRunner
    ) -> Matched:
        self._say_once("Verifying the answers")
        bases, heads = (
            paired.verify_sides(run, own, self.settings.criteria.accepted, runner)
            for run, own in zip(runs, cells, strict=True)
        )
        paired.fail_if_always_crashing([*bases.values(), *heads.values()])
        return paired.match_sides(bases, heads, runs[1], runner)

    def _time(self, matched: Matched, criteria: Criteria, start: float, runner: JobRunner) -> None:
        self._say_once(f"Measuring {plural(len(matched), 'cell')} in pairs")
        trials = [
            PairedCell(base.summary, head.summary, criteria.rule(head.summary, len(matched)))
            for base, head in matched.values()
        ]
        order = schedule_pairs(
            trials,
            spent=lambda: time.perf_counter() - start,
            first=self.settings.config.repeats,
            budget=self.settings.budget,
        )
        paired.time_pairs(list(matched.values()), trials, order, runner)


def _repository_of(config: Config) -> Path:
    document = config.origin.document
    around_config = None if document.preset else git.repository_root(document.folder)
    if repository := around_config or git.repository_root(Path()):
        return repository
    raise InputError(f"neither {document.title} nor the current folder is in a git repository")


def _fail_if_missing_in_both(base: Plan, head: Plan) -> None:
    absent_before = {absent.name for absent in base.missing_contestants}
    for absent in head.missing_contestants:
        if absent.what == "contestant" and absent.name in absent_before:
            raise CannotCompare(f"neither revision has {absent.name} of its own: {absent.reason}")


def _advise(seconds: float, matched: Matched) -> str:
    """What to change after a check that has taken so long and was inconclusive."""
    minutes = max(2, math.ceil(SUGGESTED_BUDGET * seconds / 60))
    advice = f"To decide, measure for longer with --budget {minutes}min, or on a quieter machine."
    if any(head.answer.contestant.argv and not head.total for _, head in matched.values()):
        advice += " With --instructions, noise does not affect a command."
    return advice
