"""Recognising the format of a file of transactions, and passing it to that format's reader."""

import logging
import re
from typing import Any

from fimine.data.names import typed
from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.readers.formats import GRAPHS, TRANSACTIONS, named_format, recognise
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.decoding import clean, peek, rereadable
from fimine.readers.text.fimi import read_fimi, skip_blank_lines
from fimine.readers.text.streams import CHUNK_SIZE, Source, about

logger = logging.getLogger("fimine")

_SAMPLE_BYTES = 1 << 12
_DIGITS_AND_SPACE = b"0123456789 \t\r\n"
# A separator or a quote, or the UTF-8 bytes of a no-break space or a byte-order mark.
_SIGNS_OF_CSV = rb'[,;|"]|\xc2\xa0|\xef\xbb\xbf'
# A tab between words, a mark of comments or of another format, SPMF's -1, or a NUL byte.
_SIGNS_OF_OTHER_TEXT = rb"\S *\t[ \t]*\S|(?<!\S)[#%@<`\[{(*]|\s-1\s|\d:-?[\d.]+:|\0"


def read_file(file: Any, options: ReadOptions, n_threads: int) -> Transactions:
    """Read transactions from a path or an open file, and log a notice of what was read."""
    source = rereadable(file)
    with about(source):
        name = options.input_format or ("fimi" if options.layout == "fimi" else None)
        format = named_format(TRANSACTIONS, name) if name else None
        is_plain = options._replace(input_format=None) in (ReadOptions(), ReadOptions("fimi"))
        likely = format or recognise(TRANSACTIONS, b"", str(source))
        may_be_fimi = likely is None or likely.name == "fimi"
        if is_plain and may_be_fimi and (data := _read_plain_fimi(source, n_threads)):
            return data
        format = format or recognise(TRANSACTIONS, peek(source, CHUNK_SIZE), str(source))
        if format and options.layout != "fimi":
            options = options._replace(input_format=format.name)
        # Text that shows no other format is FIMI or CSV only if its separator shows that.
        read = (format or named_format(TRANSACTIONS, "csv")).load()
        reading = read(source, options, n_threads)
    from fimine.readers.tables.elements import rename_items
    from fimine.readers.tables.layouts import count_of

    names = [clean(str(name)).strip() or None for name in reading.data.names]
    data = rename_items(reading.data, names if None in names else typed(names))  # type: ignore[arg-type]
    details = [f"format {format.name}"] if format and format.name not in ("csv", "fimi") else []
    logger.log(
        logging.WARNING if reading.warnings else logging.INFO,
        "%s: read %s as %s of %s; the longest transaction has %s (%s)%s",
        source,
        count_of(*reading.amount),
        count_of(data.n_rows, "transaction"),
        count_of(data.n_items, "item"),
        count_of(data.longest, "item"),
        ", ".join([*details, *reading.details]),
        "".join(f"; {warning}" for warning in reading.warnings),
    )
    return data


def has_separators(data: Transactions) -> bool:
    """Whether data that was read as FIMI has item names that suggest a CSV file."""
    return _has_signs(data.names.string_table.tobytes(), _SIGNS_OF_CSV)


def _has_signs(text: bytes, signs: bytes) -> bool:
    return bool(text.translate(None, _DIGITS_AND_SPACE)) and re.search(signs, text) is not None


def _read_plain_fimi(source: Source, n_threads: int) -> Transactions | None:
    """The fast path: read a FIMI file in parallel, without holding its text in memory.

    Return None if the file needs decoding, or if anything in it calls for a closer look.
    """
    start = peek(source, _SAMPLE_BYTES)
    signs = _SIGNS_OF_CSV + b"|" + _SIGNS_OF_OTHER_TEXT
    if _has_signs(start, signs):
        return None
    try:
        data = read_fimi(source, keep_blank_lines=True, n_threads=n_threads)
    except InputError:  # The file may only need decoding. Any other error is raised again.
        return None
    names = data.names.string_table.tobytes()
    has_words = bool(names.translate(None, _DIGITS_AND_SPACE))
    if _has_signs(names, signs) or (has_words and clean(names.decode()) != names.decode()):
        return None
    lines = start.decode(errors="ignore").splitlines()[: None if len(start) < _SAMPLE_BYTES else -1]
    rows = (row for line in lines if (row := line.split()))
    if has_words:
        if _may_have_a_title_or_ids(data, list(rows)) or recognise(GRAPHS, start, ""):
            return None
    elif next(rows, None) and all(row[0] == str(len(row) - 1) for row in rows) and lines[1:]:
        return None  # Each line may start with its size.
    data.offsets = skip_blank_lines(data.offsets, source)
    return data


def _may_have_a_title_or_ids(data: Transactions, rows: list[list[str]]) -> bool:
    if not rows:
        return False
    from fimine.readers.tables.baskets import first_column_holds

    n_first = len(set(rows[0]))  # The items of the first row have the lowest ids.
    is_alone = data.items[n_first:].min(initial=n_first) >= n_first
    is_above_numbers = all(word.isdecimal() for row in rows[-3:] for word in row)
    return bool(is_alone or is_above_numbers or first_column_holds(rows, True))
