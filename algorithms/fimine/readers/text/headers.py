"""The rules for what may stand above the data of a table: titles, and a header."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.text.delimited import Table
from fimine.readers.text.grid import EMPTY, Grid, Row

MAX_TITLE_ROWS = 20
_NUMBER = r"[+-]?[\d.,]*\d([eE][+-]?\d+)?"
_LISTED_NAME = r"""[^\s,;|'"\[\]]+"""
_MISSING = {"", "?", "-", "na", "n/a", "nan", "null", "none"}
# The words of which the names of columns are commonly made.
_USUAL_NAME = (
    "(?i)((source|target|destination|src|dst|dest|from|to|node|vertex|edge|weight|type|label|user"
    "|friend|id|tid|name|number|no|code|key|index|item|product|article|sku|order|invoice|basket"
    "|transaction|receipt|session|customer|member|description|category|class|quantity|qty|price"
    r"|amount|value|date|time|colou?r|size|column|col|field)s?[\W_]*)+[\dab]*"
)


class Header(NamedTuple):
    labels: list[str]  # Without a header, the columns are called 1, 2, 3 and so on.
    line: int  # The data is below this line. It is 0 if there is no header.


def folded(label: Hashable) -> str:
    """A label in lower case and with single spaces, for comparison with others."""
    return " ".join(str(label).casefold().split())


def listed(labels: Sequence[Hashable], max_labels: int = 12) -> str:
    """List the first `max_labels` labels for a message."""
    return ", ".join([*map(repr, labels[:max_labels]), *["..."] * (len(labels) > max_labels)])


def locate(name: Hashable, labels: Sequence[Hashable]) -> int:
    """Return the index of the column `name`.

    If no label is exactly equal to it, differences of case and spacing are ignored.
    """
    indexes = [position for position, label in enumerate(labels) if label == name] or [
        position for position, label in enumerate(labels) if folded(label) == folded(name)
    ]
    if not indexes:
        raise InputError(f"there is no column {name!r}; the columns are {listed(labels)}")
    if len(indexes) > 1:
        raise InputError(f"there are {len(indexes)} columns called {name!r}; rename all but one")
    return indexes[0]


def find_header(
    table: Table, header: bool | None = None, named: Sequence[Hashable] = (), n_alike: int = 0
) -> Header:
    """Find the header of a table that is not empty, or raise `OptionsNeeded` if it is unclear.

    `header` is what the user said. If the user has `named` columns, the header is the first row
    that has all those names, and any title above it is skipped. `n_alike` is as for `is_header`.
    """
    head, names = table.head, {folded(name) for name in named}
    by_number = all(name.isdecimal() for name in names)
    if names and header is not False and (header or not by_number):
        for row in head[: 1 if by_number else None]:
            if names <= set(map(folded, row.fields)):
                return Header(row.fields[: row.width], row.line)
        if not by_number:
            widest = max(head[:MAX_TITLE_ROWS], key=lambda row: row.width)
            for name in named:
                locate(name, widest.fields[: widest.width])
    if header is not False:
        refuse_title(head)
    if header is None and (header := is_header(table, n_alike)) is None:
        raise unclear_header(head[0])
    if header:
        return Header(head[0].fields[: head[0].width], head[0].line)
    return Header([str(position + 1) for position in range(max(row.width for row in head))], 0)


def refuse_title(head: list[Row]) -> None:
    """Raise `OptionsNeeded` if the first row has another number of columns than the rows below."""
    top, below = head[0], head[1:]
    wider = [row for row in below if row.width > top.width]
    # A header may leave its first column unnamed, and a row of data may end in empty fields.
    is_short = 2 * len(wider) > len(below)
    if is_short or (below and all(len(row.fields) < top.width for row in below)):
        first = wider[0] if is_short else below[0]
        raise OptionsNeeded(
            f"line {top.line} ({listed(top.fields[: top.width], 3)}) does not have the "
            f"{first.width} columns of the lines below; say whether it is a title",
            {
                f"the table starts at line {first.line}": {"skip_lines": first.line - 1},
                "the line is data": {"header": False},
            },
        )


def is_header(table: Table, n_alike: int = 0) -> bool | None:
    """Whether the first row is a header, or None if the table does not show it.

    The values of the first `n_alike` columns are of one sort, as the two ends of an edge are.
    """
    top = table.head[0].fields
    verdict = _judge(top, [row.fields for row in table.head if row.fields != top], n_alike)
    if verdict is None and (grid := table.grid()).n_rows > len(table.head):
        codes = np.stack([grid.codes_at(position) for position in range(len(top))], axis=1)
        alike = np.isin(codes[:, :n_alike], codes[0, :n_alike]).any(axis=1)
        shared = (alike | ((codes == codes[0]) & (codes != EMPTY)).any(axis=1))[:, None]
        # Only the rows that share a value with the first one can settle the matter.
        rows = codes[(shared & (codes != codes[0])).any(axis=1)][: len(table.head)].tolist()
        fields = [[grid.fields.values[code] if code >= 0 else "" for code in row] for row in rows]
        return False if fields and _judge(top, fields, n_alike) is False else None
    return verdict


def _judge(top: list[str], below: list[list[str]], n_alike: int) -> bool | None:
    """Weigh the signs that the fields of `top` are names of columns against those of data."""
    if not top[0] and below and all(top[1:]) and all(row[0] for row in below):
        return True  # pandas and R leave the column of their row names unnamed.
    n_fields = n_recurring = n_similar = n_unlike = n_usual = n_categories = 0
    for position, field in enumerate(top):
        if field.casefold() in _MISSING:
            continue
        part = slice(n_alike) if position < n_alike else slice(position, position + 1)
        values = {value for row in below for value in row[part] if value.casefold() not in _MISSING}
        shapes = set(map(_shape, values))
        n_fields += 1
        if field in values or _is_list_of_known_names(field, values):
            n_recurring += 1
        elif "0" in _shape(field) and (_shape(field) in shapes or not below):
            n_similar += 1
        else:
            # Among vertices such as `user7`, one that is called `root` is no sign of a header.
            has_digits = position >= n_alike and bool(values) and all("0" in s for s in shapes)
            n_unlike += shapes == {"0"} or (has_digits and "0" not in _shape(field))
            n_usual += is_usual_name(field)
            n_categories += 0 < 5 * len(values) <= len(below)
    n_data = n_recurring + n_similar
    if n_unlike or 2 * n_usual > n_fields or n_usual >= 2 or n_categories >= 4:
        return None if n_data else True
    return False if n_data == n_fields or (n_recurring and 2 * n_data >= n_fields) else None


def _is_list_of_known_names(field: str, values: set[str]) -> bool:
    """Whether a field like `tea,jam` consists of names that the other values list too."""
    names = re.findall(_LISTED_NAME, field)
    return len(names) > 1 and {*names} <= {*re.findall(_LISTED_NAME, ",".join(values))}


def is_usual_name(field: str) -> bool:
    """Whether a field is a name that columns commonly have, such as `Order ID`."""
    return re.fullmatch(_USUAL_NAME, field[:40]) is not None


def _shape(field: str) -> str:
    """A field with each number in it replaced by 0, so that `A17` and `A2` are alike."""
    return "0" if re.fullmatch(_NUMBER, field) else re.sub(r"\d+", "0", field)


def unclear_header(top: Row) -> OptionsNeeded:
    """The error for a first row that may be a header or data."""
    return OptionsNeeded(
        f"line {top.line} ({listed(top.fields, 3)}) may be a header or data; say which it is",
        {"the line names the columns": {"header": True}, "the line is data": {"header": False}},
    )


def refuse_extra_fields(grid: Grid, header: Header) -> None:
    """Raise an error if a row has more fields than the table has columns, empty ones aside."""
    if grid.widths.max(initial=0) <= len(header.labels):
        return
    rows, columns = grid.positions()
    for row in rows[(columns >= len(header.labels)) & (grid.fields.codes != EMPTY)][:1]:
        where = f"the header at line {header.line} has" if header.line else "the first lines have"
        raise InputError(
            f"line {grid.lines[row]} has more fields than the {len(header.labels)} that {where}; "
            "if a name contains the separator, put double quotes around it"
        )
