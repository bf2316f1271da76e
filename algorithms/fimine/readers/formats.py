"""The table of input formats. It drives their recognition, `--input-format`, the help and the docs.

A reader runs only on a file that is recognised as its format, or whose format the user names.
"""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from fimine.errors import InputError, unknown
from fimine.files import strip_compression

TRANSACTIONS, GRAPHS, SEQUENCES = "transactions", "graphs", "sequences"
DIMACS_START = rb"(?:\s|[c#%][^\r\n]*+)*+p[ \t]+\w+[ \t]+(\d{1,99})[ \t]+(\d{1,99})(?!\S)"
MATRIX_MARKET_BANNER = rb"(?i)\s*%+[ \t]*MatrixMarket([^\r\n]*)"
# An object, or an array that starts with a string, an array or an object, or that has only numbers.
_JSON_START = rb'\s*(?:\{\s*"[^"]*"\s*:|\[\s*(?:["\[{]|(?:-?\d+\s*,\s*)*+-?\d*\s*\][ \t]*[\r\n]))'


class Format(NamedTuple):
    name: str  # as `--input-format` takes it
    holds: str  # `TRANSACTIONS`, `GRAPHS` or `SEQUENCES`
    description: str
    reader: str  # "module:function" below `fimine.readers`, which is imported when it is needed
    suffixes: tuple[str, ...] = ()
    signature: bytes | None = None  # a regular expression that the start of such a file matches
    extra: str | None = None  # the extra of this package that installs the format's library

    def load(self) -> Callable[..., Any]:
        """Import the format's reader."""
        module, function = self.reader.split(":")
        return getattr(import_module(f"fimine.readers.{module}"), function)


FORMATS: tuple[Format, ...] = (
    # Formats of transactions.
    Format(
        "fimi",
        TRANSACTIONS,
        "a transaction on each line, with spaces between its items",
        "tables.text_files:read_text",
    ),
    Format(
        "csv",
        TRANSACTIONS,
        "a table with commas, semicolons, tabs or bars between its fields",
        "tables.text_files:read_text",
        (".csv", ".tsv"),
    ),
    Format(
        "orange",
        TRANSACTIONS,
        "Orange's baskets, in which `tea=2` is an item with its quantity",
        "tables.text_files:read_orange",
        (".basket", ".bsk"),
    ),
    Format(
        "spmf",
        TRANSACTIONS,
        "SPMF's transactions, whose `@ITEM` lines name the items",
        "tables.spmf:read_spmf",
        (".spmf",),
        rb"(?:\s*+[#%@][^\r\n]*+)*?\s*@(?:CONVERTED_FROM|ITEM=|FILETYPE=)",
    ),
    Format(
        "arff",
        TRANSACTIONS,
        "Weka's ARFF, dense or sparse",
        "tables.arff_files:read_arff",
        (".arff",),
        rb"(?i)(?:\s*+%[^\r\n]*+)*+\s*@relation\s",
    ),
    Format(
        "json",
        TRANSACTIONS,
        "a JSON document of baskets or of a table",
        "tables.json_files:read_json",
        (".json",),
        _JSON_START,
    ),
    Format(
        "jsonl",
        TRANSACTIONS,
        "JSON Lines, with a basket or a record on each line",
        "tables.json_files:read_json",
        (".jsonl", ".ndjson"),
        _JSON_START,
    ),
    Format(
        "parquet",
        TRANSACTIONS,
        "a Parquet table",
        "tables.narwhals_frames:read_parquet",
        (".parquet", ".pq"),
        rb"PAR1\x15",
        "parquet",
    ),
    Format(
        "excel",
        TRANSACTIONS,
        "a sheet of an Excel or OpenDocument workbook",
        "tables.excel:read_excel",
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        rb"PK\x03\x04|\xd0\xcf\x11\xe0",
        "excel",
    ),
    # Formats of graphs. The first three have no signature, and are told apart by their rows.
    Format(
        "edges",
        GRAPHS,
        "the two ends of an edge on each line",
        "graphs.text:read_text",
        (".edges",),
    ),
    Format(
        "adjacency-list",
        GRAPHS,
        "a vertex and its neighbours on each line",
        "graphs.delimited:read_adjacency_list",
        (".adjlist",),
    ),
    Format(
        "adjacency-matrix",
        GRAPHS,
        "a table of numbers in which all but 0 are edges",
        "graphs.delimited:read_adjacency_matrix",
    ),
    Format(
        "dimacs",
        GRAPHS,
        "DIMACS text",
        "graphs.dimacs:read_dimacs",
        (".clq", ".col", ".dimacs"),
        DIMACS_START,
    ),
    Format(
        "dimacs-binary",
        GRAPHS,
        "the binary form of DIMACS",
        "graphs.dimacs:read_binary_dimacs",
        signature=rb"\d{1,9}\n" + DIMACS_START,
    ),
    Format("metis", GRAPHS, "METIS", "graphs.metis:read_metis", (".graph", ".metis")),
    Format(
        "mtx",
        GRAPHS,
        "Matrix Market",
        "graphs.matrix_market:read_matrix_market",
        (".mtx",),
        MATRIX_MARKET_BANNER,
    ),
    Format(
        "pajek",
        GRAPHS,
        "Pajek",
        "graphs.through_igraph:read_pajek",
        signature=rb"(?i)(\s|%[^\r\n]*+)*+\*(network|vertices)\s",
        extra="graphs",
    ),
    Format(
        "gml",
        GRAPHS,
        "GML",
        "graphs.through_igraph:read_gml",
        (".gml",),
        rb'(\s|#[^\r\n]*+|[a-zA-Z]++\s++("[^"]*+"|[\d.]++))*+graph\s*\[',
        "graphs",
    ),
    Format(
        "graphml",
        GRAPHS,
        "GraphML",
        "graphs.through_igraph:read_graphml",
        (".graphml",),
        rb"(?s)(\s|<!--.*?-->|<[?!][^>]*+>)*+<graphml\b",
        "graphs",
    ),
    Format(
        "parquet",
        GRAPHS,
        "a Parquet table of edges",
        "graphs.frames:read_parquet",
        (".parquet",),
        rb"PAR1\x15",
        "parquet",
    ),
)
# Formats of sequences. A table is read as transactions first, each of which is an event.
FORMATS += (
    Format(
        "tokens",
        SEQUENCES,
        "a sequence on each line, in which each token is an event",
        "sequences.lines:read_text",
    ),
    Format(
        "spmf",
        SEQUENCES,
        "SPMF's sequences, in which -1 ends an event and -2 a sequence",
        "sequences.lines:read_text",
    ),
    *(
        format._replace(holds=SEQUENCES, description=description)
        for name, description in (
            ("csv", "a table with commas, semicolons, tabs or bars between its fields"),
            ("json", "a JSON document of a table"),
            ("jsonl", "JSON Lines, with a record on each line"),
            ("parquet", "a Parquet table"),
            ("excel", "a sheet of an Excel or OpenDocument workbook"),
        )
        for format in FORMATS
        if (format.holds, format.name) == (TRANSACTIONS, name)
    ),
)


def formats_of(holds: str) -> dict[str, Format]:
    """The formats of one type of data, by name."""
    return {format.name: format for format in FORMATS if format.holds == holds}


def named_format(holds: str, name: str) -> Format:
    """The format that a user has named."""
    formats = formats_of(holds)
    if name not in formats:
        raise InputError(unknown("format", name, formats))
    return formats[name]


def recognise(holds: str, start: bytes, file_name: str) -> Format | None:
    """Return the format that a file's `start` shows, or else its name, or None if neither does."""
    formats = formats_of(holds).values()
    name = strip_compression(file_name).lower()
    by_name = [format for format in formats if name.endswith(format.suffixes)]
    for format in (*by_name, *formats) if start else ():
        if format.signature and re.match(format.signature, start):
            return format
    return by_name[0] if by_name else None


def describe_formats(holds: str) -> str:
    """The formats in a sentence, for the help of `--input-format`."""
    return "; ".join(f"{name}: {format.description}" for name, format in formats_of(holds).items())
