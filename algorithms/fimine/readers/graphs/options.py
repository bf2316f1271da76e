"""The options that say how a graph is to be read."""

from typing import Any

from fimine.errors import InputError, unknown
from fimine.readers.formats import GRAPHS, named_format
from fimine.readers.tables.options import TEXT_OPTIONS, ReadOptions


class GraphOptions(ReadOptions):
    """The keywords of `read_graph`, which are also options of the command and keys of a config."""

    KEYWORDS = ("input_format", "columns", *TEXT_OPTIONS)  # The other fields are never set.

    @classmethod
    def parse(cls, **given: Any) -> "GraphOptions":
        """Check the options as a user gives them, and convert them to their stored form."""
        for name in given.keys() - cls.KEYWORDS:
            raise InputError(unknown("option", name, cls.KEYWORDS))
        format = given.pop("input_format", None)
        shared = ReadOptions.parse(**given)  # The other options mean the same for transactions.
        if len(shared.columns) not in (0, 2) or len({*map(repr, shared.columns)}) == 1:
            raise InputError(f"name two columns, one for each end of an edge, not {shared.columns}")
        format = None if format is None else named_format(GRAPHS, str(format)).name
        return cls(*shared._replace(input_format=format))
