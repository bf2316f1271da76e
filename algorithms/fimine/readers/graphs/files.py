"""Recognising the format of a graph file, and passing the file to that format's reader."""

import codecs
import os
import re
from pathlib import Path
from typing import IO

from fimine.errors import InputError
from fimine.readers.formats import GRAPHS, Format, named_format, recognise
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.options import GraphOptions
from fimine.readers.graphs.pairs import Pairs
from fimine.readers.text.streams import CHUNK_SIZE, InMemoryFile, Source, open_bytes
from fimine.readers.text.tokens import not_text

_DATA_LINE = rb"[\r\n][ \t]*[^\s#%][^\r\n]*[\r\n]"
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY_FORMATS = ("dimacs-binary", "parquet")
_TABLE_FORMATS = ("edges", "adjacency-list", "adjacency-matrix")
# The formats that each option applies to. It is an error to give it for another.
_FORMATS_OF = {
    "columns": ("edges", "parquet"),
    "header": _TABLE_FORMATS,
    "comments": _TABLE_FORMATS,
    "separator": _TABLE_FORMATS,
}


def read_pairs(
    path: str | os.PathLike[str], options: GraphOptions, has_sides: bool, n_threads: int
) -> Pairs:
    """Read a graph file in the format that the options name, or else in the one that it shows."""
    source: Source = path
    with open_bytes(path) as stream:
        start = _read_start(stream)
        format = _choose_format(start, path, options)
        is_binary = format is not None and format.name in _BINARY_FORMATS
        needs_decoding = bool(options.encoding) or start.startswith(_UTF16_MARKS)
        if b"\0" in start and not (is_binary or needs_decoding):
            raise not_text()
        if path == "-" or not Path(path).is_file():  # A pipe cannot be read twice.
            source = InMemoryFile(str(path), start + stream.read())
    if (needs_decoding or options.skip_lines) and not is_binary:
        from fimine.readers.text.decoding import decode

        text = decode(source, options.encoding, options.skip_lines or 0).utf8
        source = InMemoryFile(str(path), text)
        with open_bytes(source) as stream:
            start = _read_start(stream)
        format = _choose_format(start, path, options)
    file = GraphFile(source, start.removeprefix(codecs.BOM_UTF8), options, has_sides, n_threads)
    if format is None:
        from fimine.readers.graphs.text import read_text

        return read_text(file)
    _check_options_apply(options, format)
    pairs: Pairs = format.load()(file)
    # Under the suffix of an edge list, the rows may still show another format.
    return pairs if format.name == "edges" else pairs._replace(format=format.name)


def _read_start(stream: IO[bytes]) -> bytes:
    """Read until there is a complete line that is no comment, or the stream ends."""
    start = stream.read(CHUNK_SIZE)
    while start.lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith((b"#", b"%")):
        if re.search(_DATA_LINE, start) or not (more := stream.read(len(start))):
            break
        start += more
    return start


def _choose_format(start: bytes, path: object, options: GraphOptions) -> Format | None:
    """The format that is named or has a signature. Without one, the rows have to show theirs."""
    if options.input_format is not None:
        return named_format(GRAPHS, options.input_format)
    return recognise(GRAPHS, start.removeprefix(codecs.BOM_UTF8), str(path))


def _check_options_apply(options: GraphOptions, format: Format) -> None:
    for name, formats in _FORMATS_OF.items():
        if getattr(options, name) not in (None, ()) and format.name not in formats:
            raise InputError(f"the option {name} does not apply to the format {format.name}")
