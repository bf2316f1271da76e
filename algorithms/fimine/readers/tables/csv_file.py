"""The cells of a CSV or TSV file, as the `csv` module splits them."""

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

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_HEAD = 1000  # rows that show the separator and the header
_EXCELS_HINT = re.compile(rb'"?sep=([^\r\n"])"?(?=[\r\n])', re.IGNORECASE)


class Row(NamedTuple):
    place: int  # among all rows, empty ones too
    line: int
    cells: list[str]  # without the blanks around them


class Grid(NamedTuple):
    """Rows that are not empty. `cells` has their `widths` cells, one row after another."""

    cells: Column
    widths: Integers
    lines: Integers
    n_lines: int  # in the file

    def places(self) -> tuple[Integers, Integers]:
        """Each cell's row and column."""
        rows = np.repeat(np.arange(len(self.widths), dtype=np.int32), self.widths)
        return rows, np.arange(len(rows)) - (np.cumsum(self.widths) - self.widths)[rows]


class CsvFile:
    def __init__(self, utf8: bytes, separator: str | None) -> None:
        if hint := _EXCELS_HINT.match(utf8):
            utf8, separator = utf8[hint.end() :], separator or hint[1].decode()
        self.utf8 = utf8
        self.separator = separator or self._best_separator()

    def _best_separator(self) -> str:
        """The one that splits most rows. `csv.Sniffer` needs equal rows, which baskets are not."""

        def merit(separator: str) -> tuple[int, int]:
            try:
                rows = list(islice(self._reader(separator), _HEAD))
            except csv.Error:
                return -1, 0
            return sum(len(row) > 1 for row in rows), -"".join(chain(*rows)).count('"')

        present = [separator for separator in SEPARATORS if separator.encode() in self.utf8]
        return max(present, key=merit, default=",")

    def _reader(self, separator: str) -> "csv._reader":  # type: ignore[name-defined]
        lines = io.TextIOWrapper(io.BytesIO(self.utf8), "utf-8", newline="")
        # The last row is the empty one added here, unless an open quote swallows it.
        return csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the line where it starts, and then an empty one."""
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
            f"line {start} opens a quote that is not closed, or has a cell over 128 KB"
        )

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not empty."""
        rows = (Row(i, line, [*map(str.strip, row)]) for i, (line, row) in enumerate(self.rows()))
        return list(islice((row for row in rows if any(row.cells)), _HEAD))

    def grid(self, first: int = 0) -> Grid:
        """All rows from the one at the place `first` on."""
        ids: defaultdict[str, int] = defaultdict(count().__next__)
        codes, widths, lines, id_of = list[int](), list[int](), list[int](), ids.__getitem__
        for line, row in islice(self.rows(), first, None):
            codes += map(id_of, row)
            widths.append(len(row))
            lines.append(line)
        cells = Column(np.array(codes, np.int32), list(ids))
        cells = cells.renamed(value.strip() or None for value in cells.values)
        sizes = np.array(widths, np.int64)
        filled = np.append(0, np.cumsum(cells.codes >= 0))[np.append(0, np.cumsum(sizes))]
        kept = np.diff(filled) > 0
        cells = cells._replace(codes=cells.codes[np.repeat(kept, sizes)])
        return Grid(cells, sizes[kept], np.array(lines)[kept], lines[-1] - 1)
