"""A bipartite graph in memory."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from fimine.data.graph import Graph, write_edges
from fimine.data.names import Names, TwoSidedNames
from fimine.data.transactions import Transactions
from fimine.files import Destination


class BipartiteGraph:
    """A graph whose edges all join a left vertex to a right one. Every vertex has an edge.

    The vertices of `graph` are numbered as `names` is: first the left side, then one vertex
    without edges that stands for the divider, then the right side.
    """

    def __init__(self, graph: Graph, names: TwoSidedNames) -> None:
        self.graph, self.names = graph, names

    @classmethod
    def from_pairs(cls, ends: NDArray[np.int32], names: Names, n_threads: int = 1) -> Self:
        """The graph with an edge for each row (left, right) of `ends`, which holds ids of names."""
        vertices, sides, first_vertex = np.empty_like(ends), [], 0
        for side in range(2):
            is_present = np.zeros(len(names), bool)
            is_present[ends[:, side]] = True
            vertices[:, side] = (np.cumsum(is_present) + (first_vertex - 1))[ends[:, side]]
            sides.append([*map(names.objects.__getitem__, np.flatnonzero(is_present).tolist())])
            first_vertex += len(sides[-1]) + 1
        both = TwoSidedNames(*sides)
        return cls(Graph.from_pairs(vertices, both, n_threads), both)

    @property
    def larger_side(self) -> int:
        """The side with more vertices: 0 for the left, and 1 for the right."""
        left, right = self.names.side_ranges
        return int(len(right) > len(left))

    def as_transactions(self) -> Transactions:
        """A row for each vertex of the larger side, with its neighbours as the items.

        Itemset miners are faster with many rows and few items than the other way round.
        """
        side = self.names.side_ranges[self.larger_side]
        offsets = self.graph.offsets[side.start : side.stop + 1]
        items = self.graph.neighbours[offsets[0] : offsets[-1]]
        return Transactions(offsets - offsets[0], items, self.names, trusted=True)

    def describe(self) -> dict[str, float]:
        left, right = map(len, self.names.side_ranges)
        return {
            "left_vertices": left,
            "right_vertices": right,
            "edges": self.graph.n_edges,
            "max_degree": self.graph.max_degree,
        }

    def numbered(self) -> Self:
        """The same graph, with the vertices of each side named 0, 1, 2 and so on."""
        sides = (range(len(side)) for side in self.names.side_ranges)
        return type(self)(self.graph, TwoSidedNames(*sides))

    def write(self, destination: Destination) -> None:
        """Write an edge list, with a line `left right` for each edge."""
        write_edges(self.graph.edges().ravel(), self.names, destination)

    def __repr__(self) -> str:
        left, right = map(len, self.names.side_ranges)
        return f"<BipartiteGraph: {left:,} and {right:,} vertices, {self.graph.n_edges:,} edges>"
