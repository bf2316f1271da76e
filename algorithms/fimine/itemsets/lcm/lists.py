"""The form for many rows of a sparse database: each row is a list of items, with a weight.

Occurrence deliver lists the rows of each candidate. A branch counts the items in those rows, and
copies the frequent ones into its child's database, in the form that suits the child.
"""

from fimine.itemsets.lcm.batches import gather, gather_again
from fimine.itemsets.lcm.copying import allocate_database, clear_codes, copy_batch, set_codes
from fimine.itemsets.lcm.counting import count_supports
from fimine.itemsets.lcm.extend import extend, report
from fimine.itemsets.lcm.few_rows import branch_few_rows
from fimine.itemsets.lcm.reduce import merge_lists
from fimine.itemsets.lcm.row_layout import LENGTH, WEIGHT, alloc_offsets, load_items, row_at
from fimine.itemsets.lcm.rows import open_rows
from fimine.itemsets.lcm.state import (
    LISTS,
    ROWS,
    Batch,
    Node,
    Search,
    count_relevant_items,
    is_lookahead,
    open_branches,
)
from fimine.itemsets.lcm.twins import drop_twin_branches
from fimine.itemsets.task_numbers import ALL, CLOSED, MAXIMAL
from fimine.native.arena import alloc32, alloc64
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import address_of, copy, prefetch
from fimine.native.vectors import LANES32, append, lanes32, load, to_bits
from fimine.runtime.records import count_work

_SHORT_ROW_LENGTH = 2  # rows count as short if they have at most this many elements on average
_DENSE_KEYS = 8  # rows count as dense if they hold at least one in this many items


@kernel
def branch_lists(search: Search, node: Node, branch: int) -> Node:
    """Take a branch. Return its child, or `node` if it has none."""
    first, support = node.occurrence_starts[branch], node.supports[branch]
    rows, n_rows = node.occurrences + first, node.occurrence_ends[branch] - first
    if is_lookahead(node, branch):
        rows, n_rows, support = node.lookahead_rows, node.n_lookahead_rows, node.lookahead_support
    elif n_rows == 0:  # see `drop_twin_branches`
        return node
    search.n_relevant = count_relevant_items(search, node, branch)
    if search.bitmaps and support <= 64:
        return branch_few_rows(search, node, branch, rows, n_rows, support)
    n_elements = count_supports(search, node, rows, n_rows)
    child = extend(search, node, branch, support)
    if address_of(child) != address_of(node):
        allocate_database(search, child, n_rows, n_elements)
        set_codes(search, child)
        done = n_copied = 0
        while done < n_rows:
            first = done
            done = gather_again(search.batch, node, rows, first, n_rows, search.n_relevant)
            n_copied = copy_batch(search, child, first, n_copied)
        clear_codes(search, child)
        open_filled(search, child)
    return child


@kernel
def open_filled(search: Search, node: Node) -> None:
    """Prepare the branches of a node whose rows have been copied, and report its itemset."""
    if node.form == ROWS:
        open_rows(search, node)
        return
    open_branches(node)
    if search.task != MAXIMAL:
        report(search, node.depth, node.length, node.support)
    n_keys, n_elements = node.n_items, node.weighted_size
    if search.task == CLOSED:
        n_keys, n_elements = node.n_candidates, 0
        for item in range(n_keys):
            n_elements += node.supports[item]
    # Rows are seldom equal unless they are short or dense.
    is_short = n_elements <= _SHORT_ROW_LENGTH * node.support
    if search.reduce and (is_short or n_keys * node.support <= _DENSE_KEYS * n_elements):
        merge_lists(search, node, n_keys)
    if search.task == MAXIMAL and search.prune:
        _look_ahead(search, node)


@kernel
def deliver(search: Search, node: Node) -> None:
    """Occurrence deliver: list the rows of each of the node's branches, in a single pass.

    It is put off until the first branch is taken, so that threads which share a new node also share
    this work.
    """
    n_candidates, batch = node.n_candidates, search.batch
    occurrence_starts = alloc64(search.arena, n_candidates)
    occurrence_ends = alloc64(search.arena, n_candidates)
    capacity = 0
    for item in range(node.branch, -1, -node.step):  # in the order of use, to suit prefetching
        occurrence_starts[item] = occurrence_ends[item] = capacity
        capacity += min(node.supports[item], node.n_rows)
    occurrences, done = alloc_offsets(search.arena, capacity), 0
    while done < node.n_rows:
        first, done = done, gather(batch, node, node.rows, done, node.n_rows, n_candidates)
        count_work(search.out, node.depth, 0, batch.n_elements)
        if node.step > 1:
            _keep_own_branches(batch, node)
        elements, element_rows, rows = batch.elements, batch.element_rows, node.rows + first
        for at in range(batch.n_elements):
            item = elements[at]
            last = occurrence_ends[item]
            prefetch(occurrences + (last + LANES32))
            occurrence_ends[item], occurrences[last] = last + 1, rows[element_rows[at]]
    node.form = LISTS
    node.occurrences = occurrences
    node.occurrence_starts = occurrence_starts
    node.occurrence_ends = occurrence_ends
    if search.task != ALL:
        drop_twin_branches(search, node)


@inlined
def _keep_own_branches(batch: Batch, node: Node) -> None:
    """Drop the elements of other threads' branches. A node's step is always a power of two."""
    elements, element_rows, count = batch.elements, batch.element_rows, 0
    for at in range(0, batch.n_elements, 16):
        items = load(elements, at)
        own = (((items - node.branch) & (node.step - 1)) == 0) & (lanes32() < batch.n_elements - at)
        append(element_rows, count, load(element_rows, at), own)
        count = append(elements, count, items, own)
    batch.n_elements = count


@inlined
def _look_ahead(search: Search, node: Node) -> None:
    """Make a lookahead branch (see `Node`) of as many of the first candidates as possible."""
    n_rows = node.n_rows
    rows, matching = alloc32(search.scratch, n_rows), alloc32(search.scratch, n_rows)
    copy(rows, node.rows, n_rows)
    for item in range(node.n_candidates):
        n_matching = support = 0
        for index in range(n_rows):
            row, found = row_at(node, rows[index]), 0
            for at in range(0, row[LENGTH], 16):
                items = load_items(row, at, node.is_narrow)
                found |= to_bits((items == item) & (lanes32() < row[LENGTH] - at))
            matching[n_matching] = rows[index]
            n_matching += found != 0
            support += row[WEIGHT] * (found != 0)
        count_work(search.out, node.depth, 0, n_rows)
        if support < search.min_support:
            break
        rows, matching, n_rows = matching, rows, n_matching
        node.last, node.lookahead_support = item, support
    node.lookahead_rows, node.n_lookahead_rows = alloc_offsets(search.arena, n_rows), n_rows
    copy(node.lookahead_rows, rows, n_rows)
