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
from fimibench.analysis.results import Result, grouped
from fimibench.report.figures.style import GREY, Look, as_typed, font_size, wrapped
from fimibench.report.figures.sweep_plot import LETTERS

Keys = dict[str, dict[str, Any]]  # from a legend's text to the properties of its line


def miner_keys(results: list[Result], look: Look, timed: bool) -> Keys:
    """With `timed`, and commands beside Python contestants, each key shows its start-up."""
    kinds = {result.contestant for result in results}
    mixed = timed and "command" in kinds and len(kinds) > 1
    by_miner = grouped(results, lambda result: result.miner)
    keys = {}
    for miner in sorted(by_miner, key=look.labels.index):
        own = by_miner[miner]
        notes = ["fimine"] if own[0].contestant == "builtin" else []
        if timed and any(result.timed == "search" for result in own):
            notes.append("search alone")
        if mixed:
            notes += _startup(own)
        keys[f"{miner} ({', '.join(notes)})" if notes else miner] = look.line(miner)
    if mixed:
        plotted = "included" if look.measure == "process_s" else "left out"
        keys[f"+: start-up, {plotted}"] = {"linestyle": ""}
    return keys


def _startup(results: list[Result]) -> list[str]:
    if results[0].contestant == "command":
        return ["with start-up"]
    startups = [result.startup_s for result in results if result.startup_s is not None]
    return [f"+{wording.significant(median(startups), 2)} s"] if startups else []


def failure_keys(failures: Iterable[Result]) -> Keys:
    hollow = {"linestyle": "", "color": GREY, "markersize": 0.55 * font_size()}
    keys = {}
    for status, results in grouped(failures, lambda result: result.status).items():
        text = wording.FAILURES[status]
        if status == "timeout":
            limits = sorted({result.limit_s for result in results})
            text = f"hollow: {text} ({', '.join(map(wording.significant, limits))} s)"
            keys[text] = hollow | {"marker": "o", "markerfacecolor": "white"}
        else:
            keys[f"{LETTERS[status]}: {text}"] = hollow
    return keys


def add_legend(owner: Axes | Figure, keys: Keys, points: float, **placing: Any) -> Legend:
    """Add a legend with as many columns as fit into a width."""
    handles = [Line2D([], [], **line) for line in keys.values()]
    texts = [wrapped(text, points - font_size()) for text in keys]
    # In font sizes: the legend's own font is smaller, and a handle with its gaps takes about 3.5.
    lengths = [0.46 * max(map(len, text.split("\n"))) + 3.3 for text in texts]

    def width(columns: int) -> float:
        rows, longer = divmod(len(texts), columns)
        starts = [column * rows + min(column, longer) for column in range(columns + 1)]
        return font_size() * sum(max(lengths[a:b]) for a, b in pairwise(starts))

    columns = max((n for n in range(1, len(texts) + 1) if width(n) <= points), default=1)
    spacing = {"handlelength": 2.4, "handletextpad": 0.5, "columnspacing": 1, "labelspacing": 0.35}
    options: dict[str, Any] = {"frameon": False, "fontsize": "small", **spacing, **placing}
    legend = owner.legend(handles, texts, ncols=columns, **options)
    as_typed(*legend.get_texts())
    return legend
