"""The public function that reads transactions from a file or an object."""

import os
from collections.abc import Hashable
from typing import Any

from fimine.data.transactions import Transactions
from fimine.readers.tables.options import ReadOptions
from fimine.runtime.pool import resolve_threads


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
