"""Ranks miners and computes their performance profiles.

Every cell counts, also one that nobody finished.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import inf, sqrt
from statistics import geometric_mean

from fimibench.analysis.duels import LOSS, TIE, WIN, duel
from fimibench.analysis.results import CellResult, by_cell, grouped
from fimibench.store.cell import Cell

FAILURE_PENALTY = 2  # In a mean of times, a failure counts as this many times the time limit.

Duels = dict[tuple[str, str], list[int]]  # For a miner and a rival, the miner's outcomes.


@dataclass(frozen=True)
class Standing:
    """One miner's line in a ranking."""

    rank: int  # Miners that cannot be told apart have the same rank.
    miner: str
    score: float  # the share of its duels that it won, where a tie counts as half a win
    wins: int
    ties: int
    losses: int
    fastest: int  # the number of cells that it finished and in which nobody beat it
    cells: int
    finished: int
    time_over_best: float  # the geometric mean over all its cells, with failures penalized


def disqualified(results: list[CellResult]) -> set[tuple[str, str]]:
    """Return each (miner, task title) that has a wrong answer.

    None of the miner's times in that task are compared.
    """
    return {
        (result.miner, result.cell.task_title) for result in results if result.status == "wrong"
    }


def without_disqualified(results: list[CellResult]) -> list[CellResult]:
    excluded = disqualified(results)
    return [result for result in results if (result.miner, result.cell.task_title) not in excluded]


def eligible(results: list[CellResult]) -> list[CellResult]:
    """Return the results of the miners that have no wrong answer among these results."""
    wrong = {miner for miner, _ in disqualified(results)}
    return [result for result in results if result.miner not in wrong]


def scopes(results: list[CellResult]) -> dict[str, list[CellResult]]:
    """Return the sets of results that get a ranking, by title.

    Each task has one. Before them comes one over everything, for each kind of pattern that has
    several tasks. Different kinds have different miners, so they are never ranked together.
    """
    found = {}
    for kind, of_kind in grouped(results, lambda result: result.cell.kind).items():
        tasks = grouped(of_kind, lambda result: result.cell.task_title)
        if len(tasks) > 1:
            found[f"{kind} overall"] = of_kind
        found |= tasks
    return found


def support_bands(results: list[CellResult]) -> dict[Cell, str]:
    """Label the upper half of each dataset's supports `high`, and the rest `low`.

    A dataset with a single support, or without one, gets the label `any`.
    """
    bands = {}
    cells = dict.fromkeys(result.cell for result in results)
    for group in grouped(cells, lambda cell: cell._replace(support=0)).values():
        for place, cell in enumerate(sorted(group, key=lambda cell: -(cell.support or 0))):
            bands[cell] = "any" if len(group) == 1 else "high" if place < len(group) // 2 else "low"
    return bands


def penalized_seconds(result: CellResult, *rivals: CellResult) -> float:
    """Return the median time, or for a failure a time that is longer than every rival's.

    The limit applies to the job, so a time that includes the start-up may exceed it.
    """
    if result.time:
        return result.time.median
    return FAILURE_PENALTY * max([result.limit_s, *(r.seconds for r in rivals if r.time)])


def ratios_to_best(results: list[CellResult]) -> dict[str, list[float]]:
    """Return each miner's time divided by the best time, in each cell that it ran.

    A failure's ratio is infinite. This is the data of a performance profile (Dolan and Moré).
    """
    cells = by_cell(eligible(results)).values()
    ratios: dict[str, list[float]] = {}
    for cell in cells if any(len(cell) > 1 for cell in cells) else []:
        best = min(result.seconds for result in cell.values())
        for miner, result in cell.items():
            ratios.setdefault(miner, []).append(result.seconds / best if result.time else inf)
    return ratios


def standings(results: list[CellResult]) -> list[Standing]:
    """Rank the miners by their duels. A miner that met no other one is not listed."""
    results = eligible(results)
    duels: Duels = {}
    beaten: set[tuple[Cell, str]] = set()
    ratios: dict[str, list[float]] = {}
    for cell, by_miner in by_cell(results).items():
        for first, second in combinations(by_miner, 2):
            outcome = duel(by_miner[first], by_miner[second])
            duels.setdefault((first, second), []).append(outcome)
            duels.setdefault((second, first), []).append(-outcome)
            if outcome != TIE:
                beaten.add((cell, second if outcome == WIN else first))
        seconds = {m: penalized_seconds(r, *by_miner.values()) for m, r in by_miner.items()}
        for miner in by_miner:
            ratios.setdefault(miner, []).append(seconds[miner] / min(seconds.values()))

    outcomes: dict[str, Counter[int]] = {}
    for (miner, _), against_rival in duels.items():
        outcomes.setdefault(miner, Counter()).update(against_rival)
    scores = {miner: (n[WIN] + n[TIE] / 2) / n.total() for miner, n in outcomes.items()}
    slowness = {miner: geometric_mean(ratios[miner]) for miner in outcomes}
    order = sorted(outcomes, key=lambda miner: (-scores[miner], slowness[miner]))
    results_of = grouped(results, lambda result: result.miner)
    return [
        Standing(
            rank=order.index(group[0]) + 1,
            miner=miner,
            score=scores[miner],
            wins=outcomes[miner][WIN],
            ties=outcomes[miner][TIE],
            losses=outcomes[miner][LOSS],
            fastest=sum(r.repeats > 0 and (r.cell, miner) not in beaten for r in results_of[miner]),
            cells=len(results_of[miner]),
            finished=sum(result.repeats > 0 for result in results_of[miner]),
            time_over_best=slowness[miner],
        )
        for group in _groups_of_equal_rank(order, duels, slowness)
        for miner in group
    ]


def _groups_of_equal_rank(
    order: list[str], duels: Duels, slowness: dict[str, float]
) -> list[list[str]]:
    """Split an ordered list of miners until none leads a later one in its own group.

    As in Scott and Knott's method, each split is made between the two neighbours that differ most.
    So two equal miners stay together, even if a third one leads only one of them.
    """
    if not any(_leads(duels.get(pair, [])) for pair in combinations(order, 2)):
        return [order]
    gaps = [
        (_leads(duels.get((ahead, behind), [])), slowness[behind] / slowness[ahead])
        for ahead, behind in pairwise(order)
    ]
    split = gaps.index(max(gaps)) + 1
    parts = order[:split], order[split:]
    return [group for part in parts for group in _groups_of_equal_rank(part, duels, slowness)]


def _leads(outcomes: list[int]) -> bool:
    """Whether a miner's wins against a rival exceed its losses by more than chance explains.

    If noise decided one duel in 16, the difference would have a standard deviation of √n / 4 after
    n duels. A lead is more than twice that.
    """
    return sum(outcomes) > sqrt(len(outcomes)) / 2
