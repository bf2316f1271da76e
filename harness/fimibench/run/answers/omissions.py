"""The results that a contestant leaves out by convention, which are added to its answer.

Borgelt's programs, for one, never list an itemset or a rule whose items are all in every row.
"""

import io
from typing import Any, NamedTuple

from fimibench.plan.inputs import Input
from fimibench.store.cell import Cell
from fimine import Results, read_transactions
from fimine.kinds import KINDS

ADVICE = (
    "if it leaves out the itemsets in every row by convention, as Borgelt's programs do, "
    "declare that with 'omits: in_every_row'"
)


class Omitted(NamedTuple):
    """The results of the cell's kind and task in a database whose rows all are `items`."""

    cell: Cell
    items: list[int]

    @property
    def n_results(self) -> int:
        return self._find().count() if self.items else 0

    def text(self) -> io.BytesIO:
        """The lines that a contestant would have written."""
        text = io.BytesIO()
        if self.items:
            self._find().write(text)
        text.seek(0)
        return text

    def _find(self) -> Results[Any]:
        kind, n_rows = KINDS[self.cell.kind], self.cell.n_rows or 0
        # Such a result has the highest support and confidence, so it meets any threshold.
        thresholds = {f"min_{name}": 1 for name in kind.parameters}
        rows = read_transactions([self.items]).take([0] * n_rows)
        found: Results[Any] = kind.find(rows, task=self.cell.task, threads=1, **thresholds)
        return found


def in_every_row(cell: Cell, data: Input, n_listed: int) -> Omitted:
    """The cell's results that are in every row, given how many other results there are."""
    # Any other frequent itemset can be extended by these items, so then they are not maximal.
    is_empty = (cell.support or 0) > (cell.n_rows or 0) or (cell.task == "maximal" and n_listed)
    return Omitted(cell, [] if is_empty else data.ids_in_every_row)
