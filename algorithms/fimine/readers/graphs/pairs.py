"""The list of edges that every graph reader returns, and vertex names that are numbers."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from fimine.data.names import Names, StringTable
from fimine.errors import InputError
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import entry
from fimine.runtime.parallel import parallel_for

# Each vertex that a header declares takes memory, however short the file is.
MAX_DECLARED_VERTICES = 10**8
# Numbers below this are given their ids through a bitmap, without hashing.
SMALL_NUMBER_LIMIT = 10**7


class Pairs(NamedTuple):
    """Pairs of vertex ids as the source lists them, including any loops and repeated edges.

    The vertex with the id i is called `names[i]`.
    """

    ends: NDArray[np.int32]  # one row of two ids for each pair
    names: Names
    directed: bool = False  # The source says that its pairs are arcs.
    shape: tuple[int, int] | None = None  # the source's shape, if it is a matrix
    mirrored: bool = False  # Each pair also stands for its reverse, as in a symmetric matrix.
    unordered: bool = False  # The source does not record which end of a pair came first.
    two_sided: str | None = None  # why the pairs can only be those of a bipartite graph
    notice: str | None = None  # an assumption that the reader made, of which the user is told
    format: str = "edges"
    details: tuple[str, ...] = ()  # how a file was read, such as "separated by commas"


def join(blocks: list[NDArray[np.int32]]) -> NDArray[np.int32]:
    return np.concatenate([np.empty((0, 2), np.int32), *blocks])


class Numerals(Names):
    """Vertex names that are non-negative integers.

    Their text and their Python objects are made only on demand, since counting needs neither.
    """

    def __init__(self, numbers: NDArray[np.int32]) -> None:
        self._numbers, self._count = numbers, len(numbers)

    @classmethod
    def declared(cls, count: int, first: int = 1) -> "Numerals":
        """The names of the vertices that a header or a matrix's shape declares."""
        if count > MAX_DECLARED_VERTICES:
            raise InputError(
                f"{count:,} vertices are declared, "
                f"which is more than the limit of {MAX_DECLARED_VERTICES:,}"
            )
        return cls(np.arange(first, first + count, dtype=np.int32))

    @cached_property
    def objects(self) -> list[Any]:
        return self._numbers.tolist()

    @cached_property
    def string_table(self) -> StringTable:
        text, starts = np.empty(11 * len(self), np.uint8), np.zeros(len(self) + 1, np.int64)
        _format_numbers(self._numbers, text, starts)
        return StringTable(text[: starts[-1]].tobytes(), starts)


@entry()
def _format_numbers(
    numbers: NDArray[np.int32], text: NDArray[np.uint8], starts: NDArray[np.int64]
) -> None:
    """Write each number to `text` in decimal, followed by a space, and fill in `starts`."""
    for index in range(len(numbers)):
        number, end = uint32(numbers[index]), starts[index] + 1
        for power in (10, 100, 1000, 10**4, 10**5, 10**6, 10**7, 10**8, 10**9):
            end += number >= power
        text[end], starts[index + 1] = ord(" "), end + 1
        for position in range(end - 1, starts[index] - 1, -1):
            tens = uint32(number // uint32(10))
            text[uint64(position)], number = ord("0") + number - 10 * tens, tens


def renumber(ends: NDArray[np.int32], n_threads: int = 1) -> Numerals:
    """Replace the values in `ends` by consecutive ids, in place, and return the numbers found.

    A number below `SMALL_NUMBER_LIMIT` is replaced by its rank among the numbers. A negative value
    `~i` stands for the i-th of the other names, whose ids follow those of the numbers.
    """
    flat = ends.reshape(-1)

    def mark(first: int, end: int) -> NDArray[np.int64]:
        seen = np.zeros(int(flat[first:end].max(initial=0)) // 64 + 1, np.int64)
        _mark(flat[first:end], seen)
        return seen

    *others, seen = sorted(parallel_for(mark, len(flat), n_threads), key=len)
    for other in others:
        seen[: len(other)] |= other
    before = np.empty(len(seen), np.int32)
    numbers = np.empty(min(64 * len(seen), len(flat)), np.int32)
    count = _list_marked(seen, before, numbers)
    parallel_for(
        lambda first, end: _rank(flat[first:end], seen, before, count), len(flat), n_threads
    )
    return Numerals(numbers[:count])


@entry()
def _mark(ends: NDArray[np.int32], seen: NDArray[np.int64]) -> None:
    """Set the bit of each number in the bitmap `seen`."""
    for number in ends:
        if number >= 0:
            seen[number >> 6] |= 1 << (number & 63)


@entry()
def _list_marked(
    seen: NDArray[np.int64], before: NDArray[np.int32], numbers: NDArray[np.int32]
) -> int:
    """List the numbers in the bitmap, and return how many there are.

    `before` gets, for each word of the bitmap, the count of numbers in the words before it.
    """
    count = 0
    for word in range(len(seen)):
        before[word], bits = count, seen[word]
        while bits:
            numbers[count], count = 64 * word + lowest_bit(bits), count + 1
            bits &= bits - 1
    return count


@entry()
def _rank(
    ends: NDArray[np.int32], seen: NDArray[np.int64], before: NDArray[np.int32], count: int
) -> None:
    """Replace each value by its id, as `renumber` describes."""
    for index in range(len(ends)):
        number = ends[index]
        if number >= 0:
            ends[index] = before[number >> 6] + popcount(seen[number >> 6] & low_bits(number & 63))
        else:
            ends[index] = count + ~number
