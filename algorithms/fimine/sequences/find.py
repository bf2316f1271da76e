"""The public function that finds sequences."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fimine.data.lengths import Lengths
from fimine.data.sequences import ElementNames
from fimine.data.support import Support
from fimine.errors import InputError, check_integer
from fimine.itemsets.thresholds import count_support, parse_thresholds
from fimine.miners import get_miner
from fimine.readers.read_sequences import read_sequences
from fimine.runtime.pool import WorkerPool, resolve_threads
from fimine.search.results import Results
from fimine.sequences.kind import SEQUENCES


def find_sequences(
    data: Any,
    min_support: Support | float | str | None = None,
    task: str = SEQUENCES.default_task,
    max_gap: int | None = None,
    miner: str = SEQUENCES.reference_miner,
    threads: int | None = None,
    *,
    top: int | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Results[tuple[tuple[tuple[Any, ...], ...], int]]:
    """Set up a search for frequent sequences. It runs when a result is asked for.

    A sequence is a list of events, and an event is a set of items. A pattern is in a sequence if
    its events are subsets of distinct events, in order. Its *support* is the number of sequences
    that hold it, and its *length* is its number of items. `task` is "all", "closed" (no longer
    pattern that holds it has its support) or "maximal" (no such pattern is frequent). For the task
    "all", `max_gap` lets at most so many events lie between two matched ones; 0 gives substrings.

    `data` is whatever `read_sequences` takes, and `options` are that function's, or the miner's.
    The other arguments are those of `find_itemsets`. A result is a tuple of events, each a tuple
    of items, and its support.

    >>> visits = [["home", "shop", "cart"], ["home", "help", "cart"], ["shop", "home"]]
    >>> list(find_sequences(visits, top=1, min_length=2))
    [((('home',), ('cart',)), 2)]
    >>> find_sequences(visits, 2, max_gap=0).count_by_length()
    {1: 3}
    """
    chosen, lengths = get_miner(SEQUENCES.name, miner), Lengths.parse(min_length, max_length)
    support, k = parse_thresholds(SEQUENCES, task, min_support, top)
    reading = {name: options.pop(name) for name in SEQUENCES.data.read_options if name in options}
    options, n_threads = chosen.resolve(task, options), resolve_threads(threads)
    if max_gap is not None:
        options["max_gap"] = check_integer("the maximum gap", max_gap, 0)
        if task != "all":
            raise InputError(f"a maximum gap is only for the task all, not for {task}")
    sequences = read_sequences(data, threads=n_threads, **reading)
    count = count_support(SEQUENCES, support, sequences.n_rows)

    def search_at(support: int) -> Callable[[WorkerPool], None]:
        return partial(chosen.load(SEQUENCES.shape), sequences, support, task, **options)

    found: Results[Any] = Results(
        search_at(count),
        SEQUENCES.shape,
        ElementNames(sequences.names),
        sequences.longest,
        n_threads,
        n_rows=sequences.n_rows,
        lengths=lengths,
        progress=progress,
        title=f"{task} sequences with the support {support}",
    )
    if k is None:
        return found
    from fimine.itemsets.top import TopResults

    return TopResults(found, k, sequences, count, None if task == "maximal" else search_at)
