"""The public functions that read a graph from a file or an object."""

import logging
import os
from typing import Any

import numpy as np

from fimine.data.bipartite import BipartiteGraph
from fimine.data.graph import Graph
from fimine.errors import InputError
from fimine.readers.graphs.pairs import Pairs
from fimine.runtime.pool import resolve_threads

logger = logging.getLogger("fimine")


def _read_pairs(source: Any, format: str | None, n_threads: int) -> Pairs:
    if isinstance(source, str | os.PathLike):
        from fimine.readers.graphs.files import read_pairs

        return read_pairs(source, format, n_threads)
    from fimine.readers.graphs.objects import to_pairs

    return to_pairs(source)


def read_graph(source: Any, format: str | None = None, threads: int | None = None) -> Graph:
    """Load a simple, undirected graph, so that several searches can use it.

    Loops and repeated edges are dropped, and each arc of a directed graph becomes an edge.

    `source` is a path, an iterable of pairs, an array or a data frame with two columns, a mapping
    from vertices to their neighbours, a SciPy sparse matrix, or a networkx or igraph graph. The
    `format` of a file is "edges", "dimacs", "dimacs-binary", "metis" or "mtx", and is detected if
    it is None. With `threads=None`, a large graph is read on every core.
    """
    if isinstance(source, Graph):
        return source
    n_threads = resolve_threads(threads)
    ends, names, directed, shape, *_ = _read_pairs(source, format, n_threads)
    where = f"{source}: " if isinstance(source, str | os.PathLike) else ""
    if shape and shape[0] != shape[1]:
        raise InputError(
            f"{where}an adjacency matrix must be square, not {shape[0]} by {shape[1]}; "
            "if its rows and columns are the sides of a bipartite graph, search it for bicliques"
        )
    graph = Graph.from_pairs(ends, names, n_threads)
    if directed and np.count_nonzero(ends[:, 0] != ends[:, 1]) != 2 * graph.n_edges:
        logger.warning("%sthe graph is directed, so each arc is taken as an edge", where)
    return graph


def read_bipartite_graph(
    source: Any, format: str | None = None, threads: int | None = None
) -> BipartiteGraph:
    """Load a bipartite graph for several searches. The arguments are those of `read_graph`.

    The two sides are the two columns of the edges, or the rows and the columns of a matrix. A name
    that is on both sides stands for two different vertices.
    """
    if isinstance(source, BipartiteGraph):
        return source
    n_threads = resolve_threads(threads)
    pairs = None if isinstance(source, Graph) else _read_pairs(source, format, n_threads)
    if pairs is None or pairs.unordered:
        raise InputError(
            "an undirected graph has no sides, since it does not record which end of an edge is on "
            "the left; pass its edges as pairs (left, right)"
        )
    ends = np.concatenate([pairs.ends, pairs.ends[:, ::-1]]) if pairs.mirrored else pairs.ends
    return BipartiteGraph.from_pairs(ends, pairs.names, n_threads)
