"""Reads the lines that any program has printed back into a digest of its results.

A line has the form that `ResultShape` describes. A support may also be written as SPMF writes it,
`1 2 #SUP: 5`. A result with an empty side, such as the empty itemset, is ignored. So is
the value of a measure, since programs round it in different ways. In a sequence without any -1,
each token is an event.
"""

import re
from itertools import groupby
from typing import IO, Any, NamedTuple

import numpy as np

from fimine.data.names import Names
from fimine.errors import InputError
from fimine.native.bits import low_bits
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Bytes, Int32s, Int64s, as_int64s
from fimine.native.structs import Struct
from fimine.readers.text.streams import PADDING, read_chunks
from fimine.readers.text.tokens import SPACE, find_marks, not_text, token_length
from fimine.sinks.digest import (
    Digest,
    PartialDigest,
    add_result,
    hash_name,
    hash_names,
    hash_on_side,
)
from fimine.sinks.shape import ResultShape

# A result as text shows it: a frozenset of names for each side or event, and the support or None.
TextResult = tuple[Any, ...]

_OPEN, _CLOSE, _COMMA, _ZERO = b"(),0"
_SPMF_LABEL = int.from_bytes(b"#SUP:", "little")
_FINE, _NOT_TEXT = -1, -2
_MAX_DIGITS = 10
_FRACTIONAL_SUPPORT = r"(?:\(|#SUP: )\s*(?:\d*[.,]\d+(?:e[-+]?\d+)?%?|\d+%)\)?\s*$"


class Dialect(NamedTuple):
    """How one program's lines differ from ours."""

    comment_starts: str = ""  # A line that starts with one of these characters is skipped.
    names: Names | None = None  # The names for which the program writes 1, 2, ...


class AnswerReader(Struct):
    """Digests lines, and collects the results in the bucket `wanted`."""

    sums: PartialDigest
    has_supports: bool
    has_measure: bool
    has_events: bool
    n_dividers: int
    divider: int  # its bytes, as a word
    divider_length: int
    wanted: int
    starts_comment: Bytes  # for each byte, whether a line that starts with it is skipped
    n_numbered: int  # how many names are written as numbers; 0 if they stand for themselves
    hashes: Int64s  # of those names
    text: Bytes
    marks: Int32s
    n_lines: int
    hits: Int32s  # for each result to collect: where its items start and end, and its support
    n_hits: int

    def __init__(
        self, shape: ResultShape, wanted: int = -1, dialect: Dialect | None = None
    ) -> None:
        comment_starts, self._names = dialect or Dialect()
        starts_comment = np.isin(np.arange(256), list(comment_starts.encode())).astype(np.uint8)
        super().__init__(sums=PartialDigest(), wanted=wanted, starts_comment=starts_comment)
        if self._names:
            self.n_numbered, self.hashes = len(self._names), hash_names(self._names)
        self.has_supports, self.n_dividers = shape.has_support, shape.n_dividers
        self.has_measure, self._divider = bool(shape.measures), shape.divider.encode()
        self.has_events = shape.has_events
        self.divider = int.from_bytes(self._divider, "little")
        self.divider_length = len(self._divider)
        self.collected: list[TextResult] = []
        self._marks = np.empty(0, np.int32)

    def read(self, lines: bytes) -> None:
        self.read_chunk(np.frombuffer(lines + bytes(PADDING), np.uint8), len(lines))

    def read_chunk(self, text: np.ndarray, length: int) -> None:
        if len(self._marks) < len(text):
            self.marks = self._marks = np.empty(len(text), np.int32)
            self.hits = self._hits = np.empty((len(text) // 2, 3), np.int32)
        self.text = text
        outcome = _digest_lines(self, length)
        if outcome == _NOT_TEXT:
            raise not_text()
        if outcome != _FINE:
            line = text[outcome:length][:200].tobytes().splitlines()[0].decode(errors="replace")
            raise InputError(f"line {self.n_lines + 1} is {line!r}, {self._explain(line)}")
        for start, end, support in self._hits[: self.n_hits].tolist():
            sides = [tokens := text[start:end].tobytes().split()]
            if (self.n_dividers or self.has_events) and self._divider in tokens:
                runs = groupby(tokens, self._divider.__eq__)
                sides = [list(run) for is_divider, run in runs if not is_divider]
            elif self.has_events:
                sides = [[token] for token in tokens]
            sets = (frozenset(map(self._name_of, side)) for side in sides)
            self.collected.append((*sets, support if self.has_supports else None))

    def _name_of(self, token: bytes) -> str:
        text = token.decode(errors="replace")
        if not self._names:
            return text
        number = int(token) if token.isdigit() and len(token) <= _MAX_DIGITS else 0
        return str(self._names[number - 1]) if 0 < number <= len(self._names) else f"unknown:{text}"

    def _explain(self, line: str) -> str:
        if self.has_supports and re.search(_FRACTIONAL_SUPPORT, line):
            return (
                "whose support is a percentage or a fraction; "
                "make the program write the number of rows, as in '1 2 (5)'"
            )
        items = f"1 2 {self._divider.decode()} 3 4" if self.n_dividers else "1 2"
        if self.has_events:
            return "where '1 2 -1 3 -1 #SUP: 5' or '1 3 (5)' is expected"
        if self.has_measure:
            return f"where '{items} (5, 0.7)' is expected"
        form = f"'{items} (5)' or '{items} #SUP: 5'" if self.has_supports else f"'{items}'"
        return f"where {form} is expected"


@inlined
def _number(digits: Bytes, length: int) -> int:
    """The value of a numeral that could be a support, or -1."""
    value = 0 if 0 < length <= _MAX_DIGITS else -1
    for place in range(length):
        digit = digits[place] - _ZERO
        value = 10 * value + digit if value >= 0 and 0 <= digit <= 9 else -1
    return value if value < 2**31 else -1


@inlined
def _hash_item(reader: AnswerReader, token: Bytes) -> int:
    length = token_length(token)
    if not reader.n_numbered:
        return hash_name(token, length)
    number = _number(token, length)
    if 0 < number <= reader.n_numbered:
        return reader.hashes[number - 1]
    return hash_name(token, length) + 1  # It must not be taken for the name that it spells.


@inlined
def _is_spmf_label(token: Bytes) -> bool:
    return as_int64s(token)[0] & low_bits(40) == _SPMF_LABEL and token[5] <= SPACE


@inlined
def _split_support(text: Bytes, marks: Int32s, count: int) -> tuple[int, int]:
    """How many of a line's `count` tokens are items, and its support or -1."""
    last = text + marks[count - 1]
    length = token_length(last)
    if last[0] == _OPEN and last[length - 1] == _CLOSE:
        return count - 1, _number(last + 1, length - 2)
    if count > 1 and _is_spmf_label(text + marks[count - 2]):
        return count - 2, _number(last, length)
    return 0, -1


@inlined
def _split_support_and_measure(text: Bytes, marks: Int32s, count: int) -> tuple[int, int]:
    """The same for a line that ends like `(5, 0.7)`."""
    if count > 1:
        first, last = text + marks[count - 2], text + marks[count - 1]
        length = token_length(first)
        if (
            first[0] == _OPEN
            and first[length - 1] == _COMMA
            and last[token_length(last) - 1] == _CLOSE
        ):
            return count - 2, _number(first + 1, length - 2)
    return 0, -1


@inlined
def _is_divider(reader: AnswerReader, token: Bytes) -> bool:
    length = reader.divider_length
    return as_int64s(token)[0] & low_bits(8 * length) == reader.divider and token[length] <= SPACE


@inlined
def _hash_as_events(reader: AnswerReader, marks: Int32s, count: int) -> int:
    """The sum of the hashes of `count` tokens, each of which is an event."""
    total = 0
    for event in range(count):
        total += hash_on_side(_hash_item(reader, reader.text + marks[event]), event)
    return total


@entry("the reader of answers")
def _digest_lines(reader: AnswerReader, length: int) -> int:
    """Return `_FINE`, `_NOT_TEXT`, or where the first malformed line starts."""
    text, marks, sums = reader.text, reader.marks, reader.sums
    n_marks = find_marks(text, length, marks)
    reader.n_hits = first = 0
    for mark in range(n_marks):
        if text[marks[mark]] > SPACE:
            continue
        n_items, support = mark - first, 0
        if reader.starts_comment[text[marks[first]]]:
            n_items = 0
        if n_items and reader.has_supports:
            if reader.has_measure:
                n_items, support = _split_support_and_measure(text, marks + first, n_items)
            else:
                n_items, support = _split_support(text, marks + first, n_items)
            if support < 0:
                return marks[first]
        items_hash = side = side_start = 0
        has_empty_side = False
        for item in range(n_items):
            name = text + marks[first + item]
            if (reader.n_dividers or reader.has_events) and _is_divider(reader, name):
                has_empty_side |= item == side_start
                side, side_start = side + 1, item + 1
            else:
                items_hash += hash_on_side(_hash_item(reader, name), side)
        if reader.has_events:
            side_start = 0  # The last event may be followed by a divider, too.
            if not side:
                items_hash = _hash_as_events(reader, marks + first, n_items)
        elif n_items and side != reader.n_dividers:
            return marks[first]
        if n_items > side_start and not has_empty_side:
            sums.count += 1
            if add_result(sums.buckets, items_hash, support) == reader.wanted:
                hit = reader.hits + 3 * reader.n_hits
                hit[0], hit[1], hit[2] = marks[first], marks[first + n_items], support
                reader.n_hits += 1
        reader.n_lines += 1
        first = mark + 1
    return _FINE if n_marks >= 0 else _NOT_TEXT


def digest_of(stream: IO[bytes], shape: ResultShape, dialect: Dialect | None = None) -> Digest:
    """The digest of the results in a stream, in constant memory."""
    reader = AnswerReader(shape, dialect=dialect)
    for text, length in read_chunks(stream):
        reader.read_chunk(text, length)
    return Digest.of([reader.sums])


def bucket_of(
    stream: IO[bytes],
    index: int,
    shape: ResultShape,
    limit: int | None = None,
    dialect: Dialect | None = None,
) -> list[TextResult]:
    """The results in a stream that fall into one bucket of the digest, or the first `limit`."""
    reader = AnswerReader(shape, index, dialect)
    for text, length in read_chunks(stream):
        reader.read_chunk(text, length)
        if limit is not None and len(reader.collected) >= limit:
            reader.wanted = -1
    return reader.collected[:limit]
