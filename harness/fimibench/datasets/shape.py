"""Measures the shape of a data file, and checks whether a file is the catalog's dataset.

The *shape* is a few figures that give the size of the data, such as its rows and items.
"""

import hashlib
import math
from itertools import islice
from pathlib import Path

import fimine
from fimibench.datasets.entries import CatalogEntry
from fimine.kinds import KINDS
from fimine.readers.text.streams import open_bytes

_SAMPLE_LINES = 1000


def describe(path: Path, kind: str) -> dict[str, float]:
    """Read a file as the data in which patterns of this kind are found, and return its shape."""
    return KINDS[kind].data.read(path).describe()


def holds_pairs(path: Path) -> bool:
    """Whether a file starts with lines of two words each, unlike one with a transaction a line."""
    with open_bytes(path) as file:
        return {len(line.split()) for line in islice(file, _SAMPLE_LINES)} - {0} == {2}


def read_pairs(path: Path) -> "fimine.Transactions":
    """Read a file in which each line is a transaction's id, a tab, and one of its items."""
    return fimine.read_transactions(path, "long", header=False, separator="\t")


def has_known_hash(path: Path, entry: CatalogEntry) -> bool:
    if entry.sha256 is None:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == entry.sha256


def shape_difference(path: Path, entry: CatalogEntry) -> str | None:
    """Say how a file differs from an entry's published shape, or return None if it does not."""
    return difference_from(describe(path, entry.kind), entry)


def difference_from(found: dict[str, float], entry: CatalogEntry) -> str | None:
    """Say how a shape differs from an entry's published one, or return None if it does not."""
    for key, published in entry.shape.items():
        # A published mean is rounded, whereas the other figures are exact.
        if not math.isclose(found[key], published, rel_tol=0.005 if key == "mean_length" else 0):
            return f"{key} is {found[key]:,.10g}, not {published:,}"
    return None
