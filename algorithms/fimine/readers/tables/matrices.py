"""One-hot data in memory: dense or sparse, and never made any denser."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.layouts import Column, Integers, from_cells, not_a_quantity, quantity
from fimine.readers.tables.options import ReadOptions, layout_choices

_SLAB = 1 << 22  # cells that are looked at together

# The rows, the columns and the values of cells that may not be zero.
Cells = tuple[Integers, Integers, NDArray[Any]]


def from_sparse(matrix: Any, reading: ReadOptions) -> Transactions:
    """A SciPy matrix of rows by items; an item's name is the number of its column."""
    if reading.layout not in (None, "onehot") or reading.named or matrix.ndim != 2:
        raise InputError(
            "a sparse matrix has a row for each transaction and a column for each item"
        )
    cells = matrix.tocoo()
    return _gather(
        iter([(cells.row, cells.col, cells.data)]), matrix.shape[0], range(matrix.shape[1]), True
    )


def from_onehot_frame(frame: Any, declared: bool) -> Transactions:
    """Unless the layout is `declared`, every cell must be 0 or 1."""
    kinds = set(frame.dtypes)
    is_plain = len(kinds) == 1 and isinstance(kind := kinds.pop(), np.dtype) and kind.kind in "biuf"
    parts = _slabs(frame) if is_plain else _columns(frame, declared)
    return _gather(parts, len(frame), frame.columns.tolist(), declared)


def _slabs(frame: Any) -> Iterator[Cells]:
    """The cells of a frame of one type, in the order in which they lie in memory."""
    by_column = frame.iloc[:, 0].to_numpy().flags.contiguous
    n_lines, width = frame.shape[::-1] if by_column else frame.shape
    step = max(1, _SLAB // max(1, width))
    for first in range(0, n_lines, step):
        part = slice(first, first + step)
        slab = (
            frame.iloc[:, part].to_numpy().T if by_column else frame.iloc[part].to_numpy()
        ).ravel()
        places = np.flatnonzero(slab if slab.dtype == bool else slab != 0)
        lines = places // max(1, width)
        across = places - lines * width
        lines += first
        yield (across, lines, slab[places]) if by_column else (lines, across, slab[places])


def _columns(frame: Any, declared: bool) -> Iterator[Cells]:
    import pandas as pd

    for place, (label, column) in enumerate(frame.items()):
        cells, rows = column.array, None
        if isinstance(cells, pd.arrays.SparseArray) and (
            pd.isna(cells.fill_value) or not cells.fill_value
        ):
            cells, rows = cells.sp_values, cells.sp_index.indices
        elif isinstance(cells, pd.arrays.NumpyExtensionArray):
            cells = np.asarray(cells)
        if not isinstance(cells, np.ndarray) or cells.dtype.kind not in "biuf":
            cells = _as_numbers(label, cells, declared)
        places = np.flatnonzero(cells)
        yield places if rows is None else rows[places], np.full(len(places), place), cells[places]


def _as_numbers(label: Hashable, cells: Any, declared: bool) -> NDArray[np.float64]:
    import pandas as pd

    try:
        codes, values = pd.factorize(cells)
    except TypeError:
        raise InputError(
            f"the column {label!r} holds lists; pass that column, not the frame"
        ) from None
    numbers = np.array([*map(quantity, values), 0], np.float64)
    for value, number in zip(values.tolist(), numbers, strict=False):
        if not declared and (isinstance(value, str) or number not in (0, 1)):
            raise _undeclared(label, value)
        if np.isnan(number):
            raise InputError(not_a_quantity(label, value))
    return numbers[codes]


def _undeclared(label: Hashable, value: Any) -> OptionsNeeded:
    cause = (
        f"the column {label!r} holds {value!r:.40}, not just 0 and 1, so say which layout this is"
    )
    return OptionsNeeded(cause, layout_choices())


def _gather(
    parts: Iterator[Cells], n_rows: int, labels: Sequence[Hashable], declared: bool
) -> Transactions:
    all_rows, all_columns = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for rows, columns, values in parts:
        if not (values == 1).all():
            present = values > 0  # NaN, which a pivot leaves, is absent
            odd = (values < 0) if declared else (values < 0) | present & (values != 1)
            for cell in np.flatnonzero(odd)[:1]:
                label, value = labels[columns[cell]], values[cell].item()
                raise (
                    InputError(not_a_quantity(label, value))
                    if declared
                    else _undeclared(label, value)
                )
            rows, columns = rows[present], columns[present]
        all_rows.append(rows.astype(np.int32))
        all_columns.append(columns.astype(np.int32))
    items = Column(np.concatenate(all_columns), labels)
    if not isinstance(labels, range) and len(set(labels)) < len(labels):
        items = items.renamed(labels)
    return from_cells(np.concatenate(all_rows), items, n_rows)
