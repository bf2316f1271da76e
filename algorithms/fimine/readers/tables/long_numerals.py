"""A fast path for a CSV file in the long layout that contains only numbers.

pandas parses integers far faster than text, but would merge `007` with `7`. However, every other
way to write an integer is longer than the plain one, which has no sign, space or leading zero. So
all fields are plain if the plain lengths of their values add up to the size of the text.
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

MIN_FILE_BYTES = 1 << 20  # in bytes; a smaller file is read quickly enough as text
_CHUNK_BYTES = 1 << 22  # the bytes that a thread parses at a time
_LINE_END = re.compile(rb"\r\n?|\n")
_CR, _LF = b"\r\n"


def read_numerals(
    csv_file: CsvFile, header: Header, ids: list[int], item: int, n_threads: int
) -> list[Column] | None:
    """Return what `long.read_columns` does, if every field is a plain number below 2**31.

    Return None for any other file, and for a small one.
    """
    text, wanted = csv_file.utf8, [*ids, item]
    body = [row for row in csv_file.head if row.position >= header.first]
    if len(text) < MIN_FILE_BYTES or not body or body[0].position != header.first:
        return None
    if not all(field.isdecimal() for row in body for field in row.fields):
        return None
    line_ends, cuts = _LINE_END.finditer(text), [0]
    for _ in range(body[0].line - 1):
        cuts[0] = next(line_ends).end()
    while cuts[-1] < len(text):
        cuts.append(text.find(b"\n", cuts[-1] + _CHUNK_BYTES) + 1 or len(text))
    chunks: list[Any] = list(pairwise(cuts))
    pending, n_parts = iter(range(len(chunks))), count_parts(len(chunks), 1, n_threads)

    def parse(part: int, failed: threading.Event) -> None:
        for chunk_index in pending:
            chunk = text[slice(*chunks[chunk_index])]
            chunks[chunk_index] = _parse(chunk, csv_file.separator, len(header.labels), wanted)
            if chunks[chunk_index] is None or failed.is_set():
                failed.set()
                return

    run_parallel(parse, n_parts)
    if None in chunks:
        return None
    columns: dict[int, Column] = {}

    def encode(part: int, failed: threading.Event) -> None:
        for index in range(part, len(wanted), n_parts):
            columns[index] = _encode_column(
                [chunk[index] for chunk in chunks], wanted[index] != item
            )

    run_parallel(encode, n_parts)
    return [columns[index] for index in range(len(wanted))]


def _parse(
    text: bytes, separator: str, n_columns: int, wanted: list[int]
) -> list[NDArray[np.int32]] | None:
    """Return the columns with the indexes `wanted`, or None unless every field is plain."""
    try:
        frame = pd.read_csv(
            io.BytesIO(text), sep=separator, header=None, na_filter=False, low_memory=False
        )
    except (ValueError, OverflowError):
        return None
    if frame.shape[1] != n_columns or (frame.dtypes != np.int64).any():
        return None
    columns, size = np.empty((n_columns, len(frame)), np.int32), 0
    for position, column in enumerate(columns):
        values = np.ascontiguousarray(frame[position]).view()
        # Only some versions of pandas return a read-only array, and the kernel takes one type.
        values.flags.writeable = False
        if (n_digits := _narrow(values, column)) < 0:
            return None
        size += n_digits + len(column)  # A separator or a line end follows each field.
    if b"\r" in text:
        raw = np.frombuffer(text, np.uint8)
        size += int(np.count_nonzero((raw[:-1] == _CR) & (raw[1:] == _LF)))
    is_plain = size == len(text) + (text[-1] not in (_CR, _LF))
    return [columns[position] for position in wanted] if is_plain else None


@entry("the reader of numeric CSV files in the long layout")
def _narrow(values: NDArray[np.int64], narrowed: NDArray[np.int32]) -> int:
    """Copy the values to 32 bits. Return their total number of digits, or -1 if one is too large.

    A negative value gives -1 too.
    """
    n_digits, bits = len(values), 0
    for row in range(len(values)):
        value = narrowed[row] = values[row]
        bits |= value
        power = 1
        for _ in range(9):
            power *= 10
            n_digits += value >= power
    return -1 if bits >> 31 else n_digits


def _encode_column(chunks: list[NDArray[np.int32]], is_id: bool) -> Column:
    """Give ids to the distinct values in order of first appearance, as the reader of text does."""
    codes, size = np.concatenate(chunks), max(int(chunk.max()) for chunk in chunks) + 1
    if size > 4 * len(codes):
        codes, values = pd.factorize(codes)
    else:
        values = np.empty(size, np.int32)  # Untouched pages take no memory.
        values = values[: _replace_by_codes(codes, np.zeros(size, np.int32), values)]
    return Column(codes, range(len(values)) if is_id else list(map(str, values.tolist())))


@entry()
def _replace_by_codes(
    fields: NDArray[np.int32], by_value: NDArray[np.int32], values: NDArray[np.int32]
) -> int:
    """Replace each value by its code, list the distinct ones in `values`, and return their number.

    `by_value` holds 1 + the code of each value seen so far.
    """
    count = 0
    for row in range(len(fields)):
        value = np.uint32(fields[row])
        if not by_value[value]:
            values[count] = value
            count += 1
            by_value[value] = count
        fields[row] = by_value[value] - 1
    return count
