"""The steps of a branch in a sparse `LargeNode`, in which each row is a list of items.

A branch reads only its own rows, so its cost does not depend on the size of the node.
"""

from fimine.bicliques.mbe.state import IN_FRESH_ROW, MAX_MASK_ROWS, NOT_FRESH, LargeNode, Search
from fimine.cliques.common.adjacency import holds
from fimine.native.arena import alloc32, alloc64
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, clear

_LOOK_UP_COST = 16  # a binary search takes about as long as tallying this many items


@kernel
def fill_occurrences(search: Search, node: LargeNode) -> None:
    """Make each candidate's list of rows from the rows' lists of items."""
    items, row_starts, n_excluded = node.items, node.row_starts, node.n_excluded
    node.words = 0
    node.counts = counts = alloc32(search.arena, node.n_items)
    node.occurrence_starts = starts = alloc64(search.arena, node.n_items)
    clear(counts, node.n_items)
    for at in range(row_starts[node.n_rows]):
        counts[items[at]] += 1
    # Each list is filled from its end. The excluded items get none, and write to one spare slot.
    clear(starts, n_excluded)
    total = 0
    for item in range(n_excluded, node.n_items):
        starts[item] = total = total + counts[item]
    node.occurrences = occurrences = alloc32(search.arena, total + 1) + 1
    for row in range(node.n_rows - 1, -1, -1):
        for at in range(row_starts[row], row_starts[row + 1]):
            item = items[at]
            position = starts[item] - 1
            occurrences[position], starts[item] = row, position + (item < n_excluded)


@inlined
def rows_of(node: LargeNode, item: int) -> Int32s:
    """The rows that hold a candidate, in ascending order."""
    return node.occurrences + node.occurrence_starts[item]


@inlined
def _length_of(node: LargeNode, row: int) -> int:
    return node.row_starts[row + 1] - node.row_starts[row]


@inlined
def _tally_row(search: Search, node: LargeNode, row: int, amount: int, n_touched: int) -> int:
    """Add `amount` to the tally of each item in a row. Return the new number of touched items."""
    tallies, touched, items = search.tallies, search.touched, node.items
    for at in range(node.row_starts[row], node.row_starts[row + 1]):
        touched[n_touched] = item = items[at]
        tally = tallies[item]
        tallies[item] = tally + amount
        n_touched += tally == 0
    search.n_elements += _length_of(node, row)
    return n_touched


@inlined
def tally_masks(search: Search, node: LargeNode, rows: Int32s, n_rows: int, fresh: int) -> int:
    """Make each item's tally its mask of these rows, and return the number of touched items.

    A row that is far longer than all the others together is not read, since that would take
    quadratic time over all its items' branches. The other rows' items are looked up instead.
    """
    total = longest = n_touched = 0
    for bit in range(n_rows):
        total += _length_of(node, rows[bit])
        longest = max(longest, _length_of(node, rows[bit]) * MAX_MASK_ROWS + bit)
    length, skipped = longest // MAX_MASK_ROWS, longest % MAX_MASK_ROWS
    # Only candidates can be looked up, and a fresh row needs even the items that it alone holds.
    if length <= _LOOK_UP_COST * (total - length) or node.n_excluded or fresh >> skipped & 1:
        skipped = -1
    for bit in range(n_rows):
        if bit != skipped:
            n_touched = _tally_row(search, node, rows[bit], 1 << bit, n_touched)
    for index in range(n_touched if skipped >= 0 else 0):
        item = search.touched[index]
        is_held = holds(rows_of(node, item), node.counts[item], rows[skipped])
        search.tallies[item] |= is_held << skipped
    return n_touched


@inlined
def tally_counts(search: Search, node: LargeNode, branch: int, rows: Int32s, n_rows: int) -> int:
    """Count each item in these rows, and return the number of touched items."""
    n_touched = 0
    for index in range(n_rows):
        amount = 1 + IN_FRESH_ROW * (node.first_items[rows[index]] == branch)
        n_touched = _tally_row(search, node, rows[index], amount, n_touched)
    return n_touched


@inlined
def copy_rows(
    search: Search, node: LargeNode, branch: int, rows: Int32s, n_rows: int, child: LargeNode
) -> None:
    """Give `child` those of these rows that hold enough of its candidates for a result."""
    new_numbers, items, n_excluded = search.new_numbers, node.items, child.n_excluded
    child.items = kept_items = alloc32(search.arena, search.n_elements)
    child.row_starts = alloc64(search.arena, n_rows + 1)
    child.row_starts[0] = n_kept = start = 0
    for index in range(n_rows):
        row, end, n_candidates = rows[index], start, 0
        for at in range(node.row_starts[row], node.row_starts[row + 1]):
            kept_items[end] = item = new_numbers[items[at]]
            end += item >= 0
            n_candidates += item >= n_excluded
        if n_candidates >= max(search.min_items - child.n_chosen, 1):
            is_fresh = node.first_items[row] == branch
            child.first_items[n_kept] = _smallest(kept_items, start, end) if is_fresh else NOT_FRESH
            child.row_ids[n_kept] = node.row_ids[row]
            n_kept += 1
            child.row_starts[n_kept] = start = end
    child.n_rows = n_kept


@inlined
def _smallest(items: Int32s, start: int, end: int) -> int:
    smallest = items[start]
    for at in range(start + 1, end):
        smallest = min(smallest, items[at])
    return smallest
