"""Splitting a large file at line ends into parts that threads can read in parallel."""

import io
import os
import stat
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from fimine.readers.text.streams import CHUNK_SIZE, Chunks, read_chunks
from fimine.runtime.parallel import count_parts

_MIN_PART_BYTES = 1 << 21  # bytes


class Part(NamedTuple):
    """The consecutive lines of a file that one thread reads."""

    chunks: Chunks
    # The bytes of text to allocate for, or 0 if that is unknown. The first part allocates for the
    # entire file, since the others are appended to it.
    size: int

    def growth(self, bytes_read: int) -> float:
        """The factor by which the arrays should grow once `bytes_read` bytes have been read.

        The estimate is generous, because pages that are never touched take no memory.
        """
        return max(1.5, 1.2 * self.size / max(bytes_read, 1))


def split_into_parts(stream: IO[bytes], n_threads: int, all_chunks: Chunks) -> list[Part]:
    """Split a large, uncompressed, regular file into at most `n_threads` parts.

    Any other stream becomes one part, which consists of `all_chunks`.
    """
    name = getattr(stream, "name", None) if isinstance(stream, io.BufferedReader) else None
    status = os.fstat(stream.fileno()) if isinstance(name, str) else None
    size = status.st_size if status and stat.S_ISREG(status.st_mode) else 0
    n_parts, path = count_parts(size, _MIN_PART_BYTES, n_threads), Path(str(name))
    if n_parts == 1 or not path.is_file() or path.is_relative_to("/dev"):
        return [Part(all_chunks, size)]
    cuts = {0, size}
    for part in range(1, n_parts):
        stream.seek(size * part // n_parts)
        if stream.readline(_MIN_PART_BYTES).endswith(b"\n"):
            cuts.add(stream.tell())
    return [
        Part(_chunks_between(path, start, end), end - start if start else size)
        for start, end in pairwise(sorted(cuts))
    ]


def _chunks_between(path: Path, start: int, end: int) -> Chunks:
    with path.open("rb") as file:
        file.seek(start)
        yield from read_chunks(_BoundedReader(file, end - start), at_start=not start)


class _BoundedReader(io.RawIOBase):
    """A stream of the next `size` bytes of a file."""

    def __init__(self, file: io.BufferedReader, size: int) -> None:
        self._file, self._remaining = file, size

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(memoryview(buffer)[: self._remaining])
        self._remaining -= count
        return count


def with_room(array: Any, used: int, more: int, growth: float) -> Any:
    """Return `array` if it has room for `more` values after the first `used`.

    Otherwise return a copy with room for those, and for `used` to grow by the factor `growth`.
    """
    if used + more <= len(array):
        return array
    larger = np.empty(int(used * growth) + more + CHUNK_SIZE, array.dtype)
    larger[:used] = array[:used]
    return larger
