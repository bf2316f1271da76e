"""The table of input formats. It drives their recognition, `--input-format`, the help and the docs.

A reader runs only on a file that is recognised as its format, or whose format the user names.
"""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from fimine.errors import InputError, unknown
from fimine.files import strip_compression

TRANSACTIONS, GRAPHS = "transactions", "graphs"
DIMACS_START = rb"(?:\s|[c#%][^\r\n]*+)*+p[ \t]+\w+[ \t]+(\d{1,99})[ \t]+(\d{1,99})(?!\S)"
MATRIX_MARKET_BANNER = rb"(?i)\s*%+[ \t]*MatrixMarket([^\r\n]*)"


class Format(NamedTuple):
    name: str  # as `--input-format` takes it
    holds: str  # `TRANSACTIONS` or `GRAPHS`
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
        "a transaction on each line, with spaces or tabs between its items",
        "text.fimi:read_fimi",
    ),
    # Formats of graphs. The first three have no signature, and are told apart by their rows.
    Format("edges", GRAPHS, "the two ends of an edge on each line", "graphs.text:read_text"),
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


def formats_of(holds: str) -> dict[str, Format]:
    """The formats of transactions or of graphs, by name."""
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
    for format in formats:
        if format.signature and re.match(format.signature, start):
            return format
    name = strip_compression(file_name).lower()
    return next((format for format in formats if name.endswith(format.suffixes)), None)


def describe_formats(holds: str) -> str:
    """The formats in a sentence, for the help of `--input-format`."""
    return "; ".join(f"{name}: {format.description}" for name, format in formats_of(holds).items())
