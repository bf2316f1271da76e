"""The data of a report: the runs, the report's settings, and the summarized results."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from fimibench.analysis.results import CellResult, summarize
from fimibench.analysis.rules import OTHER_MEASURE, Rule, choose_rule
from fimibench.analysis.runs import Measurement, labels, measurements, read_runs, relabel
from fimibench.config.report import ReportSettings
from fimibench.report.loading.selection import Selection, matching, select
from fimibench.store import ContestantInfo, Manifest, Missing, Run, WorkRow
from fimibench.wording import MEASURES
from fimine.errors import InputError, unknown


@dataclass(frozen=True)
class ReportData:
    runs: dict[str, Run]
    selection: Selection
    baseline: str | None
    rule: Rule
    measurements: list[Measurement]

    @property
    def settings(self) -> ReportSettings:
        return self.selection.settings

    @property
    def labels(self) -> list[str]:
        """Every contestant, shown or not. A label's index decides its line style."""
        return list(self.selection.names.values())

    @property
    def shown(self) -> list[str]:
        return self.selection.miners

    @cached_property
    def hidden(self) -> dict[str, list[str]]:
        """The miners, the datasets and the tasks that the runs have and the settings leave out."""
        rows = [row for run in self.runs.values() for row in run.rows]
        present = {
            "miners": self.labels,
            "datasets": dict.fromkeys(row.dataset for row in rows),
            "tasks": dict.fromkeys(row.task for row in rows),
        }
        return {
            what: [name for name in names if name not in getattr(self.selection, what)]
            for what, names in present.items()
        }

    def work_of(self, run: Run) -> list[WorkRow]:
        return [
            row for row in run.work if self.selection.includes(row.miner, row.dataset, row.task)
        ]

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
    def config_labels(self) -> dict[str, str]:
        """Each contestant's label in its config, by the name under which it is shown."""
        return {name: label for label, name in self.selection.names.items()}

    @property
    def all_contestants(self) -> list[ContestantInfo]:
        return list({info.label: info for m in self.manifests for info in m.contestants}.values())

    @property
    def contestants(self) -> list[ContestantInfo]:
        known = {info.label: info for info in self.all_contestants}
        return [known[label] for label in self.shown if label in known]

    @property
    def missing(self) -> list[Missing]:
        """The datasets and contestants that a run had to leave out and no other run has."""
        present = {data.name for run in self.manifests for data in run.datasets} | {
            *self.selection.names
        }
        missing = {m.name: m for run in self.manifests for m in run.missing}
        return [m for name, m in missing.items() if name not in present]

    @cached_property
    def machine_types(self) -> list[str]:
        """The types of machine that measured. A run on a cluster may have several."""
        measured = (run.machine_of(row) for run in self.runs.values() for row in run.rows)
        listed = list(dict.fromkeys(measured)) or [manifest.machine for manifest in self.manifests]
        return list(dict.fromkeys(map(str, listed)))

    @cached_property
    def machine_labels(self) -> dict[str, str]:
        """A short label for each type of machine. It is empty if there is only one type."""
        machines = self.machine_types
        return {m: f"machine {n}" for n, m in enumerate(machines, 1)} if machines[1:] else {}


def read_report_data(run_dirs: Iterable[Path | str], overrides: dict[str, Any]) -> ReportData:
    return report_data(read_runs(run_dirs), overrides)


def report_data(runs: dict[str, Run], overrides: dict[str, Any]) -> ReportData:
    """Apply the settings that the first run stored, and then the overrides.

    The contestants in `runs` get the names under which the report shows them.
    """
    first = next(iter(runs.values())).manifest
    given = {key: value for key, value in overrides.items() if key != "baseline"}
    rows = list(measurements(runs))
    absent = [missing.name for run in runs.values() for missing in run.manifest.missing]
    selection = select(rows, labels(runs), first.report, given, absent)
    for run in runs.values():
        relabel(run, selection.names)
    baseline = first.baseline
    if label := overrides.get("baseline"):
        if not (found := matching(selection.names.get(label, label), selection.miners)):
            raise InputError(unknown("miner", label, selection.miners))
        baseline = found[0]
    selected = selection.apply(rows)
    if rows and not selected:
        raise InputError("none of the chosen miners was measured on the chosen datasets and tasks")
    rule = choose_rule(selected, selection.settings.measure, selection.settings.memory)
    return ReportData(runs, selection, baseline, rule, selected)
