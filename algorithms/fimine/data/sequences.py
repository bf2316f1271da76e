"""A database of sequences in memory.

A *sequence* is a list of events, and an *event* is a set of items. Both the data and the results of
a search hold a sequence as a flat list of *elements*. The element `2 * id + 1` is the last item of
its event, and `2 * id` is an item that more of the same event follow.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fimine.data.names import Names, StringTable, format_name, sorted_by_name
from fimine.data.transactions import check_lists, format_lists, split_lists, take_lists
from fimine.errors import InputError
from fimine.files import Destination, open_output, write_all
from fimine.native.jit import entry

END_OF_EVENT, END_OF_SEQUENCE = "-1", "-2"  # as SPMF writes them
MAX_SEQUENCES = 10**8 - 1  # The text of a support has room for eight digits.
MAX_ELEMENTS = 9 * 10**8  # A search numbers up to two extensions for each, in 32 bits.


def format_item(name: object) -> str:
    """A name as one word of SPMF's text. It is quoted if it could be taken for one of the marks."""
    word = format_name(name)
    return f'"{word}"' if word in (END_OF_EVENT, END_OF_SEQUENCE) else word


class ElementNames(Names):
    """The name of each element: every name of `items` twice. The text of an event ends in -1."""

    has_events = True

    def __init__(self, items: Names) -> None:
        self._items, self._count = items, 2 * len(items)

    @cached_property
    def objects(self) -> list[Any]:
        return [name for name in self._items for _ in range(2)]

    @cached_property
    def item_words(self) -> StringTable:
        """The text of each item alone."""
        table = self._items.string_table
        if b"-" not in table.tobytes():
            return table
        return StringTable.of(f"{format_item(name)} " for name in self._items)

    @cached_property
    def string_table(self) -> StringTable:
        items = np.arange(len(self._items))
        words = np.column_stack([items, items, np.full_like(items, len(items))]).ravel()
        table = self.item_words.plus(f"{END_OF_EVENT} ").take(words)
        return StringTable(table.tobytes(), np.delete(table.starts, np.s_[2::3]))


class Sequences:
    """Sequence r has the elements `elements[offsets[r]:offsets[r + 1]]`, and id i is `names[i]`.

    `fimine.read_sequences` makes one. If any event has several items, the ids are changed to follow
    the order of the names, each event is sorted, and its repeats are dropped. Arrays that are not
    `trusted` are checked; either way they must not be changed afterwards.
    """

    def __init__(
        self,
        offsets: ArrayLike,
        elements: ArrayLike,
        names: Iterable[Any],
        *,
        trusted: bool = False,
    ) -> None:
        self.names = names if isinstance(names, Names) else Names(names)
        if not trusted:
            _check(offsets, np.asarray(elements), self.names)
        self.offsets: NDArray[np.int64] = np.ascontiguousarray(offsets, np.int64)
        self.elements: NDArray[np.int32] = np.ascontiguousarray(elements, np.int32)
        if self.n_rows > MAX_SEQUENCES or len(self.elements) > MAX_ELEMENTS:
            raise InputError(
                f"the limits are {MAX_SEQUENCES:,} sequences with {MAX_ELEMENTS:,} items in all, "
                f"but the data has {self.n_rows:,} with {len(self.elements):,}"
            )
        if self.has_sets:
            self._sort_events()

    def _sort_events(self) -> None:
        order = sorted_by_name(self.names.objects, range(len(self.names)))
        ends_event = self.elements & 1
        events = np.cumsum(ends_event, dtype=np.int64) - ends_event
        keys = np.sort(events << 32 | np.argsort(order)[self.elements >> 1], kind="stable")
        kept = np.flatnonzero(np.diff(keys, append=-1))  # the last of each run of repeats
        self.offsets = np.searchsorted(kept, self.offsets)
        self.elements = (2 * (keys[kept] & 0xFFFFFFFF) + ends_event[kept]).astype(np.int32)
        self.names = Names([self.names[item] for item in order])

    @property
    def n_rows(self) -> int:
        """The number of sequences."""
        return len(self.offsets) - 1

    @property
    def n_items(self) -> int:
        return len(self.names)

    @property
    def has_sets(self) -> bool:
        """Whether any event has several items."""
        return not np.bitwise_and.reduce(self.elements) & 1

    @cached_property
    def longest(self) -> int:
        """The most items that a sequence has, and so a bound on the length of a pattern."""
        return int(np.diff(self.offsets).max(initial=0))

    @cached_property
    def supports(self) -> NDArray[np.int64]:
        """The number of sequences that hold each id."""
        supports = np.zeros(self.n_items, np.int64)
        _count_rows(self.offsets, self.elements, supports, np.full(self.n_items, -1, np.int32))
        return supports

    def take(self, rows: ArrayLike) -> "Sequences":
        """The database of these sequences, in this order; a sequence may be repeated."""
        return Sequences(*take_lists(self.offsets, self.elements, rows), self.names, trusted=True)

    def describe(self) -> dict[str, float]:
        return {
            "rows": self.n_rows,
            "items": self.n_items,
            "mean_length": len(self.elements) / max(self.n_rows, 1),
            "max_length": self.longest,
        }

    def to_python(self) -> list[list[list[int]]]:
        """Each sequence as a list of events, and each event as a sorted list of ids."""
        bounds = np.append(0, np.flatnonzero(self.elements & 1) + 1)
        events = split_lists(bounds, self.elements >> 1)
        firsts = np.searchsorted(bounds, self.offsets).tolist()
        return [events[first:last] for first, last in pairwise(firsts)]

    def numbered(self) -> "Sequences":
        """The same sequences, with each item named by its id."""
        return Sequences(self.offsets, self.elements, range(self.n_items), trusted=True)

    def write(self, destination: Destination) -> None:
        """Write SPMF's format: `1 2 -1 3 -1 -2` is the event of 1 and 2, and then that of 3."""
        words = ElementNames(self.names).string_table
        with open_output(destination) as stream:
            for text in format_lists(self.offsets, self.elements, words, f"{END_OF_SEQUENCE}\n"):
                write_all(stream, text)

    def __repr__(self) -> str:
        return f"<Sequences: {self.n_rows:,} sequences, {self.n_items:,} items>"


def _check(offsets: ArrayLike, elements: NDArray[Any], names: Names) -> None:
    check_lists(offsets, elements >> 1 if elements.dtype.kind in "iu" else elements, names)
    ends = np.asarray(offsets, np.int64)
    if not all(elements[ends[ends > 0] - 1] % 2):
        raise InputError("the last element of each sequence must end an event, and so be odd")


@entry()
def _count_rows(
    offsets: NDArray[np.int64],
    elements: NDArray[np.int32],
    supports: NDArray[np.int64],
    last_rows: NDArray[np.int32],
) -> None:
    for row in range(len(offsets) - 1):
        for position in range(offsets[row], offsets[row + 1]):
            item = np.uint32(elements[np.uint64(position)] >> 1)
            supports[item] += last_rows[item] != row
            last_rows[item] = row
