"""Memory for arrays that grow during a search, and so cannot be in an `Arena`.

A heap has a fixed number of blocks. A block keeps its contents when it grows, but it may move. All
blocks are freed together with the `Heap` object.
"""

import weakref
from typing import Any

import numpy as np

from fimine.native.arena import free_blocks
from fimine.native.jit import inlined, kernel, llvm, primitive
from fimine.native.pointers import Int32s, Int64s, as_bytes, as_int32s
from fimine.native.structs import Struct


class Heap(Struct):
    starts: Int64s
    sizes: Int64s

    def __init__(self, n_blocks: int) -> None:
        starts = np.zeros(n_blocks, np.int64)
        super().__init__(starts=starts, sizes=np.zeros_like(starts))
        weakref.finalize(self, free_blocks, starts).atexit = False


@primitive(int)
def _reallocate(builder: Any, start: Any, size: Any) -> Any:
    moved = llvm.call(builder, "PyMem_RawRealloc", llvm.BYTE_POINTER, start, size)
    return builder.ptrtoint(moved, llvm.I64)


@kernel
def _grow(heap: Heap, block: int, size: int) -> None:
    start = _reallocate(as_bytes(heap.starts[block]), size)
    if start == 0:
        raise MemoryError("the search needs more memory than there is")
    heap.starts[block], heap.sizes[block] = start, size


@inlined
def reserve32(heap: Heap, block: int, count: int) -> Int32s:
    """Make a block hold at least `count` 32-bit integers, and return its current address."""
    if 4 * count > heap.sizes[block]:
        _grow(heap, block, max(4 * count, 2 * heap.sizes[block]))
    return as_int32s(heap.starts[block])
