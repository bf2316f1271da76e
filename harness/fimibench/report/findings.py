"""The findings of a report, with which its page opens and the terminal's summary ends."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fimibench.analysis.ranking import scopes, standings
from fimibench.analysis.results import CellResult, by_cell, grouped, not_interleaved
from fimibench.analysis.speedups import MeanSpeedup, compare_with_baseline, mean_speedups
from fimibench.report.loading.data import ReportData
from fimibench.report.page import Finding, Table, Value
from fimibench.store.format import COULD_NOT_COUNT
from fimibench.wording import MEASURES, RULES, listing, plural, times_as_fast

OUTCOMES = {
    "ok": "finished",
    "timeout": "timed out",
    "memory": "ran out of memory",
    "skipped": "skipped",
    "crashed": "crashed",
    "wrong": "wrong",
}
MAX_NAMES = 6  # A sentence names at most this many miners or datasets.


@dataclass(frozen=True)
class Winners:
    """The top of one ranking."""

    title: str
    results: list[CellResult]
    miners: list[str]  # those that share the first rank
    margin: MeanSpeedup | None  # of the first of them over the best miner of the next rank

    @property
    def cells(self) -> int:
        return len(by_cell(self.results))

    def entered(self, miner: str) -> int:
        """The number of cells in which the miner took part."""
        return sum(result.miner == miner for result in self.results)

    def describe(self, miner: str) -> str:
        """The miner's name, with the cells that it entered if it has left some out."""
        if self.entered(miner) == self.cells:
            return miner
        return f"{miner} (which entered only {plural(self.entered(miner), 'cell')})"

    @property
    def names(self) -> str:
        return ", ".join(map(self.describe, self.miners)) or "none"


@dataclass(frozen=True)
class Findings:
    sentences: list[Finding]
    table: Table


def find(report: ReportData) -> Findings:
    winners, by_other_rule = _winners(report), _winners(report.under_other_rule)
    first_of_kind = {top.results[0].cell.kind: top for top in reversed(winners)}
    sentences = [
        *(Finding(_describe_winners(top)) for top in winners if top in first_of_kind.values()),
        Finding(_describe_rule(report)),
        *_other_winners(report, winners, by_other_rule),
        Finding(_describe_outcomes(report)),
        *_verification(report.results),
        *(Finding(text, is_warning=True) for text in _cautions(report)),
    ]
    return Findings(sentences, _table(report, winners, by_other_rule))


def _winners(report: ReportData) -> list[Winners]:
    found = []
    for title, results in scopes(report.results).items():
        ranked = standings(results)
        first = [standing.miner for standing in ranked if standing.rank == 1 and standing.finished]
        runner_up = next((standing.miner for standing in ranked if standing.rank > 1), None)
        means = mean_speedups(compare_with_baseline(results, runner_up)) if runner_up else []
        margin = next((mean for mean in means if mean.miner in first[:1]), None)
        found.append(Winners(title, results, first, margin))
    return found


def _describe_winners(top: Winners) -> str:
    where = f"{top.title} ({plural(top.cells, 'cell')})"
    if not top.miners:
        return f"There is no winner for {where}, for lack of comparable times."
    verb = "share the first rank" if top.miners[1:] else "ranks first"
    text = f"{listing([top.describe(miner) for miner in top.miners])} {verb} for {where}."
    if not (margin := top.margin):
        return text
    text += f" Against {margin.baseline}, which ranks next, {margin.miner} "
    text += f"won {plural(margin.wins, 'cell')}, tied {margin.ties:,} and lost {margin.losses:,}."
    if margin.covered < margin.cells:
        text += f" It finished {margin.finished:,} of these {margin.cells:,}, and "
        text += f"{margin.baseline} finished {margin.baseline_finished:,}."
    if margin.speedup:
        both = f" in the {margin.covered:,} that both finished" * (margin.covered < margin.cells)
        text += f" On average it was {times_as_fast(margin.speedup.median)}{both}."
    return text


def _describe_rule(report: ReportData) -> str:
    memory = MEASURES[report.rule.memory][0]
    return f"The rule is {RULES[report.rule.measure]}. Memory is the {memory}."


def _other_winners(
    report: ReportData, winners: list[Winners], by_other_rule: list[Winners]
) -> Iterator[Finding]:
    changed = grouped(
        (
            other
            for top, other in zip(winners, by_other_rule, strict=True)
            if other.miners and set(other.miners) != set(top.miners)
        ),
        lambda other: listing(other.miners),
    )
    if changed:
        parts = (f"{who} for {listing([t.title for t in tops])}" for who, tops in changed.items())
        measure = report.under_other_rule.measure_name
        text = f"The other rule, {measure}, gives another winner: {'; '.join(parts)}."
        yield Finding(text, is_warning=True)


def _describe_outcomes(report: ReportData) -> str:
    statuses = Counter(result.status for result in report.results)
    parts = [
        f"{statuses[status]:,} {word}" for status, word in OUTCOMES.items() if statuses[status]
    ]
    return (
        f"The report has {plural(len(report.results), 'result')}, one for each miner in each cell "
        f"that it entered: {listing(parts) or 'nothing was measured'}."
    )


def _verification(results: list[CellResult]) -> Iterator[Finding]:
    finished = [result for result in results if result.status == "ok"]
    ways = Counter(result.verified for result in finished)
    if confirmed := len(finished) - ways["none"]:
        yield Finding(
            f"An independent source confirmed {confirmed:,} of {plural(len(finished), 'answer')}: "
            f"{ways['digest']:,} by digest and {ways['count']:,} by count."
        )
    if ways["none"]:
        miners = _names(result.miner for result in finished if result.verified == "none")
        text = f"Not verified, since nothing independent confirmed them: {ways['none']:,} of "
        yield Finding(f"{text}{plural(len(finished), 'answer')} ({miners}).", is_warning=True)


def _cautions(report: ReportData) -> Iterator[str]:
    results = report.results
    named = {
        "These miners gave a wrong answer, and are not ranked in that task or overall": [
            result.miner for result in results if result.status == "wrong"
        ],
        "These miners crashed": [result.miner for result in results if result.status == "crashed"],
        "The run had to leave out": [missing.name for missing in report.missing],
        **{
            f"These {what} were measured, but are hidden in this report": names
            for what, names in report.hidden.items()
        },
        "These times cover only the search, without reading or writing": [
            result.miner for result in results if result.timed == "search"
        ],
        "These commands had to write their results, where the job was only to count them": [
            result.miner for result in results if result.note == COULD_NOT_COUNT
        ],
        "These miners used more cores than they were given": [
            result.miner for result in results if result.used_extra_cores
        ],
    }
    yield from (f"{what}: {_names(names)}." for what, names in named.items() if names)
    if apart := not_interleaved(results):
        yield (
            f"The merged runs were not interleaved. In {plural(len(apart), 'cell')}, the miners "
            "were measured at different times, so a change in the machine's speed can look like a "
            "difference between them."
        )
    if any(
        info.kind == "command" and info.label in report.shown and manifest.format_version == 1
        for manifest in report.manifests
        for info in manifest.contestants
    ):
        yield (
            "In a run of format 1, a command's memory is never below that of the process that "
            "started it, which is about 8 MB."
        )
    if noisy := sum(result.is_noisy for result in results):
        yield f"The times of {plural(noisy, 'result')} are noisy."
    if len(report.shown) > 1 and {result.repeats for result in results} - {0} == {1}:
        yield "Each time was measured once, so a win needs at least a factor of two."


def _names(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    if len(unique) > MAX_NAMES + 1:
        unique[MAX_NAMES:] = [f"{len(unique) - MAX_NAMES} more"]
    return listing(unique)


def _table(report: ReportData, winners: list[Winners], by_other_rule: list[Winners]) -> Table:
    rows: list[list[Value]] = []
    for top, other in zip(winners, by_other_rule, strict=True):
        speedup = top.margin and top.margin.speedup
        rows.append(
            [
                *(top.title, top.names, speedup.median if speedup else None),
                *(top.margin.baseline if top.margin else None, other.names),
                top.cells,
                sum(result.status != "ok" for result in top.results),
                sum(result.status == "ok" and result.verified == "none" for result in top.results),
            ]
        )
    own, second = report.measure_name, report.under_other_rule.measure_name
    columns = ["ranking", f"first by {own}", "margin", "over", f"first by {second}", "cells"]
    note = (
        f"The margin is the geometric mean of the speed-ups in {own}, over the cells that both "
        "miners finished. If miners share the first rank, it is that of the one named first. The "
        "last two columns count the results of all miners."
    )
    columns += ["not finished", "not verified"]
    return Table("findings", "Winners", note, columns, rows, {"margin": times_as_fast})
