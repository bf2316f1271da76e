"""A sheet of an Excel or OpenDocument workbook, which is read like a CSV file."""

import io
from collections.abc import Collection
from itertools import chain
from typing import Any

import numpy as np

from fimine.errors import InputError, OptionsNeeded, import_extra, unknown
from fimine.readers.tables.elements import encode
from fimine.readers.tables.frames import Reading
from fimine.readers.tables.grids import from_table
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.decoding import clean, read_bytes
from fimine.readers.text.delimited import COMMENTS, HEAD_ROWS
from fimine.readers.text.grid import EMPTY, Grid
from fimine.readers.text.streams import Source


class _Sheet:
    """The rows of a sheet as a `Table`. Blank rows and comments are left out."""

    def __init__(self, rows: list[list[Any]], first_line: int, options: ReadOptions) -> None:
        fields = encode(chain.from_iterable(rows))
        fields = fields.renamed(map(_as_text, fields.values))
        width = len(rows[0]) if rows else 1
        lines, matrix = first_line + np.arange(len(rows)), fields.codes.reshape(-1, width)
        marks = COMMENTS[options.comments]
        is_comment = np.array([*(value.startswith(marks) for value in fields.values), False])
        is_kept = (matrix != EMPTY).any(axis=1) & ~is_comment[matrix[:, 0]]
        is_kept &= lines > (options.skip_lines or 0)
        grid = Grid(fields, width * np.arange(len(rows) + 1), lines)
        self._grid = grid if is_kept.all() else grid.take(np.flatnonzero(is_kept))
        self.head = self._grid.rows(HEAD_ROWS)

    def grid(self, columns: Collection[int] | None = None) -> Grid:
        return self._grid


def _as_text(value: Any) -> str | None:
    """A cell's value as it would be typed. A spreadsheet stores every number as a float."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return clean(str(value)).strip() or None


def _rows_of(sheet: Any) -> list[list[Any]]:
    """The rows of a sheet. The value of cells that are merged down a column is put in each."""
    rows: list[list[Any]] = sheet.to_python()
    first_row, first_column = sheet.start or (0, 0)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top >= first_row and 0 <= left - first_column < sheet.width:
            merged = rows[top - first_row : bottom - first_row + 1]
            for row in merged[1:]:
                row[left - first_column] = merged[0][left - first_column]
    return rows


def read_excel(source: Source, options: ReadOptions, n_threads: int) -> Reading:
    """Read the sheet that the options name, or else the only one that is not empty."""
    options.refuse(["separator", "encoding"], "a workbook")
    calamine = import_extra("python_calamine", "excel", "reading a workbook")
    content = read_bytes(source, True, True)
    try:
        workbook = calamine.load_workbook(io.BytesIO(content))
        names = workbook.sheet_names
        if options.sheet is not None and options.sheet not in names:
            raise InputError(unknown("sheet", options.sheet, names))
        chosen = [name for name in names if options.sheet in (None, name)]
        try:
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=True) for name in chosen]
        except calamine.MergedCellsNotSupported:
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in chosen]
    except calamine.CalamineError as error:
        raise InputError(
            f"this is not a complete workbook ({error}); if it is a zip archive, extract it"
        ) from None
    sheets = [sheet for sheet in sheets if sheet.height] or sheets[:1]
    if len(sheets) > 1:
        raise OptionsNeeded(
            f"the workbook has {len(sheets)} sheets; say which one to read",
            {f"the sheet {sheet.name!r}": {"sheet": sheet.name} for sheet in sheets},
        )
    first_line = 1 + (sheets[0].start or [0])[0]
    reading = from_table(_Sheet(_rows_of(sheets[0]), first_line, options), options, n_threads)
    return reading._replace(details=(f"sheet {sheets[0].name!r}", *reading.details))
