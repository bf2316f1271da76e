"""A history as a Markdown page with a figure for each cell, which GitHub shows as it is."""

import math
import warnings
from functools import partial
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes

from fimibench.analysis.results import grouped
from fimibench.gate.history import History, Line
from fimibench.gate.judge import short_commit
from fimibench.gate.output import UNITS, markdown_table
from fimibench.report.figures import layout as figures
from fimibench.report.figures.style import GREY, SIZES, Look, rc
from fimibench.report.page import Chart, Panel
from fimibench.wording import FAILURES, plural

PAGE = "history.md"
MOST_TICKS = 12
COLUMNS = ("change", "commits", "cell", "measure", "line", "ratio")


def change_rows(history: History) -> list[list[str]]:
    """The failures, then steps and creeps, largest rise first. A range is as git takes it."""
    failures = [
        [FAILURES[status], f"{short_commit(good)}..{short_commit(bad)}", cell, "", "", ""]
        for cell, good, bad, status in history.breaks
    ]
    found = [(change, line) for line in history.lines for change in line.changes]
    return failures + [
        [
            change.type,
            "..".join(short_commit(line.commits[at]) for at in (change.before, change.after)),
            *(line.cell, line.measure, line.name, f"{change.ratio:.2f}"),
        ]
        for change, line in sorted(found, key=lambda pair: -pair[0].ratio)
    ]


def summary(history: History) -> str:
    changes = len(history.breaks) + sum(len(line.changes) for line in history.lines)
    cells = len({line.cell for line in history.lines})
    return (
        f"{plural(changes, 'change')} in {plural(cells, 'cell')} "
        f"over {plural(len(history.commits), 'commit')}"
    )


def write_page(history: History, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    parts = [markdown_table(summary(history), "", COLUMNS, change_rows(history))]
    size = SIZES["screen"]
    look = Look(list(dict.fromkeys(line.name for line in history.lines)))
    with matplotlib.style.context(["default", rc(size.font)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for number, (cell, lines) in enumerate(grouped(history.lines, lambda x: x.cell).items(), 1):
            panels: list[list[Panel | None]] = [
                [
                    partial(_draw, lines=same, commits=history.commits, look=look)
                    for same in grouped(row, lambda line: line.measure).values()
                ]
                for row in grouped(lines, lambda line: line.relative).values()
            ]
            keys = {line.name: look.line(line.name) for line in lines}
            figure = figures.lay_out(Chart(cell, panels, keys, heading=cell), size)
            (folder / f"history-{number}.svg").write_bytes(figures.to_bytes(figure, "svg"))
            parts.append(f"![Cell {number}](history-{number}.svg)\n")
    (folder / PAGE).write_text("\n".join(parts), "utf-8")
    return folder / PAGE


def _draw(ax: Axes, lines: list[Line], commits: list[str], look: Look) -> None:
    places = {commit: place for place, commit in enumerate(commits)}
    for line in lines:
        xs, style = [places[commit] for commit in line.commits], look.line(line.name)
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
    measure, values = lines[0].measure, [value for line in lines for value in line.values]
    if lines[0].relative:
        ax.axhline(1, color=GREY, linewidth=0.5)
        values.append(1)
    # Never so tight that the noise of a level line would fill the plot.
    ax.set_ylim(0.85 * min(values), 1.15 * max(values))
    ax.set_ylabel(f"job {measure} ({'ratio' if lines[0].relative else UNITS[measure]})")
    ticks = range(len(commits) - 1, -1, -math.ceil(len(commits) / MOST_TICKS))
    labels = [short_commit(commits[tick]) for tick in ticks]
    ax.set_xticks(ticks, labels, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.5, len(commits) - 0.5)
    ax.grid(axis="y", color="#dddddd", linewidth=0.5)
