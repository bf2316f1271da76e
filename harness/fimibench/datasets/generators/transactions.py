"""Three simple generators of transactions: click streams, categorical tables and noise."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from fimibench.datasets.generators.base import (
    Block,
    Count,
    DataGenerator,
    Ints,
    ItemCount,
    Length,
    Probability,
    as_sets,
    block_sizes,
)


class Zipf(DataGenerator):
    """Click streams: short rows of Zipf-distributed items, and a few very long rows."""

    name = "zipf"
    kind = "itemsets"

    rows: Count = 100_000
    items: ItemCount = 40_000
    length: Length = 8  # the mean number of draws for a row; a repeated item counts once
    exponent: Annotated[float, Field(ge=0, le=10)] = 1
    long_rows: Annotated[int, Field(ge=0)] = 0
    long_length: Annotated[int, Field(ge=1, le=10**6)] = 2000

    @model_validator(mode="after")
    def _long_rows_fit(self) -> Self:
        if self.long_rows > self.rows:
            raise ValueError(f"long_rows ({self.long_rows}) is more than rows ({self.rows})")
        return self

    def blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        cumulative = np.cumsum(np.arange(1.0, self.items + 1) ** -self.exponent)
        ids = rng.permutation(self.items)
        long_rows = rng.choice(self.rows, self.long_rows, replace=False)
        mean_length = self.length + self.long_length * self.long_rows / self.rows
        for rows in block_sizes(self.rows, mean_length):
            lengths = rng.geometric(1 / self.length, rows)
            lengths[long_rows[long_rows < rows]] = self.long_length
            long_rows = long_rows[long_rows >= rows] - rows
            ranks = np.searchsorted(cumulative, rng.random(lengths.sum()) * cumulative[-1])
            yield as_sets(lengths, ids[ranks])


class Table(DataGenerator):
    """A dense categorical table: one item from each column, correlated through hidden classes.

    Each row belongs to a class, which has a typical value in every column. The row takes that
    value with probability `correlation`, and otherwise a random one. Within a column, each value is
    `1 - s` times as likely as the one before. Each column has its own `s`, whose mean is `skew`.
    """

    name = "table"
    kind = "itemsets"

    rows: Count = 10_000
    columns: Annotated[int, Field(ge=1, le=10**5)] = 30
    items: ItemCount = 120
    correlation: Probability = 0.7
    skew: Annotated[float, Field(gt=0, lt=1)] = 0.6
    classes: Annotated[int, Field(ge=1, le=10**4)] = 20

    @model_validator(mode="after")
    def _each_column_has_an_item(self) -> Self:
        if self.items < self.columns:
            raise ValueError(f"{self.columns} columns need as many items, not {self.items}")
        return self

    def blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        bounds = np.arange(self.columns + 1) * self.items // self.columns
        values = np.diff(bounds)
        decay = 1 - rng.beta(4 * self.skew, 4 * (1 - self.skew), self.columns).clip(1e-6, 0.999)

        def draw(rows: int) -> Ints:
            """Invert the distribution function of a geometric law cut off at `values`."""
            uniform = rng.random((rows, self.columns)) * (1 - decay**values)
            drawn = np.floor(np.log1p(-uniform) / np.log(decay))
            return np.array(np.minimum(drawn, values - 1), np.int64)

        typical = draw(self.classes)
        for rows in block_sizes(self.rows, self.columns):
            follows = rng.random((rows, self.columns)) < self.correlation
            elements = np.where(follows, typical[rng.integers(self.classes, size=rows)], draw(rows))
            yield Block((elements + bounds[:-1]).ravel(), np.full(rows, self.columns))


class Independent(DataGenerator):
    """Noise: each item is in each row with probability `density`; an empty row gets one item."""

    name = "independent"
    kind = "itemsets"

    rows: Count = 10_000
    items: ItemCount = 100
    density: Annotated[float, Field(gt=0, le=1)] = 0.1

    def blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        for rows in block_sizes(self.rows, max(1, self.items * self.density)):
            size = rows * self.items
            elements = rng.choice(
                size, rng.binomial(size, self.density), replace=False, shuffle=False
            )
            empty = np.flatnonzero(np.bincount(elements // self.items, minlength=rows) == 0)
            fillers = empty * self.items + rng.integers(self.items, size=len(empty))
            row, item = np.divmod(np.sort(np.concatenate([elements, fillers])), self.items)
            yield Block(item, np.bincount(row))
