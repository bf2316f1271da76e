"""What a report holds, in order. A section with nothing to show is left out."""

from collections import Counter

from fimibench import wording
from fimibench.analysis.sweeps import find_sweeps
from fimibench.report.figures.style import Look
from fimibench.report.page import Section
from fimibench.report.sections import charts, comparisons, measurements, provenance, sources
from fimibench.report.subject import Subject


def chapters(subject: Subject) -> dict[str, list[Section]]:
    settings = subject.settings
    look = Look(subject.labels, settings.measure, settings.memory, subject.machines)
    sweeps = find_sweeps(subject.results)
    return {
        "Faults": [measurements.faults(subject)],
        "Families": charts.families(sweeps, look),
        "Datasets": charts.datasets(sweeps, look, "per_result" in settings.extras),
        "Comparison": [
            comparisons.leads(subject),
            comparisons.ranking(subject),
            charts.profiles(subject.results, look),
            comparisons.speedups(subject),
        ],
        "Workload": [charts.work(subject, look), measurements.work(subject)],
        "The sources": [sources.competition(subject), sources.paper(subject)],
        "Measurements": [
            measurements.times(subject),
            measurements.details(subject),
            measurements.warnings(subject),
        ],
        "Method": [
            provenance.contestants(subject),
            provenance.verification(subject),
            provenance.data(subject),
            provenance.absent(subject),
            provenance.machines(subject),
            provenance.measures(subject),
        ],
    }


def headline(subject: Subject) -> list[tuple[str, bool]]:
    """Return the sentences that open the page, each with whether it is an alert."""
    results = subject.results
    statuses = Counter(result.status for result in results)
    outcome = [f"finished: {statuses['ok']:,}"]
    outcome += [f"{word}: {statuses[s]:,}" for s, word in wording.FAILURES.items() if statuses[s]]
    machines = "; ".join(subject.kinds_of_machine)
    cells = wording.plural(len({result.cell for result in results}), "cell")
    summary = (
        f"{wording.plural(len(subject.shown), 'contestant')} in {cells} ({'; '.join(outcome)}). "
        f"A cell is one dataset, task and support. Measured on {machines}."
    )
    greedy = [result.miner for result in results if result.used_extra_cores]
    noisy = sum(result.is_noisy for result in results)
    alerts = {
        "Gave a wrong answer, and not ranked in that task": [
            result.miner for result in results if result.status == "wrong"
        ],
        "Absent": [missing.name for missing in subject.missing],
        "Timed on the search alone, without reading or writing": [
            result.miner for result in results if result.timed == "search"
        ],
        "Used more cores than given (see Warnings)": greedy,
        "Noisy (see Warnings)": [wording.plural(noisy, "result")] if noisy else [],
    }
    return [(summary, False)] + [
        (f"{what}: {', '.join(dict.fromkeys(who))}.", True) for what, who in alerts.items() if who
    ]
