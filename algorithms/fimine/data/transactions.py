"""A transaction database in memory."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fimine.data.names import Names
from fimine.errors import InputError
from fimine.files import Destination, open_output, write_all


def ranges(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int64]:
    """The indexes of all these ranges, one after another."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)


def check_lists(offsets: ArrayLike, ids: ArrayLike, names: Names) -> NDArray[np.int64]:
    """Refuse lists of ids that kernels, which check no bounds, cannot be given.

    Return each cell as a word that sorts by its list and then by its id.
    """
    for part in map(np.asarray, (offsets, ids)):
        if part.ndim != 1 or (part.size and part.dtype.kind not in "iu"):
            raise InputError("the offsets and the ids must be flat arrays of integers")
    bounds, cells = np.asarray(offsets, np.int64), np.asarray(ids, np.int64)
    lengths = bounds[1:] - bounds[:-1]
    if bounds[:1].tolist() != [0] or bounds[-1] != len(cells) or (lengths < 0).any():
        raise InputError(f"the offsets must rise from 0 to {len(cells)}, the number of ids")
    for stray in cells[(cells < 0) | (cells >= len(names))][:1]:
        raise InputError(f"the id {stray} has no name; there are {len(names)}, counted from 0")
    if len(set(names)) < len(names):
        raise InputError("two ids have the same name")
    return np.repeat(np.arange(len(lengths), dtype=np.int64) << 32, lengths) | cells


class Transactions:
    """Rows of item ids: row r is `items[offsets[r]:offsets[r + 1]]`, and id i is `names[i]`.

    A row is in any order and holds no id twice. `fimine.read_transactions` makes one. Arrays that
    are not `trusted` are checked; either way they must not be changed afterwards.
    """

    def __init__(
        self, offsets: ArrayLike, items: ArrayLike, names: Iterable[Any], *, trusted: bool = False
    ) -> None:
        self.names = names if isinstance(names, Names) else Names(names)
        if not trusted:
            cells = np.sort(check_lists(offsets, items, self.names))
            for cell in cells[1:][cells[1:] == cells[:-1]][:1]:
                raise InputError(f"row {cell >> 32} holds the id {cell & 0xFFFFFFFF} twice")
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
        return np.bincount(self.items, minlength=self.n_items)

    def take(self, rows: ArrayLike) -> "Transactions":
        """The database of these rows, in this order; a row may be repeated."""
        rows = np.asarray(rows, np.int64)
        starts, ends = self.offsets[rows], self.offsets[rows + 1]
        offsets = np.append(0, np.cumsum(ends - starts))
        return Transactions(offsets, self.items[ranges(starts, ends)], self.names, trusted=True)

    def numbered(self) -> "Transactions":
        """The same rows, with each item named by its id."""
        return Transactions(self.offsets, self.items, range(self.n_items), trusted=True)

    def write(self, destination: Destination) -> None:
        """Write a FIMI file: a line for each row, with a blank behind each item."""
        from fimine.readers.text.fimi import format_rows

        with open_output(destination) as stream:
            for text in format_rows(self):
                write_all(stream, text)

    def __repr__(self) -> str:
        return f"<Transactions: {self.n_rows:,} rows, {self.n_items:,} items>"
