"""From the codes that the parser of delimited text gives to names, to the ids of vertices."""

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names, typed
from fimine.native.jit import entry
from fimine.native.pointers import as_bytes
from fimine.readers.graphs.numbers import plain_number
from fimine.readers.graphs.pairs import Pairs, renumber
from fimine.readers.text.grid import Column, Grid, Integers, Texts
from fimine.readers.text.streams import PADDING


def coded_pairs(codes: Integers, grid: Grid) -> Pairs:
    """The pairs of names that the rows of `codes` stand for. Small numbers are put in order."""
    values = grid.fields.values
    assert isinstance(values, Texts)
    numbers = np.empty(len(values), np.int32)
    text = np.frombuffer(bytearray().join([values.utf8, bytes(PADDING)]), np.uint8)
    _to_numbers(text, values.starts.astype(np.int64), values.ends.astype(np.int64), numbers)
    if not codes.size or (numbers[codes[0]] >= 0).all():
        ends = numbers.take(codes)
        if ends.min(initial=0) >= 0:
            return Pairs(ends, renumber(ends))
    ids, names = Column(codes.ravel(), values).take(slice(None))
    return Pairs(np.asarray(ids, np.int32).reshape(-1, 2), Names(typed(list(names))))


@entry()
def _to_numbers(
    text: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    numbers: NDArray[np.int32],
) -> None:
    for index in range(len(numbers)):
        name = as_bytes(text.ctypes.data) + starts[index]
        numbers[index] = plain_number(name, ends[index] - starts[index])
