"""The parts of a page before they are written: chapters of sections, with charts and tables."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from fimibench.report.tags import Tags

if TYPE_CHECKING:  # Tables are also used where there is no need to load matplotlib.
    from fimibench.report.figures.layout import Chart

Value = str | int | float | None


class Best(float):
    """A number that is printed in bold."""


@dataclass(frozen=True)
class Table:
    """A table whose numbers stay numbers, for CSV files and for sorting.

    `formats` maps a column's heading to the function that formats its numbers for display. A
    `Tagged` value tags its row, and a `Tagged` heading its column. A column whose heading is the
    name of a choice, such as "miner", tags each row with its value.
    """

    name: str  # The name of the table's files is derived from this.
    title: str
    note: str
    columns: list[str]
    rows: Sequence[Sequence[Value]]
    formats: Mapping[str, Callable[[float], str]] = field(default_factory=dict)
    tags: Tags = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    charts: list["Chart"] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.charts and not any(table.rows for table in self.tables)


class KeyEntry(NamedTuple):
    """Explains one mark in the figures."""

    symbol: str  # the name of a drawing in the macro `symbol` of web/page.html, or a short text
    text: str


@dataclass(frozen=True)
class Chapter:
    title: str
    sections: list[Section]
    key: Sequence[KeyEntry] = ()  # It stays beside the chapter's figures.


class Finding(NamedTuple):
    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Choice:
    """A list of check boxes that show and hide the parts of the page with these tags."""

    name: str
    title: str
    values: Sequence[str]
    unchecked: Collection[str] = ()  # the values that are hidden when the page opens
    lines: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # from `Theme.line`


@dataclass(frozen=True)
class Page:
    title: str
    findings: Sequence[Finding]
    chapters: Sequence[Chapter]
    choices: Sequence[Choice] = ()
    findings_table: Table | None = None
