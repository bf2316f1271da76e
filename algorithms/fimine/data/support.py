"""A minimum support as users give it, and the count of rows that it stands for."""

import math
import numbers
import re
from dataclasses import dataclass
from fractions import Fraction

from fimine.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})(e[+-]?\d{1,2})?", re.IGNORECASE)


def parse_decimal(given: object) -> Fraction | None:
    """The exact value of a number, a numeral or a percentage, or None if it is none of these.

    A float stands for the decimal that it prints as: 0.07, and not the binary value above that.
    """
    if isinstance(given, Fraction):
        return given
    text = str(given).strip()
    number = text.removesuffix("%").rstrip()
    if isinstance(given, str | numbers.Number) and _NUMBER.fullmatch(number):
        return Fraction(number) / (1 if number == text else 100)
    return None


@dataclass(frozen=True)
class Support:
    """A count (`959`), a fraction (`0.3`; `1.0` is every row) or a percentage (`30%`).

    >>> [Support.parse(given).count(100) for given in (7, 0.07, "7%", 1, 1.0)]
    [7, 7, 7, 1, 100]
    """

    value: int | Fraction
    text: str

    @classmethod
    def parse(cls, given: "Support | float | str") -> "Support":
        if isinstance(given, Support):
            return given
        text, value = str(given).strip(), parse_decimal(given)
        if value is None:
            raise _bad_support(text, "is not a number")
        if value <= 0:
            raise _bad_support(text, "is not above zero")
        if text.lstrip("+").isdecimal():
            return cls(int(value), text)
        if value > 1:
            raise _bad_support(text, "is more than every row")
        return cls(value, text)

    def count(self, n_rows: int) -> int:
        """The least number of rows that meets this support, rounded up exactly.

        The float `5 / 6` prints as a little more than five sixths, but it means 5 of 6 rows.
        """
        if isinstance(self.value, int):
            return self.value
        count = max(1, math.ceil(self.value * n_rows))
        return count - 1 if count > 1 and self.text == str((count - 1) / n_rows) else count

    def __str__(self) -> str:
        return self.text


def _bad_support(text: str, cause: str) -> InputError:
    return InputError(
        f"the support {text!r} {cause}; give a count (50), a fraction (0.3) or a percentage (30%)"
    )
