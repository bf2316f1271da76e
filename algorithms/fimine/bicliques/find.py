"""The public function that finds bicliques."""

from functools import partial
from typing import Any

from fimine.bicliques.kind import BICLIQUES
from fimine.data.lengths import UNLIMITED, Lengths
from fimine.errors import check_integer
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
    min_left: int | None = None,
    min_right: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Results[tuple[tuple[Any, ...], tuple[Any, ...]]]:
    """Set up a search for maximal bicliques. It runs when a result is asked for.

    A *biclique* is a non-empty set of vertices from each side of a bipartite graph, with every
    edge between the two sets. Its length is that of both sets together. `edges` is as for
    `read_bipartite_graph`, and `options` are that function's and the miner's own. `min_left` and
    `min_right` leave out the bicliques with a smaller side. `miner` is "mbe" or any miner of closed
    itemsets. The only task is "maximal".

    >>> found = find_bicliques([(1, "a"), (1, "b"), (2, "b")])
    >>> sorted((sorted(left), sorted(right)) for left, right in found)
    [([1], ['a', 'b']), ([1, 2], ['b'])]
    >>> find_bicliques([(1, "a"), (1, "b"), (2, "b")], min_left=2).count()
    1
    """
    reading = {name: options.pop(name) for name in BICLIQUES.data.read_options if name in options}
    chosen = get_miner(BICLIQUES.name, miner)
    options = chosen.resolve(task, options)
    min_sizes = _min_size("min_left", min_left), _min_size("min_right", min_right)
    lengths, n_threads = Lengths.parse(min_length, max_length), resolve_threads(threads)
    data = read_bipartite_graph(edges, threads=n_threads, **reading)
    settings: dict[str, Any] = {
        "lengths": lengths,
        "progress": progress,
        "title": "maximal bicliques",
    }
    if miner == BICLIQUES.reference_miner:
        search = partial(chosen.load(BICLIQUES.shape), data, min_sizes, task, **options)
    else:
        from fimine.bicliques.from_itemsets import add_occurrences, find_closed

        closed = find_closed(data, min_sizes, miner, n_threads, progress=progress, **options)
        search, settings["derived_from"] = partial(add_occurrences, data, closed), closed
        n_threads = 1  # the search for closed itemsets has threads of its own
    longest = 2 * data.graph.max_degree
    return Results(search, BICLIQUES.shape, data.names, longest, n_threads, **settings)


def _min_size(name: str, size: int | None) -> int:
    """A side is never empty, so a least size of 0 is the same as 1."""
    return 1 if size is None else min(max(check_integer(name, size, 0), 1), UNLIMITED)
