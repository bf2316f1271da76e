"""Graphs as delimited text: edge lists, adjacency lists and adjacency matrices.

These formats have no signature, so the rows have to show which of them a file is in. The commonest
file, two integers on each line, is read at once, without loading the code that examines rows.
"""

import re

from fimine.errors import OptionsNeeded
from fimine.readers.graphs.counts import Counts, refuse_possible_counts
from fimine.readers.graphs.graph_file import GraphFile
from fimine.readers.graphs.options import GraphOptions
from fimine.readers.graphs.other_formats import LEADING_COMMENTS, LGL
from fimine.readers.graphs.pairs import Pairs
from fimine.readers.graphs.plain_edges import read_number_pairs
from fimine.readers.graphs.suspect_names import refuse_default_titles, suspect_name

_TWO_NUMBERS_FIRST = LEADING_COMMENTS + rb"(\d{1,99})[ \t,]+(\d{1,99})[ \t]*(?:[\r\n]|\Z)"
# What the first comments of a file from SNAP or KONECT say.
_DIRECTED = rb"(?im)^(#\s*directed\b|%\s*asym\b)"
_BIPARTITE = rb"\s*%\s*bip\b"
_KONECT = rb"\s*%\s*(a?sym|bip)\b"


def read_text(file: GraphFile) -> Pairs:
    """Read a file in the format that its rows show, or raise an error if they leave a doubt."""
    if re.match(_KONECT, file.start):
        file = file._replace(options=file.options._replace(input_format="edges"))
    pairs = _read_numbers(file)
    if pairs is None:
        from fimine.readers.graphs.delimited import read_rows

        pairs = read_rows(file)
    if pairs.format == "edges":
        if file.options.header is None:
            refuse_default_titles(pairs, file.start)
        if not file.options.input_format and (cause := suspect_name(pairs, file.has_sides)):
            raise OptionsNeeded(
                cause, {"the names are meant as they are": {"input_format": "edges"}}
            )
    if re.match(_BIPARTITE, file.start):
        return pairs._replace(two_sided="KONECT's header `% bip` gives the graph two sides")
    return pairs._replace(directed=True) if re.search(_DIRECTED, file.start[:1000]) else pairs


def _read_numbers(file: GraphFile) -> Pairs | None:
    """Read a file that has two integers on each line, or return None if it is another."""
    options = file.options
    is_default = (
        options._replace(input_format=None, header=options.header or None) == GraphOptions()
    )
    first = re.match(_TWO_NUMBERS_FIRST, file.start)
    if not is_default or not first or re.match(LGL, file.start):
        return None
    pairs = read_number_pairs(file)
    if pairs is None or options.header is False or re.match(_KONECT, file.start):
        return pairs
    # Two vertices on each side have at most four edges.
    has_repeats = len(pairs.names) == 2 and len(pairs.ends) > 4
    if has_repeats and file.has_sides and not options.input_format and [*pairs.names] == [0, 1]:
        raise OptionsNeeded(
            "two columns of 0 and 1 may be a matrix or a list of edges; say which they are",
            {
                f"the format {name}": {"input_format": name}
                for name in ("adjacency-matrix", "edges")
            },
        )
    size, n_edges = map(int, first.groups())
    refuse_possible_counts(Counts([size], n_edges, 1), pairs)
    return pairs
