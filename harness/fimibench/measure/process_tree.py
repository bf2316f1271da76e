"""The memory and the end of a process with all its descendants."""

import time
from contextlib import suppress

import psutil

# Listing descendants reads every process of the machine; it may take this share of a core.
LISTING_SHARE = 0.05


class ProcessTree:
    """The descendants of `root`, with or without itself."""

    def __init__(self, root: psutil.Process, with_root: bool) -> None:
        self._root = root
        self._members = {root} if with_root else set()
        self._next_listing = 0.0

    def megabytes(self) -> float:
        """The sum of the resident sizes."""
        if time.perf_counter() >= self._next_listing:
            self._list()
        total = 0
        for process in self._members:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 2**20

    def kill(self) -> None:
        self._list()
        for process in self._members:
            with suppress(psutil.Error):
                process.kill()

    def _list(self) -> None:
        # A member stays one when it loses its parent.
        start = time.perf_counter()
        self._members = {process for process in self._members if process.is_running()}
        with suppress(psutil.Error):
            self._members.update(self._root.children(recursive=True))
        self._next_listing = start + (time.perf_counter() - start) / LISTING_SHARE
