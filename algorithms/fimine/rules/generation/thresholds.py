"""A least confidence or lift as users give it, and its exact comparison with a ratio of counts."""

import numbers
from fractions import Fraction

from fimine.data.support import parse_decimal
from fimine.errors import InputError
from fimine.native.jit import kernel
from fimine.native.structs import Struct

_SMALL_DENOMINATOR = 10**7


def _parse(given: object) -> Fraction | None:
    """The float `5 / 6` prints as a little more than five sixths, but it means five sixths."""
    value = parse_decimal(given)
    if value is None or isinstance(given, str | numbers.Rational):
        return value
    simple = value.limit_denominator(_SMALL_DENOMINATOR)
    return simple if float(simple) == float(value) else value


def parse_confidence(given: object) -> Fraction:
    """A fraction from 0 to 1, or a percentage.

    >>> parse_confidence(0.7), parse_confidence("70%"), parse_confidence(5 / 6)
    (Fraction(7, 10), Fraction(7, 10), Fraction(5, 6))
    """
    value = _parse(given)
    if value is None or not 0 <= value <= 1:
        raise InputError(
            f"the confidence must be a fraction from 0 to 1 (0.7) or a percentage (70%), "
            f"not {given!r}"
        )
    return value


def parse_lift(given: object) -> Fraction:
    value = Fraction(0) if given is None else _parse(given)
    if value is None or value < 0:
        raise InputError(f"the least lift must be a number from 0 up, such as 1.5, not {given!r}")
    return value


class Threshold(Struct):
    """A fraction that fits in words, and is met by the same ratios as the user's fraction."""

    numerator: int
    denominator: int
    is_strict: bool  # a ratio must be above the fraction, and not merely equal to it

    def __init__(self, value: Fraction, largest: int) -> None:
        """`largest` bounds both terms of the ratios that will be compared with `value`.

        No such ratio lies between `value` and the nearest fraction whose terms are that small.
        """
        if value <= 1:
            nearest = value.limit_denominator(largest)
        else:
            nearest = 1 / max(1 / value, Fraction(1, largest)).limit_denominator(largest)
        super().__init__(
            numerator=nearest.numerator, denominator=nearest.denominator, is_strict=nearest < value
        )


@kernel
def meets(threshold: Threshold, numerator: int, denominator: int) -> bool:
    """Compare the terms of the two continued fractions, since products could overflow."""
    top, bottom, is_reversed = threshold.numerator, threshold.denominator, False
    while numerator // denominator == top // bottom:
        numerator, top = numerator % denominator, top % bottom
        if numerator == 0 and top == 0:
            return threshold.is_strict == 0
        if numerator == 0 or top == 0:
            return (top == 0) != is_reversed
        numerator, denominator, top, bottom = denominator, numerator, bottom, top
        is_reversed = not is_reversed
    return (numerator // denominator > top // bottom) != is_reversed
