"""The miner that `gate_rates.py` commits, changes and checks: Eclat on Python's integers.

It is both a callable and a command, `gate_subject.py INPUT SUPPORT`. A job repeats the whole
search, so that a head can add a known share of work.
"""

import sys

# The keys are supports, which distinguish the two cells that a head may change from the others.
SEARCHES = dict.fromkeys([26, 27, 28], 10)
TABLE_MB = {26: 20, 27: 0, 28: 0}
# A head adds its change here.


def mine(path, task, support):
    table = b"x" * (TABLE_MB.get(support, 0) << 20)
    for _ in range(SEARCHES.get(support, 1)):
        found = list(search(path, support))
    del table
    return found


def search(path, support):
    covers = {}
    with open(path) as file:  # noqa: PTH123, since importing pathlib would double the start-up
        for row, line in enumerate(file):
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


if __name__ == "__main__":
    results = mine(sys.argv[1], "all", int(sys.argv[2]))
    sys.stdout.write("".join(f"{' '.join(items)} ({count})\n" for items, count in results))
