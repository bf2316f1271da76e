"""FP-growth: the database is a prefix tree, with the frequent items near its root.

The paths above the nodes of an item e are the *pattern base* of P ∪ e. Cut down to the items
that are frequent in it, they make the *conditional tree*, which is mined in the same way. An
item that is on all those paths is not branched on, which also settles a tree of a single path.

Closed and maximal itemsets are stored as they are found, as in FPclose and FPmax. Each
conditional tree has a second prefix tree beside it: the stored itemsets that hold P, cut down to
the same items. A branch is pruned if one of them has the branch's support (closed), or holds
all that the branch could add (maximal). So memory grows with the number of results.

>>> from fimine import find_itemsets
>>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
>>> sorted((sorted(items), n) for items, n in find_itemsets(rows, 3, "maximal", "fpgrowth"))
[([1, 7, 9], 3), ([2, 7, 9], 3)]
"""

from fimine.data.transactions import Transactions
from fimine.itemsets.baselines.common.occurrences import Census, forget
from fimine.itemsets.baselines.common.prefix_tree import (
    BLOCKS_PER_TREE,
    COUNT,
    DEPTH,
    ITEM,
    LINK,
    NOTE,
    PARENT,
    ROOT,
    VISITOR,
    Tree,
    at,
    child,
    make_room,
    new_tree,
    tree_of_rows,
)
from fimine.itemsets.baselines.common.problem import ALL, CLOSED, MAXIMAL, Problem, add, add_implied
from fimine.itemsets.baselines.common.sorting import sort
from fimine.native.arena import alloc32, alloc64, release
from fimine.native.heap import Heap
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct, struct_at
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import count_work, emit


class Branch(Struct):
    """An itemset P on the way down, with its two trees."""

    parent: "Branch"
    depth: int
    length: int  # of P
    items: Int32s  # those that may be added, rarest first
    n_items: int
    tree: Tree  # a count is the number of rows through the node
    stored: Tree  # a count is the highest support of the stored itemsets through the node


_BRANCH_WORDS = Branch.n_words


def search(data: Transactions, min_support: int, task: str, pool: WorkerPool) -> None:
    problem = Problem(data, min_support, task, pool)
    heap = Heap(2 * BLOCKS_PER_TREE * (data.longest + 1))
    _start(problem, Census(problem.n_items), Branch(tree=Tree(heap=heap)))


@entry("fpgrowth")
def _start(problem: Problem, census: Census, root: Branch) -> None:
    root.length, root.items, root.n_items = problem.n_common, problem.every_item, problem.n_items
    root.tree = tree_of_rows(problem, root.tree, -1)
    root.stored = new_tree(problem, root.tree, 1, root.items, root.n_items)
    for item in range(problem.n_items):
        root.tree.supports[item] = problem.frequencies[item]
    count_work(problem.out, 0, 1, 0)
    _grow(problem, census, root)


@kernel
def _grow(problem: Problem, census: Census, branch: Branch) -> None:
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
        below.length = add(problem, branch.length, item)
        _condition(problem, census, below, item, support)
        if task == ALL:
            emit(problem.out, below.length, support)
        elif task == CLOSED or (below.n_items == 0 and stored.heads[item] == ROOT):
            emit(problem.out, below.length, support)
            _store(problem, below, support)
        if below.n_items and below.depth < problem.deepest:
            _grow(problem, census, below)
        release(arena, mark)


@inlined
def _is_on_path(stored: Tree, item: int, n_items: int) -> bool:
    """Whether a stored itemset holds `item` and all the items above it, `n_items` together."""
    node = stored.heads[item]
    while node and at(stored, node)[DEPTH] < n_items:
        node = at(stored, node)[LINK]
    return node != ROOT


@inlined
def _condition(problem: Problem, census: Census, below: Branch, item: int, support: int) -> None:
    """Give the branch of P ∪ item its closure, its items and its trees."""
    tree, stored, supports = below.parent.tree, below.parent.stored, census.supports
    base = alloc32(problem.arena, tree.size)
    n_nodes = _pattern_base(tree, item, base, False)
    n_touched = 0
    for index in range(n_nodes):
        fields = at(tree, base[index])
        census.items[n_touched] = fields[ITEM]
        n_touched += supports[fields[ITEM]] == 0
        supports[fields[ITEM]] += fields[NOTE]

    below.items, n_items = alloc32(problem.arena, n_touched), 0
    for index in range(n_touched):
        other = census.items[index]
        if problem.min_support <= supports[other] < support:
            below.items[n_items] = census.items[n_items] = other
            n_items += 1
            continue
        if supports[other] == support:
            below.length = add_implied(problem, below.length, other)
        supports[other] = 0
    below.n_items = census.n_items = n_items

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
        forget(census)
    count_work(problem.out, below.depth, 1, n_nodes)


@inlined
def _join(count: int, other: int, highest: bool) -> int:
    return max(count, other) if highest else count + other


@inlined
def _pattern_base(tree: Tree, item: int, base: Int32s, highest: bool) -> int:
    """List the nodes above those of `item`, each once and parents first; return their number.

    Each one's NOTE becomes the sum, or the `highest`, of the counts of `item` below it.
    """
    n_nodes, node = 0, tree.heads[item]
    at(tree, ROOT)[VISITOR], at(tree, ROOT)[NOTE] = item, 0
    while node:
        fields = at(tree, node)
        above, first = fields[PARENT], n_nodes
        while at(tree, above)[VISITOR] != item:
            at(tree, above)[VISITOR], at(tree, above)[NOTE] = item, 0
            base[n_nodes], above = above, at(tree, above)[PARENT]
            n_nodes += 1
        last = n_nodes - 1
        while first < last:
            base[first], base[last] = base[last], base[first]
            first, last = first + 1, last - 1
        parent = at(tree, fields[PARENT])
        parent[NOTE] = _join(parent[NOTE], fields[COUNT], highest)
        node = fields[LINK]
    for index in range(n_nodes - 1, -1, -1):
        fields = at(tree, base[index])
        parent = at(tree, fields[PARENT])
        parent[NOTE] = _join(parent[NOTE], fields[NOTE], highest)
    return n_nodes


@inlined
def _copy_paths(
    tree: Tree, base: Int32s, n_nodes: int, wanted: Int32s, target: Tree, highest: bool
) -> None:
    """Insert the wanted items of a pattern base. Each NOTE becomes the node's place in `target`."""
    make_room(target, n_nodes)
    at(tree, ROOT)[NOTE] = ROOT
    for index in range(n_nodes):
        fields = at(tree, base[index])
        item, node = fields[ITEM], at(tree, fields[PARENT])[NOTE]
        if wanted[item]:
            node = child(target, node, item)
            at(target, node)[COUNT] = _join(at(target, node)[COUNT], fields[NOTE], highest)
            if highest:
                target.supports[item] = max(target.supports[item], fields[NOTE])
        fields[NOTE] = node


@kernel
def _store(problem: Problem, found: Branch, support: int) -> None:
    """Insert an itemset above it, where the branches that are still to come will meet it."""
    path, n_items = alloc32(problem.arena, found.length), 0
    branch, position, n_cells = found, found.length - 1, 0
    while branch.depth:
        branch = branch.parent
        while position > branch.length:  # all but the item that this branch is done with
            path[n_items] = problem.itemset[position]
            n_items, position = n_items + 1, position - 1
        sort(path, n_items)
        stored, node = branch.stored, ROOT
        make_room(stored, n_items)
        for index in range(n_items - 1, -1, -1):
            node = child(stored, node, path[index])
            at(stored, node)[COUNT] = max(at(stored, node)[COUNT], support)
            stored.supports[path[index]] = max(stored.supports[path[index]], support)
        n_cells += n_items
    count_work(problem.out, found.depth, 0, n_cells)
