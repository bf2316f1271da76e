"""Holding all results at once, and refusing to where they cannot fit in memory."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import numpy as np

from fimine.errors import TooLarge
from fimine.runtime.pool import WorkerPool
from fimine.search.job import Job
from fimine.search.progress import format_count
from fimine.sinks.batches import Batch
from fimine.sinks.counting import Counts
from fimine.sinks.ordering import Ranks, in_order

_UNCOUNTED = 1 << 28  # bytes that are taken on trust; for more, the results are counted first
_PATIENCE = 2.0  # seconds to go on counting results that are known not to fit
_SHARE = 0.9  # of the free memory
_HOPELESS = 1 << 256  # results; sorting more than these by length may itself take minutes


class Purpose(NamedTuple):
    """What results are held for, the bytes that one of some length takes, and the ways out."""

    what: str
    cost: Callable[[int], int]
    advice: str


class _Overdrawn(Exception):
    pass


def sorting_cost(length: int) -> int:
    return 64 + 8 * length


@cache
def frame_cost(length: int) -> int:
    # A set's table has at most 8 slots of 16 bytes for each item.
    own = sys.getsizeof(frozenset(range(length))) if length < 256 else 128 * length
    return own + 48 + sorting_cost(length)


def free_memory() -> int:
    """The bytes that this process can still take: on the machine, and within its own limits."""
    import psutil

    process, rooms = psutil.Process(), [psutil.virtual_memory().available]
    used = process.memory_info()
    with suppress(AttributeError):  # not every system has this limit
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            rooms.append(limit - used.vms)
    for container in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            rooms.append(int(Path("/sys/fs/cgroup", container).read_text()) - used.rss)
    return max(0, min(rooms))


def _room() -> int:
    return int(_SHARE * free_memory())


def hold(job: Job, ranks: Ranks, purpose: Purpose) -> Iterator[Batch]:
    """All results, in the fixed order and in the numbers of `ranks`."""
    room = _room()
    try:
        return in_order(_collect(job, ranks, purpose, min(room, _UNCOUNTED)))
    except _Overdrawn:
        pass
    check_room(job, purpose)
    return in_order(_collect(job, ranks, purpose, room))


def _collect(job: Job, ranks: Ranks, purpose: Purpose, allowance: int) -> list[Batch]:
    batches: list[Batch] = []

    def keep(batch: Batch, pool: WorkerPool) -> None:
        nonlocal allowance
        counts = np.bincount(np.diff(batch.ends, prepend=0))
        size = _size({int(n): int(counts[n]) for n in np.flatnonzero(counts)}, purpose)
        allowance -= size
        if allowance < 0:
            raise _Overdrawn
        batches.append(ranks.apply(batch))

    job.list_into(keep)
    return batches


def _size(counts: dict[int, int], purpose: Purpose) -> int:
    return sum(count * purpose.cost(length) for length, count in counts.items())


def check_room(job: Job, purpose: Purpose) -> None:
    """Count the results, and raise `TooLarge` if they cannot be held."""
    room, deadline, cut_short = _room(), monotonic() + _PATIENCE, False

    def size_of(counts: Counts) -> int:
        total = counts.total()
        return _size({1: total} if total > _HOPELESS else counts.by_length(), purpose)

    def enough(counts: Counts) -> bool:
        nonlocal cut_short
        cut_short |= monotonic() > deadline and size_of(counts) > room
        return cut_short

    counts = job.count(enough=enough)
    if (size := size_of(counts)) > room:
        bound = "at least " if cut_short or counts.total() > _HOPELESS else ""
        raise TooLarge(
            f"{purpose.what} would hold {bound}{format_count(counts.total())} results and "
            f"need {bound}{_spell_size(size)} of memory, but {_spell_size(room)} is free. "
            f"{purpose.advice}"
        )


def _spell_size(size: int) -> str:
    if size < 1 << 30:
        return f"{size >> 20:,} MB"
    return f"{Decimal(size) / (1 << 30):{',.1f' if size < 1 << 60 else '.2e'}} GB"
