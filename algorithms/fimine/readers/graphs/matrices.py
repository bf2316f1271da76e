"""Adjacency matrices that are written out in full, with or without the names of their vertices."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.graphs.pairs import Numerals, Pairs

_WORDS = {"": 0.0, "-": 0.0, "na": 0.0, "nan": 0.0, "none": 0.0, "false": 0.0, "true": 1.0}
_NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([de][+-]?\d+)?"
_MAX_EDGE_COLUMNS = 4  # two ends, a weight and a time


def entry_value(field: str) -> float | None:
    """The number that an entry of a matrix stands for, or None if the field is no such entry."""
    text = field.lower()
    if re.fullmatch(_NUMBER, text):
        return float(text.replace(",", ".").replace("d", "e"))
    return _WORDS.get(text)


class Margins(NamedTuple):
    """Where a matrix has the names of its vertices."""

    has_header: bool
    has_row_names: bool


def find_margins(rows: list[list[str]], n_rows: int, header: bool | None) -> Margins:
    """Find the names around a matrix from its first `rows`. `header` is what the user said."""
    (corner, *labels), firsts = rows[0], [row[0] for row in rows[1:]]
    has_row_names = any(entry_value(field) is None for field in firsts)
    if header is None:
        are_distinct = len(set(labels)) == len(labels) > 1
        is_numbered = n_rows == len(labels) + 2 and rows[0] == [*map(str, range(len(rows[0])))]
        is_corner = not corner or (entry_value(corner) is None and not has_row_names)
        has_words = any(entry_value(field) is None for field in labels)
        header = has_words or (are_distinct and (is_corner or is_numbered))
    if header and firsts:
        lacks_corner = len(rows[1]) == len(labels) + 2  # as R writes a table
        repeats_header = n_rows == len(labels) + 1 and set(firsts) <= set(labels)
        has_row_names |= not corner or lacks_corner or repeats_header
    return Margins(header, has_row_names or (not header and entry_value(corner) is None))


def is_matrix(rows: list[list[str]], n_rows: int, header: bool | None) -> bool:
    """Whether a table is a matrix and not a list of edges. Raise `OptionsNeeded` if it may be both.

    `rows` are the first of its `n_rows` rows.
    """
    if len(rows[-1]) < 3:
        return False
    has_header, has_row_names = find_margins(rows, n_rows, header)
    labels, body, n_rows = rows[0], rows[has_header:], n_rows - has_header
    names = [row[0] for row in body] if has_row_names else []
    body = [row[has_row_names:] for row in body]
    values = {field: entry_value(field) for field in set().union(*body)}
    if len({*map(len, body)}) != 1 or None in values.values() or len(set(names)) < len(names):
        return False
    matrix = np.array([[values[field] for field in row] for row in body])
    n_columns, is_binary = matrix.shape[1], set(values.values()) <= {0, 1}
    is_wide = n_columns > _MAX_EDGE_COLUMNS
    if has_header and names and set(names) <= set(labels) and n_columns <= len(labels):
        if is_binary or n_columns > 3 or entry_value(names[0]) is None:
            return True
    elif is_binary and min(n_rows, n_columns) >= 3:
        return True
    is_plausible = (
        (is_binary and (bool(names) or n_columns > 3))
        or (is_wide and (n_rows <= n_columns or 2 * np.count_nonzero(matrix) < matrix.size))
        or (n_rows == n_columns > 2 and (bool(names) or _is_like_adjacency(matrix)))
    )
    if is_plausible:
        raise OptionsNeeded(
            f"a table of {n_rows} by {n_columns} numbers may be a matrix or a list of edges; "
            "say which it is",
            {
                "it is a matrix, in which every number but 0 is an edge": {
                    "input_format": "adjacency-matrix"
                },
                "each row is an edge between its first two fields": {"input_format": "edges"},
            },
        )
    return False


def _is_like_adjacency(square: NDArray[np.float64]) -> bool:
    has_fractions_as_names = (square[:, :2] % 1).any()
    return bool(has_fractions_as_names or not square.diagonal().any() or (square == square.T).all())


def matrix_pairs(
    is_edge: NDArray[np.bool_], row_names: Sequence[Any] = (), column_names: Sequence[Any] = ()
) -> Pairs:
    """The edges of a matrix. If it is square, the names of one margin serve for the other too."""
    n_rows, n_columns = is_edge.shape
    pairs = Pairs(
        np.argwhere(is_edge).astype(np.int32),
        Numerals.declared(max(n_rows, n_columns), first=0),
        directed=True,
        shape=(n_rows, n_columns),
        format="adjacency-matrix",
    )
    if not (row_names or column_names):
        return pairs
    if n_rows == n_columns:
        row_names, column_names = row_names or column_names, column_names or row_names
    margins = [row_names or range(n_rows), column_names or range(n_columns)]
    if any(len(set(names)) < len(names) for names in margins):
        raise InputError("two rows or two columns of the matrix have the same name; rename one")
    ids: dict[Any, int] = {}
    for side, names in enumerate(margins):
        vertices = np.array([ids.setdefault(name, len(ids)) for name in names], np.int32)
        pairs.ends[:, side] = vertices[pairs.ends[:, side]]
    if len(ids) > n_rows:
        other = [*ids][n_rows]
        pairs = pairs._replace(two_sided=f"the matrix has a column {other!r} but no such row")
    return pairs._replace(names=Names(ids))


def is_nonzero(matrix: Any) -> NDArray[np.bool_]:
    """For each entry of a matrix, whether it is a number other than 0. A missing one is not."""
    try:
        entries = np.asarray(matrix)
        return abs(entries if entries.dtype.kind in "buf" else entries.astype(float)) > 0
    except (TypeError, ValueError) as error:
        raise InputError(f"a matrix must be a rectangle of numbers: {error}") from None
