"""The k most frequent itemsets or sequences, from any miner: find the support that the k-th has."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from fimine.data.sequences import Sequences
from fimine.data.transactions import Transactions
from fimine.runtime.pool import WorkerPool
from fimine.search.ordered import OrderedResults
from fimine.search.results import Results
from fimine.search.running import PreparedSearch

_ADVICE = (
    "Ask for fewer, for shorter or for closed patterns, or give a support, which needs no order"
)
_FEW = 1 << 16  # results that are listed in less time than another search would take


class TopResults(OrderedResults[tuple[tuple[Any, ...], int]]):
    """The `k` most frequent of some results and their ties, listed and written in order."""

    def __init__(
        self,
        unranked: Results[Any],
        k: int,
        data: Transactions | Sequences,
        floor: int,
        search_at: Callable[[int], Callable[[WorkerPool], None]] | None,
    ) -> None:
        """`unranked` is the search at the support `floor`; `search_at` makes one for a higher one.

        Maximal itemsets change with the support, so they have no `search_at` and are filtered.
        """
        super().__init__(unranked, k, _ADVICE)
        self._data, self._floor, self._search_at = data, floor, search_at

    @cached_property
    def _prepared(self) -> PreparedSearch:  # type: ignore[override]
        if self._search_at is None:
            return self._unranked._replace(min_support=self._kth_support(self._unranked))
        search_at = self._search_at

        def prepared_at(support: int) -> PreparedSearch:
            return self._unranked._replace(search=search_at(support))

        return prepared_at(self._bisect(prepared_at))

    def _bisect(self, prepared_at: Callable[[int], PreparedSearch]) -> int:
        """The highest support that has k results, or else the floor.

        A support is tried by counting, which is stopped once there are plenty of results. So a
        try that is far too low costs little more than one that is right.
        """
        plenty = 2 * self._k + _FEW
        # `low` is the floor or has k results; `high` has fewer.
        low, high = self._floor, int(self._data.supports.max(initial=0)) + 1
        step = high // 32 + 1
        while high - low > 1:
            # The first steps are small, since dense data has too many results just below the top.
            support, step = high - min(step, (high - low) // 2), 2 * step
            counts = prepared_at(support).count_results(enough=lambda c: c.total() > plenty)
            count = counts.total()
            if count > plenty:
                low = support
            elif count < self._k:
                high = support
            else:
                return self._kth_support(prepared_at(support))
        return low

    def _kth_support(self, prepared: PreparedSearch) -> int:
        """The support of the k-th most frequent result, or 0 if there are fewer."""
        counts = np.zeros(self._data.n_rows + 1, np.int64)
        for batch in prepared.batches():
            np.add.at(counts, batch.supports, 1)
        return int(np.flatnonzero(np.cumsum(counts[::-1])[::-1] >= self._k).max(initial=0))
