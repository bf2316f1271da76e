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
    """Load transactions from a file or an object, so that several searches can use them.

    `data` is a path ("-" is standard input), an open file, an iterable of iterables of items, a
    pandas frame, a numpy array or a SciPy sparse matrix. `layout` says what a row is:

        fimi    a transaction, with spaces or tabs between its items
        basket  a transaction, with one item in each field
        long    one item (in `item_column`) of a transaction (in `id_column`, which may be a list)
        onehot  a transaction, with 0, 1, true, false or a quantity in each item's column
        table   a transaction, in which each field becomes the item `column=value`

    For `onehot` and `table`, `columns` selects the columns to use, and `id_column` is left out.

    No layout is needed for FIMI files, CSV files whose rows differ in length, lists, and frames or
    matrices of 0 and 1. `header`, `separator` and `encoding` are needed only for a file in which
    they cannot be detected. With `threads=None`, a large file is read on every core.

    >>> read_transactions([(1, "tea"), (2, "tea"), (1, "jam")], layout="long")
    <Transactions: 2 rows, 2 items>
    """
    if isinstance(data, Transactions):
        return data
    options = ReadOptions.parse(
        layout, id_column, item_column, columns, header, separator, encoding
    )
    if isinstance(data, str | os.PathLike) or callable(getattr(type(data), "read", None)):
        from fimine.readers.transaction_files import read_file

        return read_file(data, options, resolve_threads(threads))
    from fimine.readers.tables.objects import from_object

    return from_object(data, options)
