"""Locks that end with their process, however it ends. Windows has none of this kind."""

import sys

AVAILABLE = sys.platform != "win32"


def try_lock(descriptor: int) -> bool:
    """Lock an open file or folder until it is closed; False if another holds it."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True
