"""Reading transactions from Python objects."""

import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from contextlib import suppress
from itertools import chain, islice, zip_longest
from operator import itemgetter
from typing import Any

import numpy as np

from fimine.errors import InputError
from fimine.readers.tables.elements import encode_rows, from_elements
from fimine.readers.tables.frames import ColumnsFrame, Frame, Reading
from fimine.readers.tables.layouts import from_frame
from fimine.readers.tables.options import TEXT_OPTIONS, ReadOptions

_COLLECTIONS = (Sequence, Set, Mapping, MappingView, Iterator)


def _is_instance(data: Any, module: str, *class_names: str) -> bool:
    """Like `isinstance`, but does not import a library that the caller has not imported."""
    return module in sys.modules and any(
        isinstance(data, getattr(sys.modules[module], name)) for name in class_names
    )


def from_object(data: Any, options: ReadOptions, n_threads: int) -> Reading:
    """Read a frame, a matrix, or a collection of rows. Any other type is refused."""
    options.refuse(["input_format", "sheet", *TEXT_OPTIONS], "data that is in memory")
    if _is_instance(data, "scipy.sparse", "spmatrix", "sparray"):
        from fimine.readers.tables.onehot import from_sparse

        return Reading(from_sparse(data, options), (data.shape[0], "row"))
    is_array = isinstance(data, np.ndarray)
    is_matrix = is_array and (
        bool(data.dtype.names) or (data.ndim == 2 and data.dtype.kind in "biuf")
    )
    if is_matrix or _is_instance(data, "pandas", "DataFrame") or (is_array and _is_table(options)):
        from fimine.readers.tables.pandas_frames import PandasFrame

        reading = from_frame(PandasFrame(data, options), options, n_threads)
        if not (is_array or reading.data.read_ids):
            reading.data.read_ids = data.index.tolist
        return reading
    if _is_instance(data, "pandas", "Series"):
        if _is_table(options):
            return from_object(data.reset_index(), options, n_threads)
        rows = zip(data.tolist(), data.isna().tolist(), strict=True)
        reading = from_collection([() if gap else row for row, gap in rows], options, n_threads)
        reading.data.read_ids = data.index.tolist
        return reading
    if is_array and data.ndim:
        return from_collection(data.tolist(), options, n_threads)
    if isinstance(data, _COLLECTIONS) and not isinstance(data, bytes | bytearray):
        return from_collection(data, options, n_threads)
    from fimine.readers.tables.narwhals_frames import as_frame

    if frame := as_frame(data):
        return from_frame(frame, options, n_threads)
    raise InputError(
        f"cannot read transactions from an object of type {type(data).__name__}; pass a path, a "
        "data frame, a matrix, or a list or an iterator of rows, such as iter(data)"
    )


def _is_table(options: ReadOptions) -> bool:
    return bool(options.named) or options.layout not in (None, "basket")


def from_collection(data: Any, options: ReadOptions, n_threads: int) -> Reading:
    """Read baskets or records in a list or an iterator, or a mapping of baskets or of columns."""
    is_mapping = isinstance(data, Mapping)
    if is_mapping and _is_table(options):
        return from_frame(_frame_of_columns(data), options, n_threads)
    rest = iter(data.values() if is_mapping else data)
    first = list(islice(rest, 1))
    rows = chain(first, rest)
    if first and isinstance(first[0], Mapping):
        records = list(rows)
        if not all(issubclass(row_type, Mapping) for row_type in {*map(type, records)}):
            raise InputError("some rows are records and others are not; make them all alike")
        if _is_table(options) or not _are_quantities(records):
            return from_frame(_frame_of_records(records), options, n_threads)
        rows = chain([key for key in record if record[key]] for record in records)
    elif options.item_separator:
        fields = [row if isinstance(row, str) or not row else tuple(row) for row in rows]
        if not _is_table(options):
            return from_frame(ColumnsFrame([0], [fields]), options, n_threads)
        rows = chain(fields)
    if _is_table(options):
        return from_frame(_frame_of_rows(rows), options, n_threads)
    elements, n_rows = encode_rows(rows)
    transactions = from_elements(*elements, n_rows, n_threads)
    transactions.read_ids = list(data).copy if is_mapping else None
    return Reading(transactions, (n_rows, "row"))


def _are_quantities(records: list[Any]) -> bool:
    """Whether each mapping gives the quantities of its own items, as a `Counter` does."""
    keys = records[0].keys()
    return any(record.keys() != keys for record in records) and all(
        isinstance(value, int | float) and value >= 0
        for record in records
        for value in record.values()
    )


def _frame_of_records(records: list[Any]) -> Frame:
    labels = list(records[0])
    if len({*map(len, records)}) == 1:
        with suppress(KeyError):  # Usually all records have the same keys.
            return ColumnsFrame(labels, [list(map(itemgetter(key), records)) for key in labels])
    labels = list(dict.fromkeys(chain.from_iterable(records)))
    return ColumnsFrame(labels, [[record.get(label) for record in records] for label in labels])


def _frame_of_rows(rows: Iterator[Any]) -> Frame:
    listed = list(rows)
    if not all(
        isinstance(row, Sequence | np.ndarray) and not isinstance(row, str) for row in listed
    ):
        raise InputError("each row of a table must be a list or a tuple of its fields")
    columns = list(zip_longest(*listed))
    return ColumnsFrame(getattr(listed and listed[0], "_fields", range(len(columns))), columns)


def _frame_of_columns(columns: Mapping[Any, Any]) -> Frame:
    lengths = {len(c) if hasattr(c, "__len__") else None for c in columns.values()}
    if len(lengths) > 1 or None in lengths:
        raise InputError("the columns of a table must be lists of equal length")
    return ColumnsFrame(list(columns), [list(column) for column in columns.values()])
