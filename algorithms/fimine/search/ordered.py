"""Results that are listed and written in a fixed order, as those of `top` are."""

from collections.abc import Iterator
from typing import IO, Any

from fimine.search.materialize import MemoryEstimate, materialize, sorting_cost
from fimine.search.results import Result, Results
from fimine.sinks.formats import open_batch_writer
from fimine.sinks.ordering import NameOrder


class OrderedResults(Results[Result]):
    """The top `k` results of `unranked`. A subclass says which, with a property `_prepared`."""

    def __init__(self, unranked: Results[Any], k: int, advice: str) -> None:
        """`advice` says what to do if the results are too many to be put in order."""
        self._shape, self._names, self._n_rows = unranked._shape, unranked._names, unranked._n_rows
        self._unranked, self._derived_from = unranked._prepared, None
        self._k, self._title = k, f"{unranked._title}, the top {k} with their ties"
        self._estimate = MemoryEstimate("with its ties, the ordered list", sorting_cost, advice)

    def __iter__(self) -> Iterator[Result]:
        from fimine.sinks.tuples import to_tuples

        by_name = NameOrder(self._names)
        for batch in materialize(self._prepared, by_name, self._estimate):
            yield from to_tuples(batch, by_name.names, self._names)

    def _write(self, stream: IO[bytes], format: str) -> int:
        by_name, count = NameOrder(self._names), 0
        batches = materialize(self._prepared, by_name, self._estimate)
        writer = open_batch_writer(
            stream, format, by_name, self._shape, self._n_rows, self._measure
        )
        for batch in batches:
            writer.write(writer.encode(batch))
            count += len(batch.ends)
        writer.finish()
        return count
