"""The FIMI plot: one line for each miner along a sweep, on a logarithmic y axis.

Error bars show the range of the repeats. Failures are hollow markers in a shaded band at the top.
"""

from collections.abc import Callable
from textwrap import shorten
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes

from fimibench import wording
from fimibench.analysis.results import CellResult, Spread, counts, grouped
from fimibench.analysis.sweeps import Sweep
from fimibench.report.figures.axes import MARGIN, Scale, set_log_y, set_title, set_x
from fimibench.report.figures.marks import add_tip, tag
from fimibench.report.figures.style import (
    Theme,
    disable_tex,
    font_size,
    shade,
    width_in_points,
    wrapped,
)
from fimibench.store.cell import Cell

MIN_PLOTTED_MB = 0.1  # Less memory is drawn at this value, since a logarithmic axis has no zero.
FAILURE_BAND = 0.18  # The height of the band of failures, relative to that of the data.
FAILURE_LETTERS = {"timeout": "", "memory": "M", "crashed": "C", "wrong": "W", "skipped": "S"}
MAX_NOTE = 200  # characters of a failure's note in its tip
AXIS_NAMES = {
    "n": "vertices",
    "max_degree": "maximum degree",
    "p": "edge probability",
    "confidence": "minimum confidence",
}


class Quantity(NamedTuple):
    """What goes on the y axis."""

    name: str
    measure: str  # such as "job time"
    unit: str
    value: Callable[[CellResult], Spread | None]


def time(theme: Theme) -> Quantity:
    return Quantity("time", wording.MEASURES[theme.measure][0], "s", lambda result: result.time)


def memory(theme: Theme) -> Quantity:
    def value(result: CellResult) -> Spread | None:
        return result.memory and Spread(*(max(mb, MIN_PLOTTED_MB) for mb in result.memory))

    return Quantity("memory", wording.MEASURES[theme.memory][0], "MB", value)


def per_result(theme: Theme, cell: Cell) -> Quantity:
    def value(result: CellResult) -> Spread | None:
        if result.time is None or not result.count:
            return None
        return Spread(*(1e6 * seconds / result.count for seconds in result.time))

    measure = f"{wording.MEASURES[theme.measure][0]} per {cell.noun}"
    return Quantity(f"time per {cell.noun}", measure, "µs", value)


def title(sweep: Sweep, theme: Theme) -> str:
    cell = sweep.first_cell
    heading = cell.task_title if sweep.axis == "dataset" else f"{cell.dataset}: {cell.task_title}"
    return ", ".join([heading, *wording.conditions(cell, sweep.fixed, theme.machines)])


def failures(sweep: Sweep) -> list[CellResult]:
    """Return the failures to draw. A cell skipped because of a drawn failure is left out."""
    stopped = {r.miner for r in sweep.results if r.status in ("timeout", "memory")}
    return [
        result
        for result in sweep.results
        if result.status != "ok"
        if result.status != "skipped" or result.miner not in stopped or sweep.axis == "dataset"
    ]


def draw_sweep(ax: Axes, sweep: Sweep, quantity: Quantity, theme: Theme) -> None:
    positions = sweep.positions()
    x_scale = _set_x(ax, sweep, positions)
    failed = failures(sweep)
    points = {r: value for r in sweep.results if (value := quantity.value(r))}
    # On a plot of time, the band of failures begins at the time limit that they exceeded.
    limits = [r.limit_s for r in failed if r.status == "timeout" and quantity.name == "time"]
    heights = [*limits, *(height for value in points.values() for height in value)]
    label = f"{quantity.measure} ({quantity.unit})"
    y_scale = set_log_y(ax, heights, label, headroom=FAILURE_BAND if failed else 0)
    band = 1 - FAILURE_BAND / (1 + 2 * MARGIN + FAILURE_BAND)
    if failed:
        ax.axhspan(y_scale.value(band), y_scale.end, color=shade(0.06), linewidth=0)
    failure_y = y_scale.value(band + 0.36 * (1 - band))

    side_by_side = sweep.results if sweep.axis == "dataset" else failed
    xs = {result: positions[result.cell] for result in sweep.results}
    xs |= _dodge(ax, side_by_side, positions, x_scale, theme)
    order = list(positions)
    for miner, results in grouped(sweep.results, lambda result: result.miner).items():
        style = theme.line(miner)
        if sweep.axis == "dataset":
            style["linestyle"] = ""
        results.sort(key=lambda result: order.index(result.cell))
        done = [result for result in results if result in points]
        # A gap in the line marks a cell without a value.
        ys = [points[result].median if result in points else float("nan") for result in results]
        tag(*ax.plot([xs[result] for result in results], ys, label=miner, **style), miner=miner)
        thin: dict[str, Any] = {"color": style["color"], "marker": ""}
        thin["linewidth"] = 0.65 * mpl.rcParams["lines.linewidth"]
        ranges = [(xs[r], points[r]) for r in done if points[r].low < points[r].high]
        bars = [(x, y) for x, value in ranges for y in (value.low, value.high, float("nan"))]
        tag(*ax.plot(*zip(*bars, strict=True), linestyle="-", **thin), miner=miner)
        for result in done:
            lines = _describe_point(result, points[result], quantity)
            add_tip(ax, xs[result], points[result].median, *lines, miner=miner)
        for before, result in zip([None, *results], results, strict=False):
            if result not in failed:
                continue
            _draw_failure(ax, xs[result], failure_y, result, theme)
            if before in points and result.status == "timeout" and limits and style["linestyle"]:
                rise = [xs[before], xs[result]], [points[before].median, failure_y]
                tag(*ax.plot(*rise, linestyle=":", zorder=1.5, **thin), miner=miner)
    cell = sweep.first_cell
    details = ", ".join(wording.conditions(cell, sweep.fixed, theme.machines))
    parts = {"dataset": "" if sweep.axis == "dataset" else cell.dataset, "details": details}
    set_title(ax, theme.title(title(sweep, theme), task=cell.task_title, **parts))


def _describe_point(result: CellResult, value: Spread, quantity: Quantity) -> list[str]:
    low, median, high = (f"{wording.significant(number)} {quantity.unit}" for number in value)
    found = "" if result.count is None else wording.plural(result.count, result.cell.noun)
    return [
        f"{result.miner}: {median}",
        f"{low} to {high} in {result.repeats} repeats" if result.repeats > 1 else "",
        str(result.cell),
        found + (", not verified" if result.verified == "none" else ""),
    ]


def _draw_failure(ax: Axes, x: float, y: float, result: CellResult, theme: Theme) -> None:
    miner = result.miner
    tag(
        *ax.plot(x, y, **theme.line(miner), markerfacecolor=shade(0), gid=result.status),
        miner=miner,
    )
    if letter := FAILURE_LETTERS[result.status]:
        font: dict[str, Any] = {"ha": "center", "fontsize": 0.7 * font_size()}
        above = (0, 0.36 * font_size())
        tag(ax.annotate(letter, (x, y), above, textcoords="offset points", **font), miner=miner)
    cause = f"{miner}: {wording.FAILURES[result.status]}"
    add_tip(ax, x, y, cause, str(result.cell), shorten(result.note, MAX_NOTE), miner=miner)


def _dodge(
    ax: Axes, results: list[CellResult], positions: dict[Cell, float], scale: Scale, theme: Theme
) -> dict[CellResult, float]:
    """Move the markers that share a position apart, in the order of the legend."""
    xs = {}
    for position, group in grouped(results, lambda result: positions[result.cell]).items():
        step = min(0.62 * font_size() / width_in_points(ax), 0.8 / len(positions) / len(group))
        half = step * (len(group) - 1) / 2
        centre = min(max(scale.fraction(position), half + 0.015), 0.985 - half)
        for place, result in enumerate(sorted(group, key=lambda r: theme.labels.index(r.miner))):
            xs[result] = scale.value(centre - half + place * step)
    return xs


def _set_x(ax: Axes, sweep: Sweep, positions: dict[Cell, float]) -> Scale:
    if sweep.axis == "dataset":
        return _set_datasets(ax, list(positions))
    scale = Scale.around(list(positions.values()))
    ticks = {place: _tick(sweep.axis, cell, place) for cell, place in positions.items()}
    kept = set_x(ax, scale, ticks)
    name = AXIS_NAMES.get(sweep.axis, sweep.axis.replace("_", " "))
    ax.set_xlabel("minimum support (% and rows)" if sweep.axis == "support" else name)
    found = {positions[cell]: count for cell, count in counts(sweep.results).items()}
    _write_above(
        ax, f"{sweep.first_cell.noun}s", {x: wording.compact(found[x]) for x in kept if x in found}
    )
    return scale


def _tick(axis: str, cell: Cell, place: float) -> str:
    if axis == "support" and cell.support and cell.n_rows:
        return f"{wording.support_percent(cell.support, cell.n_rows)}\n{cell.support:,}"
    return wording.compact(place, digits=3)


def _set_datasets(ax: Axes, cells: list[Cell]) -> Scale:
    names = []
    for cell in cells:
        details = [f"{key}={value}" for key, value in cell.params]
        support = [f"at {cell.support:,}"] if cell.support else []
        names.append(wrapped(" ".join([cell.dataset, *details, *support]), 14 * font_size()))
    slanted = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if cells[2:] else {}
    ax.set_xticks(range(len(cells)), names, minor=False, **slanted)
    disable_tex(*ax.get_xticklabels())
    ax.set_xlim(-0.5, len(cells) - 0.5)
    for boundary in range(1, len(cells)):
        ax.axvline(boundary - 0.5, color=shade(0.13), linewidth=0.5, zorder=0)
    return Scale(-0.5, len(cells) - 0.5, log=False)


def _write_above(ax: Axes, heading: str, texts: dict[float, str]) -> None:
    """Write a row of small numbers along the top of the plot, with a heading at its left."""
    # The numbers are tick labels, so that matplotlib places a user's own title above them.
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params("x", which="minor", bottom=False, labelbottom=False, labeltop=True, length=0)
    ax.tick_params("x", which="minor", labelcolor=shade(0.67), labelsize="small", pad=2)
    ax.set_xticks(list(texts), list(texts.values()), minor=True)
    if texts:
        font: dict[str, Any] = {"fontsize": "small", "ha": "right", "va": "bottom"}
        ax.annotate(
            heading, (0, 1), (-4, 2), "axes fraction", "offset points", color=shade(0.67), **font
        )
