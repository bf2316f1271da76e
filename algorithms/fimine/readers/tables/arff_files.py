"""Weka's ARFF files, dense and sparse."""

import re
from collections.abc import Sequence
from typing import Any

import arff
import numpy as np

from fimine.errors import InputError
from fimine.readers.tables.elements import Elements, concatenate, encode, from_elements
from fimine.readers.tables.frames import ObjectFrame, Reading, not_onehot, quantity
from fimine.readers.tables.layouts import as_categories, from_frame, keep_ids
from fimine.readers.tables.options import ReadOptions
from fimine.readers.text.decoding import decode
from fimine.readers.text.grid import Column
from fimine.readers.text.streams import Source

_YES_OR_NO = [{"t", "f"}, {"true", "false"}, {"y", "n"}, {"yes", "no"}, {"1", "0"}, {"x"}]


class _Relation(ObjectFrame):
    """The attributes and the rows of a file. A sparse row omits each attribute's first value."""

    def __init__(self, text: str) -> None:
        self.is_sparse = bool(re.search(r"(?im)^\s*@data(\s++|%.*+)*+\{", text))
        try:
            content = arff.loads(text, return_type=arff.LOD if self.is_sparse else arff.DENSE)
        except (arff.ArffException, ValueError) as error:
            raise InputError(f"this is not valid ARFF: {error}") from None
        self.rows, self.types = content["data"], [type for _, type in content["attributes"]]
        super().__init__([label for label, _ in content["attributes"]], len(self.rows))
        self.stored: list[dict[int, Any]] = [{} for _ in self.labels]
        for index, row in enumerate(self.rows if self.is_sparse else ()):
            for position, value in row.items():
                self.stored[position][index] = value

    def omitted(self, position: int) -> Any:
        """The value that a sparse row omits. Omitting the only value can only mean its absence."""
        type = self.types[position]
        return type[0] if isinstance(type, list) and len(type) > 1 else None

    def objects(self, position: int) -> Sequence[Any]:
        if not self.is_sparse:
            return [row[position] for row in self.rows]
        stored, omitted = self.stored[position], self.omitted(position)
        return [stored.get(row, omitted) for row in range(self.n_rows)]

    def items(self, position: int) -> Elements:
        """The items of an attribute: itself if it is yes or no, and else `attribute=value`."""
        label, type = self.labels[position], self.types[position]
        declared = (
            {str(value).lower() for value in type} - {"?"} if isinstance(type, list) else None
        )
        is_item = any(declared <= pair for pair in _YES_OR_NO) if declared else type != "STRING"
        if self.is_sparse and is_item and not quantity(self.omitted(position)):
            stored = self.stored[position]
            elements = Elements(np.fromiter(stored, np.int32), encode(stored.values()))
        else:
            elements = Elements.of_column(self.column(position))
        if not is_item:
            return as_categories(label, elements)
        for value in elements.items.values:
            if quantity(value) not in (0, 1):
                raise not_onehot(label, value)
        names = (label if quantity(value) else None for value in elements.items.values)
        return Elements(elements.rows, elements.items.renamed(names))

    def column(self, position: int) -> Column:
        column = super().column(position)
        is_whole = [isinstance(value, float) and value.is_integer() for value in column.values]
        return column.renamed(
            int(v) if w else v for v, w in zip(column.values, is_whole, strict=True)
        )


def read_arff(source: Source, options: ReadOptions, n_threads: int) -> Reading:
    """Read each row as a transaction, unless the options give another layout."""
    options.refuse(["sheet", "header", "separator"], "ARFF")
    utf8 = decode(source, options.encoding, options.skip_lines or 0).utf8
    relation = _Relation(utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode())
    if options.layout:
        return from_frame(relation, options, n_threads)
    ids, positions, _ = options.choose(relation.labels)
    data = from_elements(*concatenate([*map(relation.items, positions)]), relation.n_rows)
    keep_ids(data, [relation.column(position) for position in ids])
    return Reading(data, (relation.n_rows, "row"))
