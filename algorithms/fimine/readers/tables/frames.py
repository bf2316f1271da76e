"""What the layouts need of a table, whether it comes from a file or from a library's data frame."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.readers.tables.elements import Elements, encode, encode_rows, is_missing
from fimine.readers.tables.options import layout_needed
from fimine.readers.text.grid import Column, Integers

# The rows, the columns and the values of some entries, which include all those that are not zero.
Entries = tuple[Integers, Integers, NDArray[Any]]

_ABSENT = {"", "false", "f", "no", "n", "-", "?", "na", "nan", "n/a", "null", "none"}
_PRESENT = {"true", "t", "yes", "y", "x"}
_LISTS = (list, tuple, set, frozenset, np.ndarray)


class Reading(NamedTuple):
    """Transactions, and the facts for the notice that says how they were read."""

    data: Transactions
    amount: tuple[int, str]  # how much was read, such as (7, "line")
    details: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    ids: Sequence[Column] = ()  # in the layout long, the id columns with a row for each transaction


class Frame(ABC):
    """A rectangular table with labelled columns."""

    unit = "row"  # what messages call a row

    def __init__(self, labels: Sequence[Hashable], n_rows: int) -> None:
        self.labels, self.n_rows = labels, n_rows

    @abstractmethod
    def column(self, position: int) -> Column:
        """A column of single values. Missing values and blank strings are empty."""

    def lists(self, position: int) -> Elements | None:
        """The elements of a column that holds a list in each row, or None for any other column."""
        return None

    def is_numeric(self, position: int) -> bool:
        """Whether the type of a column allows only numbers or booleans."""
        return False

    def place(self, row: int) -> str:
        """Where the user finds a row."""
        return f"row {row + 1}"

    def entries(self, positions: Sequence[int], declared: bool) -> Iterator[Entries]:
        """The entries of one-hot columns. Words count only if the user `declared` that layout."""
        for index, position in enumerate(positions):
            rows, numbers = self.nonzero(position, declared)
            yield rows, np.full(len(rows), index), numbers

    def nonzero(self, position: int, declared: bool) -> tuple[Integers, NDArray[Any]]:
        """The rows in which a column of quantities is not zero, and its values there."""
        label, (codes, values) = self.labels[position], self.column(position)
        numbers = np.array([*map(quantity, values), 0], np.float64)
        for code, value in enumerate(values):
            if not declared and isinstance(value, str):
                raise not_onehot(label, value)
            if np.isnan(numbers[code]):
                raise InputError(
                    f"{self.place(int(np.argmax(codes == code)))}: the column {label!r} holds "
                    f"{value!r:.60}, which is not 0 or 1, true or false, or a quantity; "
                    "if the column holds ids, name it as the id column to leave it out"
                )
        rows = np.flatnonzero((numbers != 0)[codes])
        return rows, numbers[codes[rows]]

    def not_single_values(self, position: int) -> InputError:
        """The error for a column whose values are needed one by one, but are collections."""
        return InputError(
            f"the column {self.labels[position]!r} holds lists or records; "
            "a list can only hold the items of a row, in the layout basket or long"
        )


class ObjectFrame(Frame):
    """A table whose columns are sequences of Python objects."""

    @abstractmethod
    def objects(self, position: int) -> Sequence[Any]:
        """The values of a column."""

    def column(self, position: int) -> Column:
        try:
            return encode(self.objects(position))
        except TypeError:
            raise self.not_single_values(position) from None

    def lists(self, position: int) -> Elements | None:
        values = self.objects(position)
        first = next((v for v in values if isinstance(v, _LISTS) or not is_missing(v)), None)
        if not isinstance(first, _LISTS):
            return None
        lists = (v if isinstance(v, _LISTS) else (v,) for v in values)
        return encode_rows(lists)[0]


class ColumnsFrame(ObjectFrame):
    """A table that is given as a sequence of values for each label."""

    def __init__(self, labels: Sequence[Hashable], columns: Sequence[Sequence[Any]]) -> None:
        super().__init__(labels, max(map(len, columns), default=0))
        self.columns = columns

    def objects(self, position: int) -> Sequence[Any]:
        return self.columns[position]


def quantity(value: Any) -> float:
    """Convert a quantity or a word like `yes` to a number, and anything else to NaN.

    Only the sign of the result is meaningful.
    """
    text = str(value).strip().casefold()
    if text in _ABSENT or text in _PRESENT:
        return text in _PRESENT
    # Accounts write a negative number as `(3)` or `3-`.
    sign = -1 if text.startswith(("(", "−")) or text.endswith("-") else 1
    try:
        # A comma may mark decimals or thousands, but the sign is the same either way.
        return sign * float(text.strip("()−").removesuffix("-").replace(",", "").replace(" ", ""))
    except ValueError:
        return np.nan


def not_onehot(label: Hashable, value: Any) -> InputError:
    """The error for a table without a layout that does not hold only 0 and 1."""
    return layout_needed(f"the column {label!r} holds {value!r:.40}, which is neither 0 nor 1")
