"""The file that every contestant reads: a source's data in its plainest form, made once."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

import fimine
from fimibench.contestants.base import InputFormat
from fimibench.datasets import Entry, Recipe, describe, obtain
from fimibench.plan.sources import Source
from fimibench.store import DatasetInfo
from fimine.errors import InputError, OptionsNeeded

SAMPLE_SEED = 1
MAX_ROWS = 2**31 - 1
# C programs size their arrays by the largest id, so ids with wider gaps are renumbered.
LARGEST_KEPT_ID = 1_000_000
AUTO_FIRST_ITEMS = 10
AUTO_STEP = Fraction(2, 3)


@dataclass(frozen=True)
class Input:
    info: DatasetInfo
    path: Path
    names: Sequence[Any] | None = None  # The user's name for each id, where they were renumbered.
    auto_supports: list[int] = field(default_factory=list)
    entry: Entry | None = None  # Only where the data is the catalog's, whole.

    def file(self, form: InputFormat) -> Path:
        if form == "plain":
            return self.path
        path = self.path.with_suffix(".adjacency")
        if not path.exists():
            _write_adjacency(self.path, path)
        return path

    def known_count(self, task: str, support: int | None) -> int | None:
        known = self.entry and self.entry.known(task, support)
        return known.count if known else None


def prepare(source: Source, stem: Path, data_dir: Path | None) -> Input:
    """Find or generate the data, and write it to `stem` with a suffix."""
    path = stem.with_suffix(".dat" if source.kind == "itemsets" else ".txt")
    entry = source.data if isinstance(source.data, Entry) else None
    if isinstance(source.data, Recipe):
        source.data.write(path)
        original = path
    else:
        original = obtain(source.data, data_dir) if isinstance(source.data, Entry) else source.data
    params, auto_supports = dict(source.swept), []
    names: Sequence[Any] | None
    if source.kind == "cliques":
        names = _convert_graph(original, path)
    else:
        data = _read_rows(original, source.rows, source.reading)
        plain = all(_is_plain_id(str(name)) for name in data.names)
        names = None if plain else data.names
        (data if plain else data.numbered()).write(path)
        params |= {"rows": data.n_rows} if source.rows else {}
        auto_supports = _auto_supports(data.n_rows, np.sort(data.supports)[::-1].tolist())
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    shape: dict[str, Any] = {key: round(n, 3) for key, n in describe(path, source.kind).items()}
    info = DatasetInfo(
        name=source.name,
        params=params,
        kind=source.kind,
        sha256=sha256,
        catalog=entry.name if entry else None,
        generated=entry.generated if entry else isinstance(source.data, Recipe),
        family=entry.family if entry else None,
        category=entry.category if entry else None,
        **shape,
    )
    return Input(info, path, names, auto_supports, None if source.rows else entry)


def _read_rows(
    path: Path, rows: int | str | None, reading: dict[str, Any]
) -> "fimine.Transactions":
    """Read transactions; for `rows`, whole copies of them and then a seeded sample."""
    try:
        data = fimine.read_transactions(path, **reading)
    except OptionsNeeded as error:
        raise InputError(error.explain(_as_keys)) from None
    if data.n_rows == 0:
        raise InputError(f"{path} holds no transactions")
    if rows is None:
        return data
    if isinstance(rows, str):
        rows = math.ceil(Fraction(rows.rstrip("% ")) * data.n_rows / 100)
    if rows > MAX_ROWS:
        raise InputError(f"{rows:,} rows are more than the limit of {MAX_ROWS:,}")
    copies, rest = divmod(rows, data.n_rows)
    # A prefix of one permutation, so that a larger sample holds every smaller one.
    sample = np.sort(np.random.default_rng(SAMPLE_SEED).permutation(data.n_rows)[:rest])
    return data.take(np.concatenate([np.tile(np.arange(data.n_rows), copies), sample]))


def _as_keys(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}: {json.dumps(value)}" for key, value in options.items())


def _is_plain_id(name: str) -> bool:
    short_number = name.isascii() and name.isdecimal() and len(name) < 10
    return short_number and name == str(int(name)) and int(name) <= LARGEST_KEPT_ID


def _auto_supports(rows: int, falling_supports: list[int]) -> list[int]:
    """Supports from where a few items are frequent, down to 1.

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


def _convert_graph(original: Path, path: Path) -> Sequence[Any]:
    graph = fimine.read_graph(original)
    if graph.n_vertices == 0:
        raise InputError(f"{original} holds no graph")
    graph.numbered().write(path)
    return graph.names


def _write_adjacency(edge_list: Path, path: Path) -> None:
    """Line i lists the neighbours of the vertex i that are larger than i."""
    edges = np.sort(np.loadtxt(edge_list, np.int64, ndmin=2), axis=1)
    vertices = edges.max() + 1
    edges = edges[edges[:, 0] != edges[:, 1]]
    tails, heads = edges[np.lexsort((edges[:, 1], edges[:, 0]))].T
    with path.open("w", encoding="ascii", newline="\n") as file:
        for start, end in pairwise(np.searchsorted(tails, np.arange(vertices + 1))):
            file.write(" ".join(map(str, heads[start:end].tolist())) + "\n")
