"""The library's way in for itemsets."""

import os
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from fimine.data.lengths import Lengths, whole_number
from fimine.data.support import Support
from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.miners import get_miner
from fimine.readers.tables.options import ReadOptions
from fimine.runtime.pool import WorkerPool, resolve_threads
from fimine.search.results import Results


def read_transactions(
    data: Any,
    layout: str | None = None,
    *,
    id_column: Hashable | list[Hashable] | None = None,
    item_column: Hashable | None = None,
    columns: list[Hashable] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Transactions:
    """Load a file or an object once, for many searches.

    `data` is a path ("-" is standard input), an open file, an iterable of iterables of items, a
    pandas frame, a numpy array or a SciPy sparse matrix. `layout` says what a row is:

        fimi    a transaction, its items between blanks
        basket  a transaction, one item a cell
        long    one item (`item_column`) of a transaction (`id_column`: one or several)
        onehot  0 and 1, true and false, or quantities; `id_column` is left out
        table   categories: a cell of `columns` becomes the item `column=value`

    It may be left out for FIMI files, ragged CSV files, lists, and frames or matrices of 0 and 1.
    A file's `header`, `separator` and `encoding` are needed only where the file leaves a doubt.

    >>> read_transactions([(1, "tea"), (2, "tea"), (1, "jam")], layout="long")
    <Transactions: 2 rows, 2 items>
    """
    if isinstance(data, Transactions):
        return data
    reading = ReadOptions.parse(
        layout, id_column, item_column, columns, header, separator, encoding
    )
    if isinstance(data, str | os.PathLike) or callable(getattr(type(data), "read", None)):
        from fimine.readers.transactions import read_file

        return read_file(data, reading, resolve_threads(threads))
    from fimine.readers.tables.objects import from_object

    return from_object(data, reading)


def find_itemsets(
    data: Any,
    min_support: Support | float | str | None = None,
    task: str = "all",
    miner: str = "lcm",
    threads: int | None = None,
    *,
    top: int | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Results[tuple[tuple[Any, ...], int]]:
    """Set up a search for frequent itemsets. It runs when a result is asked for.

    An itemset's *support* is the number of rows that hold all its items, and it is *frequent* if
    that is at least `min_support`: a count, a fraction, or a percentage such as "30%". `task` is
    "all", "closed" (no superset has the same support) or "maximal" (no superset is frequent).
    The empty set is left out. `min_length` and `max_length` filter the task's itemsets, and `top`
    keeps that many of the most frequent, with their ties and in order; it needs no support.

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
    chosen, lengths = get_miner("itemsets", miner), Lengths.parse(min_length, max_length)
    k = None if top is None else whole_number("top", top, 1)
    if min_support is None and k is None:
        raise InputError("give a support, or ask for the top k itemsets")
    if min_support is None and task == "maximal":
        raise InputError("which itemsets are maximal depends on the support; give one with top")
    support = Support.parse(1 if min_support is None else min_support)
    reading = {name: options.pop(name) for name in ReadOptions._fields if name in options}
    options, n_threads = chosen.resolve(task, options), resolve_threads(threads)
    rows = read_transactions(data, threads=n_threads, **reading)
    count = min(support.count(rows.n_rows), rows.n_rows + 1)

    def search_at(support: int) -> Callable[[WorkerPool], None]:
        return partial(chosen.load(), rows, support, task, **options)

    found: Results[tuple[tuple[Any, ...], int]] = Results(
        search_at(count),
        rows.names,
        rows.longest,
        n_threads,
        n_rows=rows.n_rows,
        lengths=lengths,
        progress=progress,
    )
    if k is None:
        return found
    from fimine.itemsets.top import TopResults

    return TopResults(found, k, rows, count, None if task == "maximal" else search_at)
