"""The page of a report: its chapters and sections, in order. An empty section is left out."""

from dataclasses import replace

from fimibench.analysis.sweeps import find_sweeps
from fimibench.report.figures.style import Theme
from fimibench.report.findings import find
from fimibench.report.loading.data import ReportData
from fimibench.report.page import Chapter, Choice, Page, Section
from fimibench.report.sections import (
    charts,
    comparisons,
    measurements,
    paper_tables,
    provenance,
    publications,
    significance,
)
from fimibench.wording import MEASURES, listing


def report_page(report: ReportData) -> Page:
    theme = Theme(report.labels, *report.rule, report.machine_labels, report.settings)
    other = report.under_other_rule
    sweeps = find_sweeps(report.results)
    of_datasets = charts.datasets(report, sweeps, theme)
    chapters = [
        Chapter("Errors", [measurements.errors(report)]),
        Chapter("Ranking", [comparisons.ranking(report), comparisons.lead_tables(report)]),
        Chapter("Plots", [*of_datasets, *charts.families(sweeps, theme)], charts.SWEEP_KEY),
        Chapter(
            "Profiles and significance",
            [charts.profiles(report, theme), significance.tests(report, theme)],
            [*charts.PROFILE_KEY, *significance.KEY],
        ),
        Chapter("Speed-ups", [paper_tables.times(report), comparisons.speedup_tables(report)]),
        Chapter("Workload", [charts.work(report, theme), measurements.work(report)]),
        Chapter(
            "Published results",
            [publications.competition(report), publications.paper_tables(report)],
        ),
        Chapter(
            "Measurements",
            [
                measurements.times(report),
                measurements.details(report),
                measurements.warnings(report),
            ],
        ),
        Chapter(
            "Method",
            [
                provenance.verification(report),
                provenance.contestants(report),
                provenance.data(report),
                provenance.absent(report),
                provenance.machines(report),
                provenance.measures(report),
            ],
        ),
    ]
    if hidden := [name for names in report.hidden.values() for name in names]:
        note = f"Hidden in this report: {listing(hidden)}."
        chapters = [replace(c, sections=[_noting(s, note) for s in c.sections]) for c in chapters]

    plotted = [str(chart.tags["measure"]) for section in of_datasets for chart in section.charts]
    measures = dict.fromkeys([report.measure_name, MEASURES[report.rule.memory][0], *plotted])
    choices = [
        Choice("miner", "Miners", report.shown, lines={m: theme.line(m) for m in report.shown}),
        Choice("dataset", "Datasets", report.selection.datasets),
        Choice("task", "Tasks", report.selection.tasks),
        Choice("measure", "Measures", list(measures), unchecked=[other.measure_name]),
    ]
    findings = find(report)
    return Page(" + ".join(report.runs), findings.sentences, chapters, choices, findings.table)


def _noting(section: Section, note: str) -> Section:
    """Add a note to each table, so that the note stays with it when the table is taken away."""
    tables = [replace(table, note=f"{table.note} {note}".lstrip()) for table in section.tables]
    return replace(section, tables=tables)
