"""Calls Borgelt's Apriori, Eclat and FP-growth."""

from __future__ import annotations

import gc
from itertools import chain, combinations
from typing import TYPE_CHECKING, Any

import fim

from fimibench.contestants.adapters.function import write_or_count_itemsets
from fimibench.contestants.adapters.lists import read_rows

if TYPE_CHECKING:
    from fimibench.contestants.base import Job

TARGETS = {"all": "s", "closed": "c", "maximal": "m"}

# The garbage collector would waste time on millions of lists that have no reference cycles.
gc.disable()


def run(job: Job) -> dict[str, Any]:
    assert job.support
    rows = read_rows(job.input)
    if job.support > len(rows):
        return write_or_count_itemsets([], job.output)
    mine = getattr(fim, job.settings["function"])
    lists = job.output or job.settings.get("interface") == "iterate"
    found = mine(rows, target=TARGETS[job.task], supp=-job.support, report="a" if lists else "#")

    # pyfim leaves out the itemsets that are made only of items in every row.
    common = [] if job.task == "maximal" and found else _in_every_row(rows)
    sizes = range(1, len(common) + 1) if job.task == "all" else [len(common)]
    left_out = ((items, len(rows)) for size in sizes for items in combinations(common, size))
    if job.output:
        return write_or_count_itemsets(chain(found, left_out), job.output)
    added = 2 ** len(common) - 1 if job.task == "all" else min(len(common), 1)
    return {"count": (len(found) if lists else int(sum(dict(found).values()))) + added}


def _in_every_row(rows: list[list[str]]) -> list[str]:
    common = set(rows[0])
    for row in rows:
        if not common:
            break
        common.intersection_update(row)
    return list(common)
