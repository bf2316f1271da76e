"""Calls mlxtend's fpgrowth and fpmax on the one-hot frame that they take, and association_rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth, fpmax
from mlxtend.preprocessing import TransactionEncoder

from fimibench.contestants.adapters.function import write_or_count_itemsets, write_or_count_rules
from fimibench.contestants.adapters.lists import read_rows

if TYPE_CHECKING:
    from fimibench.contestants.base import Job


def run(job: Job) -> dict[str, Any]:
    assert job.support
    rows = read_rows(job.input)
    if job.support > len(rows):
        return write_or_count_itemsets([], job.output)
    encoder = TransactionEncoder()
    frame = pd.DataFrame(encoder.fit_transform(rows), columns=encoder.columns_, copy=False)
    mine = fpgrowth if job.task == "all" else fpmax
    # mlxtend compares fractions in floating point, so the threshold is put between two counts.
    found = mine(frame, min_support=(job.support - 0.5) / len(rows), use_colnames=True)
    if job.confidence is not None and len(found):
        found = association_rules(
            found, min_threshold=job.confidence - 1e-12, return_metrics=["support", "confidence"]
        )
        counts = (round(fraction * len(rows)) for fraction in found["support"])
        columns = found["antecedents"], found["consequents"], counts, found["confidence"]
        return write_or_count_rules(zip(*columns, strict=True), job.output)
    supports = (round(fraction * len(rows)) for fraction in found["support"])
    return write_or_count_itemsets(zip(found["itemsets"], supports, strict=True), job.output)
