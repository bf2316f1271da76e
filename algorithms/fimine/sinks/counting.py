"""Counting results. A record with f free items is 2**f of them, so none is ever listed."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from fimine.data.lengths import Lengths
from fimine.native.bits import popcount
from fimine.native.jit import entry
from fimine.native.pointers import Int64s
from fimine.native.structs import Struct
from fimine.runtime.records import CAPACITY, MAX_ENTRIES, RecordBuffer, RecordCursor, advance

_SIDE = 128


class ResultCounter(Struct):
    """How many entries there were of each shape: (items that are present, free items)."""

    cursor: RecordCursor
    small: Int64s  # [free, present], where both are below _SIDE
    large: Int64s  # the other shapes of the last buffer, one by one

    def __init__(self, out: RecordBuffer) -> None:
        self._small = np.zeros((_SIDE, _SIDE), np.int64)
        self._large = np.empty((CAPACITY // 2 + MAX_ENTRIES, 2), np.int64)
        self._shapes: Counter[tuple[int, int]] = Counter()
        super().__init__(cursor=RecordCursor(out), small=self._small, large=self._large)

    def drain(self) -> None:
        if n_large := _count(self):
            self._shapes.update(map(tuple, self._large[:n_large].tolist()))

    def shapes(self) -> Counter[tuple[int, int]]:
        """The shapes so far. Another thread may ask while this counter is being filled."""
        free, present = (axis.tolist() for axis in np.nonzero(self._small != 0))
        counts = self._small[free, present].tolist()
        shapes = Counter(dict(zip(zip(present, free, strict=True), counts, strict=True)))
        by_length = np.asarray(self.cursor.out.counts_by_length)
        shapes.update({(n, 0): int(by_length[n]) for n in np.flatnonzero(by_length != 0).tolist()})
        return self._shapes.copy() + shapes


@entry()
def _count(counter: ResultCounter) -> int:
    cursor, small, large = counter.cursor, counter.small, counter.large
    n_large = 0
    while advance(cursor):
        n_fixed, n_free, masks = cursor.n_fixed, cursor.n_free, cursor.masks
        for index in range(cursor.n_entries):
            present = n_fixed + popcount(masks[index])
            if (present | n_free) < _SIDE:
                small[n_free * _SIDE + present] += 1
            else:
                large[2 * n_large], large[2 * n_large + 1] = present, n_free
                n_large += 1
    return n_large


class Counts:
    """What some counters hold at one moment, within limits on length, in Python integers."""

    def __init__(self, counters: Iterable[ResultCounter], lengths: Lengths) -> None:
        self._shapes = sum((counter.shapes() for counter in counters), Counter[tuple[int, int]]())
        self._min_length, self._max_length = lengths.min, lengths.max
        self._longest = max(map(sum, self._shapes), default=0)

    def total(self) -> int:
        if self._max_length < self._longest:
            return sum(self.by_length().values())
        total = sum(n << free for (_, free), n in self._shapes.items())
        return total - sum(self._up_to(self._min_length - 1)) if self._min_length > 1 else total

    def by_length(self) -> dict[int, int]:
        counts = enumerate(self._up_to(self._max_length))
        return {length: count for length, count in counts if count and length >= self._min_length}

    def _up_to(self, max_length: int) -> list[int]:
        """The count of each length from 0 on, in time that grows with `max_length`.

        With x marking length, a shape is x**present * (1 + x)**free; Horner's rule sums them.
        """
        counts = np.zeros(min(max_length, self._longest) + 1, object)
        pending = sorted(
            (s for s in self._shapes if s[0] <= max_length), key=lambda shape: shape[1]
        )
        for free in range(pending[-1][1] if pending else -1, -1, -1):
            counts[1:] = counts[1:] + counts[:-1]
            while pending and pending[-1][1] == free:
                shape = pending.pop()
                counts[shape[0]] += self._shapes[shape]
        return list(counts)
