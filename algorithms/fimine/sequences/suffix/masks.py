"""Nodes with few items, which never scan a suffix.

The database has a mask of the items that lie ahead of each position. So one addition of byte lanes
counts 64 extensions of an occurrence. The occurrences of an extension are those whose mask has its
bit, and one comparison of bytes moves each of them forward to that item.
"""

from fimine.itemsets.task_numbers import ALL
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import low_bits, lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Bytes, Int32s, Int64s, clear
from fimine.native.vectors import (
    LANES32,
    LANES64,
    VECTOR_BYTES,
    Vector,
    append,
    load,
    store,
    to_bits,
    to_mask,
    where,
)
from fimine.runtime.records import count_work, emit
from fimine.sequences.insertions import report
from fimine.sequences.problem import extend_pattern
from fimine.sequences.suffix.reduce import node_with_masks, reduce_stream, stream_suffixes
from fimine.sequences.suffix.state import Database, Node, Search, new_node

_MAX_LANE = 255  # the highest count that a byte holds
# With fewer extensions than this, the search below a node is too short to repay a new database.
_MIN_TO_REDUCE = 24


@inlined
def branch_masks(search: Search, node: Node, branch: int) -> Node:
    """Visit one extension. Return its node, or `node` itself if nothing lies below it."""
    problem, out, database = search.problem, search.out, node.database
    item, length = node.extensions[branch], node.length + 1
    extend_pattern(out, node.length, database.ids[item], False)
    occurrences = alloc32(search.arena, node.support)
    support = _select(node, item, occurrences)
    if length == problem.max_length and problem.task == ALL:
        emit(out, length, support)
        count_work(out, length, 1, node.support)
        return node
    masks, frequent = alloc64(search.arena, node.width * support), search.frequent
    frequent[0], is_equalled = _count(search, node, item, occurrences, support, masks, 0, True)
    n_frequent, width = popcount(frequent[0]), 1
    for word in range(1, node.width):
        frequent[word] = 0
        if node.frequent[word]:
            own = masks + word * support
            frequent[word], has_equal = _count(
                search, node, item, occurrences, support, own, word, False
            )
            n_frequent, is_equalled = n_frequent + popcount(frequent[word]), is_equalled | has_equal
            width = word + 1 if frequent[word] else width
    count_work(out, length, 1, node.support + node.width * support)
    best = support if is_equalled else problem.min_support if n_frequent else 0
    if not report(search.reporter, length, support, best, occurrences, database.rows):
        return node
    child = new_node(search.arena, node, database, n_frequent)
    child.occurrences, child.support, child.masks, child.width = occurrences, support, masks, width
    child.frequent, count = alloc64(search.arena, width), 0
    for word in range(width):
        bits = child.frequent[word] = frequent[word]
        while bits:
            child.extensions[count] = 64 * word + lowest_bit(bits)
            bits, count = bits & (bits - 1), count + 1
    if search.reduces and n_frequent >= _MIN_TO_REDUCE and n_frequent <= 64 * (width - 1):
        return _reduced(search, node, child, n_frequent)
    return child


@kernel
def _reduced(search: Search, parent: Node, node: Node, n_frequent: int) -> Node:
    """The same node with a database of its own, whose masks have fewer words."""
    length = stream_suffixes(search, node.database, node.occurrences, node.support)
    count_work(search.out, node.length, 0, length)
    database = reduce_stream(search, node.database, length, node.extensions, n_frequent)
    return node_with_masks(search, parent, database, node.support)


@inlined
def _select(node: Node, item: int, selected: Int32s) -> int:
    """Copy the occurrences that have an item ahead of them, and return their number."""
    occurrences, support, count = node.occurrences, node.support, 0
    masks, shift = node.masks + (item >> 6) * support, 63 - (item & 63)
    for first in range(0, support, LANES32):
        low = to_bits(load(masks, first) << shift < 0)
        high = to_bits(load(masks, min(first + LANES64, support)) << shift < 0)
        vector = load(occurrences, first)
        bits = (low | high << LANES64) & low_bits(support - first)
        count = append(selected, count, vector, to_mask(bits, vector))
    return count


@inlined
def _after_next(letters: Bytes, position: int, item: int) -> int:
    """The position after the next place of an item. There must be one."""
    found = to_bits(load(letters, position) == item)
    while not found:
        position += VECTOR_BYTES
        found = to_bits(load(letters, position) == item)
    return position + lowest_bit(found) + 1


@inlined
def _add_masks(
    search: Search,
    database: Database,
    item: int,
    occurrences: Int32s,
    count: int,
    own: Int64s,
    word: int,
    advances: bool,
) -> Vector:
    """Fetch one word of the mask of each occurrence, and return how often each bit is set."""
    letters, masks, width = database.letters, database.masks + word, database.width
    lanes = load(search.lane_counts, 0) & 0
    for index in range(count):
        position = occurrences[index]
        if advances:
            position = occurrences[index] = _after_next(letters, position, item)
        mask = own[index] = masks[width * position]
        lanes = where(to_mask(mask, lanes), lanes + 1, lanes)
    return lanes


@inlined
def _count(
    search: Search,
    parent: Node,
    item: int,
    occurrences: Int32s,
    support: int,
    own: Int64s,
    word: int,
    advances: bool,
) -> tuple[int, bool]:
    """Return the frequent items of one word, and whether any is ahead of every occurrence.

    If it `advances`, this first moves each occurrence of the parent past the next `item`.
    """
    database, min_support = parent.database, search.problem.min_support
    if support <= _MAX_LANE:
        lanes = _add_masks(search, database, item, occurrences, support, own, word, advances)
        return to_bits(lanes >= min_support), to_bits(lanes == support) != 0
    totals, lane_counts = search.totals, search.lane_counts
    clear(totals, 64)
    for first in range(0, support, _MAX_LANE):
        count = min(_MAX_LANE, support - first)
        lanes = _add_masks(
            search, database, item, occurrences + first, count, own + first, word, advances
        )
        store(lane_counts, 0, lanes)
        for lane in range(64):
            totals[lane] += lane_counts[lane]
    frequent = equal = 0
    for lane in range(0, 64, LANES32):
        frequent |= to_bits(load(totals, lane) >= min_support) << lane
        equal |= to_bits(load(totals, lane) == support)
    return frequent, equal != 0
