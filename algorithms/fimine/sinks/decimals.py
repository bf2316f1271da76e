"""Writes a float as a decimal numeral, in compiled code."""

import numpy as np

from fimine.native.jit import inlined
from fimine.native.pointers import Bytes

MAX_DECIMAL_BYTES = 48
_ZERO, _POINT, _MINUS = b"0.-"


@inlined
def append_decimal(target: Bytes, value: float, n_digits: int) -> Bytes:
    """Write 2 to 15 significant digits, as in `0.7` or `12.0`, and return where they end.

    The value must be 0, or have a size from 1e-25 to 1e15. A whole part is never rounded.
    """
    if value < 0:
        target[0] = _MINUS
        target, value = target + 1, -value
    least = 1  # the least number that has `n_digits` digits
    for _ in range(n_digits - 1):
        least *= 10
    n_whole, n_places, scale, bound = 1, n_digits - 1, float(least), 10.0
    while value >= bound:
        n_whole, bound = n_whole + 1, 10 * bound
        if n_places > 1:
            n_places, scale = n_places - 1, scale / 10
    while 0 < value * scale < least:
        n_places, scale = n_places + 1, 10 * scale
    digits = int(value * scale + 0.5)
    n_whole += digits >= bound * scale  # Rounding can turn 9.99 into 10.0.
    rest, n_kept = _write_digits(target + n_whole + 1, digits, n_places)
    _write_digits(target, rest, n_whole)
    target[n_whole] = _POINT
    return target + n_whole + 1 + n_kept


@inlined
def _write_digits(target: Bytes, number: int, count: int) -> tuple[int, int]:
    """Write the last `count` digits. Return the rest, and the length without trailing zeros."""
    length = 1
    for place in range(count - 1, -1, -1):
        rest = int(np.int64(np.uint64(number) // np.uint64(10)))  # It is quicker without a sign.
        digit, number = number - 10 * rest, rest
        target[place], length = _ZERO + digit, max(length, (place + 1) * (digit > 0))
    return number, length
