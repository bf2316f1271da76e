"""The results that a contestant leaves out by convention, which are added to its answer.

Borgelt's programs, for one, never list an itemset whose items are all in every row.
"""

import io
import math
from itertools import combinations
from typing import NamedTuple

from fimibench.plan.inputs import Input
from fimibench.store.cell import Cell

ADVICE = (
    "if it leaves out the itemsets in every row by convention, as Borgelt's programs do, "
    "declare that with 'omits: in_every_row'"
)


class Omitted(NamedTuple):
    """The subsets of `items` that have one of the `sizes`."""

    items: list[int]
    sizes: range
    support: int

    @property
    def n_results(self) -> int:
        return sum(math.comb(len(self.items), size) for size in self.sizes)

    def text(self) -> io.BytesIO:
        """The lines that a contestant would have written."""
        words, end = [b"%d" % item for item in self.items], b" (%d)\n" % self.support
        text = io.BytesIO()
        for size in self.sizes:
            text.writelines(b" ".join(subset) + end for subset in combinations(words, size))
        text.seek(0)
        return text


def in_every_row(cell: Cell, data: Input, n_listed: int) -> Omitted:
    """The cell's results that are in every row, given how many other results there are."""
    items, rows = data.ids_in_every_row, cell.n_rows or 0
    # Any other frequent itemset can be extended by these items, so then they are not maximal.
    if not items or (cell.support or 0) > rows or (cell.task == "maximal" and n_listed):
        return Omitted([], range(0), rows)
    return Omitted(items, range(1 if cell.task == "all" else len(items), len(items) + 1), rows)
