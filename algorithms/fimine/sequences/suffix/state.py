"""The state of one thread's search, its nodes, and their databases."""

import numpy as np

from fimine.native.arena import Arena, alloc_bytes
from fimine.native.jit import inlined
from fimine.native.pointers import Bytes, Int32s, Int64s, as_bytes, as_int32s
from fimine.native.structs import Struct, struct_at
from fimine.native.vectors import LANES32, VECTOR_BYTES
from fimine.runtime.records import RecordBuffer
from fimine.sequences.insertions import Reporter
from fimine.sequences.problem import END, Problem

MAX_MASK_ITEMS = 256  # An item of a database with masks is stored in a byte.
MAX_WORDS = MAX_MASK_ITEMS // 64
DROPPED = -2  # in `Search.new_keys`


class Database(Struct):
    """The input, or some of its suffixes. Each database numbers its own items from 0."""

    n_items: int
    ids: Int32s  # each item's id in the input
    size: int
    items: Int32s  # for each position; a suffix is followed by `END`
    rows: Int32s  # the sequence of each position; the task all does not need them
    # The rest is for a database with masks.
    width: int  # the words in a mask; 0 if there are no masks
    letters: Bytes  # the items again, a byte each
    masks: Int64s  # the items from each position to the end of its suffix, as bits


class Node(Struct):
    """A pattern that has frequent extensions. Only `branch` and `step` change once it is built."""

    parent: "Node"
    mark: int  # of the arena, before this node
    length: int
    database: Database
    # An extension is an item of the database. If it joins the last event, `n_items` is added.
    extensions: Int32s
    # The branches that remain are the extensions `branch`, `branch - step` and so on, down to 0.
    branch: int
    step: int
    # With masks, the node's own occurrences. Otherwise those of extension i, from `firsts[i]` on.
    occurrences: Int32s
    support: int
    masks: Int64s  # word w of occurrence i is masks[w * support + i]
    frequent: Int64s  # the extensions as a mask
    width: int  # its words, up to the last one that has an extension
    firsts: Int32s
    ends: Int32s
    supports: Int32s


NODE_BYTES, DATABASE_BYTES = 8 * Node.n_words, 8 * Database.n_words


class Search(Struct):
    problem: Problem
    out: RecordBuffer
    reporter: Reporter
    arena: Arena
    reduces: bool
    uses_masks: bool
    node: Node
    task_root: Node
    split_node: Node
    # The suffixes of one node, copied into one stream: each extension, and the position that has
    # it. A sequence is followed by the key `END`.
    keys: Int32s
    places: Int32s
    # These have a value for each key, including `END`, which they keep between two uses.
    counts: Int32s  # 0
    sizes: Int32s  # 0
    stamps: Int32s  # 0
    new_keys: Int32s  # `DROPPED`
    seen: Int32s
    # The outcome of counting masks.
    frequent: Int64s
    lane_counts: Bytes
    totals: Int32s

    def __init__(self, problem: Problem, out: RecordBuffer, reduce: bool, bitmaps: bool) -> None:
        # An item can be an extension in two ways, unless the problem is plain.
        n_ways = 1 if problem.is_plain else 2
        keys, places = np.empty((2, n_ways * problem.size + LANES32), np.int32)
        counts, sizes, stamps, new_keys, seen = np.zeros(
            (5, n_ways * problem.n_items + 2), np.int32
        )
        new_keys[0], new_keys[1:] = END, DROPPED
        super().__init__(
            problem=problem,
            out=out,
            reporter=Reporter(problem, out),
            reduces=reduce and problem.is_plain,
            uses_masks=bitmaps and problem.is_plain,
            keys=keys,
            places=places,
            counts=counts[1:],
            sizes=sizes[1:],
            stamps=stamps[1:],
            new_keys=new_keys[1:],
            seen=seen,
            frequent=np.zeros(MAX_WORDS, np.int64),
            lane_counts=np.zeros(VECTOR_BYTES, np.uint8),
            totals=np.zeros(64, np.int32),
        )


@inlined
def new_node(arena: Arena, parent: Node, database: Database, n_extensions: int) -> Node:
    """Allocate a child with all its branches ahead. The caller fills in its occurrences."""
    node = struct_at(alloc_bytes(arena, NODE_BYTES + 4 * n_extensions), parent)
    node.length, node.database = parent.length + 1, database
    node.extensions = as_int32s(as_bytes(node) + NODE_BYTES)
    node.branch, node.step = n_extensions - 1, 1
    return node


@inlined
def new_database(arena: Arena, old: Database) -> Database:
    """Allocate a database without setting any field."""
    return struct_at(alloc_bytes(arena, DATABASE_BYTES), old)
