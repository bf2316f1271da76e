"""Tests whether miners differ over many cells: Wilcoxon's test, and the critical difference.

These are the methods that Demšar recommends in "Statistical Comparisons of Classifiers over
Multiple Data Sets". They treat each cell as one independent observation.
"""

from dataclasses import dataclass
from itertools import accumulate, combinations
from math import inf, log, sqrt
from statistics import fmean

from scipy import stats

from fimibench.analysis.duels import MIN_WIN_RATIO, duel
from fimibench.analysis.ranking import eligible, penalized_seconds
from fimibench.analysis.results import CellResult, by_cell, grouped

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class PairTest:
    """Wilcoxon's signed-rank test of two miners, over the cells that both ran."""

    faster: str  # the one that the signed ranks favour
    slower: str
    cells: int
    differing: int  # the number of cells in which the times differ by more than 5%
    p_value: float
    corrected_p_value: float  # by Holm's method, for the number of pairs


@dataclass(frozen=True)
class MeanRanks:
    """The mean rank of each miner, and the difference that Nemenyi's test finds significant."""

    ranks: dict[str, float]  # from the best to the worst
    cells: int
    critical_difference: float

    def groups(self) -> list[list[str]]:
        """Return the largest groups whose ranks differ by less than the critical difference."""
        groups: list[list[str]] = []
        for rank in self.ranks.values():
            near = [m for m, r in self.ranks.items() if 0 <= r - rank < self.critical_difference]
            if len(near) > 1 and not (groups and near[-1] in groups[-1]):
                groups.append(near)
        return groups


def wilcoxon_tests(results: list[CellResult]) -> list[PairTest]:
    """Test each pair of miners that met, on the logarithms of the ratios of their times."""
    results = eligible(results)
    cells = by_cell(results).values()
    tests = []
    for first, second in combinations(dict.fromkeys(result.miner for result in results), 2):
        met = [(cell[first], cell[second]) for cell in cells if first in cell and second in cell]
        logs = [log(penalized_seconds(b, a) / penalized_seconds(a, b)) for a, b in met]
        differences = [value for value in logs if abs(value) > log(MIN_WIN_RATIO)]
        ranks = stats.rankdata([abs(value) for value in differences])
        lead = sum(r if value > 0 else -r for r, value in zip(ranks, differences, strict=True))
        if met:
            names = (first, second) if lead >= 0 else (second, first)
            tests.append((*names, len(met), len(differences), _p_value(differences)))
    tests.sort(key=lambda test: test[-1])
    corrected = accumulate((min(1, (len(tests) - n) * t[-1]) for n, t in enumerate(tests)), max)
    return [PairTest(*test, p_value) for test, p_value in zip(tests, corrected, strict=True)]


def _p_value(differences: list[float]) -> float:
    if not differences:
        return 1.0
    # The default method would try every assignment of signs if two differences are equal.
    method = "exact" if len(differences) <= 25 else "approx"
    return float(stats.wilcoxon(differences, method=method).pvalue)


def mean_ranks(results: list[CellResult]) -> MeanRanks | None:
    """Rank the miners that ran in every cell, or return None if there are too few of either.

    In a cell, a miner's rank is 1, plus 1 for each duel that it lost and a half for each tie.
    """
    cells = by_cell(eligible(results)).values()
    by_miner = grouped(eligible(results), lambda result: result.miner)
    miners = [miner for miner, own in by_miner.items() if len(own) == len(cells)]
    if len(miners) < 2 or len(cells) < 2:
        return None
    middle = (len(miners) + 1) / 2
    ranks = {
        miner: middle - fmean(sum(duel(c[miner], c[rival]) for rival in miners) for c in cells) / 2
        for miner in miners
    }
    quantile = stats.studentized_range.ppf(1 - SIGNIFICANCE, len(miners), inf) / sqrt(2)
    difference = quantile * sqrt(len(miners) * (len(miners) + 1) / (6 * len(cells)))
    return MeanRanks(dict(sorted(ranks.items(), key=lambda p: p[1])), len(cells), float(difference))
