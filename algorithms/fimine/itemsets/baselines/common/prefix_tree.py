"""Sets of items as a prefix tree, in which a path stands for all the sets that begin with it.

A node is a number, and `at` gives its fields. The root is 0, and a parent comes before its
children. A hash table finds a child, since a node of a sparse database has thousands.
"""

import numpy as np

from fimine.itemsets.baselines.common.problem import END, Problem, first_cell, last_cell, row_length
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import bit_length, fibonacci_hash, shift_down
from fimine.native.heap import Heap, reserve32
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, clear
from fimine.native.structs import Struct, struct_at
from fimine.runtime.records import count_work

# LINK is the next node with the same item, and CHAIN the next with the same hash. VISITOR and
# NOTE are for whoever walks the tree.
ITEM, PARENT, COUNT, DEPTH, LINK, CHAIN, VISITOR, NOTE = range(8)
_FIELDS = 8
ROOT = 0
BLOCKS_PER_TREE = 2


class Tree(Struct):
    nodes: Int32s
    size: int
    table: Int32s
    bits: int  # there is room for 2**bits nodes, and the table is as long
    heads: Int32s  # the header: each item's first node, or ROOT if it has none
    supports: Int32s  # by item, for the tree's owner to fill
    heap: Heap
    block: int  # the first of its blocks there


_TREE_WORDS = Tree.n_words


@inlined
def at(tree: Tree, node: int) -> Int32s:
    return tree.nodes + _FIELDS * node


@kernel
def new_tree(problem: Problem, model: Tree, index: int, items: Int32s, n_items: int) -> Tree:
    """An empty tree for these items, in the place of the heap's tree number `index`."""
    tree: Tree = struct_at(alloc64(problem.arena, _TREE_WORDS), model)
    tree.heap, tree.block = model.heap, BLOCKS_PER_TREE * index
    tree.heads = alloc32(problem.arena, problem.n_items)
    tree.supports = alloc32(problem.arena, problem.n_items)
    for position in range(n_items):
        tree.heads[items[position]] = tree.supports[items[position]] = 0
    tree.nodes, tree.size, tree.bits = reserve32(tree.heap, tree.block, _FIELDS), 1, 0
    clear(tree.nodes, _FIELDS)
    return tree


@inlined
def _slot(tree: Tree, parent: int, item: int) -> Int32s:
    return tree.table + shift_down(fibonacci_hash(parent << 32 | item), 64 - tree.bits)


@kernel
def _grow(tree: Tree, size: int) -> None:
    tree.bits = bit_length(size)
    if tree.bits > 31:
        raise MemoryError("a prefix tree cannot have more than 2**31 nodes")
    tree.nodes = reserve32(tree.heap, tree.block, _FIELDS << tree.bits)
    tree.table = reserve32(tree.heap, tree.block + 1, 1 << tree.bits)
    clear(tree.table, 1 << tree.bits)
    for node in range(1, tree.size):
        fields = at(tree, node)
        slot = _slot(tree, fields[PARENT], fields[ITEM])
        fields[CHAIN], slot[0] = slot[0], node


@inlined
def make_room(tree: Tree, n_nodes: int) -> None:
    """Let `child` add this many nodes. The fields of all nodes may move."""
    if tree.size + n_nodes > 1 << tree.bits:
        _grow(tree, tree.size + n_nodes)


@inlined
def child(tree: Tree, parent: int, item: int) -> int:
    """The child of `parent` for `item`. If there is none it is made, with a count of 0."""
    slot = _slot(tree, parent, item)
    node = slot[0]
    while node:
        fields = at(tree, node)
        if (fields[PARENT] == parent) & (fields[ITEM] == item):
            return node
        node = fields[CHAIN]
    node, fields = tree.size, at(tree, tree.size)
    fields[ITEM], fields[PARENT], fields[COUNT], fields[VISITOR] = item, parent, 0, END
    fields[DEPTH] = at(tree, parent)[DEPTH] + 1
    fields[LINK], fields[CHAIN] = tree.heads[item], slot[0]
    tree.heads[item] = slot[0] = node
    tree.size += 1
    return node


@kernel
def tree_of_rows(problem: Problem, model: Tree, step: int) -> Tree:
    """The database as the heap's first tree.

    With `step` 1 the rare items are near the root, and with -1 the frequent ones.
    """
    tree = new_tree(problem, model, 0, problem.every_item, problem.n_items)
    for row in range(problem.n_rows):
        make_room(tree, row_length(problem, row))
        node, cell = ROOT, first_cell(problem, row) if step == 1 else last_cell(problem, row)
        while cell[0] != END:
            node = child(tree, node, cell[0])
            at(tree, node)[COUNT] += problem.weights[row]
            cell += step
        count_work(problem.out, 0, 0, row_length(problem, row))
    return tree


class FlatTree(Struct):
    """The database's prefix tree in preorder, with the rare items near the root.

    What follows the node at place p in its rows is at the places from p + 1 up to `ends[p]`.
    """

    items: Int32s
    weights: Int32s
    ends: Int32s

    def __init__(self, problem: Problem) -> None:
        items, weights, ends = np.empty((3, np.size(problem.cells)), np.int32)
        super().__init__(items=items, weights=weights, ends=ends)
        _flatten(problem, Tree(heap=Heap(BLOCKS_PER_TREE)), self)


@entry()
def _flatten(problem: Problem, model: Tree, flat: FlatTree) -> None:
    tree = tree_of_rows(problem, model, 1)
    for node in range(tree.size):
        at(tree, node)[NOTE] = 1  # the size of its subtree, and then its first free place
    for node in range(tree.size - 1, ROOT, -1):
        at(tree, at(tree, node)[PARENT])[NOTE] += at(tree, node)[NOTE]
    flat.ends[ROOT], at(tree, ROOT)[NOTE] = tree.size, 1
    for node in range(1, tree.size):
        fields, parent = at(tree, node), at(tree, at(tree, node)[PARENT])
        place = parent[NOTE]
        flat.items[place], flat.weights[place] = fields[ITEM], fields[COUNT]
        flat.ends[place] = parent[NOTE] = place + fields[NOTE]
        fields[NOTE] = place + 1
