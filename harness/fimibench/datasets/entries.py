"""The catalog, which describes each public dataset and lists its known numbers of results."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import yaml

from fimibench.shipped import shipped
from fimine.errors import InputError, unknown


@dataclass(frozen=True)
class KnownCount:
    """A number of results on which independent programs agree. The empty set is not counted."""

    task: str
    support: int | None
    count: int
    by_length: dict[int, int]  # It is empty if only the total is known.


@dataclass(frozen=True)
class CatalogEntry:
    """One dataset of `datasets/catalog.yaml`.

    `kind` names the kind of pattern that is searched for in it. `sha256` is the hash of the
    unpacked file. The entry is `pinned` if the file at `url` is known to have that hash. Otherwise
    the hash only identifies one good copy, and a download is checked against `shape`, which holds
    the published numbers of rows and items, or of vertices and edges. The `mirrors` are tried in
    order if `url` fails. With `pairs`, each line of the published file is one transaction's id
    and one item, and the file is converted to the FIMI format.
    """

    name: str
    kind: str
    file: str
    shape: dict[str, float]
    credit: str
    family: str
    url: str | None = None
    mirrors: Sequence[str] = ()
    member: str | None = None
    pairs: bool = False
    sha256: str | None = None
    pinned: bool = False
    terms: str | None = None
    category: dict[str, str] | None = None
    generated: bool = False

    @property
    def label(self) -> str:
        """The name to show. Generated data is marked, so that nobody takes it for the original."""
        return f"{self.name} (generated)" if self.generated else self.name

    def known_counts(self) -> list[KnownCount]:
        return _known_counts().get(self.name, [])

    def known(self, task: str, support: int | None = None) -> KnownCount | None:
        """Return the known count for a task, at an absolute support if the kind has one."""
        matches = (k for k in self.known_counts() if (k.task, k.support) == (task, support))
        return next(matches, None)


@cache
def catalog() -> dict[str, CatalogEntry]:
    """Return every entry by its name, in the order of the file, which groups them by family."""
    fields = yaml.safe_load((shipped("datasets") / "catalog.yaml").read_bytes())
    return {name: CatalogEntry(name, **entry) for name, entry in fields.items()}


def get_entry(name: str) -> CatalogEntry:
    if name not in catalog():
        raise InputError(unknown("dataset", name, list(catalog())))
    return catalog()[name]


@cache
def _known_counts() -> dict[str, list[KnownCount]]:
    counts: dict[str, list[KnownCount]] = {}
    with (shipped("datasets") / "counts.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            lengths = enumerate(map(int, row["by_length_from_1"].split()), start=1)
            known = KnownCount(
                task=row["task"],
                support=int(row["support"]) if row["support"] else None,
                count=int(row["count"]),
                by_length={length: count for length, count in lengths if count},
            )
            counts.setdefault(row["dataset"], []).append(known)
    return counts
