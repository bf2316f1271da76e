"""Results as a pandas frame."""

import gc
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fimine.sinks.batches import Batch
from fimine.sinks.tuples import to_frozensets


def make_frame(batches: Iterator[Batch], names: NDArray[np.object_], n_rows: int | None) -> Any:
    """mlxtend's columns and `count`; for cliques, which have no `n_rows`, `clique` and `size`."""
    acyclic = not any(map(gc.is_tracked, names))
    parts = []
    numbers: list[NDArray[Any]] = [np.empty(0, np.int64)]
    for batch in batches:
        parts.append(to_frozensets(batch, names, acyclic))
        numbers.append(np.diff(batch.ends, prepend=0) if n_rows is None else batch.supports)
    counts = np.concatenate(numbers)
    sets = pd.Series(np.fromiter(chain(*parts), object, len(counts)), dtype=object, copy=False)
    if n_rows is None:
        return pd.DataFrame({"clique": sets, "size": counts}, copy=False)
    return pd.DataFrame({"support": counts / n_rows, "itemsets": sets, "count": counts}, copy=False)
