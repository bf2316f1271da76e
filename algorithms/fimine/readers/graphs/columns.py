"""Finding the two columns of a table that hold the ends of its edges."""

import re
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any

from fimine.errors import OptionsNeeded
from fimine.readers.text.headers import folded, listed

_END_TITLES = [
    rf"({words})[ _.]?(node|vertex)?[ _.]?(id|name)?"
    for words in (
        "source|src|from|(node|vertex)[ _.]?[1a]",
        "target|destination|de?st|to|(node|vertex)[ _.]?[2b]",
    )
]
_INDEX_TITLE = r"id|index|no\.?|#|row.*|unnamed: 0|edge[ _]?id"
_ARROW = "[-=<>→]+"


def is_integer(field: str) -> bool:
    return field.removeprefix("-").isdecimal()


def titled_ends(labels: Sequence[Hashable]) -> list[int]:
    """The two columns that have titles such as `source` and `target`, or none if there are none."""
    found = [
        [index for index, label in enumerate(labels) if re.fullmatch(title, folded(label))]
        for title in _END_TITLES
    ]
    return sorted(found[0] + found[1]) if [*map(len, found)] == [1, 1] else []


def usual_ends(labels: Sequence[Hashable], rows: list[list[str]]) -> list[int]:
    """The columns with the usual titles, or else the first two after any unnamed row numbers."""
    has_index = len(labels) > 2 and labels[0] == "" and all(is_integer(row[0]) for row in rows)
    return titled_ends(labels) or ([1, 2] if has_index else [0, 1])


def likelier_ends(
    labels: Sequence[Hashable], rows: list[list[str]], has_sides: bool
) -> dict[str, dict[str, Any]]:
    """The choice of two other columns, if the first `rows` make them likelier than the usual."""
    if len(labels) < 3 or titled_ends(labels):
        return {}
    first = usual_ends(labels, rows)[0]
    columns = [[*column] for column in zip(*rows, strict=False)][first:]
    others = _likelier_pair(folded(labels[first]), columns, has_sides)
    return _choice(labels, [first + index for index in others]) if others else {}


def refuse_likelier_ends(
    labels: Sequence[Hashable], rows: list[list[str]], has_sides: bool
) -> None:
    """Raise `OptionsNeeded` if two other columns are likelier to hold the ends than the usual."""
    if choice := likelier_ends(labels, rows, has_sides):
        raise OptionsNeeded(
            f"the first row of data is {listed(rows[0], 4)}; say which two columns have the ends "
            "of the edges",
            choice | _choice(labels, usual_ends(labels, rows)),
        )


def refuse_unlikely_ends(rows: list[list[str]], ends: list[int], has_sides: bool) -> None:
    """Raise `OptionsNeeded` if the values in the columns `ends` are hardly names of vertices."""
    ones, others = ({"".join(row[end : end + 1]) for row in rows} - {""} for end in ends)
    are_whole = [all(map(is_integer, names)) for names in (ones, others)]
    have_points = [all(re.fullmatch(r"\d+\.0", name) for name in names) for names in (ones, others)]
    if len(rows) > 2 and len(rows[0]) > 2 and ones | others <= {"0", "1", "0.0", "1.0"}:
        cause = (
            "the first columns have only 0 and 1; if this is a matrix, it may have only numbers "
            "besides the names in its first row and its first column"
        )
    elif any(are_whole) and any(have_points) and ones and others and not has_sides:
        cause = (
            "one column has names like 7 and the other like 7.0, which would be different "
            "vertices; save both columns as integers"
        )
    else:
        return
    raise OptionsNeeded(cause, {"the names are meant as they are": {"input_format": "edges"}})


def _choice(labels: Sequence[Hashable], ends: list[int]) -> dict[str, dict[str, Any]]:
    one, other = (labels[end] for end in ends)
    return {f"the ends are in the columns {one!r} and {other!r}": {"columns": [one, other]}}


def _likelier_pair(
    first_label: str, columns: list[list[str]], has_sides: bool
) -> tuple[int, int] | None:
    """Two columns that look more like the ends of edges than the first two do, if there are any."""
    if len(columns) < 3:
        return None
    values = [set(column) - {""} for column in columns]
    if all(re.fullmatch(_ARROW, field) for field in values[1]):
        return 0, 2
    are_words = [any(field[:1].isalpha() for field in column) for column in values]
    n_rows = len(columns[0])
    if any(columns[0] == [*map(str, range(first, first + n_rows))] for first in (0, 1)):
        shares_names = n_rows >= 3 and len(values[2]) > 1 and values[1] & values[2]
        if re.fullmatch(_INDEX_TITLE, first_label) or shares_names or all(are_words[1:3]):
            return 1, 2
    if values[0] & values[1]:
        return None
    for one, other in combinations(range(min(len(values), 10)), 2):
        n_shared, n_all = len(values[one] & values[other]), len(values[one] | values[other])
        may_be_weights = not are_words[other] and (has_sides or len(values[other]) == 1)
        if 5 * n_shared >= n_all > 2 and not may_be_weights:
            return one, other
    return None
