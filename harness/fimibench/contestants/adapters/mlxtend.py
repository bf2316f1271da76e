"""Calls mlxtend's fpgrowth and fpmax on the one-hot frame that they take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd
from mlxtend.frequent_patterns import fpgrowth, fpmax
from mlxtend.preprocessing import TransactionEncoder

from fimibench.contestants.adapters.function import write_or_count_itemsets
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
    supports = (round(fraction * len(rows)) for fraction in found["support"])
    return write_or_count_itemsets(zip(found["itemsets"], supports, strict=True), job.output)
