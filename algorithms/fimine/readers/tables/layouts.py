"""Building transactions from the columns of a table, for both CSV files and data frames.

An element is one occurrence of an item in a row.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.native.jit import entry
from fimine.native.pointers import as_int32s, as_int64s, prefetch
from fimine.runtime.parallel import count_parts, run_parallel

Integers = NDArray[np.integer[Any]]

_PREFETCH_DISTANCE = 32  # in elements
_MIN_PART_ELEMENTS = 1 << 18  # the fewest elements that are worth a thread


class Column(NamedTuple):
    """A dictionary-encoded column: row r holds `values[codes[r]]`, or nothing if the code is -1."""

    codes: Integers
    values: Sequence[Any]

    def renamed(self, names: Iterable[Hashable | None]) -> "Column":
        """Return the column with each value replaced by the one at its index in `names`.

        Equal names are merged into one value, and the name None makes a row empty.
        """
        ids: dict[Hashable, int] = {}
        new = [-1 if name is None else ids.setdefault(name, len(ids)) for name in names]
        return Column(np.array([*new, -1], np.int32).take(self.codes), list(ids))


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


def from_long(ids: Sequence[Column], items: Column, n_threads: int = 1) -> tuple[Transactions, int]:
    """Group the rows of a long table into transactions by their ids.

    Return the transactions, and the number of rows that were left out because their id or their
    item is empty.
    """
    is_complete = items.codes >= 0
    for column in ids:
        is_complete &= column.codes >= 0
    n_left_out = len(is_complete) - int(np.count_nonzero(is_complete))
    kept = is_complete if n_left_out else slice(None)
    rows = ids[0].codes[kept]
    for column in ids[1:]:
        from pandas import factorize

        rows = factorize(rows.astype(np.int64) << 32 | column.codes[kept])[0]
    n_rows = int(rows.max(initial=-1)) + 1
    data = from_elements(rows, Column(items.codes[kept], items.values), n_rows, n_threads)
    if not n_left_out:
        return data, 0
    # Remove the ids and the items that occur only in the rows that were left out.
    used = data.supports > 0
    names = compress(data.names, used.tolist())
    offsets = np.append(0, data.offsets[1:][np.diff(data.offsets) > 0])
    return Transactions(offsets, (np.cumsum(used) - 1)[data.items], names, trusted=True), n_left_out


def from_columns(columns: Sequence[Column], n_rows: int) -> Transactions:
    """Make a transaction of the values in each row."""
    codes, values = np.empty((len(columns), n_rows), np.int32), list[Any]()
    for own_codes, column in zip(codes, columns, strict=True):
        own_codes[:] = np.where(column.codes < 0, -1, column.codes + len(values))
        values += column.values
    rows = np.tile(np.arange(n_rows, dtype=np.int32), len(columns))
    return from_elements(rows, Column(codes.ravel(), values).renamed(values), n_rows)


def from_table(labels: Sequence[Hashable], columns: Sequence[Column], n_rows: int) -> Transactions:
    """Make a transaction of each row, in which each value becomes the item `label=value`."""
    refuse_repeats(labels)
    named = [
        Column(column.codes, [f"{label}={value}" for value in column.values])
        for label, column in zip(labels, columns, strict=True)
    ]
    return from_columns(named, n_rows)


def refuse_repeats(labels: Sequence[Hashable]) -> None:
    """Raise an error if two columns have the same label."""
    seen = set[Hashable]()
    for label in labels:
        if label in seen:
            raise InputError(f"two columns are called {label!r}; rename one of them")
        seen.add(label)


_ABSENT = {"", "false", "f", "no", "n", "-", "?", "na", "nan", "n/a", "null", "none"}
_PRESENT = {"true", "t", "yes", "y", "x"}


def quantity(value: Any) -> float:
    """Convert a value of a one-hot table to a number, or to NaN if it is not one.

    Only the sign of the result is meaningful.
    """
    text = str(value).strip().casefold()
    if text in _ABSENT or text in _PRESENT:
        return text in _PRESENT
    try:
        # A comma may mark decimals or thousands, but the sign is the same either way.
        return float(text.replace(",", ""))
    except ValueError:
        return np.nan


def not_a_quantity(label: Hashable, value: Any) -> str:
    """The message for a value that a one-hot table may not hold."""
    start = f"the column {label!r} holds {value!r}"
    if quantity(value) < 0:
        return f"{start}, but a quantity cannot be negative; correct it, or remove the row"
    return (
        f"{start}, which is not 0 or 1, true or false, or a quantity; "
        "if the column holds ids, name it as the id column to leave it out"
    )
