"""The report's plots for use in one's own figures. Each takes and returns matplotlib axes.

`frame` is `fimibench.load(run)`, or some of its rows. A plot along a sweep needs the rows of one
dataset, task and machine; `along` picks the axis if several vary. With `ax=None` a new pyplot
figure is made. The legend stands below the axes, where it covers no data. Further keywords are
settings of a report: `miners`, `datasets`, `tasks`, `style`, `titles`, `legend_notes`, `font` and
`font_size`. Everything else follows the current matplotlib style.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes

from fimibench.analysis.frames import to_measurements
from fimibench.analysis.results import CellResult, summarize
from fimibench.analysis.rules import choose_rule
from fimibench.analysis.sweeps import Sweep, find_sweeps
from fimibench.report.figures import sweep_plot
from fimibench.report.figures.legend import (
    LegendEntries,
    add_legend,
    failure_entries,
    miner_entries,
)
from fimibench.report.figures.profile_plot import draw_profile
from fimibench.report.figures.style import Theme, font_rc, font_size, width_in_points
from fimibench.report.figures.sweep_plot import Quantity
from fimibench.report.loading.selection import select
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
    **settings: Any,
) -> Axes:
    """Plot time along a sweep, with the spread of the repeats and the failures."""
    results, theme = _read(frame, "measure", measure, settings)
    return _plot_sweep(results, ax, theme, lambda _: sweep_plot.time(theme), along, legend)


def plot_memory(
    frame: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str | None = None,
    along: str | None = None,
    legend: bool = True,
    **settings: Any,
) -> Axes:
    """Plot memory along a sweep."""
    results, theme = _read(frame, "memory", measure, settings)
    return _plot_sweep(results, ax, theme, lambda _: sweep_plot.memory(theme), along, legend)


def plot_per_result(
    frame: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str | None = None,
    along: str | None = None,
    legend: bool = True,
    **settings: Any,
) -> Axes:
    """Plot the time per pattern along a sweep. For graphs, `along` may be `max_degree`."""
    results, theme = _read(frame, "measure", measure, settings)
    return _plot_sweep(results, ax, theme, lambda c: sweep_plot.per_result(theme, c), along, legend)


def plot_profile(
    frame: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str | None = None,
    legend: bool = True,
    **settings: Any,
) -> Axes:
    """Plot the performance profile over all cells of the frame."""
    results, theme = _read(frame, "measure", measure, settings)
    with _drawing_on(ax, theme) as ax:
        draw_profile(ax, results, theme)
        drawn = {line.get_label() for line in ax.get_lines()}
        if legend:
            shown = [result for result in results if result.miner in drawn]
            _add_legend(ax, miner_entries(shown, theme, timed=True))
    return ax


def _read(
    frame: pd.DataFrame, key: str, measure: str | None, settings: dict[str, Any]
) -> tuple[list[CellResult], Theme]:
    """Summarize the rows that the settings select. `key` is the setting that `measure` gives."""
    if measure is not None:
        valid = [name for name in MEASURES if name.endswith("_mb") == (key == "memory")]
        if measure not in valid:
            raise InputError(unknown("measure", measure, valid))
        settings = settings | {key: measure}
    labels = list(frame["miner"].astype("category").cat.categories)
    rows = to_measurements(frame)
    selection = select(rows, labels, {}, settings)
    if not (rows := selection.apply(rows)):
        raise InputError("the frame has no rows to plot")
    rule = choose_rule(rows, selection.settings.measure, selection.settings.memory)
    machines = {row["machine"]: row["machine"] for row in rows}
    names = list(selection.names.values())
    theme = Theme(names, *rule, machines if len(machines) > 1 else {}, selection.settings)
    return summarize(rows, rule), theme


def _plot_sweep(
    results: list[CellResult],
    ax: Axes | None,
    theme: Theme,
    quantity_of: Callable[[Cell], Quantity],
    along: str | None,
    legend: bool,
) -> Axes:
    sweep = _only_sweep(results, theme, along)
    quantity = quantity_of(sweep.first_cell)
    with _drawing_on(ax, theme) as ax:
        sweep_plot.draw_sweep(ax, sweep, quantity, theme)
        if legend:
            entries = miner_entries(sweep.results, theme, timed=quantity.name != "memory")
            _add_legend(ax, entries | failure_entries(sweep_plot.failures(sweep)))
    return ax


def _only_sweep(results: list[CellResult], theme: Theme, along: str | None) -> Sweep:
    """Return the sweep along that axis. It is an error if there is not exactly one."""
    found = find_sweeps(results)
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


@contextmanager
def _drawing_on(ax: Axes | None, theme: Theme) -> Iterator[Axes]:
    """Yield the axes, or new ones, while the font of the settings is matplotlib's default."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(layout="constrained").add_subplot()
    font = font_rc(theme.settings)
    with mpl.rc_context(font):
        if font:  # Axes make these texts when they are created, in the font of that time.
            family = mpl.rcParams["font.family"]
            size = font_size("xtick.labelsize")
            ax.tick_params(which="both", labelsize=size, labelfontfamily=family)
            for text in (ax.xaxis.label, ax.yaxis.label, ax.title):
                text.set(fontfamily=family, fontsize=font_size("axes.labelsize"))
        yield ax


def _add_legend(ax: Axes, entries: LegendEntries) -> None:
    if entries:
        # The gap, in the legend's font sizes, clears the tick labels and the axis label.
        labels = ax.xaxis.get_tightbbox() or ax.bbox
        points = (ax.bbox.y0 - labels.y0) / ax.figure.dpi * 72
        gap = 0.5 + points / font_size("legend.fontsize")
        placing = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": gap}
        add_legend(ax, entries, width_in_points(ax), **placing)
