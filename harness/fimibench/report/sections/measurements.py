"""The tables of what was measured, cell by cell."""

from fimibench import wording
from fimibench.analysis.results import NOISE_SECONDS, NOISE_SHARE, Result, by_cell, counts
from fimibench.report.page import Section, Table, Value
from fimibench.report.subject import Subject
from fimibench.store.cell import Cell

CELL_COLUMNS = ["dataset", "task", "support"]


def cell_values(cell: Cell, subject: Subject) -> list[Value]:
    return [wording.data_name(cell, subject.machines), cell.task, cell.support]


def time_or_failure(result: Result) -> Value:
    return result.time.median if result.time else wording.FAILURES.get(result.status)


def table_section(title: str, note: str, columns: list[str], rows: list[list[Value]]) -> Section:
    return Section(title, tables=[Table(title, title, note, columns, rows)])


def times(subject: Subject) -> Section:
    found = counts(subject.results)
    rows: list[list[Value]] = [
        [
            *cell_values(cell, subject),
            100 * cell.support / cell.n_rows if cell.support and cell.n_rows else None,
            found.get(cell),
            *(time_or_failure(entrants[m]) if m in entrants else None for m in subject.shown),
        ]
        for cell, entrants in by_cell(subject.results).items()
    ]
    note = f"Median {wording.MEASURES[subject.settings.measure][0]} in seconds."
    return table_section("Times", note, [*CELL_COLUMNS, "%", "results", *subject.shown], rows)


def details(subject: Subject) -> Section:
    rows: list[list[Value]] = [
        [
            *cell_values(r.cell, subject),
            *(r.miner, r.status, r.count, r.verified, r.repeats),
            *((r.time.median, r.time.low, r.time.high) if r.time else [None] * 3),
            r.memory.median if r.memory else None,
            r.startup_s,
        ]
        for r in subject.results
    ]
    measures = [subject.settings.measure, "least", "most", subject.settings.memory, "start-up (s)"]
    columns = [*CELL_COLUMNS, "miner", "status", "count", "verified", "repeats", *measures]
    return table_section(
        "Results", "Medians of the repeats, with the range of times.", columns, rows
    )


def faults(subject: Subject) -> Section:
    rows: list[list[Value]] = [
        [*cell_values(r.cell, subject), r.miner, wording.FAILURES[r.status], r.note]
        for r in subject.results
        if r.status in ("wrong", "crashed")
    ]
    note = "A miner with a wrong answer is left out of every comparison in that task."
    columns = [*CELL_COLUMNS, "miner", "status", "what happened"]
    return table_section("Wrong answers and crashes", note, columns, rows)


def warnings(subject: Subject) -> Section:
    rows: list[list[Value]] = []
    for result in subject.results:
        where = [*cell_values(result.cell, subject), result.miner]
        if result.used_extra_cores:
            cores = f"used {result.cores:.1f} cores, but was given {result.cell.threads}"
            rows.append([*where, cores])
        if result.time and result.is_noisy:
            low, high = wording.significant(result.time.low), wording.significant(result.time.high)
            rows.append([*where, f"noisy: from {low} to {high} s"])
    note = (
        f"A result is noisy if its repeats span more than {NOISE_SHARE:.0%} of their median and "
        f"more than {1000 * NOISE_SECONDS:g} ms. Cores are CPU time over job time."
    )
    return table_section("Warnings", note, [*CELL_COLUMNS, "miner", "warning"], rows)


def work(subject: Subject) -> Section:
    rows: list[list[Value]] = [
        [
            ", ".join([row.dataset, *(f"{key}={value}" for key, value in row.params.items())]),
            *(row.task, row.support, row.miner, sum(row.nodes), sum(row.cells)),
            sum(row.cells) / max(sum(row.nodes), 1),
            len(row.nodes),
        ]
        for run in subject.runs.values()
        for row in run.work
        if row.miner in subject.shown
    ]
    columns = [*CELL_COLUMNS, "miner", "nodes", "cells", "cells per node", "depths"]
    return table_section("Work in all", "The counters, summed over all depths.", columns, rows)
