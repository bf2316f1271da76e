"""Limits on the length of results."""

from typing import NamedTuple

from fimine.errors import InputError, check_integer

UNLIMITED = 2**31 - 1


class Lengths(NamedTuple):
    """The lengths from `min` to `max`, both included."""

    min: int = 0
    max: int = UNLIMITED

    @classmethod
    def parse(cls, min_length: int | None, max_length: int | None) -> "Lengths":
        low = 0 if min_length is None else check_integer("the minimum length", min_length, 0)
        if max_length is None:
            return cls(min(low, UNLIMITED))
        high = check_integer("the maximum length", max_length, 1)
        if low > high:
            raise InputError(f"the minimum length, {low}, is above the maximum, {high}")
        return cls(min(low, UNLIMITED), min(high, UNLIMITED))

    def shifted(self, by: int) -> "Lengths":
        return Lengths(min(self.min + by, UNLIMITED), min(self.max + by, UNLIMITED))

    def admit_all(self, shortest: int, longest: int) -> bool:
        """Whether every length from `shortest` to `longest` is within the limits."""
        return self.min <= shortest and longest <= self.max
