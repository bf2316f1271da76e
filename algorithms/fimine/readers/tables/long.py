"""Reading the id and item columns of a CSV file in the long layout.

A shop's export can have millions of lines. pandas therefore splits the lines into byte strings of a
fixed width, so that no field becomes a Python object.
"""

import io
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice, pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.native.bits import bit_length, shift_down
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Bytes, as_bytes, as_int64s
from fimine.readers.tables.csv_file import CsvFile
from fimine.readers.tables.headers import Header, too_many_fields
from fimine.readers.tables.layouts import Column
from fimine.readers.tables.long_numerals import read_numerals
from fimine.readers.text.tokens import SPACE, Vocabulary, find_or_add, prepare

_Chunk = dict[int, NDArray[np.bytes_]]  # some rows of each wanted column, by the column's index

_CHUNK_BYTES = 1 << 23  # the size of the fields that pandas returns at a time
_CHUNKS_AHEAD = 8  # how far pandas may run ahead of the thread that encodes its chunks
_MAX_FIELD_BYTES = 1 << 17
_SMALL_NUMBER_LIMIT = 10**7  # Numbers below this are looked up by value, without hashing.
_ZERO = ord("0")
_EACH_BYTE = 0x0101010101010101


class _TooNarrow(Exception):
    """A field may have been truncated to the fixed width. The argument is its column's index."""


class _ColumnEncoder:
    """Gives an id to each distinct field of one column, one chunk at a time."""

    def __init__(self, position: int, size: int) -> None:
        self.position, self.size = position, size
        self._vocabulary, self._parts = Vocabulary(), [np.empty(0, np.int32)]
        self._by_value = np.zeros(_SMALL_NUMBER_LIMIT, np.int32)  # Untouched pages take no memory.

    def add(self, fields: NDArray[np.bytes_]) -> None:
        self._parts.append(codes := np.empty(len(fields), np.int32))
        if not _encode(self._vocabulary, self._by_value, fields.ctypes.data, self.size, codes):
            raise _TooNarrow(self.position)

    def column(self, is_id: bool) -> Column:
        codes = np.concatenate(self._parts)
        if is_id or not self._vocabulary.size:
            return Column(codes, range(self._vocabulary.size))
        string_table = self._vocabulary.names().string_table
        text, starts = string_table.tobytes(), string_table.starts.tolist()
        names = [text[start : end - 1].decode() for start, end in pairwise(starts)]
        column, stripped = Column(codes, names), [name.strip() or None for name in names]
        return column if stripped == names else column.renamed(stripped)


def read_columns(
    csv_file: CsvFile, header: Header, ids: list[int], item: int, n_threads: int
) -> list[Column]:
    """Return the id columns, which have codes but no names, and then the item column.

    Every row below the header has a code, even an empty row. The width of each column is estimated
    from the first rows. If a later field is wider, the file is read again with a larger width.
    """
    if columns := read_numerals(csv_file, header, ids, item, n_threads):
        return columns
    sizes = {}
    for position in [*ids, item]:
        longest = max(
            len("".join(row.fields[position : position + 1]).encode()) for row in csv_file.head
        )
        sizes[position] = 8 * (2 + 3 * longest // 16)
    while True:
        encoders = [_ColumnEncoder(*pair) for pair in sizes.items()]
        try:
            _encode_chunks(encoders, _chunks(csv_file, header, sizes), n_threads)
            return [encoder.column(is_id=encoder.position != item) for encoder in encoders]
        except _TooNarrow as error:
            sizes[error.args[0]] *= 4
            if sizes[error.args[0]] > 4 * _MAX_FIELD_BYTES:
                cause = "a field is longer than the limit of 128 KB; look for an unclosed quote"
                raise _locate_error(csv_file, header, cause) from None
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise _locate_error(csv_file, header, str(error)) from None


def _encode_chunks(
    encoders: list[_ColumnEncoder], chunks: Iterator[_Chunk], n_threads: int
) -> None:
    """Encode all chunks. With a second thread, one is encoded while pandas splits the next."""

    def add(chunk: _Chunk) -> None:
        for encoder in encoders:
            encoder.add(chunk[encoder.position])

    with (
        warnings.catch_warnings(action="error", category=pd.errors.ParserWarning),
        ThreadPoolExecutor(1, "fimine") as pool,
    ):
        pending: deque[Future[None]] = deque()
        for chunk in chunks:
            if n_threads == 1:
                add(chunk)
                continue
            pending.append(pool.submit(add, chunk))
            if len(pending) > _CHUNKS_AHEAD:
                pending.popleft().result()
        for task in pending:
            task.result()


def _chunks(csv_file: CsvFile, header: Header, sizes: dict[int, int]) -> Iterator[_Chunk]:
    """Yield the rows below the header. `sizes` has the width in bytes of each wanted column."""
    n_named, skipped = len(header.labels), header.first
    # One extra column reveals a line with too many fields, which an unquoted comma causes.
    n_columns = max(n_named, *(len(row.fields) for row in csv_file.head)) + 1
    for chunk in pd.read_csv(
        io.BytesIO(csv_file.utf8),
        sep=csv_file.separator,
        header=None,
        names=range(n_columns),
        dtype={position: f"S{sizes.get(position, 1)}" for position in range(n_columns)},
        index_col=False,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=max(16, _CHUNK_BYTES // (16 * n_columns + sum(sizes.values()))),
    ):
        rows, skipped = slice(skipped, None), max(0, skipped - len(chunk))
        for position in range(n_named, n_columns):
            if np.asarray(chunk[position], "S1")[rows].view(np.uint8).max(initial=0) > SPACE:
                raise _locate_error(csv_file, header, "a line has more fields than the header")
        yield {
            position: np.ascontiguousarray(chunk[position], f"S{size}")[rows]
            for position, size in sizes.items()
        }


def _locate_error(csv_file: CsvFile, header: Header, fallback: str) -> InputError:
    """Find the line that pandas could not read, and return an error that names it.

    pandas counts rows, but users need the line. If no line is found, the message is `fallback`.
    """
    for line, fields in islice(csv_file.rows(), header.first, None):
        if "".join(fields[len(header.labels) :]).strip():
            return too_many_fields(line, header)
    return InputError(fallback.strip())


@inlined
def _trimmed(field: Bytes, size: int) -> tuple[Bytes, int]:
    """Return the start and the length of a field without its NUL padding and outer whitespace."""
    while size and as_int64s(field + (size - 8))[0] == 0:
        size -= 8
    while size and field[size - 1] <= SPACE:
        size -= 1
    while size and field[0] <= SPACE:
        field, size = field + 1, size - 1
    return field, size


@inlined
def _small_number(word: int) -> int:
    """Return the number that a word holds as up to 7 digits with no leading zero, or else 0."""
    n_bits = (bit_length(word) + 7) & 56
    digits = (word ^ (_ZERO * _EACH_BYTE)) << (-n_bits & 63)
    if word & 255 == _ZERO or shift_down(word, 56):
        return 0
    if (digits | (digits + 6 * _EACH_BYTE)) & ~(15 * _EACH_BYTE):
        return 0
    pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
    quads = (pairs * 100 + (pairs >> 16)) & 0x0000FFFF0000FFFF
    return (quads * 10000 + (quads >> 32)) & 0xFFFFFFFF


@entry("the reader of CSV files in the long layout")
def _encode(
    vocabulary: Vocabulary,
    by_value: NDArray[np.int32],
    fields: int,
    size: int,
    codes: NDArray[np.int32],
) -> bool:
    """Store each field's id in `codes`, or -1 if the field is empty.

    Return False if a field reaches into its last 8 bytes, since it may have been truncated.
    `by_value` caches 1 + the id of each small number, and is far denser than the hash table.
    """
    prepare(vocabulary)
    for row in range(len(codes)):
        field = as_bytes(fields + row * size)
        if as_int64s(field + (size - 8))[0]:
            return False
        value = _small_number(as_int64s(field)[0])
        if by_value[value]:
            codes[row] = by_value[value] - 1
            continue
        name, length = _trimmed(field, size)
        codes[row] = find_or_add(vocabulary, name, length)[0] if length else -1
        if value:
            by_value[value] = codes[row] + 1
    return True
