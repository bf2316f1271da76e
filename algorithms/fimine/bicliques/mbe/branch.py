"""Taking a branch of a `LargeNode`.

The items in the branch's rows are tallied first. If there are few rows, each tally is a mask of
them, and the child is a `MaskNode`. Otherwise a tally is a count, and the child is a `LargeNode`.
"""

from fimine.bicliques.mbe import columns, lists
from fimine.bicliques.mbe.masks import allocate_masks, prune_candidates, report_mask, search_masks
from fimine.bicliques.mbe.state import IN_FRESH_ROW, MAX_MASK_ROWS, LargeNode, Search, report
from fimine.native.arena import alloc32, alloc64, alloc_bytes, release
from fimine.native.bits import choose, low_bits
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, clear
from fimine.native.structs import struct_at
from fimine.runtime.records import count_work

_NODE_WORDS = LargeNode.n_words
_BITS_PER_ELEMENT = 12  # a node has columns if they take at most so many bits for each element


@inlined
def _choose_item(search: Search, node: LargeNode, item: int, n_rows: int, n_chosen: int) -> None:
    """Choose a candidate that is in all `n_rows` rows of a branch."""
    search.chosen[n_chosen] = node.item_ids[item]
    if node.counts[item] == n_rows:
        node.needs_no_branch[item] = True


@inlined
def _count_branch(search: Search, node: LargeNode, depth: int) -> None:
    count_work(search.out, depth, 1, search.n_elements + node.n_items * node.words)


@inlined
def _collect_masks(search: Search, node: LargeNode, branch: int, n_touched: int) -> bool:
    """Move the tallies to `search.mask_node`, and return whether its biclique is maximal.

    Its `item_ids` are left as the numbers of the items in `node`.
    """
    child, tallies, touched = search.mask_node, search.tallies, search.touched
    allocate_masks(search, child, n_touched, n_touched)
    candidates, item_ids, excluded = child.candidates, child.item_ids, child.excluded
    n_rows, fresh, n_kept = node.counts[branch], child.fresh, 0
    for index in range(n_touched):
        item_ids[n_kept] = item = touched[index]
        candidates[n_kept] = mask = tallies[item]
        tallies[item] = 0
        n_kept += mask & (mask - 1 | fresh) != 0
    all_rows, n_chosen, n_candidates, n_excluded = low_bits(n_rows), node.n_chosen, 0, 0
    for index in range(n_kept):
        item, mask = item_ids[index], candidates[index]
        if mask != all_rows:
            candidates[n_candidates] = excluded[n_excluded] = mask
            item_ids[n_candidates] = item
            n_candidates += item > branch
            n_excluded += item < branch
        elif item < branch:
            return False
        else:
            _choose_item(search, node, item, n_rows, n_chosen)
            n_chosen += 1
    child.n_chosen, child.n_candidates, child.n_excluded = n_chosen, n_candidates, n_excluded
    return n_kept > 0  # no item is kept in a single row that is not fresh


@kernel
def _search_few_rows(
    search: Search, node: LargeNode, branch: int, rows: Int32s, depth: int
) -> None:
    """Report the bicliques in a branch of up to `MAX_MASK_ROWS` rows."""
    child, n_rows, fresh = search.mask_node, node.counts[branch], 0
    for bit in range(n_rows):
        search.row_ids[bit] = node.row_ids[rows[bit]]
        fresh |= (node.first_items[rows[bit]] == branch) << bit
    child.fresh, search.n_elements = fresh, 0
    if node.words:
        n_touched = columns.tally_masks(search, node, branch)
    else:
        n_touched = lists.tally_masks(search, node, rows, n_rows, fresh)
    _count_branch(search, node, depth)
    if _collect_masks(search, node, branch, n_touched):
        report_mask(search, child.n_chosen, low_bits(n_rows))
        if prune_candidates(search, child):
            for index in range(child.n_candidates):
                child.item_ids[index] = node.item_ids[child.item_ids[index]]
            search_masks(search, child, depth)


@inlined
def _number_items(
    search: Search, node: LargeNode, branch: int, n_rows: int, n_touched: int, child: LargeNode
) -> bool:
    """Choose the items that are in all the branch's rows, and number those that `child` keeps.

    The excluded items come first, and then the candidates from the rarest on. Return False if an
    excluded item is in all the rows.
    """
    tallies, touched, new_numbers = search.tallies, search.touched, search.new_numbers
    # This is a counting sort. A candidate's key is its count, and an excluded item's is 0.
    next_numbers, is_maximal, n_kept = alloc32(search.arena, n_rows + 1), True, 0
    clear(next_numbers, n_rows + 1)
    child.n_chosen = node.n_chosen
    for index in range(n_touched):
        item = touched[index]
        tally, tallies[item], new_numbers[item] = tallies[item], 0, -1
        count = tally % IN_FRESH_ROW
        if count == n_rows and item < branch:
            is_maximal = False
        elif count == n_rows:
            _choose_item(search, node, item, n_rows, child.n_chosen)
            child.n_chosen += 1
        elif tally > 1 and count >= search.min_rows:
            new_numbers[item] = key = choose(item < branch, 0, count)
            next_numbers[key + 1] += 1
            touched[n_kept], n_kept = item, n_kept + 1
    child.n_items, child.n_excluded = n_kept, next_numbers[1]
    for key in range(n_rows):
        next_numbers[key + 1] += next_numbers[key]
    child.item_ids = alloc32(search.arena, n_kept)
    for index in range(n_kept):
        item = touched[index]
        key = new_numbers[item]
        new_numbers[item] = number = next_numbers[key]
        next_numbers[key] += 1
        child.item_ids[number] = node.item_ids[item]
    return is_maximal


@kernel
def make_child(
    search: Search,
    node: LargeNode,
    branch: int,
    rows: Int32s,
    n_rows: int,
    child: LargeNode,
    depth: int,
) -> bool:
    """Report the biclique of a branch with these rows. Fill `child` if there may be more below."""
    arena, search.n_elements = search.arena, 0
    if node.words:
        n_touched = columns.tally_counts(search, node, branch)
    else:
        n_touched = lists.tally_counts(search, node, branch, rows, n_rows)
    _count_branch(search, node, depth)
    if not _number_items(search, node, branch, n_rows, n_touched, child):
        return False
    if child.n_chosen and not search.out.only_counts:
        for index in range(n_rows):
            search.result_rows[index] = node.row_ids[rows[index]]
    report(search, child.n_chosen, n_rows)
    if child.n_items - child.n_excluded < max(search.min_items - child.n_chosen, 1):
        return False
    child.row_ids, child.first_items = alloc32(arena, n_rows), alloc32(arena, n_rows)
    child.needs_no_branch = alloc_bytes(arena, child.n_items)
    clear(child.needs_no_branch, child.n_items)
    if node.words:
        columns.copy_rows(search, node, branch, child)
        return True
    lists.copy_rows(search, node, branch, rows, n_rows, child)
    if child.n_rows * child.n_items < _BITS_PER_ELEMENT * child.row_starts[child.n_rows]:
        columns.fill_columns(search, child)
    else:
        lists.fill_occurrences(search, child)
    return True


@kernel
def search_branch(search: Search, node: LargeNode, branch: int, depth: int) -> None:
    """Report the bicliques in the branch on the candidate `branch`."""
    n_rows, mark = node.counts[branch], search.arena.top
    if n_rows < search.min_rows or node.needs_no_branch[branch]:
        return
    rows = columns.list_rows(search, node, branch) if node.words else lists.rows_of(node, branch)
    if n_rows <= MAX_MASK_ROWS:
        _search_few_rows(search, node, branch, rows, depth)
    else:
        child = struct_at(alloc64(search.arena, _NODE_WORDS), node)
        if make_child(search, node, branch, rows, n_rows, child, depth):
            for item in range(child.n_excluded, child.n_items):
                search_branch(search, child, item, depth + 1)
    release(search.arena, mark)
