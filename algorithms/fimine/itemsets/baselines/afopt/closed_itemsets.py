"""The closed itemsets found so far, in a prefix tree that is indexed by their tallies.

A new itemset is not closed if a stored superset has the same rows. That superset also has the same
tally, so a hash table finds it. Other rows can have that tally too, so the items are checked.
"""

import numpy as np

from fimine.itemsets.baselines.afopt.forest import MAX_NODES, NO_NODE
from fimine.itemsets.baselines.common.problem import Problem, holds
from fimine.native.bits import bit_length, fibonacci_hash, shift_down
from fimine.native.heap import Heap, reserve32
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, as_int64s, clear
from fimine.native.structs import Struct

# CHAIN is the next node with the same hash. The tally is 0 in a node at which no itemset ends.
_ITEM, _PARENT, _CHAIN, _TALLY = range(4)
_FIELDS = 5  # a tally takes two
_NODES_BLOCK, _TABLE_BLOCK = range(2)


class ClosedItemsets(Struct):
    nodes: Int32s
    size: int
    table: Int32s
    bits: int  # there is room for 2**bits nodes, and the hash table has as many slots
    heap: Heap

    def __init__(self) -> None:
        super().__init__(size=1, table=np.zeros(2, np.int32), bits=1, heap=Heap(2))


@inlined
def _slot(stored: ClosedItemsets, tally: int) -> Int32s:
    return stored.table + shift_down(fibonacci_hash(tally), 64 - stored.bits)


@inlined
def _index(stored: ClosedItemsets, node: int) -> None:
    fields = stored.nodes + _FIELDS * node
    slot = _slot(stored, as_int64s(fields + _TALLY)[0])
    fields[_CHAIN], slot[0] = slot[0], node


@kernel
def _grow(stored: ClosedItemsets, size: int) -> None:
    if size > MAX_NODES:
        raise MemoryError("a prefix tree cannot have more than 2**31 nodes")
    stored.bits = bit_length(size)
    stored.nodes = reserve32(stored.heap, _NODES_BLOCK, _FIELDS << stored.bits)
    stored.table = reserve32(stored.heap, _TABLE_BLOCK, 1 << stored.bits)
    clear(stored.table, 1 << stored.bits)
    for node in range(1, stored.size):
        if as_int64s(stored.nodes + (_FIELDS * node + _TALLY))[0]:
            _index(stored, node)


@kernel
def store_closed(stored: ClosedItemsets, node: int, items: Int32s, n_items: int, tally: int) -> int:
    """Store the itemset that adds some items to that of `node`, and return its own node."""
    if stored.size + n_items >= 1 << stored.bits:
        _grow(stored, stored.size + n_items)
    for index in range(n_items):
        fields = stored.nodes + _FIELDS * stored.size
        fields[_ITEM], fields[_PARENT] = items[index], node
        as_int64s(fields + _TALLY)[0] = tally if index == n_items - 1 else 0
        node = stored.size
        stored.size += 1
    _index(stored, node)
    return node


@kernel
def has_equal_superset(problem: Problem, stored: ClosedItemsets, length: int, tally: int) -> bool:
    """Whether a stored itemset holds the current one, and has the same support."""
    candidate = _slot(stored, tally)[0]
    while candidate != NO_NODE:
        fields = stored.nodes + _FIELDS * candidate
        if as_int64s(fields + _TALLY)[0] == tally:
            node, n_held = candidate, problem.n_common
            while node != NO_NODE:
                n_held += holds(problem, length, stored.nodes[_FIELDS * node + _ITEM])
                node = stored.nodes[_FIELDS * node + _PARENT]
            if n_held == length:
                return True
        candidate = fields[_CHAIN]
    return False
