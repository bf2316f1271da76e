"""Plots the work counters against the depth of the search."""

from collections.abc import Mapping
from typing import Literal, get_args

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fimibench.report.figures.axes import set_log_y
from fimibench.report.figures.marks import add_tip, tag
from fimibench.report.figures.style import GREY, Theme
from fimibench.store import WorkRow

Counter = Literal["nodes visited", "elements touched", "elements per node"]
COUNTERS: tuple[Counter, ...] = get_args(Counter)
# An element is an item of a row or a word of a bitmap, so it takes at most this many bytes.
ELEMENT_BYTES = 8


def draw_work(
    ax: Axes, rows: list[WorkRow], counter: Counter, caches: Mapping[str, int], theme: Theme
) -> None:
    """Draw one counter by depth, with a line for each miner.

    The elements per node measure the size of the database at a depth, so that plot also shows the
    sizes of the CPU's caches.
    """
    heights: list[float] = []
    for row in rows:
        values = _by_depth(row, counter)
        heights += values.values()
        every = max(1, len(values) // 12)
        style = theme.line(row.miner)
        style.update(label=row.miner, markevery=every)
        tag(*ax.plot(list(values), list(values.values()), **style), miner=row.miner)
        for depth, value in values.items():
            amount = f"{row.miner}: {round(value, 1):,} {counter}"
            add_tip(ax, depth, value, amount, f"at depth {depth}", miner=row.miner)
    if counter == "elements per node":
        for level, size in caches.items():
            heights.append(size / ELEMENT_BYTES)
            _draw_cache(ax, level, size)
    set_log_y(ax, heights, counter)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.set_xlabel("depth")


def _by_depth(row: WorkRow, counter: Counter) -> dict[int, float]:
    depths = {}
    for depth, (nodes, elements) in enumerate(zip(row.nodes, row.cells, strict=False)):
        value = {
            "nodes visited": nodes,
            "elements touched": elements,
            "elements per node": nodes and elements / nodes,
        }[counter]
        if value:
            depths[depth] = value
    return depths


def _draw_cache(ax: Axes, level: str, size: int) -> None:
    name = f" {level} {size / 2**20:g} MB" if size >= 2**20 else f" {level} {size / 2**10:g} kB"
    ax.axhline(size / ELEMENT_BYTES, color=GREY, linewidth=0.6, linestyle=":")
    font = {"fontsize": "small", "color": GREY, "va": "center"}
    ax.text(
        1, size / ELEMENT_BYTES, name, font, transform=ax.get_yaxis_transform(), parse_math=False
    )
