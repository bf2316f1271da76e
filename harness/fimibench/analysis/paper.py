"""Recompute the findings of the 2003 LCM paper, which `datasets/lcm03.yaml` holds as published."""

from dataclasses import dataclass
from functools import cache
from math import isclose
from statistics import geometric_mean
from typing import Any

import yaml

from fimibench.analysis.ranking import qualified, support_bands
from fimibench.analysis.results import Result, by_cell, counts, grouped
from fimibench.datasets import Entry, catalog
from fimibench.shipped import shipped
from fimibench.store import ContestantInfo, DatasetInfo
from fimine.data.support import Support

TASKS = ("all", "closed", "maximal")
ROUNDING = 0.05  # of a printed count

# The paper draws these lines in words only.
MANY_TIMES = 2  # frequent over closed itemsets, from which few are closed
LARGE_SUPPORT = 0.01  # the lowest support reached, above which it is large
TIE = 1.25  # the ratio of times within which both win


@dataclass(frozen=True)
class Profile:
    """A row of Table 1. `counts` has, by task, the itemsets at the highest and lowest support."""

    items: int
    rows: int
    mean_length: float
    supports: list[int]
    counts: dict[str, list[int | None]]
    slip: str | None = None

    def differences(self, other: "Profile") -> list[str]:
        same = {
            "items": self.items == other.items,
            "rows": self.rows == other.rows,
            "mean length": isclose(self.mean_length, other.mean_length, abs_tol=0.05),
        }
        for task, ends in self.counts.items():
            found = dict(zip(other.supports, other.counts[task], strict=True))
            same[f"{task} itemsets"] = all(
                isclose(count, found.get(support) or count, rel_tol=ROUNDING)
                for support, count in zip(self.supports, ends, strict=True)
                if count
            )
        return [name for name, equal in same.items() if not equal]


@dataclass(frozen=True)
class Category:
    """Where a dataset falls in Table 2 today."""

    lowest_support: float  # that a miner finished, as a fraction
    frequent_over_closed: float | None  # at the lowest support at which both were counted

    @property
    def support(self) -> str:
        return "large" if self.lowest_support > LARGE_SUPPORT else "small"

    @property
    def closed(self) -> str | None:
        if self.frequent_over_closed is None:
            return None
        return "few" if self.frequent_over_closed >= MANY_TIMES else "most"


@dataclass(frozen=True)
class Verdict:
    """One row of Table 3 or 4 today."""

    ratio: float  # geometric mean of the best other's time over lcm03's
    cells: int
    datasets: list[str]

    @property
    def winner(self) -> str:
        return "ours" if self.ratio > TIE else "others" if self.ratio < 1 / TIE else "both"


@cache
def published() -> dict[str, Any]:
    return dict(yaml.safe_load((shipped("datasets") / "lcm03.yaml").read_bytes()))


def paper_datasets() -> list[Entry]:
    return [catalog()[name] for name in published()["table1"]]


def results_on(entry: Entry, results: list[Result]) -> list[Result]:
    """Return the one-thread results on the whole of a catalog dataset."""
    return [
        r
        for r in results
        if r.cell.catalog == entry.name and not r.cell.params
        if r.cell.threads == 1
    ]


def counts_by_support(results: list[Result], task: str) -> dict[int, int]:
    return {c.support: n for c, n in counts(results).items() if c.support and c.task == task}


def printed_profile(entry: Entry) -> Profile:
    row = published()["table1"][entry.name]
    supports = [Support.parse(support).count(row["rows"]) for support in row["supports"]]
    return Profile(**{"counts": {}, **row, "supports": supports})


def profile(data: DatasetInfo | None, results: list[Result]) -> Profile | None:
    """Describe one dataset by its shape and its results, if it was run."""
    supports = [result.cell.support for result in results if result.cell.support]
    if not (data and data.items and data.rows and data.mean_length and supports):
        return None
    ends = [max(supports), min(supports)]
    found = {task: list(map(counts_by_support(results, task).get, ends)) for task in TASKS}
    return Profile(data.items, data.rows, data.mean_length, ends, found)


def categorize(results: list[Result]) -> Category | None:
    """Place one dataset by its results."""
    reached = [c.support / c.n_rows for c in counts(results) if c.support and c.n_rows]
    frequent, closed = counts_by_support(results, "all"), counts_by_support(results, "closed")
    both = [support for support in frequent if closed.get(support)]
    ratio = frequent[min(both)] / closed[min(both)] if both else None
    return Category(min(reached), ratio) if reached else None


def sides(contestants: list[ContestantInfo]) -> tuple[str | None, list[str]]:
    """Return "ours", which is lcm03 as the paper has it, and "others": all that are no LCM."""
    ours = (who.label for who in contestants if who.miner == "lcm03" and not who.options)
    others = [who.label for who in contestants if "lcm" not in (who.miner or who.label).lower()]
    return next(ours, None), others


def verdicts(
    results: list[Result], tasks: list[str], ours: str | None, others: list[str]
) -> dict[tuple[str, str, str], Verdict]:
    """Judge each published category (closed, support) at `high` and at `low` supports."""
    ratios = []
    results = qualified(results)
    for entry in paper_datasets():
        on_entry = [result for result in results_on(entry, results) if result.cell.task in tasks]
        bands = support_bands(on_entry)
        for cell, entrants in by_cell(on_entry).items():
            rivals = [entrants[miner] for miner in others if miner in entrants]
            if not (entry.category and rivals and ours in entrants):
                continue
            best = min(rivals, key=lambda result: result.seconds)
            if best.time or entrants[ours].time:
                row = entry.category["closed"], entry.category["support"], bands[cell]
                ratios.append((row, entry.label, _charged(best) / _charged(entrants[ours])))
    return {
        row: Verdict(
            ratio=geometric_mean(ratio for *_, ratio in group),
            cells=len(group),
            datasets=list(dict.fromkeys(dataset for _, dataset, _ in group)),
        )
        for row, group in grouped(ratios, lambda ratio: ratio[0]).items()
    }


def _charged(result: Result) -> float:
    """A failure is charged twice the time limit, so that it loses to any time within it."""
    return result.time.median if result.time else 2 * result.limit_s
