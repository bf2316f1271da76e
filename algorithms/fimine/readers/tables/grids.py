"""Reading transactions from the rows of a CSV file or a spreadsheet, in any of the layouts."""

import re
from collections.abc import Collection

import numpy as np

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.readers.tables import baskets
from fimine.readers.tables.elements import Elements, rename_items
from fimine.readers.tables.frames import Frame, Reading, quantity
from fimine.readers.tables.layouts import (
    from_frame,
    group,
    keep_ids,
    refuse_repeats,
    unused_quantities,
)
from fimine.readers.tables.list_fields import holds_lists, split_lists
from fimine.readers.tables.not_data import without_padding, without_rule_and_footer
from fimine.readers.tables.onehot import MANY_ROWS
from fimine.readers.tables.options import ReadOptions, layout_needed
from fimine.readers.text.delimited import HEAD_ROWS, Table
from fimine.readers.text.grid import EMPTY, Column, Grid
from fimine.readers.text.headers import (
    Header,
    find_header,
    is_header,
    listed,
    locate,
    refuse_extra_fields,
    unclear_header,
)

_AS_FIMI = "each line is a transaction, with spaces between its items", {"layout": "fimi"}


class _GridFrame(Frame):
    unit = "line"

    def __init__(self, labels: list[str], grid: Grid) -> None:
        super().__init__(labels, grid.n_rows)
        self.grid = grid

    def column(self, position: int) -> Column:
        return self.grid.column(position)

    def place(self, row: int) -> str:
        return f"line {self.grid.lines[row]}"


def from_table(table: Table, options: ReadOptions, n_threads: int) -> Reading:
    """Read a table in the layout that the options give, or that its rows show."""
    if not table.head:
        return Reading(Transactions([0], [], []), (0, "line"))
    if options.layout in ("basket", "fimi") or not (
        options.layout or _has_basket_column(table, options)
    ):
        return _read_baskets(table, options)
    has_header = True if options.layout == "onehot" else options.header
    header = find_header(table, has_header, options.named)
    wanted = None
    if options.layout == "long" and (options.ids or len(header.labels) <= 2):
        ids, items, quantities = options.choose(header.labels)
        wanted = [*ids, *items, *(quantities or unused_quantities(header.labels))]
    grid = _below_header(table.grid(wanted), header, wanted)
    n_lines = int(grid.lines[-1]) if grid.n_rows else header.line
    # The total of a one-hot table is checked against its sums below.
    grid, skipped = without_rule_and_footer(grid, may_have_total=options.layout != "onehot")
    if not header.line and options.layout == "table":
        labels = map(str, range(1, int(grid.widths.max()) + 1))
        header = header._replace(labels=list(labels))
    refuse_extra_fields(grid, header)
    frame = _GridFrame(header.labels, grid)
    if options.layout in ("onehot", "table"):
        options = _without_unnamed_columns(frame, header, options)
    reading = from_frame(frame, options, n_threads)
    if options.layout == "onehot":
        _refuse_total(frame, options.choose(header.labels)[1])
    details = *reading.details, _describe(header), *(f"line {line} skipped" for line in skipped)
    return reading._replace(amount=(n_lines, "line"), details=details)


def _describe(header: Header) -> str:
    return f"header at line {header.line}" if header.line else "no header"


def _has_basket_column(table: Table, options: ReadOptions) -> bool:
    """Whether the table has several columns, of which one holds whole baskets."""
    rows = [row.fields for row in table.head[1:] or table.head]
    if len(rows[-1]) < 2 or len({*map(len, rows)}) > 1:
        return False
    if options.item_separator:
        return len(rows[-1]) == 2
    return any(holds_lists([*filter(None, column)]) for column in zip(*rows, strict=True))


def _below_header(grid: Grid, header: Header, read: Collection[int] | None = None) -> Grid:
    """The rows below the header, without its copies, which joining several files leaves."""
    body = grid.below(header.line)
    if not header.line or not body.n_rows:
        return body
    start, is_copy = grid.offsets[grid.n_rows - body.n_rows - 1], np.ones(body.n_rows, bool)
    for position in read or range(len(header.labels)):
        is_copy &= body.codes_at(position) == grid.fields.codes[start + position]
        if not is_copy.any():
            return body
    # A row of numbers may be equal to a header of numbers by chance.
    return body if "".join(header.labels).isdecimal() else body.take(np.flatnonzero(~is_copy))


def _without_unnamed_columns(frame: Frame, header: Header, options: ReadOptions) -> ReadOptions:
    """Leave out the columns without a name. Only the first may hold values: pandas' row names."""
    positions = options.choose(header.labels)[1]
    labels = [header.labels[position] for position in positions if header.labels[position]]
    refuse_repeats(labels)
    for position in positions:
        if position and not header.labels[position] and len(frame.column(position).values):
            raise InputError(
                f"line {header.line} has no name for column {position + 1}, which is not empty; "
                "give that column a name, or remove it"
            )
    return options._replace(columns=tuple(labels)) if len(labels) < len(positions) else options


def _refuse_total(frame: _GridFrame, positions: list[int]) -> None:
    """Raise an error if the last row of a one-hot table holds the sums of the others.

    Chance is ruled out if the row is labelled as a total, or if there are many rows and one of the
    sums is above 1.
    """
    if frame.n_rows <= 2:
        return
    fields = frame.grid.below(frame.grid.lines[-2]).rows(1)[0].fields + [""] * len(frame.labels)
    last = {at: quantity(fields[at]) for at in positions if frame.labels[at]}
    is_large = frame.n_rows >= MANY_ROWS and max(last.values(), default=0) > 1
    if (is_large or re.search("(?i)total|sum|^all$", fields[0])) and all(
        np.isclose(frame.nonzero(at, True)[1].sum(), 2 * total) for at, total in last.items()
    ):
        raise InputError(
            f"{frame.place(-1)} holds the sums of the lines above, so it seems to be a total and "
            "not a transaction; remove it"
        )


def _read_baskets(table: Table, options: ReadOptions) -> Reading:
    """Read rows that are baskets. They may differ in length, so they do not make a frame."""
    grid, is_fimi = table.grid(), options.layout == "fimi"
    header = _header_of_baskets(table, options)
    body = _below_header(grid, header)
    body = body if is_fimi else without_padding(body)
    head = body.rows(HEAD_ROWS)
    why = None if options.layout else baskets.why_not_baskets(grid)
    # A single column is no table. It may hold whole baskets, which is asked about below.
    is_one_column = grid.widths.max() == 1
    if why and not is_one_column:
        raise layout_needed(f"{why} (the first are {listed(table.head[0].fields, 4)})")
    rows = [] if options.id_column + options.columns else [row.fields for row in head]
    if holds := baskets.first_column_holds(rows, is_fimi):
        has_header = header.line or (options.header is None and is_header(table))
        name = table.head[0].fields[0] if has_header else ""
        raise baskets.first_column_unclear(holds, rows[-1][0], name or "1")
    ids, chosen = (
        [_position(n, header) for n in names] for names in (options.ids, options.columns)
    )
    fields = body.fields
    if ids or chosen:
        is_item = np.isin(body.positions()[1], chosen or ids, invert=not chosen)
        fields = fields._replace(codes=np.where(is_item, fields.codes, EMPTY))
    elements = Elements.of_lengths(body.widths, fields.take(slice(None)))
    if is_fimi:
        options = options._replace(item_separator="none")
    data = group(split_lists(elements, options.item_separator), body.n_rows, options)
    if why and data.longest <= 1 and options.item_separator is None:
        raise layout_needed(why, _AS_FIMI)
    if options.header is None and not header.line:
        baskets.refuse_title(body, head, is_fimi)
    keep_ids(data, [body.column(position) for position in ids])
    details = [f"layout {options.layout or 'basket'}", *[_describe(header)] * bool(header.line)]
    reading = Reading(data, (int(grid.lines[-1]), "line"), tuple(details))
    return reading if is_fimi else reading._replace(data=_with_integers_merged(data))


def _header_of_baskets(table: Table, options: ReadOptions) -> Header:
    """The header of baskets. Unless the user says so, they have one only if columns are named."""
    top, has_header = table.head[0], options.header
    if not all(str(name).isdecimal() for name in options.named):
        return find_header(table, has_header, options.named)
    if has_header is None and options.named:
        has_header = baskets.is_numbered_header(table.head) or is_header(table)
        if has_header is None:
            raise unclear_header(top)
    return Header(top.fields[: top.width], top.line) if has_header else Header([], 0)


def _position(name: object, header: Header) -> int:
    """The index of a column of baskets. A number counts the columns from 1, whatever the header."""
    if str(name).isdecimal() and int(str(name)):
        return int(str(name)) - 1
    return locate(name, header.labels)


def _with_integers_merged(data: Transactions) -> Transactions:
    """Make one item of `7` and `7.0`. pandas writes the second in each column that has a gap."""
    names = data.names.objects
    if not all(re.fullmatch(r"-?\d+(\.0)?", name) for name in names):
        return data
    has_both = len({name.endswith(".0") for name in names}) > 1
    return rename_items(data, [name.removesuffix(".0") for name in names]) if has_both else data
