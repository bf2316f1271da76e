"""Limits on length and support, as a stage between a search's records and the sinks.

It copies the records that lie within the limits to a buffer of its own. A record that straddles
a limit is cut into smaller ones, so the work follows what is kept and not what is dropped.
"""

from collections.abc import Callable

from fimine.data.lengths import Lengths
from fimine.native.bits import popcount
from fimine.native.jit import entry, inlined, kernel
from fimine.native.structs import Struct
from fimine.runtime.records import (
    RecordBuffer,
    RecordCursor,
    ResultGroup,
    advance,
    copy_words,
    emit_group,
    flush,
    set_item,
)


class ResultFilter(Struct):
    cursor: RecordCursor
    out: RecordBuffer  # what the sinks read
    group: ResultGroup
    min_length: int
    max_length: int
    min_support: int

    def __init__(
        self,
        source: RecordBuffer,
        longest: int,
        lengths: Lengths,
        min_support: int,
        on_flush: Callable[[], None],
    ) -> None:
        super().__init__(
            cursor=RecordCursor(source),
            out=RecordBuffer(longest, on_flush, False),
            group=ResultGroup(),
            min_length=lengths.min,
            max_length=lengths.max,
            min_support=min_support,
        )

    def drain(self) -> None:
        with self.out.on_flush:
            _filter(self)


@kernel
def _gather(stage: ResultFilter, min_length: int, max_length: int) -> int:
    """Fill the group with the entries whose number of choices is in range; return its size."""
    cursor, group, count = stage.cursor, stage.group, 0
    for index in range(cursor.n_entries):
        group.masks[count], group.supports[count] = cursor.masks[index], cursor.supports[index]
        picked = popcount(cursor.masks[index])
        count += (
            (min_length <= picked)
            & (picked <= max_length)
            & (cursor.supports[index] >= stage.min_support)
        )
    group.n_entries = count
    return count


@inlined
def _emit_hypercube(stage: ResultFilter, length: int, first: int) -> None:
    """Report the group with any subset of the free items from `first` on."""
    cursor = stage.cursor
    for index in range(first, cursor.n_free):
        set_item(stage.out, length + index - first, ~cursor.free[index])
    emit_group(stage.out, length + cursor.n_free - first, stage.group)


@kernel
def _emit_slice(
    stage: ResultFilter, length: int, first: int, min_length: int, max_length: int
) -> None:
    """As `_emit_hypercube`, but only for the subsets whose size is in range. Some must be."""
    n_free = stage.cursor.n_free
    # Each turn reports the subsets that hold the item `first`, and leaves those that do not.
    while max_length > 0 and (min_length > 0 or max_length < n_free - first):
        if min_length > n_free - first:
            return
        set_item(stage.out, length, stage.cursor.free[first])
        first += 1
        _emit_slice(stage, length + 1, first, min_length - 1, max_length - 1)
    _emit_hypercube(stage, length, first if max_length > 0 else n_free)


@entry("the limits on length")
def _filter(stage: ResultFilter) -> None:
    cursor, out, group = stage.cursor, stage.out, stage.group
    while advance(cursor):
        n_fixed, n_free = cursor.n_fixed, cursor.n_free
        for position in range(cursor.n_unchanged, n_fixed):
            set_item(out, position, cursor.fixed[position])
        copy_words(group.choices, cursor.choices, cursor.n_choices)
        group.n_choices = cursor.n_choices
        min_length, max_length = stage.min_length - n_fixed, stage.max_length - n_fixed
        if _gather(stage, min_length, max_length - n_free):
            _emit_hypercube(stage, n_fixed, 0)
        for picked in range(max(0, min_length - n_free), min(max_length, cursor.n_choices) + 1):
            straddles = picked < min_length or picked > max_length - n_free
            if straddles and _gather(stage, picked, picked):
                _emit_slice(stage, n_fixed, 0, min_length - picked, max_length - picked)
    flush(out)
