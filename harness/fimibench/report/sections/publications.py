"""The tables that compare a run with the FIMI'04 competition and with the 2003 LCM paper."""

from fimibench import wording
from fimibench.analysis import paper
from fimibench.analysis.paper import (
    FEW_CLOSED_RATIO,
    LARGE_SUPPORT,
    TIE_RATIO,
    Category,
    DatasetProfile,
)
from fimibench.analysis.results import CellResult
from fimibench.datasets import CatalogEntry
from fimibench.report.loading.data import ReportData
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.measurements import table_section
from fimibench.store import ContestantInfo
from fimine.search.kind import TASKS

# The programs in the FIMI'04 plots of Takeaki Uno's lecture "Implementation and Data-Driven
# Speeding Up". Each has its method, and the miners that implement that method here.
COMPETITORS = {
    "LCM": ("LCM ver. 2 (Uno, Kiyomi and Arimura)", ["lcm", "lcm5"]),
    "fp-zhu": ("FPgrowth*, FPclose and FPmax* (Grahne and Zhu)", ["fpgrowth"]),
    "DCI-Closed": ("closed itemsets on bitsets (Lucchese, Orlando and Perego)", ["eclat"]),
    "eclat-borgelt": ("Eclat (Borgelt)", ["eclat", "pyfim-eclat"]),
    "apriori-borgelt": ("Apriori (Borgelt)", ["apriori", "pyfim-apriori"]),
    "afopt": ("AFOPT (Liu and others)", ["afopt"]),
}
CLOSED = {"few": "frequent ≫ closed", "most": "frequent ≈ closed", None: "unknown"}


def competition(report: ReportData) -> Section:
    rows: list[list[Value]] = []
    for name, (method, miners) in COMPETITORS.items():
        here = [_describe(info, report) for info in report.all_contestants if info.miner in miners]
        rows.append([name, method, ", ".join(here) or "not in this run"])
    note = (
        "None of the programs of 2004 was run. A miner marked fimine is this project's "
        "implementation of the method, and a peer is a later program by the same author. The "
        "competition's supports and time limit were not available, so the ranges of support are "
        "those of Table 1 in the 2003 paper."
    )
    wanted = "fimi04" in report.settings.extras
    columns = ["program in Uno's lecture", "method", "miners in this run"]
    return table_section("The contestants of FIMI'04", note, columns, rows if wanted else [])


def _describe(info: ContestantInfo, report: ReportData) -> str:
    whose = "fimine" if info.kind == "builtin" else "peer"
    return f"{info.label} ({whose}{'' if info.label in report.shown else ', hidden'})"


def paper_tables(report: ReportData) -> Section:
    title = "The tables of the 2003 paper"
    by_dataset = {
        entry.name: paper.results_on(entry, report.results) for entry in paper.paper_datasets()
    }
    ours, others = paper.split_contestants(report.contestants, report.config_labels)
    if not {"fimi04", "lcm03"} & set(report.settings.extras):
        return Section(title)
    text = (
        "The paper is Practical Techniques for Speeding Up Enumeration Algorithms for Frequent "
        "Itemset Mining Problems, by Uno, Asai, Arimura and Uchida. The two Quest datasets are "
        "generated anew, so they resemble the paper's files but are not identical."
    )
    winners = [_winners(report, number, ours, others) for number in (3, 4)]
    return Section(
        title, text, tables=[_table1(report, by_dataset), _table2(report, by_dataset), *winners]
    )


def _table1(report: ReportData, by_dataset: dict[str, list[CellResult]]) -> Table:
    shapes = {d.catalog: d for run in report.manifests for d in run.datasets if not d.params}
    rows: list[list[Value]] = []
    for entry in paper.paper_datasets():
        published = paper.published_profile(entry)
        rows.append([entry.name, "paper", *_profile_values(published), published.erratum])
        if found := paper.profile(shapes.get(entry.name), by_dataset[entry.name]):
            differing = ", ".join(published.differences(found))
            note = f"Differs in {differing}." if differing else None
            rows.append([entry.label, "this run", *_profile_values(found), note])
        else:
            rows.append([entry.label, _absence(report, entry), *[None] * 8])
    columns = ["dataset", "source", "items", "rows", "mean length", *TASKS, "supports", "note"]
    note = (
        "The numbers of itemsets are those at the highest and at the lowest support, with n/a "
        "where no miner finished. They are compared with the paper only where the supports are "
        "the same."
    )
    return Table("paper table 1", "Table 1: the datasets", note, columns, rows)


def _profile_values(profile: DatasetProfile) -> list[Value]:
    counts = [
        "–".join(
            "n/a" if n is None else wording.compact(n, 3) for n in profile.counts.get(task, [])
        )
        for task in TASKS
    ]
    supports = "–".join(wording.support_percent(count, profile.rows) for count in profile.supports)
    return [profile.items, profile.rows, profile.mean_length, *counts, supports]


def _table2(report: ReportData, by_dataset: dict[str, list[CellResult]]) -> Table:
    rows = [
        _category_row(report, e, paper.categorize(by_dataset[e.name]))
        for e in paper.paper_datasets()
    ]
    note = (
        "The paper gives no thresholds. Here the support is large if the lowest one that a miner "
        f"finished is above {LARGE_SUPPORT:.0%}. The sign ≫ means a ratio of {FEW_CLOSED_RATIO} "
        "or more at the lowest support at which both frequent and closed itemsets were counted. "
        "Both criteria depend on how low the run's supports went."
    )
    columns = ["dataset", "paper", "this run", "differs", "lowest support (%)", "frequent / closed"]
    return Table("paper table 2", "Table 2: the four categories", note, columns, rows)


def _category_row(report: ReportData, entry: CatalogEntry, found: Category | None) -> list[Value]:
    published = entry.category or {}
    in_paper = _category(published["closed"], published["support"])
    if found is None:
        return [entry.label, in_paper, _absence(report, entry), None, None, None]
    same = found.support == published["support"] and found.closed in (None, published["closed"])
    measured = 100 * found.lowest_support, found.frequent_over_closed
    return [
        entry.label,
        in_paper,
        _category(found.closed, found.support),
        _differs(same),
        *measured,
    ]


def _winners(report: ReportData, number: int, ours: str | None, others: list[str]) -> Table:
    published = paper.published()[f"table{number}"]
    verdicts = paper.verdicts(report.results, published["tasks"], ours, others)
    rows: list[list[Value]] = []
    for row in published["winners"]:
        for band in ("low", "high"):
            rows.append([_category(row["closed"], row["support"]), band, row[band]])
            if found := verdicts.get((row["closed"], row["support"], band)):
                rows[-1] += [found.winner, _differs(found.winner == row[band]), found.ratio]
                rows[-1] += [found.cells, ", ".join(found.datasets)]
            else:
                rows[-1] += [
                    "not run or hidden" if any(report.hidden.values()) else "not run",
                    *[None] * 4,
                ]
    note = (
        "As in the paper, the winner is ours, others or both. Ours is "
        f"{ours or 'lcm03, which is not in this report'}. The others are the miners that are not a "
        f"version of LCM: {', '.join(others) or 'none'}. The ratio is the fastest other miner's "
        f"{report.measure_name} divided by ours, as a geometric mean over the cells, where a "
        f"failure counts as twice the time limit. Both win if the ratio is within a factor of "
        f"{TIE_RATIO}. The categories are the published ones."
    )
    title = f"Table {number}: the winners for {' and '.join(published['tasks'])} itemsets"
    columns = ["category", "supports", "paper", "this run", "differs", "ratio", "cells", "datasets"]
    return Table(f"paper table {number}", title, note, columns, rows)


def _absence(report: ReportData, entry: CatalogEntry) -> str:
    """Say why the report has no results for a dataset of the paper."""
    listed = (data for manifest in report.manifests for data in manifest.datasets)
    hidden = (data.catalog for data in listed if data.name in report.hidden["datasets"])
    return "hidden" if entry.name in hidden else "not run"


def _category(closed: str | None, support: str) -> str:
    return f"{CLOSED[closed]}, {support} support"


def _differs(same: bool) -> str:
    return "no" if same else "yes"
