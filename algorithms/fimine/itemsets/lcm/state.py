"""A node of the search tree, and what one thread needs to walk it."""

import numpy as np

from fimine.data.transactions import Transactions
from fimine.native.arena import Arena, alloc_bytes
from fimine.native.jit import inlined
from fimine.native.pointers import Bytes, Int32s, Int64s
from fimine.native.structs import Struct, struct_at
from fimine.runtime.records import MAX_ENTRIES, Group, RecordBuffer

ALL, CLOSED, MAXIMAL = range(3)
UNDELIVERED, LISTS, ROWS, COLUMNS = range(4)  # the first is lists, before occurrence deliver
BATCH_SIZE = 1 << 15  # cells, and rows; a batch stays in the second-level cache
_BATCHES_IN_DATA = 32


class Node(Struct):
    """An itemset and its conditional database: the rows that hold it, and the items that matter.

    Items are numbered anew at each node. The *candidates* come first, most frequent first; the
    branch on candidate j adds it to the itemset, and keeps the candidates before j. The items
    after j are then *excluded*: they may not be added, and they stay in the database only to show
    that an itemset is not closed, or not maximal. Task `all` drops them. Every item is frequent
    together with the itemset, and none is in all rows.

    The database never changes once the node is built, so any thread can take a branch.
    """

    parent: "Node"
    mark: int  # where the arena stood before this node
    level: int
    length: int  # of the itemset, which is in the recorder
    support: int
    n_items: int
    n_candidates: int
    names: Int64s  # each item's id in the input
    supports: Int32s  # each candidate's (not in columns)

    # The branches left to take: branch, branch - step, ... down to last.
    branch: int
    step: int
    last: int
    joint: int  # if not 0, branch `last` adds all candidates up to it at once, with this support

    form: int
    n_rows: int  # in lists and rows, where a row stands for `weights[r]` rows of the input
    weights: Int32s  # not read where n_rows == support, since all are 1
    stride: int  # in rows and columns, from one plane of words to the next
    planes: Int32s  # rows: item i of row r is bit i % 32 of planes[i // 32 * stride + r]
    columns: Int64s  # columns: row r of item i is bit r % 64 of columns[r // 64 * stride + i]
    column_words: int
    n_live: int  # lists: the number of cells, each row counted by its weight
    cells: Int32s  # lists: row r is cells[starts[r]:ends[r]]
    starts: Int64s
    ends: Int64s
    occurrences: Int32s  # the rows of candidate j are occurrences[firsts[j]:lasts[j]]
    firsts: Int64s
    lasts: Int64s
    joint_rows: Int32s
    n_joint_rows: int


NODE_BYTES = 8 * Node.n_words


class Batch(Struct):
    """Some rows of a node of lists, joined end to end: see `batches.gather`."""

    room: int  # for scattered rows, which cost too much to fetch twice; it grows with the data
    first: int  # of the rows asked for, those from `first` up to `end` are here
    end: int
    n_cells: int
    cells: Int32s
    owners: Int32s  # each cell's row, counted from `first`
    bounds: Int32s  # where each row's cells start, and the last one's end
    weights: Int32s  # each row's
    sums: Int64s  # for running totals over the cells

    def __init__(self, longest_row: int, n_cells: int) -> None:
        room = max(BATCH_SIZE, n_cells // _BATCHES_IN_DATA)
        size = room + longest_row + 32
        cells, owners, bounds, weights = np.empty((4, size), np.int32)
        sums = np.empty(size, np.int64)
        super().__init__(
            room=room, cells=cells, owners=owners, bounds=bounds, weights=weights, sums=sums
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
    min_length: int  # these only save work: another stage drops what is too short or too long
    max_length: int

    base: Node  # the top of the task at hand
    node: Node  # where the walk paused
    is_unopened: bool  # `base` is the root, and has only just been filled
    gift: Node  # branches split off for another thread
    arena: Arena  # holds the nodes from `base` down
    scratch: Arena  # holds what one branch needs for a moment

    # By the parent's item numbers. All zero between branches.
    counts: Int32s
    words: Int64s
    codes: Int32s
    touched: Bytes  # which vectors of `counts` or `words` are in use

    # The items that a branch has met, and those of them that its child keeps.
    seen: int  # see items_seen
    n_met: int
    met: Int32s
    met_supports: Int32s
    picks: Int32s

    batch: Batch
    group: Group
    table: Int32s
    closures: Int32s

    def __init__(self, out: RecordBuffer, data: Transactions, **settings: int) -> None:
        size = data.n_items + 1024
        counts, codes = np.zeros((2, size), np.int32)
        met, met_supports, picks = np.empty((3, size), np.int32)
        table, closures = _aligned(2 * MAX_ENTRIES).reshape(2, -1)
        super().__init__(
            out=out,
            scratch=Arena(),
            counts=counts,
            words=np.zeros(size, np.int64),
            codes=codes,
            touched=np.zeros(size // 8, np.uint8),
            met=met,
            met_supports=met_supports,
            picks=picks,
            batch=Batch(np.size(out.items), len(data.items)),
            group=Group(),
            table=table,
            closures=closures,
            **settings,
        )


def _aligned(count: int) -> np.ndarray:
    """32-bit words that start on a cache line."""
    words = np.empty(count + 16, np.int32)
    return words[-words.ctypes.data % 64 // 4 :][:count]


@inlined
def new_node(arena: Arena, parent: Node) -> Node:
    """Room for a node. No field is set."""
    return struct_at(alloc_bytes(arena, NODE_BYTES), parent)


@inlined
def open_branches(node: Node) -> None:
    node.branch, node.step, node.last, node.joint = node.n_candidates - 1, 1, 0, 0


@inlined
def is_out_of_range(search: Search, level: int, length: int, n_candidates: int) -> bool:
    """Whether every itemset below a node is too short or too long. Free items may be left out."""
    shortest = (level if search.task == ALL else length) + 1
    return (shortest > search.max_length) | (length + n_candidates < search.min_length)


@inlined
def items_seen(search: Search, node: Node, branch: int) -> int:
    """How many of the node's items matter below a branch."""
    return branch + 1 if search.task == ALL else node.n_items


@inlined
def is_joint(node: Node, branch: int) -> bool:
    return branch == node.last and node.joint != 0
