"""Memory for a depth-first search: taken like a stack, and given back by returning to a mark.

    mark = arena.top
    rows = take32(arena, n)
    ...
    release(arena, mark)

What is taken never moves, is not zeroed, starts on a cache line, and may be read and written
for `SLACK` bytes past its end. All of it is freed with the `Arena` object.
"""

import ctypes
import sys
import weakref
from typing import Any

import numpy as np
from numba.core import types

from fimine.native.jit import call_llvm, inlined, kernel, primitive
from fimine.native.pointers import (
    I8,
    I32,
    I64,
    Bytes,
    Int32s,
    Int64s,
    as_bytes,
    as_int32s,
    as_int64s,
)
from fimine.native.structs import Struct

SLACK = 64
_SMALLEST_BLOCK = 1 << 20
_HUGE_PAGE = 1 << 21
_MADV_HUGEPAGE = 14
_MOST_BLOCKS = 64  # each is at least twice as large as the one before

_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_RawFree", ctypes.pythonapi))


class Arena(Struct):
    top: int  # the first free address of the current block
    start: int
    end: int
    block: int  # the index of the current block
    starts: Int64s  # each block's bounds; 0 until it is allocated
    ends: Int64s

    def __init__(self) -> None:
        starts = np.zeros(_MOST_BLOCKS, np.int64)
        super().__init__(starts=starts, ends=np.zeros_like(starts))
        weakref.finalize(self, free_blocks, starts).atexit = False


def free_blocks(starts: Any) -> None:
    for start in starts[starts != 0].tolist():
        _free(start)


@primitive(types.int64)
def _allocate(builder: Any, size: Any) -> Any:
    return builder.ptrtoint(call_llvm(builder, "PyMem_RawMalloc", I8.as_pointer(), size), I64)


@primitive(types.none)
def _ask_for_huge_pages(builder: Any, start: Any, size: Any) -> None:
    """As numpy does for large arrays. With small pages, random access waits on the page table."""
    if sys.platform == "linux":
        pages = builder.inttoptr(start, I8.as_pointer())
        call_llvm(builder, "madvise", I32, pages, size, I32(_MADV_HUGEPAGE))


@kernel
def _enter(arena: Arena, block: int) -> None:
    arena.block, arena.start, arena.end = block, arena.starts[block], arena.ends[block]


@kernel
def _grow(arena: Arena, size: int) -> None:
    """Go on to the next block that has room for `size` bytes. Block 0 is empty."""
    block = arena.block + 1
    while _SMALLEST_BLOCK << (block - 1) < size + 64:
        block += 1
    if arena.starts[block] == 0:
        start = _allocate(_SMALLEST_BLOCK << (block - 1))
        if start == 0:
            raise MemoryError("the search needs more memory than there is")
        end = start + (_SMALLEST_BLOCK << (block - 1))
        arena.starts[block], arena.ends[block] = start, end
        if end - start > 2 * _HUGE_PAGE:
            first_page = (start + _HUGE_PAGE - 1) & -_HUGE_PAGE
            _ask_for_huge_pages(first_page, (end & -_HUGE_PAGE) - first_page)
    _enter(arena, block)
    arena.top = (arena.start + 63) & -64


@inlined
def alloc_bytes(arena: Arena, count: int) -> Bytes:
    size = (count + SLACK + 63) & -64
    if arena.top + size > arena.end:
        _grow(arena, size)
    arena.top += size
    return as_bytes(arena.top - size)


@inlined
def alloc32(arena: Arena, count: int) -> Int32s:
    return as_int32s(alloc_bytes(arena, 4 * count))


@inlined
def alloc64(arena: Arena, count: int) -> Int64s:
    return as_int64s(alloc_bytes(arena, 8 * count))


@inlined
def release(arena: Arena, mark: int) -> None:
    """Give back all that was taken since `arena.top` was `mark`."""
    while not arena.start <= mark <= arena.end:
        _enter(arena, arena.block - 1)
    arena.top = mark
