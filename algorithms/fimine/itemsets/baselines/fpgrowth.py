"""FP-growth, which stores the database as a prefix tree with the frequent items near the root.

The paths above the nodes of an item e are the *pattern base* of P ∪ e. Restricted to the items that
are frequent in the pattern base, they form the *conditional tree*, which is mined in the same way.
The search does not branch on an item that is on all those paths. That rule also handles a tree that
is a single path.

Closed and maximal itemsets are stored as they are found, as in FPclose and FPmax. Each conditional
tree is paired with a second prefix tree, which has the stored itemsets that hold P, restricted to
the same items. A branch is pruned if one of those has the branch's support (for closed itemsets),
or holds every item that the branch could add (for maximal ones). So memory grows with the number of
results.

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> sorted((sorted(items), n) for items, n in find_itemsets(rows, 3, "maximal", "fpgrowth"))
[([1, 7, 9], 3), ([2, 7, 9], 3)]
"""

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.common.occurrences import ItemCounts, reset_counts
from fimine.itemsets.baselines.common.prefix_tree import (
    BLOCKS_PER_TREE,
    COUNT,
    DEPTH,
    ITEM,
    LINK,
    PARENT,
    ROOT,
    SCRATCH,
    VISITED_BY,
    Tree,
    fields_of,
    find_or_add_child,
    new_tree,
    reserve_nodes,
    tree_of_rows,
)
from fimine.itemsets.baselines.common.problem import Problem, add_item, add_perfect_item
from fimine.itemsets.baselines.common.sorting import sort
from fimine.itemsets.task_numbers import ALL, CLOSED, MAXIMAL
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.heap import Heap
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct, struct_at
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit


class Branch(Struct):
    """An itemset P on the current path of the search, with its two trees."""

    parent: "Branch"
    depth: int
    length: int  # the length of P
    items: Int32s  # the items that may be added, rarest first
    n_items: int
    tree: Tree  # a count is the number of rows through the node
    stored: Tree  # a count is the highest support of the stored itemsets through the node


_BRANCH_WORDS = Branch.n_words


def search(data: Transactions, min_support: int, task: str, pool: WorkerPool) -> None:
    problem = Problem(data, min_support, task, pool)
    heap = Heap(2 * BLOCKS_PER_TREE * (data.longest + 1))
    _start(problem, ItemCounts(problem.n_items), Branch(tree=Tree(heap=heap)))


@entry("fpgrowth")
def _start(problem: Problem, counts: ItemCounts, root: Branch) -> None:
    root.length, root.items, root.n_items = problem.n_common, problem.every_item, problem.n_items
    root.tree = tree_of_rows(problem, root.tree, -1)
    root.stored = new_tree(problem, root.tree, 1, root.items, root.n_items)
    for item in range(problem.n_items):
        root.tree.supports[item] = problem.frequencies[item]
    count_work(problem.out, 0, 1, 0)
    _grow(problem, counts, root)


@kernel
def _grow(problem: Problem, counts: ItemCounts, branch: Branch) -> None:
    """Report the itemsets below P."""
    arena, tree, stored, task = problem.arena, branch.tree, branch.stored, problem.task
    for position in range(branch.n_items):
        item = branch.items[position]
        support = tree.supports[item]
        if task == CLOSED and stored.supports[item] == support:
            continue
        if task == MAXIMAL and _is_on_path(stored, item, branch.n_items - position):
            break

        mark = arena.top
        below: Branch = struct_at(alloc64(arena, _BRANCH_WORDS), branch)
        below.parent, below.depth = branch, branch.depth + 1
        below.length = add_item(problem, branch.length, item)
        _build_conditional_trees(problem, counts, below, item, support)
        if task == ALL:
            emit(problem.out, below.length, support)
        elif task == CLOSED or (below.n_items == 0 and stored.heads[item] == ROOT):
            emit(problem.out, below.length, support)
            _store(problem, below, support)
        if below.n_items and below.depth < problem.max_depth:
            _grow(problem, counts, below)
        release(arena, mark)


@inlined
def _is_on_path(stored: Tree, item: int, n_items: int) -> bool:
    """Whether a stored itemset holds `item` and all items above it, which are `n_items` in all."""
    node = stored.heads[item]
    while node and fields_of(stored, node)[DEPTH] < n_items:
        node = fields_of(stored, node)[LINK]
    return node != ROOT


@inlined
def _build_conditional_trees(
    problem: Problem, counts: ItemCounts, below: Branch, item: int, support: int
) -> None:
    """Give the branch of P ∪ item its closure, its items and its two trees."""
    tree, stored, supports = below.parent.tree, below.parent.stored, counts.supports
    base = alloc32(problem.arena, tree.size)
    n_nodes = _pattern_base(tree, item, base, False)
    n_touched = 0
    for index in range(n_nodes):
        fields = fields_of(tree, base[index])
        counts.items[n_touched] = fields[ITEM]
        n_touched += supports[fields[ITEM]] == 0
        supports[fields[ITEM]] += fields[SCRATCH]

    below.items, n_items = alloc32(problem.arena, n_touched), 0
    for index in range(n_touched):
        other = counts.items[index]
        if problem.min_support <= supports[other] < support:
            below.items[n_items] = counts.items[n_items] = other
            n_items += 1
            continue
        if supports[other] == support:
            below.length = add_perfect_item(problem, below.length, other)
        supports[other] = 0
    below.n_items = counts.n_items = n_items

    if n_items:
        sort(below.items, n_items)
        below.tree = new_tree(problem, tree, 2 * below.depth, below.items, n_items)
        _copy_paths(tree, base, n_nodes, supports, below.tree, False)
        for index in range(n_items):
            below.tree.supports[below.items[index]] = supports[below.items[index]]
        if problem.task != ALL:
            below.stored = new_tree(problem, tree, 2 * below.depth + 1, below.items, n_items)
            base = alloc32(problem.arena, stored.size)
            n_stored = _pattern_base(stored, item, base, True)
            _copy_paths(stored, base, n_stored, supports, below.stored, True)
            n_nodes += n_stored
        reset_counts(counts)
    count_work(problem.out, below.depth, 1, n_nodes)


@inlined
def _combine(count: int, other: int, by_max: bool) -> int:
    return max(count, other) if by_max else count + other


@inlined
def _pattern_base(tree: Tree, item: int, base: Int32s, by_max: bool) -> int:
    """List the ancestors of the nodes of `item` in `base`, and return their number.

    Each is listed once, and parents come before their children. Its SCRATCH becomes the sum of the
    counts of `item` below it or, with `by_max`, their maximum.
    """
    n_nodes, node = 0, tree.heads[item]
    fields_of(tree, ROOT)[VISITED_BY], fields_of(tree, ROOT)[SCRATCH] = item, 0
    while node:
        fields = fields_of(tree, node)
        above, first = fields[PARENT], n_nodes
        while fields_of(tree, above)[VISITED_BY] != item:
            fields_of(tree, above)[VISITED_BY], fields_of(tree, above)[SCRATCH] = item, 0
            base[n_nodes], above = above, fields_of(tree, above)[PARENT]
            n_nodes += 1
        last = n_nodes - 1
        while first < last:
            base[first], base[last] = base[last], base[first]
            first, last = first + 1, last - 1
        parent = fields_of(tree, fields[PARENT])
        parent[SCRATCH] = _combine(parent[SCRATCH], fields[COUNT], by_max)
        node = fields[LINK]
    for index in range(n_nodes - 1, -1, -1):
        fields = fields_of(tree, base[index])
        parent = fields_of(tree, fields[PARENT])
        parent[SCRATCH] = _combine(parent[SCRATCH], fields[SCRATCH], by_max)
    return n_nodes


@inlined
def _copy_paths(
    tree: Tree, base: Int32s, n_nodes: int, wanted: Int32s, target: Tree, by_max: bool
) -> None:
    """Insert the paths of a pattern base into `target`, with only the wanted items.

    Each node's SCRATCH becomes the node of `target` that corresponds to it.
    """
    reserve_nodes(target, n_nodes)
    fields_of(tree, ROOT)[SCRATCH] = ROOT
    for index in range(n_nodes):
        fields = fields_of(tree, base[index])
        item, node = fields[ITEM], fields_of(tree, fields[PARENT])[SCRATCH]
        if wanted[item]:
            node = find_or_add_child(target, node, item)
            fields_of(target, node)[COUNT] = _combine(
                fields_of(target, node)[COUNT], fields[SCRATCH], by_max
            )
            if by_max:
                target.supports[item] = max(target.supports[item], fields[SCRATCH])
        fields[SCRATCH] = node


@kernel
def _store(problem: Problem, found: Branch, support: int) -> None:
    """Insert an itemset into the stored trees of its ancestors, for later branches to check."""
    path, n_items = alloc32(problem.arena, found.length), 0
    branch, position, n_elements = found, found.length - 1, 0
    while branch.depth:
        branch = branch.parent
        while position > branch.length:  # leave out the item that this branch has finished
            path[n_items] = problem.itemset[position]
            n_items, position = n_items + 1, position - 1
        sort(path, n_items)
        stored, node = branch.stored, ROOT
        reserve_nodes(stored, n_items)
        for index in range(n_items - 1, -1, -1):
            node = find_or_add_child(stored, node, path[index])
            fields_of(stored, node)[COUNT] = max(fields_of(stored, node)[COUNT], support)
            stored.supports[path[index]] = max(stored.supports[path[index]], support)
        n_elements += n_items
    count_work(problem.out, found.depth, 0, n_elements)
