"""Dividing a pass over a large input among threads."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_SMALLEST_SHARE = 1 << 19  # steps of about a nanosecond


def count_parts(size: int, smallest: int, n_threads: int) -> int:
    """How many parts to make of `size` things, if a thread is worth at least `smallest` of them."""
    return max(1, min(n_threads, size // smallest))


def run_parallel(function: Callable[[int, threading.Event], T], n_parts: int) -> list[T]:
    """Call `function(part, failed)` for each part in parallel, the first on this thread.

    `failed` is set if this thread's part raises, or on Ctrl-C; a long part should then return.
    """
    failed = threading.Event()
    if n_parts == 1:
        return [function(0, failed)]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(n_parts - 1, "fimine") as pool:
        try:
            others = [pool.submit(function, part, failed) for part in range(1, n_parts)]
            return [function(0, failed), *(other.result() for other in others)]
        finally:
            failed.set()


def parallel_for(function: Callable[[int, int], T], size: int, n_threads: int) -> list[T]:
    """Call `function(first, end)` in parallel, for equal shares of `range(size)`."""
    n = count_parts(size, _SMALLEST_SHARE, n_threads)
    return run_parallel(lambda part, _: function(size * part // n, size * (part + 1) // n), n)


def parallel_sort(array: Any, n_threads: int) -> None:
    """Sort in place: put the lower values first, and leave each side to half of the threads."""
    n = count_parts(len(array), _SMALLEST_SHARE, n_threads)
    if n == 1:
        array.sort()
        return
    middle = len(array) * (n // 2) // n
    array.partition(middle)
    sides = (array[:middle], n // 2), (array[middle:], n - n // 2)
    run_parallel(lambda side, _: parallel_sort(*sides[side]), 2)
