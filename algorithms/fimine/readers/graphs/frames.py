"""Reading graphs from tables in memory: pandas, polars and Arrow, through narwhals."""

from collections.abc import Hashable, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from fimine.data.names import Names
from fimine.errors import InputError, import_extra
from fimine.readers.graphs.columns import (
    refuse_likelier_ends,
    refuse_unlikely_ends,
    titled_ends,
    usual_ends,
)
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.listed import array_pairs, listed_pairs, missing_name
from fimine.readers.graphs.matrices import find_margins, is_matrix, is_nonzero, matrix_pairs
from fimine.readers.graphs.options import GraphOptions
from fimine.readers.graphs.pairs import Pairs
from fimine.readers.tables.elements import without_missing
from fimine.readers.tables.narwhals_frames import as_frame
from fimine.readers.text.grid import EMPTY, Column
from fimine.readers.text.headers import locate
from fimine.readers.text.streams import open_bytes

_HEAD_ROWS = 100
_PANDAS_INDEX = "__index_level_0__"  # the column in which pandas stores an index without a name


def read_parquet(file: GraphFile) -> Pairs:
    pa = import_extra("pyarrow", "parquet", "reading Parquet")
    pq = import_extra("pyarrow.parquet", "parquet", "reading Parquet")
    with open_bytes(file.source) as stream:
        try:
            content = pa.BufferReader(stream.read())
            # Parquet stores each distinct string once, so keeping that form saves hashing them all.
            table = pq.ParquetFile(content, read_dictionary=pq.read_schema(content).names).read()
        except pa.ArrowException as error:
            raise InputError(f"this is not a valid Parquet file: {error}") from None
    if _PANDAS_INDEX in table.column_names:
        table = table.to_pandas()
    pairs = frame_pairs(table, file.options._replace(input_format=None), file.has_sides)
    assert pairs is not None
    return pairs


def frame_pairs(source: Any, options: GraphOptions, has_sides: bool) -> Pairs | None:
    """Read a table of edges or an adjacency matrix. Return None if `source` is no table."""
    labels: Sequence[Hashable] = ()
    if nw.dependencies.is_pandas_dataframe(source):
        if _has_row_names(source) and source.shape[1] > 2:
            source = source.reset_index(names="", allow_duplicates=True)
        # narwhals needs the labels to be distinct strings.
        labels = [*source.columns]
        source = source.set_axis([*map(str, range(len(labels)))], axis=1)
    if (pa := nw.dependencies.get_pyarrow()) and isinstance(source, pa.RecordBatch):
        source = pa.table(source)
    frame = nw.from_native(source, pass_through=True)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    if not isinstance(frame, nw.DataFrame):
        return None
    labels = labels or frame.columns
    if len(labels) < 2:
        raise InputError(f"a table of edges needs two columns, but this one has {len(labels)}")
    rows = [[*map(str, row)] for row in frame.head(_HEAD_ROWS).rows()] if len(labels) > 2 else []
    table = [[*map(str, labels)], *rows]
    may_be_matrix = not (options.input_format or options.columns or titled_ends(labels))
    if options.input_format == "adjacency-matrix" or (
        may_be_matrix and rows and is_matrix(table, len(frame) + 1, header=True)
    ):
        return _matrix_pairs(frame, labels, find_margins(table, len(frame) + 1, True)[1])
    first = int(labels[0] == "" and len(labels) > 2)  # the column after the names of the rows
    labels, rows = labels[first:], [row[first:] for row in rows]
    if not (options.columns or options.input_format):
        refuse_likelier_ends(labels, rows, has_sides)
        # In memory 7 and 7.0 are one vertex, just as they are harmless on two sides.
        refuse_unlikely_ends(rows, usual_ends(labels, rows), has_sides=True)
    ends = [locate(name, labels) for name in options.columns] or usual_ends(labels, rows)
    return _edge_pairs(*(frame[:, first + end] for end in ends))


def _has_row_names(frame: Any) -> bool:
    """Whether the index of a pandas frame names its rows, as that of a matrix does."""
    index = frame.index
    if index.nlevels > 1:
        return False
    return index.dtype.kind not in "iu" or (index.is_unique and {*index[:1000]} <= {*frame.columns})


def _matrix_pairs(frame: Any, labels: Sequence[Hashable], has_row_names: bool) -> Pairs:
    entries = frame[:, int(has_row_names) :].to_numpy()
    row_names = frame[:, 0].to_list() if has_row_names else []
    column_names = [*labels[has_row_names:]]
    if {*map(str, row_names)} == {*column_names}:  # Labels are text even where names are numbers.
        by_text = {str(name): name for name in row_names}
        column_names = [by_text[str(label)] for label in column_names]
    return matrix_pairs(is_nonzero(entries), row_names, column_names)


def _edge_pairs(one: Any, other: Any) -> Pairs:
    if one.null_count() or other.null_count():
        raise missing_name(int((one.is_null() | other.is_null()).to_numpy().argmax()))
    if one.dtype.is_integer() and one.dtype == other.dtype:
        return array_pairs(np.column_stack([one.to_numpy(), other.to_numpy()]))
    if (column := _encode_strings(one, other)) is not None:
        ids, names = column
        ends = np.ascontiguousarray(ids.reshape(2, -1).T, np.int32)
        if (ends == EMPTY).any():
            raise missing_name(int(np.argmax(ends == EMPTY)) // 2)
        return Pairs(ends, Names(names))
    return listed_pairs(zip(one.to_list(), other.to_list(), strict=True))


def _encode_strings(one: Any, other: Any) -> Column | None:
    """Encode two columns of strings, one after the other. Return None for any other columns."""
    if one.implementation.is_pyarrow():
        pa = nw.dependencies.get_pyarrow()
        chunks = one.to_native().chunks + other.to_native().chunks
        if {chunk.type for chunk in chunks} == {pa.dictionary(pa.int32(), pa.string())}:
            encoded = pa.concat_arrays(chunks)  # This merges their dictionaries.
            column = Column(encoded.indices.to_numpy(), encoded.dictionary.to_pylist())
            return without_missing(column.take(slice(None)))  # A dictionary may have unused names.
    if not one.dtype == other.dtype == nw.String or one.implementation.is_pandas():
        return None
    both = nw.concat([one.alias("end").to_frame(), other.alias("end").to_frame()])["end"]
    table = as_frame(both.to_native())
    assert table is not None
    return table.column(0)
