"""DIMACS files: `c` comments, the header `p edge VERTICES EDGES`, and a line `e U V` an edge.

Also read: any other word for `edge`, arcs as `a U V`, PACE's bare `U V`, and the binary form.
"""

import logging
import re

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.readers.graphs.numbers import Header, split_header
from fimine.readers.graphs.pairs import Numerals, Pairs, join
from fimine.readers.text.streams import Pieces

logger = logging.getLogger("fimine")

_HEADER = rb"[ \t]*p[ \t]+\w+[ \t]+(\d{1,99})[ \t]+(\d{1,99})\s"
TEXT_START = re.compile(rb"(?:\s|[c#%][^\r\n]*+)*+" + _HEADER)
BINARY_START = re.compile(rb"(\d{1,9})\n" + TEXT_START.pattern)

_COMMENTS = b"c#%"
_DESCRIPTIONS = b"nvdx"  # of vertices' weights and places, and of the generator


def read_dimacs(pieces: Pieces) -> Pairs:
    header, body = split_header(pieces, _COMMENTS)
    n_vertices, n_edges = header.integers(slice(2, 4), 2, "p edge VERTICES EDGES")
    names = Numerals.declared(n_vertices)
    blocks, directed, last_line = [], False, header.number
    for lines in body:
        last_line += len(lines)
        lines = lines.without(_COMMENTS + _DESCRIPTIONS)
        tagged = lines.begin_with(b"ea")
        lines.require(tagged | (lines.values[lines.starts] >= 0), "expected an edge, `e U V`")
        directed |= bool(lines[:1].begin_with(b"a").any())
        blocks.append(lines.pairs(tagged.view(np.int8), (n_vertices, n_vertices)))
    ends = join(blocks)
    if len(ends) != n_edges:
        _excuse_miscount(ends, n_vertices, n_edges, header, last_line)
    return Pairs(ends, names, directed)


def _excuse_miscount(
    ends: NDArray[np.int32], n_vertices: int, n_edges: int, header: Header, last_line: int
) -> None:
    """Collections differ on whether the header, or the body, has each edge once or twice."""
    if len(ends) > n_edges and len(np.unique(np.sort(ends, axis=1).view(np.int64))) == n_edges:
        return
    if 2 * len(ends) != n_edges or len(np.unique(ends)) < n_vertices:
        raise header.miscount(n_edges, len(ends), "edges", last_line)
    logger.warning(
        "the header declares %d edges and the file has %d: taking it to count each edge twice",
        n_edges,
        len(ends),
    )


def read_binary_dimacs(pieces: Pieces) -> Pairs:
    """The preamble's length, the preamble, and the matrix's lower triangle in rows of bytes."""
    data = b"".join(text[:length].tobytes() for text, length in pieces)
    start = BINARY_START.match(data)
    if not start:
        raise InputError("expected the length of a preamble, and in that `p edge VERTICES EDGES`")
    preamble, n_vertices, n_edges = map(int, start.groups())
    names = Numerals.declared(n_vertices)
    blocks, place = [], start.end(1) + 1 + preamble
    for vertex in range(n_vertices):
        size = vertex // 8 + 1
        if place + size > len(data):
            raise InputError(f"the file is cut off at vertex {vertex + 1} of {n_vertices}")
        row = np.unpackbits(np.frombuffer(data, np.uint8, size, place), count=vertex)
        heads = np.flatnonzero(row).astype(np.int32)
        blocks.append(np.column_stack([np.full_like(heads, vertex), heads]))
        place += size
    ends = join(blocks)
    if n_edges not in (len(ends), 2 * len(ends)):
        raise InputError(f"the header declares {n_edges} edges, but the file has {len(ends)}")
    return Pairs(ends, names)
