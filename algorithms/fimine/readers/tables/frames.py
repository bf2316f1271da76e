"""Transactions from a pandas frame, in each layout."""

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


def from_frame(frame: Any, reading: ReadOptions) -> Transactions:
    labels = frame.columns.tolist()
    if reading.layout is None and reading.item_column:
        raise OptionsNeeded("say which layout this is", layout_choices())
    if reading.layout == "long" and any(frame.index.names) and set(reading.named) - set(labels):
        return from_frame(frame.reset_index(), reading)
    ids, held = reading.choose(labels)
    if reading.layout in (None, "onehot"):
        items = frame.iloc[:, held] if reading.named else frame
        return from_onehot_frame(items, declared=reading.layout is not None)
    columns = [_column(frame, place) for place in held]
    if reading.layout == "basket":
        return from_columns(columns, len(frame))
    if reading.layout == "table":
        return from_table([labels[place] for place in held], columns, len(frame))
    data, n_left_out = from_long([_column(frame, place) for place in ids], columns[0])
    if n_left_out:
        logger.warning("rows left out for an empty id or item: %d", n_left_out)
    return data


def _column(frame: Any, place: int) -> Column:
    try:
        codes, distinct = pd.factorize(frame.iloc[:, place])
    except TypeError:
        raise InputError(
            f"the column {frame.columns[place]!r} holds lists; pass that column, not the frame"
        ) from None
    if distinct.dtype.kind == "f" and (codes < 0).any():
        numbers = np.asarray(distinct, np.float64)
        if (np.abs(numbers) < 2**53).all() and (numbers % 1 == 0).all():
            distinct = numbers.astype(np.int64)  # pandas made floats of them, to hold the gaps
    column = Column(codes, distinct.tolist())
    if distinct.dtype.kind in "biuf":
        return column
    return column.renamed(
        None if isinstance(v, str) and not v.strip() else v for v in column.values
    )
