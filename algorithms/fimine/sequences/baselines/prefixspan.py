"""PrefixSpan with pseudo-projection (Pei et al., ICDE 2001).

A projected database is a list of occurrences, which point into the input. One pass over their
suffixes counts the extensions. Then, for each frequent extension, a further pass finds its
occurrences. Only the items that are infrequent in the whole input are ever removed. Closed and
maximal sequences are found as in BIDE; see `fimine.sequences.insertions`.
"""

import numpy as np

from fimine.data.sequences import Sequences
from fimine.itemsets.task_numbers import ALL
from fimine.native.arena import Arena, alloc32, release
from fimine.native.jit import entry, inlined, kernel
from fimine.native.pointers import Int32s
from fimine.native.structs import Struct
from fimine.runtime.pool import WorkerPool
from fimine.runtime.records import RecordBuffer, count_work
from fimine.sequences.insertions import Reporter, report
from fimine.sequences.problem import END, Problem, extend_pattern, latest_time


class _Search(Struct):
    """An extension is numbered `2 * item + joins`. Its count and size are 0 between two passes."""

    problem: Problem
    out: RecordBuffer
    reporter: Reporter
    arena: Arena
    counts: Int32s  # the sequences that hold each extension
    sizes: Int32s  # its occurrences
    last_rows: Int32s
    seen: Int32s  # the extensions that have been counted


def search(
    data: Sequences, min_support: int, task: str, pool: WorkerPool, max_gap: int | None = None
) -> None:
    problem = Problem(data, min_support, task, pool, max_gap)
    counts, sizes, last_rows, seen = np.zeros((4, 2 * data.n_items + 1), np.int32)
    state = _Search(problem=problem, out=pool.out, reporter=Reporter(problem, pool.out))
    state.arena, state.counts, state.sizes = Arena(), counts, sizes
    state.last_rows, state.seen = last_rows, seen
    _search_from_root(state)


@entry("prefixspan")
def _search_from_root(search: _Search) -> None:
    _grow(search, 0, search.problem.n_rows, search.problem.starts, search.problem.n_rows)


@kernel
def _grow(search: _Search, length: int, support: int, occurrences: Int32s, size: int) -> None:
    """Report the current pattern, and search its extensions."""
    problem, arena, counts, sizes = search.problem, search.arena, search.counts, search.sizes
    mark = arena.top
    is_last = length == problem.max_length and problem.task == ALL
    n_seen = 0 if is_last else _count(search, length, occurrences, size)
    frequent, n_frequent, best = alloc32(arena, 3 * n_seen), 0, 0
    for index in range(n_seen):
        extension, entry = search.seen[index], frequent + 3 * n_frequent
        entry[0], entry[1], entry[2] = extension, counts[extension], sizes[extension]
        n_frequent += counts[extension] >= problem.min_support
        best = max(best, counts[extension])
        counts[extension] = sizes[extension] = 0
    count_work(search.out, length, 1, 0)
    if length == 0 or report(search.reporter, length, support, best, occurrences, problem.rows):
        for index in range(n_frequent):
            entry, child_mark = frequent + 3 * index, arena.top
            item, joins = entry[0] >> 1, entry[0] & 1 != 0
            projected = alloc32(arena, entry[2])
            n_projected = _project(search, length, occurrences, size, item, joins, projected)
            extend_pattern(search.out, length, item, joins)
            _grow(search, length + 1, entry[1], projected, n_projected)
            release(arena, child_mark)
    release(arena, mark)


@inlined
def _tally(search: _Search, extension: int, row: int, n_seen: int) -> int:
    count = search.counts[extension]
    search.counts[extension] = count + ((count == 0) | (search.last_rows[extension] != row))
    search.sizes[extension] += 1
    search.last_rows[extension], search.seen[n_seen] = row, extension
    return n_seen + (count == 0)


@kernel
def _count(search: _Search, length: int, occurrences: Int32s, size: int) -> int:
    """Count the extensions, list them in `seen`, and return how many there are."""
    problem = search.problem
    items, times = problem.items, problem.times
    n_seen = reached = n_touched = 0
    for index in range(size):
        position, row = occurrences[index], problem.rows[occurrences[index]]
        time, latest = times[position - 1], latest_time(problem, position)
        while times[position] == time:
            n_seen = _tally(search, 2 * items[position] + 1, row, n_seen)
            position, n_touched = position + 1, n_touched + 1
        reached = max(reached, position)  # The suffixes in one sequence overlap.
        while times[reached] <= latest:
            n_seen = _tally(search, 2 * items[reached], row, n_seen)
            reached, n_touched = reached + 1, n_touched + 1
    count_work(search.out, length, 0, n_touched)
    return n_seen


@kernel
def _project(
    search: _Search,
    length: int,
    occurrences: Int32s,
    size: int,
    item: int,
    joins: bool,
    projected: Int32s,
) -> int:
    """List the occurrences of one extension, and return their number."""
    problem = search.problem
    items, times = problem.items, problem.times
    count = reached = n_touched = 0
    for index in range(size):
        position = occurrences[index]
        if problem.is_plain:
            reached = position
            while items[reached] != item and items[reached] != END:
                reached += 1
            if items[reached] == item:
                projected[count], count = reached + 1, count + 1
            n_touched += reached + 1 - position
            continue
        time = times[position - 1]
        latest = time if joins else latest_time(problem, position)
        while not joins and times[position] == time:
            position += 1
        reached = max(reached, position)
        while times[reached] <= latest:
            reached, n_touched = reached + 1, n_touched + 1
            if items[reached - 1] == item:
                projected[count], count = reached, count + 1
    count_work(search.out, length, 0, n_touched)
    return count
