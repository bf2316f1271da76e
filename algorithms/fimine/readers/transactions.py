"""Telling a FIMI file from a CSV file, and passing each to its reader."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.files import strip_compression
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.fimi import read_fimi, skip_blank_lines
from fimine.readers.text.streams import PIECE, Held, Source, open_bytes

_CSV_SUFFIXES = (".csv", ".tsv")
_NUMBERS = b"0123456789 "
# Separators, quotes, and in UTF-8 the no-break space and the byte-order mark.
_SIGNS_OF_CSV = re.compile(rb'[,;|"]|\xc2\xa0|\xef\xbb\xbf')
_TAB_BETWEEN_CELLS = re.compile(rb"\S *\t[ \t]*\S")
_WORDS_ABOVE_NUMBERS = re.compile(
    rb"""(?: (?: [#%@][^\r\n]*+\s++ )++  |  [\d \t]*+[^\d\s][^\r\n]*+\s++ ){1,10}+
    (?: \d[\d \t]*+(?:[\r\n]\s*+|\Z) ){3,}+""",
    re.VERBOSE,
)


def read_file(given: Any, reading: ReadOptions, n_threads: int) -> Transactions:
    source = _rereadable(given)
    is_csv = reading.layout != "fimi" and (
        reading._replace(encoding=None) != ReadOptions()
        or strip_compression(str(source)).endswith(_CSV_SUFFIXES)
    )
    if not is_csv and not reading.encoding:
        data = None
        with suppress(InputError):  # if the fault is not the encoding, it shows again below
            data = read_fimi(source, keep_blank_lines=True, n_threads=n_threads)
        if data is not None and _is_plainly_fimi(data, source):
            data.offsets = skip_blank_lines(data.offsets, source)
            return data
    from fimine.readers.tables.delimited import read_text

    return read_text(source, reading, is_csv, n_threads)


def _rereadable(given: Any) -> Source:
    if not isinstance(given, str | os.PathLike):
        data = given.read()
        name = str(getattr(given, "name", "the stream"))
        return Held(name, data.encode(errors="replace") if isinstance(data, str) else data)
    if given != "-" and Path(given).is_file():
        return given
    from fimine.readers.text.decoding import read_bytes

    return Held("standard input" if given == "-" else str(given), read_bytes(given))


def has_separators(data: Transactions) -> bool:
    """Whether what was read as FIMI has names that suggest a CSV file."""
    return _SIGNS_OF_CSV.search(data.names.string_table.tobytes()) is not None


def _is_plainly_fimi(data: Transactions, source: Source) -> bool:
    """The names alone settle this for numbers, and so for every published dataset."""
    names = data.names.string_table.tobytes()
    if not names.translate(None, _NUMBERS):
        return True
    if has_separators(data) or not unicodedata.is_normalized("NFC", names.decode()):
        return False
    with open_bytes(source) as stream:
        start = stream.read(PIECE)
    return not _TAB_BETWEEN_CELLS.search(start) and not has_words_above_numbers(start)


def has_words_above_numbers(start: bytes) -> bool:
    """Whether a title or a comment stands above lines that are all numbers."""
    return _WORDS_ABOVE_NUMBERS.fullmatch(start.lstrip()) is not None
