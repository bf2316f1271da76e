"""Results as a pandas frame."""

import gc
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fimine.sinks.batches import Batch, split_sides
from fimine.sinks.ordering import NameOrder
from fimine.sinks.shape import ResultShape
from fimine.sinks.tuples import to_frozensets, to_tuples, with_events_as_names


def make_frame(
    batches: Iterator[Batch], by_name: NameOrder, shape: ResultShape, n_rows: int
) -> pd.DataFrame:
    """A column of frozensets for each side, with the support and the size where `shape` has them.

    For itemsets these are mlxtend's columns, and `count`. Sequences are tuples of tuples.
    """
    acyclic = not any(map(gc.is_tracked, by_name.names))
    parts = []
    numbers: list[NDArray[Any]] = [np.empty(0, np.int64)]  # the supports, or else the lengths
    for batch in batches:
        numbers.append(batch.supports if shape.has_support else np.diff(batch.ends, prepend=0))
        if shape.has_events:
            bare = batch._replace(supports=np.zeros_like(batch.supports))
            parts.append(to_tuples(*with_events_as_names(bare, by_name.names)))
            continue
        sides = batch if by_name.divider is None else split_sides(batch, by_name.divider)
        parts.append(to_frozensets(sides, by_name.names, acyclic))
    counts, n_sides = np.concatenate(numbers), len(shape.sides)
    sets = np.fromiter(chain(*parts), object, n_sides * len(counts))
    columns = {
        title: pd.Series(sets[side::n_sides], dtype=object, copy=False)
        for side, title in enumerate(shape.sides)
    }
    if shape.has_support:
        columns = {"support": counts / n_rows, **columns, "count": counts}
    if shape.has_size_column:
        columns["size"] = counts - shape.n_dividers
    return pd.DataFrame(columns, copy=False)
