"""DIMACS files: `c` comments, the header `p edge VERTICES EDGES`, and one line `e U V` per edge.

The reader also accepts any other word in place of `edge`, arcs written as `a U V`, the bare `U V`
of the PACE challenges, and the binary form of the format.
"""

import re

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.readers.formats import DIMACS_START
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.numbers import Header, split_header
from fimine.readers.graphs.pairs import Numerals, Pairs, join

_COMMENTS = b"c#%"
_DESCRIPTIONS = b"nvdx"  # lines that give vertex weights, coordinates or generator parameters


def read_dimacs(file: GraphFile) -> Pairs:
    header, body = split_header(file.chunks(), _COMMENTS)
    n_vertices, n_edges = header.integers(slice(2, 4), 2, "p edge VERTICES EDGES")
    names = Numerals.declared(n_vertices)
    blocks, directed, last_line = [], False, header.number
    for lines in body:
        last_line += len(lines)
        lines = lines.without(_COMMENTS + _DESCRIPTIONS)
        tagged = lines.begin_with(b"ea")
        lines.require(
            tagged | (lines.values[lines.starts] >= 0),
            "expected an edge in the form `e U V`; if this line is a comment, begin it with `c`",
        )
        directed |= bool(lines[:1].begin_with(b"a").any())
        blocks.append(lines.pairs(tagged.view(np.int8), (n_vertices, n_vertices)))
    ends = join(blocks)
    notice = _check_edge_count(ends, n_vertices, n_edges, header, last_line)
    return Pairs(ends, names, directed, notice=notice)


def _check_edge_count(
    ends: NDArray[np.int32], n_vertices: int, n_edges: int, header: Header, last_line: int
) -> str | None:
    """Raise an error if the edges contradict the header, and return a notice if one is due.

    Some collections list each edge in both directions, and others count it twice in the header.
    """
    if len(ends) == n_edges:
        return None
    if len(ends) > n_edges and len(np.unique(np.sort(ends, axis=1).view(np.int64))) == n_edges:
        return None
    if 2 * len(ends) != n_edges or len(np.unique(ends)) < n_vertices:
        raise header.count_mismatch(n_edges, len(ends), "edges", last_line)
    return (
        f"line {header.number} declares {n_edges} edges and the file has {len(ends)}, so the "
        "header is assumed to count each edge twice; if it does not, the file is truncated"
    )


def read_binary_dimacs(file: GraphFile) -> Pairs:
    """Read the binary form of DIMACS.

    It has the length of a text preamble, the preamble, and then the lower triangle of the adjacency
    matrix, with one bit per entry and each row padded to full bytes.
    """
    data = b"".join(text[:length].tobytes() for text, length in file.chunks())
    start = re.match(rb"(\d{1,9})\n" + DIMACS_START, data)
    if not start:
        raise InputError(
            "this is not a binary DIMACS file, which starts with the length of its preamble and a "
            "preamble that has `p edge VERTICES EDGES`; name the format that the file has"
        )
    preamble, n_vertices, n_edges = map(int, start.groups())
    names = Numerals.declared(n_vertices)
    blocks, position = [], start.end(1) + 1 + preamble
    for vertex in range(n_vertices):
        size = vertex // 8 + 1
        if position + size > len(data):
            raise InputError(f"the file is truncated at vertex {vertex + 1} of {n_vertices}")
        row = np.unpackbits(np.frombuffer(data, np.uint8, size, position), count=vertex)
        heads = np.flatnonzero(row).astype(np.int32)
        blocks.append(np.column_stack([np.full_like(heads, vertex), heads]))
        position += size
    ends = join(blocks)
    if n_edges not in (len(ends), 2 * len(ends)):
        raise InputError(
            f"the header declares {n_edges} edges, but the file has {len(ends)}; "
            "the file may be damaged"
        )
    return Pairs(ends, names)
