"""Deciding whether a file of transactions is FIMI or CSV, and passing it to the right reader."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.files import strip_compression
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.decoding import rereadable
from fimine.readers.text.fimi import has_words_above_numbers, read_fimi, skip_blank_lines
from fimine.readers.text.streams import CHUNK_SIZE, Source, open_bytes

_CSV_SUFFIXES = (".csv", ".tsv")
_DIGITS_AND_SPACE = b"0123456789 "
# A separator or a quote, or the UTF-8 bytes of a no-break space or a byte-order mark.
_SIGNS_OF_CSV = re.compile(rb'[,;|"]|\xc2\xa0|\xef\xbb\xbf')
_TAB_BETWEEN_FIELDS = re.compile(rb"\S *\t[ \t]*\S")


def read_file(file: Any, options: ReadOptions, n_threads: int) -> Transactions:
    """Read transactions from a path or an open file.

    Unless its name or the options say that the file is CSV, the fast FIMI reader tries it first. If
    the result leaves any doubt, the file is read again by `read_text`, which decodes it.
    """
    source = rereadable(file)
    is_csv = options.layout != "fimi" and (
        options._replace(encoding=None) != ReadOptions()
        or strip_compression(str(source)).endswith(_CSV_SUFFIXES)
    )
    if not is_csv and not options.encoding:
        data = None
        # The file may only need decoding. Any other error is raised again by `read_text`.
        with suppress(InputError):
            data = read_fimi(source, keep_blank_lines=True, n_threads=n_threads)
        if data is not None and _is_certainly_fimi(data, source):
            data.offsets = skip_blank_lines(data.offsets, source)
            return data
    from fimine.readers.tables.delimited import read_text

    return read_text(source, options, is_csv, n_threads)


def has_separators(data: Transactions) -> bool:
    """Whether data that was read as FIMI has item names that suggest a CSV file."""
    return _SIGNS_OF_CSV.search(data.names.string_table.tobytes()) is not None


def _is_certainly_fimi(data: Transactions, source: Source) -> bool:
    """Whether a file that was read as FIMI cannot have been meant as anything else.

    If all names are numbers, as in every published dataset, the file need not be opened again.
    """
    names = data.names.string_table.tobytes()
    if not names.translate(None, _DIGITS_AND_SPACE):
        return True
    if has_separators(data) or not unicodedata.is_normalized("NFC", names.decode()):
        return False
    with open_bytes(source) as stream:
        start = stream.read(CHUNK_SIZE)
    return not _TAB_BETWEEN_FIELDS.search(start) and not has_words_above_numbers(start)
