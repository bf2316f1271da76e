"""Tables of text as edge lists: what stands above the edges, and whether the rows are edges."""

import re
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.graphs.coded import coded_pairs
from fimine.readers.graphs.columns import (
    is_integer,
    likelier_ends,
    refuse_likelier_ends,
    refuse_unlikely_ends,
    titled_ends,
    usual_ends,
)
from fimine.readers.graphs.counts import Counts, leading_counts
from fimine.readers.graphs.matrices import entry_value
from fimine.readers.graphs.options import GraphOptions
from fimine.readers.graphs.pairs import Pairs
from fimine.readers.text.delimited import HEAD_ROWS
from fimine.readers.text.grid import EMPTY, Grid, Row
from fimine.readers.text.headers import (
    MAX_TITLE_ROWS,
    Header,
    find_header,
    is_header,
    listed,
    locate,
    refuse_title,
    unclear_header,
)

_AS_LIST = {"a line is a vertex and all its neighbours": {"input_format": "adjacency-list"}}
_AS_EDGES = {"a line is one edge, and further fields are ignored": {"input_format": "edges"}}
_NEEDS_TWO_NAMES = "an edge needs two names; write a vertex v that has no edges as `v v`"


class Rows:
    """A `Table` whose rows have all been parsed."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    @cached_property
    def head(self) -> list[Row]:
        return self._grid.rows(HEAD_ROWS if self._grid.widths.max(initial=0) < 100 else 30)

    def grid(self, columns: Any = None) -> Grid:
        return self._grid

    def below(self, line: int) -> "Rows":
        return Rows(self._grid.below(line)) if line else self

    def without_empty_columns(self) -> "Rows":
        """The rows without the columns that are empty throughout, as spreadsheets save some."""
        if not self.head or not any("" in row.fields for row in self.head[:1] + self.head[-1:]):
            return self
        grid = self._grid
        rows, columns = grid.positions()
        is_kept = (np.bincount(columns, grid.fields.codes != EMPTY) > 0)[columns]
        offsets = np.append(0, np.cumsum(np.bincount(rows[is_kept], minlength=grid.n_rows)))
        fields = grid.fields._replace(codes=grid.fields.codes[is_kept])
        return Rows(Grid(fields, offsets, grid.lines))

    @cached_property
    def samples(self) -> list[Row]:
        """The first rows, and the first row of each other length."""
        widths = self._grid.widths
        others = np.flatnonzero(np.bincount(widths)).tolist()
        others = sorted({*others} - {len(row.fields) for row in self.head})[:30]
        later = sorted(int(np.argmax(widths == width)) for width in others)
        return self.head + [
            self._grid.below(line - 1).rows(1)[0] for line in self._grid.lines[later]
        ]

    @cached_property
    def first_names_recur(self) -> list[bool]:
        """For each of the first two fields of the first row, whether it occurs in another row."""
        codes, end = self._grid.fields.codes, self._grid.offsets[1]
        return [bool((codes[end:] == code).any()) for code in codes[: min(end, 2)] if code != EMPTY]


class EdgeLayout(NamedTuple):
    """Where the edges are in a table."""

    header: Header  # Its line is the last one above the edges.
    ends: list[int]  # the indexes of their two columns
    counts: Counts | None = None  # what the first line counts, if it counts anything
    is_header_unclear: bool = False  # The first row was taken for an edge, but may be a header.


def find_layout(rows: Rows, options: GraphOptions, has_sides: bool) -> EdgeLayout:
    """Find the edges in a table that has rows, or raise an error if it may be no edge list."""
    counts = None if options.header is False else leading_counts(rows.head)
    is_unclear = False
    if not (options.input_format or options.columns or titled_ends(rows.head[0].fields)):
        _refuse_spaces_in_names(rows)
    if counts and _are_above_the_edges(counts, rows, options):
        header = _numbered_columns(rows.below(counts.line))._replace(line=counts.line)
    elif options.columns:
        header = find_header(rows, options.header, options.columns, n_alike=2)
    elif options.header is not False and (found := _titled_header(rows)):
        header, counts = found, None
    else:
        header, is_unclear = _first_row_as_header(rows, options)
    body = rows.below(header.line)
    if options.input_format or options.columns:
        named = [locate(name, header.labels) for name in options.columns]
        ends = named or usual_ends(header.labels, [row.fields for row in body.head])
    else:
        is_counted = counts is not None and header.line == counts.line
        ends = _recognise_ends(body, header, bool(header.line) and not is_counted, has_sides)
    return EdgeLayout(header, ends, counts, is_unclear)


def _recognise_ends(body: Rows, header: Header, has_titles: bool, has_sides: bool) -> list[int]:
    """Return the columns of the ends, or raise `OptionsNeeded` if the rows may not be edges."""
    labels, rows = header.labels, [row.fields for row in body.head]
    ends = usual_ends(labels, rows)
    _refuse_collections(body, ends[1])
    fits_titles = titled_ends(labels) and body.grid().widths.max(initial=0) <= len(labels)
    if not fits_titles and _may_be_adjacency_list(body, labels if has_titles else None):
        row = next(row for row in body.samples if row.width > 2)
        cause = (
            "there are more than two names; say what a line means, or put double quotes around "
            "names that contain the separator"
        )
        raise _asking(row, cause, _AS_LIST | _AS_EDGES | likelier_ends(labels, rows, has_sides))
    refuse_likelier_ends(labels, rows, has_sides)
    refuse_unlikely_ends(rows, ends, has_sides)
    return ends


def _numbered_columns(rows: Rows) -> Header:
    return Header([str(index + 1) for index in range(rows.grid().widths.max(initial=2))], 0)


def _are_above_the_edges(counts: Counts, rows: Rows, options: GraphOptions) -> bool:
    """Whether the lines of integers at the top differ from the rows below, and so are no edges."""
    top, below = rows.head[0], rows.below(counts.line).head
    if options.header or top.width == 1:
        return True
    widths = {row.width for row in below}
    has_words = not any(is_integer(field) for row in below for field in row.fields[:2])
    return len(widths) == 1 and (top.width not in widths or has_words)


def _titled_header(rows: Rows) -> Header | None:
    """The row with titles such as `source` and `target`, if there is one with no edge above it."""
    for index, row in enumerate(rows.head[:MAX_TITLE_ROWS]):
        if len(row.fields) > 1 and (ends := titled_ends(row.fields)):
            above = {field for title in rows.head[:index] for field in title.fields[:2]}
            below = {
                name
                for other in rows.head[index:]
                if other.fields != row.fields
                for name in other.fields
            }
            if not (below - {""}) & {*above, *(row.fields[end] for end in ends)}:
                labels = row.fields[: row.width]
                widths = {len(other.fields) for other in rows.head[index + 1 :]}
                return Header(_with_index(labels, widths, rows.below(row.line)), row.line)
    return None


def _with_index(labels: list[str], widths: set[int], body: Rows) -> list[str]:
    """Add an empty label if the header lacks one for a column of row numbers, as R's does."""
    firsts = [row.fields[0] for row in body.head]
    is_index = len(set(firsts)) == len(firsts) and all(map(is_integer, firsts))
    return ["", *labels] if widths == {len(labels) + 1} and is_index else labels


def _first_row_as_header(rows: Rows, options: GraphOptions) -> tuple[Header, bool]:
    """Return the header, and whether it is unclear that there is none."""
    top, body = rows.head[0], rows.below(rows.head[0].line)
    if options.header is False or not (body.head or options.header):
        return _numbered_columns(rows), False
    labels = _with_index(top.fields[: top.width], {len(row.fields) for row in body.head}, body)
    if len(labels) > top.width and not any(map(is_integer, top.fields)):
        return Header(labels, top.line), False
    is_in_list = options.input_format is None and _may_be_adjacency_list(body, None)
    if top.width == 1 or (not any(rows.first_names_recur) and not (is_in_list or options.header)):
        _refuse_title(rows, is_in_list)
    verdict = options.header or is_header(rows, n_alike=2)
    if verdict and not options.header and top.width == 2 and not top.fields[0]:
        raise unclear_header(top)  # It may as well be an edge that lacks a name.
    if verdict:
        return Header(top.fields[: top.width], top.line), False
    return _numbered_columns(rows), verdict is None and not all(rows.first_names_recur)


def _refuse_title(rows: Rows, may_be_list: bool) -> None:
    try:
        refuse_title(rows.head)
    except OptionsNeeded as error:
        raise OptionsNeeded(
            error.cause, {**error.choices, **(_AS_LIST if may_be_list else {})}
        ) from None


def _refuse_collections(body: Rows, second: int) -> None:
    """Refuse rows whose second field is not one name, but attributes or several neighbours."""
    firsts = {row.fields[0] for row in body.head}
    for row in body.samples:
        field = "".join(row.fields[second : second + 1])
        parts = re.split("[ ,;|]+", field)
        if field.startswith(("[", "{")) or (len(parts) > 1 and firsts.issuperset(parts)):
            cause = (
                "the second field is not one name; write a line for each edge, or give each "
                "neighbour of an adjacency list a field of its own"
            )
            raise _asking(row, cause, {"it is one name after all": {"input_format": "edges"}})


def _refuse_spaces_in_names(rows: Rows) -> None:
    """Refuse a line from networkx whose attributes come later than after two names."""
    for row in rows.samples:
        at = [index for index, field in enumerate(row.fields) if field.startswith(("{}", "{'"))]
        if at and at[0] > 2:
            raise _error(row, "a name has spaces; write the file with commas between its fields")


def _may_be_adjacency_list(body: Rows, labels: list[str] | None) -> bool:
    """Whether the fields after the second may be further neighbours, and not weights or the like.

    `labels` are those of the header, if there is one.
    """
    rows = [[*filter(None, row.fields)] for row in body.samples]
    names, later = {name for row in rows for name in row[:2]}, [f for row in rows for f in row[2:]]
    are_numbered = all(map(is_integer, names))
    if not later or any(row[2].startswith(("{", "#")) for row in rows if len(row) > 2):
        return False
    if (
        not all(map(is_integer, later))
        if are_numbered
        else None not in map(entry_value, set(later))
    ):
        return False
    firsts = body.grid().codes_at(0)
    has_own_lines = np.bincount(firsts[firsts != EMPTY]).max(initial=0) == 1
    recurs, widths = not names.isdisjoint(later), {*map(len, rows)}
    if len(widths) > 1:
        if labels and max(widths) <= len(labels):  # Some fields of a table may be empty.
            return bool(has_own_lines and recurs)
        return bool(has_own_lines or not are_numbered or widths != {2, 3})
    if not has_own_lines or any(len(set(row)) < len(row) for row in rows):
        return False
    if labels:
        return recurs and not are_numbered and labels[0] != ""
    return recurs or (not are_numbered and len(set(later)) == len(later))


def _error(row: Row, cause: str) -> InputError:
    return InputError(
        f"line {row.line} ({listed([field[:40] for field in row.fields[: row.width]], 4)}): {cause}"
    )


def _asking(row: Row, cause: str, choices: dict[str, Any]) -> OptionsNeeded:
    return OptionsNeeded(str(_error(row, cause)), choices)


def edge_pairs(rows: Rows, layout: EdgeLayout) -> Pairs:
    """Read the edges. A header that is repeated, as in concatenated files, is left out."""
    grid = rows.grid().below(layout.header.line)
    codes = np.column_stack([grid.codes_at(index) for index in layout.ends])
    if (is_empty := codes == EMPTY).any():
        row = grid.below(grid.lines[is_empty.argmax() // 2] - 1).rows(1)[0]
        if row.width == 1 and grid.widths.max() > 1:
            raise _asking(row, _NEEDS_TWO_NAMES, _AS_LIST)
        raise _error(row, _NEEDS_TWO_NAMES)
    if layout.is_header_unclear:
        raise unclear_header(rows.head[0])
    if layout.header.line and not any(map(is_integer, layout.header.labels)):
        titled = rows.grid().below(layout.header.line - 1)
        top = titled.fields.codes[: titled.offsets[1]]
        one, other = (top[end] if end < len(top) else EMPTY for end in layout.ends)
        if (is_repeated := (codes[:, 0] == one) & (codes[:, 1] == other)).any():
            codes = codes[~is_repeated]
    return coded_pairs(codes, grid)
