"""Legends, which say whose implementation each line is and what its time includes."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import median
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from fimibench import wording
from fimibench.analysis.results import CellResult, grouped
from fimibench.report.figures.marks import tag
from fimibench.report.figures.style import Theme, disable_tex, font_size, shade, wrapped
from fimibench.report.figures.sweep_plot import FAILURE_LETTERS
from fimibench.report.tags import Tagged, tags_of

LegendEntries = dict[str, dict[str, Any]]  # from a legend's text to the properties of its line


def miner_entries(results: list[CellResult], theme: Theme, timed: bool) -> LegendEntries:
    """Return a legend entry for each miner. `timed` says that the plot shows times.

    If a plot of job times mixes commands with Python contestants, each entry also gives the
    start-up time, because a command's job time includes its start-up and the others' does not.
    """
    types = {result.contestant_type for result in results}
    mixed = timed and theme.measure != "process_s" and "command" in types and len(types) > 1
    by_miner = grouped(results, lambda result: result.miner)
    entries: LegendEntries = {}
    for miner in sorted(by_miner, key=theme.labels.index):
        own = by_miner[miner]
        notes = ["fimine"] if own[0].contestant_type == "builtin" else []
        if timed and any(result.timed == "search" for result in own):
            notes.append("search only")
        if mixed:
            notes += _startup(own)
        entries |= miner_entry(miner, notes, theme)
    if mixed and theme.settings.legend_notes:
        entries["+: start-up time, not included"] = {"linestyle": ""}
    return entries


def miner_entry(miner: str, notes: list[str], theme: Theme) -> LegendEntries:
    note = theme.style(miner).note
    if note is None:
        note = ", ".join(notes) if theme.settings.legend_notes else ""
    return {Tagged(f"{miner} ({note})" if note else miner, miner=miner): theme.line(miner)}


def _startup(results: list[CellResult]) -> list[str]:
    if results[0].contestant_type == "command":
        return ["includes start-up"]
    startups = [result.startup_s for result in results if result.startup_s is not None]
    return [f"+{wording.significant(median(startups), 2)} s"] if startups else []


def failure_entries(failures: Iterable[CellResult]) -> LegendEntries:
    hollow = {"linestyle": "", "color": shade(0.67)}
    entries = {}
    for status, results in grouped(failures, lambda result: result.status).items():
        text = wording.FAILURES[status]
        if status == "timeout":
            limits = sorted({result.limit_s for result in results})
            text = f"hollow: {text} ({', '.join(map(wording.significant, limits))} s)"
            entries[text] = hollow | {"marker": "o", "markerfacecolor": shade(0)}
        else:
            entries[f"{FAILURE_LETTERS[status]}: {text}"] = hollow
    return entries


def add_legend(
    owner: Axes | Figure, entries: LegendEntries, points: float, **placing: Any
) -> Legend:
    """Add a legend with as many columns as fit into a width of `points`."""
    handles = [Line2D([], [], **line) for line in entries.values()]
    texts = [wrapped(text, points - font_size()) for text in entries]
    # These widths are in units of the legend's font size.
    gaps = mpl.rcParams["legend.handlelength"] + mpl.rcParams["legend.handletextpad"]
    gaps += mpl.rcParams["legend.columnspacing"]
    lengths = [0.55 * max(map(len, text.split("\n"))) + gaps for text in texts]

    def width(columns: int) -> float:
        rows, longer = divmod(len(texts), columns)
        starts = [column * rows + min(column, longer) for column in range(columns + 1)]
        return font_size("legend.fontsize") * sum(max(lengths[a:b]) for a, b in pairwise(starts))

    columns = max((n for n in range(1, len(texts) + 1) if width(n) <= points), default=1)
    legend = owner.legend(handles, texts, ncols=columns, **placing)
    disable_tex(*legend.get_texts())
    for entry, line, text in zip(entries, legend.get_lines(), legend.get_texts(), strict=True):
        if tags := tags_of(entry):
            tag(line, text, **tags)
    return legend
