"""The options that say how a graph is to be read."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from fimine.errors import InputError, unknown
from fimine.readers.formats import GRAPHS, named_format
from fimine.readers.tables.options import ReadOptions


class GraphOptions(NamedTuple):
    """The keywords of `read_graph`, which are also options of the command and keys of a config."""

    input_format: str | None = None
    columns: tuple[Hashable, ...] = ()
    header: bool | None = None
    comments: bool | None = None
    skip_lines: int | None = None
    separator: str | None = None
    encoding: str | None = None

    @classmethod
    def parse(cls, **given: Any) -> "GraphOptions":
        """Check the options as a user gives them, and convert them to their stored form."""
        for name in given.keys() - cls._fields:
            raise InputError(unknown("option", name, cls._fields))
        format = given.pop("input_format", None)
        shared = ReadOptions.parse(**given)  # The other options mean the same for transactions.
        if len(shared.columns) not in (0, 2) or len({*map(repr, shared.columns)}) == 1:
            raise InputError(f"name two columns, one for each end of an edge, not {shared.columns}")
        format = None if format is None else named_format(GRAPHS, str(format)).name
        return cls(format, *(getattr(shared, field) for field in cls._fields[1:]))
