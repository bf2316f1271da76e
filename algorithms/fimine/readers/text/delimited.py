"""A table in delimited text, and the rule that finds its separator."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Protocol

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.text.fields import split_fields
from fimine.readers.text.grid import Grid, Row

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "vertical bars", " ": "spaces"}
# What a comment begins with, for each value of the option `comments`.
COMMENTS = {None: ("# ", "% "), True: ("#", "%"), False: ()}
HEAD_ROWS = 1000  # The separator and the header are found from at most this many rows.
_MIN_HEAD_ROWS = 30
_HEAD_BYTES = 1 << 16
_SEARCHED_BYTES = 1 << 20  # for the characters that may be the separator
# The first field of a line whose fields are separated by spaces although a comma follows. It has
# two numbers, or two names before networkx's attributes or before a weight with a decimal comma.
_SPACED = r"\d+ +\d+ +\S.*|\S+ +\S+ +(\{.*|-?\d+)"


class Table(Protocol):
    """Rows of fields, from delimited text or from a spreadsheet."""

    @property
    def head(self) -> list[Row]:
        """The first rows that are not blank."""

    def grid(self, columns: Collection[int] | None = None) -> Grid:
        """All rows that are not blank. Fields outside `columns` may be left unread."""


def parse_separator(separator: str | None) -> str | None:
    """Check a separator as a user gives it, and return its character."""
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(separator), separator)
    if separator is not None and not re.fullmatch(r"[\t !#-~]|[\x01\x1c-\x1f]", str(separator)):
        raise InputError(
            "the separator must be 'tab' or one ASCII character other than a double quote or "
            f"a line break, not {separator!r}"
        )
    return separator


class Delimited:
    """Text from `decode` as a table. Its separator is found if it is not given.

    `comments` and `has_quotes` are as for `split_fields`. If `may_be_spaces`, the separator may be
    found to be " ", which stands for any run of spaces and tabs.
    """

    def __init__(
        self,
        utf8: bytes,
        separator: str | None = None,
        comments: Collection[str] = ("# ",),
        may_be_spaces: bool = False,
        has_quotes: bool = True,
    ) -> None:
        if hint := re.match(rb'(?i)"?sep=([^\r\n"])"?(?=[\r\n])', utf8):  # Excel's convention
            utf8, separator = utf8[hint.end() :], separator or hint[1].decode()
        self.utf8, self.comments, self.has_quotes = utf8, comments, has_quotes
        self.separator = separator or self._find_separator(may_be_spaces)

    @cached_property
    def head(self) -> list[Row]:
        return self._sample(self.separator).rows(HEAD_ROWS) or self.grid().rows(HEAD_ROWS)

    def grid(self, columns: Collection[int] | None = None) -> Grid:
        grid, bad_line = split_fields(
            self.utf8, self.separator, self.comments, columns, self.has_quotes
        )
        if bad_line:
            raise InputError(
                f"line {bad_line} opens a quote that is never closed at the end of a field; close "
                'it, or put quotes around the whole name and write the quote in it twice ("")'
            )
        return grid

    def _sample(self, separator: str) -> Grid:
        """The rows at the start of the text, up to any bad quote."""
        size = _HEAD_BYTES
        while True:
            end = self.utf8.find(b"\n", size) + 1 or self.utf8.find(b"\r", size) + 1 or None
            grid = split_fields(self.utf8[:end], separator, self.comments, None, self.has_quotes)[0]
            if end is None or grid.n_rows >= _MIN_HEAD_ROWS:
                return grid
            size *= 16

    def _find_separator(self, may_be_spaces: bool) -> str:
        """Return the separator that splits the most rows, or raise `OptionsNeeded`.

        Of several that split many rows, the first that makes a rectangle wins, or else the tab.
        `csv.Sniffer` is of no use here: it expects rows of equal length, which baskets are not.
        """
        start = self.utf8[:_SEARCHED_BYTES]
        samples = {mark: self._sample(mark) for mark in "\t;,|" if mark.encode() in start}
        n_split = {mark: np.count_nonzero(grid.widths > 1) for mark, grid in samples.items()}
        most = max(n_split.values(), default=0)
        rivals = [mark for mark in samples if 2 * n_split[mark] > most]
        if not rivals:  # A separator may still come later in the file.
            later = (mark for mark in "\t;,|" if mark.encode() in self.utf8)
            return " " if may_be_spaces else next(later, ",")
        n_quotes = {mark: "".join(samples[mark].fields.values).count('"') for mark in rivals}
        rivals = [mark for mark in rivals if n_quotes[mark] == min(n_quotes.values())]
        rectangles = [mark for mark in rivals if _is_rectangle(samples[mark])]
        best = (rectangles or rivals)[0]
        if len(rivals) > 1 and not rectangles and best != "\t":
            raise _unclear_separator(rivals)
        if may_be_spaces:
            rows = [[*filter(None, row.fields)] for row in samples[best].rows(HEAD_ROWS)]
            n_spaced = sum(len(row) == 1 and " " in row[0] for row in rows)
            is_numeric = "".join(samples[best].fields.values).replace(" ", "").isdecimal()
            if best == "\t" and (is_numeric or all(len(row) == 1 for row in rows)):
                return " "
            if best == "," and all(re.fullmatch(_SPACED, row[0]) for row in rows):
                return " "
            if n_quotes[best] and (spaced := self._sample(" ")).n_rows >= len(rows):
                return best if '"' in "".join(spaced.fields.values) else " "
            if n_spaced >= max(1, sum(len(row) > 1 for row in rows)):
                raise _unclear_separator([" ", best])
        return best


def _is_rectangle(grid: Grid) -> bool:
    """Whether all rows have the same number of fields, apart from titles and a few others."""
    counts = np.bincount(grid.widths, minlength=3)
    return bool(counts[2:].max() >= 0.9 * np.count_nonzero(np.cumsum(grid.widths > 1)))


def _unclear_separator(marks: list[str]) -> OptionsNeeded:
    return OptionsNeeded(
        f"the lines have {' and '.join(SEPARATORS[mark] for mark in marks)}; "
        "say which of these separate the names",
        {SEPARATORS[mark]: {"separator": mark.replace("\t", "tab")} for mark in marks},
    )
