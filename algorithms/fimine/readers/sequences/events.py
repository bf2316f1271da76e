"""Building sequences from items whose sequence and event are known, and from lists."""

from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np

from fimine.data.sequences import Sequences
from fimine.errors import InputError
from fimine.readers.tables.elements import encode_rows, is_missing
from fimine.readers.text.grid import Column, Integers

_EVENTS = (list, tuple, set, frozenset, np.ndarray)


def from_events(rows: Integers, events: Integers, items: Column, n_rows: int) -> Sequences:
    """The i-th of `items` is in the sequence `rows[i]`, at the time `events[i]`.

    The items must be sorted by sequence, and then by time. Empty ones are left out.
    """
    kept = np.flatnonzero(items.codes >= 0)
    rows, events, (ids, names) = rows[kept], events[kept], items.take(kept)
    ends_event = (np.diff(rows, append=-1) != 0) | (np.diff(events, append=-1) != 0)
    offsets = np.searchsorted(rows, np.arange(n_rows + 1))
    return Sequences(offsets, 2 * ids + ends_event, names, trusted=True)


def from_lists(data: Iterable[Any]) -> Sequences:
    """Read a sequence from each row. An event is a list, a tuple or a set, or else one item."""
    rows = [_events_of(row, number) for number, row in enumerate(data, 1)]
    if not any(issubclass(type_, _EVENTS) for type_ in set(map(type, chain.from_iterable(rows)))):
        (owners, items), n_rows = encode_rows(rows)
        return from_events(owners, np.arange(len(owners)), items, n_rows)
    sets = (e if isinstance(e, _EVENTS) else (e,) for e in chain.from_iterable(rows))
    try:
        (events, items), _ = encode_rows(sets)
    except InputError as error:
        raise InputError(str(error).replace("row", "event", 1)) from None
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    return from_events(owners[events], events, items, len(rows))


def _events_of(row: Any, number: int) -> Any:
    if type(row) is list or type(row) is tuple:
        return row
    if isinstance(row, str | bytes):
        raise InputError(
            f"sequence {number} is the string {row!r:.60}; split it into events, "
            "with text.split() for words or list(text) for letters"
        )
    if isinstance(row, Mapping):
        raise InputError(
            f"sequence {number} is a mapping; if the data is a table of records, "
            "give id_column=, time_column= and item_column="
        )
    if isinstance(row, Set):
        raise InputError(f"sequence {number} is a set, which has no order; make it a list")
    if isinstance(row, Iterable):
        return row.tolist() if isinstance(row, np.ndarray) else list(row)
    if is_missing(row):
        return ()
    raise InputError(f"sequence {number} is {row!r:.60}, and not a list of events")
