"""The options that say how a graph is to be read."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from fimine.errors import InputError, check_integer, unknown
from fimine.readers.formats import GRAPHS, named_format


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
        options = cls(**given)
        if options.input_format is not None:
            named_format(GRAPHS, str(options.input_format))
        for name in ("header", "comments"):
            if not isinstance(given.get(name), bool | None):
                raise InputError(f"the option {name} must be true or false, not {given[name]!r}")
        if options.skip_lines is not None:
            check_integer("skip_lines", options.skip_lines, 0)
        if not isinstance(options.encoding, str | None):
            raise InputError(f"the encoding must be a string, not {options.encoding!r}")
        columns = given.get("columns") or ()
        if not isinstance(columns, list | tuple) or len(set(map(repr, columns))) not in (0, 2):
            raise InputError(f"name two columns, one for each end of an edge, not {columns!r}")
        if options.separator is not None:
            from fimine.readers.text.delimited import parse_separator

            options = options._replace(separator=parse_separator(options.separator))
        return options._replace(columns=tuple(dict.fromkeys(columns)))
