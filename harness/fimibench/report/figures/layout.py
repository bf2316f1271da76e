"""Lays a chart out as a matplotlib figure, and saves it with the same bytes each time."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from fimibench.report.figures.legend import LegendEntries, add_legend
from fimibench.report.figures.style import Size, wrapped

NO_DATE_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
PAD = 0.04  # inches around each panel

Panel = Callable[[Axes], None]  # Draws one plot of a chart.


@dataclass(frozen=True)
class Chart:
    """A figure: rows of panels above one legend. The name of its file is derived from `title`."""

    title: str
    panels: list[list[Panel | None]]
    legend: LegendEntries
    heading: str = ""  # It is drawn above all panels.


def lay_out(chart: Chart, size: Size) -> Figure:
    """Draw a chart. The legend gets its own strip below the panels, so that it covers no data."""
    rows, columns = len(chart.panels), len(chart.panels[0])
    width = size.width if columns == 1 else size.row_width
    height = rows * min(size.height, 0.82 * width / columns)
    figure = Figure((width, height), dpi=300)
    FigureCanvasAgg(figure)
    # A panel chooses its ticks by its width, so it starts at about its final position.
    margin = size.font / 72 * 4.5 / width
    spacing = margin / (1 / columns - margin)
    grid = figure.add_gridspec(rows, columns, left=margin, right=1, wspace=spacing)
    for row, panels in enumerate(chart.panels):
        for column, panel in enumerate(panels):
            if panel:
                panel(figure.add_subplot(grid[row, column]))
    grid.update(left=None, right=None, wspace=None)

    above = below = 0.0
    if chart.heading:
        heading = figure.text(0.5, 1, wrapped(chart.heading, 72 * width), ha="center", va="top")
        above = heading.get_window_extent().height / figure.dpi + 2 * PAD
    if chart.legend:
        legend = add_legend(figure, chart.legend, 72 * width, loc="lower center", borderaxespad=0.2)
        below = legend.get_window_extent().height / figure.dpi + PAD
    total = above + height + below
    figure.set_figheight(total)
    if chart.heading:
        heading.set_y(1 - PAD / total)
    # The layout engine is run once here, so that it does not run again for each file format.
    area = (0, below / total, 1, height / total)
    ConstrainedLayoutEngine(w_pad=PAD, h_pad=PAD, rect=area).execute(figure)
    return figure


def to_bytes(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, metadata=NO_DATE_METADATA[format])
    return buffer.getvalue()
