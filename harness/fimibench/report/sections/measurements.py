"""The tables of what was measured, cell by cell."""

from fimibench import wording
from fimibench.analysis.results import NOISE_SECONDS, NOISE_SHARE, CellResult, by_cell, counts
from fimibench.report.loading.data import ReportData
from fimibench.report.page import Section, Table, Value
from fimibench.report.tags import Tagged, Tags
from fimibench.store import Params
from fimibench.store.cell import Cell

CELL_COLUMNS = ["dataset", "task", "support"]


def cell_values(cell: Cell, report: ReportData) -> list[Value]:
    data = Tagged(wording.describe_data(cell, report.machine_labels), dataset=cell.dataset)
    return [data, cell.task, cell.support]


def dataset_value(name: str, params: Params) -> Value:
    text = ", ".join([name, *(f"{key}={value}" for key, value in params.items())])
    return Tagged(text, dataset=name)


def miner_headings(miners: list[str]) -> list[str]:
    return [Tagged(miner, miner=miner) for miner in miners]


def scope_tags(results: list[CellResult], report: ReportData) -> Tags:
    """Return the tags of a figure or table that compares the times of these results."""
    tasks = list(dict.fromkeys(result.cell.task for result in results))
    return {"task": tasks, "measure": report.measure_name}


def time_or_failure(result: CellResult) -> Value:
    return result.time.median if result.time else wording.FAILURES.get(result.status)


def table_section(
    title: str, note: str, columns: list[str], rows: list[list[Value]], name: str = ""
) -> Section:
    """Return a section that is one table. Its files are named after `name`, or else the title."""
    return Section(title, tables=[Table(name or title, title, note, columns, rows)])


def times(report: ReportData) -> Section:
    found = counts(report.results)
    rows: list[list[Value]] = [
        [
            *cell_values(cell, report),
            100 * cell.support / cell.n_rows if cell.support and cell.n_rows else None,
            found.get(cell),
            *(time_or_failure(by_miner[m]) if m in by_miner else None for m in report.shown),
        ]
        for cell, by_miner in by_cell(report.results).items()
    ]
    note = f"Each time is the median {report.measure_name} in seconds."
    return table_section(
        "Times",
        note,
        [*CELL_COLUMNS, "support (%)", "results", *miner_headings(report.shown)],
        rows,
    )


def details(report: ReportData) -> Section:
    rows: list[list[Value]] = [
        [
            *cell_values(r.cell, report),
            *(r.miner, r.status, r.count, r.verified, r.repeats),
            *((r.time.median, r.time.low, r.time.high) if r.time else [None] * 3),
            r.memory.median if r.memory else None,
            r.startup_s,
        ]
        for r in report.results
    ]
    measures = [report.rule.measure, "min", "max", report.rule.memory, "start-up (s)"]
    columns = [*CELL_COLUMNS, "miner", "status", "count", "verified", "repeats", *measures]
    return table_section(
        "Results",
        f"The {report.measure_name} and the {wording.MEASURES[report.rule.memory][0]} are the "
        "medians of the repeats. Min and max give the range of the times.",
        columns,
        rows,
    )


def errors(report: ReportData) -> Section:
    rows: list[list[Value]] = [
        [*cell_values(r.cell, report), r.miner, wording.FAILURES[r.status], r.note]
        for r in report.results
        if r.status in ("wrong", "crashed")
    ]
    note = "A miner with a wrong answer is left out of every comparison in that task."
    columns = [*CELL_COLUMNS, "miner", "status", "what happened"]
    return table_section("Wrong answers and crashes", note, columns, rows)


def warnings(report: ReportData) -> Section:
    rows: list[list[Value]] = []
    for result in report.results:
        where = [*cell_values(result.cell, report), result.miner]
        if result.used_extra_cores:
            cores = f"used {result.cores:.1f} cores, but was given {result.cell.threads}"
            rows.append([*where, cores])
        if result.time and result.is_noisy:
            low, high = wording.significant(result.time.low), wording.significant(result.time.high)
            rows.append([*where, f"noisy: from {low} to {high} s"])
    note = (
        f"A result is noisy if the {report.measure_name}s of its repeats span more than "
        f"{NOISE_SHARE:.0%} of their median and more than {1000 * NOISE_SECONDS:g} ms. The number "
        "of cores used is the CPU time divided by the job time."
    )
    return table_section("Warnings", note, [*CELL_COLUMNS, "miner", "warning"], rows)


def work(report: ReportData) -> Section:
    rows: list[list[Value]] = [
        [
            dataset_value(row.dataset, row.params),
            *(row.task, row.support, row.miner, sum(row.nodes), sum(row.cells)),
            sum(row.cells) / max(sum(row.nodes), 1),
            len(row.nodes),
        ]
        for run in report.runs.values()
        for row in report.work_of(run)
    ]
    columns = [*CELL_COLUMNS, "miner", "nodes", "elements touched", "elements per node", "depths"]
    note = "The work counters are summed over all depths of the search."
    return table_section("Total work", note, columns, rows, name="work in all")
