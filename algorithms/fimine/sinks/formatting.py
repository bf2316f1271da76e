"""Results as CSV or JSON lines, or as FIMI text in a given order.

In CSV the items of a result share one cell, as a JSON array. So the table is rectangular, every
name reads back as it was, and no cell starts with anything that a spreadsheet would evaluate.
"""

import json
import math
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import StringTable, format_name
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Bytes, Int32s, Int64s
from fimine.native.structs import Struct
from fimine.native.vectors import move32
from fimine.sinks.batches import Batch

_FRAME = 96  # bytes of a line besides its names, at most; more than a copy overshoots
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
    # Where the list separator is the semicolon, a spreadsheet would start a new cell at one.
    return _json(name).replace(";", "\\u003b").replace('"', '""')


class Style(NamedTuple):
    header: str
    start: str
    name: Callable[[Any], str]
    between: str
    end: str  # a template for `count` and `support`


_ITEMSET_STYLES = {
    "fimi": Style("", "", format_name, " ", " ({count})\n"),
    "csv": Style("itemsets,count,support\n", '"[', _json_in_csv, ", ", ']",{count},{support}\n'),
    "jsonl": Style(
        "", '{"itemsets": [', _json, ", ", '], "count": {count}, "support": {support}}}\n'
    ),
}
_CLIQUE_STYLES = {
    "csv": Style("clique,size\n", '"[', _json_in_csv, ", ", ']",{count}\n'),
    "jsonl": Style("", '{"clique": [', _json, ", ", '], "size": {count}}}\n'),
}


class _Page(Struct):
    words: Bytes  # the start of a line, then each name with what comes between two
    word_starts: Int64s
    between: int
    endings: Bytes
    ending_spans: Int64s
    numbers: Int32s  # each result's support, or a clique's size
    items: Int32s
    ends: Int32s
    text: Bytes


class Formatter:
    """Turns batches into text, on any threads. For cliques `n_rows` is None."""

    def __init__(self, format: str, names: Iterable[Any], n_rows: int | None) -> None:
        style = (_CLIQUE_STYLES if n_rows is None else _ITEMSET_STYLES)[format]
        self.header, self._style, self._n_rows = style.header.encode(), style, n_rows
        self._words = StringTable.of([style.start, *(style.name(n) + style.between for n in names)])
        self._widths = np.diff(self._words.starts)[1:]
        self._widest = int(self._widths.max(initial=0))
        # The end of a line is spelt once for each number. Its span is `start << 8 | length`.
        self._endings, self._used, self._lock = np.empty(0, np.uint8), 0, threading.Lock()
        self._spans = np.zeros((n_rows or len(self._widths)) + 1, np.int64)

    def text(self, batch: Batch) -> NDArray[np.uint8]:
        numbers = batch.supports
        if self._n_rows is None:
            numbers = np.diff(batch.ends, prepend=np.int32(0))
        with self._lock:
            self._spell_endings(numbers[self._spans.take(numbers) == 0])
        is_narrow = self._widest <= _NARROW
        size = self._widest * len(batch.items) if is_narrow else self._widths[batch.items].sum()
        text = np.empty(size + _FRAME * (len(numbers) + 1), np.uint8)
        page = _Page(
            words=self._words.text,
            word_starts=self._words.starts,
            between=len(self._style.between),
            endings=self._endings,
            ending_spans=self._spans,
            numbers=numbers,
            items=batch.items,
            ends=batch.ends,
            text=text,
        )
        return text[: _typeset(page, len(numbers))]

    def _spell_endings(self, numbers: NDArray[np.int32]) -> None:
        for number in set(numbers.tolist()):
            ending = self._style.end.format(count=number, support=number / (self._n_rows or 1))
            start, self._used = self._used, self._used + len(ending)
            if self._used + _FRAME > len(self._endings):
                self._endings = np.append(self._endings, np.empty(self._used + _FRAME, np.uint8))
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
def _typeset(page: _Page, n_results: int) -> int:
    words, starts, items = page.words, page.word_starts + 1, page.items
    end, first = page.text, 0
    for result in range(n_results):
        end, last = _append(end, words, starts[0]), page.ends[result]
        for cell in range(first, last):
            start = starts[items[cell]]
            end = _append(end, words + start, starts[items[cell] + 1] - start)
        span, first = page.ending_spans[page.numbers[result]], last
        end = _append(end + -page.between, page.endings + (span >> 8), span & 255)
    return end - page.text
