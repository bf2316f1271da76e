"""A fixed order for results: most frequent first, then shortest, then by their names.

Results that have no support, such as cliques, go longest first.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names, sorted_by_name
from fimine.native.bits import low_bits, popcount
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, Int64s, as_int32s, copy
from fimine.native.structs import Struct
from fimine.native.vectors import load, to_bits
from fimine.runtime.records import copy_words
from fimine.sinks.batches import Batch

_BATCH_ELEMENTS = 1 << 16  # in a batch of ordered results
_SLACK = 16  # `copy_words` overshoots
_MAX_TO_COMPARE = 128  # up to this length, each item of a result is compared with all others


class NameOrder:
    """Renumbers the ids of each side in the order of their names. `names` has the new order."""

    def __init__(self, names: Names) -> None:
        objects, order = names.objects, np.arange(len(names))
        for side in [] if names.are_sorted else names.side_ranges:
            order[side.start : side.stop] = sorted_by_name(objects, side)
        self.names = np.fromiter(objects, object, len(objects))[order]
        self.divider, self.side_ranges = names.divider, names.side_ranges
        self.has_events = names.has_events
        self.ranks = np.empty(len(order), np.int32)
        self.ranks[order] = np.arange(len(order))

    def apply(self, batch: Batch) -> Batch:
        """The same results in the new numbers, with the items of each in ascending order.

        Events keep their order, and the items within each are in the order of their names already.
        """
        if self.has_events:
            return batch._replace(items=self.ranks[batch.items])
        lengths = np.diff(batch.ends, prepend=0)
        if lengths.max() > _MAX_TO_COMPARE:
            keys = np.repeat(np.arange(len(lengths)) << 32, lengths) | self.ranks[batch.items]
            return batch._replace(items=np.sort(keys).astype(np.int32))
        items, spare = np.empty_like(batch.items), np.empty(len(batch.items) + _SLACK, np.int32)
        _sort_items(self.ranks, batch.items, batch.ends, items, spare)
        return batch._replace(items=items)


@entry()
def _sort_items(
    ranks: NDArray[np.int32],
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    ordered: NDArray[np.int32],
    spare: NDArray[np.int32],
) -> None:
    """An item's place in its result is the number of smaller ones, counted a vector at a time."""
    source, target = as_int32s(spare.ctypes.data), as_int32s(ordered.ctypes.data)
    for element in range(len(items)):
        source[element] = ranks[np.uint32(items[element])]
    start = 0
    for result in range(len(ends)):
        end = int(ends[result])
        first, inside = load(source, start), low_bits(end - start)
        for element in range(start, end):
            item, at = source[element], start + 16
            place = start + popcount(to_bits(first < item) & inside)
            while at < end:
                place += popcount(to_bits(load(source, at) < item) & low_bits(end - at))
                at += 16
            target[place] = item
        start = end


class _Stored(Struct):
    """Result r is `items[starts[r]:starts[r + 1]]`."""

    items: Int32s
    starts: Int64s
    order: Int64s
    spare: Int64s
    target: Int32s


def in_order(batches: list[Batch]) -> Iterator[Batch]:
    """The results of `batches`, which `NameOrder.apply` made in order. The list is emptied."""
    if not batches:
        return
    items = np.concatenate([*(batch.items for batch in batches), np.zeros(_SLACK, np.int32)])
    lengths = np.concatenate([np.diff(batch.ends, prepend=0) for batch in batches])
    supports = np.concatenate([batch.supports for batch in batches])
    batches.clear()
    keys = (-supports.astype(np.int64) << 32) + (lengths if supports[0] else -lengths)
    order = np.argsort(keys)
    run_ends = np.append(np.flatnonzero(np.diff(keys[order])) + 1, len(order))
    stored = _Stored(items=items, starts=np.append(0, np.cumsum(lengths)), order=order, spare=keys)
    _sort_runs(stored, run_ends)
    ends, first = np.append(0, np.cumsum(lengths[order])), 0
    while first < len(order):
        last = min(int(np.searchsorted(ends, ends[first] + _BATCH_ELEMENTS)), len(order))
        stored.target = target = np.empty(ends[last] - ends[first] + _SLACK, np.int32)
        _gather(stored, first, last)
        own_ends = (ends[first + 1 : last + 1] - ends[first]).astype(np.int32)
        yield Batch(target[:-_SLACK], own_ends, supports[order[first:last]])
        first = last


@inlined
def _precedes(left: Int32s, right: Int32s, length: int) -> bool:
    position = 0
    while position < length - 1 and left[position] == right[position]:
        position += 1
    return left[position] < right[position]


@kernel
def _merge_sort(stored: _Stored, order: Int64s, count: int, length: int) -> None:
    """Sort `count` results that all have `length` items."""
    if count < 2:
        return
    items, starts, left, half = stored.items, stored.starts, stored.spare, count // 2
    _merge_sort(stored, order, half, length)
    _merge_sort(stored, order + half, count - half, length)
    copy(left, order, half)
    taken, right = 0, half
    while taken < half:
        from_right = right < count and _precedes(
            items + starts[order[right]], items + starts[left[taken]], length
        )
        order[taken + right - half] = order[right] if from_right else left[taken]
        right += from_right
        taken += not from_right


@entry("the sorting of results")
def _sort_runs(stored: _Stored, run_ends: NDArray[np.int64]) -> None:
    start = 0
    for run in range(len(run_ends)):
        first = stored.order[start]
        length = stored.starts[first + 1] - stored.starts[first]
        _merge_sort(stored, stored.order + start, run_ends[run] - start, length)
        start = run_ends[run]


@entry()
def _gather(stored: _Stored, first: int, last: int) -> None:
    target, starts = stored.target, stored.starts
    for place in range(first, last):
        result = stored.order[place]
        length = starts[result + 1] - starts[result]
        copy_words(target, stored.items + starts[result], length)
        target += length
