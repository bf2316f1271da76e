"""Opens a folder for a run: a new folder, or that of an earlier run which can be resumed."""

import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

import filelock

from fimibench.store.files import read_manifest, read_run, replace_lines, write_manifest
from fimibench.store.format import (
    MANIFEST,
    MEASUREMENTS,
    WORK,
    DatasetInfo,
    DatasetKey,
    Machine,
    Manifest,
    Row,
    Run,
    dataset_key,
)
from fimine import InputError
from fimine.files import is_partial

WINDOWS_LOCK = ".lock"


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


def _check_holds_only_a_run(folder: Path) -> None:
    """Raise an error unless the folder is empty or holds a run that this version can read."""
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    elif any(path.name != WINDOWS_LOCK and not _is_temporary(path) for path in folder.iterdir()):
        raise InputError(f"{folder} is not a run folder and is not empty; choose another --out")


def check_available(folder: Path) -> None:
    """Raise an error if the folder is in use, or holds something other than a run.

    `open_run` checks this too, but only after the data has been prepared, which would disturb
    the times of a run that is being measured.
    """
    if folder.is_dir():
        with _locked(folder):
            _check_holds_only_a_run(folder)


@contextmanager
def open_run(
    folder: Path,
    manifest: Manifest,
    redo: Collection[str],
    other_machines: Collection[Machine] = (),
) -> Iterator[Run]:
    """Lock a folder, store the manifest, and yield the run with what has been measured so far.

    The rows of the contestants in `redo` are dropped. `other_machines` are the types of machine
    that a cluster has in addition to the manifest's.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        _check_holds_only_a_run(folder)
        run = Run(folder, manifest, [], [])
        if (folder / MANIFEST).exists():
            run = _resume(read_run(folder), manifest, redo, other_machines)
            if redo:
                replace_lines(run)
        write_manifest(folder, run.manifest)
        for path in filter(_is_temporary, folder.iterdir()):
            path.unlink()
        (folder / MEASUREMENTS).touch()
        yield run


def _is_temporary(path: Path) -> bool:
    """Whether this is an incomplete copy of one of a run's files, which a killed run can leave."""
    return is_partial(path) and path.name[1:].startswith((MANIFEST, MEASUREMENTS, WORK))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The system releases the lock however this process ends."""
    with ExitStack() as stack:
        if not _try_lock(folder, stack):
            raise InputError(f"another run is writing to {folder}")
        yield


def _try_lock(folder: Path, stack: ExitStack) -> bool:
    if sys.platform == "win32":  # Windows can lock only files.
        with suppress(filelock.Timeout):
            stack.enter_context(filelock.FileLock(folder / WINDOWS_LOCK, blocking=False))
            return True
        return False
    # Locking the folder itself writes nothing, so a folder that is then refused stays untouched.
    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    return filelock.lock_descriptor(descriptor, blocking=False)


def _resume(
    earlier: Run, manifest: Manifest, redo: Collection[str], other_machines: Collection[Machine]
) -> Run:
    """Merge an earlier run with the new manifest, or raise an error if they conflict."""
    rows = [row for row in earlier.rows if row.miner not in redo]
    work = [row for row in earlier.work if row.miner not in redo]
    old = earlier.manifest
    measured = {dataset_key(row.dataset, row.params) for row in rows}
    labels = {row.miner for row in rows}
    # A dataset or contestant without rows may change freely. One that has rows stays in the
    # manifest, even if the config no longer names it.
    old = old.model_copy(
        update={
            "datasets": [info for info in old.datasets if _key(info) in measured],
            "contestants": [info for info in old.contestants if info.label in labels],
        }
    )
    if rows and (conflict := _find_conflict(old, manifest, rows, other_machines)):
        raise InputError(f"cannot resume the run in {earlier.folder}: {conflict}")
    datasets = {_key(info): info for info in [*old.datasets, *manifest.datasets]}
    contestants = {info.label: info for info in [*old.contestants, *manifest.contestants]}
    merged = manifest.model_copy(
        update={
            "started": old.started,
            "machine": (old if rows else manifest).machine,
            "caches": (old if rows else manifest).caches,
            "cpu_quota": (old if rows else manifest).cpu_quota,
            "datasets": list(datasets.values()),
            "contestants": list(contestants.values()),
        }
    )
    return Run(earlier.folder, merged, rows, work)


def _find_conflict(
    old: Manifest, new: Manifest, rows: list[Row], other_machines: Collection[Machine]
) -> str | None:
    """Describe a change after which new measurements could not be compared with the stored ones."""
    advice = "choose another --out"
    if old.format_version != new.format_version:
        return f"an older fimibench measured it, by rules that have changed since; {advice}"
    available = {new.machine, *other_machines}
    if not any((row.machine or old.machine) in available for row in rows):
        return f"it was measured on another machine ({rows[0].machine or old.machine}); {advice}"
    if old.machine == new.machine and old.cpu_quota != new.cpu_quota:
        return f"the quota of CPU time has changed; {advice}"
    if old.method != new.method:
        return f"it was measured by the method {old.method}; {advice}"
    data_hashes = {_key(info): info.sha256 for info in new.datasets}
    for dataset in old.datasets:
        if data_hashes.get(_key(dataset), dataset.sha256) != dataset.sha256:
            return f"the data of {dataset.name} has changed; {advice}"
    code_hashes = {info.label: info.sha256 for info in new.contestants}
    for info in old.contestants:
        if code_hashes.get(info.label, info.sha256) != info.sha256:
            return f"the contestant {info.label!r} has changed; --redo it, or {advice}"
    changed = {
        "timeout": old.limits.time_s != new.limits.time_s,
        "memory": old.limits.memory_mb != new.limits.memory_mb,
    }
    for row in rows:
        if changed.get(row.status):
            return f"the limit that {row.miner!r} hit has changed; --redo it, or {advice}"
    return None


def _key(info: DatasetInfo) -> DatasetKey:
    return dataset_key(info.name, info.params)
