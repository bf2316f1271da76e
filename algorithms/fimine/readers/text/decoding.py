"""Reading a file into memory and converting its text to UTF-8."""

import codecs
import io
import unicodedata
from typing import NamedTuple

from fimine.errors import InputError
from fimine.readers.text.streams import CHUNK_SIZE, Source, open_bytes

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Excel workbook; extract it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"PAR1": "a Parquet file; load it with pandas and pass the data frame",
}
_NOT_TEXT = (
    "this is not text, since it contains NUL bytes; "
    "if it is UTF-16 text, name the encoding or save it as UTF-8"
)


class DecodedText(NamedTuple):
    """A file's text as UTF-8, and the encoding in which it was saved."""

    utf8: bytes
    encoding: str


def read_bytes(source: Source, any_encoding: bool = False) -> bytes:
    """Return all the bytes of a file, decompressed.

    A file that starts with binary data is refused before the rest is read. `any_encoding` allows
    NUL bytes, which UTF-16 and UTF-32 text contains.
    """
    with open_bytes(source) as stream:
        start = stream.read(CHUNK_SIZE)
        for magic, advice in _BINARY_FORMATS.items():
            if start.startswith(magic) and b"\0" in start:
                raise InputError(f"this is {advice}")
        if b"\0" in start and not (any_encoding or start.startswith(_UTF16_MARKS)):
            raise InputError(_NOT_TEXT)
        if isinstance(stream, io.BufferedReader) and stream.seekable():  # This avoids a copy.
            stream.raw.seek(stream.tell() - len(start))
            return stream.raw.read() or b""
        return start + stream.read()


def decode(source: Source, encoding: str | None) -> DecodedText:
    """Read a file as text in `encoding`.

    If that is None, a byte-order mark decides. Without a mark, the text is taken to be UTF-8, or
    Windows-1252 if it is not valid UTF-8.
    """
    data = read_bytes(source, any_encoding=encoding is not None)
    if encoding:
        try:
            data = _normalize(data.decode(encoding))
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"{source}: cannot decode the file as {encoding!r} ({error}); "
                "name the encoding in which it was saved"
            ) from None
    elif not data.isascii():
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        data, encoding = _normalize(decoded.unicode_markup or ""), decoded.original_encoding
    if b"\0" in data:
        raise InputError(f"{source}: {_NOT_TEXT}")
    return DecodedText(data, encoding or "utf-8")


def _normalize(text: str) -> bytes:
    """Return UTF-8 in which names that look the same have the same bytes.

    Byte-order marks are removed everywhere, because concatenated files contain several.
    """
    text = text.replace("\N{BYTE ORDER MARK}", "").replace("\N{NO-BREAK SPACE}", " ")
    return unicodedata.normalize("NFC", text).encode()
