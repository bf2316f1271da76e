"""The options that say how transactions are laid out in a table."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from fimine.errors import InputError, unknown

LAYOUTS = ("fimi", "basket", "long", "onehot", "table")
_LAYOUTS_OF = {
    "id_column": ("long", "onehot", "table"),
    "item_column": ("long",),
    "columns": ("onehot", "table"),
    "header": ("basket", "long", "table"),
    "separator": ("basket", "long", "onehot", "table"),
}


class ReadOptions(NamedTuple):
    """The keywords of `read_transactions`. Those that name columns are tuples."""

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
        if layout is not None and layout not in LAYOUTS:
            raise InputError(unknown("layout", layout, LAYOUTS))
        if header not in (None, True, False) or type(header) is int:
            raise InputError(f"header is true or false, not {header!r}")
        if not all(isinstance(text, str | None) for text in (separator, encoding)):
            raise InputError("the separator and the encoding are strings")
        separator = "\t" if separator in ("tab", "\\t") else separator
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise InputError(f"the separator is one ASCII character or 'tab', not {separator!r}")
        item = () if item_column is None else (item_column,)
        reading = cls(
            layout, _several(id_column), item, _several(columns), header, separator, encoding
        )
        for option, layouts in _LAYOUTS_OF.items():
            is_idle = option == "header" and header == (layout == "onehot")
            if (
                layout
                and layout not in layouts
                and getattr(reading, option) not in (None, ())
                and not is_idle
            ):
                raise InputError(
                    f"{option.replace('_', ' ')} is an option for the layout "
                    f"{' or '.join(layouts)}, not {layout}"
                )
        return reading

    @property
    def named(self) -> tuple[Hashable, ...]:
        return self.id_column + self.item_column + self.columns

    def choose(self, labels: Sequence[Hashable]) -> tuple[list[int], list[int]]:
        """The positions among `labels` of the id columns, and of the columns that hold items."""
        ids = [locate(name, labels) for name in self.id_column]
        held = [locate(name, labels) for name in self.item_column + self.columns]
        rest = [place for place in range(len(labels)) if place not in ids + held]
        if both := {*ids} & {*held}:
            raise InputError(f"the column {labels[both.pop()]!r} cannot hold both ids and items")
        if self.layout != "long":
            return ids, held or rest
        if len(rest) == (not ids) + (not held):  # what is left over leaves no choice
            return ids or rest[:1], held or rest[-1:]
        if not ids or not held:
            raise InputError(
                f"name the id column and the item column; the columns are {listed(labels)}"
            )
        return ids, held


def _several(names: Any) -> tuple[Hashable, ...]:
    if names is None:
        return ()
    is_one = isinstance(names, str) or not hasattr(names, "__iter__")
    return (names,) if is_one else tuple(names)


def folded(label: Hashable) -> str:
    return " ".join(str(label).casefold().split())


def listed(labels: Sequence[Hashable], most: int = 12) -> str:
    return ", ".join([*map(repr, labels[:most]), *["..."] * (len(labels) > most)])


def locate(name: Hashable, labels: Sequence[Hashable]) -> int:
    """The place of the column `name`: as it is written, or else in another case or spacing."""
    places = [place for place, label in enumerate(labels) if label == name] or [
        place for place, label in enumerate(labels) if folded(label) == folded(name)
    ]
    if not places:
        raise InputError(f"there is no column {name!r}; the columns are {listed(labels)}")
    if len(places) > 1:
        raise InputError(f"there are {len(places)} columns called {name!r}; rename all but one")
    return places[0]


def layout_choices() -> dict[str, dict[str, Any]]:
    """What to offer for a table whose layout is not given."""
    return {
        "each row is a transaction, with one item in each cell": {"layout": "basket"},
        "each row is one item of a transaction": {
            "layout": "long",
            "id_column": "NAME",
            "item_column": "NAME",
        },
        "each column is an item, and holds 0 and 1 or quantities": {"layout": "onehot"},
        "each column is an attribute, and holds categories": {"layout": "table"},
    }
