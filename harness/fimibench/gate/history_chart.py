"""Draws one cell's time and memory over commits, with its steps, its creep and its failures."""

import math
from functools import partial

from matplotlib.axes import Axes

from fimibench.analysis.results import grouped
from fimibench.gate.git import Commit, short_commit
from fimibench.gate.history import CellHistory, Failure, Point, Timeline
from fimibench.gate.output import UNITS
from fimibench.report.figures.layout import Chart, Panel
from fimibench.report.figures.legend import LegendEntries
from fimibench.report.figures.marks import add_tip, tag
from fimibench.report.figures.style import GREY, Theme
from fimibench.report.tags import Tagged
from fimibench.wording import FAILURES, significant

MAX_TICKS = 8
MAX_MARKERS = 150  # A longer line has none.
MAX_TIPS = 500  # Only the latest points of a line have tips, and those at its changes.
FAILURE_COLOR = "#b2182b"


class HistoryCharts:
    """Makes charts that share their axis of commits, and the styles of their lines."""

    def __init__(self, commits: dict[str, Commit], theme: Theme) -> None:
        self._commits = commits
        self._positions = {commit: position for position, commit in enumerate(commits)}
        self._theme = theme

    def chart(self, cell: CellHistory) -> Chart:
        """A row of panels for absolute values and one for ratios, with a panel for each measure."""
        draw = partial(self._draw_panel, failures=cell.failures)
        panels: list[list[Panel | None]] = [
            [partial(draw, timelines=lines) for lines in grouped(row, lambda x: x.measure).values()]
            for row in grouped(cell.timelines, lambda line: line.relative).values()
        ]
        names = (line.name for line in cell.timelines)
        legend: LegendEntries = {
            Tagged(name, machine=name): self._theme.line(name) for name in names
        }
        return Chart(cell.title, panels, legend, tags={"cell": cell.title}, has_files=False)

    def _draw_panel(self, ax: Axes, timelines: list[Timeline], failures: list[Failure]) -> None:
        measure, values = timelines[0].measure, [p.value for line in timelines for p in line.points]
        if timelines[0].relative:
            ax.axhline(1, color=GREY, linewidth=0.5)
            values.append(1)
        # The margins keep the noise of a constant series from filling the plot.
        ax.set_ylim(0.85 * min(values), 1.15 * max(values))
        ax.set_ylabel(f"job {measure} ({'ratio' if timelines[0].relative else UNITS[measure]})")
        for line in timelines:
            self._draw_line(ax, line, [commit for f in failures for commit in f.commits])
            self._mark_changes(ax, line)
        for failure in failures:
            self._mark_failure(ax, failure)
        commits = list(self._commits.values())
        ticks = range(len(commits) - 1, -1, -math.ceil(len(commits) / MAX_TICKS))
        labels = [f"{short_commit(commits[at].hash)}\n{commits[at].date}".strip() for at in ticks]
        ax.set_xticks(ticks, labels, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_xlim(-0.5, len(commits) - 0.5)

    def _draw_line(self, ax: Axes, line: Timeline, failing: list[str]) -> None:
        # A value that is not a number interrupts the line, so it does not run across a failure.
        drawn = {self._positions[commit]: (math.nan, math.nan, math.nan) for commit in failing}
        drawn |= {self._positions[p.commit]: (p.value, p.low, p.high) for p in line.points}
        xs = sorted(drawn)
        values, lows, highs = zip(*(drawn[x] for x in xs), strict=True)
        style = self._theme.line(line.name)
        style["markersize"] = 3 if len(xs) <= MAX_MARKERS else 0
        band = ax.fill_between(xs, lows, highs, color=style["color"], alpha=0.2, linewidth=0)
        tag(*ax.plot(xs, values, **style), band, machine=line.name)
        at_changes = [line.points[at] for c in line.changes for at in (c.before, c.after)]
        for point in dict.fromkeys([*at_changes, *line.points[-MAX_TIPS:]]):
            texts = str(self._commits[point.commit]), _describe(point, line), line.name
            add_tip(ax, self._positions[point.commit], point.value, *texts, machine=line.name)

    def _mark_changes(self, ax: Axes, line: Timeline) -> None:
        color = self._theme.line(line.name)["color"]
        for change in line.changes:
            before, after = line.points[change.before], line.points[change.after]
            start, end = self._positions[before.commit], self._positions[after.commit]
            if change.type == "step":
                span = ax.axvspan(start, end, color=color, alpha=0.1, linewidth=0)
                tag(span, machine=line.name)
            label = ax.annotate(
                f"{change.type} ×{change.ratio:.2f}",
                ((start + end) / 2, max(before.value, after.value)),
                xytext=(0, 6),
                textcoords="offset points",
                ha="center",
                color=color,
                fontsize="small",
            )
            tag(label, machine=line.name)

    def _mark_failure(self, ax: Axes, failure: Failure) -> None:
        first, last = (self._positions[failure.commits[at]] for at in (0, -1))
        words, middle = FAILURES[failure.status], (first + last) / 2
        ax.axvspan(first - 0.5, last + 0.5, color=FAILURE_COLOR, alpha=0.12, linewidth=0)
        height = sum(ax.get_ylim()) / 2
        ax.text(
            middle,
            height,
            words,
            rotation=90,
            ha="center",
            va="center",
            color=FAILURE_COLOR,
            fontsize="small",
        )
        repair = f"repaired by {self._commits[failure.repaired]}" if failure.repaired else ""
        add_tip(ax, middle, height, f"{words} from {self._commits[failure.commits[0]]}", repair)


def _describe(point: Point, line: Timeline) -> str:
    """Such as "0.210 s (0.205 to 0.222)"."""
    unit = "times the base" if line.relative else UNITS[line.measure]
    value = f"{significant(point.value, zeros=True)} {unit}"
    if point.low == point.high or math.isinf(point.high):
        return value
    return (
        f"{value} ({significant(point.low, zeros=True)} to {significant(point.high, zeros=True)})"
    )
