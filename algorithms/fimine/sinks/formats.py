"""The formats that results are written in, and the choice of one by a file's name."""

from pathlib import PurePath
from typing import IO, TYPE_CHECKING, Any, Protocol

from fimine.errors import InputError, unknown
from fimine.files import strip_compression
from fimine.sinks.shape import ResultShape

if TYPE_CHECKING:
    from fimine.sinks.batches import Batch, Measure
    from fimine.sinks.ordering import NameOrder

_SUFFIXES = {
    "fimi": (),  # and every suffix that names no format, such as .txt or .out
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
}
FORMATS = tuple(_SUFFIXES)
# A program that opens a file by one of these suffixes would not understand what we write.
_FOREIGN_SUFFIXES = """
    .xlsx .xlsm .xlsb .xls .ods .numbers .json .xml .yaml .yml .toml .arff
    .arrow .feather .ipc .orc .avro .h5 .hdf .hdf5 .npy .npz .pkl .pickle .mat .rds .rdata .dta .sav
    .db .sql .sqlite .sqlite3 .duckdb .gml .graphml .gexf .dot .mtx
    .html .htm .md .tex .rtf .doc .docx .pdf .png .svg .zip .tar .tgz .7z .rar .zst .lz4 .br
"""


def resolve_format(format: str | None, path: str) -> str:
    """`format`, or else the one that the suffix of `path` names, or else "fimi"."""
    if format is not None:
        if format not in FORMATS:
            raise InputError(unknown("format", format, FORMATS))
        return format
    suffix = PurePath(strip_compression(path)).suffix
    if suffix in _FOREIGN_SUFFIXES.split():
        raise InputError(
            f"{path}: results cannot be written as {suffix}; end the name in .csv or .tsv, which "
            "spreadsheets open, or in .jsonl, .parquet or .txt"
        )
    return next((name for name, suffixes in _SUFFIXES.items() if suffix in suffixes), "fimi")


class BatchWriter(Protocol):
    """Writes batches of results to a stream, in one format."""

    def encode(self, batch: "Batch") -> Any:
        """Convert a batch that `NameOrder.apply` made. Several threads may do so at once."""

    def write(self, encoded: Any) -> None:
        """Write what `encode` returned. Only one thread at a time may do so."""

    def finish(self) -> None:
        """Complete the output, after the last batch."""


def open_batch_writer(
    stream: IO[bytes],
    format: str,
    by_name: "NameOrder",
    shape: ResultShape,
    n_rows: int,
    measure: "Measure",
) -> BatchWriter:
    if format == "parquet":
        from fimine.sinks.parquet import ParquetWriter

        return ParquetWriter(stream, by_name, shape, n_rows, measure)
    from fimine.sinks.formatting import LineWriter

    return LineWriter(stream, format, by_name, shape, n_rows, measure)
