"""The report's plots for use in one's own figures. Each takes and returns matplotlib axes.

`frame` is `fimibench.load(run)`, or some of its rows. A plot along a sweep needs the rows of one
dataset, task and machine; `along` picks the axis if several vary. With `ax=None` a new pyplot
figure is made. The legend stands below the axes, where it covers no data.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from fimibench.analysis.frames import to_measurements
from fimibench.analysis.results import summarize
from fimibench.analysis.rules import Rule, choose_rule
from fimibench.analysis.sweeps import Sweep, find_sweeps
from fimibench.report.figures import sweep_plot
from fimibench.report.figures.legend import (
    LegendEntries,
    add_legend,
    failure_entries,
    miner_entries,
)
from fimibench.report.figures.profile_plot import draw_profile
from fimibench.report.figures.style import Theme, font_size, width_in_points
from fimibench.report.figures.sweep_plot import Quantity
from fimibench.store.cell import Cell
from fimibench.wording import MEASURES
from fimine.errors import InputError, unknown


def plot_time(
    frame: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str | None = None,
    along: str | None = None,
    legend: bool = True,
) -> Axes:
    """Plot time along a sweep, with the spread of the repeats and the failures."""
    theme = _theme(frame, measure=measure)
    return _plot_sweep(frame, ax, theme, lambda _: sweep_plot.time(theme), along, legend)


def plot_memory(
    frame: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str | None = None,
    along: str | None = None,
    legend: bool = True,
) -> Axes:
    """Plot memory along a sweep."""
    theme = _theme(frame, memory=measure)
    return _plot_sweep(frame, ax, theme, lambda _: sweep_plot.memory(theme), along, legend)


def plot_per_result(
    frame: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str | None = None,
    along: str | None = None,
    legend: bool = True,
) -> Axes:
    """Plot the time per pattern along a sweep. For graphs, `along` may be `max_degree`."""
    theme = _theme(frame, measure=measure)
    return _plot_sweep(frame, ax, theme, lambda c: sweep_plot.per_result(theme, c), along, legend)


def plot_profile(
    frame: pd.DataFrame, ax: Axes | None = None, *, measure: str | None = None, legend: bool = True
) -> Axes:
    """Plot the performance profile over all cells of the frame."""
    theme = _theme(frame, measure=measure)
    results = summarize(to_measurements(frame), Rule(theme.measure, theme.memory))
    ax = ax or _new_axes()
    draw_profile(ax, results, theme)
    drawn = {line.get_label() for line in ax.get_lines()}
    entries = miner_entries(
        [result for result in results if result.miner in drawn], theme, timed=True
    )
    return _add_legend(ax, entries if legend else {})


def _theme(frame: pd.DataFrame, **measures: Any) -> Theme:
    for key, measure in measures.items():
        valid = [name for name in MEASURES if name.endswith("_mb") == (key == "memory")]
        if measure is not None and measure not in valid:
            raise InputError(unknown("measure", measure, valid))
    if frame.empty:
        raise InputError("the frame has no rows to plot")
    machines = list(frame["machine"].unique())
    labels = list(frame["miner"].astype("category").cat.categories)
    rule = choose_rule(to_measurements(frame), **measures)
    return Theme(labels, *rule, {m: m for m in machines if machines[1:]})


def _plot_sweep(
    frame: pd.DataFrame,
    ax: Axes | None,
    theme: Theme,
    quantity_of: Callable[[Cell], Quantity],
    along: str | None,
    legend: bool,
) -> Axes:
    sweep = _only_sweep(frame, theme, along)
    quantity = quantity_of(sweep.first_cell)
    ax = ax or _new_axes()
    sweep_plot.draw_sweep(ax, sweep, quantity, theme)
    entries = miner_entries(sweep.results, theme, timed=quantity.name != "memory")
    return _add_legend(ax, entries | failure_entries(sweep_plot.failures(sweep)) if legend else {})


def _only_sweep(frame: pd.DataFrame, theme: Theme, along: str | None) -> Sweep:
    """Return the frame's sweep along that axis. It is an error if there is not exactly one."""
    found = find_sweeps(summarize(to_measurements(frame), Rule(theme.measure, theme.memory)))
    found += [by_degree for sweep in found if along and (by_degree := sweep.by_degree())]
    sweeps = [sweep for sweep in found if along in (None, sweep.axis)]
    if not sweeps:
        raise InputError(unknown("axis", along, dict.fromkeys(sweep.axis for sweep in found)))
    if sweeps[1:]:
        first, second = (f"{sweep_plot.title(s, theme)!r} along {s.axis}" for s in sweeps[:2])
        raise InputError(
            f"the frame holds {len(sweeps)} sweeps, such as {first} and {second}; "
            "select the rows of one"
        )
    return sweeps[0]


def _new_axes() -> Axes:
    import matplotlib.pyplot as plt

    return plt.figure(layout="constrained").add_subplot()


def _add_legend(ax: Axes, entries: LegendEntries) -> Axes:
    if entries:
        # The gap, in the legend's font sizes, clears the tick labels and the axis label.
        labels = ax.xaxis.get_tightbbox() or ax.bbox
        gap = 0.5 + 1.2 * (ax.bbox.y0 - labels.y0) / ax.figure.dpi * 72 / font_size()
        placing = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": gap}
        add_legend(ax, entries, width_in_points(ax), **placing)
    return ax
