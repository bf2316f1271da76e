"""Frequent sequences straight from their definition, and random databases to try them on."""

import random
from functools import cache


def as_events(row):
    return tuple(tuple(sorted(set(event))) for event in row if event)


def holds(row, pattern, max_gap=None):
    """Whether the events of a pattern are subsets of distinct events of a row, in order."""
    ends = None
    for event in pattern:
        matches = [at for at, own in enumerate(row) if own.issuperset(event)]
        if ends is not None:
            reach = len(row) if max_gap is None else max_gap + 1
            matches = [at for at in matches if any(0 < at - end <= reach for end in ends)]
        if not (ends := matches):
            return False
    return True


def one_item_shorter(pattern):
    for at, event in enumerate(pattern):
        for item in event:
            rest = tuple(other for other in event if other != item)
            yield pattern[:at] + (rest,) * bool(rest) + pattern[at + 1 :]


class TooMany(Exception):
    pass


@cache
def _frequent(rows, min_support, max_gap, limit):
    found, pending = {}, [((), [list(map(frozenset, row)) for row in rows])]
    has_sets = any(len(event) > 1 for row in rows for event in row)
    while pending:
        pattern, holders = pending.pop()
        for item in {item for row in holders for event in row for item in event}:
            longer = [(*pattern, (item,))]
            if has_sets and pattern and item > pattern[-1][-1]:
                longer.append((*pattern[:-1], (*pattern[-1], item)))
            for candidate in longer:
                own = [row for row in holders if holds(row, candidate, max_gap)]
                if len(own) >= min_support:
                    found[candidate] = len(own)
                    pending.append((candidate, own))
        if len(found) > limit:
            raise TooMany
    return found


def brute_force(rows, min_support, task="all", max_gap=None, limit=10**6):
    """Each result and its support."""
    frequent = _frequent(tuple(map(as_events, rows)), min_support, max_gap, limit)
    beaten = {
        shorter
        for pattern, support in (frequent.items() if task != "all" else ())
        for shorter in one_item_shorter(pattern)
        if task == "maximal" or frequent.get(shorter) == support
    }
    return {pattern: support for pattern, support in frequent.items() if pattern not in beaten}


def as_dict(found):
    listed = list(found)
    assert len(listed) == len(dict(listed)), "a result was reported twice"
    return dict(listed)


def random_rows(seed, n_rows, n_items, length, event_size=1):
    """Rows of up to `length` events, in which low items are the more common."""
    rng = random.Random(seed)
    weights = [1 / (item + 3) for item in range(n_items)]
    return [
        [
            rng.choices(range(n_items), weights, k=rng.randint(1, event_size))
            for _ in range(rng.choice([length, rng.randint(0, length)]))
        ]
        for _ in range(n_rows)
    ]
