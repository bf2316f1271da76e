"""Results as CSV, TSV or JSON lines, or as FIMI text in a given order.

In CSV and TSV the items of a result share one field, as a JSON array. So the table is rectangular,
every name reads back as it was, and no field starts with anything that a spreadsheet evaluates.
"""

import json
import math
import threading
from collections.abc import Callable
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import DIVIDER, StringTable, format_name
from fimine.files import write_all
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Bytes, Int32s, Int64s
from fimine.native.structs import Struct
from fimine.native.vectors import move32
from fimine.sinks.batches import Batch
from fimine.sinks.ordering import NameOrder
from fimine.sinks.shape import ResultShape

_LINE_OVERHEAD = 96  # bytes of a line besides its names, at most. It also covers a copy's overshoot
_NARROW = 64  # bytes; up to here, room for the widest name in every place is cheap
_encode = json.JSONEncoder(ensure_ascii=False).encode
# JSON allows these as they are, but some readers end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _json(name: Any) -> str:
    """Strings, finite numbers and booleans are themselves; anything else is its text."""
    name = name.item() if isinstance(name, np.number | np.bool_) else name
    is_number = isinstance(name, int) or (isinstance(name, float) and math.isfinite(name))
    return _encode(name if is_number else str(name)).translate(_LINE_BREAKS)


def _json_in_csv(name: Any) -> str:
    # Where the list separator is the semicolon, a spreadsheet would start a new field at one.
    return _json(name).replace(";", "\\u003b").replace('"', '""')


def _json_in_tsv(name: Any) -> str:
    # The field is not quoted, and some readers need the quotes in it to come in pairs.
    text = _json(name)
    return '"' + text[1:-1].replace('\\"', "\\u0022") + '"' if text[0] == '"' else text


class _Style(NamedTuple):
    """The fixed texts of one format for one shape of result."""

    header: str
    start: str
    name: Callable[[Any], str]
    between: str
    divider: str
    end: str  # a template with the fields `count`, `support` and `size`


def _style(format: str, shape: ResultShape) -> _Style:
    numbers = ["count", "support"] * shape.has_support + ["size"] * shape.has_size_column
    if format == "csv":
        header = ",".join([*shape.sides, *numbers]) + "\n"
        end = ']"' + "".join(f",{{{column}}}" for column in numbers) + "\n"
        return _Style(header, '"[', _json_in_csv, ", ", ']","[', end)
    if format == "tsv":
        header = "\t".join([*shape.sides, *numbers]) + "\n"
        end = "]" + "".join(f"\t{{{column}}}" for column in numbers) + "\n"
        return _Style(header, "[", _json_in_tsv, ", ", "]\t[", end)
    if format == "jsonl":
        start, divider = f'{{"{shape.sides[0]}": [', f'], "{shape.sides[-1]}": ['
        end = "]" + "".join(f', "{column}": {{{column}}}' for column in numbers) + "}}\n"
        return _Style("", start, _json, ", ", divider, end)
    assert format == "fimi"
    return _Style("", "", format_name, " ", f" {DIVIDER} ", " ({count})" * shape.has_support + "\n")


class _Lines(Struct):
    words: Bytes  # the start of a line, then each name with what comes between two
    word_starts: Int64s
    between: int  # the length of what comes between two names
    divider: int  # its id, or -1
    endings: Bytes
    ending_spans: Int64s
    numbers: Int32s  # each result's support, or its length if it has none
    items: Int32s
    ends: Int32s
    text: Bytes


class LineWriter:
    """A `BatchWriter` for the formats that have a line of text for each result."""

    def __init__(
        self, stream: IO[bytes], format: str, by_name: NameOrder, shape: ResultShape, n_rows: int
    ) -> None:
        style = self._style = _style(format, shape)
        self._stream, self._shape, self._n_rows = stream, shape, n_rows
        self._divider = -1 if by_name.divider is None else by_name.divider
        words = (
            style.divider if item == self._divider else style.name(name) + style.between
            for item, name in enumerate(by_name.names)
        )
        self._words = StringTable.of([style.start, *words])
        self._widths = np.diff(self._words.starts)[1:]
        self._widest = int(self._widths.max(initial=0))
        # The end of a line is formatted once for each number. Its span is `start << 8 | length`.
        self._endings, self._used, self._lock = np.empty(0, np.uint8), 0, threading.Lock()
        self._spans = np.zeros((n_rows or len(self._widths)) + 1, np.int64)
        write_all(stream, style.header.encode())

    def encode(self, batch: Batch) -> NDArray[np.uint8]:
        numbers = batch.supports
        if not self._shape.has_support:
            numbers = np.diff(batch.ends, prepend=np.int32(0))
        with self._lock:
            self._format_endings(numbers[self._spans.take(numbers) == 0])
        is_narrow = self._widest <= _NARROW
        size = self._widest * len(batch.items) if is_narrow else self._widths[batch.items].sum()
        text = np.empty(size + _LINE_OVERHEAD * (len(numbers) + 1), np.uint8)
        lines = _Lines(
            words=self._words.text,
            word_starts=self._words.starts,
            between=len(self._style.between),
            divider=self._divider,
            endings=self._endings,
            ending_spans=self._spans,
            numbers=numbers,
            items=batch.items,
            ends=batch.ends,
            text=text,
        )
        return text[: _format(lines, len(numbers))]

    def write(self, encoded: NDArray[np.uint8]) -> None:
        write_all(self._stream, encoded)

    def finish(self) -> None:
        """Nothing follows the last line."""

    def _format_endings(self, numbers: NDArray[np.int32]) -> None:
        for number in set(numbers.tolist()):
            support, size = number / (self._n_rows or 1), number - self._shape.n_dividers
            ending = self._style.end.format(count=number, support=support, size=size)
            start, self._used = self._used, self._used + len(ending)
            if self._used + _LINE_OVERHEAD > len(self._endings):
                self._endings = np.append(
                    self._endings, np.empty(self._used + _LINE_OVERHEAD, np.uint8)
                )
            self._endings.data[start : self._used] = ending.encode()
            self._spans[number] = start << 8 | len(ending)


@inlined
def _append(target: Bytes, word: Bytes, length: int) -> Bytes:
    move32(target, word)
    done = 32
    while done < length:
        move32(target + done, word + done)
        done += 32
    return target + length


@entry()
def _format(lines: _Lines, n_results: int) -> int:
    words, starts, items = lines.words, lines.word_starts + 1, lines.items
    end, first = lines.text, 0
    for result in range(n_results):
        end, last = _append(end, words, starts[0]), lines.ends[result]
        for element in range(first, last):
            start = starts[items[element]]
            end += -lines.between * (items[element] == lines.divider)
            end = _append(end, words + start, starts[items[element] + 1] - start)
        span, first = lines.ending_spans[lines.numbers[result]], last
        end = _append(end + -lines.between, lines.endings + (span >> 8), span & 255)
    return end - lines.text
