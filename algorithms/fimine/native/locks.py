"""Locks that stay usable in a forked process."""

import os
import threading


def fork_safe_lock() -> "threading.RLock":
    """A lock for a module's own state, which a fork waits for.

    A child has only the thread that forked. If another thread held an ordinary lock at that moment,
    the child would wait for it for ever, and would inherit the state half changed.
    """
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock
