"""Sequences in the formats of other authors' programs, with their items numbered from 1."""

from pathlib import Path

import numpy as np

import fimine
from fimine.data.names import StringTable
from fimine.data.transactions import format_lists


def _read_from_one(plain: Path) -> "fimine.Sequences":
    data = fimine.read_sequences(plain)
    numbers = np.argsort(np.argsort(data.names.objects)) + 1
    return fimine.Sequences(data.offsets, data.elements, numbers, trusted=True)


def _write_lines(data: "fimine.Sequences", ids: np.ndarray, words: list[str], path: Path) -> None:
    with path.open("wb") as file:
        for text in format_lists(data.offsets, ids, StringTable.of(words), "\n"):
            file.write(text.data)


def write_spmf(plain: Path, path: Path) -> None:
    _read_from_one(plain).write(path)


def write_tokens(plain: Path, path: Path) -> None:
    """Write a token for each event. The file stays empty if some event has several items."""
    data = _read_from_one(plain)
    path.touch()
    if not data.has_sets:
        _write_lines(data, data.elements >> 1, [f"{name} " for name in data.names], path)


def write_signed(plain: Path, path: Path) -> None:
    """Write each item that starts an event with a minus sign, and beside that the item supports."""
    data = _read_from_one(plain)
    starts_event = np.roll(data.elements, 1) & 1
    words = [f"{sign}{name} " for name in data.names for sign in ("", "-")]
    np.savetxt(path.with_suffix(".supports"), data.supports, "%d")
    _write_lines(data, data.elements & ~1 | starts_event, words, path)
