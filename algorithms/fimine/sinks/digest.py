"""A fingerprint of a set of results that does not depend on their order or that of their items.

An item's hash comes from the bytes of its name, and from its side where a result has two.
Each event of a sequence counts as a side, so the order of events matters. A result's hash is a hash
of the sum of its items' hashes and its support's. The digest is the sum of those modulo 2**64, kept
in buckets by their top bits, so that where two digests differ a second pass can compare one bucket.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fimine.data.names import Names
from fimine.data.sequences import ElementNames
from fimine.native.bits import fibonacci_hash, low_bits, lowest_bit, mix, shift_down
from fimine.native.callbacks import Callback, invoke
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Bytes, Int64s, as_bytes, as_int64s
from fimine.native.structs import Struct
from fimine.runtime.records import MAX_CHOICES, RecordBuffer, RecordCursor, advance
from fimine.sinks.shape import ResultShape

_BUCKET_BITS = 12
N_BUCKETS = 1 << _BUCKET_BITS
_HALF = MAX_CHOICES // 2
_CHECK_INTERVAL = 1 << 20  # results between two checks of whether to stop


@dataclass(frozen=True, eq=False, repr=False)
class Digest:
    """Equal for equal sets of results, whichever miner found them; `int()` gives its value."""

    count: int
    buckets: NDArray[np.uint64]

    @classmethod
    def of(cls, parts: "Iterable[PartialDigest]") -> "Digest":
        count, buckets = 0, np.zeros(N_BUCKETS, np.uint64)
        for part in parts:
            count += part.count
            buckets += np.asarray(part.buckets)
        return cls(count, buckets)

    @property
    def value(self) -> int:
        return int(self.buckets.sum())

    def __add__(self, other: "Digest") -> "Digest":
        """The digest of the results of both."""
        return Digest(self.count + other.count, self.buckets + other.buckets)

    def differing_bucket(self, other: "Digest") -> int | None:
        differing = np.flatnonzero(self.buckets != other.buckets)
        return int(differing[0]) if len(differing) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Digest) and (self.count, self.value) == (other.count, other.value)

    def __hash__(self) -> int:
        return hash(self.value)

    def __int__(self) -> int:
        return self.value

    def __repr__(self) -> str:
        return f"Digest({self.value:016x}, count={self.count})"


class PartialDigest(Struct):
    """The part of a digest that one thread has summed so far."""

    count: int
    buckets: Int64s

    def __init__(self) -> None:
        super().__init__(buckets=np.zeros(N_BUCKETS, np.uint64))


@inlined
def hash_name(name: Bytes, length: int) -> int:
    """The hash of `length` bytes; up to 8 more are read."""
    state = fibonacci_hash(length + 1)
    while length > 8:
        state = mix(state ^ as_int64s(name)[0])
        name += 8
        length -= 8
    return mix(state ^ (as_int64s(name)[0] & low_bits(8 * length)))


@inlined
def add_result(buckets: Int64s, items_hash: int, support: int) -> int:
    """Add one result to the sums, and return its bucket."""
    result = mix(items_hash + fibonacci_hash(support))
    bucket = shift_down(result, 64 - _BUCKET_BITS)
    buckets[bucket] += result
    return bucket


@inlined
def hash_on_side(name_hash: int, side: int) -> int:
    """A name counts as another item on each side, or in each event. The first is number 0."""
    return mix(name_hash + side) if side else name_hash


@entry()
def _hash_names(
    text: NDArray[np.uint8], starts: NDArray[np.int64], hashes: NDArray[np.int64], side: int
) -> None:
    for item in range(len(hashes)):
        name = as_bytes(text.ctypes.data) + starts[item]
        hashes[item] = hash_on_side(hash_name(name, starts[item + 1] - starts[item] - 1), side)


def hash_names(names: Names) -> NDArray[np.int64]:
    """The hash of each id. That of a divider is 0."""
    if isinstance(names, ElementNames):
        return np.repeat(hash_names(Names(names.item_words)), 2)
    hashes, table = np.zeros(len(names), np.int64), names.string_table
    for side, ids in enumerate(names.side_ranges):
        _hash_names(table.text, table.starts[ids.start :], hashes[ids.start : ids.stop], side)
    return hashes


class Digester(Struct):
    cursor: RecordCursor
    sums: PartialDigest
    check: Callback
    hashes: Int64s  # of each item
    prefixes: Int64s  # the sum for the first n fixed items
    ends_event: int  # the bit of an id that ends an event, if results have events
    n_events: Int64s  # how many events the first n fixed items end
    subsets: Int64s  # the sum for each subset of the low choices, then of the high ones

    def __init__(
        self,
        out: RecordBuffer,
        hashes: NDArray[np.int64],
        shape: ResultShape,
        check: Callable[[], None],
    ) -> None:
        super().__init__(
            cursor=RecordCursor(out),
            sums=PartialDigest(),
            check=Callback(check),
            hashes=hashes,
            prefixes=np.zeros(np.size(out.items), np.int64),
            ends_event=shape.has_events,
            n_events=np.zeros(np.size(out.items), np.int64),
            subsets=np.zeros(2 << _HALF, np.int64),
        )

    def drain(self) -> None:
        with self.check:
            _digest(self)


@kernel
def _sum_subsets(digester: Digester) -> None:
    cursor = digester.cursor
    for choice in range(cursor.n_choices):
        sums, size = digester.subsets + (choice // _HALF << _HALF), 1 << choice % _HALF
        item_hash = digester.hashes[cursor.choices[choice]]
        for subset in range(size):
            sums[size + subset] = sums[subset] + item_hash


@entry()
def _digest(digester: Digester) -> None:
    cursor, hashes, prefixes = digester.cursor, digester.hashes, digester.prefixes
    low, high, buckets = digester.subsets, digester.subsets + (1 << _HALF), digester.sums.buckets
    n_events, ends_event = digester.n_events, digester.ends_event
    count, next_check = 0, _CHECK_INTERVAL
    while advance(cursor):
        for position in range(cursor.n_unchanged, cursor.n_fixed):
            item, event = cursor.fixed[position], n_events[position]
            prefixes[position + 1] = prefixes[position] + hash_on_side(hashes[item], event)
            n_events[position + 1] = event + (item & ends_event)
        if cursor.n_choices:
            _sum_subsets(digester)
        base, masks, supports = prefixes[cursor.n_fixed], cursor.masks, cursor.supports
        n_entries, n_free, free = cursor.n_entries, cursor.n_free, cursor.free
        step = 0
        while True:  # through the subsets of the free items, in Gray code order
            for index in range(n_entries):
                mask = masks[index]
                chosen = low[mask & ((1 << _HALF) - 1)] + high[mask >> _HALF]
                add_result(buckets, base + chosen, supports[index])
            count += n_entries
            step += 1
            flipped = lowest_bit(step)
            if flipped >= n_free:
                break
            base += hashes[free[flipped]] * (1 - (step >> flipped & 2))
            if count > next_check:
                invoke(digester.check)
                next_check = count + _CHECK_INTERVAL
    digester.sums.count += count
