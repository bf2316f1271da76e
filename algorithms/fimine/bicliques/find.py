"""The public function that finds bicliques."""

from functools import partial
from typing import Any

from fimine.bicliques.kind import BICLIQUES
from fimine.bicliques.search import add_occurrences
from fimine.data.lengths import Lengths
from fimine.itemsets.find import find_itemsets
from fimine.miners import get_miner
from fimine.readers.read_graph import read_bipartite_graph
from fimine.runtime.pool import resolve_threads
from fimine.search.results import Results


def find_bicliques(
    edges: Any,
    miner: str = BICLIQUES.reference_miner,
    threads: int | None = None,
    *,
    task: str = BICLIQUES.default_task,
    min_length: int | None = None,
    max_length: int | None = None,
    progress: bool = True,
    input_format: str | None = None,
    **options: Any,
) -> Results[tuple[tuple[Any, ...], tuple[Any, ...]]]:
    """Set up a search for maximal bicliques. It runs when a result is asked for.

    A *biclique* is a non-empty set of vertices from each side of a bipartite graph, with every
    edge between the two sets. Its length is that of both sets together. `edges` and `input_format`
    are as for `read_bipartite_graph`. `miner` is any miner of closed itemsets, and `options` are
    its own. The only task is "maximal".

    >>> found = find_bicliques([(1, "a"), (1, "b"), (2, "b")])
    >>> sorted((sorted(left), sorted(right)) for left, right in found)
    [([1], ['a', 'b']), ([1, 2], ['b'])]
    """
    options = get_miner(BICLIQUES.name, miner).resolve(task, options)
    lengths, n_threads = Lengths.parse(min_length, max_length), resolve_threads(threads)
    data = read_bipartite_graph(edges, input_format, n_threads)
    rows = data.as_transactions()
    closed = find_itemsets(rows, 1, "closed", miner, n_threads, progress=progress, **options)
    return Results(
        partial(add_occurrences, data, closed),
        BICLIQUES.shape,
        data.names,
        longest=2 * data.graph.max_degree,
        n_threads=1,  # the search for closed itemsets has threads of its own
        lengths=lengths,
        progress=progress,
        derived_from=closed,
    )
