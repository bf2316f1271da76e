"""A folder for a run's temporary files.

It is removed when the run ends. If the run is killed, the next run on the machine removes it.
"""

import errno
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

PREFIX = "fimibench-scratch-"
LOCK = "lock"
RANDOM_BYTES = 6
MIN_FREE_BYTES = 2**16
DISK_FULL = "no space is left for scratch files; free some, or set TMPDIR to a larger disk"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private folder, which a lock marks as in use."""
    parent = Path(tempfile.gettempdir())
    _remove_abandoned(parent)
    with ExitStack() as stack:
        while True:
            folder = parent / f"{PREFIX}{secrets.token_hex(RANDOM_BYTES)}"
            stack.callback(_remove, folder)
            folder.mkdir(0o700)
            # Until the folder is locked, another run may remove it as abandoned.
            with suppress(FileNotFoundError):
                if stack.enter_context(_locked(folder)) and (folder / LOCK).exists():
                    break
        try:
            yield folder
        except OSError as error:
            if error.errno == errno.ENOSPC and not error.filename:
                check_free_space(folder)
            raise


def check_free_space(scratch: Path) -> None:
    """Raise an error if the disk is full, so that the contestants are not blamed for it."""
    usage = shutil.disk_usage(scratch)
    if usage.total and usage.free < MIN_FREE_BYTES:
        raise OSError(errno.ENOSPC, DISK_FULL, str(scratch.parent))


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(PREFIX + "[0-9a-f]" * 2 * RANDOM_BYTES):
        with suppress(OSError):
            if not folder.is_symlink() and _is_own(folder):
                with _locked(folder) as abandoned:
                    if abandoned:
                        _remove(folder)
                if abandoned:
                    _remove(folder)  # Windows cannot remove the lock file while it is open.


def _is_own(folder: Path) -> bool:
    # On Windows, each user has a separate folder for temporary files.
    return sys.platform == "win32" or folder.stat().st_uid == os.getuid()


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Yield whether the lock was taken. The system releases it however this process ends."""
    # Over NFS, a lock on a file holds between hosts, but a lock on a folder does not.
    with (folder / LOCK).open("ab") as file:
        yield filelock.lock_descriptor(file.fileno(), blocking=False)


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder, ignore_errors=True)
    finally:  # Finish the removal even if Ctrl-C has interrupted it.
        shutil.rmtree(folder, ignore_errors=True)
