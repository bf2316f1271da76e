"""The tables that compare miners: ranking, speed-ups, and leads over the best known program."""

from statistics import geometric_mean

from fimibench import wording
from fimibench.analysis import speedups as analysis
from fimibench.analysis.ranking import disqualified, standings, support_bands
from fimibench.analysis.results import Result, Spread, grouped
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.measurements import CELL_COLUMNS, cell_values, time_or_failure
from fimibench.report.subject import Subject


def ranking(subject: Subject) -> Section:
    bands = support_bands(subject.results)
    measure = wording.MEASURES[subject.settings.measure][0]
    note = (
        "In each cell every two miners meet in a duel, which the faster one wins. "
        "High supports are the upper half of each dataset's. The time over the best is a "
        "geometric mean that covers only the cells which the miner finished."
    )
    columns = ["support", "rank", "miner", "duels won", "fastest in", "finished", "of cells"]
    tables: list[Table] = []
    for goal, results in grouped(subject.results, lambda result: result.cell.goal).items():
        wrong = sorted(miner for miner, _ in disqualified(results))
        rows: list[list[Value]] = []
        for band in ("high", "low", "any"):
            field = [r for r in results if bands[r.cell] == band and r.miner not in wrong]
            for rank, s in enumerate(standings(field), 1):
                counts = [s.fastest, s.finished, s.cells]
                rows.append([band, rank, s.miner, s.duels_won, *counts, s.behind_best])
        rows += [["any", "not ranked", miner, "wrong answer", *[None] * 4] for miner in wrong]
        tables.append(
            Table(
                f"ranking {goal}",
                goal.capitalize(),
                f"By {measure}; a failure is a loss.",
                [*columns, "time over best"],
                rows,
                {"duels won": lambda share: f"{share:.0%}"},
            )
        )
    return Section("Ranking", note, tables=tables)


def speedups(subject: Subject) -> Section:
    duels = []
    for results in grouped(subject.results, lambda result: result.cell.goal).values():
        # A miner of itemsets, say, cannot be the baseline for cliques: the first entrant is.
        entrants = {result.miner for result in results}
        baseline = next(label for label in [subject.baseline, *subject.shown] if label in entrants)
        duels += analysis.duels(results, str(baseline))
    measure = wording.MEASURES[subject.settings.measure][0]
    means: list[list[Value]] = [
        [
            *(m.goal, m.miner, m.baseline, *_interval(m.speedup, m.is_repeated)),
            *(m.covered, m.cells, m.wins, m.losses),
        ]
        for m in analysis.mean_speedups(duels)
    ]
    cells: list[list[Value]] = [
        [
            *cell_values(duel.base.cell, subject),
            *(duel.result.miner, time_or_failure(duel.result)),
            *(duel.base.miner, time_or_failure(duel.base)),
            *_interval(duel.speedup, duel.is_repeated),
        ]
        for duel in duels
    ]
    interval = ["speed-up", "from", "to"]
    return Section(
        "Speed-ups",
        tables=[
            Table(
                "speedups",
                "Mean speed-ups",
                f"Geometric means of the ratios of {measure}, which cover only the cells that both "
                "finished. Wins and losses count every cell, and a failure is a loss.",
                ["task", "miner", "over", *interval, "covers", "of cells", "wins", "losses"],
                means,
            ),
            Table(
                "speedups by cell",
                "Speed-up in each cell",
                f"The ratio of the medians of {measure}. The interval runs from the least to the "
                "greatest ratio of any two repeats: a 90% confidence interval with three repeats "
                "each, 99% with five.",
                [*CELL_COLUMNS, "miner", "time (s)", "over", "its time (s)", *interval],
                cells,
            ),
        ],
    )


def _interval(speedup: Spread | None, is_repeated: bool) -> list[Value]:
    if speedup is None:
        return [None, None, None]
    return [speedup.median, *([speedup.low, speedup.high] if is_repeated else [None, None])]


def leads(subject: Subject) -> Section:
    factors = [factor for manifest in subject.manifests for factor in manifest.factors]
    found = analysis.leads(subject.results, factors)
    cells: list[list[Value]] = [
        [
            *cell_values(lead.duel.base.cell, subject),
            *(lead.duel.result.miner, _least(lead.duel.result)),
            *(lead.duel.base.miner, _least(lead.duel.base)),
            *(lead.over_reference, lead.factor, lead.over_best),
        ]
        for lead in found
    ]
    means: list[list[Value]] = []
    for names, group in grouped(found, lambda x: (x.duel.result.miner, x.duel.base.miner)).items():
        direct = [lead.over_reference for lead in group if lead.over_reference]
        if best := [lead.over_best for lead in group if lead.over_best]:
            averages = geometric_mean(direct), geometric_mean(best)
            means.append([*names, *averages, min(best), len(best), len(group)])
    note = (
        f"The least {wording.MEASURES[subject.settings.measure][0]} of the repeats. The lead over "
        "the reference is measured. That over the best program is an estimate: the first, divided "
        "by the factor by which that program beat the reference on other machines."
    )
    ratios = ["over reference", "over best"]
    return Section(
        "Lead over the best known program",
        tables=[
            Table(
                "leads",
                "Mean leads",
                "Geometric means, which cover the cells that both finished.",
                ["miner", "reference", *ratios, "least over best", "covers", "of cells"],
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
                    "its time (s)",
                    ratios[0],
                    "factor",
                    ratios[1],
                ],
                cells,
            ),
        ],
    )


def _least(result: Result) -> Value:
    return result.time.low if result.time else time_or_failure(result)
