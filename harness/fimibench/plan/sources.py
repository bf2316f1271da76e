"""From a config's dataset entry to the data that it stands for, one source for each sweep point."""

import math
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from fimibench.config.schema import DatasetEntry, Origin
from fimibench.config.values import as_list
from fimibench.datasets import Entry, Recipe, get_entry, recipe
from fimibench.store import Kind, Params
from fimibench.wording import describe_dataset
from fimine import InputError

MAX_SOURCES = 10_000


@dataclass(frozen=True)
class Source:
    """Data that is yet to be read: a catalog entry, a file or a recipe, cut or grown to `rows`."""

    name: str
    kind: Kind
    data: Entry | Path | Recipe
    swept: Params
    rows: int | str | None
    origin: Origin = field(compare=False)
    reading: dict[str, Any] = field(default_factory=dict)  # Keywords of `read_transactions`.

    def __str__(self) -> str:
        return describe_dataset(self.name, self.swept | ({"rows": self.rows} if self.rows else {}))

    def __hash__(self) -> int:
        return hash((self.name, tuple(self.swept.items()), self.rows))


def sources_of(entry: DatasetEntry) -> list[Source]:
    sizes: list[Any] = entry.rows or [None]
    swept_values = [as_list(values) for values in (entry.model_extra or {}).values()]
    if math.prod(map(len, [sizes, *swept_values])) > MAX_SOURCES:
        raise entry.origin.error(f"the sweeps make more than {MAX_SOURCES:,} datasets")
    if entry.generate:
        with entry.origin.blamed():
            sources = _generated(entry, entry.generate)
    else:
        name, kind, data = _stored(entry)
        reading = entry.model_extra or {}
        sources = [Source(name, kind, data, {}, rows, entry.origin, reading) for rows in sizes]
    for key in ("supports", "rows"):
        if sources[0].kind == "cliques" and getattr(entry, key):
            raise entry.origin.error(f"a graph has no {key}", key)
    if sources[0].kind == "itemsets" and not entry.supports:
        raise entry.origin.error(f"{sources[0].name} needs 'supports': a list, or auto")
    return sources


def _stored(entry: DatasetEntry) -> tuple[str, Kind, Entry | Path]:
    written = entry.path or entry.graph
    if written is None:
        with entry.origin.blamed("name"):
            found = get_entry(str(entry.name))
        return found.label, found.kind, found
    path = entry.origin.document.folder / Path(written).expanduser()
    if not path.is_file():
        raise entry.origin.error(f"there is no file {path}", "path" if entry.path else "graph")
    name = entry.name or Path(path.name.removesuffix(".gz")).stem
    return name, "itemsets" if entry.path else "cliques", path.resolve()


def _generated(entry: DatasetEntry, generator: str) -> list[Source]:
    given = dict(entry.model_extra or {})
    sizes: list[Any] = entry.rows or [None]
    # A generator makes any number of rows itself; a percentage is a share of what it makes.
    if entry.rows and all(isinstance(rows, int) for rows in sizes):
        given["rows"], sizes = sizes if len(sizes) > 1 else sizes[0], [None]
    swept = [key for key, values in given.items() if isinstance(values, list)]
    sources = []
    for point in product(*map(as_list, given.values())):
        made = recipe(generator, dict(zip(given, point, strict=True)))
        name = f"{entry.name} (generated)" if entry.name else made.label(swept)
        values = {key: getattr(made, key) for key in swept}
        sources += [Source(name, made.kind, made, values, rows, entry.origin) for rows in sizes]
    if not sources:
        raise InputError("a parameter's list of values is empty")
    return sources
