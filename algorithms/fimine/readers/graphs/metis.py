"""METIS files: the header `VERTICES EDGES [FORMAT [WEIGHTS]]`, and one line per vertex.

A vertex's line lists its neighbours. The three digits of FORMAT say whether the line begins with
the vertex's size, whether WEIGHTS weights come next, and whether a weight follows each neighbour.
"""

import numpy as np

from fimine.data.transactions import ranges
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.numbers import out_of_range, split_header, unexpected_header
from fimine.readers.graphs.pairs import Numerals, Pairs, join

_FORM = "VERTICES EDGES [FORMAT [WEIGHTS]]"


def read_metis(file: GraphFile) -> Pairs:
    header, body = split_header(file.chunks(), b"%#")
    n_vertices, n_edges, code, n_weights, *_ = *header.integers(slice(None), 2, _FORM), 0, 0
    if len(header.words) > 4 or code not in (0, 1, 10, 11, 100, 101, 110, 111) or n_weights > 999:
        raise header.error(unexpected_header(_FORM))
    names = Numerals.declared(n_vertices)
    skipped, step = code // 100 + code // 10 % 10 * max(n_weights, 1), 1 + code % 10
    blocks, n_read, last_line = [], 0, header.number
    for lines in body:
        last_line += len(lines)
        lines = lines[~lines.begin_with(b"%#")]
        lines, extra = lines[: n_vertices - n_read], lines[n_vertices - n_read :]
        extra.require(
            extra.lengths == 0,
            f"the header declares only {n_vertices} vertices; correct it, or remove this line",
        )
        degrees, remainder = np.divmod(lines.lengths - skipped, step)
        lines.require(
            (degrees >= 0) & (remainder == 0),
            "a weight that the header declares is missing; add it, or correct the header",
        )
        tails = np.repeat(np.arange(len(lines)), degrees)
        positions = (lines.starts + skipped)[tails] + step * ranges(np.zeros_like(degrees), degrees)
        heads = lines.values[positions]
        if (wrong := (heads < 1) | (heads > n_vertices)).any():
            raise lines.error(tails[wrong.argmax()], out_of_range(n_vertices))
        blocks.append(np.column_stack([tails + n_read, heads - 1]).astype(np.int32))
        n_read += len(lines)
    ends = join(blocks)
    # The empty lines of isolated vertices may be missing at the end, since editors remove them.
    if n_read < n_vertices and (len(ends) < 2 * n_edges or ends.max(initial=-1) >= n_read):
        raise header.count_mismatch(n_vertices, n_read, "vertices", last_line)
    # Each edge is listed at both of its ends, but a loop may be listed only once.
    if 2 * n_edges not in (len(ends), len(ends) + np.count_nonzero(ends[:, 0] == ends[:, 1])):
        raise header.count_mismatch(
            2 * n_edges, len(ends), "neighbours (two for each edge)", last_line
        )
    return Pairs(ends, names, directed=True)
