"""Finds, downloads or generates the file of a catalog dataset, and checks it."""

import logging
import os
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from fimibench.datasets.entries import CatalogEntry
from fimibench.datasets.generators import make_generator
from fimibench.datasets.shape import (
    difference_from,
    has_known_hash,
    holds_pairs,
    read_pairs,
    shape_difference,
)
from fimine.errors import InputError

log = logging.getLogger("fimibench")


class DatasetUnavailable(InputError):
    """A dataset is not on this machine and cannot be downloaded."""

    def __init__(self, entry: CatalogEntry, reason: str) -> None:
        source = f" (from {entry.url})" if entry.url else ""
        super().__init__(
            f"{entry.name} is missing: {reason}. "
            f"Put {entry.file}{source} under --data-dir or FIMIBENCH_DATA."
        )


def cache_folder() -> Path:
    """Return the folder for downloaded and generated catalog datasets."""
    cache = os.environ.get("FIMIBENCH_CACHE") or platformdirs.user_cache_dir("fimibench")
    return Path(cache) / "datasets"


def locate(entry: CatalogEntry, data_dir: Path | None = None) -> Path | None:
    """Look in `data_dir`, FIMIBENCH_DATA and the cache, with their subfolders, in that order."""
    # The user's folders are not searched for a generated dataset. A file of that name could be the
    # original one, and it would then be wrongly labelled as generated.
    given = [] if entry.generated else [data_dir, os.environ.get("FIMIBENCH_DATA")]
    for folder in [*filter(None, given), cache_folder()]:
        for name in (entry.file, f"{entry.file}.gz"):
            files = [path for path in Path(folder).expanduser().rglob(name) if path.is_file()]
            if files:
                return min(files, key=lambda path: (len(path.parts), path))
    return None


def obtain(entry: CatalogEntry, data_dir: Path | None = None) -> Path:
    """Return the entry's file, which is downloaded or generated if it is not on this machine.

    Raises `DatasetUnavailable` if it cannot be obtained, and `InputError` if a file with its name
    holds different data.
    """
    found = locate(entry, data_dir)
    if found and not (entry.pairs and holds_pairs(found)):
        if not entry.generated and not has_known_hash(found, entry):
            _check_shape(found, entry, shape_difference(found, entry))
        return found
    path = cache_folder() / entry.file
    path.parent.mkdir(parents=True, exist_ok=True)
    if found:
        rows = read_pairs(found)
        _check_shape(found, entry, difference_from(rows.describe(), entry))
        rows.write(path)
    elif entry.generated:
        make_generator(entry.name, {}).write(path)
    else:
        _download(entry, path)
    return path


def _check_shape(path: Path, entry: CatalogEntry, difference: str | None) -> None:
    if difference:
        raise InputError(
            f"{path} is not the catalog's {entry.name}: {difference}. "
            "Replace the file, or give it as a `path:` to use it as it is."
        )
    if entry.pinned and path.suffix != ".gz":
        log.warning("%s matches the size of %s, but is not the published file.", path, entry.name)


def _download(entry: CatalogEntry, path: Path) -> None:
    if entry.url is None:
        raise DatasetUnavailable(entry, "the catalog has no address for it")
    if os.environ.get("FIMIBENCH_OFFLINE", "") not in ("", "0"):
        raise DatasetUnavailable(entry, "FIMIBENCH_OFFLINE is set")

    from fimibench.datasets.download import DownloadError, download

    failures = []
    for url in (entry.url, *entry.mirrors):
        try:
            download(entry, url, path)
        except DownloadError as error:
            failures.append(f"at {urlsplit(url).netloc}, {error}")
        else:
            log.warning("Fetched %s. %s. %s", entry.name, entry.credit, entry.terms or "")
            return
    raise DatasetUnavailable(entry, "; ".join(failures))
