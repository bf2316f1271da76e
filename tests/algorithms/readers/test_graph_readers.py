"""Reading graphs from files in every format, and from Python objects."""

import bz2
import gzip
import lzma
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import fimine
from clique_oracle import as_sets, brute_force, gnp
from fimibench.cli import main

MTX = "%%MatrixMarket matrix coordinate"
TRIANGLE_WITH_TAIL = [{1, 2, 3}, {3, 4}]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Return a function that writes a file. A `/` in its text stands for a line end."""
    folder = tmp_path_factory.mktemp("graphs")

    def write(name, text):
        data = text if isinstance(text, bytes) else text.replace("/", "\n").encode()
        (folder / name).write_bytes(data)
        return folder / name

    return write


def cliques_of(source, **options):
    return as_sets(fimine.find_cliques(source, **options))


FILES = {
    "a loop": ("g.txt", "1 2/2 3/3 1/2 2/3 4/2 1", TRIANGLE_WITH_TAIL),
    "a lone loop": ("g.txt", "1 2/9 9/", [{1, 2}, {9}]),
    "weights": ("g.txt", "1 2 7/2 3 0.5", [{1, 2}, {2, 3}]),
    "decimal commas": ("g.txt", "a b 0,5/b c 1,5", [{"a", "b"}, {"b", "c"}]),
    "attributes": ("g.txt", "a b {'x': 1, 'y': 2}/", [{"a", "b"}]),
    "comments": ("g.txt", "# a b/% c d//1\t2/  /2\t\t3/#/", [{1, 2}, {2, 3}]),
    "mixed separators": ("g.txt", "1,2/2 3/ 3\t1 /3, 4", TRIANGLE_WITH_TAIL),
    "semicolons": ("g.csv", "1;2;0,5/2;3;1/;;/3;1;1/3;4;1", TRIANGLE_WITH_TAIL),
    "titles": ("g.csv", "Source,Target,Weight/a,b,1/", [{"a", "b"}]),
    "titles between blanks": ("g.csv", " source , target /a,b/", [{"a", "b"}]),
    "titles above numbers": ("g.csv", "user,friend/1,2/", [{1, 2}]),
    "names that look like titles": ("g.txt", "from to/to x", [{"from", "to"}, {"to", "x"}]),
    "names with blanks": ("g.csv", "New York, Köln/Köln,7", [{"New York", "Köln"}, {"Köln", "7"}]),
    "quotes": ("g.csv", '"Li, A","#b ""c"""/"Li, A","2"', [{"Li, A", '#b "c"'}, {"Li, A", "2"}]),
    "a quoted comma": ("g.txt", 'a "x,y"', [{"a", "x,y"}]),
    "leading zeros": ("g.txt", "7 007/0 00", [{"7", "007"}, {"0", "00"}]),
    "huge ids": ("g.txt", f"1 {10**30}/-5 1", [{1, 10**30}, {-5, 1}]),
    "seven and eight digits": ("g.txt", "9999999 10000000", [{10**7 - 1, 10**7}]),
    "long names": ("g.txt", f"{'a' * 300} {'b' * 64}", [{"a" * 300, "b" * 64}]),
    "nothing": ("g.txt", "", []),
    "dimacs col": ("g.txt", "c x/p col 4 2/e 1 2/e 2 4", [{1, 2}, {2, 4}, {3}]),
    "dimacs edge": ("g.clq", "c x//p  edge  4  2\t/n 1 5/e 1 2 9/c y/e 2 4", [{1, 2}, {2, 4}, {3}]),
    "dimacs without edges": ("g.txt", "c x/p edge 2 0", [{1}, {2}]),
    "dimacs both ways": ("g.col", "p edge 2 1/e 1 2/e 2 1", [{1, 2}]),
    "dimacs counted twice": ("g.col", "p edge 3 4/e 1 2/e 2 3", [{1, 2}, {2, 3}]),
    "dimacs arcs": ("g.gr", "p sp 3 2/a 1 2 5/a 2 1 5", [{1, 2}, {3}]),
    "pace": ("g.gr", "p td 3 1/1 2", [{1, 2}, {3}]),
    "dimacs binary": ("g.clq.b", b"15\nc x\np edge 4 4\n\x00\x80\xc0\x20", TRIANGLE_WITH_TAIL),
    "metis": ("g.graph", "3 1/3//1", [{1, 3}, {2}]),
    "metis by any name": ("g.txt", "3 1/3//1/", [{1, 3}, {2}]),
    "metis comments": ("g.metis", "% x/2 1 0/% y/2 /1 ///", [{1, 2}]),
    "metis edge weights": ("g.graph", "3 1 1/3 2//1 2", [{1, 3}, {2}]),
    "metis all weights": ("g.graph", "3 1 111 2/1 1 1 3 2/2 2 2/3 3 3 1 2", [{1, 3}, {2}]),
    "metis isolated last": ("g.graph", "3 1/2/1", [{1, 2}, {3}]),
    "mtx": ("g.txt", f"{MTX} pattern symmetric/% x/3 3 1/2 1", [{1, 2}, {3}]),
    "mtx zeros": ("g.mtx", f"{MTX} real general/3 3 3/2 1 .05/3 1 -0.0e+00/3 2 0", [{1, 2}, {3}]),
    "mtx complex": ("g.mtx", f"{MTX} complex hermitian/3 3 2/2 1 0 1/3 1 0 0", [{1, 2}, {3}]),
    "mtx one percent": ("g.txt", f"{MTX[1:]} pattern symmetric/2 2 1/2 1", [{1, 2}]),
}  # fmt: skip


@pytest.mark.parametrize(("name", "text", "expected"), FILES.values(), ids=FILES)
def test_a_file_gives_its_cliques_however_it_was_saved(name, text, expected, save):
    assert cliques_of(save(name, text)) == as_sets(expected)
    if isinstance(text, str):
        for saved in (text.replace("/", "\r\n"), text.replace("/", "\r"), "\ufeff" + text):
            assert cliques_of(save(name, saved)) == as_sets(expected)
    data = save(name, text).read_bytes()
    for suffix, module in ((".gz", gzip), (".bz2", bz2), (".xz", lzma)):
        assert cliques_of(save(name + suffix, module.compress(data))) == as_sets(expected)


INVALID_FILES = [
    ("g.txt", "1 2/2 3/4", "line 3 ('4'): an edge needs two names"),
    ("g.csv", "1,2/,3", "line 2 ('', '3'): an edge needs two names"),
    ("g.csv", '1,2/"3,4', "line 2 opens a quote"),
    ("g.tsv", "My graph/Ann Lee\tBo/Bo\tCy", "line 1 ('My graph')"),
    ("g.txt", "1 2/".encode("utf-16-le"), "not UTF-8"),
    ("g.txt", b"caf\xc3\xa9 2\n2 \xe9\n", "line 2 has bytes that are not UTF-8"),
    ("g.txt", "7 21/" + "/".join(f"{u} {v}" for v in range(7) for u in range(v)), "may count 7"),
    ("g.clq", "p edge 3 2/e 1 2/e 2 4", "line 3 ('e 2 4'): the header allows only vertices"),
    ("g.clq", "p edge 3 1/e 0 1", "line 2 ('e 0 1')"),
    ("g.clq", "p edge 3 1/e 1 x", "line 2 ('e 1 x')"),
    ("g.clq", "p edge 3 2/e 1 2/e 2", "line 3 ('e 2'): an edge needs two vertices"),
    ("g.clq", "p edge 4 2/e 1 2", "declares 2 edges, but the file has 1 when it ends at line 2"),
    ("g.clq", "p edge 3 1/e 1 2/e 2 3", "declares 1 edges, but the file has 2"),
    ("g.clq", "p edge 3 1/p edge 3 1/e 1 2", "line 2"),
    ("g.clq", "e 1 2", "expected the header `p edge"),
    ("g.clq", "c only", "has no header"),
    ("g.clq", f"p edge {10**12} 1/e 1 2", "more than the limit"),
    ("g.clq.b", b"11\np edge 9 1\n\x00\x80", "truncated at vertex"),
    ("g.graph", "3 2/2/1 3", "declares 3 vertices, but the file has 2"),
    ("g.graph", "2 1/2/1/1", "line 4 ('1'): the header declares only 2 vertices"),
    ("g.graph", "2 1/2/3", "line 3 ('3'): the header allows only vertices"),
    ("g.graph", "2 2/2/1", "declares 4 neighbours"),
    ("g.graph", "2 1 1/2 5/1", "line 3 ('1'): a weight"),
    ("g.graph", f"{10**12} 1/2/1", "more than the limit"),
    ("g.mtx", f"{MTX} pattern general/2 2 1/3 1", "line 3 ('3 1')"),
    ("g.mtx", f"{MTX} pattern general/2 2 2/2 1", "the file may be truncated"),
    ("g.mtx", f"{MTX} pattern general/2 2 1/2 1/1 2", "line 4 ('1 2')"),
    ("g.mtx", f"{MTX} pattern general/2 3 1/2 3", "not 2 by 3"),
    ("g.mtx", f"{MTX} pattern general/{10**12} {10**12} 1/1 2", "more than the limit"),
    ("g.mtx", "%%MatrixMarket matrix array real general/1 1/0", "dense array"),
]


@pytest.mark.parametrize(("name", "text", "message"), INVALID_FILES)
def test_an_invalid_file_is_refused_with_its_name_and_the_cause(name, text, message, save):
    with pytest.raises(fimine.InputError, match=f"{name}: .*{re.escape(message)}"):
        fimine.read_graph(save(name, text))


def test_a_notice_about_an_assumption_names_the_file(save, caplog):
    fimine.read_graph(save("g.col", "c x/p edge 3 4/e 1 2/e 2 3"))
    assert re.search(r"g\.col: .*line 2 declares 4 edges and the file has 2", caplog.text)


def test_the_format_can_be_named(save):
    assert cliques_of(save("g.graph", "1 2/2 3"), input_format="edges") == as_sets([{1, 2}, {2, 3}])
    with pytest.raises(fimine.InputError, match="did you mean 'metis'"):
        fimine.read_graph(save("g.txt", ""), "metiss")


def test_files_of_many_chunks_give_the_same_graph_in_every_format(save):
    graph = fimine.read_graph(np.random.default_rng(1).integers(0, 5000, (60_000, 2)))
    n, m, edges = graph.n_vertices, graph.n_edges, (graph.edges() + 1).tolist()
    lists = np.split(graph.neighbours + 1, graph.offsets[1:-1])
    texts = {
        "g.txt": "".join(f"{u} {v}\r\n" for u, v in edges),
        "g.clq": "c x/" * 50_000 + f"p edge {n} {m}/" + "/".join(f"e {u} {v}" for u, v in edges),
        "g.graph": f"{n} {m}/" + "/".join(" ".join(map(str, row.tolist())) for row in lists),
        "g.mtx": f"{MTX} real symmetric/{n} {n} {m}/" + "/".join(f"{v} {u} 1." for u, v in edges),
    }
    for name, text in texts.items():
        assert np.array_equal(fimine.read_graph(save(name, text)).edges(), graph.edges()), name
        with pytest.raises(
            fimine.InputError,
            match=f"line {text.count('/') + 2} " if "/" in text else f"line {m + 2} ",
        ):
            fimine.read_graph(save(name, text + "/1"))


@settings(max_examples=300)
@given(
    st.sampled_from([(name, text) for name, text, _ in FILES.values() if isinstance(text, str)]),
    st.lists(
        st.tuples(st.integers(0, 99), st.text('019 \t\r/,;"#%-.aep\0', max_size=3)), max_size=4
    ),
)
def test_a_damaged_file_gives_a_valid_graph_or_an_input_error(save, file, edits):
    name, text = file
    for position, replacement in edits:
        position %= len(text) + 1
        text = text[:position] + replacement + text[position + 1 :]
    with suppress(fimine.InputError):
        graph = fimine.read_graph(save(name, text))
        assert len(set(graph.names)) == graph.n_vertices > graph.neighbours.max(initial=-1)
        assert 2 * len(graph.edges()) == len(graph.neighbours)


def test_a_written_graph_reads_back_with_its_names(tmp_path):
    edges = [("a", "New York"), ("x,y", '"q'), ("#1", "a"), ("alone", "alone")]
    fimine.read_graph(edges).write(tmp_path / "g.txt")
    assert cliques_of(tmp_path / "g.txt") == brute_force(edges, "maximal")
    fimine.read_graph(edges).numbered().write(tmp_path / "g.txt")
    assert (tmp_path / "g.txt").read_text() == "0 1\n0 4\n2 3\n5 5\n"


ARCS = [(2, 1), (2, 3), (3, 1), (4, 3)]


@pytest.mark.parametrize(
    "source",
    [
        ARCS,
        iter(ARCS),
        [(*arc, {"weight": 1}) for arc in ARCS],
        {2: [1, 3], 3: {1}, 4: (3,)},
        np.array(ARCS, np.uint8),
        np.array(ARCS, np.int32).T.copy().T,
        pd.DataFrame(ARCS).assign(weight=0.5),
        pd.DataFrame(ARCS, dtype="Int64"),
    ],
    ids=["list", "iterator", "triples", "dict", "array", "transposed", "frame", "nullable frame"],
)
def test_objects_give_their_cliques(source):
    assert cliques_of(source) == as_sets(TRIANGLE_WITH_TAIL)


def test_names_keep_their_types_and_arrays_are_left_alone():
    array = np.array([[5, 9]], np.int32)
    assert sorted(*fimine.find_cliques(array)) == array[0].tolist() == [5, 9]
    assert cliques_of(np.array([[-1, 2**62]])) == as_sets([{-1, 2**62}])
    assert cliques_of(pd.DataFrame({"a": [1], "b": ["1"]})) == as_sets([{1, "1"}])
    assert cliques_of([((0, 1), (0, 2))]) == as_sets([{(0, 1), (0, 2)}])


def test_a_sparse_matrix_keeps_its_isolated_vertices_but_not_its_zeros(tmp_path):
    matrix = scipy.sparse.coo_array(([1, 1, 0], ([0, 1, 2], [1, 0, 0])), shape=(4, 4))
    assert cliques_of(matrix.tocsr()) == as_sets([{0, 1}, {2}, {3}])
    scipy.io.mmwrite(tmp_path / "g.mtx", matrix)
    assert cliques_of(tmp_path / "g.mtx") == as_sets([{1, 2}, {3}, {4}])


def test_networkx_graphs_are_read_and_arcs_get_a_notice(caplog):
    networkx = pytest.importorskip("networkx")
    graph = networkx.MultiGraph(ARCS * 2)
    graph.add_node("alone")
    assert cliques_of(graph) == as_sets([*TRIANGLE_WITH_TAIL, {"alone"}])
    assert cliques_of(networkx.Graph(ARCS).edges) == as_sets(TRIANGLE_WITH_TAIL)
    assert "directed" not in caplog.text
    assert cliques_of(networkx.DiGraph(ARCS)) == as_sets(TRIANGLE_WITH_TAIL)
    assert "each arc is taken as an edge" in caplog.text


def test_igraph_vertices_are_named_by_their_attribute_or_their_index():
    igraph = pytest.importorskip("igraph")
    assert cliques_of(igraph.Graph(ARCS)) == as_sets([*TRIANGLE_WITH_TAIL, {0}])
    assert cliques_of(igraph.Graph.TupleList(ARCS)) == as_sets(TRIANGLE_WITH_TAIL)


@pytest.mark.parametrize(
    "text",
    ["# Directed graph/2 1/2 3/3 1/4 3", f"{MTX} pattern general/4 4 4/2 1/2 3/3 1/4 3"],
    ids=["snap", "mtx"],
)
def test_a_file_of_arcs_gets_a_notice(text, save, caplog):
    assert cliques_of(save("g.txt", text)) == as_sets(TRIANGLE_WITH_TAIL)
    assert "each arc is taken as an edge" in caplog.text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (7, "cannot read a graph from"),
        ([(1, 2), (3,)], "edge 2 is not a pair"),
        (["ab"], "'ab' is a string"),
        ([(1, [2])], "unhashable"),
        ([(1, 2), (2, None)], "edge 2 has a missing value"),
        (np.array([[1, np.nan]]), "edge 1 has a missing value"),
        (pd.DataFrame({"a": [1, 2], "b": [2, None]}), "edge 2 has a missing value"),
        (np.ones((3, 3, 3), int), "has the shape"),
        (scipy.sparse.coo_array((10**12, 10**12)), "more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_object_that_is_not_a_graph_is_refused(source, message):
    with pytest.raises(fimine.InputError, match=message):
        fimine.read_graph(source)


def test_the_command_lists_counts_and_writes(save, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, ["cliques", path, *map(str, arguments)])
        return result.exit_code, result.stdout

    edges = gnp(12, 0.5, 1)
    path = str(save("g.txt", "/".join(f"{u} {v}" for u, v in edges)))
    status, text = run()
    listed = ([*map(int, line.split())] for line in text.splitlines())
    assert (status, as_sets(listed)) == (0, brute_force(edges, "maximal"))
    assert run("-o", tmp_path / "out") == (0, "")
    assert (tmp_path / "out").read_text() == text
    n_cliques = len(brute_force(edges, "all"))
    assert run("--task", "all", "--miner", "backtrack", "--count") == (0, f"{n_cliques}\n")
    assert run("--task", "bicliques")[1].count("|") == fimine.find_bicliques(edges).count()
    assert run("--miner", "tomato") == run("--input-format", "dimacs") == (2, "")


@pytest.mark.parametrize("threads", [2, 7])
def test_threads_read_an_edge_list_as_one_does(save, monkeypatch, threads):
    monkeypatch.setattr("fimine.readers.text.splitting._MIN_PART_BYTES", 1000)
    monkeypatch.setattr("fimine.runtime.parallel._SMALLEST_SHARE", 100)
    numbers = np.random.default_rng(threads).integers(0, 900, (5000, 2)).tolist()
    pairs = [[str(3 * n) if n % 4 else f"v {n}" for n in pair] for pair in numbers]
    lines = ["# comments"] * 30_000 + ["Source,Target", *map(",".join, pairs)]
    lines += map(",".join, 20 * pairs)
    one, several = (
        fimine.read_graph(save("g.csv", "/".join(lines)), None, n) for n in (1, threads)
    )
    assert list(several.names) == list(one.names)
    assert several.edges().tolist() == one.edges().tolist()
    found = {frozenset(several.names[end] for end in edge) for edge in several.edges()}
    assert found == {frozenset(pair) for pair in pairs if pair[0] != pair[1]}

    lines[-5] = lines[-50_000] = "alone"
    with pytest.raises(fimine.InputError, match=f"line {len(lines) - 49_999} "):
        fimine.read_graph(save("g.csv", "/".join(lines)), None, threads)
