"""Storing all results at once, or refusing to if they cannot fit in memory."""

import sys
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from time import monotonic
from typing import NamedTuple

import numpy as np

from fimine.errors import TooLarge
from fimine.runtime.pool import WorkerPool
from fimine.runtime.resources import free_memory
from fimine.search.progress import format_count
from fimine.search.running import PreparedSearch
from fimine.sinks.batches import Batch
from fimine.sinks.counting import Counts
from fimine.sinks.ordering import NameOrder, in_order

Convert = Callable[[Batch], Batch]

_MAX_UNCOUNTED = 1 << 28  # bytes; results that need more are counted before they are stored
_COUNTING_TIME = 2.0  # seconds to keep counting results that are known not to fit
_USABLE_SHARE = 0.9  # of the free memory
_MAX_BY_LENGTH = 1 << 256  # results; counting more by length could itself take minutes


class MemoryEstimate(NamedTuple):
    """What the results are stored for, the bytes that one of a given length takes, and advice."""

    what: str
    cost: Callable[[int], int]
    advice: str


class _OverBudget(Exception):
    """The results that were collected so far need more memory than was allowed."""


def sorting_cost(length: int) -> int:
    return 64 + 8 * length


@cache
def frame_cost(length: int) -> int:
    # A set's table has at most 8 slots of 16 bytes for each item.
    own = sys.getsizeof(frozenset(range(length))) if length < 256 else 128 * length
    return own + 48 + sorting_cost(length)


def _usable_memory() -> int:
    return int(_USABLE_SHARE * free_memory())


def materialize(
    prepared: PreparedSearch, by_name: NameOrder, estimate: MemoryEstimate
) -> Iterator[Batch]:
    """All results, in the fixed order and in the numbers of `by_name`."""
    return in_order(collect(prepared, by_name.apply, estimate))


def collect(prepared: PreparedSearch, convert: Convert, estimate: MemoryEstimate) -> list[Batch]:
    """All results, in batches that have passed through `convert`."""
    room = _usable_memory()
    try:
        return _collect_within(min(room, _MAX_UNCOUNTED), prepared, convert, estimate)
    except _OverBudget:
        pass
    _check_fits(prepared, estimate)
    return _collect_within(room, prepared, convert, estimate)


def _collect_within(
    allowance: int, prepared: PreparedSearch, convert: Convert, estimate: MemoryEstimate
) -> list[Batch]:
    batches: list[Batch] = []

    def keep(batch: Batch, pool: WorkerPool) -> None:
        nonlocal allowance
        counts = np.bincount(np.diff(batch.ends, prepend=0))
        size = _size({int(n): int(counts[n]) for n in np.flatnonzero(counts)}, estimate)
        allowance -= size
        if allowance < 0:
            raise _OverBudget
        batches.append(convert(batch))

    prepared.list_into(keep)
    return batches


def _size(counts: dict[int, int], estimate: MemoryEstimate) -> int:
    return sum(count * estimate.cost(length) for length, count in counts.items())


def _check_fits(prepared: PreparedSearch, estimate: MemoryEstimate) -> None:
    """Count the results, and raise `TooLarge` if they do not fit in memory."""
    room, deadline, cut_short = _usable_memory(), monotonic() + _COUNTING_TIME, False

    def size_of(counts: Counts) -> int:
        total = counts.total()
        return _size({1: total} if total > _MAX_BY_LENGTH else counts.by_length(), estimate)

    def enough(counts: Counts) -> bool:
        nonlocal cut_short
        cut_short |= monotonic() > deadline and size_of(counts) > room
        return cut_short

    counts = prepared.count_results(enough=enough)
    if (size := size_of(counts)) > room:
        bound = "at least " if cut_short or counts.total() > _MAX_BY_LENGTH else ""
        raise TooLarge(
            f"{estimate.what} would hold {bound}{format_count(counts.total())} results and "
            f"need {bound}{_format_size(size)} of memory, but {_format_size(room)} is free. "
            f"{estimate.advice}"
        )


def _format_size(size: int) -> str:
    if size < 1 << 30:
        return f"{size >> 20:,} MB"
    return f"{Decimal(size) / (1 << 30):{',.1f' if size < 1 << 60 else '.2e'}} GB"
