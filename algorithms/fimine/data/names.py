"""The user's names for the ids 0, 1, ... that miners work with."""

import json
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError

DIVIDER = "|"  # stands between the two sides of a result in a line of text

_PADDING = 64  # kernels copy names a vector at a time, and may read past the last one
_MAX_TO_SUGGEST = 100_000  # names among which a misspelt one is looked for
_NUMERAL = re.compile(r"0|-?[1-9][0-9]{0,30}")
_NUMERALS = re.compile(f"(?:(?:{_NUMERAL.pattern}) )*+".encode())
_NEEDS_QUOTES = re.compile(r'[\s"\x00-\x1f]')


def format_name(name: object) -> str:
    """A name as one word of a line. It is quoted as in JSON if it would not read back as one.

    >>> print(format_name("milk"), format_name("whole milk"), format_name('12"'))
    milk "whole milk" "12\\""
    """
    text = str(name)
    return json.dumps(text, ensure_ascii=False) if not text or _NEEDS_QUOTES.search(text) else text


def typed(texts: list[str]) -> list[Any]:
    """Names from a file: integers if all of them are written as integers, and else strings."""
    return list(map(int, texts)) if all(map(_NUMERAL.fullmatch, texts)) else texts


def sorted_by_name(objects: Sequence[Any], ids: Iterable[int]) -> list[int]:
    """Ids in the order of their names, or of the names' text if they cannot be compared."""
    try:
        return sorted(ids, key=objects.__getitem__)
    except TypeError:
        return sorted(ids, key=lambda item: repr(objects[item]))


class StringTable:
    """Names as they are printed: `text[starts[i]:starts[i + 1]]` is name i and a blank."""

    def __init__(self, text: bytes, starts: NDArray[np.int64]) -> None:
        self.text = np.frombuffer(text + bytes(_PADDING), np.uint8)
        self.starts = starts

    @classmethod
    def of(cls, texts: Iterable[str]) -> "StringTable":
        words = [text.encode(errors="backslashreplace") for text in texts]
        return cls(b"".join(words), np.cumsum([0, *map(len, words)], dtype=np.int64))

    @classmethod
    def of_names(cls, names: Sequence[Any]) -> "StringTable":
        """The names as `format_name` writes them."""
        words = list(map(str, names))
        if not all(words) or _NEEDS_QUOTES.search("".join(words)):
            return cls.of(f"{format_name(word)} " for word in words)
        text = " ".join([*words, ""]).encode(errors="backslashreplace")
        return cls(
            text, np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord(" ")) + 1)
        )

    def tobytes(self) -> bytes:
        return self.text[:-_PADDING].tobytes()

    def find(self, word: str) -> int:
        """The index of a name that has no blank, or -1."""
        start = (b" " + self.tobytes()).find(f" {word} ".encode())
        return -1 if start < 0 else int(np.searchsorted(self.starts, start))

    def plus(self, text: str) -> "StringTable":
        """This table with one more text at its end."""
        joined = self.tobytes() + text.encode()
        return StringTable(joined, np.append(self.starts, len(joined)))

    def take(self, indexes: NDArray[Any]) -> "StringTable":
        """The table of the texts with these indexes."""
        ends = self.starts[indexes + 1]
        lengths = ends - self.starts[indexes]
        starts = np.append(0, np.cumsum(lengths))
        letters = np.arange(starts[-1]) + np.repeat(ends - starts[1:], lengths)
        return StringTable(self.text[letters].tobytes(), starts)


class Names(Sequence[Any]):
    """A list of names that comes from objects or from a file's text, and converts on demand.

    Names from a file are integers if all of them are written as integers, and else strings.
    """

    divider: int | None = None  # the id that stands between two sides; see `TwoSidedNames`
    has_events = False  # whether the ids are those of sequences; see `ElementNames`
    are_sorted = False  # whether the names of each side are known to be in their order

    def __init__(self, source: Iterable[Any] | StringTable) -> None:
        if isinstance(source, StringTable):
            self.string_table = source
            self._count = len(source.starts) - 1
        else:
            self.objects = source.tolist() if isinstance(source, np.ndarray) else list(source)
            self._count = len(self.objects)

    @cached_property
    def objects(self) -> list[Any]:
        text = self.string_table.tobytes()
        if _NUMERALS.fullmatch(text):
            return list(map(int, text.split()))
        return text.decode().split(" ")[:-1]

    @cached_property
    def string_table(self) -> StringTable:
        return StringTable.of_names(self.objects)

    def ids_of(self, names: Any, what: str) -> tuple[int, ...]:
        """The ids of a collection of names, or of one name. `what` they are is for the error.

        A number and its text stand for each other, since a command line has only text.

        >>> Names([10, 20, 30]).ids_of([30, "10"], "item")
        (2, 0)
        """
        is_one = isinstance(names, str | bytes) or not isinstance(names, Iterable)
        if is_one or (isinstance(names, tuple) and names in self._ids):
            names = [names]
        return tuple(self._id_of(name, what) for name in names)

    @cached_property
    def _ids(self) -> dict[Any, int]:
        return dict(zip(self.objects, range(len(self)), strict=True))

    def _id_of(self, name: Any, what: str) -> int:
        if isinstance(name, Hashable):
            for spelling in (name, str(name), *typed([str(name)])):
                if spelling in self._ids:
                    return self._ids[spelling]
        from difflib import get_close_matches

        words = [known for known in self.objects[:_MAX_TO_SUGGEST] if isinstance(known, str)]
        nearest = get_close_matches(str(name), words, n=1)
        hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
        raise InputError(f"the data has no {what} {name!r}{hint}")

    @property
    def side_ranges(self) -> list[range]:
        """The ids of each side. Most data has only one."""
        if self.divider is None:
            return [range(len(self))]
        return [range(self.divider), range(self.divider + 1, len(self))]

    @property
    def sides(self) -> list[list[Any]]:
        """The names of each side."""
        return [self.objects[side.start : side.stop] for side in self.side_ranges]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self.objects[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.objects)

    def __repr__(self) -> str:
        return f"Names({self.objects!r})"


class TwoSidedNames(Names):
    """The names of a left side, then the divider, then the names of a right side.

    A result with two sides is one list of these ids, with the divider between its sides. The same
    name may be on both sides.
    """

    divider: int

    def __init__(
        self, left: Sequence[Any], right: Sequence[Any], *, divider: str = DIVIDER
    ) -> None:
        super().__init__([*left, divider, *right])
        self.divider = len(left)

    @cached_property
    def string_table(self) -> StringTable:
        divider = self[self.divider]
        if list(map(str, self)).count(divider) == 1:
            return StringTable.of_names(self.objects)
        words = [f'"{divider}"' if word == divider else word for word in map(format_name, self)]
        words[self.divider] = divider
        return StringTable.of(f"{word} " for word in words)
