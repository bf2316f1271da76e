"""Cutting a large file into parts of whole lines, for threads to read side by side."""

import io
import os
import stat
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from fimine.readers.text.streams import PIECE, Pieces, pieces
from fimine.runtime.parallel import count_parts

_SMALLEST_PART = 1 << 21  # bytes


class Part(NamedTuple):
    pieces: Pieces
    size: int  # of the text to make room for, or 0 if unknown; the first part makes room for all

    def growth(self, done: int) -> float:
        """By what factor arrays should grow after `done` bytes. Unused memory costs nothing."""
        return max(1.5, 1.2 * self.size / max(done, 1))


def parts_of(stream: IO[bytes], n_threads: int, whole: Pieces) -> list[Part]:
    """Only a large plain file that has a name is cut. Any other is one part, the pieces `whole`."""
    name = getattr(stream, "name", None) if isinstance(stream, io.BufferedReader) else None
    status = os.fstat(stream.fileno()) if isinstance(name, str) else None
    size = status.st_size if status and stat.S_ISREG(status.st_mode) else 0
    n_parts, path = count_parts(size, _SMALLEST_PART, n_threads), Path(str(name))
    if n_parts == 1 or not path.is_file() or path.is_relative_to("/dev"):
        return [Part(whole, size)]
    cuts = {0, size}
    for part in range(1, n_parts):
        stream.seek(size * part // n_parts)
        if stream.readline(_SMALLEST_PART).endswith(b"\n"):
            cuts.add(stream.tell())
    return [
        Part(_pieces_between(path, start, end), end - start if start else size)
        for start, end in pairwise(sorted(cuts))
    ]


def _pieces_between(path: Path, start: int, end: int) -> Pieces:
    with path.open("rb") as file:
        file.seek(start)
        yield from pieces(_Bounded(file, end - start), at_start=not start)


class _Bounded(io.RawIOBase):
    """The next `size` bytes of a file."""

    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._file, self._left = file, size

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(memoryview(buffer)[: self._left])
        self._left -= count
        return count


def with_room(array: Any, used: int, more: int, growth: float) -> Any:
    """`array`, or a copy with room for `more`, and for `used` to grow by the factor `growth`."""
    if used + more <= len(array):
        return array
    larger = np.empty(int(used * growth) + more + PIECE, array.dtype)
    larger[:used] = array[:used]
    return larger
