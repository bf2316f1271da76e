"""Calls Borgelt's Apriori, Eclat and FP-growth."""

from __future__ import annotations

import gc

import fim

from fimibench.contestants.adapters.function import write_or_count_itemsets
from fimibench.contestants.adapters.lists import read_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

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
    if job.output:
        return write_or_count_itemsets(found, job.output)
    return {"count": len(found) if lists else int(sum(dict(found).values()))}
