"""Sorting inside a kernel."""

from fimine.native.jit import kernel
from fimine.native.pointers import Int32s, Int64s


@kernel
def sort(keys: Int32s | Int64s, count: int) -> None:
    """Sort in ascending order by Shellsort. For short lists, as most are, it is insertion sort."""
    gap = 1
    while 12 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for index in range(gap, count):
            key, hole = keys[index], index
            while hole >= gap and keys[hole - gap] > key:
                keys[hole] = keys[hole - gap]
                hole -= gap
            keys[hole] = key
        gap //= 3
