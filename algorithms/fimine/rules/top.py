"""The k best rules by one measure, chosen from a stream of rules that is not stored."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from fimine.sinks.batches import Batch, join_batches, take_results
from fimine.sinks.ordering import NameOrder

Score = Callable[[Batch], NDArray[np.float64]]


def best_rules(rules: Iterable[Batch], k: int, score: Score, by_name: NameOrder) -> Batch:
    """The best first. Ties go to the higher count, and then by the names of the two sides."""
    held, n_held, least = [join_batches([])], 0, (-np.inf, 0)
    for batch in rules:
        scores = score(batch)
        is_candidate = (scores > least[0]) | ((scores == least[0]) & (batch.supports >= least[1]))
        if len(candidates := np.flatnonzero(is_candidate)):
            held.append(by_name.apply(take_results(batch, candidates)))
            n_held += len(candidates)
        if n_held >= 2 * k:
            best = _first(join_batches(held), k, score, by_name.divider)
            held, n_held, least = [best], k, (score(best)[-1], best.supports[-1])
    return _first(join_batches(held), k, score, by_name.divider)


def _first(rules: Batch, k: int, score: Score, divider: int | None) -> Batch:
    # A side that ends sorts before one that goes on, as in the comparison of tuples.
    lengths = np.diff(rules.ends, prepend=0)
    ids = np.full((len(lengths), lengths.max(initial=0)), -1, np.int32)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = rules.items
    ids[ids == divider] = -1
    return take_results(rules, np.lexsort([*ids.T[::-1], -rules.supports, -score(rules)])[:k])
