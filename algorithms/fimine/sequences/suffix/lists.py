"""Nodes with many items, and all nodes of a problem that is not plain.

Such a node copies its suffixes into one stream, so that the passes that follow have no branch that
depends on the data. One pass counts the extensions, and one delivers the occurrences of them all.
"""

from fimine.itemsets.task_numbers import ALL
from fimine.native.arena import alloc32
from fimine.native.bits import choose
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s
from fimine.runtime.records import count_work, emit
from fimine.sequences.insertions import report
from fimine.sequences.problem import END, extend_pattern, latest_time
from fimine.sequences.suffix.reduce import (
    fits_masks,
    node_with_masks,
    reduce_stream,
    stream_suffixes,
)
from fimine.sequences.suffix.state import DROPPED, Node, Search, new_node


@inlined
def branch_lists(search: Search, node: Node, branch: int) -> Node:
    """Visit one extension. Return its node, or `node` itself if nothing lies below it."""
    database, extension, support = node.database, node.extensions[branch], node.supports[branch]
    joins = extension >= database.n_items
    extend_pattern(
        search.out, node.length, database.ids[extension - joins * database.n_items], joins
    )
    if node.length + 1 == search.problem.max_length and search.problem.task == ALL:
        emit(search.out, node.length + 1, support)
        count_work(search.out, node.length + 1, 1, 0)
        return node
    first = node.firsts[branch]
    return expand(search, node, node.occurrences + first, node.ends[branch] - first, support)


@kernel
def expand(search: Search, parent: Node, occurrences: Int32s, size: int, support: int) -> Node:
    """Report the child of `parent` that has these occurrences, and return as `branch_lists`."""
    database, depth, seen = parent.database, parent.length + 1, search.seen
    if search.problem.is_plain:
        length = stream_suffixes(search, database, occurrences, size)
        n_seen = _count(search, length, False)
    else:
        length = _stream_windows(search, occurrences, size)
        n_seen = _count(search, length, True)
    n_frequent, best = _keep_frequent(search, n_seen)
    child, goes_on = parent, n_frequent > 0
    if depth:
        goes_on = report(search.reporter, depth, support, best, occurrences, database.rows)
    if goes_on:
        child = _make_node(search, parent, length, n_frequent, support)
        length *= 2
    for index in range(n_frequent):
        search.counts[seen[index]] = search.sizes[seen[index]] = 0
    count_work(search.out, depth, 1, length)
    return child


@kernel
def _stream_windows(search: Search, occurrences: Int32s, size: int) -> int:
    """Fill the stream with the items that can join or follow each occurrence; return its length."""
    problem, keys, places = search.problem, search.keys, search.places
    items, times, rows = problem.items, problem.times, problem.rows
    length = reached = 0
    for index in range(size):
        position = occurrences[index]
        time, latest, row = times[position - 1], latest_time(problem, position), rows[position]
        while times[position] == time:
            keys[length], places[length] = items[position] + problem.n_items, position
            position, length = position + 1, length + 1
        reached = max(reached, position)  # The suffixes in one sequence overlap.
        while times[reached] <= latest:
            keys[length], places[length] = items[reached], reached
            reached, length = reached + 1, length + 1
        keys[length] = END
        length += index == size - 1 or rows[occurrences[index + 1]] != row
    return length


@inlined
def _count(search: Search, length: int, counts_sizes: bool) -> int:
    """Count the sequences of each key, list the keys in `seen`, and return how many there are."""
    keys, counts, sizes, stamps = search.keys, search.counts, search.sizes, search.stamps
    seen, n_seen, row = search.seen, 0, 1
    for index in range(length):
        key = keys[index]
        stamp = stamps[key]
        seen[n_seen], stamps[key] = key, row
        n_seen += stamp == 0
        counts[key] += stamp != row
        if counts_sizes:
            sizes[key] += 1
        row += key == END
    return n_seen


@inlined
def _keep_frequent(search: Search, n_seen: int) -> tuple[int, int]:
    """Leave only the frequent keys in `seen`. Return their number, and the highest count."""
    counts, sizes, seen = search.counts, search.sizes, search.seen
    counts[END] = n_frequent = best = 0
    for index in range(n_seen):
        key = seen[n_frequent] = seen[index]
        count = counts[key]
        is_frequent = count >= search.problem.min_support
        counts[key], sizes[key] = count * is_frequent, sizes[key] * is_frequent
        search.stamps[key] = 0
        n_frequent, best = n_frequent + is_frequent, max(best, count)
    return n_frequent, best


@inlined
def _sort_by_count(keys: Int32s, n_keys: int, counts: Int32s) -> None:
    """Put the most frequent first. Deep nodes then need only the first word of each mask."""
    for index in range(1, n_keys):
        key, place = keys[index], index
        while place and counts[keys[place - 1]] < counts[key]:
            keys[place], place = keys[place - 1], place - 1
        keys[place] = key


@kernel
def _make_node(search: Search, parent: Node, length: int, n_frequent: int, support: int) -> Node:
    """Make the node whose stream has been counted."""
    database, frequent = parent.database, search.seen
    if fits_masks(search, n_frequent):
        if n_frequent > 64:
            _sort_by_count(frequent, n_frequent, search.counts)
        database = reduce_stream(search, database, length, frequent, n_frequent)
        return node_with_masks(search, parent, database, support)
    if search.reduces:
        database = reduce_stream(search, database, length, frequent, n_frequent)
        length = database.size
        for position in range(length):
            search.places[position] = position
    node = new_node(search.arena, parent, database, n_frequent)
    node.supports, node.firsts = (
        alloc32(search.arena, n_frequent),
        alloc32(search.arena, n_frequent),
    )
    node.ends = alloc32(search.arena, n_frequent - DROPPED) + -DROPPED
    sizes, total = search.counts if search.problem.is_plain else search.sizes, 1
    for index in range(n_frequent):
        key = frequent[index]
        node.extensions[index] = index if search.reduces else key
        node.supports[index], node.firsts[index], node.ends[index] = (
            search.counts[key],
            total,
            total,
        )
        total += sizes[key] + 1
    node.occurrences = alloc32(search.arena, total)
    _deliver(search, node, length, n_frequent)
    return node


@inlined
def _deliver(search: Search, node: Node, length: int, n_frequent: int) -> None:
    """Append each position of the stream to the occurrences of its extension.

    A position that is not wanted is written too, and then overwritten. For that each list has a
    spare place, and the lists of `END` and `DROPPED` share the place 0.
    """
    keys, places, new_keys, stamps = search.keys, search.places, search.new_keys, search.stamps
    occurrences, ends, keeps_all = node.occurrences, node.ends, not search.problem.is_plain
    for index in range(n_frequent):
        new_keys[node.extensions[index]] = index
    ends[END] = ends[DROPPED] = 0
    row = 1
    for index in range(length):
        key = keys[index]
        branch = new_keys[key]
        end = ends[branch]
        occurrences[end] = places[index] + 1
        ends[branch] = end + ((branch >= 0) & (keeps_all | (stamps[key] != row)))
        stamps[key] = choose(branch >= 0, row, 0)
        row += key == END
    for index in range(n_frequent):
        new_keys[node.extensions[index]], stamps[node.extensions[index]] = DROPPED, 0
