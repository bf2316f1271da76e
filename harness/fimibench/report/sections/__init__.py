"""The chapters and sections of a report, in order. An empty section is left out."""

from collections import Counter

from fimibench import wording
from fimibench.analysis.sweeps import find_sweeps
from fimibench.report.data import ReportData
from fimibench.report.figures.style import Theme
from fimibench.report.page import Section
from fimibench.report.sections import charts, comparisons, measurements, provenance, publications


def chapters(report: ReportData) -> dict[str, list[Section]]:
    settings = report.settings
    theme = Theme(report.labels, settings.measure, settings.memory, report.machine_labels)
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


def headline(report: ReportData) -> list[tuple[str, bool]]:
    """Return the sentences that open the page, each with whether it is an alert."""
    results = report.results
    statuses = Counter(result.status for result in results)
    outcome = [f"finished: {statuses['ok']:,}"]
    outcome += [f"{word}: {statuses[s]:,}" for s, word in wording.FAILURES.items() if statuses[s]]
    machines = "; ".join(report.machine_types)
    cells = wording.plural(len({result.cell for result in results}), "cell")
    summary = (
        f"{wording.plural(len(report.shown), 'contestant')} in {cells} ({'; '.join(outcome)}). "
        "A cell is one benchmark case: a dataset, a task and its settings, such as the support. "
        f"The measurements were made on {machines}."
    )
    used_extra_cores = [result.miner for result in results if result.used_extra_cores]
    noisy = sum(result.is_noisy for result in results)
    alerts = {
        "These miners gave a wrong answer and are not ranked in that task": [
            result.miner for result in results if result.status == "wrong"
        ],
        "The run had to leave out": [missing.name for missing in report.missing],
        "These times cover only the search, without reading or writing": [
            result.miner for result in results if result.timed == "search"
        ],
        "These miners used more cores than they were given (see Warnings)": used_extra_cores,
        "The times are noisy (see Warnings)": [wording.plural(noisy, "result")] if noisy else [],
    }
    return [(summary, False)] + [
        (f"{what}: {', '.join(dict.fromkeys(info))}.", True)
        for what, info in alerts.items()
        if info
    ]
