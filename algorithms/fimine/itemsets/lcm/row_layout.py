"""How a node of lists stores its rows.

A row is a header of two 32-bit words, its length and its weight, followed by its items. The items
take 16 bits each if the node has few enough of them, and else 32. So a short row can be fetched
from memory in one or two cache lines, which is most of what a branch costs on a large database.

A row is named by its *offset* in `Node.elements`, which is counted in items.
"""

from fimine.itemsets.lcm.state import Node
from fimine.native.arena import Arena, alloc32, alloc_bytes
from fimine.native.jit import inlined
from fimine.native.pointers import Bytes, Int32s, as_int16s, as_int32s
from fimine.native.vectors import Vector, load, load_widened

HEADER_WORDS = 2
LENGTH, WEIGHT = range(HEADER_WORDS)
PREFETCH_DISTANCE = 48  # in rows
_MAX_NARROW_ITEMS = 1 << 15
_MAX_OFFSET = (1 << 32) - 1


@inlined
def alloc_offsets(arena: Arena, count: int) -> Int32s:
    """Allocate a list of rows. It may be read past its end, to prefetch the rows that follow."""
    return alloc32(arena, count + PREFETCH_DISTANCE)


@inlined
def allocate_lists(arena: Arena, node: Node, n_rows: int, n_elements: int) -> None:
    """Allocate the rows of `node`."""
    node.is_narrow, node.n_rows = node.n_items <= _MAX_NARROW_ITEMS, n_rows
    size = n_elements + n_rows * header_size(node)
    if size > _MAX_OFFSET:
        raise MemoryError("lcm holds 4 billion occurrences of frequent items; raise the support")
    node.elements = alloc_bytes(arena, (size + 1) << (2 - node.is_narrow))
    node.rows = alloc_offsets(arena, n_rows)


@inlined
def header_size(node: Node) -> int:
    """The size of a header, counted in items."""
    return HEADER_WORDS << node.is_narrow


@inlined
def row_in(elements: Bytes, offset: int, is_narrow: bool) -> Int32s:
    """The header of a row."""
    return as_int32s(elements + ((offset & _MAX_OFFSET) << (2 - is_narrow)))


@inlined
def row_at(node: Node, offset: int) -> Int32s:
    return row_in(node.elements, offset, node.is_narrow)


@inlined
def load_items(row: Int32s, at: int, is_narrow: bool) -> Vector:
    """The 16 items of a row from `at`."""
    items = row + HEADER_WORDS
    return load_widened(as_int16s(items), at) if is_narrow else load(items, at)


@inlined
def get_item(row: Int32s, at: int, is_narrow: bool) -> int:
    items = row + HEADER_WORDS
    return as_int16s(items)[at] if is_narrow else items[at]


@inlined
def put_item(row: Int32s, at: int, item: int, is_narrow: bool) -> None:
    if is_narrow:
        as_int16s(row + HEADER_WORDS)[at] = item
    else:
        row[HEADER_WORDS + at] = item
