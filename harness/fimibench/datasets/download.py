"""Downloads, unpacks and checks a dataset. A file enters the cache only if it passes the check."""

import bz2
import gzip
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
from fimibench.datasets.shape import has_known_hash, shape_difference
from fimine.errors import InputError

TIMEOUTS = (5, 30)  # seconds to connect, and to wait for more bytes
UNPACKING_ERRORS = (OSError, EOFError, KeyError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


class DownloadError(Exception):
    """A download failed. The message completes the sentence "NAME is missing: ..."."""


def download(entry: CatalogEntry, url: str, target: Path) -> None:
    """Store the dataset at `target`, or raise `DownloadError` and leave no file behind."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        # Neither name is one that a concurrent lookup of the cache would match.
        downloaded, unpacked = Path(scratch, "download"), Path(scratch, f"unchecked-{entry.file}")
        _transfer(url, downloaded, entry.name)
        try:
            _unpack(downloaded, unpacked, url, entry.member)
        except UNPACKING_ERRORS as error:
            raise DownloadError(f"the download cannot be unpacked ({error})") from error
        _check(unpacked, entry)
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


def _unpack(downloaded: Path, unpacked: Path, url: str, member: str | None) -> None:
    """Extract `member` if the download is an archive, and decompress the file if it needs it."""
    with ExitStack() as stack:
        source: Any = stack.enter_context(downloaded.open("rb"))
        if member and url.endswith(".zip"):
            source = stack.enter_context(zipfile.ZipFile(source)).open(member)
        elif member:
            source = stack.enter_context(tarfile.open(fileobj=source)).extractfile(member)
        if (member or url).endswith(".gz"):
            source = stack.enter_context(gzip.open(source))
        elif (member or url).endswith(".bz2"):
            source = stack.enter_context(bz2.open(source))
        shutil.copyfileobj(source, stack.enter_context(unpacked.open("wb")))


def _check(path: Path, entry: CatalogEntry) -> None:
    if has_known_hash(path, entry):
        return
    if entry.pinned:
        raise DownloadError("the download does not have the catalog's SHA-256")
    try:
        difference = shape_difference(path, entry)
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
