"""Writes a history as a Markdown page that GitHub can display, with a figure for each cell."""

import math
import warnings
from functools import partial
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes

from fimibench.analysis.results import grouped
from fimibench.gate.history import History, Timeline
from fimibench.gate.judge import short_commit
from fimibench.gate.output import UNITS, markdown_table
from fimibench.report.figures import layout
from fimibench.report.figures.layout import Chart, Panel
from fimibench.report.figures.style import GREY, SIZES, Theme, rc
from fimibench.wording import FAILURES, plural
from fimine.files import open_output, write_all

PAGE = "history.md"
MAX_TICKS = 12
COLUMNS = ("change", "commits", "cell", "measure", "machine or base", "ratio")


def change_rows(history: History) -> list[list[str]]:
    """A row for each new failure, then one for each step or creep, with the largest rise first.

    The commits are written as a range that git accepts, `good..bad`.
    """
    failures = [
        [FAILURES[status], f"{short_commit(good)}..{short_commit(bad)}", cell, "", "", ""]
        for cell, good, bad, status in history.failures
    ]
    found = [(change, line) for line in history.timelines for change in line.changes]
    return failures + [
        [
            change.type,
            "..".join(short_commit(line.commits[at]) for at in (change.before, change.after)),
            *(line.cell, line.measure, line.name, f"{change.ratio:.2f}"),
        ]
        for change, line in sorted(found, key=lambda pair: -pair[0].ratio)
    ]


def summary(history: History) -> str:
    changes = len(history.failures) + sum(len(line.changes) for line in history.timelines)
    cells = len({line.cell for line in history.timelines})
    return (
        f"{plural(changes, 'change')} in {plural(cells, 'cell')} "
        f"over {plural(len(history.commits), 'commit')}"
    )


def write_page(history: History, folder: Path) -> Path:
    """Write the page and its figures into a folder, and return the path of the page."""
    folder.mkdir(parents=True, exist_ok=True)
    parts = [markdown_table(summary(history), "", COLUMNS, change_rows(history))]
    size = SIZES["screen"]
    theme = Theme(list(dict.fromkeys(line.name for line in history.timelines)))
    with matplotlib.style.context(["default", rc(size.font)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for number, (cell, timelines) in enumerate(
            grouped(history.timelines, lambda x: x.cell).items(), 1
        ):
            panels: list[list[Panel | None]] = [
                [
                    partial(_draw, timelines=of_measure, commits=history.commits, theme=theme)
                    for of_measure in grouped(row, lambda line: line.measure).values()
                ]
                for row in grouped(timelines, lambda line: line.relative).values()
            ]
            legend = {line.name: theme.line(line.name) for line in timelines}
            figure = layout.lay_out(Chart(cell, panels, legend, heading=cell), size)
            with open_output(folder / f"history-{number}.svg") as file:
                write_all(file, layout.to_bytes(figure, "svg"))
            parts.append(f"![Cell {number}](history-{number}.svg)\n")
    with open_output(folder / PAGE) as file:
        write_all(file, "\n".join(parts).encode())
    return folder / PAGE


def _draw(ax: Axes, timelines: list[Timeline], commits: list[str], theme: Theme) -> None:
    """Draw timelines of one measure into a panel, and mark their changes."""
    positions = {commit: position for position, commit in enumerate(commits)}
    for line in timelines:
        xs, style = [positions[commit] for commit in line.commits], theme.line(line.name)
        style["markersize"] = 3
        ax.plot(xs, line.values, **style)
        for change in line.changes:
            start, end = xs[change.before], xs[change.after]
            if change.type == "step":
                ax.axvspan(start, end, color=style["color"], alpha=0.15, linewidth=0)
            top = max(line.values[change.before], line.values[change.after])
            ax.annotate(
                f"{change.type} ×{change.ratio:.2f}",
                ((start + end) / 2, top),
                xytext=(0, 6),
                textcoords="offset points",
                ha="center",
                color=style["color"],
                fontsize="small",
            )
    measure, values = timelines[0].measure, [value for line in timelines for value in line.values]
    if timelines[0].relative:
        ax.axhline(1, color=GREY, linewidth=0.5)
        values.append(1)
    # The margins keep the noise of a constant series from filling the plot.
    ax.set_ylim(0.85 * min(values), 1.15 * max(values))
    ax.set_ylabel(f"job {measure} ({'ratio' if timelines[0].relative else UNITS[measure]})")
    ticks = range(len(commits) - 1, -1, -math.ceil(len(commits) / MAX_TICKS))
    labels = [short_commit(commits[tick]) for tick in ticks]
    ax.set_xticks(ticks, labels, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.5, len(commits) - 0.5)
    ax.grid(axis="y", color="#dddddd", linewidth=0.5)
