"""Reading transactions from a pandas data frame, in any of the layouts."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from fimine.data.transactions import Transactions
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.layouts import Column, from_columns, from_long, from_table
from fimine.readers.tables.matrices import from_onehot_frame
from fimine.readers.tables.options import ReadOptions, layout_choices

logger = logging.getLogger("fimine")


def as_frame(data: Any) -> Any:
    if isinstance(data, pd.DataFrame):
        return data
    try:
        return pd.DataFrame(data, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot read a table from this {type(data).__name__}: {error}") from None


def from_frame(frame: Any, options: ReadOptions) -> Transactions:
    labels = frame.columns.tolist()
    if options.layout is None and options.item_column:
        raise OptionsNeeded(
            "an item column is named, so say which layout the data has", layout_choices()
        )
    if options.layout == "long" and any(frame.index.names) and set(options.named) - set(labels):
        return from_frame(frame.reset_index(), options)
    ids, item_columns = options.choose(labels)
    if options.layout in (None, "onehot"):
        items = frame.iloc[:, item_columns] if options.named else frame
        return from_onehot_frame(items, declared=options.layout is not None)
    columns = [_column(frame, position) for position in item_columns]
    if options.layout == "basket":
        return from_columns(columns, len(frame))
    if options.layout == "table":
        return from_table([labels[position] for position in item_columns], columns, len(frame))
    data, n_left_out = from_long([_column(frame, position) for position in ids], columns[0])
    if n_left_out:
        logger.warning(
            "left out %d of the data frame's rows, in which the id or the item is empty", n_left_out
        )
    return data


def _column(frame: Any, position: int) -> Column:
    """Encode one column of a frame. Missing values and blank strings become empty."""
    try:
        codes, distinct = pd.factorize(frame.iloc[:, position])
    except TypeError:
        raise InputError(
            f"the column {frame.columns[position]!r} holds lists; "
            "if each list is a transaction, pass that column instead of the data frame"
        ) from None
    if distinct.dtype.kind == "f" and (codes < 0).any():
        numbers = np.asarray(distinct, np.float64)
        if (np.abs(numbers) < 2**53).all() and (numbers % 1 == 0).all():
            # These are integers that pandas converted to floats to hold the missing values.
            distinct = numbers.astype(np.int64)
    column = Column(codes, distinct.tolist())
    if distinct.dtype.kind in "biuf":
        return column
    return column.renamed(
        None if isinstance(v, str) and not v.strip() else v for v in column.values
    )
