"""Who is fastest: rankings and performance profiles. A failure is a loss."""

from dataclasses import dataclass
from statistics import geometric_mean

from fimibench.analysis.results import Result, by_cell, grouped
from fimibench.store.cell import Cell


@dataclass(frozen=True)
class Standing:
    miner: str
    duels_won: float  # the share of (cell, opponent) pairs in which it was the faster
    fastest: int  # in so many cells
    cells: int
    finished: int
    behind_best: float | None  # geometric mean of time over best time, in the finished cells


def disqualified(results: list[Result]) -> set[tuple[str, str]]:
    """Return each (miner, goal) with a wrong answer: no time of it in that task is compared."""
    return {(result.miner, result.cell.goal) for result in results if result.status == "wrong"}


def qualified(results: list[Result]) -> list[Result]:
    out = disqualified(results)
    return [result for result in results if (result.miner, result.cell.goal) not in out]


def support_bands(results: list[Result]) -> dict[Cell, str]:
    """Call the upper half of each dataset's supports `high` and the rest `low`.

    A lone support, or a graph, is in the band `any`.
    """
    bands = {}
    cells = dict.fromkeys(result.cell for result in results)
    for group in grouped(cells, lambda cell: cell._replace(support=0)).values():
        for place, cell in enumerate(sorted(group, key=lambda cell: -(cell.support or 0))):
            bands[cell] = "any" if len(group) == 1 else "high" if place < len(group) // 2 else "low"
    return bands


def ratios_to_best(results: list[Result]) -> dict[str, list[float]]:
    """Return each miner's time over the best time, in the contested cells that it entered.

    A failure's ratio is infinite. This is the data of a performance profile (Dolan and Moré).
    """
    ratios: dict[str, list[float]] = {}
    for contest in _contests(results):
        best = min(result.seconds for result in contest)
        for result in contest:
            ratios.setdefault(result.miner, []).append(result.seconds / best)
    return ratios


def standings(results: list[Result]) -> list[Standing]:
    """Rank by the share of duels won, which is the mean rank if everyone enters every cell."""
    duels: dict[str, list[bool]] = {}
    for contest in _contests(results):
        for result in contest:
            won = [result.seconds < other.seconds for other in contest if other is not result]
            duels.setdefault(result.miner, []).extend(won)
    table = []
    for miner, ratios in ratios_to_best(results).items():
        finished = [ratio for ratio in ratios if ratio < float("inf")]
        standing = Standing(
            miner=miner,
            duels_won=sum(duels[miner]) / len(duels[miner]),
            fastest=ratios.count(1),
            cells=len(ratios),
            finished=len(finished),
            behind_best=geometric_mean(finished) if finished else None,
        )
        table.append(standing)
    return sorted(table, key=lambda s: (-s.duels_won, -s.finished, s.behind_best or 0))


def _contests(results: list[Result]) -> list[list[Result]]:
    """Return the cells that two or more entered and someone finished."""
    cells = [list(cell.values()) for cell in by_cell(qualified(results)).values()]
    return [cell for cell in cells if len(cell) > 1 and any(result.time for result in cell)]
