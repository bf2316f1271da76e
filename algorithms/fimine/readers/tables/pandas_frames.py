"""pandas' data frames as tables. narwhals does not read them, since it has no sparse columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.readers.tables.elements import Elements, without_missing
from fimine.readers.tables.frames import Entries, ObjectFrame
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.grid import Column, Integers

_BLOCK_ENTRIES = 1 << 22  # the number of matrix entries that are scanned at a time


class PandasFrame(ObjectFrame):
    """A data frame or an array. Its index is among the columns if the options name it."""

    def __init__(self, data: Any, options: ReadOptions) -> None:
        try:
            frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)
        except (TypeError, ValueError) as error:
            cause = f"cannot read a table from this {type(data).__name__}: {error}"
            raise InputError(cause) from None
        if any(frame.index.names) and set(options.named) - set(frame.columns):
            frame = frame.reset_index()
        super().__init__(frame.columns.tolist(), len(frame))
        self.frame, self.dtypes = frame, frame.dtypes.tolist()

    def objects(self, position: int) -> Sequence[Any]:
        return self.frame.iloc[:, position].tolist()

    def is_numeric(self, position: int) -> bool:
        return self.dtypes[position].kind in "biuf"

    def lists(self, position: int) -> Elements | None:
        dtype = self.dtypes[position]
        may_be_lists = dtype == np.dtype(object) or "list" in str(dtype)
        return super().lists(position) if may_be_lists else None

    def column(self, position: int) -> Column:
        try:
            codes, distinct = pd.factorize(self.frame.iloc[:, position])
        except (TypeError, NotImplementedError):
            raise self.not_single_values(position) from None
        if distinct.dtype.kind == "f" and (codes < 0).any():
            numbers = np.asarray(distinct, np.float64)
            if (np.abs(numbers) < 2**53).all() and (numbers % 1 == 0).all():
                # These are integers that pandas converted to floats to hold the missing values.
                distinct = numbers.astype(np.int64)
        column = Column(codes, distinct.tolist())
        return column if distinct.dtype.kind in "biuf" else without_missing(column)

    def entries(self, positions: Sequence[int], declared: bool) -> Iterator[Entries]:
        dtypes = {self.dtypes[position] for position in positions}
        dtype = dtypes.pop() if len(dtypes) == 1 else None
        if not (isinstance(dtype, np.dtype) and dtype.kind in "biuf"):
            return super().entries(positions, declared)
        is_all = list(positions) == list(range(len(self.labels)))
        return _entries_by_block(self.frame if is_all else self.frame.iloc[:, positions])

    def nonzero(self, position: int, declared: bool) -> tuple[Integers, NDArray[Any]]:
        values, rows = self.frame.iloc[:, position].array, None
        if isinstance(values, pd.arrays.SparseArray) and (
            pd.isna(values.fill_value) or not values.fill_value
        ):
            values, rows = values.sp_values, values.sp_index.indices
        elif isinstance(values, pd.arrays.NumpyExtensionArray):
            values = np.asarray(values)
        if not isinstance(values, np.ndarray) or values.dtype.kind not in "biuf":
            return super().nonzero(position, declared)
        nonzero = np.flatnonzero(values)
        return nonzero if rows is None else rows[nonzero], values[nonzero]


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
