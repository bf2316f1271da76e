"""The scales, ticks and titles of axes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from fimibench.report.figures.style import (
    CHARACTER_WIDTH,
    disable_tex,
    font_size,
    width_in_points,
    wrapped,
)
from fimibench.wording import compact

MARGIN = 0.07  # The fraction of an axis that is left free beyond the outermost points.
# The ticks within each decade of a logarithmic axis, by the maximum number of decades it spans.
STEPS: dict[float, list[float]] = {0.8: [1, 1.5, 2, 3, 5], 2.2: [1, 2, 5], 3: [1, 3], math.inf: [1]}


@dataclass(frozen=True)
class Scale:
    """An axis from `start` to `end`, where `end` may be the smaller value.

    `fraction` maps a value to its position on the axis, from 0 to 1, and `value` is the inverse.
    """

    start: float
    end: float
    log: bool

    @classmethod
    def around(cls, places: list[float]) -> "Scale":
        """Fit a scale to sorted values. It is logarithmic if that spreads them more evenly."""
        first, last = places[0], places[-1]
        if first == last:
            return cls(first + 1, first - 1, log=False)
        tight, log = cls(first, last, log=False), cls(first, last, log=True)
        is_wide = 0 < 8 * min(places) <= max(places)
        if is_wide and log.widest_gap(places) <= tight.widest_gap(places):
            tight = log
        return cls(tight.value(-MARGIN), tight.value(1 + MARGIN), tight.log)

    def widest_gap(self, places: list[float]) -> float:
        return max(
            self.fraction(after) - self.fraction(before) for before, after in pairwise(places)
        )

    def fraction(self, value: float) -> float:
        if self.log:
            return math.log(value / self.start) / math.log(self.end / self.start)
        return (value - self.start) / (self.end - self.start)

    def value(self, fraction: float) -> float:
        if self.log:
            return float(self.start * (self.end / self.start) ** fraction)
        return self.start + fraction * (self.end - self.start)


def set_x(ax: Axes, scale: Scale, ticks: dict[float, str]) -> list[float]:
    """Set the x axis, with as many of the ticks as fit from the right, and return those ticks."""
    ax.set_xscale("log" if scale.log else "linear")
    ax.xaxis.set_minor_locator(NullLocator())
    kept, edge = [], math.inf
    em = font_size("xtick.labelsize") / width_in_points(ax)
    for value in sorted(ticks, key=scale.fraction, reverse=True):
        characters = max(4, *map(len, ticks[value].split("\n")))
        half = (CHARACTER_WIDTH * characters + 0.6) * em / 2
        if scale.fraction(value) + half <= edge:
            kept.append(value)
            edge = scale.fraction(value) - half
    ax.set_xticks(kept, [ticks[value] for value in kept])
    ax.set_xlim(scale.start, scale.end)
    return kept


def set_log_y(ax: Axes, values: Iterable[float], label: str, headroom: float = 0) -> Scale:
    """Fit a logarithmic y axis of at least one decade to the values.

    `headroom` is extra space above the values, as a fraction of the height that they take.
    """
    low, high = min(values := list(values) or [1], default=1), max(values)
    stretch = max(1, 10 * low / high) ** 0.5
    tight = Scale(low / stretch, high * stretch, log=True)
    top = tight.value(1 + MARGIN)
    scale = Scale(tight.value(-MARGIN), tight.value(1 + MARGIN + headroom), log=True)
    ticks = round_numbers(scale.start, top)
    ax.set_yscale("log")
    ax.yaxis.set_minor_locator(NullLocator())
    ax.set_yticks(ticks, [compact(tick) for tick in ticks])
    ax.set_ylim(scale.start, scale.end)
    ax.set_ylabel(label)
    return scale


def round_numbers(low: float, high: float) -> list[float]:
    """Return up to about seven ticks for a logarithmic axis."""
    decades = math.log10(high / low)
    steps = next(steps for max_decades, steps in STEPS.items() if decades < max_decades)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = [step * 10.0**power for power in powers[:: math.ceil(decades / 8)] for step in steps]
    return [tick for tick in ticks if low <= tick <= high]


def set_title(ax: Axes, title: str) -> None:
    if not title:
        return
    # matplotlib does not move a title of fixed height above the labels along the top edge.
    in_the_way = mpl.rcParams["axes.titley"] is not None and len(ax.get_xticks(minor=True)) > 0
    pad = (2 if in_the_way else 0.6) * font_size()
    points = width_in_points(ax) * font_size() / font_size("axes.titlesize")
    disable_tex(ax.set_title(wrapped(title, points), pad=pad))
