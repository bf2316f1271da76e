"""Grouping elements into transactions. An element is one occurrence of an item in a row."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.native.jit import entry
from fimine.native.pointers import as_int32s, as_int64s, prefetch
from fimine.readers.text.grid import EMPTY, Column, Integers
from fimine.runtime.parallel import count_parts, run_parallel

_PREFETCH_DISTANCE = 32  # in elements
_MIN_PART_ELEMENTS = 1 << 18  # the fewest elements that are worth a thread


class Elements(NamedTuple):
    """The i-th of `items` is in the row `rows[i]`."""

    rows: Integers
    items: Column

    @classmethod
    def of_column(cls, column: Column) -> "Elements":
        return cls(np.arange(len(column.codes), dtype=np.int32), column)

    @classmethod
    def of_lengths(cls, lengths: Any, items: Column) -> "Elements":
        """The first `lengths[0]` items are in row 0, the next ones in row 1, and so on."""
        return cls(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), items)


def concatenate(parts: Sequence[Elements]) -> Elements:
    """Join the elements of several columns. Equal values become one item."""
    rows: list[Integers] = [np.empty(0, np.int32)]
    codes, values = rows.copy(), list[Any]()
    for part in parts:
        rows.append(part.rows)
        codes.append(np.where(part.items.codes < 0, EMPTY, part.items.codes + len(values)))
        values += part.items.values
    return Elements(np.concatenate(rows), Column(np.concatenate(codes), values).renamed(values))


def is_missing(value: Any) -> bool:
    """Whether a value stands for nothing: None, NaN, pandas' NA and NaT, or a blank string."""
    if isinstance(value, str):
        return not value.strip()
    if type(value) is int:
        return False
    pandas_na = getattr(sys.modules.get("pandas"), "NA", None)
    return value is None or value is pandas_na or value != value


def without_missing(column: Column) -> Column:
    """Return the column with its missing values made empty."""
    if {*map(type, column.values)} == {int} or not any(map(is_missing, column.values)):
        return column
    return column.renamed(None if is_missing(value) else value for value in column.values)


def encode(values: Iterable[Hashable]) -> Column:
    """Give a code to each distinct value. A value that cannot be hashed raises `TypeError`."""
    ids: defaultdict[Hashable, int] = defaultdict(count().__next__)
    return _column(np.fromiter(map(ids.__getitem__, values), np.int32), ids)


def encode_rows(rows: Iterable[Any]) -> tuple[Elements, int]:
    """Read iterables of items in one pass. Return their elements, and the number of rows."""
    ids: defaultdict[Hashable, int] = defaultdict(count().__next__)
    ends, codes, id_of = [0], list[int](), ids.__getitem__
    for row in rows:
        if isinstance(row, (str, bytes)):
            raise InputError(f"row {len(ends)} is the string {row!r:.60}; split it into items")
        try:
            codes += map(id_of, row)
        except TypeError as error:
            raise InputError(f"row {len(ends)} is not a collection of items: {error}") from None
        ends.append(len(codes))
    items = _column(np.fromiter(codes, np.int32, len(codes)), ids)
    return Elements.of_lengths(np.diff(ends), items), len(ends) - 1


def _column(codes: Integers, values: Iterable[Any]) -> Column:
    names = list(values)
    if not {*map(type, names)} <= {int, str}:
        # A numpy scalar becomes the equal Python value, which prints and serialises better.
        names = [name.item() if isinstance(name, np.number | np.str_) else name for name in names]
    return without_missing(Column(codes, names))


def rename_items(data: Transactions, names: Sequence[Hashable | None]) -> Transactions:
    """Give the items new names. Items with one name are merged, and those named None removed."""
    offsets, items = data.offsets, data.items
    if len({*names, None}) <= len(names):
        elements = Elements.of_lengths(np.diff(offsets), Column(items, names).renamed(names))
        merged = from_elements(*elements, data.n_rows)
        offsets, items, names = merged.offsets, merged.items, merged.names
    return Transactions(offsets, items, names, trusted=True, read_ids=data.read_ids)


def from_elements(rows: Integers, items: Column, n_rows: int, n_threads: int = 1) -> Transactions:
    """Group elements into transactions: the i-th of `items` belongs to transaction `rows[i]`.

    Elements may come in any order, and may be repeated. This is a counting sort by row, in which
    each thread takes a share of the elements.
    """
    rows, codes = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(items.codes, np.int32)
    n_parts = count_parts(len(rows), max(_MIN_PART_ELEMENTS, 2 * n_rows), n_threads)
    row_parts, code_parts = np.array_split(rows, n_parts), np.array_split(codes, n_parts)
    positions, offsets = np.zeros((n_parts, n_rows), np.int64), np.zeros(n_rows + 1, np.int64)
    ids = np.empty(len(rows), np.int32)
    run_parallel(
        lambda part, _: _count_elements(row_parts[part], code_parts[part], positions[part]), n_parts
    )
    _assign_positions(positions.ravel(), offsets, n_parts)
    run_parallel(lambda p, _: _distribute(row_parts[p], code_parts[p], positions[p], ids), n_parts)
    _drop_repeats(offsets, ids, np.full(len(items.values), -1, np.int32))
    return Transactions(offsets, ids[: offsets[-1]], items.values, trusted=True)


@entry("the code that groups items into transactions")
def _count_elements(
    rows: NDArray[np.int32], codes: NDArray[np.int32], counts: NDArray[np.int64]
) -> None:
    """Count the elements of each row."""
    for element in range(len(rows)):
        counts[uint32(rows[element])] += codes[element] >= 0


@entry()
def _assign_positions(
    positions: NDArray[np.int64], offsets: NDArray[np.int64], n_parts: int
) -> None:
    """Replace each part's count of a row's elements by the position of the first of them."""
    end, n_rows = 0, len(offsets) - 1
    for row in range(n_rows):
        for part in range(n_parts):
            at = part * n_rows + row
            positions[at], end = end, end + positions[at]
        offsets[row + 1] = end


@entry()
def _distribute(
    rows: NDArray[np.int32],
    codes: NDArray[np.int32],
    positions: NDArray[np.int64],
    ids: NDArray[np.int32],
) -> None:
    """Store each element's item in `ids`, at the next free position of its row."""
    next_positions, sorted_ids = as_int64s(positions.ctypes.data), as_int32s(ids.ctypes.data)
    last = len(rows) - 1
    for element in range(len(rows)):
        prefetch(next_positions + rows[min(element + 2 * _PREFETCH_DISTANCE, last)])
        prefetch(sorted_ids + next_positions[rows[min(element + _PREFETCH_DISTANCE, last)]])
        if codes[element] >= 0:
            position = next_positions[rows[element]]
            sorted_ids[position], next_positions[rows[element]] = codes[element], position + 1


@entry()
def _drop_repeats(
    offsets: NDArray[np.int64], ids: NDArray[np.int32], last_rows: NDArray[np.int32]
) -> None:
    """Remove repeated items from each row, in place.

    `last_rows` starts as -1 for each item, and holds the last row in which the item was seen.
    """
    start = n_kept = 0
    for row in range(len(offsets) - 1):
        for element in range(start, offsets[row + 1]):
            item = ids[uint64(n_kept)] = uint32(ids[uint64(element)])
            n_kept += last_rows[item] != row
            last_rows[item] = row
        start, offsets[row + 1] = offsets[row + 1], n_kept
