"""Writes a float as a decimal numeral, in compiled code."""

from fimine.native.jit import inlined
from fimine.native.pointers import Bytes

MAX_DECIMAL_BYTES = 48
_ZERO, _POINT, _MINUS = b"0.-"


@inlined
def append_decimal(target: Bytes, value: float, n_digits: int) -> Bytes:
    """Write 1 to 15 significant digits, as in `0.7` or `12.0`, and return where they end.

    The value must be 0, or have a size from 1e-25 to 1e15. A whole part is never rounded.
    """
    if value < 0:
        target[0] = _MINUS
        target, value = target + 1, -value
    n_whole, bound = 1, 10.0
    while value >= bound:
        n_whole, bound = n_whole + 1, 10 * bound
    n_places, scale = max(1, n_digits - n_whole), 1.0
    while 0 < value * scale < 1:
        n_places, scale = n_places + 1, 10 * scale
    digits = int(value * 10.0**n_places + 0.5)
    n_whole += digits >= bound * 10.0**n_places  # Rounding can turn 9.99 into 10.0.
    end = target + n_whole + 1 + n_places
    for place in range(n_whole + n_places, -1, -1):
        target[place] = _POINT if place == n_whole else _ZERO + digits % 10
        digits = digits if place == n_whole else digits // 10
    while end[-1] == _ZERO and end[-2] != _POINT:
        end += -1
    return end
