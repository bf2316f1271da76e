"""What every miner of sequences starts from: the thresholds, and the data's frequent items.

An *occurrence* of a pattern is the position just after the item that matches its last item. The
rest of that sequence is the occurrence's *suffix*. A pattern is extended in one of two ways: an
item starts a new event, or it *joins* the last event, all of whose items have lower ids.

If every event has one item and gaps are unlimited, the problem is *plain*. Then the first
occurrence in a sequence is the only one that matters, and miners keep no others.
"""

import numpy as np
from numpy.typing import NDArray

from fimine.data.sequences import MAX_ELEMENTS, Sequences
from fimine.itemsets.task_numbers import TASK_NUMBERS
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int32s, Int64s
from fimine.native.structs import Struct
from fimine.native.vectors import LANES32
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, set_item
from fimine.sequences.signatures import make_signatures

END = -1  # the item after the last one of a sequence
_TIME_OF_END = 2**31 - 1  # later than any event


class Problem(Struct):
    """One search's input, which its threads share and do not change."""

    task: int
    min_support: int
    max_length: int
    max_gap: int
    has_sets: bool  # some event has several items
    is_plain: bool
    n_items: int
    n_frequent: int
    # These have a value for each position. A vector may be loaded across either end.
    items: Int32s  # the sequences without their infrequent items, each followed by `END`
    times: Int32s  # the number of the item's event; events that were dropped still count
    rows: Int32s  # the number of the sequence
    size: int
    starts: Int32s  # where each sequence starts, and where the last ends; none is empty
    n_rows: int
    signatures: Int64s  # for the tasks closed and maximal

    def __init__(
        self, data: Sequences, min_support: int, task: str, pool: WorkerPool, max_gap: int | None
    ) -> None:
        order = np.arange(data.n_rows)
        if task != "all":  # Short sequences are the quickest to rule out an insertion.
            order = np.argsort(np.diff(data.offsets).clip(0, 255).astype(np.uint8), kind="stable")
        is_frequent, has_sets = data.supports >= min_support, data.has_sets
        items, times, rows = np.empty((3, len(data.elements) + data.n_rows + 2 * LANES32), np.int32)
        items[:LANES32], times[:LANES32] = END, _TIME_OF_END
        super().__init__(
            task=TASK_NUMBERS[task],
            min_support=min_support,
            max_length=pool.max_length,
            max_gap=MAX_ELEMENTS if max_gap is None else min(max_gap, MAX_ELEMENTS),
            has_sets=has_sets,
            is_plain=not has_sets and max_gap is None,
            n_items=data.n_items,
            n_frequent=np.count_nonzero(is_frequent),
            items=items[LANES32:],
            times=times[LANES32:],
            rows=rows[LANES32:],
            starts=np.zeros(data.n_rows + 1, np.int32),
        )
        _keep_frequent(self, order, data.offsets, data.elements, is_frequent.astype(np.int32))
        if task != "all":
            starts = np.asarray(self.starts)[: self.n_rows + 1]
            self.signatures = make_signatures(items[LANES32:], starts)


@entry()
def _keep_frequent(
    problem: Problem,
    order: NDArray[np.int64],
    offsets: NDArray[np.int64],
    elements: NDArray[np.int32],
    is_frequent: NDArray[np.int32],
) -> None:
    items, times, rows, starts = problem.items, problem.times, problem.rows, problem.starts
    size = n_rows = time = 0
    for index in range(len(order)):
        row = order[index]
        for position in range(offsets[row], offsets[row + 1]):
            element = elements[np.uint64(position)]
            items[size], times[size], rows[size] = element >> 1, time, n_rows
            size += is_frequent[np.uint32(element >> 1)]
            time += element & 1
        if size > starts[n_rows]:
            items[size], times[size], rows[size] = END, _TIME_OF_END, n_rows
            size, n_rows = size + 1, n_rows + 1
            starts[n_rows] = size
    problem.size, problem.n_rows = size, n_rows


@inlined
def latest_time(problem: Problem, occurrence: int) -> int:
    """The time of the last event that may follow an occurrence.

    The empty pattern occurs at the start of each sequence, and any event may follow that.
    """
    return min(problem.times[occurrence - 1] + problem.max_gap + 1, _TIME_OF_END - 1)


@inlined
def extend_pattern(out: RecordBuffer, length: int, item: int, joins: bool) -> None:
    """Put an item after the first `length` elements of the current pattern."""
    if length and (out.items[length - 1] & 1) == joins:
        set_item(out, length - 1, out.items[length - 1] ^ 1)
    set_item(out, length, 2 * item + 1)
