"""Memory for a depth-first search. It is allocated like a stack, and released back to a mark.

    mark = arena.top
    rows = alloc32(arena, n)
    ...
    release(arena, mark)

An allocation never moves, is not zeroed, and starts on a cache line. It may be read and written for
`SLACK` bytes past its end. All memory is freed together with the `Arena` object.
"""

import ctypes
import sys
import weakref
from typing import Any

import numpy as np

from fimine.native.alignment import CACHE_LINE, round_up
from fimine.native.jit import inlined, kernel, llvm, primitive
from fimine.native.pointers import (
    Bytes,
    Int32s,
    Int64s,
    as_bytes,
    as_int32s,
    as_int64s,
)
from fimine.native.structs import Struct
from fimine.native.vectors import VECTOR_BYTES

SLACK = VECTOR_BYTES  # a vector may start at the last element of an allocation
_MIN_BLOCK_SIZE = 1 << 20
_HUGE_PAGE = 1 << 21
_MADV_HUGEPAGE = 14
_MAX_BLOCKS = 64  # each block is at least twice as large as the one before

_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_RawFree", ctypes.pythonapi))


class Arena(Struct):
    top: int  # the first free address of the current block
    start: int
    end: int
    block: int  # the index of the current block
    starts: Int64s  # the bounds of each block, which are 0 until it is allocated
    ends: Int64s

    def __init__(self) -> None:
        starts = np.zeros(_MAX_BLOCKS, np.int64)
        super().__init__(starts=starts, ends=np.zeros_like(starts))
        weakref.finalize(self, free_blocks, starts).atexit = False


def free_blocks(starts: Any) -> None:
    """Free each address in `starts` that is not 0."""
    for start in starts[starts != 0].tolist():
        _free(start)


@primitive(int)
def _allocate(builder: Any, size: Any) -> Any:
    return builder.ptrtoint(
        llvm.call(builder, "PyMem_RawMalloc", llvm.BYTE_POINTER, size), llvm.I64
    )


@primitive(None)
def _request_huge_pages(builder: Any, start: Any, size: Any) -> None:
    """Ask the system for huge pages, as numpy does for large arrays.

    With small pages, random access spends its time waiting for the page table.
    """
    if sys.platform == "linux":
        pages = builder.inttoptr(start, llvm.BYTE_POINTER)
        llvm.call(builder, "madvise", llvm.I32, pages, size, llvm.I32(_MADV_HUGEPAGE))


@kernel
def _switch_to_block(arena: Arena, block: int) -> None:
    arena.block, arena.start, arena.end = block, arena.starts[block], arena.ends[block]


@kernel
def _grow(arena: Arena, size: int) -> None:
    """Move on to the next block that has room for `size` bytes. Block 0 is always empty."""
    block = arena.block + 1
    while _MIN_BLOCK_SIZE << (block - 1) < size + CACHE_LINE:  # with room for aligning the start
        block += 1
    if arena.starts[block] == 0:
        start = _allocate(_MIN_BLOCK_SIZE << (block - 1))
        if start == 0:
            raise MemoryError("the search needs more memory than there is")
        end = start + (_MIN_BLOCK_SIZE << (block - 1))
        arena.starts[block], arena.ends[block] = start, end
        if end - start > 2 * _HUGE_PAGE:
            first_page = round_up(start, _HUGE_PAGE)
            _request_huge_pages(first_page, (end & -_HUGE_PAGE) - first_page)
    _switch_to_block(arena, block)
    arena.top = round_up(arena.start, CACHE_LINE)


@inlined
def alloc_bytes(arena: Arena, count: int) -> Bytes:
    """Allocate `count` bytes."""
    size = round_up(count + SLACK, CACHE_LINE)
    if arena.top + size > arena.end:
        _grow(arena, size)
    arena.top += size
    return as_bytes(arena.top - size)


@inlined
def alloc32(arena: Arena, count: int) -> Int32s:
    """Allocate `count` integers of 32 bits."""
    return as_int32s(alloc_bytes(arena, 4 * count))


@inlined
def alloc64(arena: Arena, count: int) -> Int64s:
    """Allocate `count` integers of 64 bits."""
    return as_int64s(alloc_bytes(arena, 8 * count))


@inlined
def release(arena: Arena, mark: int) -> None:
    """Release everything that has been allocated since `arena.top` was `mark`."""
    while not arena.start <= mark <= arena.end:
        _switch_to_block(arena, arena.block - 1)
    arena.top = mark
