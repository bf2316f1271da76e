"""Deciding from its occurrences alone whether a pattern is closed or maximal, as BIDE does.

A miner knows which items can follow a pattern. This module looks for an *insertion*: an item that
fits before one of the pattern's events, or into one. In one sequence, match the events before
event j as early as possible, and the others as late as possible. The items between these two
matches, the *period* of j, are exactly those that can be inserted before event j.

Now suppose that the late match may not end after the early one, and that some insertion still fits
in every sequence. Then it fits every extension of the pattern too, so none of those is closed or
maximal, and the search can skip them (BIDE's BackScan pruning).
"""

import numpy as np

from fimine.itemsets.task_numbers import ALL, CLOSED
from fimine.native.arena import Arena, alloc32, release
from fimine.native.bits import bit_length, lowest_bit
from fimine.native.jit import inlined, kernel
from fimine.native.pointers import Int32s, Int64s
from fimine.native.structs import Struct
from fimine.native.vectors import LANES32, LANES64, load, to_bits
from fimine.runtime.records import RecordBuffer, count_work, emit
from fimine.sequences.problem import Problem
from fimine.sequences.signatures import may_share_an_item


class Reporter(Struct):
    """One thread's means of deciding which frequent patterns are results."""

    problem: Problem
    out: RecordBuffer
    arena: Arena
    # The pattern in question. Its event j is `pattern[firsts[j]:firsts[j + 1]]`.
    pattern: Int32s
    firsts: Int32s
    n_events: int
    is_pruning: bool  # the late match ends where the early one does
    # Its sequences are matched only as far as they are needed; most questions end after a few.
    occurrences: Int32s  # those that have not been looked at
    rows: Int32s  # the sequence of each position
    last_row: int
    n_matched: int
    bounds: Int32s  # for each matched sequence, the start and the end of each period
    # Counting starts afresh without clearing: each sequence gets a new stamp, and each count starts
    # from a base that is above all earlier counts.
    stamps: Int64s  # for each item, the sequence in which it was last counted
    counts: Int64s
    stamp: int
    n_touched: int
    spare: Int64s  # room for one vector

    def __init__(self, problem: Problem, out: RecordBuffer) -> None:
        pattern, firsts = np.zeros((2, np.size(out.items)), np.int32)
        stamps, counts = np.zeros((2, problem.n_items), np.int64)
        super().__init__(problem=problem, out=out, arena=Arena(), pattern=pattern, firsts=firsts)
        self.stamps, self.counts, self.spare = stamps, counts, np.zeros(LANES64, np.int64)


@inlined
def report(
    reporter: Reporter, length: int, support: int, best: int, occurrences: Int32s, rows: Int32s
) -> bool:
    """Report the current pattern if it is a result, and return whether to search its extensions.

    `best` is the highest support of an extension. It need only be exact enough to show whether it
    is frequent, and whether it equals `support`. `rows[occurrence]` is an occurrence's sequence.
    """
    problem = reporter.problem
    may_extend = best >= problem.min_support and length < problem.max_length
    if problem.task == ALL:
        emit(reporter.out, length, support)
        return may_extend
    needed = support if problem.task == CLOSED else problem.min_support
    if best < needed and not _can_insert(
        reporter, length, support, needed, occurrences, rows, False
    ):
        emit(reporter.out, length, support)
        return may_extend
    return may_extend and not _can_insert(
        reporter, length, support, support, occurrences, rows, True
    )


@kernel
def _can_insert(
    reporter: Reporter,
    length: int,
    support: int,
    needed: int,
    occurrences: Int32s,
    rows: Int32s,
    is_pruning: bool,
) -> bool:
    """Whether one insertion fits in `needed` of the pattern's `support` sequences."""
    elements, n_events = reporter.out.items, 0
    if needed == support and not may_share_an_item(
        reporter.problem.signatures, elements, length, occurrences, support, rows, reporter.spare
    ):
        return False
    for index in range(length):
        reporter.pattern[index] = elements[index] >> 1
        reporter.firsts[n_events + 1] = index + 1
        n_events += elements[index] & 1
    mark = reporter.arena.top
    reporter.n_events, reporter.is_pruning = n_events, is_pruning
    reporter.occurrences, reporter.rows, reporter.last_row = occurrences, rows, -1
    reporter.bounds = alloc32(reporter.arena, 2 * (n_events + 1) * support)
    reporter.n_matched = reporter.n_touched = 0
    event, found = n_events, False
    while event and not found:
        event -= 1
        found = _fits_often(reporter, event, support, needed, False) or (
            reporter.problem.has_sets != 0 and _fits_often(reporter, event, support, needed, True)
        )
    release(reporter.arena, mark)
    count_work(reporter.out, length, 0, reporter.n_touched + 2 * length * reporter.n_matched)
    return found


@inlined
def _fits_often(reporter: Reporter, event: int, support: int, needed: int, joins: bool) -> bool:
    """Whether one item fits before an event, or else `joins` it, in `needed` sequences."""
    base = best = reporter.stamp
    for index in range(support):
        bounds = reporter.bounds + 2 * (reporter.n_events + 1) * index
        if index == reporter.n_matched:
            _match_next_row(reporter, bounds)
        reporter.stamp += 1
        if joins:
            best = max(best, _count_partners(reporter, event, bounds, base))
        else:
            best = max(best, _count_range(reporter, bounds[2 * event], bounds[2 * event + 1], base))
        if best - base + (support - 1 - index) < needed:
            return False
        if best - base >= needed:
            return True
    return False


@inlined
def _count_item(stamps: Int64s, counts: Int64s, item: int, stamp: int, base: int) -> int:
    count = max(counts[item], base) + (stamps[item] != stamp)
    stamps[item], counts[item] = stamp, count
    return count


@inlined
def _count_range(reporter: Reporter, start: int, end: int, base: int) -> int:
    """Count the items of a period, and return the highest count."""
    items, stamps, counts = reporter.problem.items, reporter.stamps, reporter.counts
    stamp, n_unseen, best, position = reporter.stamp, reporter.problem.n_frequent, base, start
    while position < end and n_unseen:  # A long period over few items soon has them all.
        item = items[position]
        n_unseen -= stamps[item] != stamp
        best = max(best, _count_item(stamps, counts, item, stamp, base))
        position += 1
    reporter.n_touched += position - start
    return best


@kernel
def _count_partners(reporter: Reporter, event: int, bounds: Int32s, base: int) -> int:
    """Count the items that can join an event in one sequence, and return the highest count."""
    problem, stamps, counts = reporter.problem, reporter.stamps, reporter.counts
    items, times, best = problem.items, problem.times, base
    own, last = reporter.pattern + reporter.firsts[event], reporter.firsts[event + 1] - 1
    # An extension may go on to match the last event anywhere later. So to allow pruning, a partner
    # must be in all those matches, and be below the last item, where no extension can add it.
    must_always_join = reporter.is_pruning and event == reporter.n_events - 1
    position, end = bounds[2 * event], bounds[2 * event + 3]
    if must_always_join:
        end = problem.starts[reporter.problem.rows[position] + 1] - 1
    reporter.n_touched += end - position
    first_match = position
    while position < end:
        event_end = _end_of_event(times, position)
        if _holds(reporter, position, event):
            for at in range(position, event_end):
                item = items[at]
                is_partner = not _is_among(item, own, reporter.pattern + last + 1)
                if is_partner and must_always_join:
                    is_partner = item < reporter.pattern[last] and _always_joins(
                        reporter, item, event, first_match, end
                    )
                if is_partner:
                    best = max(best, _count_item(stamps, counts, item, reporter.stamp, base))
            if must_always_join:
                break
        position = event_end
    return best


@kernel
def _always_joins(reporter: Reporter, item: int, event: int, position: int, end: int) -> bool:
    """Whether each match of an event in a range of positions also holds `item`."""
    items = reporter.problem.items
    while position < end:
        event_end = _end_of_event(reporter.problem.times, position)
        if _holds(reporter, position, event) and not _is_among(
            item, items + position, items + event_end
        ):
            return False
        position = event_end
    return True


@inlined
def _is_among(item: int, start: Int32s, end: Int32s) -> bool:
    index = 0
    while index < end - start and start[index] != item:
        index += 1
    return index < end - start


@inlined
def _end_of_event(times: Int32s, position: int) -> int:
    time = times[position]
    while times[position] == time:
        position += 1
    return position


@inlined
def _start_of_event(times: Int32s, position: int) -> int:
    while times[position - 1] == times[position]:
        position -= 1
    return position


@inlined
def _holds(reporter: Reporter, position: int, event: int) -> bool:
    """Whether the data's event, from `position` on, holds an event of the pattern."""
    items, times = reporter.problem.items, reporter.problem.times
    wanted, last, time = reporter.firsts[event], reporter.firsts[event + 1], times[position]
    while wanted < last and times[position] == time:
        wanted += items[position] == reporter.pattern[wanted]
        position += 1
    return wanted == last


@inlined
def _find_next(items: Int32s, position: int, item: int) -> int:
    """The first place of an item from `position` on. There must be one."""
    found = to_bits(load(items, position) == item)
    while not found:
        position += LANES32
        found = to_bits(load(items, position) == item)
    return position + lowest_bit(found)


@inlined
def _find_previous(items: Int32s, position: int, item: int) -> int:
    """The last place of an item before `position`. There must be one."""
    found = to_bits(load(items, position - LANES32) == item)
    while not found:
        position -= LANES32
        found = to_bits(load(items, position - LANES32) == item)
    return position - LANES32 + bit_length(found) - 1


@inlined
def _match(reporter: Reporter, row: int, bounds: Int32s, has_sets: bool) -> None:
    problem, n_events = reporter.problem, reporter.n_events
    items, times, pattern, firsts = problem.items, problem.times, reporter.pattern, reporter.firsts
    bounds[0] = position = problem.starts[row]
    for event in range(n_events):
        item = pattern[firsts[event] if has_sets else event]
        position = _find_next(items, position, item)
        while has_sets and not _holds(reporter, position, event):
            position = _find_next(items, position + 1, item)
        position = _end_of_event(times, position) if has_sets else position + 1
        bounds[2 * event + 2] = position
    if not reporter.is_pruning:
        position = problem.starts[row + 1] - 1
    bounds[2 * n_events + 1] = position
    for event in range(n_events - 1, -1, -1):
        item = pattern[firsts[event] if has_sets else event]
        position = _find_previous(items, position, item)
        while has_sets and not _holds(reporter, position, event):
            position = _find_previous(items, position, item)
        position = _start_of_event(times, position) if has_sets else position
        bounds[2 * event + 1] = position


@kernel
def _match_next_row(reporter: Reporter, bounds: Int32s) -> None:
    """Find the periods in the next sequence that holds the pattern."""
    while reporter.rows[reporter.occurrences[0]] == reporter.last_row:
        reporter.occurrences += 1
    row = reporter.last_row = reporter.rows[reporter.occurrences[0]]
    reporter.n_matched += 1
    if reporter.problem.has_sets:
        _match(reporter, row, bounds, True)
    else:
        _match(reporter, row, bounds, False)
