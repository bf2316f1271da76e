"""The data of a report: the runs, the report's settings, and the summarized results."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fimibench.analysis.results import CellResult, summarize
from fimibench.analysis.rules import OTHER_MEASURE, Rule, choose_rule
from fimibench.analysis.runs import Measurement, labels, measurements, read_runs
from fimibench.config.report import ReportSettings
from fimibench.store import ContestantInfo, Manifest, Missing, Run
from fimibench.wording import MEASURES
from fimine.errors import InputError, unknown

log = logging.getLogger("fimibench")


@dataclass(frozen=True)
class ReportData:
    runs: dict[str, Run]
    settings: ReportSettings
    labels: list[str]  # Every contestant, shown or not. A label's index decides its line style.
    shown: list[str]  # The labels that the settings select.
    baseline: str | None
    rule: Rule
    measurements: list[Measurement]

    @cached_property
    def results(self) -> list[CellResult]:
        return summarize(self.measurements, self.rule)

    @property
    def measure_name(self) -> str:
        return MEASURES[self.rule.measure][0]

    @cached_property
    def under_other_rule(self) -> "ReportData":
        return replace(self, rule=self.rule._replace(measure=OTHER_MEASURE[self.rule.measure]))

    @property
    def manifests(self) -> list[Manifest]:
        return [run.manifest for run in self.runs.values()]

    @property
    def contestants(self) -> list[ContestantInfo]:
        known = {info.label: info for manifest in self.manifests for info in manifest.contestants}
        return [known[label] for label in self.shown if label in known]

    @property
    def missing(self) -> list[Missing]:
        """The datasets and contestants that a run had to leave out and no other run has."""
        present = {data.name for run in self.manifests for data in run.datasets} | {*self.labels}
        missing = {m.name: m for run in self.manifests for m in run.missing}
        return [m for name, m in missing.items() if name not in present]

    @property
    def machine_types(self) -> list[str]:
        """The types of machine that measured. A run on a cluster may have several."""
        measured = (run.machine_of(row) for run in self.runs.values() for row in run.rows)
        listed = list(dict.fromkeys(measured)) or [manifest.machine for manifest in self.manifests]
        return list(dict.fromkeys(map(str, listed)))

    @property
    def machine_labels(self) -> dict[str, str]:
        """A short label for each type of machine. It is empty if there is only one type."""
        machines = self.machine_types
        return {m: f"machine {n}" for n, m in enumerate(machines, 1)} if machines[1:] else {}


def read_report_data(run_dirs: Iterable[Path | str], overrides: dict[str, Any]) -> ReportData:
    return report_data(read_runs(run_dirs), overrides)


def report_data(runs: dict[str, Run], overrides: dict[str, Any]) -> ReportData:
    """Apply the settings that the first run stored, and then the overrides."""
    first = next(iter(runs.values())).manifest
    given = {key: value for key, value in overrides.items() if key != "baseline"}
    try:
        settings = ReportSettings.model_validate(first.report | given)
    except ValidationError as error:
        first_error = error.errors()[0]
        raise InputError(f"report setting {first_error['loc'][0]}: {first_error['msg']}") from None

    all_labels = labels(runs)
    shown = _select(settings.miners, all_labels, strict="miners" in given) or all_labels
    rows = [measurement for measurement in measurements(runs) if measurement["miner"] in shown]
    rule = choose_rule(rows, settings.measure, settings.memory)
    baseline = first.baseline
    if overrides.get("baseline"):
        baseline = _select([overrides["baseline"]], shown, strict=True)[0]
    return ReportData(runs, settings, all_labels, shown, baseline, rule, rows)


def _select(names: list[str] | None, all_labels: list[str], strict: bool) -> list[str]:
    """Return the labels that the names stand for: `lcm` also picks `lcm [some run]`.

    A stored setting is not `strict`, since it may name a peer that the run had to leave out.
    """
    selected = []
    for name in names or []:
        matches = [label for label in all_labels if label.startswith(f"{name} [")]
        if name in all_labels or matches:
            selected += [name] if name in all_labels else matches
        elif strict:
            raise InputError(unknown("miner", name, all_labels))
        else:
            log.warning("The report leaves out %r, which is not in the run.", name)
    return list(dict.fromkeys(selected))
