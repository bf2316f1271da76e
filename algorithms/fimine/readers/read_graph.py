"""The public functions that read a graph from a file or an object."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fimine.data.bipartite import BipartiteGraph
from fimine.data.graph import Graph
from fimine.errors import InputError, OptionsNeeded
from fimine.readers.graphs.options import GraphOptions
from fimine.readers.graphs.pairs import Pairs
from fimine.readers.text.streams import about
from fimine.runtime.pool import resolve_threads

logger = logging.getLogger("fimine")

_USE_BICLIQUES = "search it for bicliques, with `--task bicliques` or `find_bicliques`"


def read_graph(
    source: Any, format: str | None = None, threads: int | None = None, **options: Any
) -> Graph:
    """Load a simple, undirected graph, so that several searches can use it.

    Loops and repeated edges are dropped, and each arc of a directed graph becomes an edge.

    `source` is a path, a list or an iterator of pairs, an array, a pandas, polars or Arrow table, a
    mapping from vertices to their neighbours, a matrix, or a networkx or igraph graph. With
    `threads=None`, a large graph is read on every core.

    The format is recognised, and if the source can be read in two ways, the error shows the options
    for each. `format`, or `input_format`, is one of the names in docs/cliques.md. `columns` names
    the two columns that have the ends of the edges. `header`, `comments`, `skip_lines`, `separator`
    and `encoding` are as for `read_transactions`.
    """
    if isinstance(source, Graph):
        return source
    n_threads = resolve_threads(threads)
    with _reading(source, "read_graph"):
        pairs = _read_pairs(source, format, options, False, n_threads)
        if pairs.shape and pairs.shape[0] != pairs.shape[1]:
            raise InputError(
                f"an adjacency matrix must be square, not {pairs.shape[0]} by {pairs.shape[1]}; if "
                f"its rows and columns are the sides of a bipartite graph, {_USE_BICLIQUES}"
            )
        if pairs.two_sided:
            raise InputError(f"{pairs.two_sided}; if this is a bipartite graph, {_USE_BICLIQUES}")
    graph = Graph.from_pairs(pairs.ends, pairs.names, n_threads)
    ends = pairs.ends
    if pairs.directed and np.count_nonzero(ends[:, 0] != ends[:, 1]) != 2 * graph.n_edges:
        notices = [pairs.notice, "the graph is directed, so each arc is taken as an edge"]
        pairs = pairs._replace(notice="; ".join(filter(None, notices)))
    _report(source, pairs, f"{graph.n_vertices:,} vertices and {graph.n_edges:,} edges")
    return graph


def read_bipartite_graph(
    source: Any, format: str | None = None, threads: int | None = None, **options: Any
) -> BipartiteGraph:
    """Load a bipartite graph for several searches. The arguments are those of `read_graph`.

    The two sides are the two columns of the edges, or the rows and the columns of a matrix. A name
    that is on both sides stands for two different vertices.
    """
    if isinstance(source, BipartiteGraph):
        return source
    n_threads = resolve_threads(threads)
    with _reading(source, "read_bipartite_graph"):
        is_graph = isinstance(source, Graph)
        pairs = None if is_graph else _read_pairs(source, format, options, True, n_threads)
        if pairs is None or pairs.unordered:
            raise InputError(
                "an undirected graph has no sides, since it does not record which end of an edge "
                "is on the left; pass its edges as pairs (left, right)"
            )
    ends = np.concatenate([pairs.ends, pairs.ends[:, ::-1]]) if pairs.mirrored else pairs.ends
    data = BipartiteGraph.from_pairs(ends, pairs.names, n_threads)
    left, right = map(len, data.names.side_ranges)
    _report(
        source,
        pairs,
        f"{left:,} left and {right:,} right vertices and {data.graph.n_edges:,} edges",
    )
    return data


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


@contextmanager
def _reading(source: Any, function: str) -> Iterator[None]:
    """Make errors name the file, and show the options that they ask for as those of `function`."""
    if _is_path(source):
        with about(source, function):
            yield
    else:
        try:
            yield
        except OptionsNeeded as error:
            raise OptionsNeeded(error.cause, error.choices, function) from None


def _read_pairs(
    source: Any, format: str | None, given: dict[str, Any], has_sides: bool, n_threads: int
) -> Pairs:
    options = GraphOptions.parse(**given | ({"input_format": format} if format else {}))
    if _is_path(source):
        from fimine.readers.graphs.files import read_pairs

        return read_pairs(source, options, has_sides, n_threads)
    from fimine.readers.graphs.objects import to_pairs

    return to_pairs(source, options, has_sides)


def _report(source: Any, pairs: Pairs, size: str) -> None:
    """Log in one line what was read from a file. It is a warning if something was assumed."""
    if _is_path(source):
        how = ", ".join([f"format {pairs.format}", *pairs.details])
        line = f"{source}: read {len(pairs.ends):,} pairs as {size} ({how})"
        if pairs.notice:
            logger.warning("%s; %s", line, pairs.notice)
        else:
            logger.info("%s", line)
    elif pairs.notice:
        logger.warning("%s", pairs.notice)
