"""Lines of tokens as rows of ids: the compiled core of the FIMI reader."""

import threading
from itertools import accumulate
from typing import IO, Any

import numpy as np

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.native.bits import choose
from fimine.native.jit import entry
from fimine.native.pointers import Bytes, Int32s, Int64s, as_int32s
from fimine.native.structs import Struct
from fimine.readers.text.splitting import Part, parts_of, with_room
from fimine.readers.text.streams import pieces
from fimine.readers.text.tokens import (
    BLANK,
    Vocabulary,
    find_marks,
    look_up,
    not_text,
    prepare,
)
from fimine.runtime.parallel import run_parallel

MOST_ROWS = 2**31 - 64  # supports are 32 bits wide


class _Rows(Struct):
    vocabulary: Vocabulary
    text: Bytes
    marks: Int32s
    offsets: Int64s
    n_rows: int
    items: Int32s
    n_cells: int

    def __init__(self) -> None:
        empty, offsets = np.empty(0, np.int32), np.zeros(1, np.int64)
        super().__init__(vocabulary=Vocabulary(), marks=empty, offsets=offsets, items=empty)

    def reserve(self, more_rows: int, more_cells: int, growth: float) -> None:
        if self.n_rows + more_rows > MOST_ROWS:
            raise InputError(f"there are more rows than the limit of {MOST_ROWS:,}")
        self.offsets = with_room(self.offsets, self.n_rows + 1, more_rows + 1, growth)
        self.items = with_room(self.items, self.n_cells, more_cells, growth)


@entry("the reader")
def _parse(rows: _Rows, length: int) -> bool:
    """Add the lines of a piece to `rows`. False if the piece is not text."""
    vocabulary, text, marks = rows.vocabulary, rows.text, rows.marks
    offsets, n_rows, items, n_cells = rows.offsets, rows.n_rows, rows.items, rows.n_cells
    prepare(vocabulary)
    n_marks, first = find_marks(text, length, marks), 0
    while first < n_marks and text[marks[first]] < BLANK:
        n_rows, first = n_rows + 1, first + 1
        offsets[n_rows] = n_cells
    # A line's end cannot be predicted, so it takes no branch: it repeats the token before it.
    token = 0
    for mark in range(first, n_marks):
        is_token = text[marks[mark]] > BLANK
        token = choose(is_token, marks[mark], token)
        found = look_up(vocabulary, text + token)
        items[n_cells] = found[0]
        n_cells += is_token & (found[1] <= n_rows)  # the entry notes the last line with this item
        found[1] = n_rows + 1
        offsets[n_rows + 1] = n_cells
        n_rows += not is_token
    rows.n_rows, rows.n_cells = n_rows, n_cells
    return n_marks >= 0


def _read(part: Part, failed: threading.Event) -> _Rows:
    rows, done = _Rows(), 0
    for text, length in part.pieces:
        rows.reserve(length, length // 2 + 1, part.growth(done))
        rows.marks, rows.text = with_room(rows.marks, 0, length + 16, 1), text
        if not _parse(rows, length):
            raise not_text()
        if failed.is_set():
            break
        done += length
    return rows


def read_lines(stream: IO[bytes], n_threads: int = 1) -> Transactions:
    """A row for each line, blank ones too."""
    parts = parts_of(stream, n_threads, pieces(stream))
    first, *later = run_parallel(lambda index, failed: _read(parts[index], failed), len(parts))
    # Joining nothing loads the code that a large file will need, as warming up expects.
    rows = _join(first, *later or [_Rows()] * (n_threads > 1))
    offsets, items = np.asarray(rows.offsets), np.asarray(rows.items)
    return Transactions(
        offsets[: rows.n_rows + 1], items[: rows.n_cells], rows.vocabulary.names(), trusted=True
    )


def _join(rows: _Rows, *later: _Rows) -> _Rows:
    """Append later parts to the first, in its ids. These come out as if one thread had read all."""
    ids = [rows.vocabulary.adopt(part.vocabulary) for part in later]
    first_rows = list(accumulate((part.n_rows for part in later), initial=rows.n_rows))
    first_cells = list(accumulate((part.n_cells for part in later), initial=rows.n_cells))
    rows.reserve(first_rows[-1] - rows.n_rows, first_cells[-1] - rows.n_cells, 1)

    def move_share(share: int, failed: threading.Event) -> None:
        for index, part in enumerate(later):
            _move(rows, part, ids[index], first_rows[index], first_cells[index], share, n_shares)

    n_shares = 1 + sum(part.n_rows > 0 for part in later)
    run_parallel(move_share, n_shares)
    rows.n_rows, rows.n_cells = first_rows[-1], first_cells[-1]
    return rows


@entry()
def _move(
    rows: _Rows, part: _Rows, ids: Any, first_row: int, first_cell: int, share: int, n_shares: int
) -> None:
    """Copy one thread's share of a part's rows to their place."""
    start, end = part.n_rows * share // n_shares, part.n_rows * (share + 1) // n_shares
    offsets, items, new_ids = part.offsets, part.items, as_int32s(ids.ctypes.data)
    new_offsets, new_items = rows.offsets + first_row, rows.items + first_cell
    for row in range(start + 1, end + 1):
        new_offsets[row] = first_cell + offsets[row]
    for at in range(offsets[start], offsets[end]):
        new_items[at] = new_ids[items[at]]
