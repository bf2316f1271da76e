"""Opening a file, plain or compressed, and reading it as pieces of whole lines."""

import codecs
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError

PIECE = 1 << 17  # bytes read at a time; with its tokens, a piece stays in the cache
PADDING = 128  # kernels read whole vectors
LONGEST_LINE = 1 << 28

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"BZh9\x17rE": "bz2", b"\xfd7zXZ": "lzma"}


class Held(NamedTuple):
    """The bytes of a stream, which cannot be read twice, in place of a path."""

    name: str
    data: bytes

    def __str__(self) -> str:
        return self.name


Source = str | os.PathLike[str] | Held
Pieces = Iterable[tuple[NDArray[np.uint8], int]]


def _open(source: Source) -> Any:
    if isinstance(source, Held):
        return io.BufferedReader(io.BytesIO(source.data))
    if source == "-":
        if sys.stdin is None:
            raise OSError("standard input is closed")
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(source).open("rb")


@contextmanager
def open_bytes(path: Source) -> Iterator[IO[bytes]]:
    """Open a file, or for "-" standard input, and unpack it if need be.

    A fault in reading it is an `InputError`.
    """
    from lzma import LZMAError

    try:
        with _open(path) as file:
            start = file.peek(8)
            if start.startswith(b"BZh"):  # its fourth byte is the block size
                start = b"BZh9" + start[4:]
            module = next(
                (m for magic, m in _COMPRESSIONS.items() if start.startswith(magic)), None
            )
            yield import_module(module).open(file) if module else file
    except (OSError, EOFError, LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def pieces(stream: Any, at_start: bool = True) -> Iterator[tuple[NDArray[np.uint8], int]]:
    """A buffer and how many of its bytes are whole lines, again and again to the end.

    Lines end in LF, CRLF or CR, and the last one is given an end if it has none. A byte-order
    mark `at_start` of a file is left out. The buffer has `PADDING` spare bytes, and is reused.
    """
    buffer = bytearray(PIECE + PADDING)
    start = stream.read(len(codecs.BOM_UTF8) * at_start).removeprefix(codecs.BOM_UTF8)
    buffer[: len(start)], filled = start, len(start)
    while count := stream.readinto(memoryview(buffer)[filled:-PADDING]):
        filled += count
        # A CR in the last byte may be half of a CRLF.
        end = buffer.rfind(b"\n", 0, filled) + 1 or buffer.rfind(b"\r", 0, filled - 1) + 1
        if end:
            yield np.frombuffer(buffer, np.uint8), end
            buffer[: filled - end], filled = buffer[end:filled], filled - end
        if filled == len(buffer) - PADDING:
            if filled >= LONGEST_LINE:
                raise InputError(f"a line is longer than the limit of {LONGEST_LINE >> 20} MB")
            buffer = buffer + bytes(filled)
    if filled:
        if buffer[filled - 1] != ord("\n"):
            buffer[filled], filled = ord("\n"), filled + 1
        yield np.frombuffer(buffer, np.uint8), filled
