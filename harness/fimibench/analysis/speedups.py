"""Computes speed-ups over a baseline, and estimated leads over the best known program."""

from dataclasses import dataclass
from statistics import geometric_mean

from fimibench.analysis.duels import LOSS, TIE, WIN, duel
from fimibench.analysis.ranking import penalized_seconds, without_disqualified
from fimibench.analysis.results import CellResult, Spread, by_cell, grouped
from fimibench.store import Factor
from fimibench.store.cell import pairs


@dataclass(frozen=True)
class Comparison:
    """A miner's result and the baseline's result in the same cell."""

    result: CellResult
    base: CellResult

    @property
    def speedup(self) -> Spread | None:
        """The ratio of the medians, with the smallest and largest ratio of any two repeats."""
        time, base = self.result.time, self.base.time
        if time is None or base is None:
            return None
        return Spread(base.low / time.high, base.median / time.median, base.high / time.low)

    @property
    def penalized_speedup(self) -> float:
        """The ratio of the medians, in which a failure counts as twice the time limit."""
        return penalized_seconds(self.base, self.result) / penalized_seconds(self.result, self.base)

    @property
    def outcome(self) -> int:
        return duel(self.result, self.base)

    @property
    def is_repeated(self) -> bool:
        return min(self.result.repeats, self.base.repeats) > 1


@dataclass(frozen=True)
class MeanSpeedup:
    """A miner's speed-up over the baseline, averaged over some cells."""

    miner: str
    baseline: str
    speedup: Spread | None  # geometric means over the covered cells
    is_repeated: bool
    covered: int  # the number of cells that both finished
    cells: int  # the number of cells that both entered
    finished: int  # how many of those the miner finished
    baseline_finished: int
    wins: int
    ties: int
    losses: int
    penalized_speedup: float  # the geometric mean over all cells


@dataclass(frozen=True)
class Lead:
    """A miner's lead in one cell, computed from the shortest times of the repeats.

    The lead over the reference is measured. The best known program is `factor` times as fast as the
    reference, which gives an estimate of the lead over that program.
    """

    comparison: Comparison
    over_reference: float | None
    factor: float

    @property
    def over_best(self) -> float | None:
        return self.over_reference and self.over_reference / self.factor


def compare_with_baseline(results: list[CellResult], baseline: str) -> list[Comparison]:
    return [
        Comparison(result, cell[baseline])
        for cell in by_cell(without_disqualified(results)).values()
        if baseline in cell
        for miner, result in cell.items()
        if miner != baseline
    ]


def mean_speedups(comparisons: list[Comparison]) -> list[MeanSpeedup]:
    """Return the mean of each miner's comparisons with one baseline."""
    means = []
    for miner, group in grouped(comparisons, lambda comparison: comparison.result.miner).items():
        speedups = [comparison.speedup for comparison in group if comparison.speedup]
        outcomes = [comparison.outcome for comparison in group]
        mean = MeanSpeedup(
            miner=miner,
            baseline=group[0].base.miner,
            speedup=Spread(*map(geometric_mean, zip(*speedups, strict=True))) if speedups else None,
            is_repeated=all(comparison.is_repeated for comparison in group if comparison.speedup),
            covered=len(speedups),
            cells=len(group),
            finished=sum(comparison.result.time is not None for comparison in group),
            baseline_finished=sum(comparison.base.time is not None for comparison in group),
            wins=outcomes.count(WIN),
            ties=outcomes.count(TIE),
            losses=outcomes.count(LOSS),
            penalized_speedup=geometric_mean(comparison.penalized_speedup for comparison in group),
        )
        means.append(mean)
    return means


def leads(results: list[CellResult], factors: list[Factor]) -> list[Lead]:
    """Compare the miners with the reference in each one-thread cell that has a factor."""
    found = []
    for reference, own in grouped(factors, lambda factor: factor.baseline).items():
        known = {(f.dataset, pairs(f.params), f.task, f.support, f.output): f.factor for f in own}
        for comparison in compare_with_baseline(results, reference):
            cell, time, base = comparison.base.cell, comparison.result.time, comparison.base.time
            factor = known.get((cell.dataset, cell.params, cell.task, cell.support, cell.output))
            if factor and cell.threads == 1:
                found.append(
                    Lead(comparison, base.low / time.low if time and base else None, factor)
                )
    return found
