"""The FIMI plot: one line for each miner along a sweep, on a logarithmic y axis.

Error bars show the range of the repeats. Failures are hollow markers in a shaded band at the top.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from fimibench import wording
from fimibench.analysis.results import CellResult, Spread, counts, grouped
from fimibench.analysis.sweeps import Sweep
from fimibench.report.figures.axes import MARGIN, Scale, set_log_y, set_title, set_x
from fimibench.report.figures.style import (
    GREY,
    Theme,
    disable_tex,
    font_size,
    width_in_points,
    wrapped,
)
from fimibench.store.cell import Cell

MIN_PLOTTED_MB = 0.1  # Less memory is drawn at this value, since a logarithmic axis has no zero.
FAILURE_BAND = 0.18  # The height of the band of failures, relative to that of the data.
FAILURE_LETTERS = {"timeout": "", "memory": "M", "crashed": "C", "wrong": "W", "skipped": "S"}
AXIS_NAMES = {"n": "vertices", "max_degree": "maximum degree", "p": "edge probability"}


class Quantity(NamedTuple):
    """What goes on the y axis."""

    name: str
    label: str
    value: Callable[[CellResult], Spread | None]


def time(theme: Theme) -> Quantity:
    return Quantity("time", f"{wording.MEASURES[theme.measure][0]} (s)", lambda result: result.time)


def memory(theme: Theme) -> Quantity:
    def value(result: CellResult) -> Spread | None:
        return result.memory and Spread(*(max(mb, MIN_PLOTTED_MB) for mb in result.memory))

    return Quantity("memory", f"{wording.MEASURES[theme.memory][0]} (MB)", value)


def per_result(theme: Theme, cell: Cell) -> Quantity:
    def value(result: CellResult) -> Spread | None:
        if result.time is None or not result.count:
            return None
        return Spread(*(1e6 * seconds / result.count for seconds in result.time))

    label = f"{wording.MEASURES[theme.measure][0]} per {cell.noun} (µs)"
    return Quantity(f"time per {cell.noun}", label, value)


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
    y_scale = set_log_y(ax, heights, quantity.label, headroom=FAILURE_BAND if failed else 0)
    band = 1 - FAILURE_BAND / (1 + 2 * MARGIN + FAILURE_BAND)
    if failed:
        ax.axhspan(y_scale.value(band), y_scale.end, color="#f0f0f0", linewidth=0)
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
        ax.plot([xs[result] for result in results], ys, label=miner, **style)
        bars = [(xs[r], y) for r in done for y in (points[r].low, points[r].high, float("nan"))]
        ax.plot(*zip(*bars, strict=True), color=style["color"], linewidth=0.7)
        for before, result in zip([None, *results], results, strict=False):
            if result not in failed:
                continue
            _draw_failure(ax, xs[result], failure_y, result, theme)
            if before in points and result.status == "timeout" and limits and style["linestyle"]:
                rise = [xs[before], xs[result]], [points[before].median, failure_y]
                ax.plot(*rise, color=style["color"], linewidth=0.6, linestyle=":", zorder=1.5)
    set_title(ax, title(sweep, theme))


def _draw_failure(ax: Axes, x: float, y: float, result: CellResult, theme: Theme) -> None:
    ax.plot(x, y, **theme.line(result.miner), markerfacecolor="white", gid=result.status)
    if letter := FAILURE_LETTERS[result.status]:
        ax.annotate(
            letter,
            (x, y),
            (0, 0.36 * font_size()),
            textcoords="offset points",
            ha="center",
            fontsize=0.62 * font_size(),
        )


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
        ax.axvline(boundary - 0.5, color="#dddddd", linewidth=0.5, zorder=0)
    return Scale(-0.5, len(cells) - 0.5, log=False)


def _write_above(ax: Axes, heading: str, texts: dict[float, str]) -> None:
    """Write a row of small numbers along the top of the plot, with a heading at its left."""
    # The numbers are tick labels, so that matplotlib places a user's own title above them.
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params("x", which="minor", bottom=False, labelbottom=False, labeltop=True, length=0)
    ax.tick_params("x", which="minor", labelcolor=GREY, labelsize="small", pad=2)
    ax.set_xticks(list(texts), list(texts.values()), minor=True)
    if texts:
        font: dict[str, Any] = {"fontsize": "small", "color": GREY, "ha": "right", "va": "bottom"}
        ax.annotate(heading, (0, 1), (-4, 2), "axes fraction", "offset points", **font)
