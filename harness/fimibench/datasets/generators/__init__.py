"""Seeded generators of transactions, sequences and graphs.

To add one, write a subclass of `DataGenerator` and list it in `GENERATORS`.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from fimibench.datasets.generators.base import DataGenerator
from fimibench.datasets.generators.graphs import Gnp, MoonMoser, Ring
from fimibench.datasets.generators.quest import Quest, parse_quest_name
from fimibench.datasets.generators.sequences import Clicks
from fimibench.datasets.generators.transactions import Independent, Table, Zipf
from fimine.errors import InputError, unknown

__all__ = ["GENERATORS", "DataGenerator", "get_generator_class", "make_generator"]

GENERATORS: dict[str, type[DataGenerator]] = {
    generator.name: generator
    for generator in (Quest, Zipf, Table, Independent, Clicks, Gnp, MoonMoser, Ring)
}


def get_generator_class(name: str) -> type[DataGenerator]:
    """Return the class with this name. A name such as T10I4D100K stands for `quest`."""
    if name in GENERATORS:
        return GENERATORS[name]
    if parse_quest_name(name):
        return Quest
    raise InputError(unknown("generator", name, [*GENERATORS, "T10I4D100K"]))


def make_generator(name: str, params: Mapping[str, Any]) -> DataGenerator:
    """Check the parameters, which have one value each, and return a generator that is set up."""
    generator = get_generator_class(name)
    for key in params:
        if key not in generator.model_fields:
            raise InputError(unknown(f"{name} parameter", key, list(generator.model_fields)))
    try:
        return generator(**{**parse_quest_name(name), **params})
    except ValidationError as error:
        first = error.errors()[0]
        where = f"{name}, parameter {first['loc'][0]}" if first["loc"] else name
        raise InputError(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None
