"""The tables that compare miners: ranking, speed-ups, and leads over the best known program."""

from statistics import geometric_mean

from fimibench import wording
from fimibench.analysis import speedups
from fimibench.analysis.ranking import disqualified, standings, support_bands
from fimibench.analysis.results import CellResult, Spread, grouped
from fimibench.report.data import ReportData
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.measurements import CELL_COLUMNS, cell_values, time_or_failure


def ranking(report: ReportData) -> Section:
    bands = support_bands(report.results)
    measure = wording.MEASURES[report.settings.measure][0]
    note = (
        "Every two miners are compared in each cell, and the faster one wins. Miners are ranked "
        "by the share of these comparisons that they win. The high supports are the upper half "
        "of each dataset's supports. The ratio of a miner's time to the best time is a geometric "
        "mean over only the cells that it finished."
    )
    columns = [
        "support",
        "rank",
        "miner",
        "pairwise wins",
        "cells fastest",
        "cells finished",
        "cells",
    ]
    tables: list[Table] = []
    for task_title, results in grouped(
        report.results, lambda result: result.cell.task_title
    ).items():
        wrong = sorted(miner for miner, _ in disqualified(results))
        rows: list[list[Value]] = []
        for band in ("high", "low", "any"):
            ranked = [r for r in results if bands[r.cell] == band and r.miner not in wrong]
            for rank, s in enumerate(standings(ranked), 1):
                counts = [s.fastest, s.finished, s.cells]
                rows.append([band, rank, s.miner, s.win_share, *counts, s.time_over_best])
        rows += [["any", "not ranked", miner, "wrong answer", *[None] * 4] for miner in wrong]
        tables.append(
            Table(
                f"ranking {task_title}",
                task_title.capitalize(),
                f"Ranked by {measure}. A failure counts as a loss.",
                [*columns, "time / best time"],
                rows,
                {"pairwise wins": lambda share: f"{share:.0%}"},
            )
        )
    return Section("Ranking", note, tables=tables)


def speedup_tables(report: ReportData) -> Section:
    comparisons = []
    for results in grouped(report.results, lambda result: result.cell.task_title).values():
        # If the baseline did not run this task (an itemset miner cannot list cliques, say), the
        # first miner that did takes its place.
        miners = {result.miner for result in results}
        baseline = next(label for label in [report.baseline, *report.shown] if label in miners)
        comparisons += speedups.compare_with_baseline(results, str(baseline))
    measure = wording.MEASURES[report.settings.measure][0]
    means: list[list[Value]] = [
        [
            *(m.task_title, m.miner, m.baseline, *_interval(m.speedup, m.is_repeated)),
            *(m.covered, m.cells, m.wins, m.losses),
        ]
        for m in speedups.mean_speedups(comparisons)
    ]
    cells: list[list[Value]] = [
        [
            *cell_values(comparison.base.cell, report),
            *(comparison.result.miner, time_or_failure(comparison.result)),
            *(comparison.base.miner, time_or_failure(comparison.base)),
            *_interval(comparison.speedup, comparison.is_repeated),
        ]
        for comparison in comparisons
    ]
    interval = ["speed-up", "lower bound", "upper bound"]
    return Section(
        "Speed-ups",
        tables=[
            Table(
                "speedups",
                "Mean speed-ups",
                f"A speed-up is the baseline's {measure} divided by the miner's. The geometric "
                "means cover only the cells that both finished. Wins and losses are counted in "
                "all cells, and a failure counts as a loss.",
                [
                    "task",
                    "miner",
                    "baseline",
                    *interval,
                    "cells in mean",
                    "cells",
                    "wins",
                    "losses",
                ],
                means,
            ),
            Table(
                "speedups by cell",
                "Speed-up in each cell",
                f"The speed-up is the baseline's median {measure} divided by the miner's. The "
                "bounds are the smallest and the largest ratio of any two repeats. They form a "
                "90% confidence interval with three repeats of each miner, and a 99% interval "
                "with five.",
                [*CELL_COLUMNS, "miner", "time (s)", "baseline", "baseline time (s)", *interval],
                cells,
            ),
        ],
    )


def _interval(speedup: Spread | None, is_repeated: bool) -> list[Value]:
    if speedup is None:
        return [None, None, None]
    return [speedup.median, *([speedup.low, speedup.high] if is_repeated else [None, None])]


def lead_tables(report: ReportData) -> Section:
    factors = [factor for manifest in report.manifests for factor in manifest.factors]
    found = speedups.leads(report.results, factors)
    cells: list[list[Value]] = [
        [
            *cell_values(lead.comparison.base.cell, report),
            *(lead.comparison.result.miner, _min_time(lead.comparison.result)),
            *(lead.comparison.base.miner, _min_time(lead.comparison.base)),
            *(lead.over_reference, lead.factor, lead.over_best),
        ]
        for lead in found
    ]
    means: list[list[Value]] = []
    for names, group in grouped(
        found, lambda x: (x.comparison.result.miner, x.comparison.base.miner)
    ).items():
        direct = [lead.over_reference for lead in group if lead.over_reference]
        if best := [lead.over_best for lead in group if lead.over_best]:
            averages = geometric_mean(direct), geometric_mean(best)
            means.append([*names, *averages, min(best), len(best), len(group)])
    measure = wording.MEASURES[report.settings.measure][0]
    note = (
        f"Each time is the shortest {measure} of the repeats. The lead over the reference is "
        "measured. The lead over the best program is an estimate: it is the measured lead "
        "divided by the factor by which that program beat the reference on other machines."
    )
    ratios = ["lead over reference", "lead over best"]
    return Section(
        "Lead over the best known program",
        tables=[
            Table(
                "leads",
                "Mean leads",
                "The means are geometric, and cover the cells that both miners finished.",
                [
                    "miner",
                    "reference",
                    *ratios,
                    "smallest lead over best",
                    "cells in mean",
                    "cells",
                ],
                means,
            ),
            Table(
                "leads by cell",
                "Lead in each cell",
                note,
                [
                    *CELL_COLUMNS,
                    "miner",
                    "time (s)",
                    "reference",
                    "reference time (s)",
                    ratios[0],
                    "factor",
                    ratios[1],
                ],
                cells,
            ),
        ],
    )


def _min_time(result: CellResult) -> Value:
    return result.time.low if result.time else time_or_failure(result)
