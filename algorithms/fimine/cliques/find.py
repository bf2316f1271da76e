"""The public function that finds cliques."""

from functools import partial
from typing import Any

from fimine.cliques.kind import CLIQUES
from fimine.data.lengths import Lengths
from fimine.miners import get_miner
from fimine.readers.read_graph import read_graph
from fimine.runtime.pool import resolve_threads
from fimine.search.results import Results


def find_cliques(
    graph: Any,
    task: str = CLIQUES.default_task,
    miner: str = CLIQUES.reference_miner,
    threads: int | None = None,
    *,
    min_length: int | None = None,
    max_length: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Results[tuple[Any, ...]]:
    """Set up a search for cliques. It runs when a result is asked for.

    A *clique* is a non-empty set of vertices of which every two are adjacent. `task` is "all" or
    "maximal" (no vertex can be added; an isolated vertex is one). `graph` is as for
    `read_graph`, and `options` are that function's and the miner's own. `threads=None` uses every
    core. `min_length` and `max_length` leave out the results of other sizes.

    >>> edges = [(1, 2), (2, 3), (3, 1), (3, 4)]
    >>> sorted(sorted(clique) for clique in find_cliques(edges))
    [[1, 2, 3], [3, 4]]
    >>> find_cliques(edges, task="all").count_by_length()
    {1: 4, 2: 4, 3: 1}
    """
    reading = {name: options.pop(name) for name in CLIQUES.data.read_options if name in options}
    chosen = get_miner(CLIQUES.name, miner)
    options, n_threads = chosen.resolve(task, options), resolve_threads(threads)
    lengths = Lengths.parse(min_length, max_length)
    graph = read_graph(graph, threads=n_threads, **reading)
    # A clique of k vertices has k(k - 1)/2 edges.
    longest = min(graph.max_degree, int((2 * graph.n_edges) ** 0.5)) + 1
    search = partial(chosen.load(CLIQUES.shape), graph, task, **options)
    return Results(
        search, CLIQUES.shape, graph.names, longest, n_threads, lengths=lengths, progress=progress
    )
