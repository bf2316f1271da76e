"""Sets of items as a prefix tree, in which a path stands for all the sets that begin with it.

A node is a number, and `fields_of` gives its fields. The root is 0, and a parent has a smaller
number than its children. A child is found with a hash table, because a node of a sparse database
can have thousands of children.
"""

import numpy as np

from fimine.itemsets.baselines.common.problem import (
    END,
    Problem,
    first_element,
    last_element,
    row_length,
)
from fimine.native.arena import alloc32, alloc64
from fimine.native.bits import bit_length, fibonacci_hash, shift_down
from fimine.native.heap import Heap, reserve32
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s, clear
from fimine.native.structs import Struct, struct_at
from fimine.runtime.records import count_work

# LINK is the next node with the same item, and CHAIN is the next node with the same hash.
# VISITED_BY and SCRATCH are for the use of the code that traverses the tree.
ITEM, PARENT, COUNT, DEPTH, LINK, CHAIN, VISITED_BY, SCRATCH = range(8)
_FIELDS = 8
ROOT = 0
BLOCKS_PER_TREE = 2


class Tree(Struct):
    nodes: Int32s
    size: int
    table: Int32s
    bits: int  # there is room for 2**bits nodes, and the hash table has as many slots
    heads: Int32s  # the header table: each item's first node, or ROOT if it has none
    supports: Int32s  # each item's support, which the owner of the tree fills in
    heap: Heap
    block: int  # the first of the tree's blocks in the heap


_TREE_WORDS = Tree.n_words


@inlined
def fields_of(tree: Tree, node: int) -> Int32s:
    return tree.nodes + _FIELDS * node


@kernel
def new_tree(problem: Problem, prototype: Tree, index: int, items: Int32s, n_items: int) -> Tree:
    """An empty tree for these items. It reuses the memory of the heap's tree number `index`."""
    tree: Tree = struct_at(alloc64(problem.arena, _TREE_WORDS), prototype)
    tree.heap, tree.block = prototype.heap, BLOCKS_PER_TREE * index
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
        fields = fields_of(tree, node)
        slot = _slot(tree, fields[PARENT], fields[ITEM])
        fields[CHAIN], slot[0] = slot[0], node


@inlined
def reserve_nodes(tree: Tree, n_nodes: int) -> None:
    """Make room for `n_nodes` more nodes. This may move the fields of all nodes."""
    if tree.size + n_nodes > 1 << tree.bits:
        _grow(tree, tree.size + n_nodes)


@inlined
def find_or_add_child(tree: Tree, parent: int, item: int) -> int:
    """The child of `parent` for `item`. If there is none, it is added with a count of 0."""
    slot = _slot(tree, parent, item)
    node = slot[0]
    while node:
        fields = fields_of(tree, node)
        if (fields[PARENT] == parent) & (fields[ITEM] == item):
            return node
        node = fields[CHAIN]
    node, fields = tree.size, fields_of(tree, tree.size)
    fields[ITEM], fields[PARENT], fields[COUNT], fields[VISITED_BY] = item, parent, 0, END
    fields[DEPTH] = fields_of(tree, parent)[DEPTH] + 1
    fields[LINK], fields[CHAIN] = tree.heads[item], slot[0]
    tree.heads[item] = slot[0] = node
    tree.size += 1
    return node


@kernel
def tree_of_rows(problem: Problem, prototype: Tree, step: int) -> Tree:
    """Build the prefix tree of the database, as the heap's first tree.

    If `step` is 1, the rare items are near the root. If it is -1, the frequent items are.
    """
    tree = new_tree(problem, prototype, 0, problem.every_item, problem.n_items)
    for row in range(problem.n_rows):
        reserve_nodes(tree, row_length(problem, row))
        node = ROOT
        element = first_element(problem, row) if step == 1 else last_element(problem, row)
        while element[0] != END:
            node = find_or_add_child(tree, node, element[0])
            fields_of(tree, node)[COUNT] += problem.weights[row]
            element += step
        count_work(problem.out, 0, 0, row_length(problem, row))
    return tree


class FlatTree(Struct):
    """The database's prefix tree in preorder, with the rare items near the root.

    The descendants of the node at position p are at the positions from p + 1 up to `ends[p]`.
    """

    items: Int32s
    weights: Int32s
    ends: Int32s

    def __init__(self, problem: Problem) -> None:
        items, weights, ends = np.empty((3, np.size(problem.elements)), np.int32)
        super().__init__(items=items, weights=weights, ends=ends)
        _flatten(problem, Tree(heap=Heap(BLOCKS_PER_TREE)), self)


@entry()
def _flatten(problem: Problem, prototype: Tree, flat: FlatTree) -> None:
    tree = tree_of_rows(problem, prototype, 1)
    for node in range(tree.size):
        # SCRATCH first holds the size of the node's subtree, and later its first free position.
        fields_of(tree, node)[SCRATCH] = 1
    for node in range(tree.size - 1, ROOT, -1):
        fields_of(tree, fields_of(tree, node)[PARENT])[SCRATCH] += fields_of(tree, node)[SCRATCH]
    flat.ends[ROOT], fields_of(tree, ROOT)[SCRATCH] = tree.size, 1
    for node in range(1, tree.size):
        fields, parent = fields_of(tree, node), fields_of(tree, fields_of(tree, node)[PARENT])
        position = parent[SCRATCH]
        flat.items[position], flat.weights[position] = fields[ITEM], fields[COUNT]
        flat.ends[position] = parent[SCRATCH] = position + fields[SCRATCH]
        fields[SCRATCH] = position + 1
