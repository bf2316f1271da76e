"""A generator of sequences."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from fimibench.datasets.generators.base import (
    Block,
    Count,
    DataGenerator,
    ItemCount,
    Length,
    Probability,
    block_sizes,
)


class Clicks(DataGenerator):
    """Click streams in order: a visitor follows a page's links, or jumps to a popular page."""

    name = "clicks"
    kind = "sequences"

    rows: Count = 50_000
    items: ItemCount = 3000
    length: Length = 20  # the mean of a geometric distribution
    exponent: Annotated[float, Field(ge=0, le=10)] = 1  # of Zipf's law for the pages
    links: Annotated[int, Field(ge=1, le=100)] = 3  # on each page
    follow: Probability = 0.5

    def blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        cumulative = np.cumsum(np.arange(1.0, self.items + 1) ** -self.exponent)

        def draw(size: int | tuple[int, int]) -> np.ndarray:
            return np.asarray(np.searchsorted(cumulative, rng.random(size) * cumulative[-1]))

        ids, targets = rng.permutation(self.items), draw((self.items, self.links))
        for rows in block_sizes(self.rows, self.length):
            lengths = rng.geometric(1 / self.length, rows)
            pages = draw(int(lengths.sum()))
            follows = np.append(rng.random(len(pages)) < self.follow, False)
            follows[np.cumsum(lengths) - lengths] = False
            # Each turn takes the next click of every run of followed links.
            clicks = np.flatnonzero(follows[1:] & ~follows[:-1]) + 1
            while len(clicks):
                pages[clicks] = targets[pages[clicks - 1], rng.integers(0, self.links, len(clicks))]
                clicks = clicks[follows[clicks + 1]] + 1
            yield Block(ids[pages], lengths)
