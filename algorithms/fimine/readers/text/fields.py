"""The parser of delimited text, which splits it into rows and fields.

It follows RFC 4180. Lines may also end in LF or CR, whitespace around a field is dropped, and a
quote inside a field is an ordinary character, as in `12" pizza`. It is compiled because the `csv`
module makes an object of every field, and importing pandas takes longer than most files do.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from fimine.native.bits import lowest_bit, popcount
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, Int32s, Int64s, as_bytes
from fimine.native.structs import Struct
from fimine.native.vectors import load, to_bits
from fimine.readers.text.grid import EMPTY, UNREAD, Column, Grid, Texts
from fimine.readers.text.streams import PADDING
from fimine.readers.text.tokens import (
    SPACE,
    Vocabulary,
    id_of,
    key_of,
    prefetch_name,
    prefetch_slot,
    prepare,
)

_TAB, _CR, _LF, _QUOTE = b'\t\r\n"'
_NOT_QUOTED, _BAD_QUOTE = -1, -2
_QUEUE_WORDS = 4 * 128


class _Parser(Struct):
    """The text and its rules, and the arrays of a `Grid` as far as they are filled."""

    text: Bytes  # ends in a line break and spare bytes; quoted fields are rewritten in place
    separator: int  # A space stands for any run of spaces and tabs.
    quote: int  # -1 if quotes are ordinary characters
    is_comment: Bytes  # for the first two bytes of a line
    is_wanted: Bytes  # for each column up to `last_column`, which stands for the later ones too
    last_column: int
    vocabulary: Vocabulary
    queue: Int64s  # the index, start, length and key of each field that has no code yet
    n_queued: int  # in words
    codes: Int32s
    offsets: Int64s
    lines: Int64s
    n_rows: int
    line: int


@inlined
def _ends_in_block(text: Bytes, at: int, separator: int) -> int:
    """Return a bit for each of the next 64 bytes, which is set at a separator or a line end."""
    block, other = load(text, at), _TAB if separator == SPACE else separator
    return to_bits((block == separator) | (block == other) | (block == _LF) | (block == _CR))


@inlined
def _field_end(text: Bytes, at: int, separator: int) -> int:
    """Return the position of the next separator or line end."""
    while not _ends_in_block(text, at, separator):
        at += 64
    return at + lowest_bit(_ends_in_block(text, at, separator))


@entry()
def _count_ends(text: NDArray[np.uint8], length: int, separator: int) -> int:
    count = 0
    for at in range(0, length, 64):
        count += popcount(_ends_in_block(as_bytes(text.ctypes.data), at, separator))
    return count


@inlined
def _is_line_end(byte: int) -> bool:
    return (byte == _LF) | (byte == _CR)


@inlined
def _skip_blanks(text: Bytes, at: int, separator: int) -> int:
    """Skip the whitespace that is neither a line end nor a tab that separates fields."""
    while text[at] <= SPACE and not _is_line_end(text[at]) and not text[at] == separator != SPACE:
        at += 1
    return at


@kernel
def _unquote(parser: _Parser, at: int, length: int) -> tuple[int, int]:
    """Read the field whose opening quote is at `at`, and make its doubled quotes single.

    Return the end of its text, and the position after the field. The end is `_NOT_QUOTED` for a
    field like `"Big" box`, and `_BAD_QUOTE` if the quote leaves it unclear where the field ends.
    """
    text, separator = parser.text, parser.separator
    close, n_doubled, n_breaks = at + 1, 0, 0
    while close < length and (text[close] != _QUOTE or text[close + 1] == _QUOTE):
        n_doubled += text[close] == _QUOTE
        n_breaks += (text[close] == _LF) | ((text[close] == _CR) & (text[close + 1] != _LF))
        close += 1 + (text[close] == _QUOTE)
    if close >= length:
        return _BAD_QUOTE, at
    after = close + 1 if separator == SPACE else _skip_blanks(text, close + 1, separator)
    if _field_end(text, after, separator) != after:
        return _NOT_QUOTED if _field_end(text, at, separator) > close else _BAD_QUOTE, at
    parser.line += n_breaks
    end = source = at + 1
    while n_doubled and source < close:
        text[end] = text[source]
        end, source = end + 1, source + 1 + (text[source] == _QUOTE)
    return close - n_doubled, after


@kernel
def _encode_queued(parser: _Parser) -> None:
    text, queue, codes, vocabulary = parser.text, parser.queue, parser.codes, parser.vocabulary
    for at in range(0, parser.n_queued, 4):
        prefetch_name(vocabulary, queue[at + 3])
    for at in range(0, parser.n_queued, 4):
        codes[queue[at]] = id_of(vocabulary, text + queue[at + 1], queue[at + 2], queue[at + 3])
    parser.n_queued = 0


@inlined
def _add_field(parser: _Parser, index: int, start: int, end: int, column: int) -> None:
    """Mark a field as empty or unread. If its value is wanted, queue it to get its code.

    A vocabulary of many ids does not fit in the processor's cache. The queue lets the slots of
    many fields be fetched from memory at the same time.
    """
    text = parser.text
    while end > start and text[end - 1] <= SPACE:
        end -= 1
    while end > start and text[start] <= SPACE:
        start += 1
    parser.codes[index] = EMPTY if start == end else UNREAD
    if start < end and parser.is_wanted[min(column, parser.last_column)]:
        key, queued = key_of(text + start, end - start), parser.queue + parser.n_queued
        prefetch_slot(parser.vocabulary, key)
        queued[0], queued[1], queued[2], queued[3] = index, start, end - start, key
        parser.n_queued += 4
        if parser.n_queued == _QUEUE_WORDS:
            _encode_queued(parser)


@inlined
def _add_plain_fields(parser: _Parser, at: int, first: int, n_fields: int) -> tuple[int, int, bool]:
    """Add the fields from `at` on while each starts with a visible character other than a quote.

    This is the fast path, which finds the ends of several fields with one load. `first` is the
    index of the row's first field. Return the position and the number of fields after them, and
    whether the row goes on.
    """
    text, separator, codes = parser.text, parser.separator, parser.codes
    is_wanted, last_column = parser.is_wanted, parser.last_column
    block, ends = at, _ends_in_block(text, at, separator)
    while (text[at] > _QUOTE) & (text[at] != separator):
        while not ends:
            block += 64
            ends = _ends_in_block(text, block, separator)
        end, ends = block + lowest_bit(ends), ends & (ends - 1)
        codes[n_fields] = UNREAD
        if is_wanted[min(n_fields - first, last_column)]:
            _add_field(parser, n_fields, at, end, n_fields - first)
        n_fields += 1
        if _is_line_end(text[end]):
            return end, n_fields, False
        at = end + 1
    return at, n_fields, True


@entry("the parser of delimited text")
def _parse(parser: _Parser, length: int) -> bool:
    """Add all rows that are not blank. Return False at a bad quote, which is on `parser.line`."""
    text, separator, codes = parser.text, parser.separator, parser.codes
    prepare(parser.vocabulary)
    at = n_fields = 0
    while at < length:
        parser.line += 1
        parser.lines[parser.n_rows], first, is_filled = parser.line, n_fields, False
        at = _skip_blanks(text, at, separator)
        has_more = not parser.is_comment[256 * text[at] + text[at + 1]]
        if not has_more:
            at = _field_end(text, at, _LF)
        while has_more:
            before = n_fields
            at, n_fields, has_more = _add_plain_fields(parser, at, first, n_fields)
            is_filled |= n_fields > before
            at = _skip_blanks(text, at, separator)
            if not has_more or (separator == SPACE and _is_line_end(text[at])):
                break
            start, end = at + 1, _NOT_QUOTED
            if text[at] == parser.quote:
                end, at = _unquote(parser, at, length)
            if end == _BAD_QUOTE:
                _encode_queued(parser)
                return False
            if end == _NOT_QUOTED:
                start, end = at, _field_end(text, at, separator)
                at = end
            _add_field(parser, n_fields, start, end, n_fields - first)
            is_filled |= codes[n_fields] != EMPTY
            n_fields += 1
            has_more = not _is_line_end(text[at])
            at += has_more
        at += 1 + ((text[at] == _CR) & (text[at + 1] == _LF))
        if is_filled:
            parser.n_rows += 1
            parser.offsets[parser.n_rows] = n_fields
        else:
            n_fields = first
    _encode_queued(parser)
    return True


def split_fields(
    utf8: bytes,
    separator: str,
    comments: Collection[str] = (),
    columns: Collection[int] | None = None,
    has_quotes: bool = True,
) -> tuple[Grid, int | None]:
    """Split text into rows and fields. Only the fields in `columns` get a value, if that is given.

    Lines that begin with one of `comments` are skipped. Each of those is a character such as "#",
    or one like "# " that whitespace must follow. Without `has_quotes`, a quote is an ordinary
    character everywhere. Return the rows up to the first bad quote, and its line or None.
    """
    ending = np.frombuffer(b"\n" + bytes(PADDING), np.uint8)
    text = np.concatenate([np.frombuffer(utf8, np.uint8), ending])
    is_comment = np.zeros((256, 256), np.uint8)
    for prefix in comments:
        is_comment[ord(prefix[0]), : SPACE + 1 if prefix[1:] else None] = 1
    is_wanted = np.full(max(columns or [0]) + 2, columns is None, np.uint8)
    is_wanted[list(columns or ())] = 1
    max_fields = _count_ends(text, len(utf8) + 1, ord(separator))
    codes = np.empty(max_fields, np.int32)  # Pages that are not touched take no memory.
    offsets, lines = np.zeros(max_fields + 1, np.int64), np.empty(max_fields, np.int64)
    parser = _Parser(
        text=text,
        separator=ord(separator),
        quote=_QUOTE if has_quotes else -1,
        is_comment=is_comment.ravel(),
        is_wanted=is_wanted,
        last_column=len(is_wanted) - 1,
        vocabulary=Vocabulary(),
        queue=np.empty(_QUEUE_WORDS, np.int64),
        codes=codes,
        offsets=offsets,
        lines=lines,
    )
    is_complete = _parse(parser, len(utf8) + 1)
    names, n_rows = parser.vocabulary.names().string_table, parser.n_rows
    values = Texts(names.tobytes(), names.starts[:-1], names.starts[1:] - 1)
    grid = Grid(Column(codes[: offsets[n_rows]], values), offsets[: n_rows + 1], lines[:n_rows])
    return grid, None if is_complete else parser.line
