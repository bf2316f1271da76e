"""FIMI files, which have one transaction on each line, with spaces or tabs between its items."""

import logging

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.readers.text.lines import read_lines
from fimine.readers.text.streams import Source, open_bytes

logger = logging.getLogger("fimine")


def read_fimi(path: Source, keep_blank_lines: bool = False, n_threads: int = 1) -> Transactions:
    """Read a FIMI file. A blank line is skipped with a notice, or kept as an empty row."""
    with open_bytes(path) as stream:
        data = read_lines(stream, n_threads)
    if not keep_blank_lines:
        data.offsets = skip_blank_lines(data.offsets, path)
    return data


def skip_blank_lines(offsets: NDArray[np.int64], path: object) -> NDArray[np.int64]:
    """Return the row offsets without the empty rows, and log a notice if there were any."""
    blank = np.flatnonzero(offsets[1:] == offsets[:-1])
    if not len(blank):
        return offsets
    lines = "blank line" if len(blank) == 1 else "blank lines, of which the first is"
    logger.warning("%s: skipped %d %s at line %d", path, len(blank), lines, blank[0] + 1)
    return np.delete(offsets, blank + 1)
