"""Transactions from Python objects."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.readers.tables.layouts import Column, from_cells
from fimine.readers.tables.options import ReadOptions


def _is(data: Any, module: str, *kinds: str) -> bool:
    """`isinstance`, without importing a library that the caller has not."""
    return module in sys.modules and any(
        isinstance(data, getattr(sys.modules[module], kind)) for kind in kinds
    )


def from_object(data: Any, reading: ReadOptions) -> Transactions:
    """Read a frame, a matrix, or an iterable of rows."""
    if reading.layout == "fimi" or reading.separator or reading.encoding or reading.header:
        raise InputError("the layout fimi, a header, a separator and an encoding are for files")
    if _is(data, "scipy.sparse", "spmatrix", "sparray"):
        from fimine.readers.tables.matrices import from_sparse

        return from_sparse(data, reading)
    is_frame = _is(data, "pandas", "DataFrame")
    if not is_frame and hasattr(data, "to_pandas") and hasattr(data, "columns"):
        raise InputError(f"a {type(data).__name__} of this kind is read from `.to_pandas()`")
    is_matrix = isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf"
    if is_frame or is_matrix or reading.named or reading.layout not in (None, "basket"):
        from fimine.readers.tables.frames import as_frame, from_frame

        return from_frame(as_frame(data), reading)
    if isinstance(data, np.ndarray):
        data = data.tolist()
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(f"cannot read transactions from an object of type {type(data).__name__}")
    return from_rows(data.values() if isinstance(data, Mapping) else data)


def from_rows(rows: Iterable[Iterable[Hashable]]) -> Transactions:
    """Read an iterable of iterables of items, once. None, NaN and "" are padding."""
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
    # A numpy scalar is equal to its Python twin, which prints and serialises better.
    names = [name.item() if isinstance(name, np.number | np.str_) else name for name in ids]
    data = Transactions(offsets, items, names, trusted=True)
    if not any(map(is_padding, names)):
        return data
    cells = Column(data.items, names).renamed(None if is_padding(n) else n for n in names)
    return from_cells(np.repeat(np.arange(data.n_rows), np.diff(offsets)), cells, data.n_rows)


def is_padding(name: Any) -> bool:
    if isinstance(name, str):
        return not name
    if type(name) is int:
        return False
    return name is None or name is getattr(sys.modules.get("pandas"), "NA", None) or name != name
