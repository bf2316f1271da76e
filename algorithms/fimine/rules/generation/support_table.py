"""The support of every frequent itemset, in a hash table with one word for each slot.

An itemset's *key* is the exclusive or of its items' random keys, so a subset's key takes one step.
A slot holds the top 32 bits of a key above a support, and no items. Yet the table is exact: only
itemsets that are in it are looked up, and a lookup passes the same slots that the insertion passed.
If an insertion meets equal bits there, the table is built again with other keys.

A *bucket* is a cache line of slots, which one vector compares with a key.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from fimine.native.alignment import aligned_zeros
from fimine.native.bits import fibonacci_hash, lowest_bit, mix, shift_down
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, Int64s, as_int32s, as_int64s, prefetch
from fimine.native.structs import Struct
from fimine.native.vectors import LANES64, load, to_bits
from fimine.sinks.batches import Batch

_ITEMSETS_PER_BUCKET = 5
BYTES_PER_ITEMSET = 8 * LANES64 // _ITEMSETS_PER_BUCKET + 1
_SUPPORT_BITS = 31
_SUPPORT = (1 << _SUPPORT_BITS) - 1
_OCCUPIED = 1 << _SUPPORT_BITS  # This bit of a key is always set in a slot, so none matches 0.
_AHEAD = 24  # lookups between the prefetch of a bucket and its use


class SupportTable(Struct):
    item_keys: Int64s
    n_items: int
    slots: Int64s
    n_buckets: int

    def __init__(self, itemsets: list[Batch], n_items: int) -> None:
        n_buckets = sum(len(batch.ends) for batch in itemsets) // _ITEMSETS_PER_BUCKET + 1
        item_keys = np.empty(n_items, np.int64)
        super().__init__(item_keys=item_keys, n_items=n_items, n_buckets=n_buckets)
        for attempt in count():
            self.slots = aligned_zeros(n_buckets * LANES64, np.int64)
            _draw_keys(self, attempt)
            if all(
                _insert(self, *batch, np.empty(len(batch.ends), np.int64)) for batch in itemsets
            ):
                break

    def supports_of_sides(self, rules: Batch) -> NDArray[np.int64]:
        """Two rows: the support of each rule's antecedent, and that of its consequent."""
        keys, supports = (
            np.empty(2 * len(rules.ends), np.int64),
            np.empty(2 * len(rules.ends), np.int32),
        )
        _look_up_sides(self, rules.items, rules.ends, keys, supports)
        return supports.reshape(2, -1).astype(np.int64)


@entry()
def _draw_keys(table: SupportTable, attempt: int) -> None:
    for item in range(table.n_items):
        table.item_keys[item] = mix(fibonacci_hash((attempt << 32) + item + 1))


@inlined
def _first_bucket(table: SupportTable, key: int) -> Int64s:
    fraction = shift_down(fibonacci_hash(key), 32)
    return table.slots + LANES64 * shift_down(fraction * table.n_buckets, 32)


@inlined
def _next_bucket(table: SupportTable, bucket: Int64s) -> Int64s:
    is_last = bucket - table.slots == LANES64 * (table.n_buckets - 1)
    return table.slots if is_last else bucket + LANES64


@inlined
def _matches(bucket: Int64s, key: int) -> int:
    """A bit for each slot of the bucket that has the key's bits."""
    return to_bits((load(bucket, 0) ^ (key | _OCCUPIED)) >> _SUPPORT_BITS == 0)


@inlined
def support_of(table: SupportTable, key: int) -> int:
    bucket = _first_bucket(table, key)
    while _matches(bucket, key) == 0:
        bucket = _next_bucket(table, bucket)
    return bucket[lowest_bit(_matches(bucket, key))] & _SUPPORT


@kernel
def look_up_all(table: SupportTable, keys: Int64s, supports: Int32s, n_keys: int) -> None:
    """Look up many keys at once, so that their misses in the cache overlap."""
    for index in range(n_keys):
        prefetch(_first_bucket(table, keys[min(index + _AHEAD, n_keys - 1)]))
        supports[index] = support_of(table, keys[index])


@inlined
def key_of(table: SupportTable, items: Int32s, length: int) -> int:
    key = 0
    for position in range(length):
        key ^= table.item_keys[items[position]]
    return key


@entry()
def _insert(
    table: SupportTable,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    supports: NDArray[np.int32],
    keys: NDArray[np.int64],
) -> bool:
    """Add some itemsets, and return False if one could be mistaken for another."""
    elements, start = as_int32s(items.ctypes.data), 0
    for itemset in range(len(ends)):
        keys[itemset] = key_of(table, elements + start, ends[itemset] - start)
        start = int(ends[itemset])
    for itemset in range(len(ends)):
        prefetch(_first_bucket(table, keys[min(itemset + _AHEAD, len(ends) - 1)]))
        key = keys[itemset]
        bucket = _first_bucket(table, key)
        while bucket[LANES64 - 1] and _matches(bucket, key) == 0:
            bucket = _next_bucket(table, bucket)
        if _matches(bucket, key):
            return False
        first_empty = lowest_bit(to_bits(load(bucket, 0) == 0))
        bucket[first_empty] = key & ~_SUPPORT | _OCCUPIED | supports[itemset]
    return True


@entry()
def _look_up_sides(
    table: SupportTable,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    keys: NDArray[np.int64],
    supports: NDArray[np.int32],
) -> None:
    elements, divider, start = as_int32s(items.ctypes.data), table.n_items, 0
    for rule in range(len(ends)):
        last, consequent = ends[rule] - 1, 0
        while elements[last] != divider:
            consequent ^= table.item_keys[elements[last] - divider - 1]
            last -= 1
        keys[rule], keys[len(ends) + rule] = (
            key_of(table, elements + start, last - start),
            consequent,
        )
        start = int(ends[rule])
    look_up_all(table, as_int64s(keys.ctypes.data), as_int32s(supports.ctypes.data), len(keys))
