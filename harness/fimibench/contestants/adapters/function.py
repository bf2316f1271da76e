"""Calls a user's function, and writes results that are Python objects as text.

This file runs under the user's interpreter, which may be Python 3.8 and may have neither fimibench
nor fimine. It learns the shape of a result from the job's settings.
"""

from __future__ import annotations

import sys
from operator import attrgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from fimibench.contestants.base import Job

MAX_PROFILED_FUNCTIONS = 1000


def run(job: Job) -> dict[str, Any]:
    return _profile(job) if job.work else _call(job)


def _profile(job: Job) -> dict[str, Any]:
    """The processor seconds of the costliest functions, without the Python code that they call."""
    import cProfile
    import time
    from collections import Counter
    from pathlib import Path

    profiler = cProfile.Profile(time.process_time, builtins=False)
    profiler.runcall(_call, job)
    seconds: Any = Counter()
    for entry in profiler.getstats():
        code: Any = entry.code
        # A comprehension or a lambda counts for the function around it.
        name = getattr(code, "co_qualname", code.co_name).partition(".<locals>.<")[0]
        seconds[f"{name} ({Path(code.co_filename).name})"] += entry.inlinetime
    return {"functions": dict(seconds.most_common(MAX_PROFILED_FUNCTIONS))}


def _call(job: Job) -> dict[str, Any]:
    function = attrgetter(job.settings["function"])(sys.modules[job.settings["module"]])
    if job.confidence is not None:
        rules = function(
            job.input, job.task, job.support, job.confidence, **job.settings["options"]
        )
        return write_or_count_rules(rules, job.output)
    results = function(job.input, job.task, job.support, **job.settings["options"])
    if job.settings["has_events"]:  # Each event is followed by -1, as SPMF writes it.
        results = (([w for e in events for w in (*e, -1)], n) for events, n in results)
    if job.settings["has_support"]:
        return write_or_count_itemsets(results, job.output)
    if job.settings["n_sides"] > 1:
        return _write_or_count_sides(results, job.output)
    return write_or_count_cliques(map(_without_support, results), job.output)


def write_or_count_itemsets(
    results: Iterable[tuple[Any, int]], output: str | None
) -> dict[str, Any]:
    """Write or count `(items, support)` pairs, except the empty set."""
    if output is None:
        return {"count": sum(1 for items, _ in results if len(items))}
    lines = (
        f"{' '.join(map(str, items))} ({support})\n" for items, support in results if len(items)
    )
    return _write(lines, output)


def write_or_count_rules(rules: Iterable[Any], output: str | None) -> dict[str, Any]:
    """Write or count `(antecedent, consequent, count, confidence)`, except with an empty side."""
    rules = (rule for rule in rules if len(rule[0]) and len(rule[1]))
    if output is None:
        return {"count": sum(1 for _ in rules)}
    lines = (
        f"{' '.join(map(str, left))} => {' '.join(map(str, right))} ({count}, {confidence:.6g})\n"
        for left, right, count, confidence in rules
    )
    return _write(lines, output)


def write_or_count_cliques(cliques: Iterable[Any], output: str | None) -> dict[str, Any]:
    """Write or count cliques, except the empty one."""
    if output is None:
        return {"count": sum(1 for clique in cliques if len(clique))}
    return _write((" ".join(map(str, clique)) + "\n" for clique in cliques if len(clique)), output)


def _write_or_count_sides(results: Iterable[Any], output: str | None) -> dict[str, Any]:
    """Write or count results such as `(left, right)`, except those that have an empty side."""
    results = (sides for sides in results if all(map(len, sides)))
    if output is None:
        return {"count": sum(1 for _ in results)}
    lines = (" | ".join(" ".join(map(str, side)) for side in sides) + "\n" for sides in results)
    return _write(lines, output)


def _write(lines: Iterable[str], output: str) -> dict[str, Any]:
    count = 0
    with open(output, "w", encoding="utf-8") as file:  # noqa: PTH123
        for line in lines:
            file.write(line)
            count += 1
    return {"count": count}


def _without_support(result: Any) -> Any:
    """Return the clique, which a function may yield alone or as `(clique, None)`."""
    is_pair = isinstance(result, tuple) and len(result) == 2
    return result[0] if is_pair and isinstance(result[0], (tuple, list, set, frozenset)) else result
