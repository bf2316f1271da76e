"""The compiled core of the FIMI reader, which turns lines of tokens into rows of item ids."""

import threading
from itertools import accumulate
from typing import IO

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.native.bits import choose
from fimine.native.jit import entry
from fimine.native.pointers import Bytes, Int32s, Int64s, as_int32s
from fimine.native.structs import Struct
from fimine.readers.text.splitting import Part, split_into_parts, with_room
from fimine.readers.text.streams import read_chunks
from fimine.readers.text.tokens import (
    SPACE,
    Vocabulary,
    find_marks,
    look_up,
    not_text,
    prepare,
)
from fimine.runtime.parallel import run_parallel

MAX_ROWS = 2**31 - 64  # Supports are stored in 32 bits.


class _Rows(Struct):
    """The rows read so far: row r is `items[offsets[r] : offsets[r + 1]]`."""

    vocabulary: Vocabulary
    text: Bytes
    marks: Int32s
    offsets: Int64s
    n_rows: int
    items: Int32s
    n_elements: int
    keeps_repeats: bool

    def __init__(self) -> None:
        empty, offsets = np.empty(0, np.int32), np.zeros(1, np.int64)
        super().__init__(vocabulary=Vocabulary(), marks=empty, offsets=offsets, items=empty)

    def reserve(self, more_rows: int, more_elements: int, growth: float) -> None:
        if self.n_rows + more_rows > MAX_ROWS:
            raise InputError(f"the file has more lines than the limit of {MAX_ROWS:,}")
        self.offsets = with_room(self.offsets, self.n_rows + 1, more_rows + 1, growth)
        self.items = with_room(self.items, self.n_elements, more_elements, growth)


@entry("the reader")
def _parse(rows: _Rows, length: int) -> bool:
    """Add the lines of a chunk to `rows`. Return False if the chunk contains a NUL byte."""
    vocabulary, text, marks = rows.vocabulary, rows.text, rows.marks
    offsets, n_rows, items, n_elements = rows.offsets, rows.n_rows, rows.items, rows.n_elements
    prepare(vocabulary)
    n_marks, first = find_marks(text, length, marks), 0
    while first < n_marks and text[marks[first]] < SPACE:
        n_rows, first = n_rows + 1, first + 1
        offsets[n_rows] = n_elements
    # The processor cannot predict where a line ends, so this loop does not branch on it. At the end
    # of a line it looks up the previous token again, and does not count it.
    token, keeps_repeats = 0, rows.keeps_repeats
    for mark in range(first, n_marks):
        is_token = text[marks[mark]] > SPACE
        token = choose(is_token, marks[mark], token)
        found = look_up(vocabulary, text + token)
        items[n_elements] = found[0]
        # `found[1]` is the last line that had this item, so a repeat in one line is not counted.
        n_elements += is_token & (found[1] <= n_rows + keeps_repeats)
        found[1] = n_rows + 1
        offsets[n_rows + 1] = n_elements
        n_rows += not is_token
    rows.n_rows, rows.n_elements = n_rows, n_elements
    return n_marks >= 0


def _read_part(part: Part, keep_repeats: bool, failed: threading.Event) -> _Rows:
    rows, bytes_read = _Rows(), 0
    rows.keeps_repeats = keep_repeats
    for text, length in part.chunks:
        rows.reserve(length, length // 2 + 1, part.growth(bytes_read))
        rows.marks, rows.text = with_room(rows.marks, 0, length + 16, 1), text
        if not _parse(rows, length):
            raise not_text()
        if failed.is_set():
            break
        bytes_read += length
    return rows


def read_lines(stream: IO[bytes], n_threads: int = 1, keep_repeats: bool = False) -> Transactions:
    """Read a stream as transactions, with a row for each line, including the blank ones.

    With `keep_repeats`, a row has every token of its line, in order, as a sequence needs.
    """
    parts = split_into_parts(stream, n_threads, read_chunks(stream))
    first, *later = run_parallel(
        lambda index, failed: _read_part(parts[index], keep_repeats, failed), len(parts)
    )
    # An empty part is joined to a small file, so that a warm-up on such a file loads all the
    # compiled code that a large one will need.
    rows = _join(first, *later or [_Rows()] * (n_threads > 1))
    offsets, items = np.asarray(rows.offsets), np.asarray(rows.items)
    return Transactions(
        offsets[: rows.n_rows + 1], items[: rows.n_elements], rows.vocabulary.names(), trusted=True
    )


def _join(rows: _Rows, *later: _Rows) -> _Rows:
    """Append the later parts to the first, and translate their item ids to those of the first.

    The ids come out as if one thread had read the file.
    """
    ids = [rows.vocabulary.adopt(part.vocabulary) for part in later]
    first_rows = list(accumulate((part.n_rows for part in later), initial=rows.n_rows))
    first_elements = list(accumulate((part.n_elements for part in later), initial=rows.n_elements))
    rows.reserve(first_rows[-1] - rows.n_rows, first_elements[-1] - rows.n_elements, 1)

    def move_share(share: int, failed: threading.Event) -> None:
        for index, part in enumerate(later):
            _move(rows, part, ids[index], first_rows[index], first_elements[index], share, n_shares)

    n_shares = 1 + sum(part.n_rows > 0 for part in later)
    run_parallel(move_share, n_shares)
    rows.n_rows, rows.n_elements = first_rows[-1], first_elements[-1]
    return rows


@entry()
def _move(
    rows: _Rows,
    part: _Rows,
    ids: NDArray[np.int32],
    first_row: int,
    first_element: int,
    share: int,
    n_shares: int,
) -> None:
    """Copy one thread's share of a part's rows to their position in `rows`."""
    start, end = part.n_rows * share // n_shares, part.n_rows * (share + 1) // n_shares
    offsets, items, new_ids = part.offsets, part.items, as_int32s(ids.ctypes.data)
    new_offsets, new_items = rows.offsets + first_row, rows.items + first_element
    for row in range(start + 1, end + 1):
        new_offsets[row] = first_element + offsets[row]
    for element in range(offsets[start], offsets[end]):
        new_items[element] = new_ids[items[element]]
