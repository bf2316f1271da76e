"""Fields that hold a whole basket, as `['tea', 'jam']` or as `tea,jam`."""

import re
from collections import Counter
from typing import Any

import numpy as np

from fimine.data.transactions import Transactions, ranges
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.tables.elements import Elements, encode_rows
from fimine.readers.tables.options import NONE
from fimine.readers.text.grid import Column

_SAMPLE = 1000  # the number of values from which the form of a column is judged
# A list, tuple or set as Python, numpy, JSON or SQL writes it. The last group that matches has
# what is between its brackets.
_LIST = r"(?s)\[(.*)\]|\{(.*)\}|\((.*)\)|frozenset\(\{(.*)\}\)|(?:frozen)?set\(()\)"
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ITEM = rf"np\.\w+\((?:{_QUOTED}|[^)]*)\)|{_QUOTED}|-?\d++(?=\s[-\d\s.]*+$)|[^,\s][^,]*"


def holds_lists(values: Any) -> bool:
    """Whether the distinct values of a column are the text of lists, and not names in brackets."""
    texts = [value for value in values[:_SAMPLE] if isinstance(value, str)]
    lists = [text for text in texts if text[-1] in "]})" and re.fullmatch(_LIST, text)]
    if any(re.match(r"""(frozenset\()?[\[{(](np\.str_\()?['"]""", text) for text in lists):
        return True
    return len(lists) == len(texts) and any("," in text or " " in text for text in lists)


def split_lists(elements: Elements, separator: str | None) -> Elements:
    """Replace each element that holds a list, or names with `separator` between, by those names."""
    codes, values = elements.items
    if separator == NONE or not (separator or holds_lists(values)):
        return elements
    if holds_lists(values):
        match, find_items = re.compile(_LIST).fullmatch, re.compile(_ITEM).findall
        matches = ((value, match(value) if isinstance(value, str) else None) for value in values)
        lists = (find_items(m[m.lastindex or 0]) if m else [repr(value)] for value, m in matches)
        name_of: Any = _unquote
    else:
        lists, name_of = (str(value).split(separator) for value in values), str.strip
    (owners, parts), n_values = encode_rows(lists)
    parts = parts.renamed(map(name_of, parts.values))
    # The parts of the value v are those from `starts[v]` on. An empty field, at -1, has none.
    lengths = np.bincount(owners, minlength=n_values + 1)
    starts = np.cumsum(lengths) - lengths
    chosen = ranges(starts[codes], (starts + lengths)[codes])
    return Elements(np.repeat(elements.rows, lengths[codes]), parts.take(chosen))


def _unquote(item: str) -> str | None:
    """The name that an item in the text of a list stands for."""
    from ast import literal_eval

    item = re.sub(r"(?s)^np\.\w+\((.*)\)$", r"\1", item.strip())
    if item.startswith(("...", ":")):
        raise InputError(
            f"a list has {item!r:.20}, so it is cut short or is a mapping; save plain, full lists"
        )
    if not re.fullmatch(_QUOTED, item):
        return None if item in ("None", "nan", "null", "NULL") else item
    try:
        name = str(literal_eval(item)) if "\\" in item else item[1:-1]
        # JSON writes a rare character as two escapes, which are joined here.
        return name.encode("utf-16", "surrogatepass").decode("utf-16").strip() or None
    except (SyntaxError, ValueError):
        return item[1:-1]


def refuse_unsplit_baskets(items: Column, data: Transactions) -> None:
    """Raise `OptionsNeeded` if the names in `items` seem to be whole baskets.

    They do if many have a separator in them, and if either no transaction has two items, or the
    parts of those names are found in other names too, and are not always equally many.
    """
    codes = items.codes[:_SAMPLE]
    names = [str(items.values[code]) for code in codes[codes >= 0].tolist()]
    for mark in ",;|\t\n/ " if data.longest <= 1 else ",;|":
        joined = [name for name in names if mark in name]
        if not joined or 4 * len(joined) < len(names):
            continue
        parts = {name: {part.strip() for part in name.split(mark)} for name in names}
        counts = Counter(part for own in parts.values() for part in own)
        n_shared = sum(all(counts[part] > 1 for part in parts[name]) for name in joined)
        differ = len({len(own) for own in parts.values()}) > 1
        if (data.longest <= 1 and max(counts.values()) > 1) or (
            differ and 2 * n_shared > len(joined)
        ):
            word = {"\t": "tab", " ": "space", "\n": "\\n"}.get(mark, mark)
            raise OptionsNeeded(
                f"fields such as {joined[0]!r:.60} may hold several items; say whether they do",
                {
                    f"{mark!r} separates the items in a field": {"item_separator": word},
                    "each field is one item": {"item_separator": NONE},
                },
            )
