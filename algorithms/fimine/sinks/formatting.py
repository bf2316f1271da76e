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

from fimine.data.names import StringTable, format_name
from fimine.data.sequences import format_item
from fimine.files import write_all
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Bytes, Int32s, Int64s
from fimine.native.structs import Struct
from fimine.native.vectors import move32
from fimine.sinks.batches import Batch, Measure
from fimine.sinks.decimals import MAX_DECIMAL_BYTES, append_decimal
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
    labels: dict[str, str]  # for each measure that is written, what comes before its value
    close: str  # what follows the measures
    infinity: str = "inf"
    digits: int = 15  # the significant digits of a measure
    # In a sequence, what comes before the first event, after each, and between two.
    events: tuple[str, str, str] = ("[", "]", ", [")


def _style(format: str, shape: ResultShape) -> _Style:
    numbers = ["count", "support"] * shape.has_support + ["size"] * shape.has_size_column
    titles = [*shape.sides, *numbers, *shape.measures]
    if format == "csv":
        end = ']"' + "".join(f",{{{column}}}" for column in numbers)
        labels = dict.fromkeys(shape.measures, ",")
        return _Style(",".join(titles) + "\n", '"[', _json_in_csv, ", ", ']","[', end, labels, "\n")
    if format == "tsv":
        end = "]" + "".join(f"\t{{{column}}}" for column in numbers)
        labels = dict.fromkeys(shape.measures, "\t")
        return _Style("\t".join(titles) + "\n", "[", _json_in_tsv, ", ", "]\t[", end, labels, "\n")
    if format == "jsonl":
        start, divider = f'{{"{shape.sides[0]}": [', f'], "{shape.sides[-1]}": ['
        end = "]" + "".join(f', "{column}": {{{column}}}' for column in numbers)
        labels = {measure: f', "{measure}": ' for measure in shape.measures}
        return _Style("", start, _json, ", ", divider, end, labels, "}\n", infinity="null")
    assert format == "fimi"
    before, after = shape.around_support
    if shape.has_events:
        end, events = f" {before}{{count}}", ("", f" {shape.divider}", " ")
        return _Style("", "", format_item, " ", "", end, {}, f"{after}\n", events=events)

    def word(name: Any) -> str:
        text = format_name(name)
        return f'"{text}"' if shape.n_dividers and text == shape.divider else text

    end, close = (f" {before}{{count}}", f"{after}\n") if shape.has_support else ("", "\n")
    labels = dict.fromkeys(shape.measures[:1], ", ")
    return _Style("", "", word, " ", f" {shape.divider} ", end, labels, close, digits=6)


class _Lines(Struct):
    words: Bytes  # the start of a line, then each name with what comes between two
    word_starts: Int64s
    between: int  # the length of what comes between two names
    divider: int  # its id, or -1
    endings: Bytes
    ending_spans: Int64s
    numbers: Int32s  # each result's support, or its length if it has none
    n_measures: int
    digits: int
    labels: Bytes  # that of each measure, then what closes a line, then the word for infinity
    label_starts: Int64s
    items: Int32s
    ends: Int32s
    text: Bytes


class LineEncoder:
    """Turns batches into text, in one of the formats that have a line for each result."""

    def __init__(
        self, format: str, by_name: NameOrder, shape: ResultShape, n_rows: int, measure: Measure
    ) -> None:
        style = self._style = _style(format, shape)
        self._shape, self._n_rows, self._measure = shape, n_rows, measure
        self._labels = StringTable.of([*style.labels.values(), style.close, style.infinity])
        self._divider = -1 if by_name.divider is None else by_name.divider
        # Of a sequence, each odd id ends an event. Other results are as if that made no difference.
        first, after, self._between = style.events if shape.has_events else ("", "", style.between)
        endings = style.between, after + self._between
        words = (
            style.divider if item == self._divider else style.name(name) + endings[item & 1]
            for item, name in enumerate(by_name.names)
        )
        self._words = StringTable.of([style.start + first, *words])
        self._widths = np.diff(self._words.starts)[1:]
        self._widest = int(self._widths.max(initial=0))
        # The end of a line is formatted once for each number. Its span is `start << 8 | length`.
        self._endings, self._used, self._lock = np.empty(0, np.uint8), 0, threading.Lock()
        self._spans = np.zeros((n_rows or len(self._widths)) + 1, np.int64)

    def encode(self, batch: Batch) -> NDArray[np.uint8]:
        numbers = batch.supports
        if not self._shape.has_support:
            numbers = np.diff(batch.ends, prepend=np.int32(0))
        with self._lock:
            self._format_endings(numbers[self._spans.take(numbers) == 0])
        is_narrow = self._widest <= _NARROW
        size = self._widest * len(batch.items) if is_narrow else self._widths[batch.items].sum()
        measures = np.array(self._measure(batch, list(self._style.labels)), np.float64)
        overhead = _LINE_OVERHEAD + self._labels.starts[-1] + MAX_DECIMAL_BYTES * len(measures)
        text = np.empty(size + overhead * (len(numbers) + 1), np.uint8)
        lines = _Lines(
            words=self._words.text,
            word_starts=self._words.starts,
            between=len(self._between),
            divider=self._divider,
            endings=self._endings,
            ending_spans=self._spans,
            numbers=numbers,
            n_measures=len(measures),
            digits=self._style.digits,
            labels=self._labels.text,
            label_starts=self._labels.starts,
            items=batch.items,
            ends=batch.ends,
            text=text,
        )
        return text[: _format(lines, len(numbers), measures.ravel())]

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


class LineWriter(LineEncoder):
    """A `BatchWriter` for those formats."""

    def __init__(self, stream: IO[bytes], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._stream = stream
        write_all(stream, self._style.header.encode())

    def write(self, encoded: NDArray[np.uint8]) -> None:
        write_all(self._stream, encoded)

    def finish(self) -> None:
        """Nothing follows the last line."""


@inlined
def _append(target: Bytes, word: Bytes, length: int) -> Bytes:
    move32(target, word)
    done = 32
    while done < length:
        move32(target + done, word + done)
        done += 32
    return target + length


@inlined
def _append_label(target: Bytes, lines: _Lines, label: int) -> Bytes:
    start = lines.label_starts[label]
    return _append(target, lines.labels + start, lines.label_starts[label + 1] - start)


@entry()
def _format(lines: _Lines, n_results: int, measures: NDArray[np.float64]) -> int:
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
        for measure in range(lines.n_measures):
            end, value = _append_label(end, lines, measure), measures[measure * n_results + result]
            if value == math.inf:
                end = _append_label(end, lines, lines.n_measures + 1)
            else:
                end = append_decimal(end, value, lines.digits)
        end = _append_label(end, lines, lines.n_measures)
    return end - lines.text
