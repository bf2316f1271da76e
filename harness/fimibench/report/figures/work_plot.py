"""Work counters by depth of the search."""

from collections.abc import Mapping
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fimibench.report.figures.axes import set_log_y
from fimibench.report.figures.style import GREY, Look
from fimibench.store import WorkRow

Counter = Literal["nodes", "cells", "cells per node"]
COUNTERS: tuple[Counter, ...] = ("nodes", "cells", "cells per node")
LABELS = {"nodes": "nodes visited", "cells": "cells touched", "cells per node": "cells per node"}
CELL_BYTES = 8  # at most: a cell is an item of a row, or a word of a bitmap


def draw_work(
    ax: Axes, rows: list[WorkRow], counter: Counter, caches: Mapping[str, int], look: Look
) -> None:
    """Cells per node stand for the size of the database at a depth, and so meet the caches."""
    heights: list[float] = []
    for row in rows:
        values = _by_depth(row, counter)
        heights += values.values()
        every = max(1, len(values) // 12)
        style = look.line(row.miner)
        ax.plot(list(values), list(values.values()), label=row.miner, markevery=every, **style)
    if counter == "cells per node":
        for level, size in caches.items():
            heights.append(size / CELL_BYTES)
            _draw_cache(ax, level, size)
    set_log_y(ax, heights, LABELS[counter])
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.set_xlabel("depth")


def _by_depth(row: WorkRow, counter: Counter) -> dict[int, float]:
    depths = {}
    for depth, (nodes, cells) in enumerate(zip(row.nodes, row.cells, strict=False)):
        value = {"nodes": nodes, "cells": cells, "cells per node": nodes and cells / nodes}[counter]
        if value:
            depths[depth] = value
    return depths


def _draw_cache(ax: Axes, level: str, size: int) -> None:
    name = f" {level} {size / 2**20:g} MB" if size >= 2**20 else f" {level} {size / 2**10:g} kB"
    ax.axhline(size / CELL_BYTES, color=GREY, linewidth=0.6, linestyle=":")
    font = {"fontsize": "small", "color": GREY, "va": "center"}
    ax.text(1, size / CELL_BYTES, name, font, transform=ax.get_yaxis_transform(), parse_math=False)
