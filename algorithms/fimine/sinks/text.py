"""Results as lines of text: `1 2 3 (100)`, or `1 2 3` where results have no support.

For frequent itemsets this is most of the job, so no line is built name by name. A line is a few
fixed-width copies: the prefix that it shares with its record, the text of its choices, and its
support. The lines for free items are made by doubling those already written.

Copies overshoot by up to 64 bytes, which the next copy overwrites.
"""

from collections.abc import Callable

import numpy as np

from fimine.data.names import StringTable
from fimine.native.bits import lowest_bit
from fimine.native.callbacks import Callback, invoke
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, Int32s, Int64s, copy
from fimine.native.structs import Struct
from fimine.native.vectors import move16, move32, move64
from fimine.runtime.records import MAX_CHOICES, RecordBuffer, RecordCursor, advance

_FLUSH_AT = 3 << 20  # each flush takes the GIL, so smaller ones make threads wait for each other
_BLOCK = 1 << 14  # bytes of lines that are doubled; they stay in the first-level cache
_HALF = MAX_CHOICES // 2
_ENDINGS = 1 << 14  # supports whose text is remembered
_ENDING = 16  # bytes for one; the last holds its length
_OPEN, _CLOSE, _NEWLINE, _ZERO = b"()\n0"


class TextWriter(Struct):
    cursor: RecordCursor
    names: Bytes
    name_starts: Int64s
    longest_name: int
    text: Bytes
    used: int
    n_lines: int
    full: Callback
    prefix: Bytes  # the fixed items
    prefix_ends: Int64s  # its length up to each of them
    subsets: Bytes  # each subset of the low choices, then of the high ones, `stride` apart
    subset_lengths: Int64s
    stride: int
    endings: Bytes
    ending_supports: Int32s  # the support that each ending stands for
    block: Bytes
    line_starts: Int64s  # of the lines being doubled, and their end
    word: Bytes

    def __init__(
        self,
        out: RecordBuffer,
        string_table: StringTable,
        write: Callable[[memoryview], object],
    ) -> None:
        longest_name = int(np.diff(string_table.starts).max(initial=0))
        n_items = np.size(out.items)
        # A line has each name once at most.
        line = min(n_items * longest_name, len(string_table.text)) + 128
        stride = -(-_HALF * longest_name // 32) * 32
        self._text = np.empty(_FLUSH_AT + 4 * _BLOCK + 4 * line, np.uint8)
        self._write = write
        super().__init__(
            cursor=RecordCursor(out),
            names=string_table.text,
            name_starts=string_table.starts,
            longest_name=longest_name,
            text=self._text,
            full=Callback(self._flush),
            prefix=np.empty(line, np.uint8),
            prefix_ends=np.zeros(n_items, np.int64),
            subsets=np.empty((2 << _HALF) * stride + 128, np.uint8),
            subset_lengths=np.zeros(2 << _HALF, np.int64),
            stride=stride,
            endings=np.empty(_ENDINGS * _ENDING, np.uint8),
            ending_supports=np.zeros(_ENDINGS, np.int32),
            block=np.empty(2 * _BLOCK + line, np.uint8),
            line_starts=np.zeros(_BLOCK, np.int64),
            word=np.empty(line, np.uint8),
        )

    def drain(self) -> None:
        with self.full:
            _write_records(self)
        self._flush()

    def _flush(self) -> None:
        self._write(self._text.data[: self.used])
        self.used = 0


@inlined
def _copy_rest(target: Bytes, source: Bytes, done: int, length: int) -> Bytes:
    while done < length:
        move64(target + done, source + done)
        done += 64
    return target + length


@inlined
def _copy_short(target: Bytes, source: Bytes, length: int) -> Bytes:
    """Copy text that is most often a name or two, and return its end."""
    move16(target, source)
    return _copy_rest(target, source, 16, length)


@inlined
def _copy_medium(target: Bytes, source: Bytes, length: int) -> Bytes:
    move32(target, source)
    return _copy_rest(target, source, 32, length)


@inlined
def _copy_long(target: Bytes, source: Bytes, length: int) -> Bytes:
    move64(target, source)
    return _copy_rest(target, source, 64, length)


@inlined
def _name(writer: TextWriter, item: int) -> tuple[Bytes, int]:
    start = writer.name_starts[item]
    return writer.names + start, writer.name_starts[item + 1] - start


@inlined
def _format_prefix(writer: TextWriter) -> int:
    cursor, ends = writer.cursor, writer.prefix_ends
    position, end = cursor.n_unchanged, ends[cursor.n_unchanged]
    while position < cursor.n_fixed:
        name, length = _name(writer, cursor.fixed[position])
        _copy_short(writer.prefix + end, name, length)
        end += length
        position += 1
        ends[position] = end
    return end


@kernel
def _format_subsets(writer: TextWriter, first: int, n_choices: int, slot: int) -> None:
    """Format each subset of `n_choices` choices from `first` on, in the slots from `slot` on."""
    stride, lengths = writer.stride, writer.subset_lengths + slot
    texts = writer.subsets + slot * stride
    for choice in range(n_choices):
        name, length = _name(writer, writer.cursor.choices[first + choice])
        size = 1 << choice
        for subset in range(size):
            end = _copy_medium(
                texts + (size + subset) * stride, texts + subset * stride, lengths[subset]
            )
            _copy_short(end, name, length)
            lengths[size + subset] = lengths[subset] + length


@kernel
def _format_ending(ending: Bytes, support: int) -> None:
    n_digits, rest = 0, support
    while rest:
        n_digits, rest = n_digits + 1, rest // 10
    ending[0], ending[n_digits + 1], ending[n_digits + 2] = _OPEN, _CLOSE, _NEWLINE
    ending[_ENDING - 1] = n_digits + 3
    while n_digits:
        ending[n_digits] = _ZERO + support % 10
        n_digits, support = n_digits - 1, support // 10


@inlined
def _end_line(end: Bytes, support: int, endings: Bytes, known: Int32s) -> Bytes:
    if support == 0:
        end[-1] = _NEWLINE  # in place of the last name's blank
        return end
    slot = support & (_ENDINGS - 1)
    ending = endings + slot * _ENDING
    if known[slot] != support:
        known[slot] = support
        _format_ending(ending, support)
    move16(end, ending)
    return end + ending[_ENDING - 1]


@inlined
def _write_entries(writer: TextWriter, first: int, count: int, prefix_length: int) -> None:
    """Write a line for each of `count` entries, without free items."""
    cursor, prefix, stride = writer.cursor, writer.prefix, writer.stride
    masks, supports = cursor.masks + first, cursor.supports + first
    endings, known, starts = writer.endings, writer.ending_supports, writer.line_starts
    texts, lengths, n_low = writer.subsets, writer.subset_lengths, cursor.n_choices >> 1
    start = end = writer.text + writer.used
    for index in range(count):
        low, high = masks[index] & ((1 << n_low) - 1), (masks[index] >> n_low) + (1 << _HALF)
        end = _copy_long(end, prefix, prefix_length)
        end = _copy_medium(end, texts + low * stride, lengths[low])
        end = _copy_medium(end, texts + high * stride, lengths[high])
        end = _end_line(end, supports[index], endings, known)
        starts[index + 1] = end - start
    writer.used += starts[count]


@inlined
def _repeat_lines(
    target: Bytes, word: Bytes, length: int, lines: Bytes, starts: Int64s, count: int
) -> None:
    """Write `count` lines again, each behind `word`."""
    start = starts[0]
    for index in range(count):
        end = starts[index + 1]
        target = _copy_long(_copy_medium(target, word, length), lines + start, end - start)
        start = end


@inlined
def _flush_if_full(writer: TextWriter) -> None:
    if writer.used >= _FLUSH_AT:
        invoke(writer.full)


@kernel
def _write_hypercube(writer: TextWriter, count: int) -> None:
    """Repeat the `count` lines just written for every other subset of the free items."""
    cursor, starts = writer.cursor, writer.line_starts
    lines = writer.text + (writer.used - starts[count])
    n_doubled = 0
    while n_doubled < cursor.n_free:
        name, length = _name(writer, cursor.free[n_doubled])
        size = starts[count]
        if 2 * size + count * length > _BLOCK:
            _write_rest_of_hypercube(writer, lines, count, n_doubled)
            return
        _repeat_lines(lines + size, name, length, lines, starts, count)
        for index in range(1, count + 1):
            starts[count + index] = size + starts[index] + index * length
        writer.used += size + count * length
        writer.n_lines += count
        count *= 2
        n_doubled += 1


@kernel
def _write_rest_of_hypercube(writer: TextWriter, lines: Bytes, count: int, first: int) -> None:
    """Continue from free item `first` with a block that is too large to double again."""
    cursor, starts, word = writer.cursor, writer.line_starts, writer.word
    copy(writer.block, lines, starts[count])
    subset = 1
    while lowest_bit(subset) < cursor.n_free - first:
        end, rest = word, subset
        while rest:
            name, length = _name(writer, cursor.free[first + lowest_bit(rest)])
            end = _copy_short(end, name, length)
            rest &= rest - 1
        length = end - word
        # A long word before many lines may not fit, so then they go in parts.
        part = max(1, _BLOCK // length)
        for done in range(0, count, part):
            _flush_if_full(writer)
            n_lines = min(part, count - done)
            target = writer.text + writer.used
            _repeat_lines(target, word, length, writer.block, starts + done, n_lines)
            writer.used += starts[done + n_lines] - starts[done] + n_lines * length
        writer.n_lines += count
        subset += 1


@entry()
def _write_records(writer: TextWriter) -> None:
    cursor = writer.cursor
    while advance(cursor):
        prefix_length = _format_prefix(writer)
        n_choices, n_entries = cursor.n_choices, cursor.n_entries
        part = 1
        if n_choices:
            _format_subsets(writer, 0, n_choices >> 1, 0)
            _format_subsets(writer, n_choices >> 1, (n_choices + 1) >> 1, 1 << _HALF)
            part = max(1, _BLOCK // (prefix_length + n_choices * writer.longest_name + _ENDING))
        done = 0
        while done < n_entries:
            count = min(part, n_entries - done)
            _write_entries(writer, done, count, prefix_length)
            if cursor.n_free:
                _write_hypercube(writer, count)
            _flush_if_full(writer)
            done += count
        writer.n_lines += n_entries
