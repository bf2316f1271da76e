"""Itemsets computed from their definitions, and random databases on which to compare miners."""

import itertools
import random

from fimine.miners import PythonMiner, list_miners

LECTURE = [[1, 2, 5, 6, 7, 9], [2, 3, 4, 5], [1, 2, 7, 8, 9], [1, 7, 9], [2, 7, 9], [2]]


class TooMany(Exception):
    pass


def brute_force(rows, min_support, task, limit=None):
    """Each non-empty itemset of the task, as a dict from frozenset to support."""
    columns = {}
    for number, row in enumerate(rows):
        for item in row:
            columns[item] = columns.get(item, 0) | 1 << number

    def closure(occurrences):
        return frozenset(i for i, column in columns.items() if column & occurrences == occurrences)

    # Grow each itemset by every item. Closed ones grow into closures, so they can be long.
    everything = (1 << len(rows)) - 1
    root = frozenset() if task == "all" else closure(everything)
    found = {root: everything} if len(rows) >= min_support else {}
    pending, extensible = list(found), set()
    while pending:
        itemset = pending.pop()
        for item in columns.keys() - itemset:
            occurrences = found[itemset] & columns[item]
            if occurrences.bit_count() >= min_support:
                extensible.add(itemset)
                grown = itemset | {item} if task == "all" else closure(occurrences)
                if grown not in found:
                    found[grown] = occurrences
                    pending.append(grown)
        if limit and len(found) > limit:
            raise TooMany
    return {
        itemset: occurrences.bit_count()
        for itemset, occurrences in found.items()
        if itemset and not (task == "maximal" and itemset in extensible)
    }


def as_dict(results):
    """The results of a search, checked for repeats of an itemset or of an item."""
    listed = list(results)
    found = {frozenset(items): support for items, support in listed}
    assert len(found) == len(listed)
    assert sum(map(len, found)) == sum(len(items) for items, _ in listed)
    return found


def random_rows(seed, n_rows, n_items):
    """Random noise over a few planted patterns, with repeated rows and items that copy others."""
    rng = random.Random(seed)
    items = range(n_items)
    density = min(0.9, rng.choice([1, 3, 8, 20]) / n_items)
    patterns = [
        rng.sample(items, rng.randint(1, min(n_items, 7))) for _ in range(rng.randint(1, 9))
    ]
    rows = []
    for _ in range(n_rows):
        row = {item for item in items if rng.random() < density}
        row.update(item for item in rng.choice(patterns) if rng.random() < 0.9)
        rows.append(set(rng.choice(rows)) if rows and rng.random() < 0.15 else row)
    for item in rng.sample(items, min(n_items, rng.randint(0, 3))):
        original = rng.choice([None, *rng.sample(items, 1)])
        for row in rows:
            (row.add if original is None or original in row else row.discard)(item)
    return [rng.sample(sorted(row), len(row)) for row in rows]


def lowest_feasible_support(rows, task, limit):
    """The lowest support, roughly, at which brute force finds at most `limit` itemsets."""
    support, expected = len(rows) + 1, {}
    while support > 1:
        lower = support * 2 // 3
        try:
            support, expected = lower, brute_force(rows, lower, task, limit)
        except TooMany:
            break
    return support, expected


def variants(compiled_only=False):
    """Each miner's name with each combination of its options."""
    for miner in list_miners("itemsets"):
        if compiled_only and isinstance(miner, PythonMiner):
            continue
        for values in itertools.product(*(option.choices for option in miner.options.values())):
            yield miner.name, dict(zip(miner.options, values, strict=True))
