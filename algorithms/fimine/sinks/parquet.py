"""Results as a Parquet file, in which each side of a result is a list of names."""

import io
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError, import_extra
from fimine.files import write_all
from fimine.sinks.batches import Batch, Measure, split_events, split_sides
from fimine.sinks.ordering import NameOrder
from fimine.sinks.shape import ResultShape

pa = import_extra("pyarrow", "parquet", "writing Parquet")
pq = import_extra("pyarrow.parquet", "parquet", "writing Parquet")

_ROW_GROUP_BYTES = 1 << 24  # Results wait in memory until they have this size, uncompressed.


def _to_arrow(names: NDArray[np.object_]) -> Any:
    """Names as 64-bit integers if all of them are such integers, and else as their text."""
    are_integers = len(names) and all(
        isinstance(name, int | np.integer) and not isinstance(name, bool) and abs(int(name)) < 2**63
        for name in names
    )
    if are_integers:
        return pa.array(names.astype(np.int64))
    return pa.array([str(name).encode(errors="backslashreplace") for name in names], pa.string())


class ParquetWriter:
    """A `BatchWriter` that writes one row group at a time, with the columns that CSV has."""

    def __init__(
        self,
        stream: IO[bytes],
        by_name: NameOrder,
        shape: ResultShape,
        n_rows: int,
        measure: Measure,
    ) -> None:
        if not hasattr(stream, "isatty") or stream.isatty():
            raise InputError("Parquet is not text; write it to a file, a pipe or a binary stream")
        self._stream, self._shape, self._n_rows = stream, shape, n_rows
        self._divider, self._measure = by_name.divider, measure
        self._sides = [
            (ids.start, _to_arrow(by_name.names[ids.start : ids.stop]))
            for ids in by_name.side_ranges
        ]
        self._waiting: list[Any] = []
        self._waiting_bytes = 0
        # pyarrow ends a file properly even when it is abandoned. Since it writes only to this
        # buffer, the output of a search that failed cannot pass for a complete file.
        self._buffer = io.BytesIO()
        nothing = Batch(*np.empty((3, 0), np.int32))
        self._file = pq.ParquetWriter(self._buffer, self.encode(nothing).schema)

    def encode(self, batch: Batch) -> Any:
        columns = dict(zip(self._shape.sides, self._lists(batch), strict=True))
        if self._shape.has_support:
            columns["count"] = batch.supports.astype(np.int64)
            columns["support"] = batch.supports / self._n_rows
        if self._shape.has_size_column:
            columns["size"] = np.diff(batch.ends, prepend=0) - self._shape.n_dividers
        measures = self._shape.measures
        return pa.table(columns | dict(zip(measures, self._measure(batch, measures), strict=True)))

    def _lists(self, batch: Batch) -> list[Any]:
        """A column of lists for each side. A sequence is a list of such lists."""
        if self._shape.has_events:
            column = self._sides[0][1].take(batch.items)
            for level in split_events(batch):
                column = pa.ListArray.from_arrays(np.append(np.int32(0), level.ends), column)
            return [column]
        sets = batch if self._divider is None else split_sides(batch, self._divider)
        lengths, columns = np.diff(sets.ends, prepend=0), []
        for side, (first, names) in enumerate(self._sides):
            ids = sets.items
            if self._divider is not None:
                ids = ids[(ids > self._divider) == bool(side)] - first
            offsets = np.append(0, np.cumsum(lengths[side :: len(self._sides)])).astype(np.int32)
            columns.append(pa.ListArray.from_arrays(offsets, names.take(ids)))
        return columns

    def write(self, encoded: Any) -> None:
        self._waiting.append(encoded)
        self._waiting_bytes += encoded.nbytes
        if self._waiting_bytes >= _ROW_GROUP_BYTES:
            self._write_row_group()

    def finish(self) -> None:
        if self._waiting:
            self._write_row_group()
        self._file.close()
        self._empty_buffer()

    def _write_row_group(self) -> None:
        self._file.write_table(pa.concat_tables(self._waiting))
        self._waiting, self._waiting_bytes = [], 0
        self._empty_buffer()

    def _empty_buffer(self) -> None:
        write_all(self._stream, self._buffer.getvalue())
        self._buffer.seek(0)
        self._buffer.truncate()
