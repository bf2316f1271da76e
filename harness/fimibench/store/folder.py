"""Taking a folder for a run: a new one, or an earlier run's if the two may be mixed."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from fimibench import store
from fimibench.store import DatasetInfo, Machine, Manifest, Run, locks
from fimine import InputError


def new_folder(name: str) -> Path:
    """Make a folder under `results/` that no other run has."""
    slug = re.sub(r"[^\w-]+", "-", name).strip("-")[:50] or "run"
    stem = f"{slug}-{datetime.now():%Y%m%d-%H%M%S}"
    Path("results").mkdir(exist_ok=True)
    for attempt in count(1):
        folder = Path("results", stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def check_usable(folder: Path) -> None:
    """Refuse a folder that holds anything but a run."""
    if (folder / store.MANIFEST).exists():
        store.read_manifest(folder)
    elif folder.exists() and any(path.name != store.DRAFT for path in folder.iterdir()):
        raise InputError(f"{folder} is not a run folder and is not empty; choose another --out")


def check_free(folder: Path) -> None:
    """Refuse at once what `open_run` would, so as not to disturb a run that is being measured."""
    if folder.is_dir():
        with _locked(folder):
            check_usable(folder)


@contextmanager
def open_run(
    folder: Path, manifest: Manifest, redo: Collection[str], others: Collection[Machine] = ()
) -> Iterator[Run]:
    """Hold a folder against other runs, store the manifest, and yield what is measured already.

    `others` are the kinds of machine that a cluster has, beside the manifest's.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        check_usable(folder)
        run = Run(folder, manifest, [], [])
        if (folder / store.MANIFEST).exists():
            run = _continued(store.read_run(folder), manifest, redo, others)
            if redo:
                store.replace_lines(run)
        store.write_manifest(folder, run.manifest)
        (folder / store.MEASUREMENTS).touch()
        yield run


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if not locks.AVAILABLE:
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if not locks.try_lock(descriptor):
            raise InputError(f"another run is writing to {folder}")
        yield
    finally:
        os.close(descriptor)


def _continued(
    earlier: Run, manifest: Manifest, redo: Collection[str], others: Collection[Machine]
) -> Run:
    rows = [row for row in earlier.rows if row.miner not in redo]
    work = [row for row in earlier.work if row.miner not in redo]
    old = earlier.manifest
    measured = {store.dataset_key(row.dataset, row.params) for row in rows}
    labels = {row.miner for row in rows}
    # What has no rows may change freely; what has rows stays listed, even if the config drops it.
    old = old.model_copy(
        update={
            "datasets": [info for info in old.datasets if _key(info) in measured],
            "contestants": [info for info in old.contestants if info.label in labels],
        }
    )
    if rows and (change := _change(old, manifest, rows, others)):
        raise InputError(f"cannot go on with the run in {earlier.folder}: {change}")
    datasets = {_key(info): info for info in [*old.datasets, *manifest.datasets]}
    contestants = {info.label: info for info in [*old.contestants, *manifest.contestants]}
    merged = manifest.model_copy(
        update={
            "started": old.started,
            "machine": (old if rows else manifest).machine,
            "caches": (old if rows else manifest).caches,
            "datasets": list(datasets.values()),
            "contestants": list(contestants.values()),
        }
    )
    return Run(earlier.folder, merged, rows, work)


def _change(
    old: Manifest, new: Manifest, rows: list[store.Row], others: Collection[Machine]
) -> str | None:
    """Say what has changed so that old and new measurements do not belong together."""
    elsewhere = "choose another --out"
    at_hand = {new.machine, *others}
    if not any((row.machine or old.machine) in at_hand for row in rows):
        return f"it was measured on another machine ({rows[0].machine or old.machine}); {elsewhere}"
    if old.method != new.method:
        return f"it was measured by the method {old.method}; {elsewhere}"
    hashes = {_key(info): info.sha256 for info in new.datasets}
    for dataset in old.datasets:
        if hashes.get(_key(dataset), dataset.sha256) != dataset.sha256:
            return f"the data of {dataset.name} has changed; {elsewhere}"
    codes = {info.label: info.sha256 for info in new.contestants}
    for info in old.contestants:
        if codes.get(info.label, info.sha256) != info.sha256:
            return f"the contestant {info.label!r} has changed; --redo it, or {elsewhere}"
    changed = {
        "timeout": old.limits.time_s != new.limits.time_s,
        "memory": old.limits.memory_mb != new.limits.memory_mb,
    }
    for row in rows:
        if changed.get(row.status):
            return f"the limit that {row.miner!r} hit has changed; --redo it, or {elsewhere}"
    return None


def _key(info: DatasetInfo) -> store.DatasetKey:
    return store.dataset_key(info.name, info.params)
