"""The user's names for the ids 0, 1, ... that miners work with."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PADDING = 64  # kernels copy names by whole vectors
_NUMERAL = re.compile(r"0|-?[1-9][0-9]{0,30}")
_NUMERALS = re.compile(f"(?:(?:{_NUMERAL.pattern}) )*+".encode())
_UNCLEAR = re.compile(r'[\s"\x00-\x1f]')


def format_name(name: object) -> str:
    """A name as one word of a line: itself, or a JSON string if it would not read back as one.

    >>> print(spell("milk"), spell("whole milk"), spell('12"'))
    milk "whole milk" "12\\""
    """
    text = str(name)
    return json.dumps(text, ensure_ascii=False) if not text or _UNCLEAR.search(text) else text


def typed(texts: list[str]) -> list[Any]:
    """Names from a file: integers if all of them are written as integers, and else strings."""
    return list(map(int, texts)) if all(map(_NUMERAL.fullmatch, texts)) else texts


class StringTable:
    """Names as they are printed: `text[starts[i]:starts[i + 1]]` is name i and a blank."""

    def __init__(self, text: bytes, starts: NDArray[np.int64]) -> None:
        self.text = np.frombuffer(text + bytes(_PADDING), np.uint8)
        self.starts = starts

    @classmethod
    def of(cls, texts: Iterable[str]) -> "StringTable":
        words = [text.encode(errors="backslashreplace") for text in texts]
        return cls(b"".join(words), np.cumsum([0, *map(len, words)], dtype=np.int64))

    def tobytes(self) -> bytes:
        return self.text[:-_PADDING].tobytes()


class Names(Sequence[Any]):
    """A list of names that comes from objects or from a file's text, and converts on demand.

    Names from a file are integers if all of them are written as integers, and else strings.
    """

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
        return StringTable.of(f"{format_name(name)} " for name in self.objects)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self.objects[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.objects)

    def __repr__(self) -> str:
        return f"Names({self.objects!r})"
