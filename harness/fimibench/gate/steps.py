"""Finds the steps and the creep in one cell's values over commits."""

import math
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.stats import theilslopes

# The noise is the standard deviation of the values' logarithms.
MIN_NOISE = 0.01
MIN_POINTS = 5  # A shorter series shows neither its own noise nor a slope.
MIN_NOISE_OF_SHORT_SERIES = 0.03
MEDIAN_GAP = 0.954  # the median distance between two normal values, in standard deviations
PENALTY = 4  # A change point costs this much, times the variance and the logarithm of the length.
# A step must show between this many points on each side of it. With few, a slope does not look
# like a step, and with many, noise does not.
STEP_WINDOWS = 3, 25
CREEP_CONFIDENCE = 0.999
MAX_SLOPE_POINTS = 300  # The Theil–Sen method takes the slope between every two points.

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Change:
    """A change by the factor `ratio` between the points with the indexes `before` and `after`.

    A step is a jump between two neighbouring points. A creep is a slope over the whole series.
    """

    type: Literal["step", "creep"]
    before: int
    after: int
    ratio: float


def find_changes(values: list[float], min_ratio: float) -> list[Change]:
    """Find the steps, up or down, by more than `min_ratio`, and the creep that is left."""
    if len(values) < 2:
        return []
    logs = np.log(values)
    noise = _estimate_noise(logs)
    min_size = max(math.log(min_ratio), 3 * noise)
    # A median of three takes out a single disturbed run, and leaves a step where it is.
    smoothed = median_filter(logs, 3, mode="nearest")
    points = change_points(smoothed, PENALTY * noise**2 * math.log(len(logs) + 1))

    changes, without_steps = [], logs.copy()
    for (start, point), (_, end) in pairwise(pairwise([0, *points, len(logs)])):
        # The partition cuts a slope into segments too, but close to such a cut there is no jump.
        left, right = logs[start:point], logs[point:end]
        size = min((median(right[:n]) - median(left[-n:]) for n in STEP_WINDOWS), key=abs)
        if abs(size) > min_size:
            changes.append(Change("step", point - 1, point, math.exp(size)))
            without_steps[point:] -= size
    if len(logs) >= MIN_POINTS:
        slope, _, low, high = theilslopes(*_condense(without_steps), alpha=CREEP_CONFIDENCE)
        last = len(logs) - 1
        if abs(slope * last) > min_size and low * high > 0:
            changes.append(Change("creep", 0, last, math.exp(slope * last)))
    return changes


def _condense(values: Values) -> tuple[list[float], list[float]]:
    """Cut a long series into blocks. Return each block's median, and the index of its middle."""
    blocks = np.array_split(np.arange(len(values)), min(len(values), MAX_SLOPE_POINTS))
    return [median(values[block]) for block in blocks], [(b[0] + b[-1]) / 2 for b in blocks]


def change_points(values: Values, penalty: float) -> list[int]:
    """Cut the values into segments, and return the index at which each but the first starts.

    The partition minimises the squared deviations from each segment's mean, plus `penalty` for
    each segment. The algorithm is PELT (Killick, Fearnhead and Eckley, 2012), which is exact.

    >>> change_points(np.array([1.0, 1.1, 5.0, 5.1, 4.9, 1.0]), penalty=1)
    [2, 5]
    """
    # The sum of the values' squares is the same for every partition, so the costs leave it out.
    sums = np.concatenate([[0], np.cumsum(values - values.mean())])
    best_cost = np.zeros(len(sums))  # of the values before each index
    last_start = np.zeros(len(sums), int)  # of the last segment in the partition with that cost
    starts = np.array([0])
    for end in range(1, len(sums)):
        costs = best_cost[starts] - (sums[end] - sums[starts]) ** 2 / (end - starts)
        best = costs.argmin()
        best_cost[end], last_start[end] = costs[best] + penalty, starts[best]
        # A start that is behind by more than the penalty loses to `end` from now on.
        starts = np.append(starts[costs <= best_cost[end]], end)

    points, end = [], len(values)
    while end := int(last_start[end]):
        points.append(end)
    return points[::-1]


def _estimate_noise(logs: Values) -> float:
    """The median gap between neighbours tells the noise, and a few steps do not disturb it."""
    gaps = np.sort(np.abs(np.diff(logs)))
    noise = float(gaps[(len(gaps) - 1) // 2]) / MEDIAN_GAP if len(gaps) > 1 else 0
    return max(noise, MIN_NOISE_OF_SHORT_SERIES if len(logs) < MIN_POINTS else MIN_NOISE)
