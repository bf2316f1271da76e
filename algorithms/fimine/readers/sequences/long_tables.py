"""Tables in which each row has the id of a sequence, a time and an item.

An event is a transaction that the id and the time identify together. So the readers of transactions
do the work, in every format that they know, and this module puts their transactions in order.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from fimine.data.sequences import Sequences
from fimine.data.transactions import ranges
from fimine.errors import OptionsNeeded
from fimine.readers.sequences.events import from_events
from fimine.readers.sequences.options import LONG_TABLE, SequenceOptions
from fimine.readers.sequences.times import rank_times
from fimine.readers.tables.frames import Reading
from fimine.readers.tables.layouts import number_transactions
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.grid import Column
from fimine.readers.text.headers import listed, locate


def options_for_events(options: SequenceOptions) -> ReadOptions:
    """The options with which a reader of transactions reads the events of a table."""

    class EventOptions(ReadOptions):
        def choose(self, labels: Sequence[Hashable]) -> tuple[list[int], list[int], list[int]]:
            """The time is the last id. Columns that were not named are found as in `long`."""
            missing = {name: "NAME" for name in LONG_TABLE if not getattr(options, name)}
            n_named = len(options.id_column + options.item_column + options.quantity_column) + 1
            if missing and (not options.time_column or n_named + len(missing) != len(labels)):
                raise OptionsNeeded(
                    "say which columns hold the id of a sequence, the time and the item",
                    {f"the columns are {listed(labels)}": missing},
                )
            named = {locate(name, labels) for name in self.named}
            rest = [label for position, label in enumerate(labels) if position not in named]
            ids = (*(options.id_column or rest[:1]), *options.time_column)
            return ReadOptions(*self)._replace(id_column=ids).choose(labels)

    shared: dict[str, Any] = {name: getattr(options, name, ()) for name in ReadOptions._fields}
    ids = options.id_column + options.time_column
    return EventOptions(**shared)._replace(layout="long", id_column=ids)


def from_reading(reading: Reading, time_format: str | None) -> Sequences:
    """Put the events of each id in the order of their times, and merge those of equal time."""
    events = reading.data
    if not events.n_rows:
        return Sequences([0], [], [], trusted=True)
    *ids, times = reading.ids
    rows, distinct = number_transactions(ids, np.ones(events.n_rows, bool))
    times = times.take(slice(None))
    ranks = rank_times(list(times.values), time_format)[times.codes]
    order = np.argsort(rows.astype(np.int64) << 32 | ranks, kind="stable")
    starts, ends = events.offsets[order], events.offsets[order + 1]
    items = Column(events.items[ranges(starts, ends)], events.names.objects)
    rows, ranks = np.repeat(rows[order], ends - starts), np.repeat(ranks[order], ends - starts)
    return from_events(rows, ranks, items, len(distinct[0].codes))
