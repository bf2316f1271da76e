"""Finding the row of a CSV file that names its columns, if there is one."""

import re
from typing import NamedTuple

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.csv_file import Grid, Row
from fimine.readers.tables.options import ReadOptions, folded, listed, locate

_NUMBER = re.compile(r"[+-]?[\d.,]*\d")
_MAX_TITLE_ROWS = 20  # how many rows at the top are examined as possible titles


class Header(NamedTuple):
    labels: list[str]  # Without a header, the columns are called 1, 2, 3 and so on.
    row: Row | None  # None if the file has no header

    @property
    def first(self) -> int:
        """The position of the first row of data among all rows."""
        return self.row.position + 1 if self.row else 0


def _width(row: Row) -> int:
    """The number of a row's fields up to the last one that is not empty."""
    return max(position for position, field in enumerate(row.fields, 1) if field)


def find_header(head: list[Row], options: ReadOptions) -> Header:
    """Find the header in `head`, which has the file's first rows that are not empty.

    If the options name columns, it is the first row that has all those names, and any title above
    it is skipped. Otherwise it can only be the first row.
    """
    names, top = {folded(name) for name in options.named}, head[0]
    by_number = all(name.isdecimal() for name in names)
    if names and options.header is not False:
        for row in head[: 1 if by_number else None]:
            if names <= set(map(folded, row.fields)) and (
                options.header or not by_number or options.layout == "onehot"
            ):
                return Header(row.fields[: _width(row)], row)
        if not by_number:
            widest = max(head[:_MAX_TITLE_ROWS], key=_width)
            for name in options.named:
                locate(name, widest.fields[: _width(widest)])
    has_header = options.layout == "onehot" or options.header
    if options.header is not False:
        _refuse_title(head)
    if has_header is None:
        has_header = _first_row_is_header(head, options)
    if has_header:
        return Header(top.fields[: _width(top)], top)
    return Header([str(position + 1) for position in range(max(map(_width, head)))], None)


def _refuse_title(head: list[Row]) -> None:
    """Raise an error if the first row has another number of columns than the rows below."""
    top, below = head[0], head[1:]
    widths = [_width(row) for row in below]
    # A header may leave its first column unnamed, and a row of data may end in empty fields.
    is_short = 2 * sum(width > _width(top) for width in widths) > len(widths)
    is_long = bool(below) and all(len(row.fields) < _width(top) for row in below)
    if is_short or is_long:
        raise InputError(
            f"line {top.line} ({listed(top.fields[: _width(top)], 3)}) does not have the "
            f"{max(widths)} columns of the lines below; if it is a title, remove it, or name "
            "the columns to use so that the header can be found below it"
        )


def _first_row_is_header(head: list[Row], options: ReadOptions) -> bool:
    """Whether the first row is a header. Raise `OptionsNeeded` if that is unclear.

    A column's name is not a number, and does not occur among the column's values.
    """
    top = head[0]
    fields = [(position, field) for position, field in enumerate(top.fields) if field]
    others = [row.fields for row in head if row.fields != top.fields]
    n_recurring = sum(
        any(row[position : position + 1] == [field] for row in others) for position, field in fields
    )
    if 2 * n_recurring >= len(fields):
        return False
    is_repeated = len(others) < len(head) - 1 and options.layout == "table"
    if n_recurring or is_repeated or any(_NUMBER.fullmatch(field) for _, field in fields):
        raise _ambiguous_header(top)
    return True


def _ambiguous_header(top: Row) -> OptionsNeeded:
    return OptionsNeeded(
        f"line {top.line} ({listed(top.fields, 3)}) may be a header or data; say which it is",
        {"the line names the columns": {"header": True}, "the line is data": {"header": False}},
    )


def refuse_numbered_header(head: list[Row]) -> None:
    """Raise `OptionsNeeded` if baskets begin with a row like `Item 1, Item 2, Item 3`.

    Any other first row of baskets is taken for data.
    """
    top, below = head[0], head[1:]
    stems = {field.rstrip("0123456789") for field in top.fields[1:]}
    is_numbered = len(top.fields) > 2 and len(stems) == 1 and not stems & {"", *top.fields}
    if (
        is_numbered
        and below
        and not any(field.startswith(tuple(stems)) for row in below for field in row.fields)
    ):
        raise _ambiguous_header(top)


def why_not_baskets(grid: Grid) -> str | None:
    """Return the reason to think that the rows are a table, or None if they look like baskets.

    Baskets differ in length. The rows of a table do not, apart from a title or a few short lines.
    """
    widths, codes = grid.widths, grid.fields.codes
    width = int(np.bincount(widths).argmax())
    if (widths == width).all():
        return f"every line has {width} field{'s' * (width > 1)}"
    # A title or a header is recognised by values that occur nowhere else in the file.
    is_unique = np.append(np.bincount(codes[codes >= 0]) == 1, True)
    top = np.split(codes, np.cumsum(widths[:_MAX_TITLE_ROWS]))[:-1]
    starts_unique = [is_unique[row[row >= 0][0]] for row in top]
    for start, row in enumerate(top):
        body = widths[start:]
        if len(row) > 1 and len(body) > 1:
            share = np.count_nonzero(body == len(row)) / len(body)
            has_header = is_unique[row].all() and np.count_nonzero(row >= 0) > 1
            if share == 1 or (has_header and share >= 0.75):
                title = f"line {grid.lines[0]} looks like a title, and " if start else ""
                return f"{title}a table of {len(row)} columns starts at line {grid.lines[start]}"
        if not starts_unique[start]:
            break
    return None


def too_many_fields(line: int, header: Header) -> InputError:
    """The error for a line with more fields than the table has columns."""
    where = f"the header at line {header.row.line} has" if header.row else "the first lines have"
    return InputError(
        f"line {line} has more fields than the {len(header.labels)} that {where}; "
        "if a name contains the separator, put double quotes around it"
    )
