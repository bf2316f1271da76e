"""How figures look: fonts, sizes, and one colour, marker and dash for each miner.

The drawing code takes all else from matplotlib's settings. A report sets those with
`drawing_style`, and the plotting functions leave them as their user has set them.
"""

import logging
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from typing import Any, NamedTuple, get_args

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text

from fimibench.config.report import PLACEHOLDER, Marker, MinerStyle, ReportSettings
from fimibench.wording import printable

# The first seven are Okabe and Ito's colours for colour-blind readers, without their yellow. Each
# of the others is far from all before it, and neither nearly black nor nearly white.
COLOURS = [
    *("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9", "#AA1144"),
    *("#8866FF", "#66CC22", "#777700", "#BB22AA", "#999999", "#6611BB", "#885533", "#FF77FF"),
    *("#00DDBB", "#FF2255", "#116644", "#C4A8FF", "#C8C060", "#0033EE"),
]
MARKERS = get_args(Marker)[:-1]  # The last one is too much like the other hexagon.
MARKER_SCALES = {"*": 1.4, "s": 0.85, "D": 0.8}  # These make all markers look equally large.
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (9, 1.5)), (0, (2, 1))]
MIN_COLOUR_DISTANCE = 0.15  # between two points in the cube of red, green and blue
GREY = "#555555"
CHARACTER_WIDTH = 0.6  # A generous estimate, in units of the font size.

log = logging.getLogger("fimibench")


class Size(NamedTuple):
    """The size of one plot, and the widths of a row of plots and of a table, all in inches."""

    width: float
    height: float
    row_width: float
    table_width: float
    font: float  # in points


SIZES = {
    "screen": Size(4.4, 3.1, 10.6, 7.0, 9),
    "column": Size(3.33, 2.45, 7.0, 3.33, 7),
    "page": Size(7.0, 4.0, 7.0, 7.0, 9),
}


@dataclass(frozen=True)
class Theme:
    """What all figures of a report share: the miners' styles, the measures and machine labels."""

    labels: list[str]
    measure: str = "job_s"
    memory: str = "job_mb"
    machines: Mapping[str, str] = field(default_factory=dict)
    settings: ReportSettings = field(default_factory=ReportSettings)

    def line(self, label: str) -> dict[str, Any]:
        """Return the properties of a miner's line."""
        look = self._looks[label]
        scale = MARKER_SCALES.get(look["marker"], 1)
        return look | {"markersize": scale * mpl.rcParams["lines.markersize"]}

    def style(self, label: str) -> MinerStyle:
        return self.settings.style.get(label) or MinerStyle()

    def title(self, default: str, **parts: str) -> str:
        """Return a plot's title. `parts` are the values of the placeholders in the settings."""
        titles = self.settings.titles
        if isinstance(titles, bool):
            return default if titles else ""
        return PLACEHOLDER.sub(lambda match: parts.get(match[1], ""), titles).strip(" ,:")

    @cached_property
    def _looks(self) -> dict[str, dict[str, Any]]:
        """Give each miner what its style asks for, and otherwise the next look that is free.

        The colours, markers and dashes of a user's own property cycle come before ours.
        """
        own = mpl.rcParams["axes.prop_cycle"]
        preferred = {} if own == mpl.rcParamsDefault["axes.prop_cycle"] else own.by_key()
        styles = {label: self.style(label) for label in self.labels}
        taken = [style.color for style in styles.values() if style.color]
        colours = cycle(_distinct([*preferred.get("color", []), *COLOURS], taken) or COLOURS)
        all_markers = dict.fromkeys([*preferred.get("marker", []), *MARKERS])
        free = [m for m in all_markers if all(m != style.marker for style in styles.values())]
        markers, dashes = cycle(free or MARKERS), cycle(preferred.get("linestyle", DASHES))
        return {
            label: {
                "color": style.color or next(colours),
                "marker": style.marker or next(markers),
                "linestyle": next(dashes),
            }
            for label, style in styles.items()
        }


def _distinct(colours: list[Any], taken: list[str]) -> list[Any]:
    """Leave out the colours that are close to the background, a taken one or an earlier one."""
    kept: list[Any] = []
    for colour in colours:
        others = map(to_rgb, [shade(0), *taken, *kept])
        if all(math.dist(to_rgb(colour), other) > MIN_COLOUR_DISTANCE for other in others):
            kept.append(colour)
    return kept


def shade(strength: float) -> str:
    """Return a colour between that of the axes' background (0) and that of their text (1)."""
    face = mpl.rcParams["axes.facecolor"]
    paper, ink = to_rgb("white" if face == "none" else face), to_rgb(mpl.rcParams["text.color"])
    red, green, blue = (a + strength * (b - a) for a, b in zip(paper, ink, strict=True))
    return to_hex((red, green, blue))


def rc(font: float) -> dict[str, Any]:
    """Return the matplotlib settings under which a report is drawn."""
    return {
        "font.size": font,
        "font.sans-serif": ["DejaVu Sans", "Arial"],
        "axes.titlesize": "medium",
        "axes.titley": 1,  # Otherwise every draw measures the axes to place the title.
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.unicode_minus": False,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.axisbelow": True,
        "grid.color": "#dddddd",
        "grid.linewidth": 0.5,
        "lines.linewidth": font / 8,
        "lines.markersize": 0.53 * font,
        "lines.markeredgewidth": 0.7,
        "legend.frameon": False,
        "legend.fontsize": "small",
        "legend.handlelength": 2.4,
        "legend.handletextpad": 0.5,
        "legend.columnspacing": 1,
        "legend.labelspacing": 0.35,
        "xtick.labelsize": "small",
        "ytick.labelsize": "small",
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "text.parse_math": False,
        "pdf.fonttype": 42,  # embedded TrueType: publishers refuse Type 3
        "svg.fonttype": "none",
        "svg.hashsalt": "fimibench",  # the same ids, and so the same bytes, each time
    }


def font_rc(settings: ReportSettings) -> dict[Any, Any]:
    """Return the matplotlib settings for the font and the font size that a user has asked for."""
    found: dict[str, Any] = {"font.size": settings.font_size} if settings.font_size else {}
    if settings.font:
        try:
            findfont(FontProperties(family=[settings.font]), fallback_to_default=False)
            found["font.family"] = [settings.font]
        except ValueError:
            log.warning("The font %r is not installed, so the default is used.", settings.font)
    return found


@contextmanager
def drawing_style(size: Size, settings: ReportSettings | None = None) -> Iterator[None]:
    """Draw in the style of a report, whatever the user's own matplotlib settings are."""
    settings = settings or ReportSettings()
    styles: list[Any] = ["default", rc(settings.font_size or size.font), font_rc(settings)]
    with matplotlib.style.context(styles), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def font_size(setting: Any = "font.size") -> float:
    """Return the size in points that one of matplotlib's settings gives."""
    return float(FontProperties(size=mpl.rcParams[setting]).get_size_in_points())


def width_in_points(ax: Axes) -> float:
    return float(ax.bbox.width / ax.figure.dpi * 72)


def wrapped(text: str, points: float) -> str:
    """Break a user's text into lines of about that width."""
    characters = max(12, int(points / (CHARACTER_WIDTH * font_size())))
    return textwrap.fill(printable(text), characters, max_lines=4, break_on_hyphens=False)


def disable_tex(*texts: Text) -> None:
    """Keep `$` and `_` from being read as TeX, whatever the user's matplotlib settings."""
    for text in texts:
        text.set_parse_math(False)
        text.set_usetex(False)
