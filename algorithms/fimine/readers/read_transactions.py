"""The public function that reads transactions from a file or an object."""

import logging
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
    input_format: str | None = None,
    id_column: Hashable | list[Hashable] | None = None,
    item_column: Hashable | None = None,
    quantity_column: Hashable | None = None,
    columns: list[Hashable] | None = None,
    item_separator: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    comments: bool | None = None,
    skip_lines: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Transactions:
    """Load transactions from a file or an object, so that several searches can use them.

    `data` is a path ("-" is standard input), an open file, a list or an iterator of rows, a table
    of pandas, polars or Arrow, a numpy array or a SciPy sparse matrix. `layout` says what a row is:

        fimi    a transaction, with spaces or tabs between its items
        basket  a transaction, with one item in each field
        long    one item (in `item_column`) of a transaction (in `id_column`, which may be a list)
        onehot  a transaction, with 0, 1, true, false or a quantity in each item's column
        table   a transaction, in which each field becomes the item `column=value`

    In the other layouts, `columns` selects the columns to use, and `id_column` is left out.
    In `long`, rows whose `quantity_column` is 0 or less are left out. `item_separator` splits a
    field that holds several items.

    The other options describe a file, and are needed only where it does not show them itself. Data
    that can be read in two ways raises an `InputError` that names the options for each. With
    `threads=None`, a large file is read on every core.

    >>> read_transactions([(1, "tea"), (2, "tea"), (1, "jam")], layout="long")
    <Transactions: 2 rows, 2 items>
    """
    if isinstance(data, Transactions):
        return data
    options = ReadOptions.parse(
        layout=layout,
        input_format=input_format,
        id_column=id_column,
        item_column=item_column,
        quantity_column=quantity_column,
        columns=columns,
        item_separator=item_separator,
        sheet=sheet,
        header=header,
        comments=comments,
        skip_lines=skip_lines,
        separator=separator,
        encoding=encoding,
    )
    if isinstance(data, str | os.PathLike) or callable(getattr(type(data), "read", None)):
        from fimine.readers.transaction_files import read_file

        return read_file(data, options, resolve_threads(threads))
    from fimine.readers.tables.objects import from_object

    reading = from_object(data, options, resolve_threads(threads))
    for warning in reading.warnings:
        logging.getLogger("fimine").warning("%s", warning)
    return reading.data
