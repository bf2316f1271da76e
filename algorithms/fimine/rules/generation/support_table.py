"""The support of every frequent itemset, in a hash table with one word for each slot.

An itemset's *key* is the exclusive or of its items' random keys, so a subset's key takes one step.
A slot holds the top 33 bits of a key above a support, and no items. Yet the table is exact: only
itemsets that are in it are looked up, and a lookup passes the same slots that the insertion passed.
If an insertion meets equal bits there, the table is built again with other keys.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from fimine.native.bits import fibonacci_hash, mix, shift_down
from fimine.native.jit import entry, inlined
from fimine.native.pointers import Int64s, prefetch
from fimine.native.structs import Struct
from fimine.sinks.batches import Batch

BYTES_PER_ITEMSET = 16  # Half of the slots are empty.
_SUPPORT = (1 << 31) - 1  # the bits of a slot that hold the support


class SupportTable(Struct):
    item_keys: Int64s
    n_items: int
    slots: Int64s
    n_slots: int

    def __init__(self, itemsets: list[Batch], n_items: int) -> None:
        n_slots = 2 * sum(len(batch.ends) for batch in itemsets) + 1
        super().__init__(item_keys=np.empty(n_items, np.int64), n_items=n_items, n_slots=n_slots)
        for attempt in count():
            self.slots = np.zeros(n_slots, np.int64)
            _draw_keys(self, attempt)
            if all(
                _insert(self, *batch, np.empty(len(batch.ends), np.int64)) for batch in itemsets
            ):
                break

    def supports_of_sides(self, rules: Batch) -> NDArray[np.int64]:
        """Two rows: the support of each rule's antecedent, and that of its consequent."""
        supports = np.empty(2 * len(rules.ends), np.int64)
        _look_up_sides(self, rules.items, rules.ends, supports)
        return supports.reshape(2, -1)


@entry()
def _draw_keys(table: SupportTable, attempt: int) -> None:
    for item in range(table.n_items):
        table.item_keys[item] = mix(fibonacci_hash((attempt << 32) + item + 1))


@inlined
def _first_slot(table: SupportTable, key: int) -> int:
    return shift_down(shift_down(fibonacci_hash(key), 32) * table.n_slots, 32)


@inlined
def _find_slot(table: SupportTable, key: int) -> int:
    """The first slot on the key's path that has its bits, or is empty."""
    slots, slot = table.slots, _first_slot(table, key)
    while (slots[slot] ^ key) & ~_SUPPORT and slots[slot]:
        slot = slot + 1 if slot + 1 < table.n_slots else 0
    return slot


@inlined
def prefetch_support(table: SupportTable, key: int) -> None:
    prefetch(table.slots + _first_slot(table, key))


@inlined
def support_of(table: SupportTable, key: int) -> int:
    return table.slots[_find_slot(table, key)] & _SUPPORT


@entry()
def _insert(
    table: SupportTable,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    supports: NDArray[np.int32],
    keys: NDArray[np.int64],
) -> bool:
    """Add some itemsets, and return False if one could be mistaken for another."""
    start = 0
    for itemset in range(len(ends)):
        key = 0
        for element in range(start, ends[itemset]):
            key ^= table.item_keys[items[element]]
        keys[itemset], start = key, int(ends[itemset])
        prefetch_support(table, key)
    for itemset in range(len(ends)):
        slot = _find_slot(table, keys[itemset])
        if table.slots[slot]:
            return False
        table.slots[slot] = keys[itemset] & ~_SUPPORT | supports[itemset]
    return True


@entry()
def _look_up_sides(
    table: SupportTable,
    items: NDArray[np.int32],
    ends: NDArray[np.int32],
    supports: NDArray[np.int64],
) -> None:
    divider, element = table.n_items, 0
    for rule in range(len(ends)):
        antecedent = consequent = 0
        while items[element] != divider:
            antecedent ^= table.item_keys[items[element]]
            element += 1
        for later in range(element + 1, ends[rule]):
            consequent ^= table.item_keys[items[later] - divider - 1]
        supports[rule], supports[len(ends) + rule] = antecedent, consequent
        element = int(ends[rule])
        prefetch_support(table, antecedent)
    for side in range(len(supports)):
        supports[side] = support_of(table, supports[side])
