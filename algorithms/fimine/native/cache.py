"""The disk cache of compiled code, in `FIMINE_CACHE_DIR` or else in the user's cache folder.

Each entry has one file, whose name holds its key (see `fingerprint`), so a file is never out of
date. It appears only once it is complete, so several processes may fill the cache at the same time.

A file holds a shared library, which is empty if there was no linker, then the object file that it
was linked from, then the library's size and a checksum. The system's loader ignores what follows
a library, so it can open the file as it is.
"""

import logging
import os
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fimine.files import replacing

logger = logging.getLogger("fimine")

_MIN_KEY_DIGITS = 16
_SUFFIX = ".code"
_NUMBER_BYTES = 4
_DAY = 24 * 60 * 60
_MAX_UNUSED_TIME = 30 * _DAY


class Code(NamedTuple):
    library: bytes
    object_file: bytes


def cache_folder() -> Path:
    if folder := os.environ.get("FIMINE_CACHE_DIR"):
        return Path(folder).absolute()
    import platformdirs

    return platformdirs.user_cache_path("fimine")


def cache_file(name: str, key: str) -> Path:
    return cache_folder() / f"{name}-{key}{_SUFFIX}"


def read(path: Path) -> Code | None:
    """The code in a file of the cache, or None if the file is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    content, checksum = content[:-_NUMBER_BYTES], content[-_NUMBER_BYTES:]
    if not content or checksum != _checksum(content):
        return None
    with suppress(OSError):  # The time of modification is that of the last use, to within a day.
        if path.stat().st_mtime < time.time() - _DAY:
            os.utime(path)
    size = int.from_bytes(content[-_NUMBER_BYTES:])
    return Code(content[:size], content[size:-_NUMBER_BYTES])


def write(path: Path, code: Code) -> bool:
    """Store code, and return whether that was possible. Failing costs only time."""
    content = code.library + code.object_file + len(code.library).to_bytes(_NUMBER_BYTES)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content + _checksum(content))
    except OSError as error:
        _warn_unwritable(path.parent, error.strerror)
        return False
    _prune(path.parent)
    return True


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_NUMBER_BYTES)


@cache
def _prune(folder: Path) -> None:
    """Remove the code that has not been used for long. Other files are left alone."""
    for path in folder.glob(f"*-{'[0-9a-f]' * _MIN_KEY_DIGITS}*{_SUFFIX}"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _MAX_UNUSED_TIME:
                path.unlink()


@cache
def _warn_unwritable(folder: Path, cause: str) -> None:
    """Warn once for each folder and cause."""
    logger.warning(
        "cannot cache compiled code in %s (%s); set FIMINE_CACHE_DIR to a writable folder",
        folder,
        cause,
    )
