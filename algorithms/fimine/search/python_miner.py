"""Running a miner that is a plain Python generator, as if it were a compiled search."""

from array import array
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fimine.data.transactions import Transactions
from fimine.errors import InputError
from fimine.native.jit import entry
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, emit, flush, put

if TYPE_CHECKING:
    from fimine.data.graph import Graph

Generator = Callable[..., Iterable[Any]]

_BATCH = 1 << 12  # words


def search_itemsets(
    name: str,
    generate: Generator,
    data: Transactions,
    min_support: int,
    task: str,
    pool: WorkerPool,
    /,
    **options: Any,
) -> None:
    rows = [sorted(row) for row in _split(data.offsets, data.items)]
    results = generate(rows, min_support, task, **options)
    _record(name, results, data.n_items, pool)


def search_cliques(
    name: str, generate: Generator, graph: "Graph", task: str, pool: WorkerPool, /, **options: Any
) -> None:
    cliques = generate(list(map(set, _split(graph.offsets, graph.neighbours))), task, **options)
    _record(name, ((clique, 0) for clique in cliques), graph.n_vertices, pool)


def _split(offsets: NDArray[np.int64], ids: NDArray[np.int32]) -> list[list[int]]:
    listed = ids.tolist()
    return [listed[start:end] for start, end in pairwise(offsets.tolist())]


def _record(name: str, results: Iterable[Any], n_ids: int, pool: WorkerPool) -> None:
    """Pass results on in batches. Compiled code trusts its input, so each is checked here."""
    words = array("i")
    for result in results:
        pool.check()
        try:
            items, support = result
            ids, supports = array("i", iter(items)), array("i", [support])
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name} yielded {result!r}, which is not (ids, support)") from None
        if not ids:
            continue
        if len(ids) > pool.longest or min(ids) < 0 or max(ids) >= n_ids or support < 0:
            raise InputError(f"{name} yielded {result!r}, which cannot be in this data")
        words.append(len(ids))
        words += supports + ids
        if len(words) >= _BATCH:
            _replay(pool.out, np.array(words, np.int32))
            del words[:]
    _replay(pool.out, np.array(words, np.int32))


@entry()
def _replay(out: RecordBuffer, words: NDArray[np.int32]) -> None:
    """Report the results in `words`, each a length, a support and the ids."""
    start = 0
    while start < len(words):
        length = words[start]
        for position in range(length):
            put(out, position, words[start + 2 + position])
        emit(out, length, words[start + 1])
        start += 2 + length
    flush(out)
