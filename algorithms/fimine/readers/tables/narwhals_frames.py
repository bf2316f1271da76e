"""The tables of polars, Arrow and the other libraries that narwhals knows, and Parquet files."""

from functools import cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError, import_extra
from fimine.readers.tables.elements import Elements, without_missing
from fimine.readers.tables.frames import Frame, Reading
from fimine.readers.tables.layouts import from_frame, unused_quantities
from fimine.readers.tables.options import TEXT_OPTIONS, ReadOptions
from fimine.readers.text.decoding import read_bytes
from fimine.readers.text.grid import EMPTY, Column, Integers
from fimine.readers.text.streams import Source


class _NarwhalsFrame(Frame):
    def __init__(self, frame: Any) -> None:
        super().__init__(frame.columns, len(frame))
        self.frame = frame
        self.column, self.lists = cache(self.column), cache(self.lists)  # type: ignore[method-assign]

    def column(self, position: int) -> Column:
        series = self.frame[self.labels[position]]
        if series.dtype.is_nested():
            raise self.not_single_values(position)
        return _encode(series)

    def is_numeric(self, position: int) -> bool:
        dtype = self.frame[self.labels[position]].dtype
        return dtype.is_numeric() or dtype == nw.Boolean

    def lists(self, position: int) -> Elements | None:
        series = self.frame[self.labels[position]]
        if series.dtype not in (nw.List, nw.Array):
            return None
        if series.dtype.inner.is_nested():
            raise self.not_single_values(position)
        if series.implementation.is_pyarrow():  # narwhals cannot explode an Arrow table.
            from pyarrow import compute

            lengths = compute.list_value_length(series.to_native()).fill_null(0).to_numpy()
            flat = nw.from_native(compute.list_flatten(series.to_native()), series_only=True)
        else:
            series = series.cast(nw.List(series.dtype.inner))
            lengths = series.list.len().fill_null(0).to_numpy()
            flat = series.to_frame().filter(series.list.len() > 0).explode(series.name)[series.name]
        return Elements.of_lengths(lengths, _encode(flat))

    def nonzero(self, position: int, declared: bool) -> tuple[Integers, NDArray[Any]]:
        series = self.frame[self.labels[position]]
        if series.null_count() or not (series.dtype.is_integer() or series.dtype == nw.Boolean):
            return super().nonzero(position, declared)
        values = series.to_numpy()
        rows = np.flatnonzero(values)
        return rows, values[rows]


def _encode(series: Any) -> Column:
    if series.dtype in (nw.Categorical, nw.Enum):
        series = series.cast(nw.String)
    if series.null_count() == len(series):
        return Column(np.full(len(series), EMPTY, np.int32), [])
    if series.implementation.is_pyarrow():  # This is one pass instead of two.
        encoded = series.to_native().dictionary_encode().combine_chunks()
        distinct, codes = encoded.dictionary, encoded.indices.fill_null(EMPTY).to_numpy()
        values = distinct.to_pylist()
    else:
        distinct = series.drop_nulls().unique(maintain_order=True)
        values = distinct.to_list()
        numbers = series.replace_strict(values, range(len(values)), return_dtype=nw.Int32)
        codes = numbers.fill_null(EMPTY).to_numpy()
    if series.dtype == nw.Binary:  # Hive and Impala store text without marking it as such.
        values = [value.decode(errors="backslashreplace") for value in values]
    column = Column(codes, values)
    return column if series.dtype.is_integer() else without_missing(column)


def as_frame(data: Any) -> Frame | None:
    """Return a table or a single column of a library that narwhals knows, or else None."""
    if type(data).__module__.startswith("pyarrow") and hasattr(data, "__arrow_c_array__"):
        import pyarrow

        data = pyarrow.table(data if hasattr(data, "schema") else {"items": data})
    frame = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(frame, nw.Series):
        frame = frame.to_frame()
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return _NarwhalsFrame(frame) if isinstance(frame, nw.DataFrame) else None


def read_parquet(source: Source, options: ReadOptions, n_threads: int) -> Reading:
    """Read a Parquet file. Of a table in the layout long, only the needed columns are decoded."""
    options.refuse(["sheet", *TEXT_OPTIONS], "Parquet")
    parquet = import_extra("pyarrow.parquet", "parquet", "reading Parquet")
    import pyarrow

    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(read_bytes(source, True, True)))
        labels, index = _labels_and_index(file.schema_arrow)
        if options.layout != "long" and not options.id_column + options.columns:
            options = options._replace(id_column=tuple(index))
        if options.layout == "long" and options.ids:
            ids, items, quantities = options.choose(labels)
            wanted = {*ids, *items, *(quantities or unused_quantities(labels))}
            options = options._replace(item_column=(labels[items[0]],))
            labels = [labels[position] for position in sorted(wanted)]
        table = file.read(labels, use_threads=n_threads > 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"this is not a complete Parquet file: {error}") from None
    return from_frame(_NarwhalsFrame(nw.from_native(table)), options, n_threads)


def _labels_and_index(schema: Any) -> tuple[list[str], list[str]]:
    """Return the labels of a Parquet file's columns, and of those that were an index in pandas.

    pandas stores the index last, but shows it first. An index without a name is left out.
    """
    names = [name for name in schema.names if not name.startswith("__index_level_")]
    index = [
        name for name in (schema.pandas_metadata or {}).get("index_columns", ()) if name in names
    ]
    return [*index, *(name for name in names if name not in index)], index
