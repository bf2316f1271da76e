"""Transactions from a CSV or TSV file, in each layout."""

import logging
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names, typed
from fimine.data.transactions import Transactions
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.csv_file import SEPARATORS, CsvFile, Grid
from fimine.readers.tables.headers import (
    Header,
    find_header,
    refuse_numbered_header,
    too_many_cells,
    why_not_baskets,
)
from fimine.readers.tables.layouts import (
    Column,
    Integers,
    from_cells,
    from_long,
    from_table,
    not_a_quantity,
    quantity,
    refuse_repeats,
)
from fimine.readers.tables.options import ReadOptions, layout_choices, listed
from fimine.readers.text.decoding import decode
from fimine.readers.text.fimi import read_fimi
from fimine.readers.text.streams import PIECE, Held, Source
from fimine.readers.transactions import has_words_above_numbers

logger = logging.getLogger("fimine")

_AS_FIMI = {"each line is a transaction, with blanks between its items": {"layout": "fimi"}}
_QUOTED_WORD = re.compile(rb'(?<!\S)"')
_TOTAL = re.compile("total|sum", re.IGNORECASE)
_MANY_ROWS = 10


class _Read(NamedTuple):
    data: Transactions
    n_lines: int
    remarks: list[str]
    n_left_out: int = 0


def read_text(source: Source, reading: ReadOptions, is_csv: bool, n_threads: int) -> Transactions:
    """Read a file that is not plainly FIMI. `is_csv` if its name or the options say so."""
    text = decode(source, reading.encoding)
    try:
        sheet = CsvFile(text.utf8, reading.separator)
        if reading.layout == "fimi" or (not is_csv and _is_fimi(sheet)):
            return _read_words(source, text.utf8)
        if not sheet.head:
            return Transactions([0], [], [])
        if reading.layout == "long":
            read = _read_long(sheet, reading, n_threads)
        else:
            read = _READERS[reading.layout or "basket"](sheet, reading)
    except OptionsNeeded as error:
        raise OptionsNeeded(f"{source}: {error.cause}", error.choices) from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    data = read.data
    how = [reading.layout or "basket", SEPARATORS.get(sheet.separator, repr(sheet.separator))]
    how += [text.encoding] * (text.encoding != "utf-8") + read.remarks
    left_out = f"; {_some(read.n_left_out, 'line')} left out for an empty id or item"
    logger.log(
        logging.WARNING if read.n_left_out else logging.INFO,
        "%s: read %s as %s of %s, the longest with %s (%s)%s",
        source,
        _some(read.n_lines, "line"),
        _some(data.n_rows, "transaction"),
        _some(data.n_items, "item"),
        data.longest,
        ", ".join(how),
        left_out if read.n_left_out else "",
    )
    data.names = Names(typed(data.names.objects))
    return data


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _is_fimi(sheet: CsvFile) -> bool:
    """For a file whose name says nothing: whether blanks divide its items, or a separator does."""
    if has_words_above_numbers(sheet.utf8[:PIECE]):
        raise OptionsNeeded(
            f"line {sheet.head[0].line} has words, above lines of numbers; remove it if it is "
            "a title or a comment, or say what it is",
            {"its words are items": {"layout": "fimi"}} | dict(list(layout_choices().items())[1:]),
        )
    if sheet.separator.encode() not in sheet.utf8:
        if _QUOTED_WORD.search(sheet.utf8):
            quoted = {"quotes enclose names": {"layout": "basket", "separator": " "}}
            raise OptionsNeeded(
                "there are quotes; say what they mean",
                quoted | {"they are part of the names": {"layout": "fimi"}},
            )
        return True
    filled = [[cell for cell in row.cells if cell] for row in sheet.head]
    n_split = sum(len(cells) > 1 for cells in filled)
    has_blanks = [len(cells[0].split()) > 1 for cells in filled if len(cells) == 1]
    if sheet.separator == "\t" and (
        not n_split or not sheet.utf8.translate(None, b"0123456789 \t\r\n")
    ):
        return True
    if sum(has_blanks) >= max(1, n_split):
        name = SEPARATORS[sheet.separator]
        raise OptionsNeeded(
            f"some lines have {name}, and others only blanks; say which divide the items",
            _AS_FIMI
            | {f"each line is a transaction, with {name} between its items": {"layout": "basket"}},
        )
    return False


def _read_words(source: Source, utf8: bytes) -> Transactions:
    data = read_fimi(Held(str(source), utf8))
    data.names = Names(data.names.objects)  # a name with a quote is spelt anew
    return data


def _read_baskets(sheet: CsvFile, reading: ReadOptions) -> _Read:
    grid = sheet.grid(sheet.head[0].place + 1 if reading.header else 0)
    if reading.layout is None:
        why = (
            "columns are named"
            if reading.named
            else why_not_baskets(sheet.grid() if reading.header else grid)
        )
        if why:
            choices = layout_choices() | (_AS_FIMI if grid.widths.max(initial=0) == 1 else {})
            start = listed(sheet.head[0].cells, 4)
            raise OptionsNeeded(f"{why}, so say which layout this is (it starts {start})", choices)
    if reading.header is None:
        refuse_numbered_header(sheet.head)
    return _Read(from_cells(grid.places()[0], grid.cells, len(grid.widths)), grid.n_lines, [])


def _read_long(sheet: CsvFile, reading: ReadOptions, n_threads: int) -> _Read:
    from fimine.readers.tables.long import read_columns

    header = find_header(sheet.head, reading)
    ids, held = reading.choose(header.labels)
    *id_columns, items = read_columns(sheet, header, ids, held[0], n_threads)
    data, n_left_out = from_long(id_columns, items, n_threads)
    names = [" and ".join(repr(header.labels[place]) for place in part) for part in (ids, held)]
    remarks = [*_remarks(header), f"id {names[0]}", f"item {names[1]}"]
    return _Read(data, header.first + len(items.codes), remarks, n_left_out)


def _remarks(header: Header) -> list[str]:
    return [f"header at line {header.row.line}" if header.row else "no header"]


def _read_matrix(sheet: CsvFile, reading: ReadOptions) -> tuple[Header, Grid, list[int], Integers]:
    """The header, the rows below it, the places of the columns to use, and all cells' codes."""
    header = find_header(sheet.head, reading)
    grid, labels = sheet.grid(header.first), header.labels
    if header.row is None:
        header.labels[len(labels) :] = map(str, range(len(labels) + 1, int(grid.widths.max()) + 1))
    rows, columns = grid.places()
    inside = columns < len(labels)
    for cell in np.flatnonzero(~inside & (grid.cells.codes >= 0))[:1]:
        raise too_many_cells(grid.lines[rows[cell]], header)
    matrix = np.full((len(grid.widths), len(labels)), -1, np.int32)
    matrix[rows[inside], columns[inside]] = grid.cells.codes[inside]
    held = reading.choose(labels)[1]
    for place in held:
        # pandas and R leave the column of row names unnamed.
        if place and not labels[place] and (matrix[:, place] >= 0).any():
            raise InputError(f"line {sheet.head[0].line} gives column {place + 1} no name")
    return header, grid, [place for place in held if labels[place]], matrix


def _read_table(sheet: CsvFile, reading: ReadOptions) -> _Read:
    header, grid, held, matrix = _read_matrix(sheet, reading)
    columns = []
    for place in held:
        used, codes = np.unique(matrix[:, place], return_inverse=True)
        column = Column(codes, used.tolist())
        columns.append(
            column.renamed(None if c < 0 else grid.cells.values[c] for c in column.values)
        )
    data = from_table([header.labels[place] for place in held], columns, len(matrix))
    return _Read(data, grid.n_lines, _remarks(header))


def _read_onehot(sheet: CsvFile, reading: ReadOptions) -> _Read:
    header, grid, held, matrix = _read_matrix(sheet, reading)
    labels, values = [header.labels[place] for place in held], grid.cells.values
    refuse_repeats(labels)
    if (
        held[:1] == [0]
        and not reading.named
        and len(np.unique(matrix[:, 0])) == len(matrix) >= _MANY_ROWS
    ):
        raise OptionsNeeded(
            f"the column {labels[0]!r} differs in every row, as ids do and items do not",
            {"to leave it out": {"layout": "onehot", "id_column": labels[0]}},
        )
    numbers, matrix = np.array([*map(quantity, values), 0], np.float64), matrix[:, held]
    if len(matrix) > 2 and _is_total(grid, numbers, matrix):
        raise InputError(f"line {grid.lines[-1]} holds the sums of the lines above; remove it")
    rows, columns = np.nonzero((numbers != 0)[matrix])
    for cell in np.flatnonzero(~(numbers > 0)[matrix[rows, columns]])[:1]:
        row, column = rows[cell], columns[cell]
        fault = not_a_quantity(labels[column], values[matrix[row, column]])
        raise InputError(f"line {grid.lines[row]}: {fault}")
    data = from_cells(rows, Column(columns, labels), len(matrix))
    return _Read(data, grid.n_lines, _remarks(header))


def _is_total(grid: Grid, numbers: NDArray[np.float64], matrix: Integers) -> bool:
    """Whether the last row sums the others, where its label or their number rules out chance."""
    label = grid.cells.codes[-grid.widths[-1]]
    is_labelled = label >= 0 and _TOTAL.search(grid.cells.values[label])
    last = numbers[matrix[-1]]
    return bool(is_labelled or (len(matrix) >= _MANY_ROWS and last.max(initial=0) > 1)) and all(
        np.isclose(numbers[column[:-1]].sum(), total)
        for column, total in zip(matrix.T, last, strict=True)
    )


_READERS = {"basket": _read_baskets, "onehot": _read_onehot, "table": _read_table}
