"""Writing files safely: a file is replaced in one step, and only once it is complete."""

import errno
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO, Any

Destination = str | os.PathLike[str] | IO[bytes] | IO[str]

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # the module for each suffix
_PARTIAL_SUFFIX = ".partial"


@contextmanager
def open_output(destination: Destination) -> Iterator[IO[bytes]]:
    """Open a path or a stream for writing bytes. If the block fails, an old file stays as it was.

    A file is compressed if its name ends in one of `COMPRESSIONS`.

    Pipes and devices are unbuffered: a thread that is stuck in writing to one would hold the
    buffer's lock, and Ctrl-C could then neither close the file nor end the process.
    """
    if not isinstance(destination, str | os.PathLike):
        destination.flush()
        stream: Any = getattr(destination, "buffer", destination)  # such as sys.stdout
        if isinstance(stream, io.TextIOBase):
            stream = _TextStream(stream)
        elif isinstance(stream, io.BufferedWriter) and not stream.seekable():
            stream = stream.raw
        yield stream
        destination.flush()
    elif (descriptor := _descriptor(Path(destination))) is not None:
        with os.fdopen(os.dup(descriptor), "wb", buffering=0) as file:
            yield file
    elif Path(destination).exists() and not Path(destination).is_file():
        with Path(destination).open("wb", buffering=0) as file:
            yield file
    elif os.fspath(destination).endswith(os.sep):
        raise OSError(errno.ENOENT, "No such directory", os.fspath(destination))
    else:
        path = Path(destination)
        if path.exists():
            path.open("ab").close()  # refuse a file that the user may not write
        target = path.resolve() if path.is_symlink() else path
        with replacing(target) as new, _compressing(new, path) as compressed:
            yield compressed


class _TextStream:
    """Passes complete lines of UTF-8 on to a stream that takes only text, such as a notebook's."""

    def __init__(self, stream: io.TextIOBase) -> None:
        self._stream = stream

    def write(self, text: memoryview) -> int:
        self._stream.write(str(text, "utf-8"))
        return len(text)


def write_all(stream: IO[bytes], text: Any) -> None:
    """Write all of `text`, although an unbuffered stream may take only a part at a time."""
    rest = memoryview(text)
    while rest:
        rest = rest[stream.write(rest) :]


def _descriptor(path: Path) -> int | None:
    """The open descriptor that `path` names, if any. Reopening it would truncate its file."""
    if str(path.parent) in ("/dev/fd", "/proc/self/fd") and path.name.isdecimal():
        return int(path.name)
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(str(path))


def _compressing(file: IO[bytes], path: Path) -> Any:
    module = COMPRESSIONS.get(path.suffix.lower())
    if module == "gzip":
        # By default its header would hold the temporary file's name and the time.
        return import_module(module).GzipFile("", "wb", 6, file, mtime=0)
    return import_module(module).open(file, "wb") if module else nullcontext(file)


@contextmanager
def replacing(path: Path, sync: bool = False) -> Iterator[IO[bytes]]:
    """Write a new file that takes the place of `path` in one step, if the block succeeds.

    No reader ever sees a part of it. With `sync`, that also holds after a power failure. A
    symbolic link at `path` is itself replaced, and the file that it points to is left alone.
    """
    partial = path.with_name(f".{path.name[:40]}.{os.urandom(4).hex()}{_PARTIAL_SUFFIX}")
    with _errors_naming(path):
        file = partial.open("xb")
    try:
        with file:
            if path.is_file() and not path.is_symlink():
                partial.chmod(stat.S_IMODE(path.stat().st_mode))
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def is_partial(path: Path) -> bool:
    """Whether this is the temporary file of `replacing`, which a killed process leaves behind."""
    return path.name.startswith(".") and path.suffix == _PARTIAL_SUFFIX


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Report an error under the name that the user knows, not that of a temporary file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def strip_compression(path: str) -> str:
    """A path in lower case, without its suffix of compression if it has one."""
    stem, dot, suffix = path.lower().rpartition(".")
    return stem if dot + suffix in COMPRESSIONS else path.lower()
