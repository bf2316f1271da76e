"""The options that say how transactions are laid out in a file or a table."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from fimine.errors import InputError, OptionsNeeded, check_integer, unknown

LAYOUTS = ("fimi", "basket", "long", "onehot", "table")
NONE = "none"  # as `id_column` or `item_separator`, says that the data has no such thing
# The layouts that each option applies to.
_LAYOUTS_OF = {
    "item_column": ("long",),
    "quantity_column": ("long",),
    "columns": ("basket", "onehot", "table"),
    "separator": ("basket", "long", "onehot", "table"),
    "item_separator": ("basket", "long"),
}
TEXT_OPTIONS = ("header", "comments", "skip_lines", "separator", "encoding")


class ReadOptions(NamedTuple):
    """The keywords of `read_transactions`. Those that name columns are always tuples here."""

    layout: str | None = None
    input_format: str | None = None
    id_column: tuple[Hashable, ...] = ()
    item_column: tuple[Hashable, ...] = ()
    quantity_column: tuple[Hashable, ...] = ()
    columns: tuple[Hashable, ...] = ()
    item_separator: str | None = None
    sheet: str | None = None
    header: bool | None = None
    comments: bool | None = None
    skip_lines: int | None = None
    separator: str | None = None
    encoding: str | None = None

    @classmethod
    def parse(cls, **given: Any) -> "ReadOptions":
        """Check the options as a user gives them, and convert them to their stored form."""
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in given.items():
            given[name] = _parse_option(name, value)
        options = cls(**given)
        if options.layout is None and options.item_column + options.quantity_column:
            options = options._replace(layout="long")
        for name, layouts in _LAYOUTS_OF.items():
            if options.layout not in (None, *layouts) and getattr(options, name):
                raise InputError(
                    f"the option '{name.replace('_', ' ')}' is only for the layout "
                    f"{' or '.join(layouts)}, not for {options.layout}; "
                    "remove it or change the layout"
                )
        if options.layout == "onehot" and options.header is False:
            raise InputError("the layout onehot needs a header, which names the items")
        return options

    def refuse(self, names: Sequence[str], what: str) -> None:
        """Raise an error if any of the options `names` is set. They do not apply to `what`."""
        for name in names:
            if getattr(self, name):
                raise InputError(
                    f"the option '{name.replace('_', ' ')}' does not apply to {what}; leave it out"
                )

    @property
    def names_fimi(self) -> bool:
        """Whether the user has said that the file is FIMI, which is a format and a layout."""
        return "fimi" in (self.layout, self.input_format)

    @property
    def ids(self) -> tuple[Hashable, ...]:
        """The columns that hold ids."""
        return () if self.id_column == (NONE,) else self.id_column

    @property
    def named(self) -> tuple[Hashable, ...]:
        """All the columns that the options name."""
        return self.ids + self.item_column + self.quantity_column + self.columns

    def choose(self, labels: Sequence[Hashable]) -> tuple[list[int], list[int], list[int]]:
        """Return the indexes in `labels` of the columns of ids, of items and of quantities."""
        from fimine.readers.text.headers import listed, locate

        ids, items, quantities = (
            [locate(name, labels) for name in names]
            for names in (self.ids, self.item_column + self.columns, self.quantity_column)
        )
        if both := {*ids} & {*items} or {*ids, *items} & {*quantities}:
            raise InputError(f"the column {labels[both.pop()]!r} is named for two purposes")
        rest = sorted({*range(len(labels))} - {*ids, *items, *quantities})
        if self.layout != "long":
            return ids, items or rest, quantities
        if len(rest) == (not ids) + (not items):  # One column remains for each missing option.
            return ids or rest[:1], items or rest[-1:], quantities
        if not ids or not items:
            missing = [name for name in ("id_column", "item_column") if not getattr(self, name)]
            raise OptionsNeeded(
                "say which column holds the ids and which holds the items",
                {f"the columns are {listed(labels)}": dict.fromkeys(missing, "NAME")},
            )
        return ids, items, quantities


def _parse_option(name: str, value: Any) -> Any:
    if name in ("id_column", "columns"):
        is_one = isinstance(value, str) or not hasattr(value, "__iter__")
        return (value,) if is_one else tuple(value)
    if name in ("item_column", "quantity_column"):
        return (value,)
    if name == "skip_lines":
        return check_integer("the number of lines to skip", value, 0)
    if name in ("header", "comments"):
        if value not in (True, False) or type(value) is int:
            raise InputError(f"the option {name} must be true or false, not {value!r}")
        return bool(value)
    if name == "sheet":
        return str(value)
    if not isinstance(value, str) or not value:
        raise InputError(f"the option '{name.replace('_', ' ')}' must be a string, not {value!r}")
    if name == "layout" and value not in LAYOUTS:
        raise InputError(unknown("layout", value, LAYOUTS))
    if name == "input_format":
        from fimine.readers.formats import TRANSACTIONS, named_format

        return named_format(TRANSACTIONS, value).name
    if name == "separator":
        from fimine.readers.text.delimited import parse_separator

        return parse_separator(value)
    if name == "item_separator":
        return {"tab": "\t", "\\t": "\t", "space": " ", "\\n": "\n"}.get(value, value)
    return value


def layout_needed(why: str, *more_choices: tuple[str, dict[str, Any]]) -> OptionsNeeded:
    """The error for a table whose layout was not given and does not show."""
    long = {"layout": "long", "id_column": "NAME", "item_column": "NAME"}
    return OptionsNeeded(
        f"{why}, so say which layout the data has",
        {
            "each row is a transaction, with one item in each field": {"layout": "basket"},
            "each row is one item of a transaction": long,
            "each column is an item, and holds 0, 1 or a quantity": {"layout": "onehot"},
            "each column is an attribute, and holds categories": {"layout": "table"},
        }
        | dict(more_choices),
    )
