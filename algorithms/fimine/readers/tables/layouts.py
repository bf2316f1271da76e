"""From the columns of a table to transactions. Files and frames share this."""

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

_AHEAD, _SMALLEST_PART = 32, 1 << 18  # cells


class Column(NamedTuple):
    """Cell r holds `values[codes[r]]`, or nothing if that code is -1."""

    codes: Integers
    values: Sequence[Any]

    def renamed(self, names: Iterable[Hashable | None]) -> "Column":
        """The column with each value's new name. Equal names merge, and None is nothing."""
        ids: dict[Hashable, int] = {}
        new = [-1 if name is None else ids.setdefault(name, len(ids)) for name in names]
        return Column(np.array([*new, -1], np.int32).take(self.codes), list(ids))


def from_cells(rows: Integers, items: Column, n_rows: int, n_threads: int = 1) -> Transactions:
    """Cell c puts its item into the transaction `rows[c]`. Cells may repeat, in any order.

    This is a counting sort by row, in which each thread takes a share of the cells.
    """
    rows, codes = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(items.codes, np.int32)
    n_parts = count_parts(len(rows), max(_SMALLEST_PART, 2 * n_rows), n_threads)
    row_parts, code_parts = np.array_split(rows, n_parts), np.array_split(codes, n_parts)
    places, offsets = np.zeros((n_parts, n_rows), np.int64), np.zeros(n_rows + 1, np.int64)
    ids = np.empty(len(rows), np.int32)
    run_parallel(lambda part, _: _count(row_parts[part], code_parts[part], places[part]), n_parts)
    _lay_out(places, offsets)
    run_parallel(lambda p, _: _place(row_parts[p], code_parts[p], places[p], ids), n_parts)
    _drop_repeats(offsets, ids, np.full(len(items.values), -1, np.int32))
    return Transactions(offsets, ids[: offsets[-1]], items.values, trusted=True)


@entry("the grouping of cells")
def _count(rows: Any, codes: Any, counts: Any) -> None:
    for cell in range(len(rows)):
        counts[uint32(rows[cell])] += codes[cell] >= 0


@entry()
def _lay_out(places: Any, offsets: Any) -> None:
    """Turn each part's count of a row's cells into the place of the first of them."""
    end = 0
    for row in range(places.shape[1]):
        for part in range(len(places)):
            places[part, row], end = end, end + places[part, row]
        offsets[row + 1] = end


@entry()
def _place(rows: Any, codes: Any, places: Any, ids: Any) -> None:
    next_places, cells = as_int64s(places.ctypes.data), as_int32s(ids.ctypes.data)
    last = len(rows) - 1
    for cell in range(len(rows)):
        prefetch(next_places + rows[min(cell + 2 * _AHEAD, last)])
        prefetch(cells + next_places[rows[min(cell + _AHEAD, last)]])
        if codes[cell] >= 0:
            place = next_places[rows[cell]]
            cells[place], next_places[rows[cell]] = codes[cell], place + 1


@entry()
def _drop_repeats(offsets: Any, ids: Any, last_rows: Any) -> None:
    start = n_kept = 0
    for row in range(len(offsets) - 1):
        for cell in range(start, offsets[row + 1]):
            item = ids[uint64(n_kept)] = uint32(ids[uint64(cell)])
            n_kept += last_rows[item] != row
            last_rows[item] = row
        start, offsets[row + 1] = offsets[row + 1], n_kept


def from_long(ids: Sequence[Column], items: Column, n_threads: int = 1) -> tuple[Transactions, int]:
    """The transactions, and the number of rows that were left out for an empty id or item."""
    whole = items.codes >= 0
    for column in ids:
        whole &= column.codes >= 0
    n_left_out = len(whole) - int(np.count_nonzero(whole))
    kept = whole if n_left_out else slice(None)
    rows = ids[0].codes[kept]
    for column in ids[1:]:
        from pandas import factorize

        rows = factorize(rows.astype(np.int64) << 32 | column.codes[kept])[0]
    n_rows = int(rows.max(initial=-1)) + 1
    data = from_cells(rows, Column(items.codes[kept], items.values), n_rows, n_threads)
    if not n_left_out:
        return data, 0
    # An id or an item that only those rows had is no part of the data.
    used = data.supports > 0
    names = compress(data.names, used.tolist())
    offsets = np.append(0, data.offsets[1:][np.diff(data.offsets) > 0])
    return Transactions(offsets, (np.cumsum(used) - 1)[data.items], names, trusted=True), n_left_out


def from_columns(columns: Sequence[Column], n_rows: int) -> Transactions:
    """Each row's cells as one transaction."""
    codes, values = np.empty((len(columns), n_rows), np.int32), list[Any]()
    for own_codes, column in zip(codes, columns, strict=True):
        own_codes[:] = np.where(column.codes < 0, -1, column.codes + len(values))
        values += column.values
    rows = np.tile(np.arange(n_rows, dtype=np.int32), len(columns))
    return from_cells(rows, Column(codes.ravel(), values).renamed(values), n_rows)


def from_table(labels: Sequence[Hashable], columns: Sequence[Column], n_rows: int) -> Transactions:
    """Each cell as the item `label=value`."""
    refuse_repeats(labels)
    named = [
        Column(column.codes, [f"{label}={value}" for value in column.values])
        for label, column in zip(labels, columns, strict=True)
    ]
    return from_columns(named, n_rows)


def refuse_repeats(labels: Sequence[Hashable]) -> None:
    seen = set[Hashable]()
    for label in labels:
        if label in seen:
            raise InputError(f"two columns are called {label!r}; each needs a name of its own")
        seen.add(label)


_ABSENT = {"", "false", "f", "no", "n", "-", "?", "na", "nan", "n/a", "null", "none"}
_PRESENT = {"true", "t", "yes", "y", "x"}


def quantity(cell: Any) -> float:
    """A one-hot cell as a number, of which only the sign counts; NaN if it is none."""
    text = str(cell).strip().casefold()
    if text in _ABSENT or text in _PRESENT:
        return text in _PRESENT
    try:
        # Whether a comma or a point marks decimals or thousands does not change the sign.
        return float(text.replace(",", ""))
    except ValueError:
        return np.nan


def not_a_quantity(label: Hashable, cell: Any) -> str:
    cause = "is negative" if quantity(cell) < 0 else "is not 0 or 1, true or false, or a quantity"
    hint = "" if quantity(cell) < 0 else "; a column of ids is left out if it is named as such"
    return f"the column {label!r} holds {cell!r}, which {cause}{hint}"
