"""Many rows of a sparse database: each row is a list of items, with a weight.

Occurrence deliver gives each candidate its rows. A branch counts the items in those, and copies
the frequent ones into its child's database, in the form that suits that child.
"""

from fimine.itemsets.lcm.batches import all_rows, gather
from fimine.itemsets.lcm.columns import branch_columns
from fimine.itemsets.lcm.copying import BITS_PER_CELL, fill, make_room
from fimine.itemsets.lcm.counting import count_as_columns, count_supports
from fimine.itemsets.lcm.extend import extend, report
from fimine.itemsets.lcm.reduce import merge_lists
from fimine.itemsets.lcm.rows import open_rows
from fimine.itemsets.lcm.state import (
    CLOSED,
    LISTS,
    MAXIMAL,
    ROWS,
    Batch,
    Node,
    Search,
    is_joint,
    items_seen,
    open_branches,
)
from fimine.native.arena import alloc32, alloc64
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import address_of, copy
from fimine.native.vectors import append, lanes32, load, to_bits
from fimine.runtime.records import count_work

_SHORT_ROW = 2  # cells, on average


@kernel
def branch_lists(search: Search, node: Node, branch: int) -> Node:
    """Take a branch. Return its child, or `node` if it has none."""
    first, support = node.firsts[branch], node.supports[branch]
    rows, n_rows = node.occurrences + first, node.lasts[branch] - first
    if is_joint(node, branch):
        rows, n_rows, support = node.joint_rows, node.n_joint_rows, node.joint
    search.seen = items_seen(search, node, branch)
    if search.bitmaps and support <= 64:
        view = count_as_columns(search, node, branch, rows, n_rows)
        child = branch_columns(search, view, view.branch)
        return node if address_of(child) == address_of(view) else child
    n_cells = count_supports(search, node, rows, n_rows)
    child = extend(search, node, branch, support)
    if address_of(child) != address_of(node):
        make_room(search, child, n_rows, n_cells)
        fill(search, node, rows, n_rows, child, 0, 0)
        open_filled(search, child)
    return child


@kernel
def open_filled(search: Search, node: Node) -> None:
    """Make ready a node that `fill` has filled, and report its itemset."""
    if node.form == ROWS:
        open_rows(search, node)
        return
    open_branches(node)
    if search.task != MAXIMAL:
        report(search, node.level, node.length, node.support)
    n_keys, n_cells = node.n_items, node.n_live
    if search.task == CLOSED:
        n_keys, n_cells = node.n_candidates, 0
        for item in range(n_keys):
            n_cells += node.supports[item]
    # Rows are seldom equal unless they are short or dense.
    is_short = n_cells <= _SHORT_ROW * node.support
    if search.reduce and (is_short or n_keys * node.support <= BITS_PER_CELL * n_cells):
        merge_lists(search, node, n_keys)
    if search.task == MAXIMAL and search.prune:
        _bound(search, node)


@kernel
def deliver(search: Search, node: Node) -> None:
    """Occurrence deliver: one pass over the rows lists those of each of the node's branches.

    It waits for the first branch, so that threads which share a new node also share this work.
    """
    n_candidates, batch = node.n_candidates, search.batch
    firsts, lasts = alloc64(search.arena, n_candidates), alloc64(search.arena, n_candidates)
    room = 0
    for item in range(node.branch % node.step, n_candidates, node.step):
        firsts[item] = lasts[item] = room
        room += min(node.supports[item], node.n_rows)
    occurrences, done = alloc32(search.arena, room), 0
    while done < node.n_rows:
        first, done = done, gather(batch, node, all_rows(), done, node.n_rows, n_candidates)
        count_work(search.out, node.level, 0, batch.n_cells)
        if node.step > 1:
            _keep_own(batch, node)
        cells, owners = batch.cells, batch.owners
        for at in range(batch.n_cells):
            item = cells[at]
            last = lasts[item]
            lasts[item], occurrences[last] = last + 1, first + owners[at]
    node.form, node.occurrences, node.firsts, node.lasts = LISTS, occurrences, firsts, lasts


@inlined
def _keep_own(batch: Batch, node: Node) -> None:
    """Drop the cells of other threads' branches. A node's step is a power of two."""
    cells, owners, count = batch.cells, batch.owners, 0
    for at in range(0, batch.n_cells, 16):
        items = load(cells, at)
        own = (((items - node.branch) & (node.step - 1)) == 0) & (lanes32() < batch.n_cells - at)
        append(owners, count, load(owners, at), own)
        count = append(cells, count, items, own)
    batch.n_cells = count


@inlined
def _bound(search: Search, node: Node) -> None:
    """Make one branch of as many of the first candidates as are frequent together.

    No itemset that adds only some of them can be maximal.
    """
    cells, starts, ends, n_rows = node.cells, node.starts, node.ends, node.n_rows
    rows, holders = alloc32(search.scratch, n_rows), alloc32(search.scratch, n_rows)
    for row in range(n_rows):
        rows[row] = row
    for item in range(node.n_candidates):
        n_holders = support = 0
        for index in range(n_rows):
            row, found = rows[index], 0
            for at in range(starts[row], ends[row], 16):
                found |= to_bits((load(cells, at) == item) & (lanes32() < ends[row] - at))
            holders[n_holders] = row
            n_holders += found != 0
            support += node.weights[row] * (found != 0)
        count_work(search.out, node.level, 0, n_rows)
        if support < search.min_support:
            break
        rows, holders, n_rows = holders, rows, n_holders
        node.last, node.joint = item, support
    node.joint_rows, node.n_joint_rows = alloc32(search.arena, n_rows), n_rows
    copy(node.joint_rows, rows, n_rows)
