"""Bounds checks for the readers' raw pointers, which numba's own checks do not cover.

After `install`, every array that a reader makes and every block that it takes from an arena borders
on a guard page, so that an access one byte too far is a segmentation fault. This changes the
compiled code, and therefore needs a process and a cache of its own.
"""

import ctypes
import importlib
import mmap

import llvmlite.binding
import numpy as np

from fimine.native.arena import SLACK
from fimine.native.jit import call_llvm, inlined, primitive
from fimine.native.pointers import I64, as_bytes, as_int64s

MODULES = [
    *(f"readers.text.{name}" for name in ["lines", "splitting", "streams", "tokens"]),
    *(f"readers.tables.{name}" for name in ["layouts", "long"]),
    *(f"readers.graphs.{name}" for name in ["edge_list", "files", "numbers", "pairs"]),
    *(f"sinks.{name}" for name in ["answers", "digest"]),
]
PAGE = mmap.PAGESIZE
GARBAGE = 0xA5

_protect = ctypes.CDLL(None).mprotect
_protect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


class GuardedNumpy:
    """Replaces numpy in the readers, and allocates each array between two guard pages.

    An array can border on only one of the two. `at_end` says whether that is the one after it.
    """

    def __init__(self):
        self.at_end = True
        self.taken = []  # This keeps the arenas' blocks alive until the caller clears it.

    def __getattr__(self, name):
        return getattr(np, name)

    def zeros(self, shape, dtype):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        room = -(-size // PAGE) * PAGE
        pages = np.frombuffer(mmap.mmap(-1, room + 2 * PAGE, mmap.MAP_PRIVATE), np.uint8)
        for guard in (0, PAGE + room):
            assert _protect(pages.ctypes.data + guard, PAGE, 0) == 0
        return np.ndarray(shape, dtype, pages, PAGE + (room - size if self.at_end else 0))

    def full(self, shape, value, dtype):
        array = self.zeros(shape, dtype)
        array[...] = value
        return array

    def empty(self, shape, dtype):
        array = self.zeros(shape, dtype)
        array.reshape(-1).view(np.uint8)[:] = GARBAGE
        return array

    def frombuffer(self, *arguments):
        return self.ascontiguousarray(np.frombuffer(*arguments))

    def ascontiguousarray(self, values, dtype=None):
        array = np.ascontiguousarray(values, dtype)
        return self.full(array.shape, array, array.dtype)


numpy = GuardedNumpy()


@ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
def _take(size):
    numpy.taken.append(array := numpy.empty(size + SLACK, np.uint8))
    return array.ctypes.data


@primitive(lambda size: size)
def _call_take(builder, size):
    return call_llvm(builder, "take_guarded", I64, size)


@inlined
def _take_bytes(arena, count):
    return as_bytes(_call_take(count))


@inlined
def _take64(arena, count):
    return as_int64s(_call_take(8 * count))


def install():
    """Give the readers guard pages, and buffers so small that short files fill them."""
    from fimine.readers.tables import long
    from fimine.readers.text import splitting, tokens

    llvmlite.binding.add_symbol("take_guarded", ctypes.cast(_take, ctypes.c_void_p).value)
    tokens.alloc_bytes, tokens.alloc64, tokens._INITIAL_BITS = _take_bytes, _take64, 3
    splitting.CHUNK_SIZE, splitting._MIN_PART_BYTES, long._CHUNK_BYTES = 0, 64, 0
    for name in MODULES:
        importlib.import_module(f"fimine.{name}").np = numpy
