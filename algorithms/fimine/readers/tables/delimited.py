"""Reading transactions from a CSV or TSV file, in any of the layouts."""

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
    too_many_fields,
    why_not_baskets,
)
from fimine.readers.tables.layouts import (
    Column,
    Integers,
    from_elements,
    from_long,
    from_table,
    not_a_quantity,
    quantity,
    refuse_repeats,
)
from fimine.readers.tables.options import ReadOptions, layout_choices, listed
from fimine.readers.text.decoding import decode
from fimine.readers.text.fimi import has_words_above_numbers, read_fimi
from fimine.readers.text.streams import CHUNK_SIZE, InMemoryFile, Source

logger = logging.getLogger("fimine")

_AS_FIMI = {"each line is a transaction, with spaces between its items": {"layout": "fimi"}}
_QUOTED_WORD = re.compile(rb'(?<!\S)"')
_TOTAL = re.compile("total|sum", re.IGNORECASE)
_MANY_ROWS = 10  # With this many rows, a pattern in a one-hot column is not taken for chance.


class _Outcome(NamedTuple):
    """The transactions of a file, and the facts for the notice that says how it was read."""

    data: Transactions
    n_lines: int
    details: list[str]
    n_left_out: int = 0


def read_text(source: Source, options: ReadOptions, is_csv: bool, n_threads: int) -> Transactions:
    """Decode and read a file that may be CSV, or FIMI that needs decoding.

    `is_csv` is true if the file's name or the options say that it is CSV. A notice tells what was
    read, so that the user can see whether the file was understood.
    """
    text = decode(source, options.encoding)
    try:
        csv_file = CsvFile(text.utf8, options.separator)
        if options.layout == "fimi" or (not is_csv and _is_fimi(csv_file)):
            return _read_decoded_fimi(source, text.utf8)
        if not csv_file.head:
            return Transactions([0], [], [])
        if options.layout == "long":
            outcome = _read_long(csv_file, options, n_threads)
        else:
            outcome = _READERS[options.layout or "basket"](csv_file, options)
    except OptionsNeeded as error:
        raise OptionsNeeded(f"{source}: {error.cause}", error.choices) from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    data = outcome.data
    separator = SEPARATORS.get(csv_file.separator, repr(csv_file.separator))
    how = [f"layout {options.layout or 'basket'}", f"separated by {separator}"]
    how += [f"encoding {text.encoding}"] * (text.encoding != "utf-8") + outcome.details
    left_out = (
        f"; left out {_count_of(outcome.n_left_out, 'line')} in which the id or the item is empty"
    )
    logger.log(
        logging.WARNING if outcome.n_left_out else logging.INFO,
        "%s: read %s as %s of %s; the longest transaction has %s (%s)%s",
        source,
        _count_of(outcome.n_lines, "line"),
        _count_of(data.n_rows, "transaction"),
        _count_of(data.n_items, "item"),
        _count_of(data.longest, "item"),
        ", ".join(how),
        left_out if outcome.n_left_out else "",
    )
    data.names = Names(typed(data.names.objects))
    return data


def _count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _is_fimi(csv_file: CsvFile) -> bool:
    """Whether spaces separate the items of a file whose name does not tell its format.

    Raise `OptionsNeeded` if the file can be read in more than one way.
    """
    if has_words_above_numbers(csv_file.utf8[:CHUNK_SIZE]):
        raise OptionsNeeded(
            f"line {csv_file.head[0].line} has words, but the lines below have only numbers; "
            "remove it if it is a title or a comment, or else say how to read the file",
            {"the words are items too": {"layout": "fimi"}}
            | dict(list(layout_choices().items())[1:]),
        )
    if csv_file.separator.encode() not in csv_file.utf8:
        if _QUOTED_WORD.search(csv_file.utf8):
            quoted = {"the quotes enclose names": {"layout": "basket", "separator": " "}}
            raise OptionsNeeded(
                "some words begin with a double quote; say what the quotes mean",
                quoted | {"the quotes are part of the names": {"layout": "fimi"}},
            )
        return True
    filled = [[field for field in row.fields if field] for row in csv_file.head]
    n_split = sum(len(fields) > 1 for fields in filled)
    has_spaces = [len(fields[0].split()) > 1 for fields in filled if len(fields) == 1]
    if csv_file.separator == "\t" and (
        not n_split or not csv_file.utf8.translate(None, b"0123456789 \t\r\n")
    ):
        return True
    if sum(has_spaces) >= max(1, n_split):
        name = SEPARATORS[csv_file.separator]
        raise OptionsNeeded(
            f"some lines have {name}, and others have only spaces; say what separates the items",
            _AS_FIMI
            | {f"each line is a transaction, with {name} between its items": {"layout": "basket"}},
        )
    return False


def _read_decoded_fimi(source: Source, utf8: bytes) -> Transactions:
    """Read decoded text as a FIMI file."""
    data = read_fimi(InMemoryFile(str(source), utf8))
    data.names = Names(data.names.objects)  # This escapes the names that contain quotes.
    return data


def _read_baskets(csv_file: CsvFile, options: ReadOptions) -> _Outcome:
    grid = csv_file.grid(csv_file.head[0].position + 1 if options.header else 0)
    if options.layout is None:
        why = (
            "the options name columns"
            if options.named
            else why_not_baskets(csv_file.grid() if options.header else grid)
        )
        if why:
            choices = layout_choices() | (_AS_FIMI if grid.widths.max(initial=0) == 1 else {})
            start = listed(csv_file.head[0].fields, 4)
            raise OptionsNeeded(
                f"{why}, so say which layout the file has (it starts with {start})", choices
            )
    if options.header is None:
        refuse_numbered_header(csv_file.head)
    return _Outcome(
        from_elements(grid.positions()[0], grid.fields, len(grid.widths)), grid.n_lines, []
    )


def _read_long(csv_file: CsvFile, options: ReadOptions, n_threads: int) -> _Outcome:
    from fimine.readers.tables.long import read_columns

    header = find_header(csv_file.head, options)
    ids, item_columns = options.choose(header.labels)
    *id_columns, items = read_columns(csv_file, header, ids, item_columns[0], n_threads)
    data, n_left_out = from_long(id_columns, items, n_threads)
    names = [
        " and ".join(repr(header.labels[position]) for position in part)
        for part in (ids, item_columns)
    ]
    details = [*_header_details(header), f"ids from {names[0]}", f"items from {names[1]}"]
    return _Outcome(data, header.first + len(items.codes), details, n_left_out)


def _header_details(header: Header) -> list[str]:
    return [f"header at line {header.row.line}" if header.row else "no header"]


def _read_matrix(
    csv_file: CsvFile, options: ReadOptions
) -> tuple[Header, Grid, list[int], Integers]:
    """Read a file as a rectangular table.

    Return the header, the rows below it, the indexes of the columns that hold items, and a matrix
    of the code of every field, with -1 for an empty one.
    """
    header = find_header(csv_file.head, options)
    grid, labels = csv_file.grid(header.first), header.labels
    if header.row is None:
        header.labels[len(labels) :] = map(str, range(len(labels) + 1, int(grid.widths.max()) + 1))
    rows, columns = grid.positions()
    inside = columns < len(labels)
    for field in np.flatnonzero(~inside & (grid.fields.codes >= 0))[:1]:
        raise too_many_fields(grid.lines[rows[field]], header)
    matrix = np.full((len(grid.widths), len(labels)), -1, np.int32)
    matrix[rows[inside], columns[inside]] = grid.fields.codes[inside]
    item_columns = options.choose(labels)[1]
    for position in item_columns:
        # The first column needs no name, since pandas and R write their row names there.
        if position and not labels[position] and (matrix[:, position] >= 0).any():
            raise InputError(
                f"line {csv_file.head[0].line} has no name for column {position + 1}, which is not "
                "empty; give that column a name, or remove it"
            )
    return header, grid, [position for position in item_columns if labels[position]], matrix


def _read_table(csv_file: CsvFile, options: ReadOptions) -> _Outcome:
    header, grid, item_columns, matrix = _read_matrix(csv_file, options)
    columns = []
    for position in item_columns:
        used, codes = np.unique(matrix[:, position], return_inverse=True)
        column = Column(codes, used.tolist())
        columns.append(
            column.renamed(None if c < 0 else grid.fields.values[c] for c in column.values)
        )
    data = from_table([header.labels[position] for position in item_columns], columns, len(matrix))
    return _Outcome(data, grid.n_lines, _header_details(header))


def _read_onehot(csv_file: CsvFile, options: ReadOptions) -> _Outcome:
    header, grid, item_columns, matrix = _read_matrix(csv_file, options)
    labels, values = [header.labels[position] for position in item_columns], grid.fields.values
    refuse_repeats(labels)
    if (
        item_columns[:1] == [0]
        and not options.named
        and len(np.unique(matrix[:, 0])) == len(matrix) >= _MANY_ROWS
    ):
        raise OptionsNeeded(
            f"the column {labels[0]!r} has a different value in every row, so it seems to hold ids "
            "and not the quantities of an item",
            {"to leave that column out": {"layout": "onehot", "id_column": labels[0]}},
        )
    numbers, matrix = np.array([*map(quantity, values), 0], np.float64), matrix[:, item_columns]
    if len(matrix) > 2 and _is_total(grid, numbers, matrix):
        raise InputError(
            f"line {grid.lines[-1]} holds the sums of the lines above, so it seems to be a total "
            "and not a transaction; remove it"
        )
    rows, columns = np.nonzero((numbers != 0)[matrix])
    for field in np.flatnonzero(~(numbers > 0)[matrix[rows, columns]])[:1]:
        row, column = rows[field], columns[field]
        cause = not_a_quantity(labels[column], values[matrix[row, column]])
        raise InputError(f"line {grid.lines[row]}: {cause}")
    data = from_elements(rows, Column(columns, labels), len(matrix))
    return _Outcome(data, grid.n_lines, _header_details(header))


def _is_total(grid: Grid, numbers: NDArray[np.float64], matrix: Integers) -> bool:
    """Whether the last row holds the sums of the other rows, and not by chance.

    Chance is ruled out if the row is labelled as a total, or if there are many rows and one of the
    sums is above 1.
    """
    label = grid.fields.codes[-grid.widths[-1]]
    is_labelled = label >= 0 and _TOTAL.search(grid.fields.values[label])
    last = numbers[matrix[-1]]
    return bool(is_labelled or (len(matrix) >= _MANY_ROWS and last.max(initial=0) > 1)) and all(
        np.isclose(numbers[column[:-1]].sum(), total)
        for column, total in zip(matrix.T, last, strict=True)
    )


_READERS = {"basket": _read_baskets, "onehot": _read_onehot, "table": _read_table}
