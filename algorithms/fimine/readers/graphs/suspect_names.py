"""Names that a program probably wrote for something else, such as a title or a missing value."""

import re

import numpy as np

from fimine.data.names import Names
from fimine.errors import OptionsNeeded
from fimine.readers.graphs.pairs import Numerals, Pairs

SPREADSHEET_ERROR = r"#(?:N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|SPILL!|VALUE!)"
_SAMPLE_BYTES, _SAMPLE_ROWS = 4096, 30
_INTEGER = r"-?[0-9]++"
_MISSING = r"(?i:na|n/a|nan|null|none|<na>|\\n|\?)"
# 7.0, 7E+00, 1.23457E+11, or an integer in the digits of another script
_OTHER_NOTATION = r"-?(?:\d++\.0++|\d(?:\.\d++)?[eE]\+\d++|\d++)"
_ODD_NAME = f"{_MISSING}|{_OTHER_NOTATION}"  # if the other names are integers


def suspect_name(pairs: Pairs, has_sides: bool) -> str | None:
    """Say why one of the names is probably not the vertex that was meant, if there is such a name.

    The names on each side of a bipartite graph are compared only with each other.
    """
    if isinstance(pairs.names, Numerals):
        return None
    # Most files are cleared by searching the text of their names, without a loop over them.
    text = _between_spaces(pairs.names)
    if text.isascii() and not text.encode().translate(None, b"0123456789 "):
        return None
    if "#" in text and (found := re.search(f" ({SPREADSHEET_ERROR}) ", text)):
        return f"{found[1]!r} is a spreadsheet's error value; correct or remove its lines"
    if not has_sides and re.search(f" (?!(?:{_INTEGER}|{_ODD_NAME}) ).", text):
        return None  # One name is an ordinary word, so the others may be any words too.
    if not re.search(f" (?!{_INTEGER} )(?:{_ODD_NAME}) ", text):
        return None
    for ids in pairs.ends.T if has_sides else [pairs.ends.ravel()]:
        names = [str(pairs.names[vertex]) for vertex in np.flatnonzero(np.bincount(ids)).tolist()]
        others = [name for name in names if not re.fullmatch(_INTEGER, name)]
        if 0 < len(others) < len(names) and all(re.fullmatch(_ODD_NAME, name) for name in others):
            if re.fullmatch(_MISSING, others[0]):
                return f"{others[0]!r} among integers may be a missing value; remove its lines"
            return (
                f"{others[0]!r} is among plain integers, and would be a vertex of its own; save "
                "all the names as plain integers"
            )
    return None


def _between_spaces(names: Names) -> str:
    """The names with a space on each side, made from the form in which they are already stored."""
    if "string_table" in vars(names):
        return " " + names.string_table.tobytes().decode()
    return f" {' '.join(map(str, names))} "


def refuse_default_titles(pairs: Pairs, start: bytes) -> None:
    """Ask about a first line `0,1` that is unlike the rest, since pandas titles its columns so.

    `start` is the start of the file. Many plain lists begin with the edge from 0 to 1, so that line
    alone is no reason to ask.
    """
    top = re.match(rb"0(?P<mark>[,;\t])1(?P<more>(?P=mark)2((?P=mark)3.*)?)?\r?\n", start)
    if not top or len(pairs.ends) < 2 or not isinstance(pairs.names[0], int):
        return
    # If 0 and 1 are vertices, they have other edges, or at least the numbers go on with 2.
    lowest = [vertex for vertex, name in enumerate(pairs.names) if 0 <= name <= 2]
    is_apart = not np.isin(pairs.ends[1:], lowest).any()
    # If 2 is a weight, the third column has other integers.
    below = [line.split(top["mark"]) for line in start[:_SAMPLE_BYTES].splitlines()[1:]]
    thirds = [fields[2].strip() for fields in below if len(fields) > 2]
    is_above_others = top["more"] and thirds and not any(map(bytes.isdigit, thirds[:_SAMPLE_ROWS]))
    if is_apart or is_above_others:
        raise OptionsNeeded(
            "line 1 may be an edge, or the numbers with which pandas titles columns; say which",
            {"the line names the columns": {"header": True}, "it is an edge": {"header": False}},
        )
