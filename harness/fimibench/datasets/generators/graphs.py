"""Generators of graphs on the vertices 0 to n - 1. Their time grows with the number of edges."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from fimibench.datasets.generators.base import (
    BLOCK_SIZE,
    Block,
    Count,
    DataGenerator,
    Ints,
    Probability,
)

Vertices = Annotated[int, Field(ge=1, le=10**8)]


class GraphGenerator(DataGenerator):
    """The base class of the generators that write an edge list."""

    kind = "cliques"

    n: Vertices

    @abstractmethod
    def edges(self, rng: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
        """Yield each edge once, in batches, as two arrays of end points."""

    def blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        isolated = np.ones(self.n, bool)
        for tails, heads in self.edges(rng):
            isolated[tails] = isolated[heads] = False
            yield _edge_lines(tails, heads)
        # An edge list declares a vertex without edges by a loop.
        alone = np.flatnonzero(isolated)
        yield _edge_lines(alone, alone)


class Gnp(GraphGenerator):
    """The random graph G(n, p). The edge probability is `p`, or follows from the mean `degree`."""

    name = "gnp"

    p: Probability | None = None
    degree: Annotated[float, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _has_one_density(self) -> Self:
        if (self.p is None) == (self.degree is None):
            raise ValueError("give either p or degree")
        if self.degree is not None and self.degree > self.n - 1:
            raise ValueError(f"{self.n} vertices cannot have the degree {self.degree:g}")
        return self

    def edges(self, rng: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
        p = self.p or (self.degree or 0) / max(self.n - 1, 1)
        # The pair u < v has the index v(v - 1)/2 + u.
        firsts = np.cumsum(np.arange(self.n)) - np.arange(self.n)
        for pairs in _successes(self.n * (self.n - 1) // 2, p, rng):
            larger = np.searchsorted(firsts, pairs, side="right") - 1
            yield pairs - firsts[larger], larger


class MoonMoser(GraphGenerator):
    """The graph with the most maximal cliques, 3^(n/3). It lacks only the edges within triples."""

    name = "moon_moser"

    n: Annotated[int, Field(ge=1, le=10**4)]

    def edges(self, rng: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
        # If two vertices are left over, they form a part. A single one joins the last triple.
        part = np.minimum(np.arange(self.n) // 3, max(self.n - 2, 0) // 3)
        for vertex in range(self.n):
            later = np.flatnonzero(part > part[vertex])
            yield np.full(len(later), vertex), later


class Ring(GraphGenerator):
    """Makino and Uno's sparse, locally dense graph: random edges within a distance on a ring."""

    name = "ring"

    distance: Count = 10
    p: Probability = 0.5

    @model_validator(mode="after")
    def _neighbourhoods_do_not_wrap(self) -> Self:
        if 2 * self.distance >= self.n:
            raise ValueError(f"n ({self.n}) must be more than twice the distance ({self.distance})")
        return self

    def edges(self, rng: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
        for pairs in _successes(self.n * self.distance, self.p, rng):
            vertex, step = np.divmod(pairs, self.distance)
            yield vertex, (vertex + step + 1) % self.n


def _successes(trials: int, p: float, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield the indexes of the trials that succeed, by jumping over those that fail."""
    last = -1
    while p > 0 and last < trials - 1:
        batch = min(BLOCK_SIZE, int((trials - last) * p) + 1)
        indexes = last + np.cumsum(np.minimum(rng.geometric(p, batch), trials + 1))
        last = int(indexes[-1])
        yield indexes[indexes < trials]


def _edge_lines(tails: Ints, heads: Ints) -> Block:
    return Block(np.column_stack([tails, heads]).ravel(), np.full(len(tails), 2))
