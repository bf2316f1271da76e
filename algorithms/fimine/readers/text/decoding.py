"""A whole file as text."""

import codecs
import io
import unicodedata
from typing import NamedTuple

from fimine.errors import InputError
from fimine.readers.text.streams import PIECE, Source, open_bytes

_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_KINDS = {
    b"PK\x03\x04": "a zip archive or a workbook; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook; save the sheet as CSV",
    b"PAR1": "a Parquet file; load it with pandas and pass the frame",
}
_BINARY = "not text: it is binary, or UTF-16 that needs its encoding named"


class Text(NamedTuple):
    utf8: bytes
    encoding: str


def read_bytes(source: Source, any_encoding: bool = False) -> bytes:
    """All that is in a file, unpacked. What starts as binary is refused before the rest is read."""
    with open_bytes(source) as stream:
        start = stream.read(PIECE)
        for magic, kind in _KINDS.items():
            if start.startswith(magic) and b"\0" in start:
                raise InputError(f"this is {kind}")
        if b"\0" in start and not (any_encoding or start.startswith(_WIDE)):
            raise InputError(f"this is {_BINARY}")
        if isinstance(stream, io.BufferedReader) and stream.seekable():  # saves a copy
            stream.raw.seek(stream.tell() - len(start))
            return stream.raw.read() or b""
        return start + stream.read()


def decode(source: Source, encoding: str | None) -> Text:
    """In `encoding`; else as a byte-order mark says, or as UTF-8, or as Windows-1252."""
    data = read_bytes(source, any_encoding=encoding is not None)
    if encoding:
        try:
            data = _plain(data.decode(encoding))
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{source}: {error}") from None
    elif not data.isascii():
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        data, encoding = _plain(decoded.unicode_markup or ""), decoded.original_encoding
    if b"\0" in data:
        raise InputError(f"{source}: this is {_BINARY}")
    return Text(data, encoding or "utf-8")


def _plain(text: str) -> bytes:
    """UTF-8 in which names that look the same are the same. Joined files have several marks."""
    text = text.replace("\N{BYTE ORDER MARK}", "").replace("\N{NO-BREAK SPACE}", " ")
    return unicodedata.normalize("NFC", text).encode()
