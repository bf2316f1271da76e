"""A conditional database of few items, as a table with a bucket for each subset of them.

A subset is a mask with one bit for each rank. Once each bucket has been added to those of its
subsets, the table has the support of every itemset, and nothing is left to search.
"""

from fimine.itemsets.baselines.afopt.forest import (
    DEPTH,
    DROPPED,
    ENDING,
    RANK,
    VISIT_WORDS,
    support_in,
)
from fimine.native.arena import Arena, alloc32, alloc64
from fimine.native.bits import choose
from fimine.native.jit import kernel
from fimine.native.pointers import Int32s, Int64s, clear

MAX_BUCKET_ITEMS = 10


@kernel
def count_subsets(
    arena: Arena, visits: Int64s, n_visits: int, new_ranks: Int32s, n_ranks: int
) -> Int64s:
    """For each non-empty subset of the new ranks, the tally of the visited paths that hold it."""
    buckets, masks = alloc64(arena, 1 << n_ranks), alloc32(arena, n_visits + 1)
    clear(buckets, 1 << n_ranks)
    masks[0] = 0  # the subset on the current path, at each depth
    for index in range(n_visits):
        visit = visits + VISIT_WORDS * index
        rank = new_ranks[visit[RANK]]
        mask = masks[visit[DEPTH] - 1] | choose(rank == DROPPED, 0, 1 << (rank & 63))
        masks[visit[DEPTH]] = mask
        buckets[mask] += visit[ENDING]
    for rank in range(n_ranks):
        bit = 1 << rank
        for start in range(0, 1 << n_ranks, 2 * bit):
            for mask in range(start, start + bit):
                buckets[mask] += buckets[mask + bit]
    return buckets


@kernel
def has_superset(buckets: Int64s, mask: int, n_ranks: int, min_support: int) -> bool:
    """Whether one more rank can be added to a subset, and leave it with this support or more."""
    missing = ~mask & ((1 << n_ranks) - 1)
    while missing:
        if support_in(buckets[mask | (missing & -missing)]) >= min_support:
            return True
        missing &= missing - 1
    return False
