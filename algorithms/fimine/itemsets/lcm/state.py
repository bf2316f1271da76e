"""A node of the search tree, and the state that one thread needs to traverse the tree."""

import numpy as np

from fimine.data.transactions import Transactions
from fimine.itemsets.task_numbers import ALL
from fimine.native.alignment import aligned_zeros
from fimine.native.arena import Arena, alloc_bytes
from fimine.native.jit import inlined
from fimine.native.pointers import Bytes, Int32s, Int64s
from fimine.native.structs import Struct, struct_at
from fimine.native.vectors import LANES32
from fimine.runtime.records import MAX_ENTRIES, RecordBuffer, ResultGroup

# These are the forms of a node's database. UNDELIVERED is lists before occurrence deliver.
UNDELIVERED, LISTS, ROWS, COLUMNS = range(4)
# A batch has at most about this many elements and rows, so it fits the second-level cache.
BATCH_SIZE = 1 << 15
_BATCHES_IN_DATA = 32  # a batch of scattered rows may hold one part in this many of the input
_SPARE_ITEMS = 4 * LANES32  # the room after the last item, in the arrays that are indexed by item


class Node(Struct):
    """An itemset and its conditional database: the rows that hold it, and the items that matter.

    Items are numbered anew at each node. The *candidates* come first, the most frequent one first.
    The branch on candidate j adds j to the itemset, and keeps the items before j as its candidates.
    The items after j are then *excluded*: they may not be added, and they stay in the database only
    to show that an itemset is not closed, or not maximal. The task `all` drops them. Every item is
    frequent together with the itemset, and no item is in all rows.

    The search for maximal itemsets *looks ahead*. If the first few candidates are frequent
    together, no itemset that adds only some of them can be maximal. Their branches are then
    replaced by one *lookahead branch*, which adds all of them.

    The database never changes once the node is built, so any thread can take a branch.
    """

    parent: "Node"
    mark: int  # the top of the arena before this node was allocated
    depth: int
    length: int  # the length of the itemset, whose items are in `Search.out`
    support: int
    n_items: int
    n_candidates: int
    ids: Int32s  # each item's id in the input
    supports: Int32s  # each candidate's support; a node of columns does not have these

    # The branches that remain are `branch`, `branch - step` and so on, down to `last`.
    branch: int
    step: int
    last: int
    # If this is not 0, branch `last` is a lookahead branch, and this is its support. A node of
    # columns stores only 1 here, and counts the support when it takes the branch.
    lookahead_support: int

    form: int
    n_rows: int  # for lists and rows; a row stands for as many rows of the input as its weight
    weights: Int32s  # for rows; a row of a list has its weight in its header
    stride: int  # for rows and columns: the distance from one plane of words to the next
    # In a node of rows, item i of row r is bit i % 32 of planes[i // 32 * stride + r].
    planes: Int32s
    # In a node of columns, row r of item i is bit r % 64 of columns[r // 64 * stride + i].
    columns: Int64s
    column_words: int
    n_possible_supersets: int  # no item after these is in all rows of a candidate
    # The remaining fields are for a node of lists.
    weighted_size: int  # the number of elements, with each row counted by its weight
    elements: Bytes  # the rows, as `row_layout` describes them
    is_narrow: bool  # whether an item takes 16 bits
    rows: Int32s  # the offset of each row
    # The rows of candidate j are occurrences[occurrence_starts[j]:occurrence_ends[j]].
    occurrences: Int32s
    occurrence_starts: Int64s
    occurrence_ends: Int64s
    lookahead_rows: Int32s  # the rows of the lookahead branch
    n_lookahead_rows: int


NODE_BYTES = 8 * Node.n_words


class Batch(Struct):
    """Some rows of a node of lists, copied end to end by `batches.gather`."""

    # This is the limit for scattered rows. It grows with the data, because fetching such rows a
    # second time is expensive.
    capacity: int
    first: int  # the batch holds the requested rows from `first` up to `end`
    end: int
    n_elements: int
    elements: Int32s
    element_rows: Int32s  # the row of each element, counted from `first`
    bounds: Int32s  # where each row starts in `elements`, and where the last one ends
    weights: Int32s  # the weight of each row
    sums: Int64s  # space for running totals over the elements

    def __init__(self, longest_row: int, n_elements: int) -> None:
        capacity = max(BATCH_SIZE, n_elements // _BATCHES_IN_DATA)
        # The last row may start just below the capacity. One spare vector takes the excess of its
        # last store, and another the entry that ends `bounds` and `sums`.
        size = capacity + longest_row + 2 * LANES32
        elements, element_rows, bounds, weights = np.empty((4, size), np.int32)
        sums = np.empty(size, np.int64)
        super().__init__(
            capacity=capacity,
            elements=elements,
            element_rows=element_rows,
            bounds=bounds,
            weights=weights,
            sums=sums,
        )


class Search(Struct):
    """One thread's settings and working memory."""

    out: RecordBuffer
    task: int
    min_support: int
    reduce: bool
    bitmaps: bool
    hypercube: bool
    prune: bool
    # The limits on length only save work. A later stage drops the results that are outside them.
    min_length: int
    max_length: int

    task_root: Node  # the highest node of the thread's current task
    node: Node  # the node at which the traversal paused
    must_open_root: bool  # `task_root` is the tree's root, and is filled but not yet opened
    split_node: Node  # receives the branches that are split off for another thread
    arena: Arena  # holds the nodes from `task_root` down
    scratch: Arena  # holds what is needed only while one branch is being taken

    # These arrays are indexed by the parent's item numbers, and are all zero between branches.
    counts: Int32s
    item_bits: Int64s  # each item's bit in a row, or its column of bits
    codes: Int32s  # 1 + each item's number in the child; `reduce` also marks items here

    # These are the items that the current branch has counted, and those that its child keeps.
    n_relevant: int  # see `count_relevant_items`
    n_counted: int
    counted_items: Int32s
    counted_supports: Int32s
    child_items: Int32s  # for each item of the child, its number in the parent

    batch: Batch
    group: ResultGroup
    table: Int32s  # for each subset of the tabulated candidates, its support
    closures: Int32s  # for each such subset, one plane of its closure

    def __init__(self, out: RecordBuffer, data: Transactions, **settings: int) -> None:
        size = max(data.n_items, MAX_ENTRIES // LANES32) + _SPARE_ITEMS  # a table borrows some
        counts, codes = np.zeros((2, size), np.int32)
        counted_items, counted_supports, child_items = np.empty((3, size), np.int32)
        table, closures = aligned_zeros(2 * MAX_ENTRIES, np.int32).reshape(2, -1)
        super().__init__(
            out=out,
            scratch=Arena(),
            counts=counts,
            item_bits=np.zeros(size, np.int64),
            codes=codes,
            counted_items=counted_items,
            counted_supports=counted_supports,
            child_items=child_items,
            batch=Batch(np.size(out.items), len(data.items)),
            group=ResultGroup(),
            table=table,
            closures=closures,
            **settings,
        )


@inlined
def new_node(arena: Arena, parent: Node) -> Node:
    """Allocate a node without setting any field."""
    return struct_at(alloc_bytes(arena, NODE_BYTES), parent)


@inlined
def open_branches(node: Node) -> None:
    """Give the node one branch for each candidate."""
    node.branch, node.step, node.last, node.lookahead_support = node.n_candidates - 1, 1, 0, 0


@inlined
def is_out_of_range(search: Search, depth: int, length: int, n_candidates: int) -> bool:
    """Whether every itemset below a node is too short or too long.

    In the task `all`, an itemset may leave out the free items, so the shortest follows the depth.
    """
    shortest = (depth if search.task == ALL else length) + 1
    return (shortest > search.max_length) | (length + n_candidates < search.min_length)


@inlined
def count_relevant_items(search: Search, node: Node, branch: int) -> int:
    """How many of the node's items matter below a branch. They are always the first ones."""
    return branch if search.task == ALL else node.n_items


@inlined
def is_lookahead(node: Node, branch: int) -> bool:
    return branch == node.last and node.lookahead_support != 0
