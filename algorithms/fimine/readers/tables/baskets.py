"""The signs that rows which could be baskets are a table, or have a title, or start with an id."""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from fimine.errors import OptionsNeeded
from fimine.readers.tables.options import NONE
from fimine.readers.text.grid import EMPTY, Grid, Row
from fimine.readers.text.headers import MAX_TITLE_ROWS, is_usual_name, listed, unclear_header

_MANY_BASKETS = 100  # A line that shares no item with this many baskets may be their title.
_MIN_ROWS = 5  # In fewer rows, a pattern in the first column is taken for chance.


def why_not_baskets(grid: Grid) -> str | None:
    """Return the reason to think that the rows are a table, or None if they look like baskets.

    Baskets differ in length. The rows of a table do not, apart from a title or a few short lines.
    """
    widths, codes = grid.widths, grid.fields.codes
    if (widths == widths[0]).all():
        if not _is_padded(grid):
            return f"every line has {widths[0]} field{'s' * int(widths[0] > 1)}"
        return None
    # A title or a header is recognised by values that occur nowhere else in the file.
    is_unique = np.append(np.bincount(codes[codes >= 0]) == 1, True)
    for start, row in enumerate(np.split(codes, grid.offsets[1 : MAX_TITLE_ROWS + 1])[:-1]):
        body = widths[start:]
        if len(row) > 1 and len(body) > 1:
            share = np.count_nonzero(body == len(row)) / len(body)
            has_header = is_unique[row].all() and np.count_nonzero(row >= 0) > 1
            if share == 1 or (has_header and share >= 0.75):
                title = f"line {grid.lines[0]} looks like a title, and " if start else ""
                return f"{title}a table of {len(row)} columns starts at line {grid.lines[start]}"
        if not is_unique[row[row >= 0][0]]:
            break
    return None


def _is_padded(grid: Grid) -> bool:
    """Whether rows of equal length are baskets that a spreadsheet has filled up with empty fields.

    Such rows have no gaps, differ in their number of values, and have the same values in different
    columns. There are more such values than the few of a one-hot table.
    """
    matrix = grid.fields.codes.reshape(grid.n_rows, -1)[1:]
    is_filled = matrix != EMPTY
    if (is_filled[:, 1:] > is_filled[:, :-1]).any() or len(np.unique(is_filled.sum(axis=1))) < 3:
        return False
    shared = {code for a, b in pairwise(matrix.T[:3]) for code in np.intersect1d(a, b).tolist()}
    return any(len(grid.fields.values[code]) > 1 for code in shared - {EMPTY}) and not any(
        grid.fields.values[code].lower() in ("true", "false", "yes", "no", "1.0", "0.0")
        for code in shared - {EMPTY}
    )


def is_numbered_header(head: list[Row]) -> bool:
    """Whether the first row ends like `Item 1, Item 2, Item 3` or `0, 1, 2`, as no basket does."""
    top, below = head[0].fields[: head[0].width], head[1:]
    matches = [re.fullmatch(r"(.*?)(\d{1,9})", field) for field in top]
    numbered = [(match[1], int(match[2])) for match in matches if match]
    if len(numbered) < max(2, len(top) - 1) or not matches[-1] or not below:
        return False
    stem, first = numbered[0]
    if numbered != [(stem, first + index) for index in range(len(numbered))] or first > 1:
        return False
    if stem:
        return not any(field.startswith(stem) for row in below for field in row.fields)
    # Numbers may be items. As a header they start at 0, as pandas writes it, or have words below.
    is_widest = all(len(row.fields) == len(top) for row in below)
    has_words = not any(field.isdecimal() for row in below for field in row.fields[1:])
    return (is_widest and (first == 0 or not top[0])) or (
        has_words and any(row.width > 1 for row in below)
    )


def refuse_title(grid: Grid, head: list[Row], is_fimi: bool) -> None:
    """Raise `OptionsNeeded` if the first of the baskets `head` may be a title or a header."""
    if len(head) < 2:
        return
    if not is_fimi and is_numbered_header(head):
        raise unclear_header(head[0])
    top = head[0]
    has_words = [bool(re.search(r"[^\W\d]", "".join(row.fields))) for row in head]
    n_titles = 0
    if has_words[0] and len(head) > 3 and not any(has_words[-max(3, len(head) - 10) :]):
        n_titles = len(has_words) - has_words[::-1].index(True)
    elif has_words[0] and {*top.fields} & {f for row in head[1:] for f in row.fields} <= {""}:
        is_set_apart = head[1].line > top.line + 1 and head[-1].line - head[1].line < len(head)
        is_usual = all(map(is_usual_name, filter(None, top.fields)))
        if grid.n_rows > _MANY_BASKETS or is_set_apart or is_usual:
            n_titles = _count_rows_apart(grid)
    if n_titles > 1:
        raise OptionsNeeded(
            f"line {top.line} ({listed(top.fields, 3)}) and the next have words that the baskets "
            "below do not have; say whether they are titles",
            {
                "they are titles": {"skip_lines": head[n_titles - 1].line},
                "they are baskets": {"header": False},
            },
        )
    if n_titles:
        raise OptionsNeeded(
            f"line {top.line} has words ({listed(top.fields[: top.width], 3)}) that the baskets "
            "below do not have; say whether it is a title",
            {"it is a title or a header": {"header": True}, "it is a basket": {"header": False}},
        )


def _count_rows_apart(grid: Grid) -> int:
    """The number of rows at the top that share no value with any other, if such rows are rare."""
    codes = grid.fields.codes
    is_shared = np.append(np.bincount(codes[codes >= 0]) > 1, False)[codes]
    is_apart = ~np.logical_or.reduceat(is_shared, grid.offsets[:-1])
    count = int(np.argmin(np.append(is_apart[:MAX_TITLE_ROWS], False)))
    rest = is_apart[count:]
    return count if len(rest) and np.count_nonzero(rest) <= 1 + len(rest) // 10 else 0


def first_column_holds(rows: Sequence[Sequence[str]], is_fimi: bool = False) -> str | None:
    """Return "sizes" or "ids" if the first fields of some baskets seem to be no items, or None.

    The first row may be a header. In FIMI files, which are often generated, a column of distinct
    numbers is no sign of ids.
    """
    return _first_column_holds(rows, is_fimi) or _first_column_holds(rows[1:], is_fimi)


def _first_column_holds(rows: Sequence[Sequence[str]], is_fimi: bool) -> str | None:
    if len(rows) < 2:
        return None
    if all(row[0] == str(sum(map(bool, row)) - 1) for row in rows) and (
        len(rows) >= _MIN_ROWS and len({row[0] for row in rows}) > 1
    ):
        return "sizes"
    firsts, rest = {row[0] for row in rows}, [field for row in rows for field in row[1:] if field]
    others = set(rest)
    if len(firsts) < 2 or len(others) == len(rest):
        return None
    if not firsts & others:
        n_numbered = sum(map(_has_digit, others))
        if all(map(_has_digit, firsts)) and 2 * n_numbered < len(others):
            return "ids"
        if len(firsts) == len(rows) >= _MIN_ROWS and not is_fimi:
            return "ids"
    numbers = [int(row[0]) for row in rows if row[0].isdecimal() and len(row[0]) < 19]
    is_count = len(numbers) == len(rows) and all(b == a + 1 for a, b in pairwise(numbers))
    return "ids" if is_count and len(rows) >= _MIN_ROWS and not is_fimi else None


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def first_column_unclear(holds: str, example: str, name: Hashable) -> OptionsNeeded:
    """The error for baskets whose first column, which the user can call `name`, holds no items."""
    return OptionsNeeded(
        f"the first column seems to hold the {holds} of the baskets, such as {example!r:.40}; "
        "say whether it does",
        {f"it holds {holds}": {"id_column": name}, "it holds items": {"id_column": NONE}},
    )
