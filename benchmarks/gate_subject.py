"""The miner that `gate_rates.py` commits, changes and checks: Eclat on Python's integers.

A job is ten complete searches, so that one more pass takes exactly a tenth longer.
"""

from pathlib import Path

# The keys are supports, which distinguish the two cells that a head may change from the others.
PASSES = {26: 10, 27: 10, 28: 10}
TABLE_MB = {26: 20, 27: 0, 28: 0}


def mine(path, task, support):
    table = b"x" * (TABLE_MB.get(support, 0) << 20)
    for _ in range(PASSES.get(support, 1)):
        found = list(search(path, support))
    del table
    return found


def search(path, support):
    covers = {}
    for row, line in enumerate(Path(path).read_text().splitlines()):
        for item in line.split():
            covers[item] = covers.get(item, 0) | 1 << row
    return extend((), sorted(covers.items()), -1, support)


def extend(itemset, tail, cover, support):
    frequent = [
        (item, both) for item, rows in tail if (both := rows & cover).bit_count() >= support
    ]
    for place, (item, rows) in enumerate(frequent):
        yield (*itemset, item), rows.bit_count()
        yield from extend((*itemset, item), frequent[place + 1 :], rows, support)
