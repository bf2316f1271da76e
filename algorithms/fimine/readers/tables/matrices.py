"""Reading one-hot data from a dense or sparse matrix, without making it any denser."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.layouts import Column, Integers, from_elements, not_a_quantity, quantity
from fimine.readers.tables.options import ReadOptions, layout_choices

_BLOCK_ENTRIES = 1 << 22  # the number of matrix entries that are scanned at a time

# The rows, the columns and the values of some entries, which include all those that are not zero.
Entries = tuple[Integers, Integers, NDArray[Any]]


def from_sparse(matrix: Any, options: ReadOptions) -> Transactions:
    """Read a SciPy matrix of transactions by items. An item's name is its column's index."""
    if options.layout not in (None, "onehot") or options.named or matrix.ndim != 2:
        raise InputError(
            "a sparse matrix must have a row for each transaction and a column for each item; "
            "it can have no layout but onehot, and no named columns"
        )
    entries = matrix.tocoo()
    return _gather(
        iter([(entries.row, entries.col, entries.data)]),
        matrix.shape[0],
        range(matrix.shape[1]),
        True,
    )


def from_onehot_frame(frame: Any, declared: bool) -> Transactions:
    """Read a one-hot frame. Unless the user `declared` the layout, every value must be 0 or 1."""
    dtypes = set(frame.dtypes)
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    is_numeric = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
    parts = _entries_by_block(frame) if is_numeric else _entries_by_column(frame, declared)
    return _gather(parts, len(frame), frame.columns.tolist(), declared)


def _entries_by_block(frame: Any) -> Iterator[Entries]:
    """Yield the entries of a frame that has one dtype, in the order of their place in memory."""
    by_column = frame.iloc[:, 0].to_numpy().flags.contiguous
    n_lines, width = frame.shape[::-1] if by_column else frame.shape
    step = max(1, _BLOCK_ENTRIES // max(1, width))
    for first in range(0, n_lines, step):
        part = slice(first, first + step)
        block = (
            frame.iloc[:, part].to_numpy().T if by_column else frame.iloc[part].to_numpy()
        ).ravel()
        nonzero = np.flatnonzero(block if block.dtype == bool else block != 0)
        lines = nonzero // max(1, width)
        across = nonzero - lines * width
        lines += first
        yield (across, lines, block[nonzero]) if by_column else (lines, across, block[nonzero])


def _entries_by_column(frame: Any, declared: bool) -> Iterator[Entries]:
    """Yield the entries of any frame, one column at a time."""
    import pandas as pd

    for position, (label, column) in enumerate(frame.items()):
        entries, rows = column.array, None
        if isinstance(entries, pd.arrays.SparseArray) and (
            pd.isna(entries.fill_value) or not entries.fill_value
        ):
            entries, rows = entries.sp_values, entries.sp_index.indices
        elif isinstance(entries, pd.arrays.NumpyExtensionArray):
            entries = np.asarray(entries)
        if not isinstance(entries, np.ndarray) or entries.dtype.kind not in "biuf":
            entries = _as_numbers(label, entries, declared)
        nonzero = np.flatnonzero(entries)
        yield (
            nonzero if rows is None else rows[nonzero],
            np.full(len(nonzero), position),
            entries[nonzero],
        )


def _as_numbers(label: Hashable, entries: Any, declared: bool) -> NDArray[np.float64]:
    import pandas as pd

    try:
        codes, values = pd.factorize(entries)
    except TypeError:
        raise InputError(
            f"the column {label!r} holds lists; "
            "if each list is a transaction, pass that column instead of the data frame"
        ) from None
    numbers = np.array([*map(quantity, values), 0], np.float64)
    for value, number in zip(values.tolist(), numbers, strict=False):
        if not declared and (isinstance(value, str) or number not in (0, 1)):
            raise _layout_needed(label, value)
        if np.isnan(number):
            raise InputError(not_a_quantity(label, value))
    return numbers[codes]


def _layout_needed(label: Hashable, value: Any) -> OptionsNeeded:
    cause = (
        f"the column {label!r} holds {value!r:.40}, which is neither 0 nor 1, "
        "so say which layout the data has"
    )
    return OptionsNeeded(cause, layout_choices())


def _gather(
    parts: Iterator[Entries], n_rows: int, labels: Sequence[Hashable], declared: bool
) -> Transactions:
    """Check the values of the entries, and make transactions of the positive ones."""
    all_rows, all_columns = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for rows, columns, values in parts:
        if not (values == 1).all():
            present = values > 0  # NaN, which pivoting leaves in the gaps, means absent.
            invalid = (values < 0) if declared else (values < 0) | present & (values != 1)
            for entry in np.flatnonzero(invalid)[:1]:
                label, value = labels[columns[entry]], values[entry].item()
                raise (
                    InputError(not_a_quantity(label, value))
                    if declared
                    else _layout_needed(label, value)
                )
            rows, columns = rows[present], columns[present]
        all_rows.append(rows.astype(np.int32))
        all_columns.append(columns.astype(np.int32))
    items = Column(np.concatenate(all_columns), labels)
    if not isinstance(labels, range) and len(set(labels)) < len(labels):
        items = items.renamed(labels)
    return from_elements(np.concatenate(all_rows), items, n_rows)
