"""Where a contestant's results go: nowhere, into a scratch file, or through a pipe to a reader."""

import io
import os
import select
import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from fimine import InputError

T = TypeVar("T")
W = TypeVar("W")


@contextmanager
def scratch_file(scratch: Path) -> Iterator[Path]:
    """An unused path in an empty folder, which is removed afterwards with all that it holds."""
    folder = scratch / "output"
    folder.mkdir(exist_ok=True)
    try:
        yield folder / "results.txt"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def null_device(scratch: Path) -> Iterator[Path]:
    """A link to the null device, since a program may delete its output or rename over it."""
    if os.name == "nt":
        yield Path(os.devnull)
        return
    with scratch_file(scratch) as path:
        path.symlink_to(os.devnull)
        yield path


def read_output(
    scratch: Path, write: Callable[[Path], W], read: Callable[[BinaryIO], T]
) -> tuple[W, T | InputError]:
    """Call `write` with the path of a pipe while `read` reads from it, and return both results."""
    with scratch_file(scratch) as path:
        if os.name == "nt":
            path.touch()
            return write(path), _read_to_end(path.open("rb"), read)
        os.mkfifo(path)
        pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        # While this end is open, the writer may open the path late, many times, or never.
        spare_writer = os.open(path, os.O_WRONLY)
        ended = threading.Event()
        pool = ThreadPoolExecutor(1)
        reading = pool.submit(_read_to_end, io.BufferedReader(_PipeReader(pipe, ended)), read)
        try:
            written = write(path)
        finally:
            ended.set()
            os.close(spare_writer)
            pool.shutdown(wait=False)
        piped = reading.result()
        # The writer may have put a file of its own in the pipe's place.
        return written, _read_to_end(path.open("rb"), read) if path.is_file() else piped


class _PipeReader(io.FileIO):
    """Reads a pipe until the job ends, even if a process that escaped still holds the pipe open."""

    def __init__(self, descriptor: int, ended: threading.Event) -> None:
        super().__init__(descriptor)
        self._ended = ended

    def readinto(self, buffer: Any) -> int:
        while True:
            last_try = self._ended.is_set()
            if (count := super().readinto(buffer)) is not None or last_try:
                return count or 0
            select.select([self], [], [], 0.1)


def _read_to_end(stream: BinaryIO, read: Callable[[BinaryIO], T]) -> T | InputError:
    with stream:
        try:
            return read(stream)
        except InputError as error:
            while stream.read(2**16):  # Otherwise the writer would be killed by SIGPIPE.
                pass
            return error
