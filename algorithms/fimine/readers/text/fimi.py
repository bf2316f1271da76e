"""FIMI files: one transaction a line, its items between blanks or tabs."""

import logging
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions, ranges
from fimine.readers.text.lines import read_lines
from fimine.readers.text.streams import PIECE, Source, open_bytes

logger = logging.getLogger("fimine")


def read_fimi(path: Source, keep_blank_lines: bool = False, n_threads: int = 1) -> Transactions:
    """Read a FIMI file. A blank line is skipped with a notice, or kept as an empty row."""
    with open_bytes(path) as stream:
        data = read_lines(stream, n_threads)
    if not keep_blank_lines:
        data.offsets = skip_blank_lines(data.offsets, path)
    return data


def skip_blank_lines(offsets: NDArray[np.int64], path: object) -> NDArray[np.int64]:
    blank = np.flatnonzero(offsets[1:] == offsets[:-1])
    if not len(blank):
        return offsets
    lines = "blank line" if len(blank) == 1 else "blank lines, the first"
    logger.warning("%s: skipped %d %s at line %d", path, len(blank), lines, blank[0] + 1)
    return np.delete(offsets, blank + 1)


def format_rows(data: Transactions) -> Iterator[NDArray[np.uint8]]:
    """The text of a FIMI file for `data`, in pieces."""
    string_table = data.names.string_table
    # The end of a line is spelt as one more item.
    letters = np.append(string_table.text[: string_table.starts[-1]], np.uint8(ord("\n")))
    starts = np.append(string_table.starts, len(letters))
    step = max(1, PIECE * data.n_rows // max(1, len(data.items)))
    for first in range(0, data.n_rows, step):
        offsets = data.offsets[first : first + step + 1]
        words = np.insert(
            data.items[offsets[0] : offsets[-1]], offsets[1:] - offsets[0], data.n_items
        )
        yield letters[ranges(starts[words], starts[words + 1])]
