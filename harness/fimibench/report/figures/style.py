"""How figures look: fonts, sizes, and one colour, marker and dash for each miner."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.text import Text

from fimibench.wording import printable

# Okabe and Ito's colours without their yellow, then five of Paul Tol's: both sets are made for
# colour-blind readers. Markers and dashes tell the lines apart in greyscale.
COLOURS = [
    *("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#882255", "#999933", "#332288", "#777777", "#44AA99"),
]
MARKERS = "os^DvPX<>*hpd"
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (5, 1.5, 1, 1.5)), "-", (0, (2, 1))]
GREY = "#555555"
CHARACTER_WIDTH = 0.6  # A generous estimate, in units of the font size.


class Size(NamedTuple):
    """The size of one plot and the width of a row of plots in inches, and the font's in points."""

    width: float
    height: float
    row_width: float
    font: float


SIZES = {
    "screen": Size(5.2, 3.4, 10.6, 9),
    "column": Size(3.33, 2.45, 7.0, 7),
    "page": Size(7.0, 4.0, 7.0, 9),
}


@dataclass(frozen=True)
class Theme:
    """What all figures of a report share: the miners' styles, the measures and machine labels."""

    labels: list[str]
    measure: str = "job_s"
    memory: str = "job_mb"
    machines: Mapping[str, str] = field(default_factory=dict)

    def line(self, label: str) -> dict[str, Any]:
        """Return the properties of a miner's line.

        The lengths of the lists of colours, markers and dashes have no common factor, so
        combinations repeat as late as possible.
        """
        place = self.labels.index(label)
        marker = MARKERS[place % len(MARKERS)]
        return {
            "color": COLOURS[place % len(COLOURS)],
            "linestyle": DASHES[place % len(DASHES)],
            "linewidth": font_size() / 8,
            "marker": marker,
            "markersize": font_size() * {"*": 0.75, "s": 0.45, "D": 0.42}.get(marker, 0.53),
            "markeredgewidth": 0.7,
        }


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
        "xtick.labelsize": "small",
        "ytick.labelsize": "small",
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "text.parse_math": False,
        "pdf.fonttype": 42,  # embedded TrueType: publishers refuse Type 3
        "svg.fonttype": "none",
        "svg.hashsalt": "fimibench",  # the same ids, and so the same bytes, each time
    }


def font_size() -> float:
    return float(mpl.rcParams["font.size"])


def width_in_points(ax: Axes) -> float:
    return float(ax.bbox.width / ax.figure.dpi * 72)


def wrapped(text: str, points: float) -> str:
    """Break a user's text into lines of about that width."""
    characters = max(12, int(points / (CHARACTER_WIDTH * font_size())))
    return textwrap.fill(printable(text), characters, max_lines=4, break_on_hyphens=False)


def disable_tex(*texts: Text) -> None:
    """Keep `$` and `_` from being read as TeX, whatever the user's matplotlib settings."""
    for text in texts:
        text.set(parse_math=False, usetex=False)
