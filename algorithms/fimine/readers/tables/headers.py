"""Which row of a sheet names its columns, if any does."""

import re
from typing import NamedTuple

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.csv_file import Grid, Row
from fimine.readers.tables.options import ReadOptions, folded, listed, locate

_NUMBER = re.compile(r"[+-]?[\d.,]*\d")
_MOST_TITLES = 20


class Header(NamedTuple):
    labels: list[str]  # without a header, the numbers from 1 up
    row: Row | None

    @property
    def first(self) -> int:
        """The place of the first row of data."""
        return self.row.place + 1 if self.row else 0


def _width(row: Row) -> int:
    """The cells up to the last one that is not empty."""
    return max(place for place, cell in enumerate(row.cells, 1) if cell)


def find_header(head: list[Row], reading: ReadOptions) -> Header:
    """`head` is the first rows that are not empty."""
    names, top = {folded(name) for name in reading.named}, head[0]
    by_number = all(name.isdecimal() for name in names)
    if names and reading.header is not False:
        for row in head[: 1 if by_number else None]:
            if names <= set(map(folded, row.cells)) and (
                reading.header or not by_number or reading.layout == "onehot"
            ):
                return Header(row.cells[: _width(row)], row)
        if not by_number:
            widest = max(head[:_MOST_TITLES], key=_width)
            for name in reading.named:
                locate(name, widest.cells[: _width(widest)])
    has_header = reading.layout == "onehot" or reading.header
    if reading.header is not False:
        _refuse_title(head)
    if has_header is None:
        has_header = _shows_header(head, reading)
    if has_header:
        return Header(top.cells[: _width(top)], top)
    return Header([str(place + 1) for place in range(max(map(_width, head)))], None)


def _refuse_title(head: list[Row]) -> None:
    top, below = head[0], head[1:]
    widths = [_width(row) for row in below]
    # A header may leave the first column unnamed, and data its last cells empty.
    is_short = 2 * sum(width > _width(top) for width in widths) > len(widths)
    is_long = bool(below) and all(len(row.cells) < _width(top) for row in below)
    if is_short or is_long:
        raise InputError(
            f"line {top.line} ({listed(top.cells[: _width(top)], 3)}) does not have the "
            f"{max(widths)} columns of the lines below; if it is a title, remove it, or name "
            "columns so that the header can be found"
        )


def _shows_header(head: list[Row], reading: ReadOptions) -> bool:
    """A column's name is not a number, and is none of the column's values."""
    top = head[0]
    cells = [(place, cell) for place, cell in enumerate(top.cells) if cell]
    others = [row.cells for row in head if row.cells != top.cells]
    n_echoes = sum(any(row[place : place + 1] == [cell] for row in others) for place, cell in cells)
    if 2 * n_echoes >= len(cells):
        return False
    is_repeated = len(others) < len(head) - 1 and reading.layout == "table"
    if n_echoes or is_repeated or any(_NUMBER.fullmatch(cell) for _, cell in cells):
        raise _in_doubt(top)
    return True


def _in_doubt(top: Row) -> OptionsNeeded:
    return OptionsNeeded(
        f"line {top.line} ({listed(top.cells, 3)}) may be a header or data; say which",
        {"it names the columns": {"header": True}, "it is data": {"header": False}},
    )


def refuse_numbered_header(head: list[Row]) -> None:
    """Baskets have no header, unless it is one like `Item 1, Item 2, Item 3`."""
    top, below = head[0], head[1:]
    stems = {cell.rstrip("0123456789") for cell in top.cells[1:]}
    is_numbered = len(top.cells) > 2 and len(stems) == 1 and not stems & {"", *top.cells}
    if (
        is_numbered
        and below
        and not any(cell.startswith(tuple(stems)) for row in below for cell in row.cells)
    ):
        raise _in_doubt(top)


def why_not_baskets(grid: Grid) -> str | None:
    """Baskets are ragged. A table is not, but for a title above it or a few short lines."""
    widths, codes = grid.widths, grid.cells.codes
    width = int(np.bincount(widths).argmax())
    if (widths == width).all():
        return f"every line has {width} cell{'s' * (width > 1)}"
    # A title or a header is a stranger: nothing that it holds occurs again.
    is_unique = np.append(np.bincount(codes[codes >= 0]) == 1, True)
    top = np.split(codes, np.cumsum(widths[:_MOST_TITLES]))[:-1]
    starts_strange = [is_unique[row[row >= 0][0]] for row in top]
    for start, row in enumerate(top):
        body = widths[start:]
        if len(row) > 1 and len(body) > 1:
            share = np.count_nonzero(body == len(row)) / len(body)
            has_header = is_unique[row].all() and np.count_nonzero(row >= 0) > 1
            if share == 1 or (has_header and share >= 0.75):
                title = f"line {grid.lines[0]} looks like a title, and " if start else ""
                return f"{title}a table of {len(row)} columns starts at line {grid.lines[start]}"
        if not starts_strange[start]:
            break
    return None


def too_many_cells(line: int, header: Header) -> InputError:
    where = f"line {header.row.line} names" if header.row else "the first lines have"
    return InputError(
        f"line {line} has more cells than the {len(header.labels)} that {where}; "
        "put quotes around a name that holds the separator"
    )
