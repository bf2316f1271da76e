"""Writes a history as a Markdown page that GitHub can display, with a figure for each cell."""

import math
import warnings
from functools import partial
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes

from fimibench.analysis.results import grouped
from fimibench.gate.git import short_commit
from fimibench.gate.history import CellHistory, Failure, History, Timeline
from fimibench.gate.output import UNITS, markdown_table
from fimibench.report.figures import layout
from fimibench.report.figures.layout import Chart, Panel
from fimibench.report.figures.style import GREY, SIZES, Theme, rc
from fimibench.wording import FAILURES, plural
from fimine.files import open_output, write_all

PAGE = "history.md"
MAX_TICKS = 12
FAILURE_COLOR = "#b2182b"
COLUMNS = ("change", "commits", "cell", "measure", "machine or base", "date", "subject", "ratio")


def change_rows(history: History) -> list[list[str]]:
    """A row for each failure and repair, then one for each step or creep, the largest rise first.

    The commits are written as a range that git accepts, `good..bad`. The date and the subject are
    those of the range's last commit.
    """

    def row(change: str, before: str | None, after: str, *where: str, ratio: str = "") -> list[str]:
        commits = "..".join(map(short_commit, filter(None, [before, after])))
        last = history.commits[after]
        return [change, commits, *where, last.date, last.subject, ratio]

    rows = []
    for cell in history.cells:
        for status, before, commits, repaired in cell.failures:
            rows.append(row(FAILURES[status], before, commits[0], cell.title, "", ""))
            if repaired:
                rows.append(row("repaired", commits[-1], repaired, cell.title, "", ""))
    changes = [
        (change, cell, line)
        for cell in history.cells
        for line in cell.timelines
        for change in line.changes
    ]
    for change, cell, line in sorted(changes, key=lambda found: -found[0].ratio):
        ends = line.points[change.before].commit, line.points[change.after].commit
        where = cell.title, line.measure, line.name
        rows.append(row(change.type, *ends, *where, ratio=f"{change.ratio:.2f}"))
    return rows


def summary(history: History) -> str:
    return (
        f"{plural(len(change_rows(history)), 'change')} in {plural(len(history.cells), 'cell')} "
        f"over {plural(len(history.commits), 'commit')}"
    )


def write_page(history: History, folder: Path) -> Path:
    """Write the page and its figures into a folder, and return the path of the page."""
    folder.mkdir(parents=True, exist_ok=True)
    parts = [markdown_table(summary(history), "", COLUMNS, change_rows(history))]
    size = SIZES["screen"]
    cells = [cell for cell in history.cells if cell.timelines]
    theme = Theme(list(dict.fromkeys(line.name for cell in cells for line in cell.timelines)))
    with matplotlib.style.context(["default", rc(size.font)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for number, cell in enumerate(cells, 1):
            figure = layout.lay_out(_chart(cell, history, theme), size)
            with open_output(folder / f"history-{number}.svg") as file:
                write_all(file, layout.to_bytes(figure, "svg"))
            parts.append(f"![Cell {number}](history-{number}.svg)\n")
    with open_output(folder / PAGE) as file:
        write_all(file, "\n".join(parts).encode())
    return folder / PAGE


def _chart(cell: CellHistory, history: History, theme: Theme) -> Chart:
    """A row of panels for the absolute values and one for the ratios, with a panel per measure."""
    positions = {commit: position for position, commit in enumerate(history.commits)}
    draw = partial(_draw, failures=cell.failures, positions=positions, theme=theme)
    panels: list[list[Panel | None]] = [
        [partial(draw, timelines=lines) for lines in grouped(row, lambda x: x.measure).values()]
        for row in grouped(cell.timelines, lambda line: line.relative).values()
    ]
    legend = {line.name: theme.line(line.name) for line in cell.timelines}
    return Chart(cell.title, panels, legend, heading=cell.title)


def _draw(
    ax: Axes,
    timelines: list[Timeline],
    failures: list[Failure],
    positions: dict[str, int],
    theme: Theme,
) -> None:
    """Draw timelines of one measure into a panel, and mark their changes and the failures."""
    failing = [positions[commit] for failure in failures for commit in failure.commits]
    for line in timelines:
        _draw_line(ax, line, failing, positions, theme)
    for failure in failures:
        start, end = positions[failure.commits[0]] - 0.5, positions[failure.commits[-1]] + 0.5
        ax.axvspan(start, end, color=FAILURE_COLOR, alpha=0.12, linewidth=0)
        ax.text(
            (start + end) / 2,
            0.03,
            FAILURES[failure.status],
            transform=ax.get_xaxis_transform(),
            rotation=90,
            ha="center",
            va="bottom",
            color=FAILURE_COLOR,
            fontsize="small",
        )
    measure, values = timelines[0].measure, [p.value for line in timelines for p in line.points]
    if timelines[0].relative:
        ax.axhline(1, color=GREY, linewidth=0.5)
        values.append(1)
    # The margins keep the noise of a constant series from filling the plot.
    ax.set_ylim(0.85 * min(values), 1.15 * max(values))
    ax.set_ylabel(f"job {measure} ({'ratio' if timelines[0].relative else UNITS[measure]})")
    commits = list(positions)
    ticks = range(len(commits) - 1, -1, -math.ceil(len(commits) / MAX_TICKS))
    labels = [short_commit(commits[tick]) for tick in ticks]
    ax.set_xticks(ticks, labels, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.5, len(commits) - 0.5)
    ax.grid(axis="y", color="#dddddd", linewidth=0.5)


def _draw_line(
    ax: Axes, line: Timeline, failing: list[int], positions: dict[str, int], theme: Theme
) -> None:
    # A value that is not a number interrupts the line, so that it does not run across a failure.
    drawn = dict.fromkeys(failing, (math.nan,) * 3)
    drawn |= {
        positions[point.commit]: (point.value, point.low, point.high) for point in line.points
    }
    xs = sorted(drawn)
    values, lows, highs = zip(*map(drawn.__getitem__, xs), strict=True)
    style = theme.line(line.name)
    style["markersize"] = 3
    ax.plot(xs, values, **style)
    ax.fill_between(xs, lows, highs, color=style["color"], alpha=0.2, linewidth=0)
    for change in line.changes:
        before, after = line.points[change.before], line.points[change.after]
        start, end = positions[before.commit], positions[after.commit]
        if change.type == "step":
            ax.axvspan(start, end, color=style["color"], alpha=0.15, linewidth=0)
        ax.annotate(
            f"{change.type} ×{change.ratio:.2f}",
            ((start + end) / 2, max(before.value, after.value)),
            xytext=(0, 6),
            textcoords="offset points",
            ha="center",
            color=style["color"],
            fontsize="small",
        )
