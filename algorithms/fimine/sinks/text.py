"""Results as lines of text: `1 2 (100)`, `1 -1 2 -1 #SUP: 100`, or `1 2` without a support.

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
from fimine.runtime.records import (
    HEADER_WORDS,
    KEPT,
    LENGTH,
    MAX_CHOICES,
    N_CHOICES,
    N_ENTRIES,
    RecordBuffer,
    choices_of,
)
from fimine.sinks.shape import ResultShape

_FLUSH_AT = 3 << 20  # each flush takes the GIL, so smaller ones make threads wait for each other
_BLOCK = 1 << 14  # bytes of lines that are doubled; they stay in the first-level cache
_HALF = MAX_CHOICES // 2
_ENDINGS = 1 << 14  # supports whose text is remembered
_ENDING = 16  # bytes for one; the last holds its length
_NEWLINE, _ZERO, _DIGITS = b"\n0d"


class TextWriter(Struct):
    out: RecordBuffer
    names: Bytes
    name_starts: Int64s
    longest_name: int
    text: Bytes
    used: int
    n_lines: int
    full: Callback
    prefix: Bytes  # the fixed items
    free: Int32s  # the free items
    lengths_before: Int64s  # for each position in the itemset, the lengths of those two before it
    subsets: Bytes  # each subset of the low choices, then of the high ones, `stride` apart
    subset_lengths: Int64s
    stride: int
    endings: Bytes  # and after them their template, with `d` for the digits
    ending_supports: Int32s  # the support that each ending stands for
    block: Bytes
    line_starts: Int64s  # of the lines being doubled, and their end
    word: Bytes

    def __init__(
        self,
        out: RecordBuffer,
        string_table: StringTable,
        shape: ResultShape,
        write: Callable[[memoryview], object],
    ) -> None:
        longest_name = int(np.diff(string_table.starts).max(initial=0))
        n_items = np.size(out.items)
        line = n_items * longest_name + 128
        if not shape.has_events:  # A line has each name once at most.
            line = min(line, len(string_table.text) + 128)
        template = f"{'d'.join(shape.around_support)}\n".encode()
        endings = np.empty(_ENDINGS * _ENDING + len(template), np.uint8)
        endings.data[-len(template) :] = template
        stride = -(-_HALF * longest_name // 32) * 32
        self._text = np.empty(_FLUSH_AT + 4 * _BLOCK + 4 * line, np.uint8)
        self._write, out.line_cost = write, 1
        super().__init__(
            out=out,
            names=string_table.text,
            name_starts=string_table.starts,
            longest_name=longest_name,
            text=self._text,
            full=Callback(self._flush),
            prefix=np.empty(line, np.uint8),
            free=np.zeros(n_items, np.int32),
            lengths_before=np.zeros(2 * n_items, np.int64),
            subsets=np.empty((2 << _HALF) * stride + 128, np.uint8),
            subset_lengths=np.zeros(2 << _HALF, np.int64),
            stride=stride,
            endings=endings,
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
def _format_prefix(writer: TextWriter, record: Int32s) -> tuple[int, int]:
    """Add a record's new items to `prefix` or to `free`, and return the lengths of those two."""
    kept, length = record[KEPT], record[LENGTH]
    prefix, free, lengths_before = writer.prefix, writer.free, writer.lengths_before
    end, n_free = lengths_before[2 * kept], lengths_before[2 * kept + 1]
    position = kept
    while position < length:
        item = record[HEADER_WORDS + position - kept]
        is_free = item >> 63  # all bits are set, or none
        name, name_length = _name(writer, item ^ is_free)
        _copy_short(prefix + end, name, name_length)
        free[n_free] = item ^ is_free
        end += name_length & ~is_free
        n_free -= is_free
        position += 1
        lengths_before[2 * position], lengths_before[2 * position + 1] = end, n_free
    return end, n_free


@kernel
def _format_subsets(writer: TextWriter, choices: Int32s, n_choices: int, slot: int) -> None:
    """Format each subset of the choices, in the slots from `slot` on."""
    stride, lengths = writer.stride, writer.subset_lengths + slot
    texts = writer.subsets + slot * stride
    for choice in range(n_choices):
        name, length = _name(writer, choices[choice])
        size = 1 << choice
        for subset in range(size):
            end = _copy_medium(
                texts + (size + subset) * stride, texts + subset * stride, lengths[subset]
            )
            _copy_short(end, name, length)
            lengths[size + subset] = lengths[subset] + length


@kernel
def _format_ending(ending: Bytes, support: int, template: Bytes) -> None:
    n_digits, rest = 0, support
    while rest:
        n_digits, rest = n_digits + 1, rest // 10
    length = 0
    while length == 0 or template[-1] != _NEWLINE:
        if template[0] == _DIGITS:
            for place in range(length + n_digits - 1, length - 1, -1):
                ending[place], support = _ZERO + support % 10, support // 10
            length += n_digits
        else:
            ending[length], length = template[0], length + 1
        template += 1
    ending[_ENDING - 1] = length


@inlined
def _ending(endings: Bytes, known: Int32s, support: int) -> Bytes:
    """The text that ends a line with this support."""
    slot = support & (_ENDINGS - 1)
    ending = endings + slot * _ENDING
    if known[slot] != support:
        known[slot] = support
        _format_ending(ending, support, endings + _ENDINGS * _ENDING)
    return ending


@inlined
def _end_line(end: Bytes, support: int, ending: Bytes) -> Bytes:
    if support == 0:
        end[-1] = _NEWLINE  # in place of the last name's blank
        return end
    move16(end, ending)
    return end + ending[_ENDING - 1]


@inlined
def _write_entries(
    writer: TextWriter, masks: Int32s, supports: Int32s, count: int, n_low: int, prefix_length: int
) -> None:
    """Write a line for each of `count` entries, without free items."""
    prefix, stride = writer.prefix, writer.stride
    endings, known, starts = writer.endings, writer.ending_supports, writer.line_starts
    texts, lengths = writer.subsets, writer.subset_lengths
    start = end = writer.text + writer.used
    for index in range(count):
        low, high = masks[index] & ((1 << n_low) - 1), (masks[index] >> n_low) + (1 << _HALF)
        end = _copy_long(end, prefix, prefix_length)
        end = _copy_medium(end, texts + low * stride, lengths[low])
        end = _copy_medium(end, texts + high * stride, lengths[high])
        end = _end_line(end, supports[index], _ending(endings, known, supports[index]))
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
def _write_hypercube(writer: TextWriter, count: int, n_doubled: int, n_free: int) -> None:
    """Repeat the `count` lines just written for each subset of the remaining free items."""
    starts = writer.line_starts
    lines = writer.text + (writer.used - starts[count])
    while n_doubled < n_free:
        name, length = _name(writer, writer.free[n_doubled])
        size = starts[count]
        if 2 * size + count * length > _BLOCK:
            _write_rest_of_hypercube(
                writer, lines, count, writer.free + n_doubled, n_free - n_doubled
            )
            return
        _repeat_lines(lines + size, name, length, lines, starts, count)
        for index in range(1, count + 1):
            starts[count + index] = size + starts[index] + index * length
        writer.used += size + count * length
        writer.n_lines += count
        count *= 2
        n_doubled += 1


@kernel
def _write_rest_of_hypercube(
    writer: TextWriter, lines: Bytes, count: int, free: Int32s, n_free: int
) -> None:
    """Continue with these free items, and a block that is too large to double again."""
    starts, word = writer.line_starts, writer.word
    copy(writer.block, lines, starts[count])
    subset = 1
    while lowest_bit(subset) < n_free:
        end, rest = word, subset
        while rest:
            name, length = _name(writer, free[lowest_bit(rest)])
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


@inlined
def _write_single(writer: TextWriter, prefix_length: int, n_free: int, support: int) -> None:
    """Write a record that has no choices.

    On sparse data most such records have up to three free items. Their lines are written by one
    loop, because the processor would mispredict the ends of the loops that double them.
    """
    prefix, starts = writer.prefix, writer.line_starts
    ending = _ending(writer.endings, writer.ending_supports, support)
    start = writer.text + writer.used
    end = _end_line(_copy_long(start, prefix, prefix_length), support, ending)
    count, n_doubled = 1, 0
    if n_free:
        starts[1] = end - start
        n_doubled = min(n_free, 3) if writer.longest_name <= 16 else 0
        first, first_length = _name(writer, writer.free[0])
        second, second_length = _name(writer, writer.free[1])
        third, third_length = _name(writer, writer.free[2])
        while count < 1 << n_doubled:
            move16(end, first)
            end += first_length & -(count & 1)
            move16(end, second)
            end += second_length & -(count >> 1 & 1)
            move16(end, third)
            end += third_length & -(count >> 2)
            end = _end_line(_copy_long(end, prefix, prefix_length), support, ending)
            count += 1
            starts[count] = end - start
    writer.used += end - start
    writer.n_lines += count
    if n_free > n_doubled:
        _write_hypercube(writer, count, n_doubled, n_free)


@kernel
def _write_group(writer: TextWriter, record: Int32s, prefix_length: int, n_free: int) -> None:
    """Write a record that has choices."""
    n_choices, n_entries = record[N_CHOICES], record[N_ENTRIES]
    choices, n_low = choices_of(record), n_choices >> 1
    _format_subsets(writer, choices, n_low, 0)
    _format_subsets(writer, choices + n_low, n_choices - n_low, 1 << _HALF)
    part = max(1, _BLOCK // (prefix_length + n_choices * writer.longest_name + _ENDING))
    for done in range(0, n_entries, part):
        masks, count = choices + (n_choices + done), min(part, n_entries - done)
        _write_entries(writer, masks, masks + n_entries, count, n_low, prefix_length)
        if n_free:
            _write_hypercube(writer, count, 0, n_free)
        _flush_if_full(writer)
    writer.n_lines += n_entries


@entry()
def _write_records(writer: TextWriter) -> None:
    record, end = writer.out.words, writer.out.words + writer.out.used
    while end - record:
        prefix_length, n_free = _format_prefix(writer, record)
        if record[N_CHOICES] or record[N_ENTRIES] != 1:
            _write_group(writer, record, prefix_length, n_free)
        else:
            _write_single(writer, prefix_length, n_free, choices_of(record)[1])
            _flush_if_full(writer)
        record = choices_of(record) + (record[N_CHOICES] + 2 * record[N_ENTRIES])
