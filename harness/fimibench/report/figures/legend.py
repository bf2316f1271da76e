"""Legends, which say whose implementation each line is and what its time includes."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from fimibench import wording
from fimibench.analysis.results import CellResult, grouped
from fimibench.report.figures.style import GREY, Theme, disable_tex, font_size, wrapped
from fimibench.report.figures.sweep_plot import FAILURE_LETTERS

LegendEntries = dict[str, dict[str, Any]]  # from a legend's text to the properties of its line


def miner_entries(results: list[CellResult], theme: Theme, timed: bool) -> LegendEntries:
    """Return a legend entry for each miner. `timed` says that the plot shows times.

    If a plot of job times mixes commands with Python contestants, each entry also gives the
    start-up time, because a command's job time includes its start-up and the others' does not.
    """
    types = {result.contestant_type for result in results}
    mixed = timed and theme.measure != "process_s" and "command" in types and len(types) > 1
    by_miner = grouped(results, lambda result: result.miner)
    entries = {}
    for miner in sorted(by_miner, key=theme.labels.index):
        own = by_miner[miner]
        notes = ["fimine"] if own[0].contestant_type == "builtin" else []
        if timed and any(result.timed == "search" for result in own):
            notes.append("search only")
        if mixed:
            notes += _startup(own)
        entries[f"{miner} ({', '.join(notes)})" if notes else miner] = theme.line(miner)
    if mixed:
        entries["+: start-up time, not included"] = {"linestyle": ""}
    return entries


def _startup(results: list[CellResult]) -> list[str]:
    if results[0].contestant_type == "command":
        return ["includes start-up"]
    startups = [result.startup_s for result in results if result.startup_s is not None]
    return [f"+{wording.significant(median(startups), 2)} s"] if startups else []


def failure_entries(failures: Iterable[CellResult]) -> LegendEntries:
    hollow = {"linestyle": "", "color": GREY, "markersize": 0.55 * font_size()}
    entries = {}
    for status, results in grouped(failures, lambda result: result.status).items():
        text = wording.FAILURES[status]
        if status == "timeout":
            limits = sorted({result.limit_s for result in results})
            text = f"hollow: {text} ({', '.join(map(wording.significant, limits))} s)"
            entries[text] = hollow | {"marker": "o", "markerfacecolor": "white"}
        else:
            entries[f"{FAILURE_LETTERS[status]}: {text}"] = hollow
    return entries


def add_legend(
    owner: Axes | Figure, entries: LegendEntries, points: float, **placing: Any
) -> Legend:
    """Add a legend with as many columns as fit into a width of `points`."""
    handles = [Line2D([], [], **line) for line in entries.values()]
    texts = [wrapped(text, points - font_size()) for text in entries]
    # These widths are in units of the font size. The legend's own font is smaller than that, and
    # a line sample with its gaps takes about 3.5 units.
    lengths = [0.46 * max(map(len, text.split("\n"))) + 3.3 for text in texts]

    def width(columns: int) -> float:
        rows, longer = divmod(len(texts), columns)
        starts = [column * rows + min(column, longer) for column in range(columns + 1)]
        return font_size() * sum(max(lengths[a:b]) for a, b in pairwise(starts))

    columns = max((n for n in range(1, len(texts) + 1) if width(n) <= points), default=1)
    spacing = {"handlelength": 2.4, "handletextpad": 0.5, "columnspacing": 1, "labelspacing": 0.35}
    options: dict[str, Any] = {"frameon": False, "fontsize": "small", **spacing, **placing}
    legend = owner.legend(handles, texts, ncols=columns, **options)
    disable_tex(*legend.get_texts())
    return legend
