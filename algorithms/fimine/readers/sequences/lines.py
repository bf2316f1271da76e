"""Text with a sequence on each line: SPMF's format, tokens, or the fields of a CSV file."""

import io
import re

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from fimine.data.names import Names, typed
from fimine.data.sequences import END_OF_EVENT, END_OF_SEQUENCE, Sequences
from fimine.data.transactions import Transactions
from fimine.errors import InputError, OptionsNeeded
from fimine.native.jit import entry
from fimine.readers.sequences.events import from_events
from fimine.readers.sequences.options import SequenceOptions, layout_needed
from fimine.readers.tables.elements import Elements
from fimine.readers.tables.list_fields import split_lists
from fimine.readers.text.decoding import decode, peek
from fimine.readers.text.delimited import COMMENTS, SEPARATORS, Delimited
from fimine.readers.text.fimi import skip_blank_lines
from fimine.readers.text.grid import Column
from fimine.readers.text.headers import is_header, listed, unclear_header
from fimine.readers.text.lines import read_lines
from fimine.readers.text.streams import Source, open_bytes

_NUMBERS_AND_SPACE = b"0123456789- \r\n"
_SAMPLE_BYTES = 1 << 12
_SPMF_NOTE = rb"(?<![^\r\n])[ \t]*[#%@][^\r\n]*+"  # SPMF skips these lines.
_SPMF_LINE = rb"(?m)[ \t]-1[ \t]+-2[ \t]*(?![^\r\n])"
_SPMF_EXTENSION = r"<\d+>|\d+[\[(].*|\w+:-?[\d.]+"  # a time, a utility or a value
_WHICH_FORMAT = {
    "-1 ends an event, and a line is a sequence": {"input_format": "spmf"},
    "each token is an event, including -1 and -2": {"input_format": "tokens"},
}


def read_text(source: Source, options: SequenceOptions, n_threads: int) -> Sequences:
    """Read SPMF's format or lines of tokens. If the options do not say which, the lines must."""
    if options._replace(input_format=None) == SequenceOptions() and (
        tokens := _read_numbers(source, n_threads)
    ):
        return _from_tokens(tokens, options, source)
    utf8 = decode(source, options.encoding, options.skip_lines or 0).utf8
    if options.layout == "wide":
        return _read_wide(Delimited(utf8, options.separator, COMMENTS[options.comments]), options)
    is_spmf = options.input_format == "spmf" or (
        options.input_format is None and b"-2" in utf8 and re.search(_SPMF_LINE, utf8)
    )
    if not (is_spmf or options.input_format == "tokens"):
        _refuse_tables(utf8, options)
    if not is_spmf:
        return _from_tokens(_read_words(_without_comments(utf8, options)), options, None)
    labels = dict(re.findall(r"(?<![^\r\n])[ \t]*@ITEM=(\d+)=([^\r\n]*)", utf8.decode()))
    data = _from_tokens(_read_words(re.sub(_SPMF_NOTE, b"", utf8)), options, None)
    names = [labels.get(number, "").strip() or number for number in map(str, data.names)]
    return renamed(data, names)


def renamed(data: Sequences, texts: list[str]) -> Sequences:
    """Give the items new names from a file. Items that get the same name are merged."""
    ids, names = Column(np.arange(len(texts)), texts).renamed(texts)
    elements = 2 * ids[data.elements >> 1] + (data.elements & 1)
    return Sequences(data.offsets, elements, typed(list(names)), trusted=True)


def _read_numbers(source: Source, n_threads: int) -> Transactions | None:
    """The fast path: read a file of nothing but integers, in parallel and without decoding it."""
    if peek(source, _SAMPLE_BYTES).translate(None, _NUMBERS_AND_SPACE):
        return None
    try:
        with open_bytes(source) as stream:
            tokens = read_lines(stream, n_threads, keep_repeats=True)
    except InputError:  # The file may only need decoding. Any other error is raised again.
        return None
    words = tokens.names.string_table.tobytes()
    # Only SPMF's marks may have a hyphen, since a column of dates would suggest a table.
    is_plain = not re.search(rb"\S-", words) and not words.translate(None, _NUMBERS_AND_SPACE)
    return tokens if is_plain else None


def _read_words(utf8: bytes) -> Transactions:
    return read_lines(io.BytesIO(utf8), keep_repeats=True)


def _refuse_tables(utf8: bytes, options: SequenceOptions) -> None:
    """Raise an error for text that may be something other than a sequence of words on each line."""
    if options.input_format or options.separator or options.item_separator or options.header:
        raise layout_needed("this is a table")
    try:
        table = Delimited(utf8, None, COMMENTS[options.comments], may_be_spaces=True)
    except OptionsNeeded:
        raise layout_needed("the lines have several possible separators") from None
    if not table.head:
        return
    first = listed(table.head[0].fields, 4)
    if table.separator != " ":
        raise layout_needed(
            f"the lines have fields between {SEPARATORS[table.separator]} ({first})"
        )
    widths = {len(row.fields) for row in table.head}
    if widths == {3} and len(table.head) > 1 and (b"\t" in utf8 or is_header(table)):
        raise layout_needed(f"every line has three words ({first}), as in a table")


def _without_comments(utf8: bytes, options: SequenceOptions) -> bytes:
    """Make the comments blank. Raise an error for a line that may be a comment or data."""
    if options.comments is False or not (b"#" in utf8 or b"%" in utf8):
        return utf8
    if options.comments is None and (match := re.search(rb"(?<![^\r\n])[#%]\S+", utf8)):
        line, word = len(utf8[: match.end()].splitlines()), match[0].decode()
        raise OptionsNeeded(
            f"line {line} begins with {word!r:.40}, and may be a comment or data; say which",
            {"it is a comment": {"comments": True}, "it is data": {"comments": False}},
        )
    return re.sub(rb"(?<![^\r\n])[#%][^\r\n]*+", b"", utf8)


def _from_tokens(
    tokens: Transactions, options: SequenceOptions, source: Source | None
) -> Sequences:
    """Make sequences of the tokens of each line. Blank lines in `source` get a notice."""
    table, lines = tokens.names.string_table, tokens.offsets
    offsets = (
        skip_blank_lines(lines, source) if source else np.append(0, lines[1:][np.diff(lines) > 0])
    )
    event_mark, sequence_mark = map(table.find, (END_OF_EVENT, END_OF_SEQUENCE))
    has_marks = max(event_mark, sequence_mark) >= 0
    if options.input_format == "tokens" or not (has_marks or options.input_format == "spmf"):
        return Sequences(offsets, 2 * tokens.items + 1, tokens.names, trusted=True)

    def line_of(position: int) -> int:
        return int(np.searchsorted(lines, position, "right"))

    is_ended = tokens.items[offsets[1:] - 1] == sequence_mark
    if options.input_format is None and not (is_ended.all() and event_mark >= 0):
        raise OptionsNeeded(
            f"the file has -1 or -2, but line {line_of(offsets[np.argmin(is_ended)])} does not end "
            "in -1 -2 as in SPMF's format; correct that line, or say which format the file has",
            _WHICH_FORMAT,
        )
    if np.count_nonzero(tokens.items == sequence_mark) > np.count_nonzero(is_ended):
        stray = np.setdiff1d(np.flatnonzero(tokens.items == sequence_mark), offsets[1:] - 1)[0]
        raise InputError(
            f"line {line_of(stray)} goes on after -2; put each sequence on its own line"
        )
    if table.tobytes().translate(None, _NUMBERS_AND_SPACE):
        for item, name in enumerate(tokens.names):
            if re.fullmatch(_SPMF_EXTENSION, str(name)):
                raise InputError(
                    f"line {line_of(int(np.argmax(tokens.items == item)))} has {name!r:.40}; "
                    "SPMF's formats with times, values or utilities cannot be read"
                )
    kept = np.flatnonzero(~np.isin(np.arange(tokens.n_items), [event_mark, sequence_mark]))
    ids = np.full(tokens.n_items, -1, np.int32)
    ids[kept] = np.arange(len(kept))
    _to_elements(offsets, tokens.items, ids)
    return Sequences(offsets, tokens.items[: offsets[-1]], Names(table.take(kept)), trusted=True)


@entry()
def _to_elements(
    offsets: NDArray[np.int64], tokens: NDArray[np.int32], ids: NDArray[np.int32]
) -> None:
    """Replace SPMF's tokens by elements, in place. The id of a mark is -1."""
    start = size = 0
    for row in range(len(offsets) - 1):
        end, item = offsets[row + 1], ids[uint32(tokens[uint64(start)])]
        for position in range(start + 1, end):
            following = ids[uint32(tokens[uint64(position)])]
            tokens[uint64(size)] = 2 * item + (following < 0)
            size += item >= 0
            item = following
        tokens[uint64(size)] = 2 * item + 1
        size += item >= 0
        start, offsets[row + 1] = end, size


def _read_wide(table: Delimited, options: SequenceOptions) -> Sequences:
    """Read rows whose fields are events. An empty field is no event."""
    if not table.head:
        return Sequences([0], [], [], trusted=True)
    if options.header is None and is_header(table):
        raise unclear_header(table.head[0])
    grid = table.grid().below(table.head[0].line if options.header else 0)
    events, items = split_lists(Elements.of_column(grid.fields), options.item_separator)
    data = from_events(grid.positions()[0][events], events, items, grid.n_rows)
    return renamed(data, list(data.names))
