"""A brute-force miner for tests, which serves both as a callable and as a command.

The command, `toy_miner.py INPUT TASK SUPPORT [DEFECT]`, prints the itemsets to standard output,
including the empty set. DEFECT makes its answer wrong in a known way.
"""

import sys
from itertools import combinations


def mine(path, task, support):
    with open(path) as file:  # noqa: PTH123
        rows = [set(line.split()) for line in file]
    if support is None:
        return cliques(rows, task)
    items = sorted(set().union(*rows))
    subsets = (frozenset(s) for n in range(len(items) + 1) for s in combinations(items, n))
    counts = {subset: sum(subset <= row for row in rows) for subset in subsets}
    frequent = {subset: count for subset, count in counts.items() if count >= support}
    return [
        (sorted(subset), count)
        for subset, count in frequent.items()
        if task == "all"
        or not any(subset < s and (task == "maximal" or c == count) for s, c in frequent.items())
    ]


def cliques(edges, task):
    vertices = sorted(set().union(*edges))
    subsets = (set(s) for n in range(1, len(vertices) + 1) for s in combinations(vertices, n))
    found = [s for s in subsets if all({u, v} in edges for u, v in combinations(s, 2))]
    return [sorted(s) for s in found if task == "all" or not any(s < other for other in found)]


if __name__ == "__main__":
    path, task, support, *defect = sys.argv[1:]
    results = mine(path, task, int(support))
    if defect == ["drop"]:
        results.pop()
    elif defect == ["repeat"]:
        results.append(results[-1])
    elif defect == ["miscount"]:
        results[-1] = results[-1][0], 99
    for items, count in results:
        print(*items, f"#SUP: {count}" if defect == ["spmf"] else f"({count})")
    if defect == ["cut"]:
        print("1 2 (", end="")
