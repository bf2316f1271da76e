"""A long CSV file of nothing but plain numerals, which pandas parses far faster as integers.

That would merge `007` with `7`. But every other way to write an integer is longer than the plain
one, so all cells are plain if the plain lengths of their values add up to the size of the text.
"""

import io
import re
import threading
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fimine.native.jit import entry
from fimine.readers.tables.csv_file import CsvFile
from fimine.readers.tables.headers import Header
from fimine.readers.tables.layouts import Column
from fimine.runtime.parallel import count_parts, run_parallel

SMALLEST = 1 << 20  # bytes; a shorter file is read as text in no time
_PIECE = 1 << 22
_LINE_END = re.compile(rb"\r\n?|\n")
_CR, _LF = b"\r\n"


def read_numerals(
    sheet: CsvFile, header: Header, ids: list[int], item: int, n_threads: int
) -> list[Column] | None:
    """As `long.read_columns`, or None unless each cell is a plain numeral below 2**31."""
    text, places = sheet.utf8, [*ids, item]
    body = [row for row in sheet.head if row.place >= header.first]
    if len(text) < SMALLEST or not body or body[0].place != header.first:
        return None
    if not all(cell.isdecimal() for row in body for cell in row.cells):
        return None
    line_ends, cuts = _LINE_END.finditer(text), [0]
    for _ in range(body[0].line - 1):
        cuts[0] = next(line_ends).end()
    while cuts[-1] < len(text):
        cuts.append(text.find(b"\n", cuts[-1] + _PIECE) + 1 or len(text))
    pieces: list[Any] = list(pairwise(cuts))
    turns, n_parts = iter(range(len(pieces))), count_parts(len(pieces), 1, n_threads)

    def parse(part: int, failed: threading.Event) -> None:
        for turn in turns:
            piece = text[slice(*pieces[turn])]
            pieces[turn] = _parse(piece, sheet.separator, len(header.labels), places)
            if pieces[turn] is None or failed.is_set():
                failed.set()
                return

    run_parallel(parse, n_parts)
    if None in pieces:
        return None
    columns: dict[int, Column] = {}

    def code(part: int, failed: threading.Event) -> None:
        for index in range(part, len(places), n_parts):
            columns[index] = _code([piece[index] for piece in pieces], places[index] != item)

    run_parallel(code, n_parts)
    return [columns[index] for index in range(len(places))]


def _parse(
    text: bytes, separator: str, n_columns: int, places: list[int]
) -> list[NDArray[np.int32]] | None:
    try:
        frame = pd.read_csv(
            io.BytesIO(text), sep=separator, header=None, na_filter=False, low_memory=False
        )
    except (ValueError, OverflowError):
        return None
    if frame.shape[1] != n_columns or (frame.dtypes != np.int64).any():
        return None
    columns, size = np.empty((n_columns, len(frame)), np.int32), 0
    for place, column in enumerate(columns):
        values = np.ascontiguousarray(frame[place]).view()
        values.flags.writeable = False  # one type for the kernel, in any version of pandas
        if (n_digits := _narrow(values, column)) < 0:
            return None
        size += n_digits + len(column)  # a separator or a line's end follows each cell
    if b"\r" in text:
        letters = np.frombuffer(text, np.uint8)
        size += int(np.count_nonzero((letters[:-1] == _CR) & (letters[1:] == _LF)))
    is_plain = size == len(text) + (text[-1] not in (_CR, _LF))
    return [columns[place] for place in places] if is_plain else None


@entry("the reader of long tables of numbers")
def _narrow(values: Any, narrowed: Any) -> int:
    """Copy the values, and count their digits; -1 if one does not fit."""
    n_digits, bits = len(values), 0
    for row in range(len(values)):
        value = narrowed[row] = values[row]
        bits |= value
        power = 1
        for _ in range(9):
            power *= 10
            n_digits += value >= power
    return -1 if bits >> 31 else n_digits


def _code(pieces: list[NDArray[np.int32]], is_id: bool) -> Column:
    """Number the distinct values in order of arrival, as the reader of text does."""
    codes, size = np.concatenate(pieces), max(int(piece.max()) for piece in pieces) + 1
    if size > 4 * len(codes):
        codes, values = pd.factorize(codes)
    else:
        values = np.empty(size, np.int32)  # only the pages in use take memory
        values = values[: _number(codes, np.zeros(size, np.int32), values)]
    return Column(codes, range(len(values)) if is_id else list(map(str, values.tolist())))


@entry()
def _number(cells: Any, by_value: Any, values: Any) -> int:
    """Replace each value by its code. `by_value` holds 1 + the code of each one met."""
    count = 0
    for row in range(len(cells)):
        value = np.uint32(cells[row])
        if not by_value[value]:
            values[count] = value
            count += 1
            by_value[value] = count
        cells[row] = by_value[value] - 1
    return count
