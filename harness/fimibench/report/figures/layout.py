"""Lays a chart out as a matplotlib figure, and saves it with the same bytes each time."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

from fimibench.report.figures.legend import LegendEntries, add_legend
from fimibench.report.figures.style import Size, font_size, wrapped
from fimibench.report.tags import Tags

NO_DATE_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
DPI = 300
PAD = 0.05  # inches around each panel

Panel = Callable[[Axes], None]  # Draws one plot of a chart.


@dataclass(frozen=True)
class Chart:
    """A figure: rows of panels above one legend. The name of its file is derived from `title`."""

    title: str
    panels: list[list[Panel | None]]
    legend: LegendEntries
    heading: str = ""  # It is drawn above all panels.
    tags: Tags = field(default_factory=dict)
    has_files: bool = True  # Otherwise it is only on the page.
    min_height: float = 0  # of a row of panels, in units of the font size


def lay_out(chart: Chart, size: Size) -> Figure:
    """Draw a chart. The legend gets its own strip below the panels, so that it covers no data."""
    rows, columns = len(chart.panels), len(chart.panels[0])
    width = size.width if columns == 1 else size.row_width
    em = font_size() / 72
    row_height = max(min(size.height, 0.82 * width / columns), chart.min_height * em)
    figure = Figure((width, rows * row_height), dpi=DPI)
    FigureCanvasAgg(figure)
    # A panel chooses its ticks by its width, so it starts at about its final size.
    start = (0, 0, max(1 / columns - 4.5 * em / width, 0.1), 0.7 / rows)
    axes = {}
    for row, panels in enumerate(chart.panels):
        for column, panel in enumerate(panels):
            if panel:
                axes[row, column] = figure.add_axes(start)
                panel(axes[row, column])
    margins = {place: _margins(ax) for place, ax in axes.items()}
    for ax in axes.values():
        _pin_labels(ax)

    above = below = 0.0
    if chart.heading:
        heading = figure.text(0.5, 1, wrapped(chart.heading, 72 * width), ha="center", va="top")
        above = heading.get_window_extent(_ruler()).height / DPI + 2 * PAD
    if chart.legend:
        legend = add_legend(figure, chart.legend, 72 * width, loc="lower center", borderaxespad=0.2)
        below = legend.get_window_extent(_ruler()).height / DPI + PAD
    total = above + rows * row_height + below
    figure.set_figheight(total)
    if chart.heading:
        heading.set_y(1 - PAD / total)

    # The panels of a column share their left and right margins, and those of a row the others.
    for (row, column), ax in axes.items():
        left, right = (max(m[i] for at, m in margins.items() if at[1] == column) for i in (0, 1))
        bottom, top = (max(m[i] for at, m in margins.items() if at[0] == row) for i in (2, 3))
        x, y = column * width / columns + left, below + (rows - 1 - row) * row_height + bottom
        across, up = max(width / columns - left - right, em), max(row_height - bottom - top, em)
        ax.set_position((x / width, y / total, across / width, up / total))
    return figure


def _margins(ax: Axes) -> list[float]:
    """Return the inches that a panel's labels need to its left and right, below and above it.

    matplotlib's layout engines would measure every text twice, which takes a tenth of a report.
    """
    inner = ax.bbox
    outer = ax.get_tightbbox(_ruler(), for_layout_only=True) or inner
    pixels = inner.x0 - outer.x0, outer.x1 - inner.x1, inner.y0 - outer.y0, outer.y1 - inner.y1
    return [PAD + length / DPI for length in pixels]


def _pin_labels(ax: Axes) -> None:
    """Keep the axis labels where `_margins` found them, so that no tick is measured again."""
    below = (ax.xaxis.label.get_position()[1] - ax.bbox.y0) / DPI
    left = (ax.yaxis.label.get_position()[0] - ax.bbox.x0) / DPI
    inches = ax.figure.dpi_scale_trans
    ax.xaxis.set_label_coords(0.5, 0, ax.transAxes + ScaledTranslation(0, below, inches))
    ax.yaxis.set_label_coords(0, 0.5, ax.transAxes + ScaledTranslation(left, 0, inches))


@cache
def _ruler() -> RendererAgg:
    """One renderer measures the texts of all figures, since it remembers their sizes."""
    return RendererAgg(1, 1, DPI)  # type: ignore[no-untyped-call]


def to_bytes(figure: Figure, format: str) -> bytes:
    if format == "svg":
        return _to_svg(figure).encode()
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, metadata=NO_DATE_METADATA[format])
    return buffer.getvalue()


def _to_svg(figure: Figure) -> str:
    text, dpi = io.StringIO(), figure.dpi
    figure.set_dpi(72)  # An SVG is measured in points.
    size = figure.bbox.width, figure.bbox.height
    renderer: Any = _SvgRenderer(*size, text, metadata=NO_DATE_METADATA["svg"])  # type: ignore[no-untyped-call]
    figure.draw(renderer)
    renderer.finalize()
    figure.set_dpi(dpi)
    return text.getvalue()


class _SvgRenderer(RendererSVG):
    """Remembers the sizes of texts from figure to figure, since most are the same in all."""

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        return _text_size(s, prop.copy(), ismath)


_text_size = lru_cache(maxsize=2**12)(text_to_path.get_text_width_height_descent)
