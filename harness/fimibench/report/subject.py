"""What a report is about: the runs, the settings in force, and the results under them."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fimibench.analysis.results import Result, summarize
from fimibench.analysis.runs import labels, read_runs, records
from fimibench.config.report import ReportSettings
from fimibench.store import ContestantInfo, Manifest, Missing, Run
from fimine.errors import InputError, unknown

log = logging.getLogger("fimibench")


@dataclass(frozen=True)
class Subject:
    runs: dict[str, Run]
    settings: ReportSettings
    labels: list[str]  # of every contestant, shown or not: a label's place gives its style
    shown: list[str]
    baseline: str | None
    results: list[Result]

    @property
    def manifests(self) -> list[Manifest]:
        return [run.manifest for run in self.runs.values()]

    @property
    def contestants(self) -> list[ContestantInfo]:
        known = {who.label: who for manifest in self.manifests for who in manifest.contestants}
        return [known[label] for label in self.shown if label in known]

    @property
    def missing(self) -> list[Missing]:
        """What a run had to leave out, and no other run has."""
        present = {data.name for run in self.manifests for data in run.datasets} | {*self.labels}
        missing = {m.name: m for run in self.manifests for m in run.missing}
        return [m for name, m in missing.items() if name not in present]

    @property
    def kinds_of_machine(self) -> list[str]:
        """Those that measured. The rows of a cluster may have several."""
        kinds = (run.machine_of(row) for run in self.runs.values() for row in run.rows)
        listed = list(dict.fromkeys(kinds)) or [manifest.machine for manifest in self.manifests]
        return list(dict.fromkeys(map(str, listed)))

    @property
    def machines(self) -> dict[str, str]:
        """A short name for each machine, if there is more than one to tell apart."""
        machines = self.kinds_of_machine
        return {m: f"machine {n}" for n, m in enumerate(machines, 1)} if machines[1:] else {}


def read_subject(run_dirs: Iterable[Path | str], overrides: dict[str, Any]) -> Subject:
    runs = read_runs(run_dirs)
    first = next(iter(runs.values())).manifest
    given = {key: value for key, value in overrides.items() if key != "baseline"}
    try:
        settings = ReportSettings.model_validate(first.report | given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"report setting {fault['loc'][0]}: {fault['msg']}") from None

    everyone = labels(runs)
    shown = _select(settings.miners, everyone, strict="miners" in given) or everyone
    rows = [record for record in records(runs) if record["miner"] in shown]
    results = summarize(rows, settings.measure, settings.memory)
    baseline = first.baseline
    if overrides.get("baseline"):
        baseline = _select([overrides["baseline"]], shown, strict=True)[0]
    return Subject(runs, settings, everyone, shown, baseline, results)


def _select(names: list[str] | None, everyone: list[str], strict: bool) -> list[str]:
    """Return the labels that the names stand for: `lcm` also picks `lcm [some run]`.

    A stored setting is not `strict`, since it may name a peer that the run had to leave out.
    """
    selected = []
    for name in names or []:
        matches = [label for label in everyone if label.startswith(f"{name} [")]
        if name in everyone or matches:
            selected += [name] if name in everyone else matches
        elif strict:
            raise InputError(unknown("miner", name, everyone))
        else:
            log.warning("The report leaves out %r, which is not in the run.", name)
    return list(dict.fromkeys(selected))
