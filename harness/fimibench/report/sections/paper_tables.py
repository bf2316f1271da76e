"""The table that papers print: datasets and supports by miners, with the best time in bold."""

from decimal import ROUND_DOWN, Context

from fimibench import wording
from fimibench.analysis.duels import LOSS, duel
from fimibench.analysis.ranking import disqualified
from fimibench.analysis.results import CellResult, by_cell, grouped
from fimibench.report.loading.data import ReportData
from fimibench.report.page import Best, Section, Table, Value
from fimibench.report.sections.measurements import (
    cell_values,
    miner_headings,
    scope_tags,
)

FAILURE_MARKS = {
    "timeout": "TO",
    "memory": "MEM",
    "crashed": "ERR",
    "wrong": "WRONG",
    "skipped": "–",
}
SPEEDUP_DIGITS = 2


def times(report: ReportData) -> Section:
    tasks = grouped(report.results, lambda result: result.cell.task_title)
    tables = [_table(title, results, report) for title, results in tasks.items()]
    return Section("Times for a paper", tables=tables)


def _table(title: str, results: list[CellResult], report: ReportData) -> Table:
    miners = [miner for miner in report.shown if any(r.miner == miner for r in results)]
    wrong = {miner for miner, _ in disqualified(results)}
    focus = next(m for m in [report.selection.focus, report.baseline, *miners] if m in miners)
    has_support = results[0].cell.support is not None
    has_speedup = focus not in wrong and len(miners) - len(wrong) > 1
    rows = []
    for cell, by_miner in by_cell(results).items():
        compared = {miner: result for miner, result in by_miner.items() if miner not in wrong}
        dataset, _, support = cell_values(cell, report)
        row: list[Value] = [dataset, support] if has_support else [dataset]
        row += [_time(by_miner[m], compared) if m in by_miner else None for m in miners]
        rows.append([*row, _speedup(focus, compared)] if has_speedup else row)

    columns = ["dataset", *["support"] * has_support, *miner_headings(miners)]
    columns += [f"speed-up of {focus}"] * has_speedup
    note = (
        f"The median {report.measure_name} in seconds. The best time is bold, and so is a time "
        "that cannot be told from it."
    )
    if has_speedup:
        note += f" The speed-up is the time of the best rival divided by that of {focus}."
    for status in dict.fromkeys(result.status for result in results if result.status != "ok"):
        note += f" {FAILURE_MARKS[status]}: {wording.FAILURES[status]}."
    if wrong:
        note += f" Not compared, for a wrong answer: {wording.listing(sorted(wrong))}."
    formats = {columns[-1]: _format_speedup} if has_speedup else {}
    tags = scope_tags(results, report)
    return Table(f"times {title}", title.capitalize(), note, columns, rows, formats, tags)


def _time(result: CellResult, compared: dict[str, CellResult]) -> Value:
    if result.time is None:
        return FAILURE_MARKS.get(result.status)
    is_best = result.miner in compared and all(duel(result, r) != LOSS for r in compared.values())
    return Best(result.seconds) if is_best else result.seconds


def _speedup(focus: str, compared: dict[str, CellResult]) -> Value:
    """Return the speed-up of one miner over its fastest rival, or a bound if those timed out."""
    own, rivals = compared.get(focus), [r for miner, r in compared.items() if miner != focus]
    if own is None or own.time is None or not rivals:
        return None
    best = min(rivals, key=lambda result: result.seconds)
    if best.time:
        return best.seconds / own.seconds
    limits = [result.limit_s for result in rivals if result.status == "timeout"]
    if limits and min(limits) > own.seconds:
        # Rounded up, a lower bound would claim more than is known.
        bound = Context(SPEEDUP_DIGITS, ROUND_DOWN).create_decimal(min(limits) / own.seconds)
        return f">{_format_speedup(float(bound))}"
    return None


def _format_speedup(speedup: float) -> str:
    return f"{wording.significant(speedup, SPEEDUP_DIGITS, zeros=True)}×"
