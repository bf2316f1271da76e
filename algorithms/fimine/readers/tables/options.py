"""The options that say how transactions are laid out in a table."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from fimine.errors import InputError, unknown

LAYOUTS = ("fimi", "basket", "long", "onehot", "table")
# The layouts that each option applies to.
_LAYOUTS_OF = {
    "id_column": ("long", "onehot", "table"),
    "item_column": ("long",),
    "columns": ("onehot", "table"),
    "header": ("basket", "long", "table"),
    "separator": ("basket", "long", "onehot", "table"),
}


class ReadOptions(NamedTuple):
    """The keywords of `read_transactions`. Those that name columns are always tuples here."""

    layout: str | None = None
    id_column: tuple[Hashable, ...] = ()
    item_column: tuple[Hashable, ...] = ()
    columns: tuple[Hashable, ...] = ()
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None

    @classmethod
    def parse(
        cls,
        layout: str | None = None,
        id_column: Any = None,
        item_column: Any = None,
        columns: Any = None,
        header: bool | None = None,
        separator: str | None = None,
        encoding: str | None = None,
    ) -> "ReadOptions":
        """Check the options as a user gives them, and convert them to their stored form."""
        if layout is not None and layout not in LAYOUTS:
            raise InputError(unknown("layout", layout, LAYOUTS))
        if header not in (None, True, False) or type(header) is int:
            raise InputError(f"the option header must be true or false, not {header!r}")
        if not all(isinstance(text, str | None) for text in (separator, encoding)):
            raise InputError("the separator and the encoding must be strings")
        separator = "\t" if separator in ("tab", "\\t") else separator
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise InputError(
                "the separator must be 'tab' or one ASCII character other than a double quote or "
                f"a line break, not {separator!r}"
            )
        item = () if item_column is None else (item_column,)
        options = cls(
            layout, _as_tuple(id_column), item, _as_tuple(columns), header, separator, encoding
        )
        for option, layouts in _LAYOUTS_OF.items():
            # A one-hot table always has a header and a FIMI file never has, so saying so is fine.
            is_redundant = option == "header" and header == (layout == "onehot")
            if (
                layout
                and layout not in layouts
                and getattr(options, option) not in (None, ())
                and not is_redundant
            ):
                raise InputError(
                    f"the option '{option.replace('_', ' ')}' is only for the layout "
                    f"{' or '.join(layouts)}, not for {layout}; remove it or change the layout"
                )
        return options

    @property
    def named(self) -> tuple[Hashable, ...]:
        """All the columns that the options name."""
        return self.id_column + self.item_column + self.columns

    def choose(self, labels: Sequence[Hashable]) -> tuple[list[int], list[int]]:
        """Return the indexes in `labels` of the id columns, and of the columns with items."""
        ids = [locate(name, labels) for name in self.id_column]
        item_columns = [locate(name, labels) for name in self.item_column + self.columns]
        rest = [position for position in range(len(labels)) if position not in ids + item_columns]
        if both := {*ids} & {*item_columns}:
            raise InputError(f"the column {labels[both.pop()]!r} cannot hold both ids and items")
        if self.layout != "long":
            return ids, item_columns or rest
        if len(rest) == (not ids) + (
            not item_columns
        ):  # One column remains for each missing option.
            return ids or rest[:1], item_columns or rest[-1:]
        if not ids or not item_columns:
            raise InputError(
                "say which column holds the ids and which holds the items; "
                f"the columns are {listed(labels)}"
            )
        return ids, item_columns


def _as_tuple(names: Any) -> tuple[Hashable, ...]:
    if names is None:
        return ()
    is_one = isinstance(names, str) or not hasattr(names, "__iter__")
    return (names,) if is_one else tuple(names)


def folded(label: Hashable) -> str:
    """A label in lower case and with single spaces, for comparison with others."""
    return " ".join(str(label).casefold().split())


def listed(labels: Sequence[Hashable], max_labels: int = 12) -> str:
    """List the first `max_labels` labels for a message."""
    return ", ".join([*map(repr, labels[:max_labels]), *["..."] * (len(labels) > max_labels)])


def locate(name: Hashable, labels: Sequence[Hashable]) -> int:
    """Return the index of the column `name`.

    If no label is exactly equal to it, differences of case and spacing are ignored.
    """
    indexes = [position for position, label in enumerate(labels) if label == name] or [
        position for position, label in enumerate(labels) if folded(label) == folded(name)
    ]
    if not indexes:
        raise InputError(f"there is no column {name!r}; the columns are {listed(labels)}")
    if len(indexes) > 1:
        raise InputError(f"there are {len(indexes)} columns called {name!r}; rename all but one")
    return indexes[0]


def layout_choices() -> dict[str, dict[str, Any]]:
    """The choices that an error offers for a table whose layout was not given."""
    return {
        "each row is a transaction, with one item in each field": {"layout": "basket"},
        "each row is one item of a transaction": {
            "layout": "long",
            "id_column": "NAME",
            "item_column": "NAME",
        },
        "each column is an item, and holds 0, 1 or a quantity": {"layout": "onehot"},
        "each column is an attribute, and holds categories": {"layout": "table"},
    }
