"""The chapters and sections of a report, in order. An empty section is left out."""

from fimibench.analysis.sweeps import find_sweeps
from fimibench.report.data import ReportData
from fimibench.report.figures.style import Theme
from fimibench.report.page import Section
from fimibench.report.sections import (
    charts,
    comparisons,
    measurements,
    provenance,
    publications,
    significance,
)


def chapters(report: ReportData) -> dict[str, list[Section]]:
    settings = report.settings
    theme = Theme(report.labels, report.rule.measure, report.rule.memory, report.machine_labels)
    sweeps = find_sweeps(report.results)
    return {
        "Errors": [measurements.errors(report)],
        "Dataset families": charts.families(sweeps, theme),
        "Datasets": charts.datasets(sweeps, theme, "per_result" in settings.extras),
        "Comparison": [
            comparisons.lead_tables(report),
            comparisons.ranking(report),
            charts.profiles(report.results, theme),
            comparisons.speedup_tables(report),
            significance.tests(report, theme),
        ],
        "Workload": [charts.work(report, theme), measurements.work(report)],
        "Published results": [publications.competition(report), publications.paper_tables(report)],
        "Measurements": [
            measurements.times(report),
            measurements.details(report),
            measurements.warnings(report),
        ],
        "Method": [
            provenance.contestants(report),
            provenance.verification(report),
            provenance.data(report),
            provenance.absent(report),
            provenance.machines(report),
            provenance.measures(report),
        ],
    }
