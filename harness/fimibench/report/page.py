"""The parts of a report, before they are written: sections of charts and tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes

from fimibench.report.figures.legend import Keys

Panel = Callable[[Axes], None]
Value = str | int | float | None


@dataclass(frozen=True)
class Chart:
    """A figure: rows of panels above one legend. `title` also gives the file's name."""

    title: str
    panels: list[list[Panel | None]]
    keys: Keys
    heading: str = ""  # above all panels


@dataclass(frozen=True)
class Table:
    """Numbers are kept as they are for CSV and for sorting; `formats` words them, by column."""

    name: str  # of its files
    title: str
    note: str
    columns: list[str]
    rows: Sequence[Sequence[Value]]
    formats: Mapping[str, Callable[[float], str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.charts and not any(table.rows for table in self.tables)
