"""Running a miner that is a plain Python generator, as if it were a compiled search."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fimine.errors import InputError
from fimine.native.jit import entry
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, emit, flush, set_item
from fimine.sinks.shape import ResultShape

_BATCH = 1 << 12  # words


def run_generator(
    name: str,
    generate: Callable[..., Iterable[Any]],
    shape: ResultShape,
    data: Any,
    /,
    *arguments: Any,
    **options: Any,
) -> None:
    """Take the place of a compiled `search(data, *thresholds, task, pool, **options)`."""
    *thresholds_and_task, pool = arguments
    results = generate(data.to_python(), *thresholds_and_task, **options)
    if shape.has_events:
        sequences = (_as_elements(name, result) for result in results)
        _record(name, sequences, 2 * len(data.names), range(1, data.n_rows + 1), pool, True)
    elif shape.has_support:
        _record(name, results, len(data.names), range(1, data.n_rows + 1), pool)
    else:
        _record(name, ((ids, 0) for ids in results), len(data.names), range(1), pool)


def _as_elements(name: str, result: Any) -> tuple[list[int], Any]:
    """Flatten a result whose pattern is a list of events; see `fimine.data.sequences`."""
    try:
        events, support = result
        sets = [sorted(event) for event in events]
        return [2 * item + (item == ids[-1]) for ids in sets for item in ids], support
    except (TypeError, ValueError):
        raise InputError(f"{name} yielded {result!r}, which is not (events, support)") from None


def _record(
    name: str,
    results: Iterable[Any],
    n_ids: int,
    possible_supports: range,
    pool: WorkerPool,
    may_repeat: bool = False,
) -> None:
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
        fits = len(ids) <= pool.longest and min(ids) >= 0 and max(ids) < n_ids
        if (
            not fits
            or not (may_repeat or len(set(ids)) == len(ids))
            or supports[0] not in possible_supports
        ):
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
            set_item(out, position, words[start + 2 + position])
        emit(out, length, words[start + 1])
        start += 2 + length
    flush(out)
