"""Opening a file, which may be compressed, and reading it in chunks that end at line ends."""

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

from fimine.errors import InputError, OptionsNeeded

CHUNK_SIZE = 1 << 17  # in bytes; a chunk and its tokens fit in the processor's cache
PADDING = 128  # spare bytes after a chunk, because kernels load full vectors beyond its end
MAX_LINE_BYTES = 1 << 28

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"BZh9\x17rE": "bz2", b"\xfd7zXZ": "lzma"}


class InMemoryFile(NamedTuple):
    """A stream's bytes, which stand in for a path because a stream cannot be read twice."""

    name: str
    data: bytes

    def __str__(self) -> str:
        return self.name


Source = str | os.PathLike[str] | InMemoryFile
# Each chunk is a buffer, and the number of bytes at its start that are complete lines.
Chunks = Iterable[tuple[NDArray[np.uint8], int]]


def _open(source: Source) -> Any:
    if isinstance(source, InMemoryFile):
        return io.BufferedReader(io.BytesIO(source.data))
    if source == "-":
        if sys.stdin is None:
            raise OSError("standard input is closed")
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(source).open("rb")


@contextmanager
def about(source: object, function: str | None = None) -> Iterator[None]:
    """Make sure that the message of any `InputError` names the file that is being read.

    If options are needed, they are shown as keywords of `function`.
    """
    try:
        yield
    except InputError as error:
        cause = error.cause if isinstance(error, OptionsNeeded) else str(error)
        if not cause.startswith((f"{source}: ", f"cannot read {source}: ")):
            cause = f"{source}: {cause}"
        if isinstance(error, OptionsNeeded):
            raise OptionsNeeded(cause, error.choices, function or error.function) from None
        raise InputError(cause) from None


@contextmanager
def open_bytes(path: Source) -> Iterator[IO[bytes]]:
    """Open a file, or standard input for "-", and decompress it if it is compressed.

    A failure to read it is raised as an `InputError`. The file's name is put before the message of
    any `InputError` that is raised while it is open.
    """
    from lzma import LZMAError

    try:
        with about(path), _open(path) as file:
            start = file.peek(8)
            if start.startswith(b"BZh"):  # The fourth byte is the block size, which varies.
                start = b"BZh9" + start[4:]
            module = next(
                (m for magic, m in _COMPRESSIONS.items() if start.startswith(magic)), None
            )
            yield import_module(module).open(file) if module else file
    except (OSError, EOFError, LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from None


def read_chunks(stream: Any, at_start: bool = True) -> Iterator[tuple[NDArray[np.uint8], int]]:
    """Read a stream to its end, and yield a buffer with the number of its bytes that are lines.

    Lines end in LF, CRLF or CR, and the last line is given an LF if it has no end. If the stream is
    `at_start` of its file, a byte-order mark is skipped. The buffer has `PADDING` spare bytes, and
    is overwritten by the next chunk.
    """
    buffer = bytearray(CHUNK_SIZE + PADDING)
    start = stream.read(len(codecs.BOM_UTF8) * at_start).removeprefix(codecs.BOM_UTF8)
    buffer[: len(start)], filled = start, len(start)
    while count := stream.readinto(memoryview(buffer)[filled:-PADDING]):
        filled += count
        # A CR in the last byte does not end a chunk, since it may be the first half of a CRLF.
        end = buffer.rfind(b"\n", 0, filled) + 1 or buffer.rfind(b"\r", 0, filled - 1) + 1
        if end:
            yield np.frombuffer(buffer, np.uint8), end
            buffer[: filled - end], filled = buffer[end:filled], filled - end
        if filled == len(buffer) - PADDING:
            if filled >= MAX_LINE_BYTES:
                raise InputError(
                    f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB; "
                    "check that this is a text file with line breaks"
                )
            buffer = buffer + bytes(filled)
    if filled:
        if buffer[filled - 1] != ord("\n"):
            buffer[filled], filled = ord("\n"), filled + 1
        yield np.frombuffer(buffer, np.uint8), filled
