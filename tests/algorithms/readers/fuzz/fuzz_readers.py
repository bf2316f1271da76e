"""Fuzz the readers with bounds checks on, and compare them with the reference readers.

    python tests/algorithms/readers/fuzz/fuzz_readers.py FOLDER CASES [FIRST_SEED]

FOLDER keeps the file of the last case. After a crash, that file caused it.
"""

import faulthandler
import gzip
import io
import logging
import random
import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import random_files
import reference_readers

TIMEOUT_S = 300  # for one case, which may have to compile the readers
GRAPHS = {"edges": "edges", "csv_edges": "edges", "dimacs": "dimacs", "metis": "metis"}
GRAPHS |= {"binary_dimacs": "dimacs-binary", "matrix_market": "mtx"}
EDGE_OPTIONS = {"edges": {"header": False, "comments": True}}
EDGE_OPTIONS |= {"csv_edges": {"header": False, "separator": ","}}
TABLES = {"baskets": "basket", "long": "long"}
FORMATS = ["fimi", "answers", *GRAPHS, *TABLES]
# The csv module drops the quotes of `"Big" box`, which the real reader keeps.
_NOT_AS_THE_CSV_MODULE = rb'[^ -~\r\n]|(?<![^,\r\n]) *"(?:[^"]|"")*+" *[^ ,\r\n]'
# Damage that makes a reader choose a dialect or an encoding. The reference readers cannot do that,
# so such files are not compared.
OTHER_DIALECT = {
    "edges": rb'[\t,;|"\x80-\xff]|\A(?!1 +1\s)',
    "csv_edges": rb"",
    "baskets": _NOT_AS_THE_CSV_MODULE,
    "long": _NOT_AS_THE_CSV_MODULE,
}


def read(form, path, rng):
    """Read a file with the real reader, and return the data in the reference reader's form."""
    import fimine
    from fimine.itemsets.kind import ITEMSETS
    from fimine.readers.text.fimi import read_fimi
    from fimine.readers.text.streams import open_bytes

    if form == "answers":
        with open_bytes(path) as stream:
            digest = ITEMSETS.digest_of(stream)
        return digest.count, digest.value
    if form in GRAPHS:
        graph = fimine.read_graph(path, GRAPHS[form], **EDGE_OPTIONS.get(form, {}))
        graph.names.string_table.tobytes()
        names = [str(name) for name in graph.names]
        return sorted(names), {frozenset(names[end] for end in edge) for edge in graph.edges()}
    if form == "fimi":
        data = read_fimi(path, n_threads=rng.randint(1, 3))
    else:
        plain = {"header": False, "comments": False, "separator": ",", "item_separator": "none"}
        no_ids = {"id_column": "none"} if form == "baskets" else {}
        data = fimine.read_transactions(path, TABLES[form], input_format="csv", **plain, **no_ids)
    rows = [data.items[start:end] for start, end in zip(data.offsets, data.offsets[1:])]  # noqa: B905
    assert all(len(set(row)) == len(row) for row in rows)
    return sorted(sorted(str(data.names[item]) for item in row) for row in rows)


def read_with_reference(form, data):
    from fimine.itemsets.kind import ITEMSETS

    found = getattr(reference_readers, form)(data)
    if form == "answers":
        tidy = b"".join(b" %s (%d)\n" % (b" ".join(items[::-1]), n) for items, n in found[::-1])
        return len(found), ITEMSETS.digest_of(io.BytesIO(tidy)).value
    return found if form in GRAPHS else sorted(map(sorted, found))


def try_case(seed, path):
    import fimine
    import guard_pages
    from fimine.readers.text import streams

    rng, form = random.Random(seed), FORMATS[seed % len(FORMATS)]
    data, is_valid = getattr(random_files, form)(rng), rng.random() < 0.25
    data = data if is_valid else random_files.damaged(rng, data)
    path.write_bytes(gzip.compress(data) if rng.random() < 0.1 else data)
    guard_pages.at_end.value, streams.CHUNK_SIZE = rng.random() < 0.7, rng.choice([64, 100, 1000])
    try:
        found = read(form, path, rng)
    except fimine.InputError:
        assert not is_valid, "a valid file was refused"
        verdict = "refused"
    else:
        verdict = "read"
        if is_valid or not re.search(OTHER_DIALECT.get(form, rb"(?!)"), data):
            assert found == read_with_reference(form, data), "misread"
            verdict = "compared"

    # Users may give any file to any reader, and its compressed form may be damaged too.
    if rng.random() < 0.1:
        path.write_bytes(random_files.damaged(rng, gzip.compress(data, mtime=0)))
    with suppress(fimine.InputError):
        layout = rng.choice(["graph", "graph", None, None, "long", "onehot", "table"])
        fimine.read_graph(path) if layout == "graph" else fimine.read_transactions(
            path, layout=layout
        )
    return verdict


def set_up():
    sys.path.append(str(Path(__file__).parents[3] / "support"))
    import guard_pages

    guard_pages.install()
    from fimine.readers.graphs import pairs
    from fimine.readers.text import splitting, tokens

    # The buffers are so small that short files fill them.
    tokens._INITIAL_BITS = 3
    splitting.CHUNK_SIZE, splitting._MIN_PART_BYTES = 0, 64
    pairs.MAX_DECLARED_VERTICES = 10_000  # Damage to a header must not make a case slow.
    logging.disable()
    faulthandler.enable()


def main(folder, n_cases, first_seed=0):
    folder.mkdir(parents=True, exist_ok=True)
    set_up()
    verdicts = Counter()
    for seed in range(first_seed, first_seed + n_cases):
        faulthandler.dump_traceback_later(TIMEOUT_S, exit=True)
        try:
            verdicts[try_case(seed, folder / "case")] += 1
        except Exception as error:
            verdicts["failed"] += 1
            print(f"seed {seed}, {FORMATS[seed % len(FORMATS)]}: {error!r:.300}")
    print(*(f"{count} {verdict}" for verdict, count in sorted(verdicts.items())), sep=", ")
    return 1 if verdicts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *map(int, sys.argv[2:])))
