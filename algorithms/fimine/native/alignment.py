"""Aligning sizes and arrays to cache lines and vectors."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fimine.native.jit import inlined

CACHE_LINE = 64  # bytes


@inlined
def round_up(size: int, multiple: int) -> int:
    """Round `size` up to a multiple of a power of two."""
    return (size + (multiple - 1)) & -multiple


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """An array of `count` zeros that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype)
