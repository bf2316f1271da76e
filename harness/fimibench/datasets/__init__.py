"""The catalog of public datasets and the seeded generators, which supply the data of a run."""

from fimibench.datasets.entries import CatalogEntry, KnownCount, catalog, get_entry
from fimibench.datasets.generators import (
    GENERATORS,
    DataGenerator,
    get_generator_class,
    make_generator,
)
from fimibench.datasets.lookup import DatasetUnavailable, locate, obtain
from fimibench.datasets.shape import describe

__all__ = [
    "GENERATORS",
    "CatalogEntry",
    "DataGenerator",
    "DatasetUnavailable",
    "KnownCount",
    "catalog",
    "describe",
    "get_entry",
    "get_generator_class",
    "locate",
    "make_generator",
    "obtain",
]
