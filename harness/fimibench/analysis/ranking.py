"""Ranks miners and computes their performance profiles. A failure counts as a loss."""

from dataclasses import dataclass
from statistics import geometric_mean

from fimibench.analysis.results import CellResult, by_cell, grouped
from fimibench.store.cell import Cell


@dataclass(frozen=True)
class Standing:
    """One miner's line in a ranking."""

    miner: str
    win_share: float  # the share of (cell, other miner) pairs in which it was faster
    fastest: int  # the number of cells in which it was the fastest
    cells: int
    finished: int
    time_over_best: float | None  # geometric mean of time / best time, in the cells it finished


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


def ratios_to_best(results: list[CellResult]) -> dict[str, list[float]]:
    """Return each miner's time divided by the best time, in each comparable cell that it ran.

    A failure's ratio is infinite. This is the data of a performance profile (Dolan and Moré).
    """
    ratios: dict[str, list[float]] = {}
    for cell in _comparable_cells(results):
        best = min(result.seconds for result in cell)
        for result in cell:
            ratios.setdefault(result.miner, []).append(result.seconds / best)
    return ratios


def standings(results: list[CellResult]) -> list[Standing]:
    """Rank the miners by the share of pairwise comparisons that they win.

    If every miner runs in every cell, this gives the same order as the mean rank.
    """
    wins: dict[str, list[bool]] = {}
    for cell in _comparable_cells(results):
        for result in cell:
            won = [result.seconds < other.seconds for other in cell if other is not result]
            wins.setdefault(result.miner, []).extend(won)
    table = []
    for miner, ratios in ratios_to_best(results).items():
        finished = [ratio for ratio in ratios if ratio < float("inf")]
        standing = Standing(
            miner=miner,
            win_share=sum(wins[miner]) / len(wins[miner]),
            fastest=ratios.count(1),
            cells=len(ratios),
            finished=len(finished),
            time_over_best=geometric_mean(finished) if finished else None,
        )
        table.append(standing)
    return sorted(table, key=lambda s: (-s.win_share, -s.finished, s.time_over_best or 0))


def _comparable_cells(results: list[CellResult]) -> list[list[CellResult]]:
    """Return the results of each cell that two or more miners ran and at least one finished."""
    cells = [list(cell.values()) for cell in by_cell(without_disqualified(results)).values()]
    return [cell for cell in cells if len(cell) > 1 and any(result.time for result in cell)]
