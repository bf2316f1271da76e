"""The statistical test of whether time or memory has risen: an estimate, its interval, a verdict.

Changes are natural logarithms of ratios until they are put into an `Estimate`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean, median
from typing import Literal

# The risk that a check fails although nothing is worse. It is divided among the check's tests.
FALSE_ALARM = 0.01
# The risk that a cell is called ok although its true change is exactly at the threshold.
MISS = 0.1
# The smallest absolute changes that count, in seconds and in megabytes.
FLOORS = {"time": 0.002, "memory": 2.0}
# A command's memory has no interpreter in it, whose allocator takes megabytes at a time.
COMMAND_FLOORS = FLOORS | {"memory": 1.0}
# Smaller values are raised to this fraction of the floor, so that ratios stay finite.
RESOLUTION = 0.05

Verdict = Literal["worse", "better", "ok", "within drift", "undecided"]
Bounds = Callable[[float], tuple[float, float]]  # Gives the interval for a one-sided risk.


@dataclass(frozen=True)
class DecisionRule:
    """The settings by which one cell is judged."""

    threshold: float  # The smallest change that counts, as a fraction.
    cells: int  # The number of cells that are compared.
    drift: float | None = None  # The allowance for runs that were not measured in pairs.
    floors: Mapping[str, float] = field(default_factory=FLOORS.copy)
    scale: float = 1.0  # A value below 1 tightens both the threshold and the floors.

    @property
    def risk(self) -> float:
        """The risk of a false alarm in one measure of one cell, by Bonferroni's correction."""
        return FALSE_ALARM / (len(FLOORS) * max(self.cells, 1))


@dataclass(frozen=True)
class Estimate:
    """The change of one measure in one cell. The names of the fields are keys of the JSON output.

    `base` and `head` are medians. `low` and `high` are the ends of the ratio's interval, at the
    `confidence` that the verdict rests on.
    """

    verdict: Verdict
    base: float
    head: float
    ratio: float
    low: float
    high: float
    confidence: float
    limit: float  # The ratio above which a rise counts: the threshold, or the floor if larger.
    detectable: float  # The smallest ratio that these measurements would have shown to be worse.
    repeats: int

    @property
    def is_inconclusive(self) -> bool:
        """Whether the change looks large enough to fail, but may still be noise."""
        return self.verdict == "undecided" and self.ratio > self.limit


def estimate(
    measure: str, base: Sequence[float], head: Sequence[float], rule: DecisionRule
) -> Estimate:
    """Judge the values of one cell: in pairs or, if the rule allows for drift, as two samples."""
    floor = rule.floors[measure]
    old, new = ([math.log(max(x, RESOLUTION * floor)) for x in side] for side in (base, head))
    change, bounds = _paired(old, new) if rule.drift is None else _unpaired(old, new)
    drift = math.log1p(rule.drift or 0) if measure == "time" else 0
    smallest = rule.scale * math.log1p(max(rule.threshold, floor / math.exp(median(old))))
    limit = drift + smallest

    verdict: Verdict
    risk, (low, high) = rule.risk, bounds(rule.risk)
    margin_below = change - low
    # With few pairs the interval is unbounded. But a check continues as long as every pair is
    # worse, so it would have detected a rise that made even its best pair worse. That does not
    # hold for a check that was cut short.
    if math.isinf(low) and rule.drift is None and (change <= limit or _min_change(old, new) <= 0):
        margin_below = change - _min_change(old, new)
    if change > limit and low > drift:
        verdict = "worse"
    elif change < -limit and high < -drift:
        verdict = "better"
    else:
        risk, (low, high) = MISS, bounds(MISS)
        verdict = "ok" if high < limit else "undecided"
        if verdict == "ok" and change > smallest:
            verdict = "within drift"
    return Estimate(
        verdict,
        median(base),
        median(head),
        ratio=_ratio(change),
        low=_ratio(low),
        high=_ratio(high),
        confidence=1 - 2 * risk,
        limit=_ratio(limit),
        detectable=_ratio(max(limit, drift + margin_below)),
        repeats=min(len(base), len(head)),
    )


def _ratio(change: float) -> float:
    return math.exp(change) if change < 100 else math.inf


def _min_change(old: list[float], new: list[float]) -> float:
    return min(after - before for before, after in zip(old, new, strict=True))


def _paired(old: list[float], new: list[float]) -> tuple[float, Bounds]:
    """The median change, with order statistics as its interval. The noise may have any shape."""
    changes = sorted(after - before for before, after in zip(old, new, strict=True))

    def bounds(risk: float) -> tuple[float, float]:
        dissenting = max_dissenting_pairs(len(changes), risk)
        return (
            (changes[dissenting], changes[-1 - dissenting])
            if dissenting >= 0
            else (-math.inf, math.inf)
        )

    return median(changes), bounds


@cache
def max_dissenting_pairs(pairs: int, risk: float) -> int:
    """How many pairs may lie below a value, if the median is still to be shown above it.

    The result is -1 if there are too few pairs to show that at all.

    This is the sequential sign test. Its statistic is the likelihood of the signs, averaged over
    all coins that are biased upwards, divided by their likelihood under a fair coin. By Ville's
    inequality, a fair coin takes it to 1/risk with a probability of at most `risk`, however often
    the test is repeated as pairs are added.

    >>> [max_dissenting_pairs(pairs, 0.1) for pairs in (4, 5, 8, 9)]
    [-1, 0, 0, 1]
    """
    # `ways` is the binomial coefficient (pairs + 1 choose below), and `tail` sums the later ones.
    below, ways, tail = 0, 1, 2 ** (pairs + 1) - 1
    numerator, denominator = risk.as_integer_ratio()  # A float cannot hold such large numbers.
    while tail * numerator >= ways * (pairs + 1 - below) * denominator:
        below += 1
        ways = ways * (pairs + 2 - below) // below
        tail -= ways
    return below - 1


def _unpaired(old: list[float], new: list[float]) -> tuple[float, Bounds]:
    """The change of the mean, with Student's t interval. A run has too few repeats to use ranks."""
    from scipy.special import stdtrit

    change, degrees_of_freedom = fmean(new) - fmean(old), len(old) + len(new) - 2
    squares = sum((x - mean) ** 2 for side in (old, new) for mean in [fmean(side)] for x in side)

    def bounds(risk: float) -> tuple[float, float]:
        if not degrees_of_freedom:
            return -math.inf, math.inf
        error = math.sqrt(squares / degrees_of_freedom * (1 / len(old) + 1 / len(new)))
        margin = float(stdtrit(degrees_of_freedom, 1 - risk)) * error
        return change - margin, change + margin

    return change, bounds
