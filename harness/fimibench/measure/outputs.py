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
    """A free path in an empty folder, which goes afterwards with all that was put there."""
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
    """Give `read` what `write` puts at a path, through a pipe, and return what both return."""
    with scratch_file(scratch) as path:
        if os.name == "nt":
            path.touch()
            return write(path), _read_whole(path.open("rb"), read)
        os.mkfifo(path)
        pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        # While this end is open, the writer may open the path late, many times, or never.
        holder = os.open(path, os.O_WRONLY)
        ended = threading.Event()
        pool = ThreadPoolExecutor(1)
        reading = pool.submit(_read_whole, io.BufferedReader(_Pipe(pipe, ended)), read)
        try:
            written = write(path)
        finally:
            ended.set()
            os.close(holder)
            pool.shutdown(wait=False)
        piped = reading.result()
        # The writer may have put a file of its own in the pipe's place.
        return written, _read_whole(path.open("rb"), read) if path.is_file() else piped


class _Pipe(io.FileIO):
    """A pipe that ends with the job, even if a process that got away still holds it open."""

    def __init__(self, descriptor: int, ended: threading.Event) -> None:
        super().__init__(descriptor)
        self._ended = ended

    def readinto(self, buffer: Any) -> int:
        while True:
            last_try = self._ended.is_set()
            if (count := super().readinto(buffer)) is not None or last_try:
                return count or 0
            select.select([self], [], [], 0.1)


def _read_whole(stream: BinaryIO, read: Callable[[BinaryIO], T]) -> T | InputError:
    with stream:
        try:
            return read(stream)
        except InputError as error:
            while stream.read(2**16):  # Or the writer would die of a closed pipe.
                pass
            return error
