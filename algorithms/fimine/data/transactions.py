"""A transaction database in memory."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fimine.data.names import Names, StringTable
from fimine.errors import InputError
from fimine.files import Destination, open_output, write_all

_ELEMENTS_PER_PIECE = 1 << 17


def ranges(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int64]:
    """The indexes from each start up to its end, one range after another."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)


def take_lists(
    offsets: NDArray[np.int64], ids: NDArray[np.int32], lists: ArrayLike
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The offsets and the ids of these lists, in this order; a list may be repeated."""
    lists = np.asarray(lists, np.int64)
    starts, ends = offsets[lists], offsets[lists + 1]
    return np.append(0, np.cumsum(ends - starts)), ids[ranges(starts, ends)]


def split_lists(offsets: NDArray[np.int64], ids: NDArray[np.int32]) -> list[list[int]]:
    """The Python list `ids[offsets[i]:offsets[i + 1]]` for each i."""
    listed = ids.tolist()
    return [listed[start:end] for start, end in pairwise(offsets.tolist())]


def format_lists(
    offsets: NDArray[np.int64], ids: NDArray[np.int32], words: StringTable, end: str
) -> Iterator[NDArray[np.uint8]]:
    """The text of lists of ids, some lists at a time: each id's word, and `end` after each list."""
    words, n_lists = words.plus(end), len(offsets) - 1  # `end` is written as one more word.
    step = max(1, _ELEMENTS_PER_PIECE * n_lists // max(1, len(ids)))
    for first in range(0, n_lists, step):
        bounds = offsets[first : first + step + 1]
        part = np.insert(ids[bounds[0] : bounds[-1]], bounds[1:] - bounds[0], len(words.starts) - 2)
        table = words.take(part)
        yield table.text[: table.starts[-1]]


def check_lists(offsets: ArrayLike, ids: ArrayLike, names: Names) -> NDArray[np.int64]:
    """Check lists of ids before they reach compiled code, which checks no bounds.

    Return each element as a 64-bit key that sorts by its list and then by its id.
    """
    for part in map(np.asarray, (offsets, ids)):
        if part.ndim != 1 or (part.size and part.dtype.kind not in "iu"):
            raise InputError("the offsets and the ids must be flat arrays of integers")
    bounds, elements = np.asarray(offsets, np.int64), np.asarray(ids, np.int64)
    lengths = bounds[1:] - bounds[:-1]
    if bounds[:1].tolist() != [0] or bounds[-1] != len(elements) or (lengths < 0).any():
        raise InputError(f"the offsets must rise from 0 to {len(elements)}, the number of ids")
    for stray in elements[(elements < 0) | (elements >= len(names))][:1]:
        raise InputError(f"the id {stray} has no name; there are {len(names)}, counted from 0")
    if len(set(names)) < len(names):
        raise InputError("two ids have the same name")
    return np.repeat(np.arange(len(lengths), dtype=np.int64) << 32, lengths) | elements


class Transactions:
    """Rows of item ids: row r is `items[offsets[r]:offsets[r + 1]]`, and id i is `names[i]`.

    A row is in any order and holds no id twice. `fimine.read_transactions` makes one. Arrays that
    are not `trusted` are checked; either way they must not be changed afterwards. If the user's
    data names its transactions, `read_ids` returns that name for each row. It is a function because
    few callers need those names, and a large file has millions.
    """

    def __init__(
        self,
        offsets: ArrayLike,
        items: ArrayLike,
        names: Iterable[Any],
        *,
        trusted: bool = False,
        read_ids: Callable[[], list[Any]] | None = None,
    ) -> None:
        self.read_ids = read_ids
        self.names = names if isinstance(names, Names) else Names(names)
        if not trusted:
            elements = np.sort(check_lists(offsets, items, self.names))
            for element in elements[1:][elements[1:] == elements[:-1]][:1]:
                raise InputError(f"row {element >> 32} holds the id {element & 0xFFFFFFFF} twice")
        self.offsets: NDArray[np.int64] = np.ascontiguousarray(offsets, np.int64)
        self.items: NDArray[np.int32] = np.ascontiguousarray(items, np.int32)

    @property
    def n_rows(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_items(self) -> int:
        return len(self.names)

    @cached_property
    def longest(self) -> int:
        """The length of the longest row, and so a bound on that of an itemset."""
        return int(np.diff(self.offsets).max(initial=0))

    @cached_property
    def supports(self) -> NDArray[np.int64]:
        """The number of rows that hold each id."""
        supports = np.zeros(self.n_items, np.int64)
        np.add.at(supports, self.items, 1)  # `bincount` would first copy all items to 64 bits.
        return supports

    def take(self, rows: ArrayLike) -> "Transactions":
        """The database of these rows, in this order; a row may be repeated."""
        return Transactions(*take_lists(self.offsets, self.items, rows), self.names, trusted=True)

    def with_items(self, is_kept: NDArray[np.bool_]) -> "Transactions":
        """The same rows, with only the ids for which `is_kept` is true."""
        elements = np.flatnonzero(is_kept.take(self.items))
        offsets = np.searchsorted(elements, self.offsets)
        return Transactions(offsets, self.items[elements], self.names, trusted=True)

    def count_in_rows(self, ids: Collection[int]) -> NDArray[np.int64]:
        """For each row, how many of these ids it holds."""
        elements = np.flatnonzero(np.isin(self.items, list(ids)))
        rows = np.searchsorted(self.offsets, elements, "right") - 1
        return np.bincount(rows, minlength=self.n_rows)

    def positions_with(self, ids: Collection[int]) -> NDArray[np.int64]:
        """The positions of the rows that hold all these ids."""
        return np.flatnonzero(self.count_in_rows(ids) == len(set(ids)))

    def rows_with(self, items: Any) -> list[Any]:
        """The ids of the transactions that hold all these items, or else their positions from 0.

        >>> Transactions([0, 2, 3, 5], [0, 1, 0, 1, 0], ["tea", "jam"]).rows_with(["jam", "tea"])
        [0, 2]
        """
        positions = self.positions_with(self.names.ids_of(items, "item")).tolist()
        return list(map(self.read_ids().__getitem__, positions) if self.read_ids else positions)

    def describe(self) -> dict[str, float]:
        return {
            "rows": self.n_rows,
            "items": self.n_items,
            "mean_length": len(self.items) / max(self.n_rows, 1),
            "max_length": self.longest,
        }

    def to_python(self) -> list[list[int]]:
        """A sorted list of ids for each row, as a miner in plain Python gets them."""
        return list(map(sorted, split_lists(self.offsets, self.items)))

    def numbered(self) -> "Transactions":
        """The same rows, with each item named by its id."""
        return Transactions(self.offsets, self.items, range(self.n_items), trusted=True)

    def write(self, destination: Destination) -> None:
        """Write a FIMI file: a line for each row, with a blank after each item."""
        with open_output(destination) as stream:
            for text in self.text_pieces():
                write_all(stream, text)

    def text_pieces(self) -> Iterator[NDArray[np.uint8]]:
        """The text of the FIMI file, some rows at a time."""
        return format_lists(self.offsets, self.items, self.names.string_table, "\n")

    def __repr__(self) -> str:
        return f"<Transactions: {self.n_rows:,} rows, {self.n_items:,} items>"
