"""Recognising the format of a graph file, and passing the file to that format's reader."""

import logging
import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from fimine.errors import InputError, unknown
from fimine.files import strip_compression
from fimine.readers.graphs import dimacs, edge_list, matrix_market, metis
from fimine.readers.graphs.pairs import Pairs
from fimine.readers.text.splitting import split_into_parts
from fimine.readers.text.streams import PADDING, Chunks, open_bytes, read_chunks

logger = logging.getLogger("fimine")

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
    """Read a graph file in `format`, or else in the format that its start or its name shows."""
    if format is not None and format not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    with open_bytes(path) as stream:
        rest = read_chunks(stream)
        start = _read_start(rest)
        first = np.frombuffer(bytearray(start + bytes(PADDING)), np.uint8), len(start)
        format = format or _recognise(start, Path(path))
        if format is None and _may_be_metis(start) and path != "-" and Path(path).is_file():
            with suppress(InputError):  # A file that agrees with its METIS header is METIS.
                return read_pairs(path, "metis")
        all_chunks = chain([first], rest)
        if format in _WITH_HEADERS:
            pairs = _WITH_HEADERS[format](all_chunks)
        else:
            pairs = edge_list.read_edge_list(start, split_into_parts(stream, n_threads, all_chunks))
    if pairs.notice:
        logger.warning("%s: %s", path, pairs.notice)
    return pairs


def _read_start(chunks: Chunks) -> bytes:
    """Read chunks up to the first that has more than comments, and return their text.

    At least two chunks are read, because a last line without a line end is a chunk of its own.
    """
    read = []
    for text, length in chunks:
        read.append(text[:length].tobytes())
        if len(read) > 1 and any(edge_list.first_lines(chunk, 1) for chunk in read[-2:]):
            break
    return b"".join(read)


def _recognise(start: bytes, path: Path) -> str | None:
    for format, signature in _SIGNATURES.items():
        if signature.match(start):
            return format
    return _SUFFIXES.get(Path(strip_compression(path.name)).suffix)


def _may_be_metis(start: bytes) -> bool:
    """Whether the numbers of tokens on the first lines vary too much for an edge list.

    All lines of an edge list have the same number, or have two and three if the weight is optional.
    """
    lengths = {len(line.split()) for line in edge_list.first_lines(start, 30)}
    return len(lengths) > 1 and lengths != {2, 3}
