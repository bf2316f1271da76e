"""Downloads, unpacks and checks a dataset. A file enters the cache only if it passes the check."""

import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pooch
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from fimibench.datasets.entries import CatalogEntry
from fimibench.datasets.shape import has_known_hash, read_pairs, shape_difference
from fimine.errors import InputError
from fimine.readers.text.streams import open_bytes

TIMEOUTS = (5, 30)  # seconds to connect, and to wait for more bytes
UNPACKING_ERRORS = (
    InputError,
    OSError,
    EOFError,
    KeyError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
)


class DownloadError(Exception):
    """A download failed. The message says why, as a clause."""


def download(entry: CatalogEntry, url: str, target: Path) -> None:
    """Store the dataset at `target`, or raise `DownloadError` and leave no file behind."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        # No name here is one that a concurrent lookup of the cache would match.
        downloaded, unpacked = Path(scratch, "download"), Path(scratch, f"unchecked-{entry.file}")
        _transfer(url, downloaded, entry.name)
        try:
            packed = _extract(downloaded, entry.member) if entry.member else downloaded
            # The content says whether it is compressed. Some servers send gzip under any name.
            with open_bytes(packed) as source, unpacked.open("wb") as file:
                shutil.copyfileobj(source, file)
        except UNPACKING_ERRORS as error:
            cause = str(error).replace(f"{scratch}{os.sep}", "the ")
            raise DownloadError(f"the download cannot be unpacked ({cause})") from error
        _convert_and_check(unpacked, entry)
        unpacked.replace(target)


def _transfer(url: str, path: Path, title: str) -> None:
    console = Console(stderr=True)
    columns = TextColumn(title, markup=False), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as p:
        get = pooch.HTTPDownloader(
            progressbar=_ProgressBar(p), chunk_size=1 << 16, timeout=TIMEOUTS
        )
        try:
            get(url, path, None)
        except OSError as error:  # Every error of `requests` is an OSError.
            response = getattr(error, "response", None)
            cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
            raise DownloadError(f"the download failed ({cause})") from error


def _extract(archive: Path, member: str) -> Path:
    """Copy one member of a zip or tar archive into a file beside it."""
    extracted = archive.with_name("member")
    with ExitStack() as stack:
        source: Any
        if zipfile.is_zipfile(archive):
            source = stack.enter_context(zipfile.ZipFile(archive)).open(member)
        else:
            source = stack.enter_context(tarfile.open(archive)).extractfile(member)
        shutil.copyfileobj(source, stack.enter_context(extracted.open("wb")))
    return extracted


def _convert_and_check(path: Path, entry: CatalogEntry) -> None:
    is_known = has_known_hash(path, entry)
    if entry.pinned and not is_known:
        raise DownloadError("the download does not have the catalog's SHA-256")
    try:
        if entry.pairs:
            read_pairs(path).write(path)
        difference = None if is_known else shape_difference(path, entry)
    except InputError as error:
        raise DownloadError(f"the download cannot be read ({error})") from error
    if difference:
        raise DownloadError(f"the download is not this dataset ({difference})")


class _ProgressBar:
    """A rich progress bar behind the interface of tqdm, which pooch expects."""

    def __init__(self, progress: Progress) -> None:
        self.total = 0
        self._progress = progress
        self._task = progress.add_task("", total=None)

    def update(self, size: int) -> None:
        self._progress.update(self._task, total=self.total or None, advance=size)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop()
