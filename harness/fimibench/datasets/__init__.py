"""The catalog of public datasets and the seeded generators, which supply the data of a run."""

from fimibench.datasets.entries import Entry, KnownCount, catalog, get_entry
from fimibench.datasets.generators import GENERATORS, Recipe, get_generator_class, recipe
from fimibench.datasets.lookup import Unavailable, locate, obtain
from fimibench.datasets.shape import describe

__all__ = [
    "GENERATORS",
    "Entry",
    "KnownCount",
    "Recipe",
    "Unavailable",
    "catalog",
    "describe",
    "get_entry",
    "get_generator_class",
    "locate",
    "obtain",
    "recipe",
]
