"""Writes a source's data once, in its plainest format, as the file that all contestants read."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

import fimine
from fimibench.contestants.base import InputFormat
from fimibench.datasets import CatalogEntry, DataGenerator, describe, obtain
from fimibench.plan import sequence_formats
from fimibench.plan.sources import Source
from fimibench.store import DatasetInfo
from fimine.data.names import Names
from fimine.errors import InputError, OptionsNeeded
from fimine.kinds import KINDS
from fimine.search.kind import Data, DataType

_Rows: TypeAlias = "fimine.Transactions | fimine.Sequences"

SAMPLE_SEED = 1
MAX_ROWS = 2**31 - 1
# C programs size their arrays by the largest id, so items with larger ids are renumbered.
LARGEST_KEPT_ID = 1_000_000
# `supports: auto` starts where this many items are frequent, and multiplies the odds by the step.
AUTO_FIRST_ITEMS = 10
AUTO_STEP = Fraction(2, 3)


@dataclass(frozen=True)
class Input:
    """A dataset that has been written to the file `path`, ready for the contestants."""

    info: DatasetInfo
    path: Path
    names: Names | None = None  # The user's names for the ids, if the data was renumbered.
    auto_supports: list[int] = field(default_factory=list)
    catalog_entry: CatalogEntry | None = None  # None for a sample, to which no known count applies.

    def file(self, input_format: InputFormat) -> Path:
        """Return the file in a contestant's format, and write it first if that is necessary."""
        if input_format == "plain":
            return self.path
        path = self.path.with_stem(f"{self.path.stem}-{input_format}")
        if not path.exists():
            _WRITERS[input_format](self.path, path)
        return path

    def fits(self, input_format: InputFormat) -> bool:
        """Whether a format can express the data. Where it cannot, its writer leaves no text."""
        return self.file(input_format).stat().st_size > 0

    def ids(self, input_format: InputFormat) -> Names | None:
        """The ids for which the numbers 1, 2, ... stand, if the format renumbers the items."""
        return None if input_format in ("plain", "adjacency") else self._sorted_ids

    @cached_property
    def ids_in_every_row(self) -> list[int]:
        data = KINDS[self.info.kind].data.read(self.path)
        if not isinstance(data, fimine.Transactions):
            return []
        return [data.names[item] for item in np.flatnonzero(data.supports == data.n_rows)]

    @cached_property
    def _sorted_ids(self) -> Names:
        return Names(sorted(KINDS[self.info.kind].data.read(self.path).names))

    def known_count(self, task: str, support: int | None) -> int | None:
        known = self.catalog_entry and self.catalog_entry.known(task, support)
        return known.count if known else None


def prepare(source: Source, stem: Path, data_dir: Path | None) -> Input:
    """Find or generate the data, and write it to `stem` plus the suffix of its format."""
    data_type = KINDS[source.kind].data
    path = stem.with_suffix(data_type.suffix)
    entry = source.data if isinstance(source.data, CatalogEntry) else None
    if isinstance(source.data, DataGenerator):
        source.data.write(path)
        original = path
    else:
        original = (
            obtain(source.data, data_dir) if isinstance(source.data, CatalogEntry) else source.data
        )
    params, auto_supports = dict(source.swept), []
    data = _read(data_type, original, source.read_options)
    keeps_ids = False
    if isinstance(data, fimine.Transactions | fimine.Sequences):
        if source.rows:
            data = _resample(data, source.rows)
            params["rows"] = data.n_rows
        keeps_ids = all(_is_plain_id(str(name)) for name in data.names)
        auto_supports = _auto_supports(data.n_rows, np.sort(data.supports)[::-1].tolist())
    (data if keeps_ids else data.numbered()).write(path)
    names = None if keeps_ids else data.names
    del data  # `describe` reads the new file, and the two need not be in memory together.
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    shape: dict[str, Any] = {key: round(n, 3) for key, n in describe(path, source.kind).items()}
    generated = entry.generated if entry else isinstance(source.data, DataGenerator)
    if entry and entry.kind != source.kind:  # What the catalog knows is about its own kind.
        entry = None
    info = DatasetInfo(
        name=source.name,
        params=params,
        kind=source.kind,
        sha256=sha256,
        catalog=entry.name if entry else None,
        generated=generated,
        family=entry.family if entry else None,
        category=entry.category if entry else None,
        **shape,
    )
    return Input(info, path, names, auto_supports, None if source.rows else entry)


def _read(data_type: DataType, path: Path, options: dict[str, Any]) -> Data:
    try:
        data = data_type.read(path, **options)
    except OptionsNeeded as error:
        raise InputError(error.explain(_as_config_keys)) from None
    if data.describe()[data_type.figures[0]] == 0:
        raise InputError(f"{path} holds no {data_type.noun}")
    return data


def _resample(data: _Rows, rows: int | str) -> _Rows:
    """Return a number or a percentage of rows: complete copies of the data, then a sample."""
    if isinstance(rows, str):
        rows = math.ceil(Fraction(rows.rstrip("% ")) * data.n_rows / 100)
    if rows > MAX_ROWS:
        raise InputError(f"{rows:,} rows are more than the limit of {MAX_ROWS:,}")
    copies, rest = divmod(rows, data.n_rows)
    # Every sample is a prefix of the same permutation, so a larger one contains the smaller ones.
    sample = np.sort(np.random.default_rng(SAMPLE_SEED).permutation(data.n_rows)[:rest])
    return data.take(np.concatenate([np.tile(np.arange(data.n_rows), copies), sample]))


def _as_config_keys(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}: {json.dumps(value)}" for key, value in options.items())


def _is_plain_id(name: str) -> bool:
    """Whether a name is a small number without leading zeros, which can serve as an id."""
    short_number = name.isascii() and name.isdecimal() and len(name) < 10
    return short_number and name == str(int(name)) and int(name) <= LARGEST_KEPT_ID


def _auto_supports(rows: int, falling_supports: list[int]) -> list[int]:
    """Return falling supports, from one at which a few items are frequent down to 1.

    Each step shrinks the odds `support : other rows`. That makes small steps near 100%, where
    dense data explodes, and a geometric series at the low supports of sparse data.
    """
    support = max(1, min(falling_supports[:AUTO_FIRST_ITEMS][-1], rows * 9 // 10))
    supports = [support]
    while support > 1:
        odds = Fraction(support, rows - support) * AUTO_STEP
        support = max(1, math.floor(rows * odds / (1 + odds)))
        supports.append(support)
    return supports


def _write_from_one(plain: Path, path: Path) -> None:
    """Write transactions with the items numbered 1, 2, ... in the order of their ids.

    Each row is sorted, which some programs rely on.
    """
    data = fimine.read_transactions(plain)
    ranks = np.argsort(np.argsort(data.names.objects))[data.items]
    rows = np.repeat(np.arange(data.n_rows), np.diff(data.offsets))
    items = np.sort(rows * data.n_items + ranks) % data.n_items
    fimine.Transactions(data.offsets, items, range(1, data.n_items + 1), trusted=True).write(path)


def _write_adjacency(edge_list: Path, path: Path) -> None:
    """Write adjacency lists, in which line i has the neighbours of vertex i that exceed i."""
    edges = np.sort(np.loadtxt(edge_list, np.int64, ndmin=2), axis=1)
    vertices = edges.max() + 1
    edges = edges[edges[:, 0] != edges[:, 1]]
    tails, heads = edges[np.lexsort((edges[:, 1], edges[:, 0]))].T
    with path.open("w", encoding="ascii", newline="\n") as file:
        for start, end in pairwise(np.searchsorted(tails, np.arange(vertices + 1))):
            file.write(" ".join(map(str, heads[start:end].tolist())) + "\n")


_WRITERS = {
    "adjacency": _write_adjacency,
    "from_one": _write_from_one,
    "spmf": sequence_formats.write_spmf,
    "tokens": sequence_formats.write_tokens,
    "signed": sequence_formats.write_signed,
}
