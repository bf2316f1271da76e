"""The layout onehot, in which each column is an item. Sparse data is never made dense."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from fimine.data.transactions import Transactions
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.elements import from_elements
from fimine.readers.tables.frames import Entries, Frame, not_onehot
from fimine.readers.tables.not_data import TOTAL_LABEL
from fimine.readers.tables.options import NONE, ReadOptions
from fimine.readers.text.grid import Column
from fimine.readers.text.headers import is_usual_name

MANY_ROWS = 10  # With this many rows, a pattern in a column is not taken for chance.


def from_sparse(matrix: Any, options: ReadOptions) -> Transactions:
    """Read a SciPy matrix of transactions by items. An item's name is its column's index."""
    if options.layout not in (None, "onehot") or options.named or matrix.ndim != 2:
        raise InputError(
            "a sparse matrix must have a row for each transaction and a column for each item; "
            "it can have no layout but onehot, and no named columns"
        )
    entries, (n_rows, n_columns) = matrix.tocoo(), matrix.shape
    parts = [(entries.row, entries.col, entries.data)]
    return _gather(parts, n_rows, range(n_columns), True, lambda row: f"row {row + 1}")


def from_onehot(frame: Frame, positions: list[int], options: ReadOptions) -> Transactions:
    """Read some columns of a frame. Unless the layout is given, every value must be 0 or 1."""
    labels, declared = [frame.labels[position] for position in positions], bool(options.layout)
    if declared and positions[:1] == [0] and not (options.id_column or options.columns):
        _refuse_ids(frame)
    if declared and len(positions) > 2 and re.fullmatch(TOTAL_LABEL, str(labels[-1])):
        _refuse_column_of_sums(frame, positions)
    return _gather(frame.entries(positions, declared), frame.n_rows, labels, declared, frame.place)


def _refuse_ids(frame: Frame) -> None:
    """Raise `OptionsNeeded` if the first column seems to hold ids rather than quantities."""
    label = frame.labels[0]
    min_rows = 3 if is_usual_name(str(label)) else MANY_ROWS
    if isinstance(label, str) and len(frame.column(0).values) == frame.n_rows >= min_rows:
        raise OptionsNeeded(
            f"the column {label!r} has a different value in every row, so it seems to hold ids "
            "and not the quantities of an item",
            {"it holds ids": {"id_column": label}, "it is an item": {"id_column": NONE}},
        )


def _refuse_column_of_sums(frame: Frame, positions: list[int]) -> None:
    """Raise an error if the last column holds the sum of the others in every row."""
    sums = np.zeros((2, frame.n_rows))
    for position in positions:
        rows, numbers = frame.nonzero(position, True)
        sums[int(position == positions[-1]), rows] += np.nan_to_num(numbers)
    if sums.any() and np.allclose(*sums):
        raise InputError(
            f"the column {frame.labels[positions[-1]]!r} holds the sums of the others, so it is a "
            "total and not an item; remove it, or name the columns to use"
        )


def _gather(
    parts: Iterable[Entries],
    n_rows: int,
    labels: Sequence[Hashable],
    declared: bool,
    place: Callable[[int], str],
) -> Transactions:
    """Check the values of the entries, and make transactions of the positive ones."""
    all_rows, all_columns = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for rows, columns, values in parts:
        if not (values == 1).all():
            present = values > 0  # NaN, which pivoting leaves in the gaps, means absent.
            invalid = (values < 0) if declared else (values < 0) | present & (values != 1)
            for entry in np.flatnonzero(invalid)[:1]:
                label, value = labels[columns[entry]], values[entry].item()
                if not declared:
                    raise not_onehot(label, value)
                raise InputError(
                    f"{place(rows[entry])}: the column {label!r} holds {value:g}, but a quantity "
                    "cannot be negative; correct it, or remove the row"
                )
            rows, columns = rows[present], columns[present]
        all_rows.append(rows.astype(np.int32))
        all_columns.append(columns.astype(np.int32))
    items = Column(np.concatenate(all_columns), labels)
    if not isinstance(labels, range) and len(set(labels)) < len(labels):
        items = items.renamed(labels)
    return from_elements(np.concatenate(all_rows), items, n_rows)
