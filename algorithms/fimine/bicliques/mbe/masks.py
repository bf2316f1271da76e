"""Searching a node of up to 64 rows, in which each item is the mask of the rows that hold it.

A child's masks are its parent's, ANDed with the mask of the branch, a vector at a time. A candidate
is dropped as soon as an excluded item holds all its rows, so no branch fails to be maximal.
"""

from fimine.bicliques.mbe.state import MAX_MASK_ROWS, MaskNode, Search, report
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.bits import lowest_bit, popcount
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import clear
from fimine.native.structs import struct_at
from fimine.native.vectors import LANES64, append, load, splat64, store, to_bits, where
from fimine.runtime.records import count_work

_NODE_WORDS = MaskNode.n_words


@inlined
def allocate_masks(search: Search, node: MaskNode, n_candidates: int, n_items: int) -> None:
    """Give `node` room for so many candidates, and for so many items in all."""
    stride = n_candidates + LANES64
    node.candidates = alloc64(search.arena, 2 * stride + n_items + LANES64)
    node.item_ids, node.excluded = node.candidates + stride, node.candidates + 2 * stride


@inlined
def report_mask(search: Search, n_chosen: int, rows: int) -> None:
    if not search.out.only_counts:
        rest, result_rows, row_ids = rows, search.result_rows, search.row_ids
        for index in range(popcount(rows)):
            result_rows[index], rest = row_ids[lowest_bit(rest)], rest & (rest - 1)
    report(search, n_chosen, popcount(rows))


@inlined
def _select_candidates(search: Search, node: MaskNode, child: MaskNode, branch: int) -> None:
    """Choose the later candidates that hold all the branch's rows, and give `child` the others.

    A candidate that has no row outside the branch needs no branch of its own in `node`.
    """
    candidates, item_ids, chosen = node.candidates, node.item_ids, search.chosen
    selected, selected_ids, only_counts = child.candidates, child.item_ids, search.out.only_counts
    rows, fresh, n_selected, n_chosen = candidates[branch], node.fresh, 0, node.n_chosen + 1
    chosen[node.n_chosen] = item_ids[branch]
    for at in range(branch + 1, node.n_candidates, LANES64):
        masks = load(candidates, at)
        common = masks & rows
        store(candidates, at, where(common != masks, masks, 0))
        is_full = common == rows
        is_kept = ((common & (common - 1 | fresh)) != 0) & ~is_full
        if not only_counts:
            append(chosen, n_chosen, load(item_ids, at), is_full)
            append(selected_ids, n_selected, load(item_ids, at), is_kept)
        n_chosen += popcount(to_bits(is_full))
        n_selected = append(selected, n_selected, common, is_kept)
    child.n_chosen, child.n_candidates, child.fresh = n_chosen, n_selected, fresh & rows


@inlined
def _select_excluded(node: MaskNode, child: MaskNode, rows: int) -> None:
    """Give `child` the excluded items that are in at least two of its rows."""
    excluded, selected, count = node.excluded, child.excluded, 0
    for at in range(0, node.n_excluded, LANES64):
        common = load(excluded, at) & rows
        count = append(selected, count, common, (common & (common - 1)) != 0)
    child.n_excluded = count


@kernel
def _drop_short_rows(search: Search, node: MaskNode) -> None:
    """Remove from the candidates each row that holds too few of them for a result."""
    candidates, mark = node.candidates, search.arena.top
    counts, long_rows = alloc32(search.arena, MAX_MASK_ROWS), 0
    clear(counts, MAX_MASK_ROWS)
    for index in range(node.n_candidates):
        rest = candidates[index]
        while rest:
            row, rest = lowest_bit(rest), rest & (rest - 1)
            counts[row] += 1
            long_rows |= (node.n_chosen + counts[row] >= search.min_items) << row
    for index in range(node.n_candidates):
        candidates[index] &= long_rows
    release(search.arena, mark)


@inlined
def prune_candidates(search: Search, node: MaskNode) -> bool:
    """Drop the candidates that can be in no result, and return whether the node has branches."""
    candidates, item_ids, excluded = node.candidates, node.item_ids, node.excluded
    n_excluded, fresh, min_rows, n_kept = node.n_excluded, node.fresh, search.min_rows, 0
    store(excluded, n_excluded, splat64(0))
    if node.n_chosen + 1 < search.min_items:
        _drop_short_rows(search, node)
    for index in range(node.n_candidates):
        rows = candidates[index]
        is_covered = (load(excluded, 0) & rows) == rows
        for at in range(LANES64, n_excluded, LANES64):
            is_covered |= (load(excluded, at) & rows) == rows
        candidates[n_kept], item_ids[n_kept] = rows, item_ids[index]
        is_large = (popcount(rows) >= min_rows) & (rows & (rows - 1 | fresh) != 0)
        n_kept += is_large & (to_bits(is_covered) == 0)
    store(candidates, n_kept, splat64(0))
    node.n_candidates = n_kept
    return n_kept > 0 and node.n_chosen + n_kept >= search.min_items


@kernel
def search_masks(search: Search, node: MaskNode, depth: int) -> None:
    """Report the bicliques below `node`, whose candidates have been pruned."""
    mark = search.arena.top
    child = struct_at(alloc64(search.arena, _NODE_WORDS), node)
    allocate_masks(search, child, node.n_candidates, node.n_candidates + node.n_excluded)
    for branch in range(node.n_candidates):
        rows = node.candidates[branch]
        if rows == 0:
            continue
        count_work(search.out, depth + 1, 1, node.n_candidates - branch + node.n_excluded)
        _select_candidates(search, node, child, branch)
        report_mask(search, child.n_chosen, rows)
        if child.n_candidates:
            _select_excluded(node, child, rows)
            if prune_candidates(search, child):
                search_masks(search, child, depth + 1)
        store(node.excluded, node.n_excluded + 1, splat64(0))
        node.excluded[node.n_excluded] = rows
        node.n_excluded += 1
        node.fresh &= ~rows
    release(search.arena, mark)
