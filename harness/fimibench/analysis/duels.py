"""Decides whether one result beats another in the same cell, or whether noise could explain it."""

from functools import lru_cache
from math import exp, log, sqrt

from scipy.special import stdtrit

from fimibench.analysis.results import CellResult, deviation

WIN, TIE, LOSS = 1, 0, -1

MIN_WIN_RATIO = 1.05
CONFIDENCE = 0.99
# A few repeats may agree by luck, and a single one shows no noise at all. So the test counts two
# further deviations, as large as is usual for the two miners and at least 5%. With one repeat of
# each miner, a win then needs a factor of two.
ASSUMED_DEVIATIONS, MIN_DEVIATION = 2, log(1.05)
# The delay that a busy scheduler can add to a single repeat. The more repeats there are, the less
# likely it is to have hit most of them.
SCHEDULING_DELAY_S = 0.01


def duel(result: CellResult, other: CellResult) -> int:
    """Return WIN, TIE or LOSS for `result`. A failure loses to a time, and two failures tie."""
    if _beats(result, other):
        return WIN
    return LOSS if _beats(other, result) else TIE


def _beats(fast: CellResult, slow: CellResult) -> bool:
    if not (fast.times and slow.times):
        # A miner that was stopped at the limit might still have beaten a time beyond that limit.
        return not slow.times and fast.seconds < slow.least_seconds
    # The time in which other processes kept the slower one from running is known to be noise.
    slow_seconds = slow.seconds - slow.queued_s
    repeats = min(fast.repeats, slow.repeats)
    usual = max(MIN_DEVIATION, fast.usual_deviation, slow.usual_deviation)
    return (
        slow_seconds - fast.seconds > SCHEDULING_DELAY_S / repeats**2
        and slow_seconds / fast.seconds > MIN_WIN_RATIO
        and slow_seconds / fast.seconds > _noise_ratio(fast.times, slow.times, usual)
    )


@lru_cache(maxsize=2**16)
def _noise_ratio(first: tuple[float, ...], second: tuple[float, ...], usual: float) -> float:
    """Return the largest ratio that noise explains, by Student's t test on logarithms of times."""
    squares = ASSUMED_DEVIATIONS * usual**2
    squares += sum((len(times) - 1) * deviation(times) ** 2 for times in (first, second))
    freedom = ASSUMED_DEVIATIONS + len(first) + len(second) - 2
    standard_error = sqrt(squares / freedom * (1 / len(first) + 1 / len(second)))
    return exp(stdtrit(freedom, (1 + CONFIDENCE) / 2) * standard_error)
