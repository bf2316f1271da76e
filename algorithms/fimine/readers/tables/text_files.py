"""Reading FIMI files, CSV files and Orange's baskets through the parser of delimited text."""

import re

import numpy as np

from fimine.errors import InputError, OptionsNeeded
from fimine.readers.formats import GRAPHS, recognise
from fimine.readers.tables.elements import rename_items
from fimine.readers.tables.frames import Reading
from fimine.readers.tables.grids import from_table
from fimine.readers.tables.layouts import count_of
from fimine.readers.tables.list_fields import holds_lists
from fimine.readers.tables.options import NONE, ReadOptions
from fimine.readers.tables.spmf import refuse_other_spmf_formats
from fimine.readers.text.decoding import decode
from fimine.readers.text.delimited import COMMENTS, SEPARATORS, Delimited
from fimine.readers.text.headers import folded, is_header
from fimine.readers.text.streams import CHUNK_SIZE, Source

_COMMENT_CHOICES = {"it is a comment": {"comments": True}, "it is data": {"comments": False}}
_WHOLE_LINES = "\x1f"  # As a separator, this control character leaves each line in one piece.


def read_text(source: Source, options: ReadOptions, n_threads: int) -> Reading:
    """Read a FIMI or CSV file. If the options do not say which it is, its separator does."""
    options.refuse(["sheet"], "a text file")
    utf8, encoding = decode(source, options.encoding, options.skip_lines or 0)
    table, is_fimi = _split(utf8, options)
    if not (options.names_fimi or options.input_format == "orange"):
        _refuse_other_formats(table)
    n_comments = _count_comments(table, options)
    layout = options.layout or ("fimi" if is_fimi else None)
    reading = from_table(table, options._replace(layout=layout), n_threads)
    _refuse_damaged_names(reading, table, options)
    separator = SEPARATORS.get(table.separator, repr(table.separator))
    details = [reading.details[0]] if reading.details else []
    details += [f"separated by {separator}"] * (table.separator != _WHOLE_LINES)
    details += [f"encoding {encoding}"] * (encoding != "utf-8")
    details += [f"{count_of(n_comments, 'comment')} skipped"] * bool(n_comments)
    return reading._replace(details=(*details, *reading.details[1:]))


def read_orange(source: Source, options: ReadOptions, n_threads: int) -> Reading:
    """Read Orange's baskets. An item counts if its quantity, when it has one, is above zero."""
    options = options._replace(
        layout=options.layout or "basket", id_column=options.id_column or (NONE,)
    )
    reading = read_text(source, options, n_threads)
    names = []
    for name in reading.data.names:
        match = re.fullmatch(r"(?s)(.+?)\s*=\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)", name)
        names.append(name if not match else match[1] if float(match[2]) > 0 else None)
    return reading._replace(data=rename_items(reading.data, names))


def _split(utf8: bytes, options: ReadOptions) -> tuple[Delimited, bool]:
    """Return the text as a table, and whether it is a FIMI file."""
    comments = COMMENTS[options.comments]
    as_fimi = Delimited(utf8, " ", comments, has_quotes=False), True
    if options.names_fimi:
        return as_fimi
    if options.separator or _has_a_list_on_each_line(utf8):
        return Delimited(utf8, options.separator or _WHOLE_LINES, comments), False
    may_be_fimi = not (options.input_format or options.layout or options.item_separator)
    table = Delimited(utf8, None, comments, may_be_spaces=may_be_fimi)
    if table.separator != " ":
        if options.layout in ("long", "onehot") and all(len(row.fields) == 1 for row in table.head):
            table = Delimited(utf8, " ", comments)  # Only spaces can separate the columns.
        return table, False
    if b'"' not in utf8 or not re.search(rb'(?m)^(?![#%] )(?:[^\r\n]*[ \t])?"', utf8):
        return as_fimi
    if all(re.fullmatch(rb'\s*("[^"]*"|[^"\s]*)\s*', line) for line in utf8.splitlines()):
        return Delimited(utf8, None, comments), False  # Each line is one field.
    raise OptionsNeeded(
        "some words begin with a double quote; say what the quotes mean",
        {
            "the quotes enclose names": {"layout": "basket", "separator": " "},
            "the quotes are part of the names": {"layout": "fimi"},
        },
    )


def _has_a_list_on_each_line(utf8: bytes) -> bool:
    """Whether the lines are lists as Python prints them, such as `['tea', 'jam']`."""
    lines = [line.strip() for line in utf8[:CHUNK_SIZE].splitlines()[:20]]
    lines = [line for line in lines if line and not line.startswith(b"# ")]
    texts = [line.decode(errors="ignore") for line in lines]
    is_whole = all(re.fullmatch(r"(frozenset\()?[\[{(][^\]})]*[\]})]+", text) for text in texts)
    return is_whole and holds_lists(texts)


def _refuse_other_formats(table: Delimited) -> None:
    """Raise an error for text that would pass as items, but is in a format for other data."""
    refuse_other_spmf_formats([" ".join(row.fields) for row in table.head])
    start = table.utf8[:CHUNK_SIZE]
    graph_format = recognise(GRAPHS, start, "")
    if graph_format or re.match(rb"(?i)\s*(<\?xml|<!doctype|<html|```)", start):
        what = "XML, HTML or Markdown"
        if graph_format:
            what = f"a graph in the format {graph_format.name}"
        raise OptionsNeeded(
            f"this is {what}, and not a file of transactions",
            {"to take its words as items all the same": {"input_format": "fimi"}},
        )


def _count_comments(table: Delimited, options: ReadOptions) -> int:
    """Count the comments. Raise `OptionsNeeded` if a line may be a comment or may be data."""
    utf8, text = table.utf8, np.frombuffer(table.utf8, np.uint8)
    marks = [np.flatnonzero(text == mark) for mark in b"#%" if table.comments and mark in utf8]
    starts = np.sort(np.concatenate([np.empty(0, np.int64), *marks]))
    starts = starts[(starts == 0) | np.isin(text[starts - 1], list(b"\r\n"))]
    if options.comments is not None or not len(starts):
        return len(starts)
    is_word = text.take(starts + 1, mode="clip") > ord(" ")
    head = table.head
    # A file in which every row begins with a mark has hashtags, or ids such as `#1001`.
    is_data = len(head) > 2 and all(row.fields[0].startswith(("#", "%")) for row in head[1:])
    is_named = bool(head) and folded(head[0].fields[0]) in map(folded, options.named)
    is_data |= is_named and head[0].fields[0][:1] in "#%" and np.count_nonzero(is_word) == 1
    doubtful = [] if is_data or options.names_fimi else starts[is_word][:1].tolist()
    # numpy writes its header as a comment, and a column may be called `# of items`.
    needs_header = options.layout == "onehot" or not "".join(map(str, options.named)).isdecimal()
    if head and not is_word[0] and needs_header and (options.named or options.layout == "onehot"):
        first = utf8[starts[0] : starts[0] + CHUNK_SIZE].splitlines()[0]
        fits = first.count(table.separator.encode()) + 1 == len(head[0].fields)
        doubtful += [starts[0]] * (fits and not is_named and is_header(table) is False)
    for start in doubtful[:1]:
        line, words = len(utf8[: start + 1].splitlines()), utf8[start : start + 40].splitlines()[0]
        raise OptionsNeeded(
            f"line {line} ({words.decode(errors='ignore')!r}) may be a comment or data; say which",
            _COMMENT_CHOICES,
        )
    return int(np.count_nonzero(~is_word))


def _refuse_damaged_names(reading: Reading, table: Delimited, options: ReadOptions) -> None:
    """Raise an error for a name that has swallowed lines, or that is a piece of a list."""
    names = reading.data.names.objects
    for name in (name for name in names if "\n" in name or "\r" in name):
        n_breaks = name.count("\n") or name.count("\r")
        if n_breaks > 1 or (n_breaks and table.separator in name):
            grid = table.grid()
            is_part = [len(v.splitlines()) > 1 and v in name for v in grid.fields.values]
            field = np.argmax(np.array([*is_part, False])[grid.fields.codes])
            raise InputError(
                f"line {grid.lines[grid.positions()[0][field]]} opens a quote that ends on a later "
                "line, so that several lines become one name; close the quote, or remove it"
            )
    if options.item_separator == NONE or options.names_fimi:
        return
    for piece in (name for name in names if name[:2] in ("['", '["', "{'", "('")):
        raise OptionsNeeded(
            f"the item {piece!r:.40} seems to start a list that the separator has cut into pieces; "
            "put double quotes around each list",
            {"if it is an item": {"item_separator": NONE}},
        )
