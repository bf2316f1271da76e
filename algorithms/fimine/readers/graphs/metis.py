"""METIS files: the header `VERTICES EDGES [FORMAT [WEIGHTS]]`, and a line for each vertex.

FORMAT's three digits say whether a line begins with a size, whether WEIGHTS weights come next,
and whether a weight follows each neighbour.
"""

import numpy as np

from fimine.data.transactions import ranges
from fimine.readers.graphs.numbers import out_of_range, split_header
from fimine.readers.graphs.pairs import Numerals, Pairs, join
from fimine.readers.text.streams import Pieces

_FORM = "VERTICES EDGES [FORMAT [WEIGHTS]]"


def read_metis(pieces: Pieces) -> Pairs:
    header, body = split_header(pieces, b"%#")
    n_vertices, n_edges, code, n_weights, *_ = *header.integers(slice(None), 2, _FORM), 0, 0
    if len(header.words) > 4 or code not in (0, 1, 10, 11, 100, 101, 110, 111) or n_weights > 999:
        raise header.fault(f"expected the header `{_FORM}`")
    names = Numerals.declared(n_vertices)
    skipped, step = code // 100 + code // 10 % 10 * max(n_weights, 1), 1 + code % 10
    blocks, done, last_line = [], 0, header.number
    for lines in body:
        last_line += len(lines)
        lines = lines[~lines.begin_with(b"%#")]
        lines, extra = lines[: n_vertices - done], lines[n_vertices - done :]
        extra.require(extra.lengths == 0, f"the header declares only {n_vertices} vertices")
        degrees, spare = np.divmod(lines.lengths - skipped, step)
        lines.require((degrees >= 0) & (spare == 0), "a weight that the header declares is missing")
        owners = np.repeat(np.arange(len(lines)), degrees)
        places = (lines.starts + skipped)[owners] + step * ranges(np.zeros_like(degrees), degrees)
        heads = lines.values[places]
        if (wrong := (heads < 1) | (heads > n_vertices)).any():
            raise lines.fault(owners[wrong.argmax()], out_of_range(n_vertices))
        blocks.append(np.column_stack([owners + done, heads - 1]).astype(np.int32))
        done += len(lines)
    ends = join(blocks)
    # A loop may be listed once. Editors drop the empty lines of isolated vertices at the end.
    if done < n_vertices and (len(ends) < 2 * n_edges or ends.max(initial=-1) >= done):
        raise header.miscount(n_vertices, done, "vertices", last_line)
    if 2 * n_edges not in (len(ends), len(ends) + np.count_nonzero(ends[:, 0] == ends[:, 1])):
        raise header.miscount(2 * n_edges, len(ends), "ends of edges", last_line)
    return Pairs(ends, names, directed=True)
