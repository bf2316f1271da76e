from itertools import pairwise


def rows_of(data):
    """Each row as a set of names, checked for repeats."""
    rows = [{data.names[i] for i in data.items[a:b]} for a, b in pairwise(data.offsets)]
    assert sum(map(len, rows)) == len(data.items)
    return rows
