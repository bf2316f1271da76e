"""The parts of a report's page before they are written: sections of charts and tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Tables are also used where there is no need to load matplotlib.
    from fimibench.report.figures.layout import Chart

Value = str | int | float | None


@dataclass(frozen=True)
class Table:
    """A table whose numbers stay numbers, for CSV files and for sorting.

    `formats` maps a column's heading to the function that formats its numbers for display.
    """

    name: str  # The name of the table's files is derived from this.
    title: str
    note: str
    columns: list[str]
    rows: Sequence[Sequence[Value]]
    formats: Mapping[str, Callable[[float], str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    charts: list["Chart"] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.charts and not any(table.rows for table in self.tables)
