"""Building transactions from a table, in each of the layouts."""

import re
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import typed
from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.readers.tables.baskets import first_column_holds, first_column_unclear
from fimine.readers.tables.elements import Elements, concatenate, from_elements
from fimine.readers.tables.frames import Frame, Reading, quantity
from fimine.readers.tables.list_fields import holds_lists, refuse_unsplit_baskets, split_lists
from fimine.readers.tables.not_data import without_missing_ids
from fimine.readers.tables.onehot import from_onehot
from fimine.readers.tables.options import ReadOptions, layout_needed
from fimine.readers.text.delimited import HEAD_ROWS
from fimine.readers.text.grid import EMPTY, Column, Texts
from fimine.readers.text.headers import folded

QUANTITY_LABELS = ("quantity", "qty")


def from_frame(frame: Frame, options: ReadOptions, n_threads: int = 1) -> Reading:
    """Read a table in the layout that the options give, or that its columns show."""
    if options.layout == "fimi":
        raise InputError("the layout fimi is only for text files; leave it out")
    options = _with_layout_for_lists(frame, options)
    ids, items, quantities = options.choose(frame.labels)
    if options.layout == "long":
        return _read_long(frame, ids, items[0], quantities, options, n_threads)
    if options.layout == "basket":
        data = _read_baskets(frame, items, options)
    elif options.layout == "table":
        refuse_repeats([frame.labels[position] for position in items])
        parts = [
            as_categories(frame.labels[position], Elements.of_column(frame.column(position)))
            for position in items
        ]
        data = from_elements(*concatenate(parts), frame.n_rows)
    else:
        data = from_onehot(frame, items, options)
    keep_ids(data, [frame.column(position) for position in ids])
    return Reading(data, (frame.n_rows, frame.unit), (f"layout {options.layout or 'onehot'}",))


def _with_layout_for_lists(frame: Frame, options: ReadOptions) -> ReadOptions:
    """Add the layout if one column holds whole baskets, and any other holds their ids."""
    if options.layout == "long" and options.item_column and not options.id_column:
        # Without ids, each row of a column of baskets is a transaction.
        alone = options._replace(layout="basket", item_column=(), columns=options.item_column)
        is_wide = len(frame.labels) > 2 and not options.quantity_column
        has_baskets = is_wide and _holds_baskets(frame, alone.choose(frame.labels)[1][0], options)
        return alone if has_baskets else options
    items = [] if options.layout else options.choose(frame.labels)[1]
    baskets = [position for position in items if _holds_baskets(frame, position, options)]
    if not baskets:
        return options
    label = frame.labels[baskets[-1]]
    others = [position for position in items if position != baskets[-1]]
    if not others and not options.ids:
        return options._replace(layout="basket")
    if not others or (len(frame.labels) == 2 and _is_key(frame, others[0])):
        return options._replace(layout="long", item_column=(label,), columns=())
    raise layout_needed(
        f"the column {label!r} holds baskets, and there are other columns",
        ("each row is the basket in that column", {"layout": "basket", "columns": [label]}),
    )


def _holds_baskets(frame: Frame, position: int, options: ReadOptions) -> bool:
    if frame.is_numeric(position):
        return False
    if options.item_separator or frame.lists(position):
        return True
    return holds_lists(frame.column(position).values)


def _is_key(frame: Frame, position: int) -> bool:
    """Whether a column has a different value in every row."""
    return not frame.lists(position) and len(frame.column(position).values) == frame.n_rows


def _elements(frame: Frame, position: int, options: ReadOptions) -> Elements:
    """The items in a column, whose fields may hold several each."""
    return frame.lists(position) or split_lists(
        Elements.of_column(frame.column(position)), options.item_separator
    )


def _read_baskets(frame: Frame, positions: list[int], options: ReadOptions) -> Transactions:
    parts = [_elements(frame, position, options) for position in positions]
    if len(parts) > 1 and not options.id_column + options.columns:
        rows = _first_rows(parts)
        if holds := first_column_holds(rows):
            raise first_column_unclear(holds, rows[0][0], frame.labels[0])
    elements = parts[0] if len(parts) == 1 else concatenate(parts)
    return group(elements, frame.n_rows, options)


def _first_rows(columns: list[Elements]) -> list[list[str]]:
    """The first rows that are not empty, as text."""
    rows: list[list[str]] = [[] for _ in range(HEAD_ROWS)]
    for indexes, (codes, values) in columns:
        for element in np.flatnonzero((indexes < HEAD_ROWS) & (codes >= 0)).tolist():
            rows[indexes[element]].append(str(values[codes[element]]))
    return [row for row in rows if row]


def group(
    elements: Elements, n_rows: int, options: ReadOptions, n_threads: int = 1
) -> Transactions:
    """Make transactions of elements whose names were read from the fields of a table."""
    data = from_elements(*elements, n_rows, n_threads)
    if options.item_separator is None:
        refuse_unsplit_baskets(elements.items, data)
    return data


def _read_long(
    frame: Frame,
    id_positions: list[int],
    item_position: int,
    quantities: list[int],
    options: ReadOptions,
    n_threads: int,
) -> Reading:
    """Group the rows by their ids. Each id is a transaction, even if its rows have no item."""
    ids = [_id_column(frame, position) for position in id_positions]
    is_kept = np.logical_and.reduce([column.codes >= 0 for column in ids])
    warnings = []

    def warn(text: str, is_affected: NDArray[np.bool_], rest: str) -> None:
        if count := int(np.count_nonzero(is_affected)):
            warnings.append(f"{text} {count_of(count, frame.unit)} {rest}")

    warn("left out", ~is_kept, "in which the id is empty")
    for position in quantities:
        is_positive = _quantities(frame, position) > 0
        warn("left out", is_kept & ~is_positive, "in which the quantity is 0 or less, or empty")
        is_kept &= is_positive
    for position in [] if quantities else unused_quantities(frame.labels):
        codes, values = frame.column(position)
        is_negative = np.array([*(quantity(value) < 0 for value in values), False])[codes]
        advice = "to leave such returns out, name it as the quantity column"
        warn("counted", is_negative, f"in which {frame.labels[position]!r} is negative; {advice}")
    rows, items = _elements(frame, item_position, options)
    has_item = np.zeros(frame.n_rows, bool)
    has_item[rows[items.codes >= 0]] = True
    if not is_kept.all():
        _refuse_ids_given_once(frame, ids, has_item)
    warn("found no item in", is_kept & ~has_item, "whose ids still count as transactions")

    owners, ids = number_transactions(ids, is_kept)
    if not is_kept.all():
        kept = np.flatnonzero(is_kept[rows])
        rows, items = rows[kept], items.take(kept)
    data = group(Elements(owners[rows], items), len(ids[0].codes), options, n_threads)
    keep_ids(data, ids)
    names = " and ".join(repr(frame.labels[position]) for position in id_positions)
    details = "layout long", f"ids from {names}", f"items from {frame.labels[item_position]!r}"
    return Reading(data, (frame.n_rows, frame.unit), details, tuple(warnings), ids)


def _id_column(frame: Frame, position: int) -> Column:
    """A column of ids. Raise an error if a spreadsheet has rounded them."""
    ids = frame.column(position)
    if frame.is_numeric(position):
        return ids
    for code, value in enumerate(ids.values[:HEAD_ROWS]):
        if re.fullmatch(r"\d([.,]\d{1,5})?E\+\d\d", str(value)):
            raise InputError(
                f"{frame.place(int(np.argmax(ids.codes == code)))}: the id {value!r} has been "
                "rounded by a spreadsheet, so different ids look the same; format the column as "
                "text, and save the file again"
            )
    ids = without_missing_ids(ids)
    return ids if ids.codes.min(initial=0) >= 0 else ids.take(slice(None))


def _refuse_ids_given_once(frame: Frame, ids: list[Column], has_item: NDArray[np.bool_]) -> None:
    """Raise an error if, as in a pivot table, only the first row of a transaction has its id."""
    has_id = np.logical_or.reduce([column.codes >= 0 for column in ids])
    n_ids, orphans = np.count_nonzero(has_id), np.flatnonzero(has_item & ~has_id)
    if len(orphans) > 1 and has_id[0] and n_ids == max(len(column.values) for column in ids):
        raise InputError(
            f"{frame.place(int(orphans[0]))} has an item but no id, and no id occurs twice, so "
            "each id seems to stand only in the first row of its transaction; add it to every row"
        )


def number_transactions(
    ids: list[Column], is_kept: NDArray[np.bool_]
) -> tuple[NDArray[Any], list[Column]]:
    """Return the transaction of each kept row, and id columns with a row for each transaction."""
    if len(ids) == 1 and is_kept.all():
        return ids[0].codes, [Column(np.arange(len(ids[0].values)), ids[0].values)]
    keys, n_keys = ids[0].codes, len(ids[0].values)
    for column in ids[1:]:
        distinct, keys = np.unique(keys.astype(np.int64) << 32 | column.codes, return_inverse=True)
        n_keys = len(distinct)
    keys, used = Column(np.where(is_kept, keys, EMPTY), np.arange(n_keys)).take(slice(None))
    examples = np.zeros(len(used) + 1, np.int64)
    examples[keys] = np.arange(len(keys))
    return keys, [Column(column.codes[examples[:-1]], column.values) for column in ids]


def unused_quantities(labels: Sequence[Hashable]) -> list[int]:
    """The index of the column that is called like a quantity, if there is one."""
    return [at for at, label in enumerate(labels) if folded(label) in QUANTITY_LABELS][:1]


def _quantities(frame: Frame, position: int) -> NDArray[np.float64]:
    codes, values = frame.column(position)
    numbers = np.array([*map(quantity, values), 0], np.float64)
    for code in np.flatnonzero(np.isnan(numbers))[:1]:
        raise InputError(
            f"{frame.place(int(np.argmax(codes == code)))}: the quantity {values[code]!r:.40} is "
            "not a number; correct it, or name another quantity column"
        )
    return numbers[codes]


def keep_ids(data: Transactions, columns: list[Column]) -> None:
    """Let `data` give the user's ids from columns that have a row for each transaction."""
    if columns:
        data.read_ids = partial(_list_ids, columns)


def _list_ids(columns: list[Column]) -> list[Any]:
    lists = []
    for codes, values in columns:
        names = [*(typed(list(values)) if isinstance(values, Texts) else values), None]
        lists.append([names[code] for code in codes.tolist()])
    return lists[0] if len(lists) == 1 else list(zip(*lists, strict=True))


def as_categories(label: Hashable, elements: Elements) -> Elements:
    """Make the item `label=value` of each value in a column."""
    names = [f"{label}={value}" for value in elements.items.values]
    return Elements(elements.rows, Column(elements.items.codes, names))


def refuse_repeats(labels: Sequence[Hashable]) -> None:
    """Raise an error if two columns have the same label."""
    seen = set[Hashable]()
    for label in labels:
        if label in seen:
            raise InputError(f"two columns are called {label!r}; rename one of them")
        seen.add(label)


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
