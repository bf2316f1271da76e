"""Text as lines of whole numbers: what the DIMACS, METIS and Matrix Market readers work on."""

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
from fimine.readers.graphs.pairs import SMALL
from fimine.readers.text.streams import Pieces
from fimine.readers.text.tokens import BLANK, find_marks, not_text, token_length

NOT_A_NUMBER, OTHER_ZERO = -1, -2  # the values of tokens such as `x` or `0.5`, and `-0.0e+00`
_DIGITS = len(str(SMALL - 1))
_EACH_BYTE = 0x0101010101010101
_ZERO, _NINE, _PLUS, _MINUS, _POINT, _E = b"09+-.e"


@inlined
def small_number(token: Bytes, length: int) -> int:
    """The value of a token of 1 to 7 digits, and else `NOT_A_NUMBER`."""
    digits = (as_int64s(token)[0] ^ _ZERO * _EACH_BYTE) << (-8 * length & 63)
    above_nine = (digits | (digits + 6 * _EACH_BYTE)) & ~(15 * _EACH_BYTE)
    if (above_nine != 0) | (length > _DIGITS):
        return NOT_A_NUMBER
    # Neighbouring digits are joined into pairs, those into fours, and those into the number.
    digits = shift_down(digits * (10 << 8 | 1), 8) & 0x00FF00FF00FF00FF
    digits = shift_down(digits * (100 << 16 | 1), 16) & 0x0000FFFF0000FFFF
    return shift_down(digits * (10000 << 32 | 1), 32)


@kernel
def _other_value(token: Bytes, length: int) -> int:
    value, place = 0, 0
    while place < length and _ZERO <= token[place] <= _NINE:
        value, place = min(10 * value + token[place] - _ZERO, 1 << 58), place + 1
    if place == length:
        return value
    place = 1 if token[0] == _PLUS or token[0] == _MINUS else 0
    first = place
    while token[place] == _ZERO or token[place] == _POINT:
        place += 1
    is_zero = place > first and (place == length or token[place] | 32 == _E)
    return OTHER_ZERO if is_zero else NOT_A_NUMBER


@entry("the reader")
def _scan(piece: Any, length: int, places: Any, values: Any, starts: Any) -> int:
    """Fill in the tokens' places and values, and the lines' starts. Return the lines, or -1."""
    text, marks = as_bytes(piece.ctypes.data), as_int32s(places.ctypes.data)
    n_marks = find_marks(text, length, marks)
    n_tokens = n_lines = starts[0] = 0
    for mark in range(n_marks):
        token = text + marks[mark]
        if token[0] < BLANK:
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
    """Some lines of one piece of a file. They are valid until the next piece is read."""

    numbers: NDArray[np.int64]  # in the file, from 1
    starts: NDArray[np.int64]  # the index of each line's first token
    lengths: NDArray[np.int64]  # in tokens
    values: NDArray[np.int64]  # by token
    places: NDArray[np.int32]  # by token, in `text`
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
        initials = self.text.take(self.places.take(self.starts), mode="clip")
        return wanted.take(initials) & (self.lengths > 0)

    def without(self, letters: bytes) -> "Lines":
        """The lines that are not blank and begin with none of `letters`."""
        kept = ~self.begin_with(letters) & (self.lengths > 0)
        return self if kept.all() else self[kept]

    def words(self, line: int) -> list[str]:
        if not self.lengths[line]:
            return []
        text = self.text[self.places[self.starts[line]] :].tobytes().splitlines()[0]
        return text.decode(errors="replace").split()

    def fault(self, line: int, cause: str) -> InputError:
        return fault_at(int(self.numbers[line]), " ".join(self.words(line)), cause)

    def require(self, holds: NDArray[np.bool_], cause: str) -> None:
        """Refuse the first line of which `holds` is false."""
        if not holds.all():
            raise self.fault(int(holds.argmin()), cause)

    def pairs(self, column: Any, limits: tuple[int, int]) -> NDArray[np.int32]:
        """The two ids, from 0, that each line has from `column` on, numbered 1 to `limits`."""
        self.require(self.lengths >= column + 2, "it is cut off: an edge needs two vertices")
        ends = np.empty((len(self), 2), np.int32)
        for side, limit in enumerate(limits):
            numbers = self.values.take(self.starts + (column + side))
            self.require((numbers >= 1) & (numbers <= limit), out_of_range(limit))
            ends[:, side] = numbers - 1
        return ends


def fault_at(number: int, line: str, cause: str) -> InputError:
    return InputError(f"line {number} ({line[:40] + '...' * (len(line) > 40)!r}): {cause}")


def out_of_range(limit: int) -> str:
    return f"by the header, a vertex is a whole number from 1 to {limit}"


def read_lines(pieces: Pieces) -> Iterator[Lines]:
    places, done = np.empty(0, np.int32), 0
    for text, length in pieces:
        if len(places) < len(text):
            places = np.empty(len(text), np.int32)
            values, starts = np.empty((2, len(text)), np.int64)
        count = _scan(text, length, places, values, starts)
        if count < 0:
            raise not_text()
        numbers = np.arange(done + 1, done + count + 1)
        yield Lines(numbers, starts[:count], np.diff(starts[: count + 1]), values, places, text)
        done += count


@dataclass(frozen=True)
class Header:
    """The first line of a file that is neither blank nor a comment."""

    number: int
    words: list[str]

    def fault(self, cause: str) -> InputError:
        return fault_at(self.number, " ".join(self.words), cause)

    def integers(self, which: slice, fewest: int, form: str) -> list[int]:
        words = self.words[which]
        if len(words) < fewest or not all(
            word.isascii() and word.isdigit() and len(word) < 100 for word in words
        ):
            raise self.fault(f"expected the header `{form}`")
        return [int(word) for word in words]

    def miscount(self, declared: int, found: int, what: str, last_line: int) -> InputError:
        cut_off = "; it may be cut off" if found < declared else ""
        return self.fault(
            f"the header declares {declared} {what}, "
            f"but the file has {found} when it ends at line {last_line}{cut_off}"
        )


def split_header(pieces: Pieces, comments: bytes) -> tuple[Header, Iterator[Lines]]:
    """The header, and all the lines after it. A comment begins with one of `comments`."""
    blocks = read_lines(pieces)
    for lines in blocks:
        if found := lines.without(comments):
            header = Header(int(found.numbers[0]), found.words(0))
            return header, chain([lines[header.number - lines.numbers[0] + 1 :]], blocks)
    raise InputError("the file ends before its header")
