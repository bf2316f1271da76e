"""A simple undirected graph in memory."""

import re
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fimine.data.names import Names, StringTable
from fimine.data.transactions import Transactions, check_lists, split_lists, take_lists
from fimine.errors import InputError
from fimine.files import Destination, open_output, write_all
from fimine.native.jit import entry
from fimine.runtime.parallel import parallel_for, parallel_sort

_NEEDS_QUOTES = re.compile(r'^["#%]|[\s,;]')


class Graph:
    """Vertex v has the neighbours `neighbours[offsets[v]:offsets[v + 1]]` and the name `names[v]`.

    Each list is ascending and does not hold v itself, and an edge is in the lists of both its ends.
    `fimine.read_graph` makes one. Arrays that are not `trusted` are checked.
    """

    def __init__(
        self,
        offsets: ArrayLike,
        neighbours: ArrayLike,
        names: Iterable[Any],
        *,
        trusted: bool = False,
    ) -> None:
        self.names = names if isinstance(names, Names) else Names(names)
        if not trusted:
            _check_adjacency(offsets, neighbours, self.names)
        self.offsets: NDArray[np.int64] = np.ascontiguousarray(offsets, np.int64)
        self.neighbours: NDArray[np.int32] = np.ascontiguousarray(neighbours, np.int32)

    @classmethod
    def from_pairs(cls, ends: NDArray[np.int32], names: Names, n_threads: int = 1) -> "Graph":
        """The graph with an edge for each row of `ends`, without loops and repeated edges."""
        memory, offsets = np.empty(4 * len(ends), np.int32), np.zeros(len(names) + 1, np.int64)
        ends, arcs = np.ascontiguousarray(ends, np.int32), memory.view(np.int64)
        parallel_for(partial(_list_arcs, ends.ravel(), arcs), len(ends), n_threads)
        parallel_sort(arcs, n_threads)
        _split_arcs(arcs, offsets, memory)  # the heads overwrite arcs that have been read
        np.maximum.accumulate(offsets, out=offsets)
        del arcs
        memory.resize(offsets[-1], refcheck=False)
        return cls(offsets, memory, names, trusted=True)

    @property
    def n_vertices(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_edges(self) -> int:
        return len(self.neighbours) // 2

    @property
    def degrees(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def max_degree(self) -> int:
        return int(self.degrees.max(initial=0))

    def edges(self) -> NDArray[np.int32]:
        """Each edge once, as a row of two ids with the smaller first."""
        tails = np.repeat(np.arange(self.n_vertices, dtype=np.int32), self.degrees)
        upward = tails < self.neighbours
        return np.column_stack([tails[upward], self.neighbours[upward]])

    def neighbours_of(self, vertex: int) -> NDArray[np.int32]:
        return self.neighbours[self.offsets[vertex] : self.offsets[vertex + 1]]

    def subgraph(self, vertices: NDArray[Any]) -> "Graph":
        """These ascending ids, numbered from 0, with the edges between them."""
        bounds, heads = take_lists(self.offsets, self.neighbours, vertices)
        numbers = np.full(self.n_vertices, -1, np.int32)
        numbers[vertices] = np.arange(len(vertices))
        kept = np.flatnonzero(numbers[heads] >= 0)
        names = [self.names[vertex] for vertex in vertices.tolist()]
        return Graph(np.searchsorted(kept, bounds), numbers[heads[kept]], names, trusted=True)

    def describe(self) -> dict[str, float]:
        return {"vertices": self.n_vertices, "edges": self.n_edges, "max_degree": self.max_degree}

    def to_python(self) -> list[set[int]]:
        """The set of neighbours of each vertex, as a miner in plain Python gets them."""
        return list(map(set, split_lists(self.offsets, self.neighbours)))

    def numbered(self) -> "Graph":
        """The same graph, with each vertex named by its id."""
        return Graph(self.offsets, self.neighbours, range(self.n_vertices), trusted=True)

    def write(self, destination: Destination) -> None:
        """Write an edge list: a line `u v` for each edge, and `v v` for each isolated vertex."""
        ends = np.append(self.edges(), np.repeat(np.flatnonzero(self.degrees == 0), 2))
        write_edges(ends, self.names, destination)

    def __repr__(self) -> str:
        return f"<Graph: {self.n_vertices:,} vertices, {self.n_edges:,} edges>"


def write_edges(ends: NDArray[Any], names: Names, destination: Destination) -> None:
    """Write a line of two names for each two ids in `ends`."""
    quoted = Names(StringTable.of(f"{_quote(name)} " for name in names))
    lines = Transactions(np.arange(0, len(ends) + 1, 2), ends, quoted, trusted=True)
    with open_output(destination) as stream:
        for text in lines.text_pieces():
            write_all(stream, text.tobytes().replace(b" \n", b"\n"))


def _check_adjacency(offsets: ArrayLike, neighbours: ArrayLike, names: Names) -> None:
    arcs = check_lists(offsets, neighbours, names)
    if np.size(offsets) != len(names) + 1:
        raise InputError(f"{len(names)} names need {len(names) + 1} offsets")
    reverse = arcs << 32 | arcs >> 32
    if (np.diff(arcs) <= 0).any() or (arcs == reverse).any() or (arcs != np.sort(reverse)).any():
        raise InputError(
            "each list of neighbours must be ascending and must not hold its own vertex, and each "
            "edge must be in two lists; `fimine.read_graph` takes edges in any form"
        )


def _quote(name: object) -> str:
    text = str(name)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


@entry()
def _list_arcs(ends: NDArray[np.int32], arcs: NDArray[np.int64], first: int, end: int) -> None:
    """Write each pair both ways, as words that sort by tail and then by head."""
    for pair in range(first, end):
        one, other = np.int64(ends[2 * pair]), np.int64(ends[2 * pair + 1])
        arcs[2 * pair], arcs[2 * pair + 1] = one << 32 | other, other << 32 | one


@entry()
def _split_arcs(
    arcs: NDArray[np.int64], offsets: NDArray[np.int64], neighbours: NDArray[np.int32]
) -> None:
    """Keep the head of each distinct arc that is no loop, and note where each list ends."""
    count, last = 0, -1
    for arc in arcs:
        neighbours[count] = arc
        count += (arc != last) & (arc >> 32 != arc & 0xFFFFFFFF)
        offsets[(arc >> 32) + 1], last = count, arc
