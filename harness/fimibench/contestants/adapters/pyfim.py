"""Calls Borgelt's Apriori, Eclat and FP-growth, and his search for rules."""

from __future__ import annotations

import gc

import fim

from fimibench.contestants.adapters.function import write_or_count_itemsets, write_or_count_rules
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
    if job.confidence is not None:
        return _find_rules(rows, job.support, job.confidence, job.output)
    mine = getattr(fim, job.settings["function"])
    lists = job.output or job.settings.get("interface") == "iterate"
    found = mine(rows, target=TARGETS[job.task], supp=-job.support, report="a" if lists else "#")
    if job.output:
        return write_or_count_itemsets(found, job.output)
    return {"count": len(found) if lists else int(sum(dict(found).values()))}


def _find_rules(
    rows: list[list[str]], support: int, confidence: float, output: str | None
) -> dict[str, Any]:
    # The mode "o" applies the support to the whole rule, and not to its antecedent. The margin
    # keeps a rule that has exactly the confidence from being lost to rounding.
    settings = {"supp": -support, "conf": max(0, 100 * confidence - 1e-10), "zmin": 2, "mode": "o"}
    if output is None:
        return {"count": int(sum(dict(fim.arules(rows, report="#", **settings)).values()))}
    found = fim.arules(rows, report="ac", **settings)
    return write_or_count_rules(((body, (head,), n, c) for head, body, n, c in found), output)
