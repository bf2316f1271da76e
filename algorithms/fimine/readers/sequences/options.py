"""The options that say how sequences are laid out in a file or a table."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, cast

from fimine.errors import InputError, OptionsNeeded, unknown
from fimine.readers.formats import SEQUENCES, named_format
from fimine.readers.tables.options import ReadOptions

LAYOUTS = ("long", "wide")
LINE_FORMATS = ("tokens", "spmf")
_OWN = ("layout", "input_format", "time_column", "time_format")
_ONLY_LONG = ("id_column", "time_column", "item_column", "quantity_column", "time_format", "sheet")


class SequenceOptions(NamedTuple):
    """The keywords of `read_sequences`. Those that name columns are always tuples here."""

    layout: str | None = None
    input_format: str | None = None
    id_column: tuple[Hashable, ...] = ()
    time_column: tuple[Hashable, ...] = ()
    item_column: tuple[Hashable, ...] = ()
    quantity_column: tuple[Hashable, ...] = ()
    time_format: str | None = None
    item_separator: str | None = None
    sheet: str | None = None
    header: bool | None = None
    comments: bool | None = None
    skip_lines: int | None = None
    separator: str | None = None
    encoding: str | None = None

    @classmethod
    def parse(cls, **given: Any) -> "SequenceOptions":
        """Check the options as a user gives them, and convert them to their stored form."""
        layout, input_format, time_column, time_format = (given.pop(name, None) for name in _OWN)
        shared = ReadOptions.parse(**given)._asdict()
        options = cls(**{name: shared[name] for name in given})._replace(
            input_format=input_format and named_format(SEQUENCES, input_format).name,
            time_column=() if time_column is None else (time_column,),
            time_format=time_format,
        )
        if layout not in (None, *LAYOUTS):
            raise InputError(unknown("layout", layout, LAYOUTS))
        if time_format is not None and "%" not in str(time_format):
            raise InputError(f"the time format must be like '%d-%m-%Y %H:%M', not {time_format!r}")
        if input_format in LINE_FORMATS:
            options._replace(layout=layout).refuse(
                ["layout", *_ONLY_LONG, "item_separator", "separator", "header"],
                f"the format {input_format}",
            )
        if layout == "wide":
            options.refuse(_ONLY_LONG, "the layout wide")
        is_long = any(getattr(options, name) for name in _ONLY_LONG)
        return options._replace(layout=layout or ("long" if is_long else None))

    def refuse(self, names: Sequence[str], what: str) -> None:
        """Raise an error if any of the options `names` is set. They do not apply to `what`."""
        ReadOptions.refuse(cast(ReadOptions, self), names, what)


LONG_TABLE = {"id_column": "NAME", "time_column": "NAME", "item_column": "NAME"}


def layout_needed(why: str) -> OptionsNeeded:
    """The error for delimited text whose layout was not given."""
    return OptionsNeeded(
        f"{why}, so say how the sequences are laid out",
        {
            "each row has the id of a sequence, a time and an item": LONG_TABLE,
            "each row is a sequence, with one event in each field": {"layout": "wide"},
            "each line is a sequence, with spaces between its events": {"input_format": "tokens"},
        },
    )
