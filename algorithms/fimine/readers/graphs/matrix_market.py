"""Matrix Market's coordinate files: a banner, `ROWS COLUMNS ENTRIES`, and a line an entry."""

import re
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.readers.graphs.numbers import OTHER_ZERO, Lines, split_header
from fimine.readers.graphs.pairs import Numerals, Pairs, join
from fimine.readers.text.streams import Pieces

BANNER = re.compile(rb"\s*%+[ \t]*MatrixMarket([^\r\n]*)", re.IGNORECASE)


def read_matrix_market(pieces: Pieces) -> Pairs:
    """An entry is an edge unless its value is zero."""
    rest = iter(pieces)
    first = next(rest)
    banner = BANNER.match(first[0][: first[1]].tobytes())
    kind = banner[1].lower().split() if banner else []
    if b"array" in kind:
        raise InputError("line 1: this is a dense array; save the matrix in coordinate format")
    header, body = split_header(chain([first], rest), b"%#")
    n_rows, n_columns, n_entries = header.integers(slice(3), 3, "ROWS COLUMNS ENTRIES")
    names = Numerals.declared(max(n_rows, n_columns))
    blocks, found, last_line = [], 0, header.number
    for lines in body:
        last_line += len(lines)
        lines = lines.without(b"%#")
        if found + len(lines) > n_entries:
            raise lines.fault(n_entries - found, f"the header declares only {n_entries} entries")
        found += len(lines)
        ends = lines.pairs(0, (n_rows, n_columns))
        if b"pattern" not in kind:
            ends = ends[~(_is_zero(lines, 2) & (_is_zero(lines, 3) | (b"complex" not in kind)))]
        blocks.append(ends)
    if found < n_entries:
        raise header.miscount(n_entries, found, "entries", last_line)
    mirrored = bool({b"symmetric", b"skew-symmetric", b"hermitian"}.intersection(kind))
    return Pairs(join(blocks), names, b"general" in kind, (n_rows, n_columns), mirrored)


def _is_zero(lines: Lines, column: int) -> NDArray[np.bool_]:
    values = lines.values[lines.starts + column]
    return (lines.lengths > column) & ((values == 0) | (values == OTHER_ZERO))
