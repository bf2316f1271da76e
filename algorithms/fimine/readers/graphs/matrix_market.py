"""Matrix Market coordinate files: a banner, `ROWS COLUMNS ENTRIES`, and one line per entry."""

import re

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.readers.formats import MATRIX_MARKET_BANNER
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.numbers import OTHER_ZERO, Lines, split_header
from fimine.readers.graphs.pairs import Numerals, Pairs, join


def read_matrix_market(file: GraphFile) -> Pairs:
    """Read a Matrix Market file. Each entry is an edge, unless its value is zero."""
    banner = re.match(MATRIX_MARKET_BANNER, file.start)
    qualifiers = banner[1].lower().split() if banner else []
    if b"array" in qualifiers:
        raise InputError(
            "line 1 declares a dense array; save the matrix in the coordinate format instead, "
            "as SciPy does for a sparse matrix"
        )
    header, body = split_header(file.chunks(), b"%#")
    n_rows, n_columns, n_entries = header.integers(slice(3), 3, "ROWS COLUMNS ENTRIES")
    names = Numerals.declared(max(n_rows, n_columns))
    blocks, found, last_line = [], 0, header.number
    for lines in body:
        last_line += len(lines)
        lines = lines.without(b"%#")
        if found + len(lines) > n_entries:
            cause = f"the header declares only {n_entries} entries; correct it, or remove this line"
            raise lines.error(n_entries - found, cause)
        found += len(lines)
        ends = lines.pairs(0, (n_rows, n_columns))
        if b"pattern" not in qualifiers:
            ends = ends[
                ~(_is_zero(lines, 2) & (_is_zero(lines, 3) | (b"complex" not in qualifiers)))
            ]
        blocks.append(ends)
    if found < n_entries:
        raise header.count_mismatch(n_entries, found, "entries", last_line)
    mirrored = bool({b"symmetric", b"skew-symmetric", b"hermitian"}.intersection(qualifiers))
    return Pairs(join(blocks), names, b"general" in qualifiers, (n_rows, n_columns), mirrored)


def _is_zero(lines: Lines, column: int) -> NDArray[np.bool_]:
    """For each line, whether it has a token in `column` and that token's value is zero."""
    values = lines.values[lines.starts + column]
    return (lines.lengths > column) & ((values == 0) | (values == OTHER_ZERO))
