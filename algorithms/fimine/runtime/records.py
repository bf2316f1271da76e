"""The records that every search writes and every sink reads.

A search keeps its current itemset in `RecordBuffer.items`. An item is fixed, or *free*: stored as
`~item`, it may be present or absent at the same support. A record stands for

    the fixed items  +  any subset of the free items  +  one of its entries,

where an entry is a support and a mask that picks among the record's few *choices*. A single
result is a record with no free items, no choices and one entry. No result may be empty.

In the buffer a record is these 32-bit words:

    kept  length  n_choices  n_entries  items[kept:length]  choices  masks  supports

The first `kept` items are those of the record before. The first record keeps none, so each buffer
can be decoded on its own. A result without a support, such as a clique, has the support 0.
"""

from collections.abc import Callable

import numpy as np

from fimine.native.bits import choose
from fimine.native.callbacks import Callback, invoke
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.structs import Struct
from fimine.native.vectors import load, store

HEADER_WORDS = 4
KEPT, LENGTH, N_CHOICES, N_ENTRIES = range(HEADER_WORDS)  # where these are in a record
MAX_CHOICES = 12
MAX_ENTRIES = 1 << MAX_CHOICES
CAPACITY = 1 << 16  # words in the buffer before it is flushed
FLUSH_INTERVAL = 1 << 20  # elements touched between two flushes: about a millisecond
_NODE_COST = 64  # the cost of visiting a node, in elements touched


class RecordBuffer(Struct):
    """One thread's current itemset, and the buffer of records that it has yet to flush."""

    items: Int32s
    kept: int  # how many of the items have not changed since the last record
    words: Int32s
    used: int
    budget: int  # work left until the next flush; negative while work is being counted
    line_cost: int  # the sinks' work for each result of a hypercube; 0 if they do not list them
    work_wanted: bool  # another thread is idle; see `WorkerPool.share`
    on_flush: Callback
    min_length: int  # a miner may skip shorter results; this may rise during a search
    only_counts: bool  # no sink needs the items of the results; see `count_results`
    counts_by_length: Int64s
    counting: bool
    counted: int  # while counting, work since the last flush
    nodes: Int64s  # while counting, by depth
    elements: Int64s

    def __init__(self, longest: int, on_flush: Callable[[], None], counting: bool) -> None:
        """`longest` bounds both the length of an itemset and the depth of the search."""
        depths = longest + 2 if counting else 0
        super().__init__(
            items=np.zeros(longest + 32, np.int32),
            words=np.empty(CAPACITY + longest + 2 * MAX_ENTRIES + 128, np.int32),
            budget=-1 if counting else FLUSH_INTERVAL,
            on_flush=Callback(on_flush),
            counts_by_length=np.zeros(longest + 32, np.int64),
            counting=counting,
            nodes=np.zeros(depths, np.int64),
            elements=np.zeros(depths, np.int64),
        )


@kernel
def flush(out: RecordBuffer) -> None:
    """Let the sinks read the buffer, and empty it."""
    invoke(out.on_flush)
    out.used = out.kept = out.counted = 0
    out.budget = -1 if out.counting else FLUSH_INTERVAL


@inlined
def set_item(out: RecordBuffer, position: int, item: int) -> None:
    """Set an item of the current itemset; `~item` makes it free."""
    out.items[position] = item
    out.kept = choose(position < out.kept, position, out.kept)


@inlined
def copy_words(target: Int32s, source: Int32s, count: int) -> None:
    """Copy a vector at a time. Up to 16 words past the end are read and overwritten."""
    store(target, 0, load(source, 0))
    done = 16
    while done < count:
        store(target, done, load(source, done))
        done += 16


@inlined
def _begin(out: RecordBuffer, length: int, n_choices: int, n_entries: int) -> int:
    """Write a record up to its choices, and return where those go."""
    record, kept = out.words + out.used, choose(length < out.kept, length, out.kept)
    record[0], record[1], record[2], record[3] = kept, length, n_choices, n_entries
    copy_words(record + 4, out.items + kept, length - kept)
    out.kept = length
    return out.used + 4 + length - kept


@inlined
def _end(out: RecordBuffer, used: int) -> None:
    out.used = used
    if used >= CAPACITY:
        flush(out)


@inlined
def emit(out: RecordBuffer, length: int, support: int) -> None:
    """Report the first `length` items, of which at least one is fixed."""
    at = _begin(out, length, 0, 1)
    out.words[at], out.words[at + 1] = 0, support
    _end(out, at + 2)


@inlined
def count_results(out: RecordBuffer, length: int, count: int) -> None:
    """Report `count` results by their length alone, which is allowed if `out.only_counts`."""
    out.counts_by_length[length] += count


@inlined
def begin_result(out: RecordBuffer, length: int) -> Int32s:
    """Start to report the first `length` items and some more, and return where to write those.

    They do not become part of the current itemset. Call `end_result` next.
    """
    return out.words + _begin(out, length, 0, 1)


@inlined
def end_result(out: RecordBuffer, added: Int32s, n_added: int, support: int) -> None:
    out.words[out.used + LENGTH] += n_added
    added[n_added], added[n_added + 1] = 0, support
    _end(out, (added - out.words) + n_added + 2)


class ResultGroup(Struct):
    """Results that differ only in which of a few items they add to the current itemset."""

    choices: Int32s
    n_choices: int
    masks: Int32s
    supports: Int32s
    n_entries: int

    def __init__(self) -> None:
        masks, supports = np.empty((2, MAX_ENTRIES + 16), np.int32)
        super().__init__(choices=np.empty(32, np.int32), masks=masks, supports=supports)


@kernel
def emit_group(out: RecordBuffer, length: int, group: ResultGroup) -> None:
    """Report the first `length` items together with each entry of `group`."""
    n_choices, n_entries = group.n_choices, group.n_entries
    if n_entries:
        at = _begin(out, length, n_choices, n_entries)
        copy_words(out.words + at, group.choices, n_choices)
        at += n_choices
        copy_words(out.words + at, group.masks, n_entries)
        copy_words(out.words + at + n_entries, group.supports, n_entries)
        _end(out, at + 2 * n_entries)


@kernel
def _flush_or_count(out: RecordBuffer, depth: int, nodes: int, elements: int) -> None:
    if out.counting:
        out.nodes[depth] += nodes
        out.elements[depth] += elements
        out.counted += _NODE_COST * nodes + elements
        if out.counted < FLUSH_INTERVAL:
            return
    flush(out)


@inlined
def count_work(out: RecordBuffer, depth: int, nodes: int, elements: int) -> None:
    """Account for nodes visited at `depth`, and for the elements of the data that were touched.

    Every search calls this at short intervals. It flushes the buffer now and then, which is also
    when a search learns that it should stop, or share its work.
    """
    out.budget -= _NODE_COST * nodes + elements
    if out.budget < 0:
        _flush_or_count(out, depth, nodes, elements)


@inlined
def choices_of(record: Int32s) -> Int32s:
    """Where a record's choices start, for a sink that reads records without a cursor."""
    return record + (HEADER_WORDS + record[LENGTH] - record[KEPT])


class RecordCursor(Struct):
    """A sink's position in a buffer, and the record at that position."""

    out: RecordBuffer
    position: int
    fixed: Int32s
    n_fixed: int
    n_unchanged: int  # how many fixed items are as they were in the record before
    free: Int32s
    n_free: int
    free_before: Int32s  # for each position in the itemset, the free items before it
    choices: Int32s
    n_choices: int
    masks: Int32s
    supports: Int32s
    n_entries: int

    def __init__(self, out: RecordBuffer) -> None:
        fixed, free, free_before = np.zeros((3, np.size(out.items)), np.int32)
        super().__init__(out=out, fixed=fixed, free=free, free_before=free_before)


@inlined
def advance(cursor: RecordCursor) -> bool:
    """Go to the next record. After the last one return False, ready for the next buffer."""
    words, at = cursor.out.words, cursor.position
    if at == cursor.out.used:
        cursor.position = 0
        return False
    kept, length, n_choices, n_entries = words[at], words[at + 1], words[at + 2], words[at + 3]
    fixed, free, free_before = cursor.fixed, cursor.free, cursor.free_before
    n_free = free_before[kept]
    cursor.n_unchanged = kept - n_free
    at += 4
    while kept < length:
        item = words[at]
        fixed[kept - n_free], free[n_free] = item, ~item
        n_free += item < 0
        kept += 1
        free_before[kept] = n_free
        at += 1
    cursor.n_fixed, cursor.n_free = length - n_free, n_free
    cursor.choices, cursor.n_choices = words + at, n_choices
    at += n_choices
    cursor.masks, cursor.supports, cursor.n_entries = words + at, words + at + n_entries, n_entries
    cursor.position = at + 2 * n_entries
    return True
