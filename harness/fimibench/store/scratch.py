"""A folder for temporary files. It goes with its run or, if that is killed, at the next start."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fimibench.store import locks

PREFIX = "fimibench-scratch-"
RANDOM_BYTES = 6
LEAST_FREE_BYTES = 2**16
NO_ROOM = "no space is left for scratch files; free some, or set TMPDIR to a larger disk"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private folder, which a lock marks as in use."""
    parent = Path(tempfile.gettempdir())
    if locks.AVAILABLE:
        _remove_abandoned(parent)
    with ExitStack() as stack:
        while True:
            folder = parent / f"{PREFIX}{secrets.token_hex(RANDOM_BYTES)}"
            stack.callback(_remove, folder)
            folder.mkdir(0o700)
            # Until it is locked, another run that starts may take it for abandoned.
            with suppress(FileNotFoundError):
                if stack.enter_context(_locked(folder)) and (folder / "lock").exists():
                    break
        try:
            yield folder
        except OSError as error:
            if error.errno == errno.ENOSPC and not error.filename:
                check_room(folder)
            raise


def check_room(scratch: Path) -> None:
    """Stop at a full disk, which would else be blamed on the contestants that write to it."""
    usage = shutil.disk_usage(scratch)
    if usage.total and usage.free < LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, NO_ROOM, str(scratch.parent))


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(PREFIX + "[0-9a-f]" * 2 * RANDOM_BYTES):
        with suppress(OSError):
            if not folder.is_symlink() and folder.stat().st_uid == os.getuid():
                with _locked(folder) as abandoned:
                    if abandoned:
                        _remove(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    # Over NFS a lock on a file holds between hosts, and one on a folder does not.
    with (folder / "lock").open("ab") as file:
        yield locks.try_lock(file.fileno())


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder, ignore_errors=True)
    finally:  # An interrupt must not leave half of it.
        shutil.rmtree(folder, ignore_errors=True)
