"""Expands a dataset of a config into sources, one for each combination of its swept values."""

import math
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from fimibench.config.schema import KIND_BY_FILE_KEY, DatasetSection, Origin
from fimibench.config.values import as_list
from fimibench.datasets import CatalogEntry, DataGenerator, get_entry, make_generator
from fimibench.store import Params
from fimibench.store.cell import describe_dataset
from fimine import InputError
from fimine.kinds import KINDS

MAX_SOURCES = 10_000


@dataclass(frozen=True)
class Source:
    """Data that has not been read yet: a catalog dataset, a file or the output of a generator."""

    name: str
    kind: str  # A name in `fimine.kinds.KINDS`.
    data: CatalogEntry | Path | DataGenerator
    swept: Params  # The values of the generator's swept parameters, and the confidence of rules.
    rows: int | str | None  # The number or percentage of rows to which the data is resampled.
    origin: Origin = field(compare=False)
    read_options: dict[str, Any] = field(default_factory=dict)  # Keywords for the kind's reader.

    def __str__(self) -> str:
        return describe_dataset(self.name, self.swept | ({"rows": self.rows} if self.rows else {}))

    def __hash__(self) -> int:
        return hash((self.name, tuple(self.swept.items()), self.rows))


def sources_of(dataset: DatasetSection) -> list[Source]:
    """Return the sources of a dataset, and check that its keys suit their kind of pattern."""
    sizes: list[Any] = dataset.rows or [None]
    swept_values = [as_list(values) for values in (dataset.model_extra or {}).values()]
    if math.prod(map(len, [sizes, as_list(dataset.confidences), *swept_values])) > MAX_SOURCES:
        raise dataset.origin.error(f"the sweeps make more than {MAX_SOURCES:,} datasets")
    if dataset.generate:
        with dataset.origin.locating_errors():
            sources = _generated_sources(dataset, dataset.generate)
    else:
        name, kind, data = _find_stored_data(dataset)
        read_options = dataset.model_extra or {}
        sources = [
            Source(name, kind, data, {}, rows, dataset.origin, read_options) for rows in sizes
        ]
    if dataset.confidences:
        sources = [
            replace(
                source, kind=_kind_with_confidence(source), swept=source.swept | {"confidence": c}
            )
            for source in sources
            for c in dict.fromkeys(dataset.confidences)
        ]
    _check_keys(dataset, sources[0])
    return sources


def _kind_with_confidence(source: Source) -> str:
    """The kind of pattern that has a confidence and is found in the source's type of data."""
    for kind in KINDS.values():
        if kind.data is KINDS[source.kind].data and "confidence" in kind.parameters:
            return kind.name
    raise source.origin.error(f"a search for {source.kind} takes no 'confidences'", "confidences")


def _check_keys(dataset: DatasetSection, source: Source) -> None:
    kind = KINDS[source.kind]
    applies = {"supports": kind.has_support, "rows": "rows" in kind.data.figures}
    for key in applies:
        if getattr(dataset, key) and not applies[key]:
            raise dataset.origin.error(f"a search for {kind.name} takes no '{key}'", key)
    if kind.has_support and not dataset.supports:
        raise dataset.origin.error(f"{source.name} needs 'supports', which is a list or auto")


def _find_stored_data(dataset: DatasetSection) -> tuple[str, str, CatalogEntry | Path]:
    """Return the name, the kind and the data of a catalog dataset or of a file."""
    key = dataset.file_key
    if key is None:
        with dataset.origin.locating_errors("name"):
            found = get_entry(str(dataset.name))
        return found.label, found.kind, found
    path = dataset.origin.document.folder / Path(getattr(dataset, key)).expanduser()
    if not path.is_file():
        raise dataset.origin.error(f"there is no file {path}", key)
    name = dataset.name or Path(path.name.removesuffix(".gz")).stem
    return name, KIND_BY_FILE_KEY[key].name, path.resolve()


def _generated_sources(dataset: DatasetSection, generator_name: str) -> list[Source]:
    given = dict(dataset.model_extra or {})
    sizes: list[Any] = dataset.rows or [None]
    # A count of rows is passed on to the generator, whereas a percentage resamples its output.
    if dataset.rows and all(isinstance(rows, int) for rows in sizes):
        given["rows"], sizes = sizes if len(sizes) > 1 else sizes[0], [None]
    swept = [key for key, values in given.items() if isinstance(values, list)]
    sources = []
    for point in product(*map(as_list, given.values())):
        generator = make_generator(generator_name, dict(zip(given, point, strict=True)))
        name = f"{dataset.name} (generated)" if dataset.name else generator.label(swept)
        values = {key: getattr(generator, key) for key in swept}
        sources += [
            Source(name, generator.kind, generator, values, rows, dataset.origin) for rows in sizes
        ]
    if not sources:
        raise InputError("a parameter's list of values is empty")
    return sources
