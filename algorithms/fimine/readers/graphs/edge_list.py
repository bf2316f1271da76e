"""Edge lists, which have the names of two vertices on each line.

Further columns are ignored, and so are lines that begin with # or %.
"""

import re
import threading
from functools import partial
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names, StringTable
from fimine.errors import InputError
from fimine.native.bits import lowest_bit
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, Int32s
from fimine.native.structs import Struct
from fimine.native.vectors import load, to_bits
from fimine.readers.graphs.numbers import error_at, small_number
from fimine.readers.graphs.pairs import Pairs, check_titles, renumber
from fimine.readers.text.splitting import Part, with_room
from fimine.readers.text.tokens import SPACE, Vocabulary, find_or_add, not_text, prepare
from fimine.runtime.parallel import parallel_for, run_parallel

_CR, _LF, _COMMA, _QUOTE, _HASH, _PERCENT, _ZERO = b'\r\n,"#%0'
_NEEDS_QUOTES = bytes([*range(SPACE + 1), _QUOTE])  # A name with one of these is printed in quotes.
_EMPTY, _UNCLOSED = (
    -1 << 40,
    -1 << 39,
)  # what `_read_name` returns for an empty name and an open quote

_LINE = re.compile(rb"(?<![^\r\n])[ \t]*+([^\s#%][^\r\n]*)")
_DIRECTED = re.compile(rb"^(#\s*directed\b|%\s*asym\b)", re.IGNORECASE | re.MULTILINE)
# A line whose names are separated by spaces even if a comma follows: it starts with two numbers, or
# with two names before networkx's attributes or before a weight with a decimal comma.
_SEPARATED_BY_SPACES = re.compile(rb"\d+ +\d+(\s|$)|[^\s,;]+ +[^\s,;]+ +(\{|-?\d+,\d+\s*$)")
# The usual titles of the two columns.
_COLUMN_TITLE = re.compile(
    r"(source|target|src|dst|from|to|node|vertex|id)[ _.]?(node)?[ _.]?(id)?[ _.]?[12ab]?",
    re.IGNORECASE,
)


class _Scan(Struct):
    """The state of the reading of one part of a file."""

    vocabulary: Vocabulary
    delimiter: int  # the byte that separates names, or 0 if spaces, tabs and commas all do
    text: Bytes
    ends: Int32s  # a small number as itself, and any other name as ~(its id in the vocabulary)
    n_ends: int
    n_lines: int


@inlined
def _line_end(text: Bytes, at: int) -> int:
    """Return the position of the next CR, LF or NUL."""
    found = 0
    while not found:
        block = load(text, at)
        found = to_bits((block == _LF) | (block == _CR) | (block == 0))
        at += 64
    return at - 64 + lowest_bit(found)


@inlined
def _name_end(text: Bytes, at: int, end: int, delimiter: int) -> int:
    gap, separator = (0, delimiter) if delimiter else (SPACE, _COMMA)
    while at < end:
        block = load(text, at)
        found = to_bits((block <= gap) | (block == separator))
        if found:
            return min(at + lowest_bit(found), end)
        at += 64
    return end


@inlined
def _skip_whitespace(text: Bytes, at: int, end: int) -> int:
    while at < end and text[at] <= SPACE:
        at += 1
    return at


@kernel
def _unquote(text: Bytes, at: int, end: int) -> tuple[int, int]:
    """Replace each doubled quote in a quoted name by a single one, in place.

    Return the name's new end, or -1 if the quote is not closed, and the position after the closing
    quote.
    """
    stop = at
    while at < end:
        if text[at] == _QUOTE:
            at += 1
            if text[at] != _QUOTE:
                return stop, at
        text[stop] = text[at]
        stop, at = stop + 1, at + 1
    return -1, end


@inlined
def _read_name(scan: _Scan, at: int, end: int) -> tuple[int, int]:
    """Read the name at `at` in a line that ends at `end`.

    Return its code, as `_Scan.ends` stores it, and the position at which the next name starts.
    """
    text, delimiter = scan.text, scan.delimiter
    if text[at] == _QUOTE:
        at += 1
        stop, after = _unquote(text, at, end)
    else:
        stop = after = _name_end(text, at, end, delimiter)
    while stop > at and text[stop - 1] <= SPACE:
        stop -= 1
    after = _skip_whitespace(text, after, end)
    if text[after] == (delimiter or _COMMA):
        after = _skip_whitespace(text, after + 1, end)
    if stop <= at:
        return _UNCLOSED if stop < 0 else _EMPTY, after
    number = small_number(text + at, stop - at)
    if number < 0 or (text[at] == _ZERO and stop - at > 1):
        number = ~find_or_add(scan.vocabulary, text + at, stop - at)[0]
    return number, after


@entry("the reader of edge lists")
def _parse(scan: _Scan, length: int) -> int:
    """Add the pairs of a chunk to `scan.ends`, and return `length`.

    On an error, return the position of the NUL byte, or of the line that does not have two names.
    """
    text, ends = scan.text, scan.ends
    prepare(scan.vocabulary)
    start, count = 0, scan.n_ends
    while start < length:
        end = _line_end(text, start)
        if text[end] == 0:
            return end
        scan.n_lines += 1
        at = _skip_whitespace(text, start, end)
        if at < end and text[at] != _HASH and text[at] != _PERCENT:
            one, at = _read_name(scan, at, end)
            other, at = _read_name(scan, at, end)
            if min(one, other) > _UNCLOSED:
                ends[count], ends[count + 1] = one, other
                count += 2
            elif max(one, other) != _EMPTY:
                return start
        start = end + 1 + ((text[end] == _CR) & (text[end + 1] == _LF))
    scan.n_ends = count
    return length


def first_lines(text: bytes, count: int = 100) -> list[bytes]:
    """The first lines that are neither blank nor comments."""
    return [line[1].rstrip() for line in islice(_LINE.finditer(text), count)]


def _find_delimiter(lines: list[bytes]) -> int:
    """Return the tab, semicolon or comma that every line has, or 0 if there is none.

    With such a delimiter, names may contain spaces and the other two characters. If some names do
    contain spaces, it is enough that most lines have the delimiter: the other lines are then
    errors, and not a reason to split those names.
    """
    lines = [re.sub(rb'"[^"]*"', b"name", line) for line in lines]
    for delimiter in () if all(map(_SEPARATED_BY_SPACES.match, lines)) else (b"\t", b";", b","):
        names = [line.split(delimiter)[:2] for line in lines if delimiter in line]
        has_spaces = any(b" " in name.strip() for pair in names for name in pair)
        if len(names) == len(lines) or (has_spaces and 2 * len(names) > len(lines)):
            return ord(delimiter)
    return 0


def read_edge_list(start: bytes, parts: list[Part]) -> Pairs:
    """Read an edge list. `start` is the beginning of its text, up to its first edges at least."""
    sample = first_lines(start)
    check_titles(re.split(r"\s*[;,] *|\s+", b"".join(sample[:1]).decode(errors="replace")))
    delimiter, directed = _find_delimiter(sample), bool(_DIRECTED.search(start[:1000]))
    scans = [_Scan(vocabulary=Vocabulary(), delimiter=delimiter) for _ in parts]
    try:
        run_parallel(
            lambda index, failed: _read_part(scans[index], parts[index], failed), len(parts)
        )
    except _IncompleteEdge as error:
        number = sum(scan.n_lines for scan in scans[: scans.index(error.args[0]) + 1])
        cause = "an edge needs two names; write a vertex v that has no edges as `v v`"
        raise error_at(number, error.args[1], cause) from None
    ends, words = _join(*scans).reshape(-1, 2), scans[0].vocabulary.names()
    scans.clear()
    _refuse_counts(ends)
    notice = None
    if titles := _column_titles(ends, words):
        notice = (
            f"the first line ({titles[0]!r}, {titles[1]!r}) was read as column titles; "
            "if it is an edge, move it to the end of the file"
        )
        ends, words = ends[1:], _after_titles(words)
        ends[ends < 0] += 2
    numerals = renumber(ends, len(parts))
    return Pairs(
        ends, _concatenate(numerals, words) if words else numerals, directed, notice=notice
    )


class _IncompleteEdge(Exception):
    """A line does not have two names. The arguments are the scan that stopped, and the line."""


def _read_part(scan: _Scan, part: Part, failed: threading.Event) -> None:
    scan.ends, bytes_read = np.empty(0, np.int32), 0
    for text, length in part.chunks:
        scan.text = text
        scan.ends = with_room(scan.ends, scan.n_ends, length // 2 + 2, part.growth(bytes_read))
        if (position := _parse(scan, length)) < length:
            if text[position] == 0:
                raise not_text()
            line = text[position:length].tobytes().splitlines()[0]
            raise _IncompleteEdge(scan, line.decode(errors="replace"))
        if failed.is_set():
            break
        bytes_read += length


def _join(first: _Scan, *later: _Scan) -> NDArray[np.int32]:
    """Return the ends of all parts, with the ids that they would have if one thread had read all.

    The names of the later parts are added to the vocabulary of the first.
    """
    count = first.n_ends
    ends: NDArray[np.int32] = with_room(first.ends, count, sum(scan.n_ends for scan in later), 1)
    # An empty part is joined to a small file, so that a warm-up on such a file loads all the
    # compiled code that a large one will need.
    for scan in later or [_Scan(vocabulary=Vocabulary(), ends=ends)]:
        ids = first.vocabulary.adopt(scan.vocabulary)
        move = partial(_move, np.asarray(scan.ends), ids, ends[count:])
        parallel_for(move, scan.n_ends, 1 + len(later))
        count += scan.n_ends
    return ends[:count]


@entry()
def _move(
    ends: NDArray[np.int32], ids: NDArray[np.int32], target: NDArray[np.int32], first: int, end: int
) -> None:
    """Copy a range of ends to `target`, and translate the ids of their names by `ids`."""
    for at in range(first, end):
        target[at] = ends[at] if ends[at] >= 0 else ~ids[~ends[at]]


def _refuse_counts(ends: NDArray[np.int32]) -> None:
    """Refuse a first line `VERTICES EDGES`, which would otherwise be misread as an edge."""
    if len(ends) > 16 and ends[0, 1] == len(ends) - 1:
        n_vertices, n_edges = ends[0]
        if n_vertices < n_edges and n_vertices - ends[1:].max() in (0, 1):
            raise InputError(
                f"the first line, '{n_vertices} {n_edges}', seems to count the vertices and the "
                "edges; put # before it if it does, or swap its two names if it is an edge"
            )


def _column_titles(ends: NDArray[np.int32], words: Names) -> list[str]:
    """Return the first pair's names if they are column titles, or else an empty list.

    Titles occur nowhere else in the file, and are either usual titles or the only names that are
    not numbers.
    """
    if not len(ends) or ends[0].tolist() != [~0, ~1]:
        return []
    text, starts = words.string_table.text, words.string_table.starts
    titles = [text[start : end - 1].tobytes().decode() for start, end in pairwise(starts[:3])]
    above_numbers = len(words) == 2 and len(ends) > 1 and all(t[0].isalpha() for t in titles)
    if above_numbers or all(map(_COLUMN_TITLE.fullmatch, titles)):
        return [] if ((ends[1:] == ~0) | (ends[1:] == ~1)).any() else titles
    return []


def _after_titles(words: Names) -> Names:
    """Return the names without the first two, which are the column titles."""
    text, starts = words.string_table.text, words.string_table.starts[2:]
    return Names(StringTable(text[starts[0] : starts[-1]].tobytes(), starts - starts[0]))


def _concatenate(first: Names, second: Names) -> Names:
    one, other = first.string_table, second.string_table
    text = one.tobytes() + other.tobytes()
    starts = np.append(one.starts, other.starts[1:] + one.starts[-1])
    if len(text.translate(None, _NEEDS_QUOTES)) == len(text) - (len(starts) - 1):
        return Names(StringTable(text, starts))
    return Names(text[start : end - 1].decode() for start, end in pairwise(starts.tolist()))
