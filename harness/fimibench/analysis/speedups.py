"""Speed-ups over a baseline, and leads over the best known program."""

from dataclasses import dataclass
from statistics import geometric_mean

from fimibench.analysis.ranking import qualified
from fimibench.analysis.results import Result, Spread, by_cell, grouped
from fimibench.store import Factor
from fimibench.store.cell import pairs


@dataclass(frozen=True)
class Duel:
    """A miner and the baseline in one cell."""

    result: Result
    base: Result

    @property
    def speedup(self) -> Spread | None:
        """The ratio of the medians, between the least and the greatest ratio of any two repeats."""
        time, base = self.result.time, self.base.time
        if time is None or base is None:
            return None
        return Spread(base.low / time.high, base.median / time.median, base.high / time.low)

    @property
    def is_repeated(self) -> bool:
        return min(self.result.repeats, self.base.repeats) > 1


@dataclass(frozen=True)
class MeanSpeedup:
    goal: str
    miner: str
    baseline: str
    speedup: Spread | None  # geometric means over the covered cells
    is_repeated: bool
    covered: int  # the cells that both finished
    cells: int
    wins: int
    losses: int  # slower than the baseline, or failed


@dataclass(frozen=True)
class Lead:
    """The least times of a miner and of a reference, which the best program beats by `factor`."""

    duel: Duel
    over_reference: float | None
    factor: float

    @property
    def over_best(self) -> float | None:
        return self.over_reference and self.over_reference / self.factor


def duels(results: list[Result], baseline: str) -> list[Duel]:
    return [
        Duel(result, cell[baseline])
        for cell in by_cell(qualified(results)).values()
        if baseline in cell
        for miner, result in cell.items()
        if miner != baseline
    ]


def mean_speedups(all_duels: list[Duel]) -> list[MeanSpeedup]:
    means = []
    for (goal, miner), group in grouped(
        all_duels, lambda d: (d.base.cell.goal, d.result.miner)
    ).items():
        speedups = [duel.speedup for duel in group if duel.speedup]
        mean = MeanSpeedup(
            goal=goal,
            miner=miner,
            baseline=group[0].base.miner,
            speedup=Spread(*map(geometric_mean, zip(*speedups, strict=True))) if speedups else None,
            is_repeated=all(duel.is_repeated for duel in group if duel.speedup),
            covered=len(speedups),
            cells=len(group),
            wins=sum(d.result.seconds < d.base.seconds for d in group),
            losses=sum(d.result.seconds > d.base.seconds or not d.result.time for d in group),
        )
        means.append(mean)
    return means


def leads(results: list[Result], factors: list[Factor]) -> list[Lead]:
    """Compare the miners with the reference in each one-thread cell that has a factor."""
    found = []
    for reference, own in grouped(factors, lambda factor: factor.baseline).items():
        known = {(f.dataset, pairs(f.params), f.task, f.support, f.output): f.factor for f in own}
        for duel in duels(results, reference):
            cell, time, base = duel.base.cell, duel.result.time, duel.base.time
            factor = known.get((cell.dataset, cell.params, cell.task, cell.support, cell.output))
            if factor and cell.threads == 1:
                found.append(Lead(duel, base.low / time.low if time and base else None, factor))
    return found
