"""The fields of a table in memory, each stored as the code of its value."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32
from numpy.typing import NDArray

from fimine.data.transactions import ranges
from fimine.native.jit import entry

Integers = NDArray[np.integer[Any]]

EMPTY = -1  # the code of an empty field
UNREAD = -2  # the code of a field that is not empty, in a column that was not asked for


class Texts(Sequence[str]):
    """The strings `utf8[starts[i] : ends[i]]`, which are decoded only when they are used."""

    def __init__(self, utf8: bytes, starts: Integers, ends: Integers) -> None:
        self.utf8, self.starts, self.ends = utf8, starts, ends

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            return self.utf8[self.starts[index] : self.ends[index]].decode()
        return Texts(self.utf8, self.starts[index], self.ends[index])

    def __iter__(self) -> Iterator[str]:
        utf8, bounds = self.utf8, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return iter([utf8[start:end].decode() for start, end in bounds])


class Column(NamedTuple):
    """A dictionary-encoded column: row r holds `values[codes[r]]`, or nothing if the code is -1."""

    codes: Integers
    values: Sequence[Any] | NDArray[Any]

    def renamed(self, names: Iterable[Hashable | None]) -> "Column":
        """Return the column with each value replaced by the one at its index in `names`.

        Equal names are merged into one value, and the name None makes a row empty.
        """
        ids: dict[Hashable, int] = {}
        new = [EMPTY if name is None else ids.setdefault(name, len(ids)) for name in names]
        return Column(np.array([*new, EMPTY], np.int32).take(self.codes), list(ids))

    def take(self, rows: Any) -> "Column":
        """Return these rows, with only the values that they hold, in order of first appearance."""
        codes, used = np.array(self.codes[rows], np.int32), np.empty(len(self.values), np.int32)
        used = used[: _renumber(codes, np.zeros(len(self.values), np.int32), used)]
        values: Any = self.values
        is_array = isinstance(values, Texts | np.ndarray)
        return Column(codes, values[used] if is_array else [values[code] for code in used.tolist()])


@entry()
def _renumber(codes: NDArray[np.int32], seen: NDArray[np.int32], used: NDArray[np.int32]) -> int:
    """Number the codes by their first appearance, list the old ones in `used`, and count them.

    `seen` starts as zeros, and holds 1 + the new code of each old one.
    """
    count = 0
    for row in range(len(codes)):
        if codes[row] >= 0:
            old = uint32(codes[row])
            if not seen[old]:
                used[count] = old
                count += 1
                seen[old] = count
            codes[row] = seen[old] - 1
    return count


@entry()
def _pick(
    fields: NDArray[np.int32], offsets: NDArray[np.int64], position: int, codes: NDArray[np.int32]
) -> None:
    for row in range(len(codes)):
        at = offsets[row] + position
        codes[row] = fields[at] if at < offsets[row + 1] else EMPTY


class Row(NamedTuple):
    line: int  # at which the row starts, from 1
    fields: list[str]

    @property
    def width(self) -> int:
        """The number of fields up to the last one that is not empty."""
        return max(position for position, field in enumerate(self.fields, 1) if field)


class Grid(NamedTuple):
    """The rows of a table that are not blank. They may differ in length.

    Row r starts at line `lines[r]`, and has the fields from `offsets[r]` up to `offsets[r + 1]`.
    """

    fields: Column
    offsets: Integers
    lines: Integers

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @property
    def widths(self) -> Integers:
        return np.diff(self.offsets)

    def below(self, line: int) -> "Grid":
        """The rows that start after a line."""
        first = int(np.searchsorted(self.lines, line, "right"))
        start = self.offsets[first]
        fields = self.fields._replace(codes=self.fields.codes[start:])
        return Grid(fields, self.offsets[first:] - start, self.lines[first:])

    def take(self, rows: Integers) -> "Grid":
        """The rows with these indexes."""
        starts, ends = self.offsets[rows].astype(np.int64), self.offsets[rows + 1].astype(np.int64)
        fields = self.fields._replace(codes=self.fields.codes[ranges(starts, ends)])
        return Grid(fields, np.append(0, np.cumsum(ends - starts)), self.lines[rows])

    def codes_at(self, position: int) -> Integers:
        """The code of each row's field at an index. It is `EMPTY` if the row is too short."""
        codes, offsets = np.empty(self.n_rows, np.int32), np.asarray(self.offsets, np.int64)
        _pick(np.ascontiguousarray(self.fields.codes, np.int32), offsets, position, codes)
        return codes

    def column(self, position: int) -> Column:
        """The column at an index, with only its own values."""
        return Column(self.codes_at(position), self.fields.values).take(slice(None))

    def positions(self) -> tuple[Integers, Integers]:
        """Return the row and the column of each field."""
        rows = np.repeat(np.arange(self.n_rows, dtype=np.int32), self.widths)
        return rows, np.arange(len(rows)) - self.offsets[rows]

    def rows(self, count: int) -> list[Row]:
        """The first rows, as text."""
        offsets = self.offsets[: count + 1].tolist()
        codes, values = self.fields.take(slice(offsets[-1]))
        fields = np.array([*values, ""], object)[codes].tolist()
        bounds = zip(self.lines[:count].tolist(), offsets, offsets[1:], strict=False)
        return [Row(line, fields[start:end]) for line, start, end in bounds]
