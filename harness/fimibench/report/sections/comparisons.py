"""The tables that compare miners: ranking, speed-ups, and leads over the best known program."""

from statistics import geometric_mean

from fimibench.analysis import speedups
from fimibench.analysis.duels import LOSS, TIE, WIN
from fimibench.analysis.ranking import (
    disqualified,
    eligible,
    scopes,
    standings,
    support_bands,
)
from fimibench.analysis.results import CellResult, Spread, grouped
from fimibench.report.loading.data import ReportData
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.measurements import (
    CELL_COLUMNS,
    cell_values,
    scope_tags,
    time_or_failure,
)
from fimibench.report.tags import Tagged
from fimibench.wording import times_as_fast

DUEL_OUTCOMES = {WIN: "win", TIE: "tie", LOSS: "loss"}
RANKING_METHOD = (
    "In each cell, every two miners have a duel. The faster one wins it if the difference is more "
    "than 5% and more than noise explains, and otherwise it is a tie. A failure loses to a time, "
    "but a time-out ties with a time that is longer than it was allowed to take. "
    "The score is the share of its duels that a miner won, where a tie counts half. Miners share a "
    "rank unless one leads the other by more wins than chance explains. The high supports are the "
    "upper half of each dataset's supports."
)
PENALTY_NOTE = "A failure counts as twice the time limit"


def ranking(report: ReportData) -> Section:
    """Return the rankings by the report's rule, and then those by the other rule."""
    other = report.under_other_rule
    tables = [_ranking(title, results, report) for title, results in scopes(report.results).items()]
    tables += [
        _ranking(f"{title} by {other.measure_name}", results, other)
        for title, results in scopes(other.results).items()
    ]
    return Section("Ranking", RANKING_METHOD, tables=tables)


def _ranking(title: str, results: list[CellResult], report: ReportData) -> Table:
    bands, ranked = support_bands(results), eligible(results)
    parts = {band: [r for r in ranked if bands[r.cell] == band] for band in ("high", "low")}
    rows: list[list[Value]] = []
    for band, part in ({"any": ranked} | parts).items():
        rows += [
            [
                *(band, s.rank, s.miner, s.score, s.fastest, s.finished, s.cells),
                *(s.time_over_best, s.wins, s.ties, s.losses),
            ]
            for s in standings(part)
        ]
    for miner in sorted({miner for miner, _ in disqualified(results)}):
        rows.append(["any", "not ranked", miner, "wrong answer", *[None] * 7])
    columns = ["support", "rank", "miner", "score", "cells fastest", "cells finished", "cells"]
    columns += ["time / best time", "wins", "ties", "losses"]
    note = (
        f"Ranked by {report.measure_name}. The ratio to the best time is a geometric mean over all "
        f"cells. {PENALTY_NOTE} in it."
    )
    formats, tags = {"score": "{:.0%}".format}, scope_tags(results, report)
    return Table(f"ranking {title}", title.capitalize(), note, columns, rows, formats, tags)


def speedup_tables(report: ReportData) -> Section:
    means: list[list[Value]] = []
    cells: list[list[Value]] = []
    for task_title, results in grouped(report.results, lambda r: r.cell.task_title).items():
        # If the baseline is not ranked in this task (an itemset miner cannot list cliques, say),
        # the first miner that is takes its place.
        miners = {result.miner for result in eligible(results)}
        baseline = next(
            (label for label in [report.baseline, *report.shown] if label in miners), ""
        )
        comparisons = speedups.compare_with_baseline(results, str(baseline))
        means += [
            [
                *(
                    Tagged(task_title, task=results[0].cell.task),
                    m.miner,
                    m.baseline,
                    *_interval(m.speedup, m.is_repeated),
                ),
                *(m.covered, m.cells, m.wins, m.losses, m.ties, m.penalized_speedup),
            ]
            for m in speedups.mean_speedups(comparisons)
        ]
        cells += [
            [
                *cell_values(comparison.base.cell, report),
                *(comparison.result.miner, time_or_failure(comparison.result)),
                *(comparison.base.miner, time_or_failure(comparison.base)),
                *_interval(comparison.speedup, comparison.is_repeated),
                DUEL_OUTCOMES[comparison.outcome],
            ]
            for comparison in comparisons
        ]
    interval = ["speed-up", "lower bound", "upper bound"]
    counts = ["cells in mean", "cells", "wins", "losses", "ties"]
    times = ["miner", "time (s)", "baseline", "baseline time (s)"]
    formats = dict.fromkeys([*interval, "speed-up in all cells"], _format_speedup)
    of_means = Table(
        "speedups",
        "Mean speed-ups",
        f"A speed-up is the baseline's {report.measure_name} divided by the miner's. The first "
        "geometric mean and its bounds cover the cells that both finished. The other columns "
        f"cover all cells. {PENALTY_NOTE} in the last one.",
        ["task", "miner", "baseline", *interval, *counts, "speed-up in all cells"],
        means,
        formats,
        scope_tags(report.results, report),
    )
    of_cells = Table(
        "speedups by cell",
        "Speed-up in each cell",
        f"The speed-up is the baseline's median {report.measure_name} divided by the miner's. The "
        "bounds are the smallest and the largest ratio of any two repeats. They form a 90% "
        "confidence interval with three repeats of each miner, and a 99% interval with five.",
        [*CELL_COLUMNS, *times, *interval, "duel"],
        cells,
        formats,
        scope_tags(report.results, report),
    )
    return Section("Speed-ups", tables=[of_means, of_cells])


def _format_speedup(speedup: float) -> str:
    return times_as_fast(speedup).replace(" times", "×")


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
    note = (
        f"Each time is the shortest {report.measure_name} of the repeats. The lead over the "
        "reference is measured. The lead over the best program is an estimate: it is the measured "
        "lead divided by the factor by which that program beat the reference on other machines."
    )
    ratios = ["lead over reference", "lead over best"]
    return Section(
        "Lead over the best known program",
        tables=[
            Table(
                "leads",
                "Mean leads",
                f"The leads are in {report.measure_name}. The means are geometric, and cover the "
                "cells that both miners finished.",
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
