"""A reference reader for each format, in plain Python. An invalid file raises ValueError.

Transactions are returned as a list of sets of names, and a graph as its vertices and its set of
edges.
"""

import codecs
import csv
import io
import re


def lines_of(data):
    """Each line's tokens."""
    if b"\0" in data:
        raise ValueError("not text")
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
    return [re.findall(rb"[^\0- ]+", line) for line in lines]


def _without(lines, initials):
    return [line for line in lines if line and line[0][0] not in initials]


def _graph(vertices, pairs):
    edges = {frozenset(pair) for pair in pairs if pair[0] != pair[1]}
    return sorted(map(str, vertices)), {frozenset(map(str, edge)) for edge in edges}


def _numbered(n_vertices, pairs):
    pairs = [(int(one), int(other)) for one, other in pairs]
    if not all(1 <= end <= n_vertices for pair in pairs for end in pair):
        raise ValueError("no such vertex")
    return _graph(range(1, n_vertices + 1), pairs)


def fimi(data):
    return [{token.decode() for token in line} for line in lines_of(data) if line]


def answers(data):
    """Each result's tokens and support."""
    results = []
    for line in filter(None, lines_of(data)):
        match = re.fullmatch(rb"((?:\S+ )*)(?:\((\d{1,10})\)|#SUP: (\d{1,10}))", b" ".join(line))
        if not match or int(match[2] or match[3]) >= 2**31:
            raise ValueError("no support")
        if match[1]:
            results.append((match[1].split(), int(match[2] or match[3])))
    return results


def edges(data):
    pairs = [(one.decode(), two.decode()) for one, two, *_ in _without(lines_of(data), b"#%")]
    return _graph({end for pair in pairs for end in pair}, pairs)


def _fields(data):
    rows = csv.reader(io.StringIO(data.decode(), newline=""), skipinitialspace=True)
    return [[field.strip() for field in row] for row in rows if "".join(row).strip()]


def csv_edges(data):
    pairs = [(one, other) for one, other, *_ in _fields(data)]
    return _graph({end for pair in pairs for end in pair}, pairs)


def baskets(data):
    return [set(row) - {""} for row in _fields(data)]


def long(data):
    rows = {}
    for key, item, *_ in (row + [""] for row in _fields(data)):  # noqa: RUF005
        if key:
            rows.setdefault(key, set()).update({item} - {""})
    return list(rows.values())


def dimacs(data):
    header, *body = _without(lines_of(data), b"c#%")
    pairs = [line[line[0][0] in b"ea" :][:2] for line in _without(body, b"nvdx")]
    return _numbered(int(next(filter(bytes.isdigit, header[2:]))), pairs)


def binary_dimacs(data):
    length, rest = data.split(b"\n", 1)
    n_vertices = int(re.search(rb"(?<![^\r\n])\s*p\s+\w+\s+(\d+)", rest)[1])
    # The real reader adds a line end to a file that has none, so this one does too.
    matrix, pairs = io.BytesIO(rest[int(length) :] + b"\n"), []
    for vertex in range(n_vertices):
        row = matrix.read(vertex // 8 + 1)
        pairs += [(vertex + 1, v + 1) for v in range(vertex) if row[v // 8] & 128 >> v % 8]
    return _numbered(n_vertices, pairs)


def metis(data):
    lines = [line for line in lines_of(data) if not line or line[0][0] not in b"%#"]
    start = next(index for index, line in enumerate(lines) if line)
    n_vertices, _, code, n_weights, *_ = *map(int, lines[start]), 0, 0
    has_size, has_weights, has_edge_weights = map(int, f"{code:03}")
    own = slice(has_size + has_weights * max(n_weights, 1), None, 1 + has_edge_weights)
    pairs = [(v, other) for v, line in enumerate(lines[start + 1 :], 1) for other in line[own]]
    return _numbered(n_vertices, pairs)


def matrix_market(data):
    header, *body = _without(lines_of(data), b"%#")
    has_values = not re.match(rb"\s*%+[ \t]*MatrixMarket[^\r\n]*\spattern\s", data, re.IGNORECASE)
    pairs = [line[:2] for line in body if not (has_values and line[2:] and _is_zero(line[2]))]
    return _numbered(max(int(header[0]), int(header[1])), pairs)


def _is_zero(token):
    return re.fullmatch(rb"[+-]?[0.]+([eE].*)?", token) is not None
