"""Parsing text into lines of integers, for the DIMACS, METIS and Matrix Market readers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.native.bits import shift_down
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, as_bytes, as_int32s, as_int64s
from fimine.readers.graphs.pairs import SMALL_NUMBER_LIMIT
from fimine.readers.text.streams import Chunks
from fimine.readers.text.tokens import SPACE, find_marks, not_text, token_length

NOT_A_NUMBER = -1  # the value of a token that is not just digits, such as `x` or `0.5`
OTHER_ZERO = -2  # the value of a zero that is not just digits, such as `-0.0e+00`
_MAX_DIGITS = len(str(SMALL_NUMBER_LIMIT - 1))
_EACH_BYTE = 0x0101010101010101
_ZERO, _NINE, _PLUS, _MINUS, _POINT, _D, _E = b"09+-.de"


@inlined
def small_number(token: Bytes, length: int) -> int:
    """Return the value of a token of 1 to 7 digits, or `NOT_A_NUMBER` for any other token."""
    digits = (as_int64s(token)[0] ^ _ZERO * _EACH_BYTE) << (-8 * length & 63)
    above_nine = (digits | (digits + 6 * _EACH_BYTE)) & ~(15 * _EACH_BYTE)
    if (above_nine != 0) | (length > _MAX_DIGITS):
        return NOT_A_NUMBER
    # Neighbouring digits are joined into pairs, those into fours, and those into the number.
    digits = shift_down(digits * (10 << 8 | 1), 8) & 0x00FF00FF00FF00FF
    digits = shift_down(digits * (100 << 16 | 1), 16) & 0x0000FFFF0000FFFF
    return shift_down(digits * (10000 << 32 | 1), 32)


@inlined
def plain_number(name: Bytes, length: int) -> int:
    """Like `small_number`, but a name with a leading zero, such as `007`, is not a number."""
    return NOT_A_NUMBER if name[0] == _ZERO and length > 1 else small_number(name, length)


@kernel
def _other_value(token: Bytes, length: int) -> int:
    """Return the value of a token that `small_number` rejects. It is capped at 2**58."""
    value, position = 0, 0
    while position < length and _ZERO <= token[position] <= _NINE:
        value, position = min(10 * value + token[position] - _ZERO, 1 << 58), position + 1
    if position == length:
        return value
    position = 1 if token[0] == _PLUS or token[0] == _MINUS else 0
    first = position
    while token[position] == _ZERO or token[position] == _POINT:
        position += 1
    # Fortran writes the exponent with a D.
    is_zero = position > first and (position == length or _D <= token[position] | 32 <= _E)
    return OTHER_ZERO if is_zero else NOT_A_NUMBER


@entry("the reader of DIMACS, METIS and Matrix Market files")
def _scan(
    chunk: NDArray[np.uint8],
    length: int,
    positions: NDArray[np.int32],
    values: NDArray[np.int64],
    starts: NDArray[np.int64],
) -> int:
    """Store each token's position and value, and the index of each line's first token.

    Return the number of lines, or -1 if the text contains a NUL byte.
    """
    text, marks = as_bytes(chunk.ctypes.data), as_int32s(positions.ctypes.data)
    n_marks = find_marks(text, length, marks)
    n_tokens = n_lines = starts[0] = 0
    for mark in range(n_marks):
        token = text + marks[mark]
        if token[0] < SPACE:
            n_lines += 1
            starts[n_lines] = n_tokens
            continue
        size = token_length(token)
        value = small_number(token, size)
        if value < 0 and size > 1:
            value = _other_value(token, size)
        marks[n_tokens], values[n_tokens] = marks[mark], value
        n_tokens += 1
    return n_lines if n_marks >= 0 else -1


@dataclass(frozen=True)
class Lines:
    """Some lines of one chunk of a file. They are valid only until the next chunk is read."""

    numbers: NDArray[np.int64]  # each line's number in the file, from 1
    starts: NDArray[np.int64]  # the index of each line's first token
    lengths: NDArray[np.int64]  # each line's number of tokens
    values: NDArray[np.int64]  # each token's value
    positions: NDArray[np.int32]  # each token's position in `text`
    text: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, which: Any) -> "Lines":
        numbers, starts, lengths = self.numbers[which], self.starts[which], self.lengths[which]
        return replace(self, numbers=numbers, starts=starts, lengths=lengths)

    def begin_with(self, letters: bytes) -> NDArray[np.bool_]:
        """For each line, whether its first token begins with one of `letters`."""
        wanted = np.zeros(256, bool)
        wanted[list(letters)] = True
        initials = self.text.take(self.positions.take(self.starts), mode="clip")
        return wanted.take(initials) & (self.lengths > 0)

    def without(self, letters: bytes) -> "Lines":
        """The lines that are not blank and begin with none of `letters`."""
        kept = ~self.begin_with(letters) & (self.lengths > 0)
        return self if kept.all() else self[kept]

    def words(self, line: int) -> list[str]:
        if not self.lengths[line]:
            return []
        text = self.text[self.positions[self.starts[line]] :].tobytes().splitlines()[0]
        return text.decode(errors="replace").split()

    def error(self, line: int, cause: str) -> InputError:
        """Return an error that quotes the line with the index `line`."""
        return error_at(int(self.numbers[line]), " ".join(self.words(line)), cause)

    def require(self, holds: NDArray[np.bool_], cause: str) -> None:
        """Raise an error for the first line for which `holds` is false."""
        if not holds.all():
            raise self.error(int(holds.argmin()), cause)

    def pairs(self, column: Any, limits: tuple[int, int]) -> NDArray[np.int32]:
        """Return the two vertices that each line has from `column` on, as ids from 0.

        In the file, each of the two is a number from 1 to its value in `limits`.
        """
        self.require(
            self.lengths >= column + 2, "an edge needs two vertices; the file may be truncated"
        )
        ends = np.empty((len(self), 2), np.int32)
        for side, limit in enumerate(limits):
            numbers = self.values.take(self.starts + (column + side))
            self.require((numbers >= 1) & (numbers <= limit), out_of_range(limit))
            ends[:, side] = numbers - 1
        return ends


def error_at(number: int, line: str, cause: str) -> InputError:
    """Return an error that gives a line's number, the start of its text, and the cause."""
    return InputError(f"line {number} ({line[:40] + '...' * (len(line) > 40)!r}): {cause}")


def out_of_range(limit: int) -> str:
    return f"the header allows only vertices from 1 to {limit}; correct this line or the header"


def unexpected_header(form: str) -> str:
    return f"expected the header `{form}`; if the file is in another format, name that format"


def read_lines(chunks: Chunks) -> Iterator[Lines]:
    positions, done = np.empty(0, np.int32), 0
    for text, length in chunks:
        if len(positions) < len(text):
            positions = np.empty(len(text), np.int32)
            values, starts = np.empty((2, len(text)), np.int64)
        count = _scan(text, length, positions, values, starts)
        if count < 0:
            raise not_text()
        numbers = np.arange(done + 1, done + count + 1)
        yield Lines(numbers, starts[:count], np.diff(starts[: count + 1]), values, positions, text)
        done += count


class CutShort(InputError):
    """A file ends before it has all that its header declares."""


@dataclass(frozen=True)
class Header:
    """The first line of a file that is neither blank nor a comment."""

    number: int
    words: list[str]

    def error(self, cause: str) -> InputError:
        return error_at(self.number, " ".join(self.words), cause)

    def integers(self, which: slice, min_count: int, form: str) -> list[int]:
        """Return the words in the slice `which`, which must be at least `min_count` integers.

        `form` describes the expected header, for the error.
        """
        words = self.words[which]
        if len(words) < min_count or not all(
            word.isascii() and word.isdigit() and len(word) < 100 for word in words
        ):
            raise self.error(unexpected_header(form))
        return [int(word) for word in words]

    def count_mismatch(self, declared: int, found: int, what: str, last_line: int) -> InputError:
        """Return the error for a file that has another number of `what` than is declared."""
        cause = (
            f"the header declares {declared} {what}, "
            f"but the file has {found} when it ends at line {last_line}"
        )
        if found < declared:
            return CutShort(str(self.error(f"{cause}; the file may be truncated")))
        return self.error(f"{cause}; correct the header")


def split_header(chunks: Chunks, comments: bytes) -> tuple[Header, Iterator[Lines]]:
    """Return the header and the lines after it. A comment begins with a byte of `comments`."""
    blocks = read_lines(chunks)
    for lines in blocks:
        if found := lines.without(comments):
            header = Header(int(found.numbers[0]), found.words(0))
            return header, chain([lines[header.number - lines.numbers[0] + 1 :]], blocks)
    raise InputError("the file has no header, since it is empty or has only comments")
