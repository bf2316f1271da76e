"""Decides which cell gets the next pair of measurements, and when a check has measured enough."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fimibench.gate.cell_summaries import CellSummary
from fimibench.gate.judge import judged_estimates
from fimibench.gate.stats import DecisionRule, Estimate

MIN_PAIRS = 5  # With fewer pairs, no cell can get the verdict ok.
MAX_PAIRS = 1000
MIN_BUDGET_S = 40
# Long jobs get a larger budget: the time for this many pairs of each cell and of the slowest.
PAIRS_OF_EACH, PAIRS_OF_SLOWEST = 7, 20
# A cell that would make the check inconclusive is measured for this many times the default budget.
EXTENDED_BUDGET = 4
# A cell that is still open gets further pairs in proportion to its weight, which depends on how it
# looks so far. One that looks better has the least weight, since it cannot fail the check.
WEIGHT_IF_WORSE, WEIGHT_IF_UNDECIDED, WEIGHT_IF_BETTER = 8, 1, 0.5


@dataclass(eq=False)
class PairedCell:
    """The measurements that one cell has so far, in the base and in the head."""

    base: CellSummary
    head: CellSummary
    rule: DecisionRule
    pairs: int = 0

    @property
    def both_ok(self) -> bool:
        return self.base.status == self.head.status == "ok"

    def estimates(self) -> dict[str, Estimate]:
        return judged_estimates(self.base, self.head, self.rule)


def schedule_pairs(
    trials: Sequence[PairedCell],
    spent: Callable[[], float],
    first: int = MIN_PAIRS,
    budget: float | None = None,
) -> Iterator[int]:
    """Yield the index of the cell that is to be measured next, until the check is finished.

    For each index, the caller adds one measurement to both sides, with the cell's `pairs` as the
    number of the repeat. Every cell gets at least `first` pairs. After that, pairs are added until
    `spent`, which returns the seconds used so far, reaches the `budget`. Only the default budget is
    extended for the cells that look worse.
    """

    def take(index: int) -> int:
        trials[index].pairs += 1
        return index

    # The cells take turns, so that a burst of load cannot hit all the pairs of one cell.
    for _ in range(max(first, MIN_PAIRS)):
        yield from (take(index) for index, trial in enumerate(trials) if trial.both_ok)
    usual = budget or _default_budget([trial for trial in trials if trial.both_ok])
    extended = budget or EXTENDED_BUDGET * usual

    def has_time(trial: PairedCell, weight: float) -> bool:
        if weight == WEIGHT_IF_WORSE:
            return spent() < extended or _always_worse(trial)
        return spent() < usual

    weights = [_weight(trial) for trial in trials]
    while waiting := [
        i for i, weight in enumerate(weights) if weight and has_time(trials[i], weight)
    ]:
        index = min(waiting, key=lambda index: trials[index].pairs / weights[index])
        yield take(index)
        weights[index] = _weight(trials[index])


def _weight(trial: PairedCell) -> float:
    """The cell's weight in the choice of the next pair. It is 0 if the cell needs no more."""
    if not trial.both_ok or trial.pairs >= MAX_PAIRS:
        return 0
    estimates = trial.estimates().values()
    if any(found.verdict == "worse" for found in estimates):
        return 0
    if any(found.is_inconclusive for found in estimates):
        return WEIGHT_IF_WORSE
    if any(found.verdict == "undecided" for found in estimates):
        return WEIGHT_IF_UNDECIDED
    return WEIGHT_IF_BETTER * any(e.verdict == "ok" and e.ratio < 1 / e.limit for e in estimates)


def _always_worse(trial: PairedCell) -> bool:
    """Whether the estimate exceeds the limit and the head was worse in every pair so far.

    Such a cell is decided within a few more pairs, so it is not given up for lack of time.
    """
    return any(
        found.is_inconclusive
        and all(trial.head.values[measure][n] > x for n, x in trial.base.values[measure].items())
        for measure, found in trial.estimates().items()
    )


def _default_budget(trials: list[PairedCell]) -> float:
    all_cells = slowest = 0.0
    for trial in trials:
        pair = sum(min(side.values["time"].values()) for side in (trial.base, trial.head))
        all_cells += pair
        # When only one cell is still being measured, its servers are restarted for every pair.
        slowest = max(slowest, pair + trial.base.start_up_s + trial.head.start_up_s)
    return max(MIN_BUDGET_S, PAIRS_OF_EACH * all_cells + PAIRS_OF_SLOWEST * slowest)
