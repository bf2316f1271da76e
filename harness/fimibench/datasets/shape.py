"""Measures the shape of a data file, and checks whether a file is the catalog's dataset.

The *shape* is a few figures that give the size of the data, such as its rows and items.
"""

import hashlib
import math
from pathlib import Path

from fimibench.datasets.entries import CatalogEntry
from fimine.kinds import KINDS


def describe(path: Path, kind: str) -> dict[str, float]:
    """Read a file as the data in which patterns of this kind are found, and return its shape."""
    return KINDS[kind].data.read(path).describe()


def has_known_hash(path: Path, entry: CatalogEntry) -> bool:
    if entry.sha256 is None:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == entry.sha256


def shape_difference(path: Path, entry: CatalogEntry) -> str | None:
    """Say how a file differs from an entry's published shape, or return None if it does not."""
    found = describe(path, entry.kind)
    for key, published in entry.shape.items():
        # A published mean is rounded, whereas the other figures are exact.
        if not math.isclose(found[key], published, rel_tol=0.005 if key == "mean_length" else 0):
            return f"{key} is {found[key]:,.10g}, not {published:,}"
    return None
