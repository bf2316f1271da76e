"""The tables that say who and what was measured, where, and how it was checked."""

from collections import Counter
from statistics import median

from fimibench import wording
from fimibench.analysis.results import grouped
from fimibench.analysis.runs import kind_of
from fimibench.datasets import catalog
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.measurements import table_section
from fimibench.report.subject import Subject
from fimibench.store import DatasetInfo
from fimibench.store.cell import pairs

SHAPES = {
    "itemsets": ("Transactions", ["rows", "items", "mean_length", "max_length"]),
    "cliques": ("Graphs", ["vertices", "edges", "max_degree"]),
}


def absent(subject: Subject) -> Section:
    rows: list[list[Value]] = [[m.name, m.what, m.reason] for m in subject.missing]
    note = "The config names these, but the run had to leave them out."
    return table_section("Absent", note, ["name", "what", "why"], rows)


def contestants(subject: Subject) -> Section:
    by_miner = grouped(subject.results, lambda result: result.miner)
    rows: list[list[Value]] = []
    for who in subject.contestants:
        results = by_miner.get(who.label, [])
        startups = [result.startup_s for result in results if result.startup_s is not None]
        options = ", ".join(f"{key}={value}" for key, value in who.options.items())
        timed = "the search alone" if any(r.timed == "search" for r in results) else "the job"
        startup = "included" if who.kind == "command" else median(startups) if startups else None
        identity = [who.label, kind_of(who), who.implementation, options, who.version]
        rows.append([*identity, timed, startup, who.sha256[:12]])
    note = (
        "A built-in miner, marked (fimine) in legends, is this project's implementation of a "
        "published method, not its authors' program. Start-up is process time less job time."
    )
    columns = ["label", "kind", "implementation", "options", "version", "timed", "start-up (s)"]
    return table_section("Contestants", note, [*columns, "code hash"], rows)


def verification(subject: Subject) -> Section:
    rows: list[list[Value]] = []
    for miner, results in grouped(subject.results, lambda result: result.miner).items():
        ways = Counter(result.verified for result in results if result.status == "ok")
        wrong = sum(result.status == "wrong" for result in results)
        rows.append([miner, ways["digest"], ways["count"], ways["none"], wrong])
    note = (
        "Cells by how the answer was checked, outside the timed part. By digest, every result "
        "with its support was compared with the reference; by count, only their number."
    )
    columns = ["miner", "by digest", "by count", "not verified", "wrong"]
    return table_section("Verification", note, columns, rows)


def data(subject: Subject) -> Section:
    unique = {(d.name, pairs(d.params)): d for run in subject.manifests for d in run.datasets}
    tables = []
    for kind, datasets in grouped(unique.values(), lambda dataset: dataset.kind).items():
        title, shape = SHAPES[kind]
        rows: list[list[Value]] = [
            [
                ", ".join([d.name, *(f"{key}={value}" for key, value in d.params.items())]),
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
    return "Generated from a seed." if dataset.generated else "A file of the config's."


def machines(subject: Subject) -> Section:
    facts = {
        name: {
            "machine": str(m.machine),
            "shown as": subject.machines.get(str(m.machine), ""),
            "caches": ", ".join(f"{level} {size // 1024:,} kB" for level, size in m.caches.items()),
            "started": m.started,
            "commit": m.commit or "",
            "processes": m.method,
            "limits": f"{m.limits.time_s:g} s, {m.limits.memory_mb:,.0f} MB",
            **m.versions,
        }
        for name, m in zip(subject.runs, subject.manifests, strict=True)
    }
    keys = dict.fromkeys(key for run in facts.values() for key, value in run.items() if value)
    rows: list[list[Value]] = [[key, *(run.get(key) for run in facts.values())] for key in keys]
    listed = {str(m.machine) for m in subject.manifests}
    others = [f" {name}: {m}." for m, name in subject.machines.items() if m not in listed]
    note = "Times from different machines are never compared, nor drawn as one line."
    note += "".join(others)
    return table_section(
        "Machine and versions", note if subject.machines else "", ["run", *facts], rows
    )


def measures(subject: Subject) -> Section:
    shown = subject.settings.measure, subject.settings.memory
    rows: list[list[Value]] = [
        [name, field, "yes" if field in shown else "", meaning]
        for field, (name, meaning) in wording.MEASURES.items()
    ]
    return table_section("Measures", "", ["measure", "field", "shown", "what it includes"], rows)
