"""Reading transactions from Python objects."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.readers.tables.layouts import Column, from_elements
from fimine.readers.tables.options import ReadOptions


def _is_instance(data: Any, module: str, *class_names: str) -> bool:
    """Like `isinstance`, but does not import a library that the caller has not imported."""
    return module in sys.modules and any(
        isinstance(data, getattr(sys.modules[module], name)) for name in class_names
    )


def from_object(data: Any, options: ReadOptions) -> Transactions:
    """Read a frame, a matrix, or an iterable of rows."""
    if options.layout == "fimi" or options.separator or options.encoding or options.header:
        raise InputError(
            "the layout fimi and the options header, separator and encoding are only for files; "
            "leave them out for data that is in memory"
        )
    if _is_instance(data, "scipy.sparse", "spmatrix", "sparray"):
        from fimine.readers.tables.matrices import from_sparse

        return from_sparse(data, options)
    is_frame = _is_instance(data, "pandas", "DataFrame")
    if not is_frame and hasattr(data, "to_pandas") and hasattr(data, "columns"):
        raise InputError(
            f"this {type(data).__name__} is not from pandas; pass the result of its `.to_pandas()`"
        )
    is_matrix = isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf"
    if is_frame or is_matrix or options.named or options.layout not in (None, "basket"):
        from fimine.readers.tables.frames import as_frame, from_frame

        return from_frame(as_frame(data), options)
    if isinstance(data, np.ndarray):
        data = data.tolist()
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(
            f"cannot read transactions from an object of type {type(data).__name__}; "
            "pass a path, an iterable of rows, a data frame or a matrix"
        )
    return from_rows(data.values() if isinstance(data, Mapping) else data)


def from_rows(rows: Iterable[Iterable[Hashable]]) -> Transactions:
    """Read an iterable of iterables of items in one pass. None, NaN and "" are ignored."""
    ids: defaultdict[Hashable, int] = defaultdict(count().__next__)
    offsets, items = [0], list[int]()
    for row in rows:
        if isinstance(row, str | bytes):
            raise InputError(f"row {len(offsets)} is the string {row!r:.60}; split it into items")
        try:
            items += {*map(ids.__getitem__, row)}
        except TypeError as error:
            raise InputError(f"row {len(offsets)} is not a collection of items: {error}") from None
        offsets.append(len(items))
    # A numpy scalar becomes the equal Python value, which prints and serialises better.
    names = [name.item() if isinstance(name, np.number | np.str_) else name for name in ids]
    data = Transactions(offsets, items, names, trusted=True)
    if not any(map(is_padding, names)):
        return data
    elements = Column(data.items, names).renamed(None if is_padding(n) else n for n in names)
    return from_elements(np.repeat(np.arange(data.n_rows), np.diff(offsets)), elements, data.n_rows)


def is_padding(name: Any) -> bool:
    """Whether a value only fills up a short row: None, NaN, pandas' NA and NaT, or ""."""
    if isinstance(name, str):
        return not name
    if type(name) is int:
        return False
    return name is None or name is getattr(sys.modules.get("pandas"), "NA", None) or name != name
