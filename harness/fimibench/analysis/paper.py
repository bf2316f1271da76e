"""Recompute the findings of the 2003 LCM paper, which `datasets/lcm03.yaml` holds as published."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import isclose
from statistics import geometric_mean
from typing import Any

import yaml

from fimibench.analysis.ranking import support_bands, without_disqualified
from fimibench.analysis.results import CellResult, by_cell, counts, grouped
from fimibench.analysis.speedups import Comparison
from fimibench.datasets import CatalogEntry, catalog
from fimibench.shipped import shipped
from fimibench.store import ContestantInfo, DatasetInfo
from fimine.data.support import Support
from fimine.search.kind import TASKS

ROUNDING = 0.05  # The relative tolerance for a count, which the paper prints rounded.

# The paper gives no numbers for its categories, so these thresholds are our own.
FEW_CLOSED_RATIO = 2  # From this ratio of frequent to closed itemsets, "few" are closed.
LARGE_SUPPORT = 0.01  # The support is "large" if the lowest one finished is above this.
TIE_RATIO = 1.25  # Two times within this ratio are a tie, which the paper writes as "both".


@dataclass(frozen=True)
class DatasetProfile:
    """A row of Table 1: the shape of a dataset and its numbers of itemsets.

    For each task, `counts` has the number at the highest and at the lowest support.
    """

    items: int
    rows: int
    mean_length: float
    supports: list[int]
    counts: dict[str, list[int | None]]
    erratum: str | None = None  # A note on a mistake in the published row.

    def differences(self, other: "DatasetProfile") -> list[str]:
        """Name the figures that differ. Counts are compared only at equal supports."""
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
    """The category of Table 2 in which a dataset falls, according to the run."""

    lowest_support: float  # the lowest that a miner finished, as a fraction of the rows
    frequent_over_closed: float | None  # at the lowest support at which both were counted

    @property
    def support(self) -> str:
        return "large" if self.lowest_support > LARGE_SUPPORT else "small"

    @property
    def closed(self) -> str | None:
        if self.frequent_over_closed is None:
            return None
        return "few" if self.frequent_over_closed >= FEW_CLOSED_RATIO else "most"


@dataclass(frozen=True)
class Verdict:
    """One row of Table 3 or 4, recomputed from the run."""

    ratio: float  # geometric mean of the fastest other miner's time divided by lcm03's
    cells: int
    datasets: list[str]

    @property
    def winner(self) -> str:
        return (
            "ours" if self.ratio > TIE_RATIO else "others" if self.ratio < 1 / TIE_RATIO else "both"
        )


@cache
def published() -> dict[str, Any]:
    return dict(yaml.safe_load((shipped("datasets") / "lcm03.yaml").read_bytes()))


def paper_datasets() -> list[CatalogEntry]:
    return [catalog()[name] for name in published()["table1"]]


def results_on(entry: CatalogEntry, results: list[CellResult]) -> list[CellResult]:
    """Return the one-thread results on a catalog dataset at its original size."""
    return [
        r
        for r in results
        if r.cell.catalog == entry.name and not r.cell.params
        if r.cell.threads == 1
    ]


def counts_by_support(results: list[CellResult], task: str) -> dict[int, int]:
    return {c.support: n for c, n in counts(results).items() if c.support and c.task == task}


def published_profile(entry: CatalogEntry) -> DatasetProfile:
    row = published()["table1"][entry.name]
    supports = [Support.parse(support).count(row["rows"]) for support in row["supports"]]
    return DatasetProfile(**{"counts": {}, **row, "supports": supports})


def profile(data: DatasetInfo | None, results: list[CellResult]) -> DatasetProfile | None:
    """Compute a dataset's row of Table 1, or return None if the dataset was not run."""
    supports = [result.cell.support for result in results if result.cell.support]
    if not (data and data.items and data.rows and data.mean_length and supports):
        return None
    ends = [max(supports), min(supports)]
    found = {task: list(map(counts_by_support(results, task).get, ends)) for task in TASKS}
    return DatasetProfile(data.items, data.rows, data.mean_length, ends, found)


def categorize(results: list[CellResult]) -> Category | None:
    """Compute a dataset's category from its results, or return None if no miner finished."""
    reached = [c.support / c.n_rows for c in counts(results) if c.support and c.n_rows]
    frequent, closed = counts_by_support(results, "all"), counts_by_support(results, "closed")
    both = [support for support in frequent if closed.get(support)]
    ratio = frequent[min(both)] / closed[min(both)] if both else None
    return Category(min(reached), ratio) if reached else None


def split_contestants(
    contestants: list[ContestantInfo], config_labels: Mapping[str, str]
) -> tuple[str | None, list[str]]:
    """Return the labels that stand for the paper's "ours" and "others".

    "Ours" is `lcm03` without options. "Others" are all contestants that are not a version of LCM.
    A command is judged by its label in the config, since a report may show it under another name.
    """
    ours = (info.label for info in contestants if info.miner == "lcm03" and not info.options)
    others = [
        info.label
        for info in contestants
        if "lcm" not in (info.miner or config_labels[info.label]).lower()
    ]
    return next(ours, None), others


def verdicts(
    results: list[CellResult], tasks: list[str], ours: str | None, others: list[str]
) -> dict[tuple[str, str, str], Verdict]:
    """Find the winner in each published category, at `high` and at `low` supports.

    The keys are (closed, support, band), such as ("few", "large", "high").
    """
    ratios = []
    results = without_disqualified(results)
    for entry in paper_datasets():
        on_entry = [result for result in results_on(entry, results) if result.cell.task in tasks]
        bands = support_bands(on_entry)
        for cell, by_miner in by_cell(on_entry).items():
            other_results = [by_miner[miner] for miner in others if miner in by_miner]
            if not (entry.category and other_results and ours in by_miner):
                continue
            best = min(other_results, key=lambda result: result.seconds)
            if best.time or by_miner[ours].time:
                row = entry.category["closed"], entry.category["support"], bands[cell]
                ratio = Comparison(by_miner[ours], best).penalized_speedup
                ratios.append((row, entry.label, ratio))
    return {
        row: Verdict(
            ratio=geometric_mean(ratio for *_, ratio in group),
            cells=len(group),
            datasets=list(dict.fromkeys(dataset for _, dataset, _ in group)),
        )
        for row, group in grouped(ratios, lambda ratio: ratio[0]).items()
    }
