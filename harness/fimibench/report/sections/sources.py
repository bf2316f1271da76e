"""Today's results beside those of the FIMI'04 competition and of the 2003 LCM paper."""

from fimibench import wording
from fimibench.analysis import paper as analysis
from fimibench.analysis.paper import LARGE_SUPPORT, MANY_TIMES, TASKS, TIE, Category, Profile
from fimibench.analysis.results import Result
from fimibench.datasets import Entry
from fimibench.report.page import Section, Table, Value
from fimibench.report.sections.measurements import table_section
from fimibench.report.subject import Subject

# The programs in the plots of Uno's lecture: their method, and the miners that stand in for them.
COMPETITORS = {
    "LCM": ("LCM ver. 2 (Uno, Kiyomi and Arimura)", ["lcm", "lcm5"]),
    "fp-zhu": ("FPgrowth*, FPclose and FPmax* (Grahne and Zhu)", ["fpgrowth"]),
    "DCI-Closed": ("closed itemsets on bitsets (Lucchese, Orlando and Perego)", ["eclat"]),
    "eclat-borgelt": ("Eclat (Borgelt)", ["eclat", "pyfim-eclat"]),
    "apriori-borgelt": ("Apriori (Borgelt)", ["apriori", "pyfim-apriori"]),
    "afopt": ("AFOPT (Liu and others)", []),
}
CLOSED = {"few": "frequent ≫ closed", "most": "frequent ≈ closed", None: "unknown"}
NOT_RUN = "not run"


def competition(subject: Subject) -> Section:
    rows: list[list[Value]] = []
    for name, (method, miners) in COMPETITORS.items():
        here = [
            f"{who.label} ({'fimine' if who.kind == 'builtin' else 'peer'})"
            for who in subject.contestants
            if who.miner in miners
        ]
        absence = "not in this run" if miners else "absent: no miner here implements AFOPT"
        rows.append([name, method, ", ".join(here) or absence])
    note = (
        "None of the programs of 2004 was run. A miner of fimine is this project's implementation "
        "of the method; a peer is a later program by the same author. The competition's supports "
        "and time limit were not to be had: the ranges are those of the 2003 paper's Table 1."
    )
    wanted = "fimi04" in subject.settings.extras
    columns = ["in the lecture", "method", "here"]
    return table_section("The contestants of FIMI'04", note, columns, rows if wanted else [])


def paper(subject: Subject) -> Section:
    title = "The tables of the 2003 paper"
    on = {
        entry.name: analysis.results_on(entry, subject.results)
        for entry in analysis.paper_datasets()
    }
    ours, others = analysis.sides(subject.contestants)
    if not {"fimi04", "lcm03"} & set(subject.settings.extras):
        return Section(title)
    text = (
        "Uno, Asai, Arimura and Uchida, Practical Techniques for Speeding Up Enumeration "
        "Algorithms for Frequent Itemset Mining Problems. The two Quest sets are generated anew, "
        "so they are like the paper's files but not equal to them."
    )
    winners = [_winners(subject, number, ours, others) for number in (3, 4)]
    return Section(title, text, tables=[_table1(subject, on), _table2(on), *winners])


def _table1(subject: Subject, on: dict[str, list[Result]]) -> Table:
    shapes = {d.catalog: d for run in subject.manifests for d in run.datasets if not d.params}
    rows: list[list[Value]] = []
    for entry in analysis.paper_datasets():
        printed = analysis.printed_profile(entry)
        rows.append([entry.name, "paper", *_profile_values(printed), printed.slip])
        if today := analysis.profile(shapes.get(entry.name), on[entry.name]):
            differing = ", ".join(printed.differences(today))
            note = f"Differs in {differing}." if differing else None
            rows.append([entry.label, "today", *_profile_values(today), note])
        else:
            rows.append([entry.label, NOT_RUN, *[None] * 8])
    columns = ["dataset", "source", "items", "rows", "mean length", *TASKS, "supports", "note"]
    note = (
        "The counts of itemsets are those at the two ends of the supports; n/a where no miner "
        "finished. They are compared where the supports are the same."
    )
    return Table("paper table 1", "Table 1: the datasets", note, columns, rows)


def _profile_values(profile: Profile) -> list[Value]:
    counts = [
        "–".join(
            "n/a" if n is None else wording.compact(n, 3) for n in profile.counts.get(task, [])
        )
        for task in TASKS
    ]
    supports = "–".join(wording.support_percent(count, profile.rows) for count in profile.supports)
    return [profile.items, profile.rows, profile.mean_length, *counts, supports]


def _table2(on: dict[str, list[Result]]) -> Table:
    rows = [_category_row(e, analysis.categorize(on[e.name])) for e in analysis.paper_datasets()]
    note = (
        "The paper gives no thresholds. Here the support is large if the lowest that a miner "
        f"finished is above {LARGE_SUPPORT:.0%}, and ≫ is a ratio of {MANY_TIMES} or more at the "
        "lowest support at which both were counted. Both depend on how far down the run went."
    )
    columns = ["dataset", "paper", "today", "differs", "lowest support (%)", "frequent over closed"]
    return Table("paper table 2", "Table 2: the four categories", note, columns, rows)


def _category_row(entry: Entry, today: Category | None) -> list[Value]:
    printed = entry.category or {}
    then = _category(printed["closed"], printed["support"])
    if today is None:
        return [entry.label, then, NOT_RUN, None, None, None]
    same = today.support == printed["support"] and today.closed in (None, printed["closed"])
    measured = 100 * today.lowest_support, today.frequent_over_closed
    return [entry.label, then, _category(today.closed, today.support), _differs(same), *measured]


def _winners(subject: Subject, number: int, ours: str | None, others: list[str]) -> Table:
    printed = analysis.published()[f"table{number}"]
    verdicts = analysis.verdicts(subject.results, printed["tasks"], ours, others)
    rows: list[list[Value]] = []
    for row in printed["winners"]:
        for band in ("low", "high"):
            rows.append([_category(row["closed"], row["support"]), band, row[band]])
            if today := verdicts.get((row["closed"], row["support"], band)):
                rows[-1] += [today.winner, _differs(today.winner == row[band]), today.ratio]
                rows[-1] += [today.cells, ", ".join(today.datasets)]
            else:
                rows[-1] += [NOT_RUN, *[None] * 4]
    note = (
        f"Ours is {ours or 'lcm03, which is not in this run'}; the others are the miners that are "
        f"no LCM: {', '.join(others) or 'none'}. The ratio is the geometric mean, over the cells "
        "shown, of the best other's time over ours, with a failure charged twice the time limit. "
        f"Within a factor of {TIE}, both win. The categories are the published ones."
    )
    title = f"Table {number}: the winners for {' and '.join(printed['tasks'])} itemsets"
    columns = ["category", "supports", "paper", "today", "differs", "ratio", "cells", "datasets"]
    return Table(f"paper table {number}", title, note, columns, rows)


def _category(closed: str | None, support: str) -> str:
    return f"{CLOSED[closed]}, {support} support"


def _differs(same: bool) -> str:
    return "no" if same else "yes"
