"""Read several runs as one body of measurements."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from fimibench.store import ContestantInfo, Run, read_run
from fimibench.store.cell import dataset_of, pairs
from fimine.errors import InputError

Record = dict[str, Any]


def read_runs(folders: Iterable[Path | str]) -> dict[str, Run]:
    """Read runs by name, so that across them one name stands for one thing.

    Where two runs give one label to different code, or one name to different data, the run's
    name is added to it: `lcm [before]`, `lcm [after]`.
    """
    runs = [read_run(folder) for folder in {Path(f).resolve(): f for f in folders}.values()]
    if not runs:
        raise InputError("no run folder was given")
    choices = (
        [run.manifest.name for run in runs],
        [run.folder.resolve().name for run in runs],
        [f"{run.manifest.name} {number}" for number, run in enumerate(runs, 1)],
    )
    names = next(names for names in choices if len(set(names)) == len(runs))
    named = dict(zip(names, runs, strict=True))
    _tell_contestants_apart(named)
    _tell_datasets_apart(named)
    return named


def _tell_contestants_apart(runs: dict[str, Run]) -> None:
    first_run: dict[tuple[str, str], str] = {}  # of each (label, code)
    for name, run in runs.items():
        for who in run.manifest.contestants:
            first_run.setdefault((who.label, who.model_dump_json()), name)
    variants = Counter(label for label, _ in first_run)
    for run in runs.values():
        labels = {}
        for who in run.manifest.contestants:
            if variants[who.label] > 1:
                tag = first_run[who.label, who.model_dump_json()]
                labels[who.label] = f"{who.label} [{tag}]"
                who.label = labels[who.label]
        for rows in (run.rows, run.work):
            for row in rows:
                row.miner = labels.get(row.miner, row.miner)
        for factor in run.manifest.factors:
            factor.baseline = labels.get(factor.baseline, factor.baseline)
        if run.manifest.baseline in labels:
            run.manifest.baseline = labels[run.manifest.baseline]


def _tell_datasets_apart(runs: dict[str, Run]) -> None:
    files = {
        (d.name, pairs(d.params), d.sha256) for r in runs.values() for d in r.manifest.datasets
    }
    variants = Counter(file[:2] for file in files)
    clashing = {dataset for (dataset, _), count in variants.items() if count > 1}
    for name, run in runs.items():
        for data in run.manifest.datasets:
            if data.name in clashing:
                data.name += f" [{name}]"
        for rows in (run.rows, run.work, run.manifest.factors):
            for row in rows:
                if row.dataset in clashing:
                    row.dataset += f" [{name}]"


def kind_of(who: ContestantInfo) -> str:
    """Another package's miner runs as a built-in one, but lacks our version: it is a `plugin`."""
    return "plugin" if who.kind == "builtin" and who.version is None else who.kind


def labels(runs: dict[str, Run]) -> list[str]:
    """Return every contestant's label, in the order of the configs."""
    listed = [who.label for run in runs.values() for who in run.manifest.contestants]
    return list(dict.fromkeys(listed + [row.miner for run in runs.values() for row in run.rows]))


def records(runs: dict[str, Run]) -> Iterator[Record]:
    """Yield each measurement, with what the manifest knows of its machine, data and contestant."""
    for name, run in runs.items():
        manifest = run.manifest
        kinds = {who.label: kind_of(who) for who in manifest.contestants}
        for row in run.rows:
            data = dataset_of(row, run).model_dump()
            yield {
                "run": name,
                **row.model_dump(),
                "machine": str(run.machine_of(row)),
                "params": pairs(row.params),
                "contestant": kinds.get(row.miner),
                "limit_s": manifest.limits.time_s,
                **{key: data.get(key) for key in ("kind", "catalog", "family", "generated")},
                **{f"n_{key}": data.get(key) for key in ("rows", "items", "vertices", "edges")},
                "max_degree": data.get("max_degree"),
            }
