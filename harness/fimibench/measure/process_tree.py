"""Samples the memory and the waiting of a process and all its descendants, and kills them."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

# Listing descendants reads every process on the machine, so it is limited to this share of a core.
LISTING_SHARE = 0.05


class ProcessTree:
    """The descendants of `root`, and `root` itself if `with_root`."""

    def __init__(self, root: psutil.Process, with_root: bool) -> None:
        self._root = root
        self._members = {root} if with_root else set()
        self._next_listing = 0.0

    def add(self, pid: int) -> None:
        """Include a descendant at once, so that it is known even if the root dies early."""
        with suppress(psutil.Error):
            self._members.add(psutil.Process(pid))

    def megabytes(self) -> float:
        """The sum of the resident sizes."""
        if time.perf_counter() >= self._next_listing:
            self._update_members()
        total = 0
        for process in self._members:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 2**20

    def queued_seconds(self) -> dict[int, float]:
        """How long each known process has waited for a core, by pid. Only Linux reports this."""
        waits = {}
        for process in self._members:
            with suppress(OSError, IndexError):
                nanoseconds = Path(f"/proc/{process.pid}/schedstat").read_bytes().split()[1]
                waits[process.pid] = int(nanoseconds) / 1e9
        return waits

    def kill(self) -> None:
        self._update_members()
        for process in self._members:
            with suppress(psutil.Error):
                process.kill()

    def _update_members(self) -> None:
        # A process remains a member when its parent has ended.
        start = time.perf_counter()
        self._members = {process for process in self._members if process.is_running()}
        with suppress(psutil.Error):
            self._members.update(self._root.children(recursive=True))
        self._next_listing = start + (time.perf_counter() - start) / LISTING_SHARE
