"""Reading a file into memory and converting its text to UTF-8."""

import codecs
import io
import os
import re
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.text.streams import CHUNK_SIZE, InMemoryFile, Source, about, open_bytes

_BLOCK_BYTES = 1 << 13
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Excel workbook; extract it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"PAR1": "a Parquet file; load it with pandas and pass the data frame",
}
_ENCODING_NAMES = {"utf_16": "utf-16", "cp1252": "windows-1252"}
# Lists of names are not prose, so charset-normalizer must not refuse them for looking garbled.
_MAX_MESS_RATIO = 100.0
# Pairs like `Ã©`. Those that real Windows-1252 text has, such as `ß“` and `É®`, are left out.
_UTF8_CHARACTER = (
    rb"[\xc2-\xc5][\x80-\xbf]|(?:[\xc6-\xdf][\x80-\xbf]){2}|\xcc[\x80-\xbf]"
    rb"|[\xe0-\xe8\xea-\xf4][\x80-\xbf]{2}"
)
_INVISIBLE = {
    "\N{BYTE ORDER MARK}": "",
    "\N{ZERO WIDTH SPACE}": "",
    "\N{NO-BREAK SPACE}": " ",
    "\N{NARROW NO-BREAK SPACE}": " ",
}
_NOT_TEXT = (
    "this is not text, since it contains NUL bytes; "
    "if it is UTF-16 text, name the encoding or save it as UTF-8"
)


class DecodedText(NamedTuple):
    """A file's text as UTF-8, and the encoding in which it was saved."""

    utf8: bytes
    encoding: str


def read_bytes(source: Source, any_encoding: bool = False, any_format: bool = False) -> bytes:
    """Return all the bytes of a file, decompressed.

    A file that starts with binary data is refused before the rest is read. `any_encoding` allows
    NUL bytes, which UTF-16 and UTF-32 text contains. `any_format` allows workbooks and Parquet.
    """
    with open_bytes(source) as stream:
        start = stream.read(CHUNK_SIZE)
        if b"\0" in start:
            known = [what for magic, what in _BINARY_FORMATS.items() if start.startswith(magic)]
            if known and not any_format:
                raise InputError(f"this is not text, but {known[0]}")
            if not (known or any_encoding or start.startswith(_UTF16_MARKS)):
                raise InputError(_NOT_TEXT)
        if isinstance(stream, io.BufferedReader) and stream.seekable():  # This avoids a copy.
            stream.raw.seek(stream.tell() - len(start))
            return stream.raw.read() or b""
        return start + stream.read()


def rereadable(file: Any) -> Source:
    """Return a source that can be read more than once. A stream or a pipe is read into memory."""
    if not isinstance(file, str | os.PathLike):
        data = file.read()
        name = str(getattr(file, "name", "the stream"))
        return InMemoryFile(name, data.encode(errors="replace") if isinstance(data, str) else data)
    if file != "-" and Path(file).is_file():
        return file
    data = read_bytes(file, any_format=True)
    return InMemoryFile("standard input" if file == "-" else str(file), data)


def peek(source: Source, size: int) -> bytes:
    """Return the start of a file, without a byte-order mark, and as UTF-8 if it is in UTF-16."""
    with open_bytes(source) as stream:
        start = stream.read(size)
    if start.startswith(_UTF16_MARKS):
        return start.decode("utf-16", "ignore").encode()
    return start.removeprefix(codecs.BOM_UTF8)


def decode(source: Source, encoding: str | None = None, skip_lines: int = 0) -> DecodedText:
    """Read a file as text in `encoding`, or else in UTF-8, UTF-16 or Windows-1252, and clean it.

    The first `skip_lines` lines are made blank, so that the others keep their numbers.
    """
    data = read_bytes(source, any_encoding=encoding is not None)
    with about(source):
        if encoding or not _is_clean_utf8(data):
            text, encoding = _to_text(data, encoding)
            data = clean(text).encode()
        if b"\0" in data:
            raise InputError(_NOT_TEXT)
    if skip_lines:
        skipped = re.split(rb"\r\n?|\n", data, maxsplit=min(skip_lines, len(data)))
        data = b"\n" * skip_lines + skipped[-1] if len(skipped) > skip_lines else b""
    return DecodedText(data, encoding or "utf-8")


def _is_clean_utf8(data: bytes) -> bool:
    """Whether decoding and cleaning would change nothing. Blocks of ASCII are passed over."""
    starts = np.arange(0, len(data), _BLOCK_BYTES)
    has_other = np.maximum.reduceat(np.frombuffer(data, np.uint8), starts) > 127
    runs = np.flatnonzero(np.diff(has_other, prepend=False, append=False)) * _BLOCK_BYTES
    for start, end in runs.reshape(-1, 2).tolist():
        try:  # An accent at the start of a run belongs to the letter before it.
            text = data[max(start - 1, 0) : end].decode()
        except UnicodeError:
            return False
        if clean(text) != text:
            return False
    return True


def _to_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    try:
        return data.decode(encoding or "utf-8"), encoding or "utf-8"
    except (LookupError, UnicodeError) as error:
        if encoding:
            raise InputError(
                f"cannot decode the file as {encoding!r} ({error}); "
                "name the encoding in which it was saved"
            ) from None
        line = len((data[: getattr(error, "start", 0)] + b".").splitlines())
    from charset_normalizer import from_bytes

    # A file with characters in UTF-8 is damaged UTF-8. As Windows-1252 they would all be garbled.
    encodings = ["utf_16"] if re.search(_UTF8_CHARACTER, data) else ["utf_16", "cp1252"]
    match = from_bytes(data, cp_isolation=encodings, threshold=_MAX_MESS_RATIO).best()
    if match is None:
        raise OptionsNeeded(
            f"line {line} has bytes that are not UTF-8, and the file is not all Windows-1252 or "
            "UTF-16 either; correct that line, or say which encoding the file has",
            {"it has another encoding, such as cp1251 or shift_jis": {"encoding": "NAME"}},
        )
    return str(match), _ENCODING_NAMES[match.encoding]


def clean(text: str) -> str:
    """Return text in which names that look the same are the same.

    Accents are composed, no-break spaces become spaces, and zero-width spaces and byte-order marks
    are removed. Concatenated files contain several such marks.
    """
    if text.isascii():
        return text
    for character, replacement in _INVISIBLE.items():
        text = text.replace(character, replacement)
    return unicodedata.normalize("NFC", text)
