"""Generators of valid random files, and a way to damage them. `rng` is a `random.Random`."""

import csv
import io

import numpy as np

LENGTHS = [1, 2, 7, 8, 9, 15, 16, 17, 63, 64, 65, 130]  # near the sizes of words and vectors
INSERTIONS = [
    *(bytes([byte]) for byte in b'\0\x01\x0b\x1c\t\n\r "#%(),-.0019;aecp\x7f\x80\xff'),
    *(b"\r\n", b'""', b"\xef\xbb\xbf", b"#SUP:", b"2147483648", b"9" * 30, b"\n" * 70, b" " * 70),
]


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randint(0, len(data))
        match rng.randrange(6):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + rng.choice(LENGTHS)]
            case 2:
                data[at:at] = data[rng.randint(0, len(data)) :][: rng.choice(LENGTHS)]
            case 3:
                data[at : at + 1] = rng.randbytes(1)
            case _:
                data[at : at + rng.randrange(2)] = rng.choice(INSERTIONS)
    return bytes(data)


def _names(rng, letters="abz_é"):
    def name():
        if rng.random() < 0.5:
            return "0" * (rng.random() < 0.1) + str(rng.randrange(10 ** rng.randint(1, 10)))
        return "w" + "".join(rng.choices(letters, k=rng.choice(LENGTHS) - 1)).rstrip()

    if rng.random() < 0.2:
        return list("123456789")  # One-byte names put the most tokens into a buffer.
    return [name() for _ in range(rng.choice([1, 3, 40]))]


def _times(rng):
    return range(rng.choice([1, 2, 5, 30, 150]))


def _text(rng, lines, blanks=(" ", "  ", "\t")):
    blank, end = rng.choice(blanks), rng.choice(["\n", "\r\n", "\r", " \n"])
    return (
        end.join(blank.join(map(str, line)) for line in lines) + end * rng.randrange(2)
    ).encode()


def _csv(rng, rows):
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"])).writerows(rows)
    return text.getvalue().encode()


def _graph(rng):
    n = rng.choice([2, 9, 70])
    return n, sorted({tuple(sorted(rng.sample(range(1, n + 1), 2))) for _ in _times(rng)})


def fimi(rng):
    names = _names(rng)
    return _text(rng, [rng.choices(names, k=rng.choice([0, 1, 3, 40])) for _ in _times(rng)])


def answers(rng):
    names, form = _names(rng), rng.choice(["({})", "#SUP: {}"])
    lines = [rng.choices(names, k=rng.randrange(5)) for _ in _times(rng)]
    return _text(rng, [[*line, form.format(rng.choice([1, 99, 2**31 - 1]))] for line in lines])


def edges(rng):
    names = _names(rng)
    pairs = [rng.choices(names, k=2) for _ in _times(rng)]
    return _text(rng, [["1", "1"], *pairs, ["# the end"]], blanks=(" ", "  "))


def csv_edges(rng):
    names = _names(rng, 'aaab ,"é')
    return _csv(rng, [["1", "1"], *(rng.choices(names, k=2) for _ in _times(rng))])


def baskets(rng):
    names = _names(rng, 'aaab ,"é')
    return _csv(rng, [rng.choices(names, k=rng.randint(1, 6)) for _ in _times(rng)])


def long(rng):
    keys, names = _names(rng), _names(rng, 'aaab ,"é')
    return _csv(rng, [[rng.choice(keys), rng.choice(names)] for _ in _times(rng)])


def dimacs(rng):
    n, pairs = _graph(rng)
    return _text(rng, [["c", "x"], ["p", "edge", n, len(pairs)], *(["e", *p] for p in pairs)])


def binary_dimacs(rng):
    n, pairs = _graph(rng)
    matrix = np.zeros((n, n), bool)
    for one, other in pairs:
        matrix[other - 1, one - 1] = True
    preamble = f"c x\np edge {n} {len(pairs)}\n"
    rows = (np.packbits(matrix[vertex, : vertex + 1]).tobytes() for vertex in range(n))
    return f"{len(preamble)}\n{preamble}".encode() + b"".join(rows)


def metis(rng):
    (n, pairs), code = _graph(rng), rng.choice([0, 1, 10, 11])
    lines = [[7] * (code // 10) for _ in range(n)]
    for pair in pairs:
        for one, other in (pair, pair[::-1]):
            lines[one - 1] += [other] + [3] * (code % 10)
    return _text(rng, [["% x"], [n, len(pairs), code], *lines])


def matrix_market(rng):
    (n, pairs), value_type = _graph(rng), rng.choice(["pattern", "real"])
    values = [[]] if value_type == "pattern" else [["1"], ["0"], ["-0.0e+00"], ["0.05"]]
    banner = ["%%MatrixMarket matrix coordinate", value_type, "symmetric"]
    return _text(rng, [banner, [n, n, len(pairs)], *([*p, *rng.choice(values)] for p in pairs)])
