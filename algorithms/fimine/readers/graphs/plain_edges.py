"""The fast path for plain edge lists, which reads a file in chunks and on several threads.

In a plain list, every line has the same number of fields, the first two are the ends of an edge,
and no name needs quotes or cleaning. At anything else this reader gives up, and the general parser
of delimited text reads the file or says what is wrong with it.
"""

import threading
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names, StringTable
from fimine.errors import InputError
from fimine.native.bits import low_bits, lowest_bit, popcount, shift_down
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Bytes, Int32s
from fimine.native.structs import Struct
from fimine.native.vectors import load, to_bits
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.numbers import plain_number
from fimine.readers.graphs.pairs import Numerals, Pairs, renumber
from fimine.readers.text.splitting import Part, split_into_parts, with_room
from fimine.readers.text.streams import CHUNK_SIZE, open_bytes, read_chunks
from fimine.readers.text.tokens import SPACE, Vocabulary, find_or_add, prepare
from fimine.runtime.parallel import parallel_for, run_parallel

_CR, _LF, _COMMA, _QUOTE, _HASH, _PERCENT = b'\r\n,"#%'
_BANG, _QUESTION, _SLASH, _A, _Z = b"!?/AZ"


class _Scan(Struct):
    """The state of the reading of one part of a file."""

    vocabulary: Vocabulary
    separator: int  # A space stands for any run of spaces and tabs.
    takes_numbers_only: int  # Then a comma may also stand where the separator is a space.
    n_fields: int  # on each line
    n_lines_to_skip: int
    text: Bytes
    ends: Int32s  # a small number as itself, and any other name as ~(its id in the vocabulary)
    n_ends: int


class _NotPlain(Exception):
    """A line is not like those of a plain edge list."""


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
def _name_end(text: Bytes, start: int, mark: int, gap: int) -> int:
    """Return the end of the name that `mark` or a byte up to `gap` follows, without its spaces."""
    at, found = start, 0
    while not found:
        block = load(text, at)
        found = to_bits((block <= gap) | (block == mark))
        at += 64
    end = at - 64 + lowest_bit(found)
    while gap != SPACE and end > start and text[end - 1] == SPACE:
        end -= 1
    return end


@inlined
def _skip_blanks(text: Bytes, at: int, end: int, separator: int) -> int:
    """Skip the whitespace that is not a tab which separates fields."""
    while at < end and text[at] <= SPACE and not text[at] == separator != SPACE:
        at += 1
    return at


@inlined
def _count_later_fields(text: Bytes, at: int, end: int, separator: int) -> int:
    """Count the fields after the name that ends at `at`. Return -1 if they contain a quote."""
    count, after_gap = 0, 0
    while at < end:
        block, inside = load(text, at), low_bits(end - at)
        if to_bits(block == _QUOTE) & inside:
            return -1
        gaps = to_bits(block <= SPACE)
        starts = (
            ~gaps & (gaps << 1 | after_gap) if separator == SPACE else to_bits(block == separator)
        )
        count, after_gap, at = count + popcount(starts & inside), shift_down(gaps, 63), at + 64
    return count


@inlined
def _may_be_error_value(text: Bytes, start: int) -> bool:
    """Whether the word at `start` is like a spreadsheet's `#N/A`, `#REF!` or `#NAME?`."""
    if not _A <= text[start + 1] <= _Z:
        return False
    end = _name_end(text, start, _COMMA, SPACE)
    last = text[end - 1]
    return (last == _BANG) | (last == _QUESTION) | (end - start == 4 and text[start + 2] == _SLASH)


@inlined
def _code_of(scan: _Scan, name: Bytes, length: int) -> int:
    """Return a name's code, as `_Scan.ends` stores it."""
    number = plain_number(name, length)
    return number if number >= 0 else ~find_or_add(scan.vocabulary, name, length)[0]


@entry("the reader of edge lists")
def _parse(scan: _Scan, length: int) -> bool:
    """Add the pairs of a chunk to `scan.ends`. Return False at a line that is not plain."""
    text, ends, separator, n_later = scan.text, scan.ends, scan.separator, scan.n_fields - 2
    mark = _COMMA if scan.takes_numbers_only else separator
    gap = SPACE if separator == SPACE else SPACE - 1  # With another separator, names have spaces.
    prepare(scan.vocabulary)
    start, count = 0, scan.n_ends
    while start < length:
        end = _line_end(text, start)
        first = _skip_blanks(text, start, end, separator)
        if text[end] == 0:
            return False
        if scan.n_lines_to_skip:
            scan.n_lines_to_skip -= 1
        elif text[first] == _HASH or text[first] == _PERCENT:
            if text[first + 1] > SPACE and not scan.takes_numbers_only:
                return False  # `#word` may be a name.
            if _may_be_error_value(text, first):
                return False
        elif first < end:
            first_end = _name_end(text, first, mark, gap)
            second = _skip_blanks(text, first_end, end, separator)
            if text[second] == mark:
                second = _skip_blanks(text, second + 1, end, separator)
            elif separator != SPACE:
                return False
            second_end = _name_end(text, second, mark, gap)
            if first_end == first or second_end == second:
                return False
            after = _skip_blanks(text, second_end, end, separator)
            if after < end or n_later:
                is_cut = separator != SPACE and text[after] != separator  # by a tab in the name
                if is_cut or not n_later:
                    return False
                if _count_later_fields(text, second_end, end, separator) != n_later:
                    return False
            ends[count] = _code_of(scan, text + first, first_end - first)
            ends[count + 1] = _code_of(scan, text + second, second_end - second)
            count += 2
        start = end + 1 + ((text[end] == _CR) & (text[end + 1] == _LF))
    scan.n_ends = count
    return True


def read_number_pairs(file: GraphFile) -> Pairs | None:
    """Read a file that has two integers on each line but for comments, or else return None."""
    pairs = _read(file, 0, separator=SPACE, n_fields=2, takes_numbers_only=True)
    if pairs is None or isinstance(pairs.names, Numerals):
        return pairs
    return pairs if isinstance(pairs.names[0], int) else None


def read_plain_edges(
    file: GraphFile, first_line: int, separator: str, n_fields: int
) -> Pairs | None:
    """Read the lines from `first_line` on if they are a plain edge list, or else return None."""
    return _read(file, first_line - 1, separator=ord(separator), n_fields=n_fields)


def _read(file: GraphFile, n_lines_to_skip: int, **rules: int) -> Pairs | None:
    with open_bytes(file.source) as stream:
        # The lines to skip must all be in the first part, so a long start allows no others.
        n_threads = file.n_threads if len(file.start) <= CHUNK_SIZE else 1
        parts = split_into_parts(stream, n_threads, read_chunks(stream))
        scans = [_Scan(vocabulary=Vocabulary(), **rules) for _ in parts]
        scans[0].n_lines_to_skip = n_lines_to_skip
        try:
            run_parallel(lambda i, failed: _read_part(scans[i], parts[i], failed), len(parts))
        except _NotPlain:
            return None
    ends, words = _join(*scans).reshape(-1, 2), _plain_names(scans[0].vocabulary)
    scans.clear()
    if words is None:
        return None
    numerals = renumber(ends, len(parts))
    return Pairs(ends, _concatenate(numerals, words) if words else numerals)


def _read_part(scan: _Scan, part: Part, failed: threading.Event) -> None:
    scan.ends, bytes_read = np.empty(0, np.int32), 0
    for text, length in part.chunks:
        scan.text = text
        scan.ends = with_room(scan.ends, scan.n_ends, length // 2 + 2, part.growth(bytes_read))
        if not _parse(scan, length):
            raise _NotPlain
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


def _plain_names(vocabulary: Vocabulary) -> Names | None:
    """The names, or None if one of them is not UTF-8, has a quote, or needs cleaning."""
    try:
        names = vocabulary.names()
    except InputError:
        return None
    utf8 = names.string_table.tobytes()
    if not utf8.isascii():
        from fimine.readers.text.decoding import clean

        if clean(text := utf8.decode()) != text:
            return None
    return None if b'"' in utf8 else names


def _concatenate(first: Names, second: Names) -> Names:
    one, other = first.string_table, second.string_table
    starts = np.append(one.starts, other.starts[1:] + one.starts[-1])
    text = one.tobytes() + other.tobytes()
    if text.count(b" ") == len(starts) - 1:
        return Names(StringTable(text, starts))
    # Names with spaces are printed in quotes, so this text is not yet their string table.
    return Names(text[start : end - 1].decode() for start, end in pairwise(starts.tolist()))
