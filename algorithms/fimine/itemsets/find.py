"""The public function that finds itemsets."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fimine.data.lengths import Lengths
from fimine.data.support import Support
from fimine.data.transactions import Transactions
from fimine.itemsets.kind import ITEMSETS
from fimine.itemsets.thresholds import count_support, parse_thresholds
from fimine.miners import get_miner
from fimine.readers.read_transactions import read_transactions
from fimine.runtime.pool import WorkerPool, resolve_threads
from fimine.search.results import Results, describe_filters


def find_itemsets(
    data: Any,
    min_support: Support | float | str | None = None,
    task: str = ITEMSETS.default_task,
    miner: str = ITEMSETS.reference_miner,
    threads: int | None = None,
    *,
    top: int | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    containing: Any = (),
    excluding: Any = (),
    progress: bool = True,
    **options: Any,
) -> Results[tuple[tuple[Any, ...], int]]:
    """Set up a search for frequent itemsets. It runs when a result is asked for.

    An itemset's *support* is the number of rows that hold all its items, and it is *frequent* if
    that is at least `min_support`: a count, a fraction, or a percentage such as "30%". `task` is
    "all", "closed" (no superset has the same support) or "maximal" (no superset is frequent).
    The empty set is left out. `min_length` and `max_length` filter the task's itemsets, and `top`
    keeps that many of the most frequent, with their ties and in order; it needs no support.
    `containing` keeps the itemsets with all of some items, and `excluding` those with none.

    `data` is whatever `read_transactions` takes. `options` are that function's, or the miner's.
    `threads=None` uses every core. With `progress`, a long search shows a line on a terminal.

    >>> rows = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]
    >>> find_itemsets(rows, 3).count_by_length()
    {1: 4, 2: 5, 3: 2}
    >>> sorted((sorted(items), n) for items, n in find_itemsets(rows, 3, task="maximal"))
    [([1, 7, 9], 3), ([2, 7, 9], 3)]
    >>> list(find_itemsets(rows, top=2, min_length=2, task="closed"))
    [((7, 9), 4), ((1, 7, 9), 3), ((2, 7, 9), 3)]
    """
    chosen, lengths = get_miner(ITEMSETS.name, miner), Lengths.parse(min_length, max_length)
    support, k = parse_thresholds(ITEMSETS, task, min_support, top)
    reading = {name: options.pop(name) for name in ITEMSETS.data.read_options if name in options}
    options, n_threads = chosen.resolve(task, options), resolve_threads(threads)
    rows = read_transactions(data, threads=n_threads, **reading)
    count = count_support(ITEMSETS, support, rows.n_rows)
    required, excluded = (
        rows.names.ids_of(() if items is None else items, "item")
        for items in (containing, excluding)
    )
    searched = _part_to_search(rows, task, required, excluded)

    def search_at(support: int) -> Callable[[WorkerPool], None]:
        return partial(chosen.load(ITEMSETS.shape), searched, support, task, **options)

    found: Results[tuple[tuple[Any, ...], int]] = Results(
        search_at(count),
        ITEMSETS.shape,
        rows.names,
        rows.longest,
        n_threads,
        n_rows=rows.n_rows,
        lengths=lengths,
        progress=progress,
        containing=required,
        excluding=excluded,
        title=f"{task} itemsets with the support {support}"
        + describe_filters(rows.names, required, excluded),
    )
    if k is None:
        return found
    from fimine.itemsets.top import TopResults

    return TopResults(found, k, searched, count, None if task == "maximal" else search_at)


def _part_to_search(
    rows: Transactions, task: str, required: tuple[int, ...], excluded: tuple[int, ...]
) -> Transactions:
    """A smaller database in which the wanted results, and their supports, are the same."""
    if required:
        rows = rows.take(rows.positions_with(required))
    # The other tasks need an excluded item, since it can keep an itemset from being a result.
    if excluded and task == "all":
        rows = rows.with_items(~np.isin(np.arange(rows.n_items), excluded))
    return rows
