"""Telling the formats of graph files apart."""

import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from fimine.errors import InputError, unknown
from fimine.files import strip_compression
from fimine.readers.graphs import dimacs, edge_list, matrix_market, metis
from fimine.readers.graphs.pairs import Pairs
from fimine.readers.text.splitting import parts_of
from fimine.readers.text.streams import PADDING, Pieces, open_bytes, pieces

_WITH_HEADERS = {
    "dimacs": dimacs.read_dimacs,
    "dimacs-binary": dimacs.read_binary_dimacs,
    "metis": metis.read_metis,
    "mtx": matrix_market.read_matrix_market,
}
FORMATS = ("edges", *_WITH_HEADERS)
_SIGNATURES = {
    "mtx": matrix_market.BANNER,
    "dimacs": dimacs.TEXT_START,
    "dimacs-binary": dimacs.BINARY_START,
}
_SUFFIXES = {".clq": "dimacs", ".col": "dimacs", ".dimacs": "dimacs", ".mtx": "mtx"}
_SUFFIXES |= {".graph": "metis", ".metis": "metis"}


def read_pairs(
    path: str | os.PathLike[str], format: str | None = None, n_threads: int = 1
) -> Pairs:
    """Read a file in `format`, or else in the one that its start or its name shows."""
    if format is not None and format not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    with open_bytes(path) as stream:
        rest = pieces(stream)
        start = _read_start(rest)
        first = np.frombuffer(bytearray(start + bytes(PADDING)), np.uint8), len(start)
        format = format or _recognise(start, Path(path))
        if format is None and _may_be_metis(start) and path != "-" and Path(path).is_file():
            with suppress(InputError):  # a body that agrees with its header leaves no doubt
                return read_pairs(path, "metis")
        whole = chain([first], rest)
        if format in _WITH_HEADERS:
            return _WITH_HEADERS[format](whole)
        return edge_list.read_edge_list(start, parts_of(stream, n_threads, whole))


def _read_start(pieces: Pieces) -> bytes:
    """The pieces up to the first that has more than comments.

    A last line without an end is a piece of its own, so two are read at least.
    """
    read = []
    for text, length in pieces:
        read.append(text[:length].tobytes())
        if len(read) > 1 and any(edge_list.first_lines(piece, 1) for piece in read[-2:]):
            break
    return b"".join(read)


def _recognise(start: bytes, path: Path) -> str | None:
    for format, signature in _SIGNATURES.items():
        if signature.match(start):
            return format
    return _SUFFIXES.get(Path(strip_compression(path.name)).suffix)


def _may_be_metis(start: bytes) -> bool:
    """An edge list's lines have one length, or two if a weight is optional."""
    lengths = {len(line.split()) for line in edge_list.first_lines(start, 30)}
    return len(lengths) > 1 and lengths != {2, 3}
