"""Edges whose ends are Python objects or the values of an array."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names
from fimine.errors import InputError
from fimine.readers.graphs.pairs import SMALL_NUMBER_LIMIT, Pairs, renumber


def listed_pairs(edges: Iterable[Any], vertices: Iterable[Hashable] = ()) -> Pairs:
    """Read edges whose first two values are the names of their ends."""
    ids: defaultdict[Hashable, int] = defaultdict(count().__next__)
    ends: list[int] = []
    try:
        for vertex in vertices:
            ids[vertex]
        for one, other, *_ in edges:
            ends += ids[one], ids[other]
    except (TypeError, ValueError) as error:
        raise InputError(f"edge {len(ends) // 2 + 1} is not a pair of names: {error}") from None
    for name, vertex in ids.items():
        if name is None or (isinstance(name, float | np.floating) and np.isnan(name)):
            raise missing_name(ends.index(vertex) // 2 if vertex in ends else 0)
    return Pairs(np.array(ends, np.int32).reshape(-1, 2), Names(ids))


def missing_name(index: int) -> InputError:
    return InputError(
        f"edge {index + 1} has a missing value for a vertex; "
        "write a vertex v that has no edges as the pair (v, v)"
    )


def array_pairs(array: NDArray[Any]) -> Pairs:
    """Read an array that has the two ends of an edge in each row."""
    if array.dtype.kind not in "iu" or not array.size:
        return listed_pairs(array.tolist())
    if array.min() >= 0 and array.max() < SMALL_NUMBER_LIMIT:
        ends = array.astype(np.int32, order="C")
        return Pairs(ends, renumber(ends))
    numbers, ids = np.unique(array, return_inverse=True)
    return Pairs(ids.astype(np.int32).reshape(-1, 2), Names(numbers))
