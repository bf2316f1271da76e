"""The k largest cliques, from any miner: find the length that the k-th has."""

from functools import cached_property
from typing import Any

from fimine.data.lengths import Lengths
from fimine.runtime.pool import WorkerPool
from fimine.search.ordered import OrderedResults
from fimine.search.results import Results
from fimine.search.running import PreparedSearch
from fimine.sinks.counting import Counts

_ADVICE = "Ask for fewer, or give a minimum length in place of top, which needs no order"


class LargestCliques(OrderedResults[tuple[Any, ...]]):
    """The `k` largest of some cliques and their ties, listed and written in order."""

    def __init__(self, unranked: Results[Any], k: int) -> None:
        super().__init__(unranked, k, _ADVICE)

    @cached_property
    def _prepared(self) -> PreparedSearch:  # type: ignore[override]
        """Count the cliques by length. Once there are k, only longer ones are looked for."""
        unranked, pools = self._unranked, []

        def search(pool: WorkerPool) -> None:
            pools.append(pool)
            unranked.search(pool)

        def raise_bound(counts: Counts) -> bool:
            if length := self._kth_length(counts):
                pools[0].raise_min_length(length + 1)
            return length == unranked.lengths.max

        length = self._kth_length(
            unranked._replace(search=search).count_results(enough=raise_bound)
        )
        return unranked._replace(
            lengths=Lengths(length or unranked.lengths.min, unranked.lengths.max)
        )

    def _kth_length(self, counts: Counts) -> int:
        """The length of the k-th longest of these results, or 0 if there are fewer."""
        n_longer = 0
        for length, count in reversed(counts.by_length().items()):
            n_longer += count
            if n_longer >= self._k:
                return length
        return 0
