"""Association rules as a scatter plot."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fimine import InputError, Results

_COLUMNS = ("support", "confidence", "lift")
_MAX_VECTOR_POINTS = 5000  # More points are embedded in an SVG or PDF file as an image.


def plot_rules(rules: Results[Any] | pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot support against confidence, coloured by lift. The highest lifts lie on top.

    `rules` is what `fimine.find_rules` returns, or some rows of its frame. With `ax=None` a new
    pyplot figure is made.
    """
    frame = rules if isinstance(rules, pd.DataFrame) else rules.to_frame()
    if not set(_COLUMNS) <= set(frame):
        raise InputError("plot_rules needs rules, with the columns support, confidence and lift")
    if frame.empty:
        raise InputError("there are no rules to plot")
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(layout="constrained").add_subplot()
    frame = frame.sort_values("lift")
    is_crowded = len(frame) > _MAX_VECTOR_POINTS
    points = ax.scatter(
        frame["support"],
        frame["confidence"],
        c=frame["lift"],
        s=6 if is_crowded else 20,
        cmap="viridis_r",
        linewidths=0,
        rasterized=is_crowded,
    )
    ax.set(xlabel="support", ylabel="confidence")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(xmax=1))
    ax.figure.colorbar(points, ax=ax, label="lift")
    return ax
