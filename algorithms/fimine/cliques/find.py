"""The public function that finds cliques."""

from functools import partial, reduce
from typing import Any

import numpy as np

from fimine.cliques.kind import CLIQUES
from fimine.data.graph import Graph
from fimine.data.lengths import Lengths
from fimine.errors import check_integer
from fimine.miners import get_miner
from fimine.readers.read_graph import read_graph
from fimine.runtime.pool import resolve_threads
from fimine.search.results import Results, describe_filters


def find_cliques(
    graph: Any,
    task: str = CLIQUES.default_task,
    miner: str = CLIQUES.reference_miner,
    threads: int | None = None,
    *,
    top: int | None = None,
    containing: Any = None,
    excluding: Any = None,
    min_length: int | None = None,
    max_length: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Results[tuple[Any, ...]]:
    """Set up a search for cliques. It runs when a result is asked for.

    A *clique* is a non-empty set of vertices of which every two are adjacent. `task` is "all" or
    "maximal" (no vertex can be added; an isolated vertex is one). `graph` is as for
    `read_graph`, and `options` are that function's and the miner's own. `threads=None` uses every
    core. `min_length` and `max_length` leave out the results of other sizes. `containing`
    keeps those that hold all the given vertices, and `excluding` those that hold none of them.
    `top` keeps that many of the largest that remain, with their ties and in order.

    >>> edges = [(1, 2), (2, 3), (3, 1), (3, 4)]
    >>> sorted(sorted(clique) for clique in find_cliques(edges))
    [[1, 2, 3], [3, 4]]
    >>> find_cliques(edges, task="all").count_by_length()
    {1: 4, 2: 4, 3: 1}
    >>> list(find_cliques(edges, top=1)), list(find_cliques(edges, top=1, containing=[4]))
    ([(1, 2, 3)], [(3, 4)])
    """
    reading = {name: options.pop(name) for name in CLIQUES.data.read_options if name in options}
    chosen = get_miner(CLIQUES.name, miner)
    options, n_threads = chosen.resolve(task, options), resolve_threads(threads)
    lengths = Lengths.parse(min_length, max_length)
    k = None if top is None else check_integer("top", top, 1)
    graph = read_graph(graph, threads=n_threads, **reading)
    required, excluded = (
        () if names is None else graph.names.ids_of(names, "vertex")
        for names in (containing, excluding)
    )
    title = f"{task} cliques{describe_filters(graph.names, required, excluded)}"
    if required:
        graph, required, excluded = _around(graph, required, excluded)
    # The filters that the search does not apply itself.
    filters = {"containing": () if task == "maximal" else required, "excluding": excluded}
    if miner == CLIQUES.reference_miner:
        options["excluding"] = filters.pop("excluding")
    # A clique of k vertices has k(k - 1)/2 edges.
    longest = min(graph.max_degree, int((2 * graph.n_edges) ** 0.5)) + 1
    search = partial(chosen.load(CLIQUES.shape), graph, task, **options)
    settings: dict[str, Any] = {"lengths": lengths, "progress": progress, **filters}
    settings["title"] = title
    found: Results[Any] = Results(
        search, CLIQUES.shape, graph.names, longest, n_threads, **settings
    )
    if k is None:
        return found
    from fimine.cliques.top import LargestCliques

    return LargestCliques(found, k)


def _around(
    graph: Graph, required: tuple[int, ...], excluded: tuple[int, ...]
) -> tuple[Graph, tuple[int, ...], tuple[int, ...]]:
    """The subgraph that has the cliques with all the required vertices, and the ids in it.

    Its maximal cliques are exactly those of `graph` that hold the required vertices.
    """
    vertices = reduce(np.intersect1d, (np.union1d(graph.neighbours_of(v), v) for v in required))
    if not np.isin(required, vertices).all() or set(required) & set(excluded):
        vertices = vertices[:0]

    def renumber(ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(np.flatnonzero(np.isin(vertices, ids)).tolist())

    return graph.subgraph(vertices), renumber(required), renumber(excluded)
