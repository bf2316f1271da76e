"""What a miner is. `fimine.miners` lists them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any

from fimine.errors import InputError, unknown
from fimine.search.kind import TASKS
from fimine.sinks.shape import ResultShape


@dataclass(frozen=True)
class Option:
    """A setting of one miner, with the values that it can take."""

    default: Any
    choices: tuple[Any, ...]
    help: str


def switch(help: str, default: bool = True) -> Option:
    """An option that is on or off."""
    return Option(default, (True, False), help)


@dataclass(frozen=True)
class Miner:
    """A row of the table of miners. Its code is imported only when it is used."""

    name: str
    kind: str  # the name of the kind of pattern that it finds
    module: str  # holds the function `search`
    summary: str
    source: str  # the publication that describes the method
    tasks: tuple[str, ...] = TASKS
    options: Mapping[str, Option] = field(default_factory=dict)
    threaded: bool = False

    def resolve(self, task: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """Check a task and options against this miner, and fill in the defaults."""
        if task not in self.tasks:
            raise InputError(f"{self.name}: {unknown('task', task, self.tasks)}")
        for name, value in options.items():
            if name not in self.options:
                raise InputError(f"{self.name}: {unknown('option', name, self.options)}")
            choices = self.options[name].choices
            if value not in choices:
                listed = (str(choice).lower() for choice in choices)
                raise InputError(f"{self.name}: {unknown(f'value of {name}', value, listed)}")
        return {name: options.get(name, option.default) for name, option in self.options.items()}

    def load(self, shape: ResultShape) -> Callable[..., Any]:
        """Import the function `search(data, *thresholds, task, pool, **options)`.

        It reports results of this shape to `pool.out`; see `fimine.runtime.records`.
        """
        return import_module(self.module).search


class PythonMiner(Miner):
    """A miner whose `search` is a generator in plain Python, on the ids 0, 1, ...

    For itemsets, `search(rows, min_support, task, **options)` gets a sorted list for each row,
    and yields `(ids, support)`. For cliques, `search(neighbours, task, **options)` gets a set for
    each vertex, and yields the ids of each clique. For sequences it is as for itemsets, but a row
    and a pattern are lists of events, and an event is a list of ids.
    """

    def load(self, shape: ResultShape) -> Callable[..., None]:
        from fimine.search.python_miner import run_generator

        return partial(run_generator, self.name, super().load(shape), shape)
