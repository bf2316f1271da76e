"""SPMF's files of transactions: lines of numbers, and `@ITEM=1=tea` lines that name the numbers."""

import io
import re

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.elements import rename_items
from fimine.readers.tables.frames import Reading
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.decoding import decode
from fimine.readers.text.lines import read_lines
from fimine.readers.text.streams import CHUNK_SIZE, Source

_OTHER_FORMATS = {
    "sequence format, in which -1 ends an event": r"\S.* -1 (.* )?-[12]( \S+:\d+)?",
    "utility format, in which colons set off the utilities": r"[\d ]+:-?[\d.]+:[-\d. ]+(:[\d ]+)?",
}
_NOTE = rb"[#%@][^\r\n]*+"  # SPMF skips the lines that begin with these marks.


def read_spmf(source: Source, options: ReadOptions, n_threads: int) -> Reading:
    """Read the transactions, with their items' names where the file gives them."""
    allowed = {"input_format", "encoding", "skip_lines"}
    options.refuse([name for name in options._fields if name not in allowed], "SPMF's format")
    utf8 = decode(source, options.encoding, options.skip_lines or 0).utf8
    end_of_notes = max(utf8.rfind(mark) for mark in b"#%@") + 1
    end_of_notes += len(re.split(rb"[\r\n]", utf8[end_of_notes:][:CHUNK_SIZE], maxsplit=1)[0])
    notes = utf8[:end_of_notes]
    names = dict(re.findall(r"(?<![^\r\n])[ \t]*@ITEM=(\d+)=([^\r\n]*)", notes.decode()))
    rows = re.sub(rb"(?<![^\r\n])[ \t]*" + _NOTE, b"", notes) + utf8[end_of_notes:]
    refuse_other_spmf_formats(rows.lstrip()[:CHUNK_SIZE].decode(errors="ignore").splitlines()[:9])
    data = read_lines(io.BytesIO(rows))
    numbers = list(map(str, data.names))
    for item in (item for item, number in enumerate(numbers) if not number.isdecimal()):
        line = np.searchsorted(data.offsets, np.argmax(data.items == item), "right")
        raise InputError(f"line {line} has {numbers[item]!r:.40}, but SPMF's items are numbers")
    n_lines, lengths = data.n_rows, np.diff(data.offsets)
    data.offsets = np.append(0, data.offsets[1:][lengths > 0])
    data = rename_items(data, [names.get(number, "").strip() or number for number in numbers])
    return Reading(data, (n_lines, "line"))


def refuse_other_spmf_formats(lines: list[str]) -> None:
    """Raise an error if the first lines of a file are SPMF's sequences or utilities."""
    lines = [" ".join(line.split()) for line in lines[:20] if line.strip()]
    for format, pattern in _OTHER_FORMATS.items():
        if 2 * sum(bool(re.fullmatch(pattern, line)) for line in lines) > len(lines):
            raise OptionsNeeded(
                f"this is SPMF's {format}, and not a file of transactions",
                {"to take its words as items all the same": {"input_format": "fimi"}},
            )
