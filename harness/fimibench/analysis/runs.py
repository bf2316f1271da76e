"""Reads several runs and merges their measurements."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fimibench.contestants.types.peers import is_program
from fimibench.store import ContestantInfo, Run, read_run
from fimibench.store.cell import dataset_of, pairs
from fimine.errors import InputError

Measurement = dict[str, Any]  # One measurement, by the column names of `fimibench.load`.

# The columns that describe a measurement's dataset, each with its field of `DatasetInfo`.
SHAPE_COLUMNS = {
    "n_rows": "rows",
    "n_items": "items",
    "n_vertices": "vertices",
    "n_left_vertices": "left_vertices",
    "n_right_vertices": "right_vertices",
    "n_edges": "edges",
    "max_degree": "max_degree",
}


def read_runs(folders: Iterable[Path | str]) -> dict[str, Run]:
    """Read run folders, and return the runs by unique names.

    If two runs use one label for different code, or one name for different data, the run's name is
    added to it: `lcm [before]`, `lcm [after]`.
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
    _disambiguate_contestants(named)
    _disambiguate_datasets(named)
    return named


def _disambiguate_contestants(runs: dict[str, Run]) -> None:
    first_run: dict[tuple[str, str], str] = {}  # For each (label, code), the first run that has it.
    for name, run in runs.items():
        for info in run.manifest.contestants:
            first_run.setdefault((info.label, info.model_dump_json()), name)
    variants = Counter(label for label, _ in first_run)
    for run in runs.values():
        labels = {}
        for info in run.manifest.contestants:
            if variants[info.label] > 1:
                tag = first_run[info.label, info.model_dump_json()]
                labels[info.label] = f"{info.label} [{tag}]"
        relabel(run, labels)


def relabel(run: Run, labels: Mapping[str, str]) -> None:
    """Give contestants new labels, in everything that a run holds."""
    for info in run.manifest.contestants:
        info.label = labels.get(info.label, info.label)
    for rows in (run.rows, run.work):
        for row in rows:
            row.miner = labels.get(row.miner, row.miner)
    for factor in run.manifest.factors:
        factor.baseline = labels.get(factor.baseline, factor.baseline)
    if baseline := run.manifest.baseline:
        run.manifest.baseline = labels.get(baseline, baseline)


def _disambiguate_datasets(runs: dict[str, Run]) -> None:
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


def contestant_type(info: ContestantInfo) -> str:
    """Return a contestant's type: builtin, plugin, peer, command or callable.

    A miner that another package registers is stored as `builtin`, but without a version.
    """
    return "plugin" if info.kind == "builtin" and info.version is None else info.kind


def labels(runs: dict[str, Run]) -> list[str]:
    """Return every contestant's label, in the order of the configs."""
    listed = [info.label for run in runs.values() for info in run.manifest.contestants]
    return list(dict.fromkeys(listed + [row.miner for run in runs.values() for row in run.rows]))


def measurements(runs: dict[str, Run]) -> Iterator[Measurement]:
    """Yield each measurement, with what the manifest knows of its machine, data and contestant."""
    for name, run in runs.items():
        manifest = run.manifest
        types = {info.label: contestant_type(info) for info in manifest.contestants}
        programs = {info.label for info in manifest.contestants if is_program(info)}
        for row in run.rows:
            data = dataset_of(row, run).model_dump()
            yield {
                "run": name,
                **row.model_dump(),
                "machine": str(run.machine_of(row)),
                "params": pairs(row.params),
                "contestant": types.get(row.miner),
                "is_program": row.miner in programs,
                "limit_s": manifest.limits.time_s,
                "limit_mb": manifest.limits.memory_mb,
                **{key: data[key] for key in ("kind", "catalog", "family", "generated")},
                **{column: data[field] for column, field in SHAPE_COLUMNS.items()},
            }
