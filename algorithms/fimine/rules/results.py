"""The results of a search for rules, which have measures beside their items and their count."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fimine.data.lengths import Lengths
from fimine.data.names import Names, TwoSidedNames
from fimine.data.transactions import Transactions
from fimine.native.jit import entry
from fimine.native.vectors import LANES32
from fimine.rules.generation.search import Criteria, search
from fimine.rules.generation.support_table import BYTES_PER_ITEMSET, SupportTable
from fimine.rules.kind import RULES
from fimine.rules.measures import RANKABLE, Measures, Rule
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer
from fimine.search.materialize import MemoryEstimate, collect
from fimine.search.results import LineSink, Results, Work
from fimine.search.running import PreparedSearch
from fimine.sinks.batches import Batch, Batcher, emit_batch, join_batches
from fimine.sinks.formatting import LineEncoder
from fimine.sinks.ordering import NameOrder

if TYPE_CHECKING:
    import pandas as pd

_ESTIMATE = MemoryEstimate(
    "to find rules, the list of frequent itemsets",
    lambda length: BYTES_PER_ITEMSET + 8 + 4 * length,
    "Raise the support, or limit the length of a rule (max_length=, --max-length)",
)


class Top(NamedTuple):
    k: int
    by: str


@entry()
def _translate(
    new_ids: NDArray[np.int32], source: NDArray[np.int32], target: NDArray[np.int32]
) -> None:
    """`np.take` would first widen the ids to 64 bits, which takes longer than this."""
    for element in range(len(source)):
        target[element] = new_ids[np.uint32(source[element])]


class _RuleLines:
    """A sink that writes a line of text for each rule."""

    def __init__(
        self, encoder: LineEncoder, out: RecordBuffer, write: Callable[[memoryview], None]
    ) -> None:
        def write_batch(rules: Batch) -> None:
            write(encoder.encode(rules).data)
            self.n_lines += len(rules.ends)

        self.n_lines, self._batcher = 0, Batcher(out, write_batch)

    def drain(self) -> None:
        self._batcher.drain()


class Rules(Results[Rule]):
    """The frequent itemsets are mined at the first use, and kept. The rules are never stored."""

    def __init__(
        self,
        data: Transactions,
        itemsets: Results[Any],
        min_count: int,
        criteria: Criteria,
        consequent: tuple[int, ...] | None,
        lengths: Lengths,
        top: Top | None,
        title: str,
    ) -> None:
        """`itemsets` are the frequent ones of `data`, and `consequent` has ids of `data`."""
        # Rules number only the frequent items, in the order of their names.
        frequent = np.flatnonzero(data.supports >= min_count)
        order = NameOrder(Names([data.names[item] for item in frequent.tolist()]))
        self._new_ids = np.zeros(data.n_items, np.int32)
        self._new_ids[frequent] = order.ranks
        self._may_be_consequent = np.ones(len(frequent), np.uint8)
        if consequent is not None:
            self._may_be_consequent[order.ranks] = np.isin(frequent, consequent)
        names = order.names.tolist()
        self._names = TwoSidedNames(names, names, divider=RULES.shape.divider)
        self._names.are_sorted = True
        self._shape, self._n_rows, self._derived_from = RULES.shape, data.n_rows, None
        self._itemsets, self._criteria, self._lengths, self._top = itemsets, criteria, lengths, top
        self._title = title

    @cached_property
    def _prepared(self) -> PreparedSearch:  # type: ignore[override]
        mining = self._itemsets._prepared
        itemsets = collect(mining, self._renumber, _ESTIMATE)
        self._table = SupportTable(itemsets, len(self._may_be_consequent))
        arguments = itemsets, self._table, self._n_rows, self._criteria, self._may_be_consequent
        longest = max((int(np.diff(b.ends, prepend=0).max()) for b in itemsets), default=0)
        prepared = mining._replace(
            search=partial(search, *arguments),
            longest=longest + 1,
            lengths=self._lengths.shifted(1),
        )
        return prepared if self._top is None else self._only_best(prepared, self._top)

    def _renumber(self, itemsets: Batch) -> Batch:
        items = np.empty(len(itemsets.items) + LANES32, np.int32)[:-LANES32]
        _translate(self._new_ids, itemsets.items, items)
        return itemsets._replace(items=items)

    def _only_best(self, prepared: PreparedSearch, top: Top) -> PreparedSearch:
        """A search that reports the best rules of `prepared`, in their order."""
        from fimine.rules.top import best_rules

        def score(rules: Batch) -> NDArray[np.float64]:
            return self._measures_of(rules).column(top.by)

        with closing(prepared.batches()) as batches:
            best = best_rules(batches, top.k, score, NameOrder(self._names))

        def report_best(pool: WorkerPool) -> None:
            emit_batch(pool.out, *best)

        return prepared._replace(search=report_best)

    def _measures_of(self, rules: Batch) -> Measures:
        both = rules.supports.astype(np.int64)
        return Measures(self._n_rows, both, *self._table.supports_of_sides(rules))

    def _measure(self, batch: Batch, names: Sequence[str]) -> list[NDArray[np.float64]]:
        return list(map(self._measures_of(batch).column, names))

    def __iter__(self) -> Iterator[Rule]:
        from fimine.sinks.tuples import to_tuples

        by_name = NameOrder(self._names)
        with closing(self.batches()) as batches:
            for batch in map(by_name.apply, batches):
                sides = zip(*to_tuples(batch, by_name.names, self._names), strict=True)
                numbers: list[NDArray[Any]] = [batch.supports, *self._measure(batch, RANKABLE)]
                yield from map(Rule._make, zip(*sides, *(n.tolist() for n in numbers), strict=True))

    def to_frame(self) -> "pd.DataFrame":
        """The rules as a pandas frame with mlxtend's columns, and `count`.

        The most frequent come first, then the shortest, and then they go by name. With `top`, the
        best come first. Raises `TooLarge` if the frame cannot fit in memory.
        """
        from fimine.sinks.frames import make_frame

        by_name = NameOrder(self._names)
        batches = list(self.batches() if self._top else self._in_order(by_name))
        frame = make_frame(iter(batches), by_name, self._shape, self._n_rows)
        names = ("antecedent support", "consequent support", *RANKABLE)
        parts = [self._measure(batch, names) for batch in batches or [join_batches([])]]
        frame = frame.assign(**dict(zip(names, np.concatenate(parts, axis=1), strict=True)))
        return frame[[*self._shape.sides, *names, "count"]]

    def _line_sink(self) -> Callable[[RecordBuffer, Callable[[memoryview], None]], LineSink]:
        encoder = LineEncoder(
            "fimi", NameOrder(self._names), self._shape, self._n_rows, self._measure
        )
        return partial(_RuleLines, encoder)

    def work(self) -> list[Work]:
        """The work of mining the frequent itemsets, which is where miners differ."""
        return self._itemsets.work()
