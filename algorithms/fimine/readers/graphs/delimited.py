"""Reading a graph from rows of delimited text, with the parser that transactions use too."""

import re
from contextlib import suppress

import numpy as np

from fimine.data.names import Names, typed
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.graphs.coded import coded_pairs
from fimine.readers.graphs.columns import is_integer
from fimine.readers.graphs.counts import apply_counts, refuse_possible_counts
from fimine.readers.graphs.edge_table import EdgeLayout, Rows, edge_pairs, find_layout
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.matrices import entry_value, find_margins, is_matrix, matrix_pairs
from fimine.readers.graphs.metis import read_metis
from fimine.readers.graphs.numbers import CutShort
from fimine.readers.graphs.options import GraphOptions
from fimine.readers.graphs.other_formats import LEADING_COMMENTS, refuse_other_formats
from fimine.readers.graphs.pairs import Numerals, Pairs
from fimine.readers.graphs.plain_edges import read_plain_edges
from fimine.readers.graphs.suspect_names import SPREADSHEET_ERROR, suspect_name
from fimine.readers.text.decoding import decode
from fimine.readers.text.delimited import COMMENTS, SEPARATORS, Delimited
from fimine.readers.text.grid import EMPTY
from fimine.readers.text.headers import is_header, listed, unclear_header

_SAMPLE_BYTES = 1024  # of rows, from which the layout of a plain edge list is found
_VERTEX_AND_COLON = rb"(?<![^\r\n])([^\s:#%][^:\r\n]*):(?=\s|\Z)"


def read_rows(file: GraphFile) -> Pairs:
    """Read an edge list, or if no format is named, whatever the rows show themselves to be."""
    is_named = file.options.input_format is not None or bool(file.options.columns)
    if not is_named:
        refuse_other_formats(file.start, str(file.source))
    if pairs := _read_if_plain(file):
        return pairs
    utf8, details = _decode(file)
    if not is_named and _has_colons(utf8):
        return read_adjacency_list(file)
    rows, separator = _parse(utf8, file.options)
    if not rows.head:
        return Pairs(np.empty((0, 2), np.int32), Names([]))
    details = (*_describe(separator), *details)
    if not is_named:
        if separator == " " and (pairs := _read_if_metis(file, rows)):
            return pairs
        if _is_matrix(rows, file.options):
            return _matrix_pairs(rows, file.options)._replace(details=details)
    layout = find_layout(rows, file.options, file.has_sides)
    return _finish(edge_pairs(rows, layout)._replace(details=details), layout, file.options)


def _decode(file: GraphFile) -> tuple[bytes, tuple[str, ...]]:
    """Return the text, and a word on its encoding if that is not UTF-8."""
    utf8, encoding = decode(file.source)
    return utf8, () if encoding == "utf-8" else (f"in {encoding}",)


def _describe(separator: str) -> tuple[str, ...]:
    return () if separator == " " else (f"separated by {SEPARATORS.get(separator, separator)}",)


def _parse(utf8: bytes, options: GraphOptions) -> tuple[Rows, str]:
    """Split text into rows without its comments, and return them and their separator."""

    def parse(comments: bool | None) -> tuple[Rows, str]:
        table = Delimited(utf8, options.separator, COMMENTS[comments], may_be_spaces=True)
        rows = Rows(table.grid())
        return rows if options.columns else rows.without_empty_columns(), table.separator

    if options.comments is False:
        return parse(False)
    rows, separator = parse(True)
    if options.comments or not (marked := _marked_lines(utf8)):
        return rows, separator
    lines = Delimited(b"\n".join(marked), separator, ()).head
    for line in lines:
        if re.fullmatch(SPREADSHEET_ERROR, line.fields[0]):
            raise OptionsNeeded(
                f"a line ({listed(line.fields, 3)}) begins with a spreadsheet's error value; "
                "correct it, or say what the line is",
                {
                    "it is to be skipped like a comment": {"comments": True},
                    "it is an edge": {"comments": False, "input_format": "edges"},
                },
            )
    names = set(rows.grid().fields.values)
    # A word such as `#jam` that does not begin its line can only be a name.
    later = [field for line in lines for field in line.fields[1:2]]
    if not names.isdisjoint(line.fields[0] for line in lines) or any(
        re.match(r"[#%]\w", field) for field in later
    ):
        return parse(None)
    widths = {row.width for row in rows.head}
    for line in lines:
        is_disabled_edge = line.fields[0][1:] in names or is_integer(line.fields[0][1:])
        if is_disabled_edge or line.width < 2:
            continue
        if not rows.head or (line.width in widths and line.fields[1] in names):
            raise OptionsNeeded(
                f"a line ({listed(line.fields, 3)}) may be a comment or an edge; say which it is",
                {"it is a comment": {"comments": True}, "it is an edge": {"comments": False}},
            )
    return rows, separator


def _marked_lines(utf8: bytes) -> list[bytes]:
    """The lines that begin with a word like `#jam` or `%jam`."""
    # A pattern that begins with the mark itself is found many times faster.
    word = rb"(?<![^\r\n].)[\w\x80-\xff][^\r\n]*"
    marks = [mark for mark in (b"#", b"%") if mark in utf8]
    return [line for mark in marks for line in re.findall(mark + word, utf8)]


def _is_matrix(rows: Rows, options: GraphOptions) -> bool:
    return is_matrix([row.fields for row in rows.head], rows.grid().n_rows, options.header)


def _read_if_plain(file: GraphFile) -> Pairs | None:
    """Take the fast path if the first rows are clearly edges, and all others are like them."""
    n_comment_bytes = len(file.start) - len(re.sub(LEADING_COMMENTS, b"", file.start, count=1))
    sample = file.start[: file.start.find(b"\n", n_comment_bytes + _SAMPLE_BYTES) + 1]
    if not sample or b'"' in sample[n_comment_bytes:].partition(b"\n")[2] or _has_colons(sample):
        return None
    try:
        rows, separator = _parse(sample, file.options)
        if not rows.head or _is_matrix(rows, file.options) or file.options.comments is False:
            return None
        layout = find_layout(rows, file.options, file.has_sides)
    except InputError:  # The rest of the file may settle the matter.
        return None
    body = rows.below(layout.header.line).head
    if layout.ends != [0, 1] or not body:
        return None
    pairs = read_plain_edges(file, body[0].line, separator, len(body[0].fields))
    if pairs is None or _repeats_header(pairs, layout):
        return None
    if layout.is_header_unclear:
        shared = np.isin(pairs.ends, pairs.ends[0])
        if (shared[:, 0] == shared[:, 1]).all():
            return None
    with suppress(OptionsNeeded):
        return _finish(pairs._replace(details=_describe(separator)), layout, file.options)
    return None


def _repeats_header(pairs: Pairs, layout: EdgeLayout) -> bool:
    label = layout.header.labels[0]
    if not layout.header.line or is_integer(label):
        return False
    return not isinstance(pairs.names, Numerals) and label in pairs.names.objects


def _finish(pairs: Pairs, layout: EdgeLayout, options: GraphOptions) -> Pairs:
    """Hold the edges to the counts above them, and note what header they are below."""
    header, counts = layout.header, layout.counts
    if not header.line:
        if counts:
            refuse_possible_counts(counts, pairs)
        return pairs
    if counts and (counted := apply_counts(counts, pairs)):
        return counted
    if counts and not options.header:
        raise OptionsNeeded(
            f"the file seems to begin by counting {counts}, but these do not fit the "
            f"{len(pairs.ends)} edges below; the file may be truncated",
            {
                "the counts are to be ignored": {"skip_lines": counts.line},
                "they are an edge": {"header": False, "input_format": "edges"},
                "a line is a vertex and all its neighbours": {"input_format": "adjacency-list"},
            },
        )
    titles = listed([header.labels[end] for end in layout.ends if end < len(header.labels)])
    return pairs._replace(
        details=(*pairs.details, f"the columns {titles} below line {header.line}")
    )


def _read_if_metis(file: GraphFile, rows: Rows) -> Pairs | None:
    """Read the file as METIS if its rows are integers, vary in length and agree with its header."""
    widths = {row.width for row in rows.samples}
    are_integers = all(is_integer(field) for row in rows.head for field in row.fields)
    if len(widths) == 1 or not are_integers or file.options.header is not None:
        return None
    try:
        return read_metis(file)._replace(format="metis")
    except CutShort as error:
        if {row.width for row in rows.samples[1:]} <= {2, 3}:
            return None
        raise OptionsNeeded(
            f"this looks like a METIS file that is cut short: {error}",
            {"it is complete, and is an adjacency list": {"input_format": "adjacency-list"}},
        ) from None
    except InputError:
        return None


def _has_colons(utf8: bytes, vertex: bytes = rb"[^\s:,;]+") -> bool:
    """Whether the first lines are all like `ann: bo cy`, with a pattern for `ann`."""
    lines = re.findall(rb"(?<![^\r\n])[^\s#%][^\r\n]*", utf8[:_SAMPLE_BYTES])
    complete = lines[:-1] or lines
    return bool(lines) and all(re.match(vertex + rb":(\s|\Z)", line) for line in complete)


def read_adjacency_list(file: GraphFile) -> Pairs:
    """Read lines that have a vertex, perhaps a colon, and then the vertex's neighbours."""
    utf8, details = _decode(file)
    if _has_colons(utf8, vertex=rb"[^:,;\t]+"):
        marks = [mark for mark in (b",", b";") if mark in utf8]
        utf8 = re.sub(_VERTEX_AND_COLON, rb"\1" + [*marks, b" "][0], utf8)
    rows, separator = _parse(utf8, file.options)
    header = file.options.header
    if header is None and rows.head and not rows.head[0].fields[0]:
        header = True  # pandas leaves the column of its row names unnamed.
    if header is None and len(rows.head) > 1 and not any(rows.first_names_recur):
        top = rows.head[0]
        if top.width > 1 and is_header(rows, n_alike=top.width) is not False:
            raise unclear_header(top)
    grid = rows.grid().below(rows.head[0].line if header and rows.head else 0)
    vertices = grid.codes_at(0)
    if (vertices == EMPTY).any():
        raise InputError(f"line {grid.lines[vertices.argmin()]} has no vertex in its first field")
    # Each vertex is also paired with itself, which declares it even if it has no neighbours.
    codes = np.column_stack([np.repeat(vertices, grid.widths), grid.fields.codes])
    is_filled = grid.fields.codes != EMPTY
    pairs = coded_pairs(codes[is_filled], grid)
    pairs = pairs._replace(ends=pairs.ends[(grid.positions()[1] > 0)[is_filled]])
    if cause := suspect_name(pairs, file.has_sides):
        raise InputError(cause)
    return pairs._replace(format="adjacency-list", details=(*_describe(separator), *details))


def read_adjacency_matrix(file: GraphFile) -> Pairs:
    utf8, details = _decode(file)
    rows, separator = _parse(utf8, file.options)
    if not rows.head:
        return Pairs(np.empty((0, 2), np.int32), Names([]))
    return _matrix_pairs(rows, file.options)._replace(details=(*_describe(separator), *details))


def _matrix_pairs(rows: Rows, options: GraphOptions) -> Pairs:
    top, head = rows.head[0], [row.fields for row in rows.head]
    has_header, has_row_names = find_margins(head, rows.grid().n_rows, options.header)
    grid = rows.grid().below(top.line if has_header else 0)
    width = int(grid.widths[0]) if grid.n_rows else len(top.fields)
    if (
        is_odd := (grid.widths != width) | (len(top.fields) not in (width, width - has_row_names))
    ).any():
        raise InputError(
            f"line {grid.lines[is_odd.argmax()]} has another number of fields than the lines "
            "above it; the file may be truncated"
        )
    codes, values = grid.fields.codes.reshape(-1, width), [*grid.fields.values, ""]
    numbers = np.array([*map(entry_value, values)], float)  # None becomes NaN.
    entries = codes[:, has_row_names:]
    if (is_word := np.isnan(numbers)[entries]).any():
        row, column = np.argwhere(is_word)[0]
        raise InputError(
            f"line {grid.lines[row]} has {values[entries[row, column]]!r} where the matrix needs a "
            "number; write 0 where there is no edge, and 1 where there is one"
        )
    row_names = [values[code] for code in codes[:, 0].tolist()] if has_row_names else []
    column_names = top.fields[-entries.shape[1] :] if has_header else []
    names = typed(row_names + column_names)
    return matrix_pairs((numbers != 0)[entries], names[: len(row_names)], names[len(row_names) :])
