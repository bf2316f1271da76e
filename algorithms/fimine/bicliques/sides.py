"""Reporting a biclique: its left side, the divider, and its right side."""

from fimine.native.jit import inlined
from fimine.native.pointers import Int32s
from fimine.runtime.records import RecordBuffer, copy_words, emit


@inlined
def emit_sides(
    out: RecordBuffer, one: Int32s, n_one: int, other: Int32s, n_other: int, divider: int
) -> None:
    """Report two sides, in either order. Up to a vector is read after the end of each."""
    if one[0] > divider:
        one, n_one, other, n_other = other, n_other, one, n_one
    copy_words(out.items, one, n_one)
    out.items[n_one] = divider
    copy_words(out.items + n_one + 1, other, n_other)
    out.kept = 0
    emit(out, n_one + 1 + n_other, 0)
