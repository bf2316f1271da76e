"""Bounds checks for compiled code, whose raw pointers nothing else checks.

After `install`, every numpy array, every allocation from an arena and every block of a heap ends
at a page that may not be touched. Going one byte too far is then a segmentation fault. An arena's
allocation has just the bytes that `arena.py` promises, and uninitialised memory holds garbage.

This changes the compiled code, so it needs a process of its own. As a plugin it guards any tests:

    pytest -n0 -p guard_pages tests/algorithms/sinks
"""

import ctypes
import dis
import mmap
import os
import sys
import threading

import llvmlite.binding
import numba
import numpy as np
from numba.extending import intrinsic

PAGE = mmap.PAGESIZE
GARBAGE = 0xA5
MAX_ALLOCATIONS = 1 << 14  # that one arena holds at a time
_SET_HANDLER = 304  # the place of PyDataMem_SetHandler in numpy's C API

# An allocation can touch only one guard page. If this is 0, it is the one before its start.
at_end = ctypes.c_int64(1)

_word = ctypes.c_int64
_libc = ctypes.CDLL(None)
_mmap, _munmap, _mprotect, _memset, _memmove = (
    ctypes.CFUNCTYPE(_word, *[_word] * n_arguments)((name, _libc))
    for name, n_arguments in {
        "mmap": 6,
        "munmap": 2,
        "mprotect": 3,
        "memset": 3,
        "memmove": 3,
    }.items()
)
_AT_END = ctypes.addressof(at_end)
_PRIVATE = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
_READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE


@intrinsic
def _words_at(_, address):
    pointer = numba.types.CPointer(numba.int64)
    return pointer(address), lambda c, builder, _, a: builder.inttoptr(
        a[0], c.get_value_type(pointer)
    )


# A mapping has a page that notes the size, a guard page, the pages for the data, and a guard page.
@numba.njit
def _map(size):
    room = -(-max(size, 1) // PAGE) * PAGE
    start = _mmap(0, room + 3 * PAGE, _READ_WRITE, _PRIVATE, -1, 0)
    if (
        start == -1
        or _mprotect(start + PAGE, PAGE, 0)
        or _mprotect(start + 2 * PAGE + room, PAGE, 0)
    ):
        return 0
    _words_at(start)[0], _words_at(start)[1] = size, room
    return start + 2 * PAGE + (room - max(size, 1)) * _words_at(_AT_END)[0]


@numba.njit
def _header(address):
    return (address & -PAGE) - 2 * PAGE


@numba.cfunc("int64(int64, int64, int64)")
def _calloc(_, count, size):
    return _map(count * size)


@numba.cfunc("int64(int64, int64, int64)")
def _realloc(_, old, size):
    """Also allocates, if `old` is 0, and frees, if `size` is negative."""
    new = _map(size) if size >= 0 else 0
    if new:
        # Most of a large buffer is never used, and filling all of it would take too long.
        _memset(new, GARBAGE, min(size, 4 * PAGE))
    if old and (new or size < 0):
        header = _words_at(_header(old))
        _memmove(new, old, max(0, min(size, header[0])))
        _munmap(_header(old), header[1] + 3 * PAGE)
    return new


@numba.cfunc("int64(int64, int64)")
def _malloc(_, size):
    return _realloc(0, 0, size)


@numba.cfunc("void(int64, int64, int64)")
def _free(_, address, __):
    _realloc(0, address, -1)


class _Handler(ctypes.Structure):
    """numpy's PyDataMem_Handler."""

    _fields_ = [("name", ctypes.c_char * 127), ("version", ctypes.c_uint8), ("slots", _word * 5)]


_handler = _Handler(b"guarded", 1, (0, *(f.address for f in (_malloc, _calloc, _realloc, _free))))


def _python_api(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


def _guard_numpy():
    pointer_of = _python_api("PyCapsule_GetPointer", _word, ctypes.py_object, ctypes.c_char_p)
    table = pointer_of(np._core._multiarray_umath._ARRAY_API, None)
    address = _word.from_address(table + 8 * _SET_HANDLER).value
    set_handler = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(address)
    new_capsule = _python_api("PyCapsule_New", ctypes.py_object, _word, ctypes.c_char_p, _word)
    capsule = new_capsule(ctypes.addressof(_handler), b"mem_handler", 0)
    set_handler(capsule)
    run = threading.Thread.run  # Each thread has a handler of its own.
    threading.Thread.run = lambda thread: (set_handler(capsule), run(thread))[1]


def _guard_shared_memory():
    """Give its own memory to each array of the library that would be a part of something else."""

    def in_library(frame):
        return frame.f_globals.get("__name__", "").startswith("fimine.")

    def frombuffer(*arguments, view=np.frombuffer, **keywords):
        array = view(*arguments, **keywords)
        return array.copy() if in_library(sys._getframe(1)) else array

    def separately(make):
        def make_rows(shape, *arguments, **keywords):
            """`a, b = np.empty((2, n))` makes two arrays, and each needs a guard page."""
            caller = sys._getframe(1)
            if in_library(caller):
                opcodes = caller.f_code.co_code[caller.f_lasti + 2 :: 2]
                if next(filter(None, opcodes)) == dis.opmap["UNPACK_SEQUENCE"]:
                    return [make(shape[1:], *arguments, **keywords) for _ in range(shape[0])]
            return make(shape, *arguments, **keywords)

        return make_rows

    np.frombuffer, np.empty, np.zeros = frombuffer, separately(np.empty), separately(np.zeros)


def _guard_arenas_and_heaps():
    from fimine.native import alignment, arena, heap
    from fimine.native.jit import inlined, kernel, llvm, primitive
    from fimine.native.pointers import as_bytes

    # The system's loader cannot find this symbol, so llvmlite loads the code that uses it.
    llvmlite.binding.add_symbol("guarded_realloc", _realloc.address)

    @primitive(int)
    def reallocate(builder, old, size):
        old = builder.ptrtoint(old, llvm.I64)
        return llvm.call(builder, "guarded_realloc", llvm.I64, llvm.I64(0), old, size)

    # `top` counts the allocations. As in a real arena, released memory stays until it is reused.
    @kernel
    def alloc_bytes(self, count):
        size, slot = count + arena.SLACK, self.top
        if slot == MAX_ALLOCATIONS:
            raise MemoryError("the guarded arena has no slot left")
        if self.ends[slot] - self.starts[slot] < size:
            reallocate(as_bytes(self.starts[slot]), -1)
            self.starts[slot] = reallocate(as_bytes(0), size)
            self.ends[slot] = self.starts[slot] + size
        self.top += 1
        is_at_end = self.ends[slot] % PAGE == 0
        return as_bytes(self.ends[slot] - size if is_at_end else self.starts[slot])

    @inlined
    def release(self, mark):
        self.top = mark

    arena.alloc_bytes, arena.release, arena._MAX_BLOCKS = alloc_bytes, release, MAX_ALLOCATIONS
    arena._free = lambda address: _realloc.ctypes(0, address, -1)
    heap._reallocate = reallocate
    alignment.aligned_zeros = np.zeros


def install():
    """Call this before any miner, reader or sink is imported."""
    from fimine.native import compiler  # noqa: F401  (numba must meet numpy's own functions)

    os.environ["NUMBA_BOUNDSCHECK"] = "1"
    _guard_numpy()
    _guard_shared_memory()
    _guard_arenas_and_heaps()


def pytest_configure(config):
    install()
