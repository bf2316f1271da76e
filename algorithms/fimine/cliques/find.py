"""The library's way in for cliques."""

import logging
import os
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from fimine.data.graph import Graph
from fimine.data.lengths import Lengths
from fimine.errors import InputError
from fimine.miners import get_miner
from fimine.readers.graphs.pairs import Pairs
from fimine.runtime.pool import resolve_threads
from fimine.search.results import Results

if TYPE_CHECKING:
    from fimine.bicliques.search import Bicliques

logger = logging.getLogger("fimine")


def _read_pairs(source: Any, format: str | None, n_threads: int) -> Pairs:
    if isinstance(source, str | os.PathLike):
        from fimine.readers.graphs.files import read_pairs

        return read_pairs(source, format, n_threads)
    from fimine.readers.graphs.objects import to_pairs

    return to_pairs(source)


def read_graph(source: Any, format: str | None = None, threads: int | None = None) -> Graph:
    """Load a graph once for many searches. Loops and repeats are dropped, and an arc is an edge.

    `source` is a file, an iterable of pairs, an array or frame of two columns, a mapping from
    vertices to their neighbours, a SciPy sparse matrix, or a graph of networkx or igraph. A file's
    `format` is "edges", "dimacs", "dimacs-binary", "metis" or "mtx"; None recognises it.
    `threads=None` uses every core for a large graph.
    """
    if isinstance(source, Graph):
        return source
    n_threads = resolve_threads(threads)
    ends, names, directed, shape, *_ = _read_pairs(source, format, n_threads)
    where = f"{source}: " if isinstance(source, str | os.PathLike) else ""
    if shape and shape[0] != shape[1]:
        raise InputError(
            f"{where}an adjacency matrix is square, not {shape[0]} by {shape[1]}; "
            "for a bipartite graph, ask for bicliques"
        )
    graph = Graph.from_pairs(ends, names, n_threads)
    if directed and np.count_nonzero(ends[:, 0] != ends[:, 1]) != 2 * graph.n_edges:
        logger.warning("%sthe graph is directed; each arc is taken as an edge", where)
    return graph


def find_cliques(
    graph: Any,
    task: str = "maximal",
    miner: str = "degeneracy",
    threads: int | None = None,
    *,
    min_length: int | None = None,
    max_length: int | None = None,
    progress: bool = True,
    input_format: str | None = None,
    **options: Any,
) -> Results[tuple[Any, ...]]:
    """Set up a search for cliques. It runs when a result is asked for.

    A *clique* is a non-empty set of vertices of which every two are adjacent. `task` is "all" or
    "maximal" (no vertex can be added; an isolated vertex is one). `graph` and `input_format` are as
    for `read_graph`. `threads=None` uses every core; `options` are the miner's own. `min_length`
    and `max_length` leave out the results of other sizes.

    >>> edges = [(1, 2), (2, 3), (3, 1), (3, 4)]
    >>> sorted(sorted(clique) for clique in find_cliques(edges))
    [[1, 2, 3], [3, 4]]
    >>> find_cliques(edges, task="all").count_by_length()
    {1: 4, 2: 4, 3: 1}
    """
    chosen = get_miner("cliques", miner)
    options, n_threads = chosen.resolve(task, options), resolve_threads(threads)
    lengths = Lengths.parse(min_length, max_length)
    graph = read_graph(graph, input_format, n_threads)
    # A clique of k vertices has k(k - 1)/2 edges.
    longest = min(graph.max_degree, int((2 * graph.n_edges) ** 0.5)) + 1
    search = partial(chosen.load(), graph, task, **options)
    return Results(
        search, graph.names, longest, n_threads, False, lengths=lengths, progress=progress
    )


def find_bicliques(
    edges: Any,
    miner: str = "lcm",
    threads: int | None = None,
    *,
    min_length: int | None = None,
    max_length: int | None = None,
    progress: bool = True,
    input_format: str | None = None,
) -> "Bicliques":
    """Set up a search for the maximal bicliques of a bipartite graph.

    The sides are the two columns of `edges`, or a matrix's rows and columns, and a name that is in
    both stands for two vertices. A *biclique* is a non-empty set from each side, with all edges
    between the two. Its length is that of both together. `miner` is any miner of closed itemsets.

    >>> found = find_bicliques([(1, "a"), (1, "b"), (2, "b")])
    >>> sorted((sorted(left), sorted(right)) for left, right in found)
    [([1], ['a', 'b']), ([1, 2], ['b'])]
    """
    from fimine.bicliques.search import Bicliques

    get_miner("itemsets", miner).resolve("closed", {})
    lengths = Lengths.parse(min_length, max_length)
    n_threads = resolve_threads(threads)
    pairs = None if isinstance(edges, Graph) else _read_pairs(edges, input_format, n_threads)
    if pairs is None or pairs.unordered:
        raise InputError("an undirected graph has no sides; pass its edges as pairs (left, right)")
    return Bicliques(pairs, miner, threads, lengths, progress)
