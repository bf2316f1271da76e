"""The tables that say what was measured, on which machine, and how it was verified."""

from collections import Counter
from statistics import median

from fimibench import wording
from fimibench.analysis.results import grouped
from fimibench.analysis.runs import contestant_type
from fimibench.datasets import catalog
from fimibench.report.loading.data import ReportData
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.measurements import dataset_value, table_section
from fimibench.store import ContestantInfo, DatasetInfo
from fimibench.store.cell import pairs
from fimine.kinds import KINDS


def absent(report: ReportData) -> Section:
    rows: list[list[Value]] = [[m.name, m.what, m.reason] for m in report.missing]
    note = "The config names these datasets and contestants, but the run had to leave them out."
    return table_section("Left out", note, ["name", "type", "reason"], rows, name="absent")


def contestants(report: ReportData) -> Section:
    by_miner = grouped(report.results, lambda result: result.miner)
    rows: list[list[Value]] = []
    for info in report.contestants:
        results = by_miner.get(info.label, [])
        startups = [result.startup_s for result in results if result.startup_s is not None]
        timed = "the search only" if any(r.timed == "search" for r in results) else "the job"
        startup = "included" if info.kind == "command" else median(startups) if startups else None
        identity = [
            info.label,
            contestant_type(info),
            info.implementation,
            _settings(info),
            info.version,
        ]
        rows.append([*identity, timed, startup, info.sha256[:12]])
    note = (
        "A built-in miner, marked (fimine) in legends, is this project's implementation of a "
        "published method, not its authors' program. The start-up time is the process time minus "
        "the job time."
    )
    columns = ["miner", "type", "implementation", "options", "version", "timed", "start-up (s)"]
    return table_section("Contestants", note, [*columns, "code hash"], rows)


def _settings(info: ContestantInfo) -> str:
    """Describe a contestant's options, and how it was run."""
    parts = [", ".join(f"{key}={value}" for key, value in info.options.items())]
    if info.env:
        parts.append(f"environment {', '.join(info.env)} (hash {(info.env_sha256 or '')[:12]})")
    if info.cores:
        parts.append(f"pinned to cores {', '.join(map(str, info.cores))}")
    if info.omits:
        parts.append(f"omits {info.omits}")
    return "; ".join(filter(None, parts))


def verification(report: ReportData) -> Section:
    rows: list[list[Value]] = []
    for miner, results in grouped(report.results, lambda result: result.miner).items():
        ways = Counter(result.verified for result in results if result.status == "ok")
        wrong = sum(result.status == "wrong" for result in results)
        rows.append([miner, ways["digest"], ways["count"], ways["none"], wrong])
    note = (
        "The table counts cells by how the answer was verified, which happens outside the timed "
        "part. Verifying by digest compares every result and its support with those of another "
        "implementation. Verifying by count compares only the number of results. An answer that "
        "nothing independent confirmed is not verified."
    )
    columns = ["miner", "by digest", "by count", "not verified", "wrong"]
    return table_section("Verification", note, columns, rows)


def data(report: ReportData) -> Section:
    """Return a table of the datasets for each type of data, with that type's figures."""
    listed = [dataset for manifest in report.manifests for dataset in manifest.datasets]
    unique = {
        (d.name, pairs(d.params), d.kind): d
        for d in listed
        if d.name not in report.hidden["datasets"]
    }
    tables = []
    for data_type, datasets in grouped(unique.values(), lambda d: KINDS[d.kind].data).items():
        title, shape = data_type.title, data_type.figures
        rows: list[list[Value]] = [
            [
                dataset_value(d.name, d.params),
                *(getattr(d, key) for key in shape),
                *(d.family, _source(d), d.sha256[:12]),
            ]
            for d in datasets
        ]
        columns = ["dataset", *(key.replace("_", " ") for key in shape), "family", "source", "hash"]
        tables.append(Table(title, title, "", columns, rows))
    return Section("Data", tables=tables)


def _source(dataset: DatasetInfo) -> str:
    if entry := catalog().get(dataset.catalog or ""):
        return f"{entry.credit}. {entry.terms or ''}".strip()
    return "Generated from a seed." if dataset.generated else "A file named in the config."


def machines(report: ReportData) -> Section:
    facts = {
        name: {
            "machine": str(m.machine),
            "shown as": report.machine_labels.get(str(m.machine), ""),
            "caches": ", ".join(f"{level} {size // 1024:,} kB" for level, size in m.caches.items()),
            "CPU quota": f"{m.cpu_quota:g} cores" if m.cpu_quota else "",
            "started": m.started,
            "commit": m.commit or "",
            "process start method": m.method,
            "limits": f"{m.limits.time_s:g} s, {m.limits.memory_mb:,.0f} MB",
            **m.versions,
        }
        for name, m in zip(report.runs, report.manifests, strict=True)
    }
    keys = dict.fromkeys(key for run in facts.values() for key, value in run.items() if value)
    rows: list[list[Value]] = [[key, *(run.get(key) for run in facts.values())] for key in keys]
    listed = {str(m.machine) for m in report.manifests}
    others = [f" {name}: {m}." for m, name in report.machine_labels.items() if m not in listed]
    note = "Times from different machines are never compared or drawn as one line."
    note += "".join(others)
    return table_section(
        "Machine and versions", note if report.machine_labels else "", ["run", *facts], rows
    )


def measures(report: ReportData) -> Section:
    shown = report.rule.measure, report.rule.memory
    rows: list[list[Value]] = [
        [name, field, "yes" if field in shown else "", meaning]
        for field, (name, meaning) in wording.MEASURES.items()
    ]
    return table_section("Measures", "", ["name", "field", "shown", "what it includes"], rows)
