"""Splitting a CSV or TSV file into rows and fields with the `csv` module."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from fimine.errors import InputError
from fimine.readers.tables.layouts import Column, Integers

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "vertical bars"}
_HEAD_ROWS = 1000  # The separator and the header are found from this many rows.
_EXCEL_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n"])"?(?=[\r\n])', re.IGNORECASE)


class Row(NamedTuple):
    position: int  # from 0, among all rows including the empty ones
    line: int  # from 1; a quoted field may span several lines
    fields: list[str]  # without the whitespace around them


class Grid(NamedTuple):
    """The rows of a file that are not empty.

    `fields` has the fields of all rows, one row after another. For each row, `widths` has its
    number of fields and `lines` has the line at which it starts.
    """

    fields: Column
    widths: Integers
    lines: Integers
    n_lines: int  # in the file

    def positions(self) -> tuple[Integers, Integers]:
        """Return the row and the column of each field."""
        rows = np.repeat(np.arange(len(self.widths), dtype=np.int32), self.widths)
        return rows, np.arange(len(rows)) - (np.cumsum(self.widths) - self.widths)[rows]


class CsvFile:
    """The text of a CSV file and its separator, which is detected if it is not given."""

    def __init__(self, utf8: bytes, separator: str | None) -> None:
        if hint := _EXCEL_SEPARATOR_LINE.match(utf8):
            utf8, separator = utf8[hint.end() :], separator or hint[1].decode()
        self.utf8 = utf8
        self.separator = separator or self._best_separator()

    def _best_separator(self) -> str:
        """Return the separator that splits the most rows, and then leaves the fewest quotes.

        `csv.Sniffer` is of no use here: it expects rows of equal length, which baskets are not.
        """

        def score(separator: str) -> tuple[int, int]:
            try:
                rows = list(islice(self._reader(separator), _HEAD_ROWS))
            except csv.Error:
                return -1, 0
            return sum(len(row) > 1 for row in rows), -"".join(chain(*rows)).count('"')

        present = [separator for separator in SEPARATORS if separator.encode() in self.utf8]
        return max(present, key=score, default=",")

    def _reader(self, separator: str) -> "csv._reader":  # type: ignore[name-defined]
        lines = io.TextIOWrapper(io.BytesIO(self.utf8), "utf-8", newline="")
        # An empty row is added at the end. If it does not come out, a quote was left open.
        return csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the line at which each row starts and the row's fields. The last row is empty."""
        reader, start, line, row = self._reader(self.separator), 1, 1, list[str]()
        try:
            for row in reader:
                start, line = line, reader.line_num + 1
                yield start, row
        except csv.Error:
            start = line
        else:
            if not row:
                return
        raise InputError(
            f"line {start} opens a quote that is never closed, or has a field longer than the "
            "limit of 128 KB; close the quote or shorten the field"
        )

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not empty."""
        rows = (Row(i, line, [*map(str.strip, row)]) for i, (line, row) in enumerate(self.rows()))
        return list(islice((row for row in rows if any(row.fields)), _HEAD_ROWS))

    def grid(self, first: int = 0) -> Grid:
        """Read all rows from the one with the index `first` on."""
        ids: defaultdict[str, int] = defaultdict(count().__next__)
        codes, widths, lines, id_of = list[int](), list[int](), list[int](), ids.__getitem__
        for line, row in islice(self.rows(), first, None):
            codes += map(id_of, row)
            widths.append(len(row))
            lines.append(line)
        fields = Column(np.array(codes, np.int32), list(ids))
        fields = fields.renamed(value.strip() or None for value in fields.values)
        sizes = np.array(widths, np.int64)
        filled = np.append(0, np.cumsum(fields.codes >= 0))[np.append(0, np.cumsum(sizes))]
        kept = np.diff(filled) > 0
        fields = fields._replace(codes=fields.codes[np.repeat(kept, sizes)])
        return Grid(fields, sizes[kept], np.array(lines)[kept], lines[-1] - 1)
