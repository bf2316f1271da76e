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
    Group,
    RecordBuffer,
    RecordCursor,
    advance,
    copy_words,
    emit_group,
    flush,
    put,
)


class ResultFilter(Struct):
    cursor: RecordCursor
    out: RecordBuffer  # what the sinks read
    group: Group
    least: int
    most: int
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
            group=Group(),
            least=lengths.least,
            most=lengths.most,
            min_support=min_support,
        )

    def drain(self) -> None:
        with self.out.hook:
            _cut(self)


@kernel
def _gather(cutter: ResultFilter, least: int, most: int) -> int:
    """Make the group of the entries that pick from `least` to `most` choices; return its size."""
    cursor, group, count = cutter.cursor, cutter.group, 0
    for index in range(cursor.n_entries):
        group.masks[count], group.supports[count] = cursor.masks[index], cursor.supports[index]
        picked = popcount(cursor.masks[index])
        count += (
            (least <= picked) & (picked <= most) & (cursor.supports[index] >= cutter.min_support)
        )
    group.n_entries = count
    return count


@inlined
def _emit_cube(cutter: ResultFilter, length: int, first: int) -> None:
    """Report the group with any subset of the free items from `first` on."""
    cursor = cutter.cursor
    for index in range(first, cursor.n_free):
        put(cutter.out, length + index - first, ~cursor.free[index])
    emit_group(cutter.out, length + cursor.n_free - first, cutter.group)


@kernel
def _emit_slice(cutter: ResultFilter, length: int, first: int, least: int, most: int) -> None:
    """As `_emit_cube`, for the subsets of `least` to `most` items; there is at least one."""
    n_free = cutter.cursor.n_free
    # Each turn settles the subsets that have the item `first`, and leaves those that have not.
    while most > 0 and (least > 0 or most < n_free - first):
        if least > n_free - first:
            return
        put(cutter.out, length, cutter.cursor.free[first])
        first += 1
        _emit_slice(cutter, length + 1, first, least - 1, most - 1)
    _emit_cube(cutter, length, first if most > 0 else n_free)


@entry("the limits on length")
def _cut(cutter: ResultFilter) -> None:
    cursor, out, group = cutter.cursor, cutter.out, cutter.group
    while advance(cursor):
        n_fixed, n_free = cursor.n_fixed, cursor.n_free
        for position in range(cursor.n_unchanged, n_fixed):
            put(out, position, cursor.fixed[position])
        copy_words(group.choices, cursor.choices, cursor.n_choices)
        group.n_choices = cursor.n_choices
        least, most = cutter.least - n_fixed, cutter.most - n_fixed
        if _gather(cutter, least, most - n_free):
            _emit_cube(cutter, n_fixed, 0)
        for picked in range(max(0, least - n_free), min(most, cursor.n_choices) + 1):
            straddles = picked < least or picked > most - n_free
            if straddles and _gather(cutter, picked, picked):
                _emit_slice(cutter, n_fixed, 0, least - picked, most - picked)
    flush(out)
