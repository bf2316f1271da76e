"""A batch of results as Python tuples or frozensets, made through the interpreter's C API.

Slicing and converting from Python takes several times as long as the search itself.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names
from fimine.native.cpython import (
    add_to_set,
    checked,
    new_frozenset,
    new_int,
    new_tuple,
    retain,
    set_in_list,
    set_in_tuple,
    untrack,
)
from fimine.native.jit import entry
from fimine.native.pointers import as_int64s
from fimine.sinks.batches import Batch, split_events, split_sides


@entry(gil=True)
def _fill(
    results: int,
    names: int,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    supports: NDArray[np.int32],
) -> None:
    start = 0
    for index in range(len(ends)):
        result = checked(new_tuple(ends[index] - start))
        for position in range(ends[index] - start):
            set_in_tuple(result, position, retain(as_int64s(names)[items[start + position]]))
        if supports[index]:
            pair = checked(new_tuple(2))
            set_in_tuple(pair, 0, result)
            set_in_tuple(pair, 1, checked(new_int(supports[index])))
            result = pair
        set_in_list(results, index, result)
        start = int(ends[index])


def to_tuples(batch: Batch, names: NDArray[np.object_], layout: Names | None = None) -> list[Any]:
    """Each result as `(names, support)`, as `(left, right)`, or as just a tuple of names.

    `layout` tells whether the ids have a divider or events. Each event is a tuple of names.
    """
    if layout is not None and layout.has_events:
        batch, names = with_events_as_names(batch, names)
    elif layout is not None and layout.divider is not None:
        sides = to_tuples(split_sides(batch, layout.divider), names)
        return list(zip(sides[::2], sides[1::2], strict=True))
    results = [None] * len(batch.ends)
    _fill(id(results), names.ctypes.data, *batch)
    return results


def with_events_as_names(
    batch: Batch, names: NDArray[np.object_]
) -> tuple[Batch, NDArray[np.object_]]:
    """The same sequences with an id for each event, and the tuple that each id stands for."""
    if np.bitwise_and.reduce(batch.items) & 1:  # Events of one item can share their tuples.
        used, singles = np.flatnonzero(np.bincount(batch.items)), np.empty(len(names), object)
        singles[used] = np.fromiter(zip(names[used]), object, len(used))
        return batch, singles
    events, sequences = split_events(batch)
    return sequences, np.fromiter(to_tuples(events, names), object, len(events.ends))


@entry(gil=True)
def _fill_with_sets(
    results: int, names: int, items: NDArray[np.int32], ends: NDArray[np.int32], acyclic: bool
) -> None:
    start = 0
    for index in range(len(ends)):
        result = checked(new_frozenset())
        if acyclic:
            untrack(result)
        for element in range(start, ends[index]):
            if add_to_set(result, as_int64s(names)[items[element]]):
                raise MemoryError
        set_in_list(results, index, result)
        start = int(ends[index])


def to_frozensets(batch: Batch, names: NDArray[np.object_], acyclic: bool) -> list[Any]:
    """Each result's names as a frozenset.

    If the names are `acyclic`, as strings and numbers are, the sets are hidden from the garbage
    collector, whose walks over them would take longer than making them.
    """
    results = [None] * len(batch.ends)
    _fill_with_sets(id(results), names.ctypes.data, batch.items, batch.ends, acyclic)
    return results
