"""Limits on the length of results."""

from dataclasses import dataclass

from fimine.errors import InputError

UNLIMITED = 2**31 - 1


def whole_number(what: str, value: int, least: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{what} must be a whole number from {least} up, not {value!r}")
    return int(value)


@dataclass(frozen=True)
class Lengths:
    """The lengths from `least` to `most`, both included."""

    least: int = 0
    most: int = UNLIMITED

    @classmethod
    def parse(cls, min_length: int | None, max_length: int | None) -> "Lengths":
        least = 0 if min_length is None else whole_number("the minimum length", min_length, 0)
        if max_length is None:
            return cls(min(least, UNLIMITED))
        most = whole_number("the maximum length", max_length, 1)
        if least > most:
            raise InputError(f"the minimum length, {least}, is above the maximum, {most}")
        return cls(min(least, UNLIMITED), min(most, UNLIMITED))

    def __contains__(self, length: int) -> bool:
        return self.least <= length <= self.most

    def admit_all(self, longest: int) -> bool:
        return self.least <= 1 and longest <= self.most
