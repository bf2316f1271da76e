"""Results one by one, in batches of arrays."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import take_lists
from fimine.native.bits import lowest_bit
from fimine.native.callbacks import Callback, invoke
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct
from fimine.runtime.records import RecordBuffer, RecordCursor, advance, copy_words, emit, set_item

_BATCH = 1 << 16  # items


class Batch(NamedTuple):
    """Result r has the ids `items[ends[r - 1]:ends[r]]` and the support `supports[r]`."""

    items: NDArray[np.int32]
    ends: NDArray[np.int32]
    supports: NDArray[np.int32]


# Takes a batch and the titles of some of its shape's measures, and returns a column for each.
Measure = Callable[[Batch, Sequence[str]], list[NDArray[np.float64]]]


def join_batches(batches: list[Batch]) -> Batch:
    parts = [Batch(*np.empty((3, 0), np.int32)), *batches]
    items, _, supports = map(np.concatenate, zip(*parts, strict=True))
    lengths = np.concatenate([np.diff(part.ends, prepend=0) for part in parts])
    return Batch(items, np.cumsum(lengths, dtype=np.int32), supports)


def take_results(batch: Batch, indexes: NDArray[np.int64]) -> Batch:
    offsets, items = take_lists(np.append(0, batch.ends), batch.items, indexes)
    return Batch(items, offsets[1:].astype(np.int32), batch.supports[indexes])


@entry()
def emit_batch(
    out: RecordBuffer,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    supports: NDArray[np.int32],
) -> None:
    """Report the results of a batch, as a search would."""
    start = 0
    for result in range(len(ends)):
        for element in range(start, ends[result]):
            set_item(out, element - start, items[element])
        emit(out, ends[result] - start, supports[result])
        start = int(ends[result])


def split_sides(batch: Batch, divider: int) -> Batch:
    """Turn each result with two sides into two results: its left side, then its right side."""
    is_divider = batch.items == divider
    n_dividers_before = np.arange(len(batch.ends))
    left_ends = np.flatnonzero(is_divider) - n_dividers_before
    ends = np.column_stack([left_ends, batch.ends - n_dividers_before - 1]).ravel()
    return Batch(batch.items[~is_divider], ends.astype(np.int32), np.zeros(len(ends), np.int32))


def split_events(batch: Batch) -> tuple[Batch, Batch]:
    """Return the events of sequences as results, and the sequences as lists of those events."""
    ends = (np.flatnonzero(batch.items & 1) + 1).astype(np.int32)
    counts = np.searchsorted(ends, batch.ends, "right").astype(np.int32)
    sequences = Batch(np.arange(len(ends), dtype=np.int32), counts, batch.supports)
    return Batch(batch.items, ends, np.zeros_like(ends)), sequences


class Batcher(Struct):
    cursor: RecordCursor
    items: Int32s
    ends: Int32s
    supports: Int32s
    n_results: int
    n_items: int
    full: Callback

    def __init__(self, out: RecordBuffer, deliver: Callable[[Batch], None]) -> None:
        self._batch = Batch(*np.empty((3, _BATCH + np.size(out.items)), np.int32))
        self._deliver = deliver
        super().__init__(
            cursor=RecordCursor(out), full=Callback(self._flush), **self._batch._asdict()
        )

    def drain(self) -> None:
        with self.full:
            _list(self)
        self._flush()

    def _flush(self) -> None:
        items, ends, supports = self._batch
        if count := self.n_results:
            batch = Batch(
                items[: self.n_items].copy(), ends[:count].copy(), supports[:count].copy()
            )
            self.n_results = self.n_items = 0
            self._deliver(batch)


@inlined
def _add_subset(target: Int32s, count: int, items: Int32s, subset: int) -> int:
    while subset:
        target[count] = items[lowest_bit(subset)]
        count += 1
        subset &= subset - 1
    return count


@entry()
def _list(batcher: Batcher) -> None:
    cursor, items = batcher.cursor, batcher.items
    while advance(cursor):
        for index in range(cursor.n_entries):
            subset = 0
            while True:
                copy_words(items + batcher.n_items, cursor.fixed, cursor.n_fixed)
                end = batcher.n_items + cursor.n_fixed
                end = _add_subset(items, end, cursor.choices, cursor.masks[index])
                end = _add_subset(items, end, cursor.free, subset)
                batcher.ends[batcher.n_results] = batcher.n_items = end
                batcher.supports[batcher.n_results] = cursor.supports[index]
                batcher.n_results += 1
                if end >= _BATCH:
                    invoke(batcher.full)
                subset += 1
                if lowest_bit(subset) >= cursor.n_free:
                    break
