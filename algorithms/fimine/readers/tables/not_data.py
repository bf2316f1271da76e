"""The rows and fields that reports, spreadsheets and R add to a table, and that are not data."""

import re
from typing import Any

import numpy as np

from fimine.readers.text.delimited import HEAD_ROWS
from fimine.readers.text.grid import EMPTY, Column, Grid, Texts

_RULE = r"[-+:= ]*[-=][-+:= ]*"
_ROW_COUNT = r"\(\d+ rows?( affected)?\)|\d+ rows? (selected|in set).*"
TOTAL_LABEL = r"(?i)(grand )?totals?:?|sum|all"
_NUMBER = r"[-+\d.,]+"
# How R, numpy, databases and spreadsheets write a missing value, in lower case.
_MISSING = {"na", "nan", "n/a", "#n/a", "<na>", "null", "none", "\\n"}
_MAX_MISSING_LENGTH = max(map(len, _MISSING))


def without_rule_and_footer(body: Grid, may_have_total: bool) -> tuple[Grid, list[int]]:
    """Leave out a first row of dashes, and a last row that counts the rows or is their total.

    Return the other rows, and the lines that were left out.
    """
    skipped = []
    if body.n_rows > 1:
        first = [field for field in _read_fields(body, 0) if field]
        if first and all(re.fullmatch(_RULE, field) for field in first) and _is_apart(body, 0):
            skipped.append(int(body.lines[0]))
            body = body.below(skipped[0])
    if body.n_rows > 1:
        label, *rest = _read_fields(body, body.n_rows - 1) or [""]
        numbers = [field for field in rest if field]
        is_count = re.fullmatch(_ROW_COUNT, label) and not numbers
        is_total = may_have_total and re.fullmatch(TOTAL_LABEL, label) and "" in rest
        is_total = is_total and all(re.fullmatch(_NUMBER, field) for field in numbers)
        if (is_count or is_total) and _is_apart(body, body.n_rows - 1):
            skipped.append(int(body.lines[-1]))
            body = body.take(np.arange(body.n_rows - 1))
    return body, skipped


def _read_fields(grid: Grid, row: int) -> list[str]:
    """The fields of a row, without those of the columns that were not read."""
    codes = grid.fields.codes[grid.offsets[row] : grid.offsets[row + 1]].tolist()
    return ["" if code == EMPTY else grid.fields.values[code] for code in codes if code >= EMPTY]


def _is_apart(grid: Grid, row: int) -> bool:
    """Whether the first value of a row occurs in no other row."""
    codes = grid.fields.codes
    own = codes[grid.offsets[row] : grid.offsets[row + 1]]
    first = own[own >= 0][0]
    return bool(np.count_nonzero(codes == first) == np.count_nonzero(own == first))


def without_padding(body: Grid) -> Grid:
    """Empty the fields with a word like `NA`, if it fills up baskets to the same length.

    It does if it stands only at the ends of rows, and twice in one of them, as no item would.
    """
    widths = body.widths
    if not body.n_rows or widths[0] < 2 or (widths != widths[0]).any():
        return body
    matrix = body.fields.codes.reshape(body.n_rows, -1)
    for code in np.unique(matrix[matrix[:, -1] == matrix[:, -2], -1]).tolist():
        if code >= 0 and body.fields.values[code].casefold() in _MISSING:
            is_word = matrix == code
            if (is_word[:, :-1] <= is_word[:, 1:]).all():
                matrix = np.where(is_word, EMPTY, matrix)
    return body._replace(fields=body.fields._replace(codes=matrix.ravel()))


def without_missing_ids(ids: Column) -> Column:
    """Empty the ids like `NA` and `n/a`, if the others have digits. Else they may be names."""
    values: Any = ids.values
    if isinstance(values, Texts):  # This avoids decoding millions of ids.
        short = np.flatnonzero(values.ends - values.starts <= _MAX_MISSING_LENGTH)
        candidates = zip(short.tolist(), values[short], strict=True)
    else:
        candidates = zip(range(len(values)), values, strict=True)
    missing = [c for c, value in candidates if type(value) is str and value.casefold() in _MISSING]
    if not missing:
        return ids
    others = [str(value) for code, value in enumerate(values[:HEAD_ROWS]) if code not in missing]
    if not others or not all(re.search(r"\d", value) for value in others):
        return ids
    return ids._replace(codes=np.where(np.isin(ids.codes, missing), EMPTY, ids.codes))
