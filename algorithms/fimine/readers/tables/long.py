"""A few columns of a very long CSV file. Shops' exports have millions of lines.

pandas splits the lines into cells of fixed width, so that no cell becomes a Python object.
"""

import io
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.native.bits import bit_length, shift_down
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Bytes, as_bytes, as_int64s
from fimine.readers.tables.csv_file import CsvFile
from fimine.readers.tables.headers import Header, too_many_cells
from fimine.readers.tables.layouts import Column
from fimine.readers.tables.long_numerals import read_numerals
from fimine.readers.text.tokens import BLANK, Vocabulary, find_or_add, prepare

_Chunk = dict[int, NDArray[np.bytes_]]  # some rows of each wanted column, by its place

_CHUNK = 1 << 23  # bytes of cells at a time
_CHUNKS_AHEAD = 8
_WIDEST = 1 << 17
_NUMERALS = 10**7
_ZERO = ord("0")
_EACH_BYTE = 0x0101010101010101


class _TooNarrow(Exception):
    """The column with this place has a cell that may have been cut short."""


class _Coder:
    """Numbers the distinct cells of one column, a chunk at a time."""

    def __init__(self, place: int, size: int) -> None:
        self.place, self.size = place, size
        self._vocabulary, self._parts = Vocabulary(), [np.empty(0, np.int32)]
        self._by_value = np.zeros(_NUMERALS, np.int32)  # only the pages in use take memory

    def add(self, cells: NDArray[np.bytes_]) -> None:
        self._parts.append(codes := np.empty(len(cells), np.int32))
        if not _encode(self._vocabulary, self._by_value, cells.ctypes.data, self.size, codes):
            raise _TooNarrow(self.place)

    def column(self, is_id: bool) -> Column:
        codes = np.concatenate(self._parts)
        if is_id or not self._vocabulary.size:
            return Column(codes, range(self._vocabulary.size))
        string_table = self._vocabulary.names().string_table
        text, starts = string_table.tobytes(), string_table.starts.tolist()
        names = [text[start : end - 1].decode() for start, end in pairwise(starts)]
        column, bare = Column(codes, names), [name.strip() or None for name in names]
        return column if bare == names else column.renamed(bare)


def read_columns(
    sheet: CsvFile, header: Header, ids: list[int], item: int, n_threads: int
) -> list[Column]:
    """The columns of ids, without their values, and then that of items; even empty rows count."""
    if columns := read_numerals(sheet, header, ids, item, n_threads):
        return columns
    sizes = {}
    for place in [*ids, item]:
        longest = max(len("".join(row.cells[place : place + 1]).encode()) for row in sheet.head)
        sizes[place] = 8 * (2 + 3 * longest // 16)
    while True:
        coders = [_Coder(*pair) for pair in sizes.items()]
        try:
            _feed(coders, _chunks(sheet, header, sizes), n_threads)
            return [coder.column(is_id=coder.place != item) for coder in coders]
        except _TooNarrow as error:
            sizes[error.args[0]] *= 4
            if sizes[error.args[0]] > 4 * _WIDEST:
                raise _find_fault(sheet, header, "a cell is over 128 KB") from None
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise _find_fault(sheet, header, str(error)) from None


def _feed(coders: list[_Coder], chunks: Iterator[_Chunk], n_threads: int) -> None:
    """With a second thread, one chunk is numbered while pandas splits the next."""

    def add(chunk: _Chunk) -> None:
        for coder in coders:
            coder.add(chunk[coder.place])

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


def _chunks(sheet: CsvFile, header: Header, sizes: dict[int, int]) -> Iterator[_Chunk]:
    n_named, skipped = len(header.labels), header.first
    # One spare column shows a line that is too long, as an unquoted comma makes it.
    n_columns = max(n_named, *(len(row.cells) for row in sheet.head)) + 1
    for chunk in pd.read_csv(
        io.BytesIO(sheet.utf8),
        sep=sheet.separator,
        header=None,
        names=range(n_columns),
        dtype={place: f"S{sizes.get(place, 1)}" for place in range(n_columns)},
        index_col=False,
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=max(16, _CHUNK // (16 * n_columns + sum(sizes.values()))),
    ):
        rows, skipped = slice(skipped, None), max(0, skipped - len(chunk))
        for place in range(n_named, n_columns):
            if np.asarray(chunk[place], "S1")[rows].view(np.uint8).max(initial=0) > BLANK:
                raise _find_fault(sheet, header, "a line has too many cells")
        yield {at: np.ascontiguousarray(chunk[at], f"S{size}")[rows] for at, size in sizes.items()}


def _find_fault(sheet: CsvFile, header: Header, otherwise: str) -> InputError:
    """pandas counts rows, and users need the line."""
    for line, cells in islice(sheet.rows(), header.first, None):
        if "".join(cells[len(header.labels) :]).strip():
            return too_many_cells(line, header)
    return InputError(otherwise.strip())


@inlined
def _trimmed(cell: Bytes, size: int) -> tuple[Bytes, int]:
    """A cell that is padded with NULs, without them and without the blanks around it."""
    while size and as_int64s(cell + (size - 8))[0] == 0:
        size -= 8
    while size and cell[size - 1] <= BLANK:
        size -= 1
    while size and cell[0] <= BLANK:
        cell, size = cell + 1, size - 1
    return cell, size


@inlined
def _value(word: int) -> int:
    """The number that up to 7 bytes spell without a leading zero, or else 0."""
    n_bits = (bit_length(word) + 7) & 56
    digits = (word ^ (_ZERO * _EACH_BYTE)) << (-n_bits & 63)
    if word & 255 == _ZERO or shift_down(word, 56):
        return 0
    if (digits | (digits + 6 * _EACH_BYTE)) & ~(15 * _EACH_BYTE):
        return 0
    pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
    quads = (pairs * 100 + (pairs >> 16)) & 0x0000FFFF0000FFFF
    return (quads * 10000 + (quads >> 32)) & 0xFFFFFFFF


@entry("the reader of long tables")
def _encode(vocabulary: Vocabulary, by_value: Any, cells: int, size: int, codes: Any) -> bool:
    """Give each cell its id, or -1 if it is empty. False if a cell reaches its last word.

    `by_value` remembers 1 + the id of each small number, and is far denser than the hash table.
    """
    prepare(vocabulary)
    for row in range(len(codes)):
        cell = as_bytes(cells + row * size)
        if as_int64s(cell + (size - 8))[0]:
            return False
        value = _value(as_int64s(cell)[0])
        if by_value[value]:
            codes[row] = by_value[value] - 1
            continue
        name, length = _trimmed(cell, size)
        codes[row] = find_or_add(vocabulary, name, length)[0] if length else -1
        if value:
            by_value[value] = codes[row] + 1
    return True
