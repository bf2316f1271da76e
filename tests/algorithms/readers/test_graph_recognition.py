"""A graph is read rightly, or the error names the options with which it is."""

import io
import itertools
import re
import shlex
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.io
import scipy.sparse
from click.testing import CliRunner

import fimine
from clique_oracle import as_sets
from fimibench.cli import main
from fimine.errors import OptionsNeeded

EDGES = [("ann", "bo"), ("ann", "cy"), ("bo", "cy"), ("cy", "di"), ("di", "ed")]
NAMES = ["ann", "bo", "cy", "di", "ed"]
NAMED = [{"ann", "bo", "cy"}, {"cy", "di"}, {"di", "ed"}]
FROM_0 = [{0, 1, 2}, {2, 3}, {3, 4}]
FROM_1 = [{1, 2, 3}, {3, 4}, {4, 5}]
NUMBERS = [(NAMES.index(one), NAMES.index(other)) for one, other in EDGES]
MATRIX = nx.to_numpy_array(nx.Graph(EDGES), dtype=int)
LIST, EDGE_LIST = {"input_format": "adjacency-list"}, {"input_format": "edges"}
AS_MATRIX = {"input_format": "adjacency-matrix"}


def lines(template, edges=EDGES):
    return "/".join(template.format(*edge, i=index) for index, edge in enumerate(edges))


def matrix(separator, names=(), factor=1):
    rows = [[*names[i : i + 1], *map(str, row * factor)] for i, row in enumerate(MATRIX)]
    return "/".join(map(separator.join, rows))


def cliques_of(source, **options):
    return as_sets(fimine.find_cliques(source, **options))


def bicliques_of(source, **options):
    return {(frozenset(a), frozenset(b)) for a, b in fimine.find_bicliques(source, **options)}


def check(source, expected, *answers):
    """The source gives `expected` once each of the `answers` has been asked for and given."""
    options = {}
    for answer in answers:
        with pytest.raises(OptionsNeeded) as caught:
            fimine.read_graph(source, **options)
        assert answer in caught.value.choices.values()
        assert "fimine.read_graph(data, " in str(caught.value)
        options |= answer
    assert cliques_of(source, **options) == as_sets(expected)


@pytest.fixture
def save(tmp_path):
    """Return a function that writes a file. A `/` in its text stands for a line end."""

    def write(text, name="g.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(re.sub("(?<!<)/(?!>)", "\n", text).encode(encoding))
        return tmp_path / name

    return write


ADJACENCY = "ann bo cy/bo ann cy/cy ann bo di/di cy ed/ed di"
PAJEK = '*Vertices 5/1 "ann"/2 "bo"/3 "cy"/4 "di"/5 "ed"/'
TAGS = [{"tea", "#jam", "bun"}]
# The text, its cliques, and the options that the errors ask for.
FILES = {
    "named matrix": ("name,ann,bo,cy,di,ed/" + matrix(",", NAMES), NAMED),
    "matrix with an empty corner": ("\tann\tbo\tcy\tdi\ted/" + matrix("\t", NAMES, 0.5), NAMED),
    "matrix from R": ("ann bo cy di ed/" + matrix(" ", NAMES), NAMED),
    "matrix with a header": ("ann;bo;cy;di;ed/" + matrix(";"), NAMED),
    "matrix with row names": (matrix(" ", NAMES), NAMED),
    "matrix in another order": (",b,a,c/a,1,0,0/b,0,1,1/c,1,0,0", [{"a", "b"}, {"b", "c"}]),
    "matrix with blanks": ("x,a,b,c/a,,1,/b,1,,1/c,,1,", [{"a", "b"}, {"b", "c"}]),
    "matrix with empty columns": (",x,a,b,/,a,0,1,/,b,1,0,", [{"a", "b"}]),
    "edges with empty columns": (lines(",{},,{},"), NAMED),
    "bare matrix": (matrix(" "), FROM_0),
    "bare matrix of floats": (matrix(",", factor=1.0), FROM_0),
    "small bare matrix": ("0 1 0/1 0 0/0 0 0", [{0, 1}, {2}]),
    "weighted matrix": (matrix(" ", factor=7), FROM_0, AS_MATRIX),
    "small weighted matrix": ("0 2 0/2 0 5/0 5 0", [{0, 1}, {1, 2}], AS_MATRIX),
    "matrix below its size": ("5/" + matrix(" "), FROM_0, {"skip_lines": 1}),
    "adjacency list": (ADJACENCY, NAMED, LIST),
    "adjacency list with semicolons": (ADJACENCY.replace(" ", ";"), NAMED, LIST),
    "adjacency list from a sheet": ("ann,bo,cy,/bo,cy,,/cy,ann,bo,di/di,ed,,/ed,,,", NAMED, LIST),
    "adjacency list of one direction": ("ann bo cy/bo cy/cy di/di ed", NAMED, LIST),
    "adjacency list of numbers": ("0 1 2/1 0 2/2 0 1 3/3 2 4/4 3", FROM_0, LIST),
    "adjacency list of a cycle": (
        "1 2 4/2 1 3/3 2 4/4 3 1",
        [{1, 2}, {2, 3}, {3, 4}, {4, 1}],
        LIST,
    ),
    "adjacency list with a lone first": ("x/" + ADJACENCY, [*NAMED, {"x"}], LIST),
    "adjacency list with a header": (
        "node,neighbours/" + ADJACENCY.replace(" ", ","),
        NAMED,
        LIST,
        {"header": True},
    ),
    "adjacency list with colons": ("ann: bo cy/bo: cy/cy: di/di: ed/ed:", NAMED),
    "adjacency list with colons and commas": ("0: 1, 2/1: 2/2: 3/3: 4", FROM_0),
    "weights": (lines("{} {} 1{i}"), NAMED),
    "weights that are like vertices": (lines("{} {} {i}", NUMBERS), FROM_0),
    "weighted triangle": ("1 2 7/2 3 5/3 1 9", [{1, 2, 3}]),
    "types": (lines("{},{},friend"), NAMED),
    "comments after edges": ("ann bo # old friends/" + lines("{} {}"), NAMED),
    "quoted titles": ('"Source","Destination","Type"/' + lines('"{}","{}","Undirected"'), NAMED),
    "usual titles": ("user,friend/" + lines("{},{}"), NAMED),
    "unusual titles": ("who,whom/" + lines("{},{}"), NAMED, {"header": True}),
    "a first edge like titles": ("x y/" + lines("{} {}"), [*NAMED, {"x", "y"}], {"header": False}),
    "titles in other columns": ("Id,Weight,Source,Target/" + lines("{i},1,{},{}"), NAMED),
    "repeated titles": ("from,to/ann,bo/from,to/" + lines("{},{}"), NAMED),
    "a title above titles": ("My friends/in 2020//source,target/" + lines("{},{}"), NAMED),
    "a title": ("Friends of the club/" + lines("{} {}"), NAMED, {"skip_lines": 1}),
    "row numbers": (lines("{i},{},{}"), NAMED, {"columns": ["2", "3"]}),
    "row numbers with a title": (
        "id,a,b/" + lines("{i},{},{}", NUMBERS),
        FROM_0,
        {"columns": ["a", "b"]},
    ),
    "arrows": (lines("{} -> {}"), NAMED, {"columns": ["1", "3"]}),
    "a relation between the ends": (lines("{} knows {}"), NAMED, {"columns": ["1", "3"]}),
    "hashtags": ("tea #jam/#jam bun/bun tea", TAGS),
    "only hashtags": ("#a #b/#b #c/# a comment", [{"#a", "#b"}, {"#b", "#c"}]),
    "a hashtag or a comment": (
        "tea bun/#jam bun",
        [{"tea", "bun"}, {"#jam", "bun"}],
        {"comments": False},
    ),
    "comments without a space": ("#my graph/#ann di/" + lines("{} {}"), NAMED),
    "a spreadsheet's error first": ("1,2/#REF!,3/2,3", [{1, 2}, {2, 3}], {"comments": True}),
    "a spreadsheet's error among words": (
        "source,target/a,b/#NAME?,z",
        [{"a", "b"}, {"#NAME?", "z"}],
        {"comments": False, "input_format": "edges"},
    ),
    "a comment among numbers": ("#my graph/1 2/#REALLY!/2 3", [{1, 2}, {2, 3}]),
    "a missing value or a name": ("1 2/NA 2", [{"1", "2"}, {"NA", "2"}], EDGE_LIST),
    "a name like a missing value": ("EU 7/NA EU/NA 7", [{"EU", "NA", "7"}]),
    "numbers of sections": ("1 1.1/1 2.0/1.1 2.0", [{"1", "1.1", "2.0"}]),
    "pandas' titles above ids": ("0,1/15,6/6,7/15,7", [{6, 7, 15}], {"header": True}),
    "pandas' titles above weights": ("0,1,2/0,2,0.5/1,2,1.0", [{0, 2}, {1, 2}], {"header": True}),
    "a first edge like pandas' titles": ("0,1/1,2/2,3", [{0, 1}, {1, 2}, {2, 3}]),
    "a lone first edge like pandas' titles": ("0,1/2,3", [{0, 1}, {2, 3}]),
    "two lines of counts": ("6/10/" + lines("{0},{1}/{1},{0}", NUMBERS), [*FROM_0, {5}]),
    "counts above names": ("5 5/" + lines("{} {}"), NAMED),
    "counts above weights": ("6 5/" + lines("{} {} 0.5", np.add(NUMBERS, 1)), [*FROM_1, {6}]),
    "counts or an edge": ("5 5/" + lines("{} {}", NUMBERS), FROM_0, {"header": True}),
    "an edge or counts": ("3 2/1 2/1 3", [{1, 2, 3}], {"header": False}),
    "three counts": ("5 5 5/" + lines("{} {}", NUMBERS), FROM_0),
    "three counts above weights": ("5 5 5/" + lines("{} {} 1", NUMBERS), FROM_0, {"header": True}),
    "counts that do not fit": ("5/7/" + lines("{} {}", NUMBERS), FROM_0, {"skip_lines": 2}),
    "konect": ("% sym positive/% 3 3 3/1 2 3/2 3 4/3 4 1", [{1, 2}, {2, 3}, {3, 4}]),
    "no-break space": ("Ann Lee,bo/bo,cy/cy,Ann\xa0Lee", [{"Ann Lee", "bo", "cy"}]),
    "decomposed accent": ("zoé bo/bo cy/cy zoe\u0301", [{"zoé", "bo", "cy"}]),
    "fortran zero": (
        "%%MatrixMarket matrix coordinate real general/3 3 2/1 2 1D0/2 3 0.0D+00",
        [{1, 2}, {3}],
    ),
    "pajek": (PAJEK + "*Edges/1 2/1 3/2 3/3 4/4 5", NAMED),
    "pajek lists": ("% x/*Network n/" + PAJEK + "*Edgeslist/1 2 3/3 2 4/5 4", NAMED),
    "pajek relations": (PAJEK + '*Arcs :1 "a"/1 2/1 3/*Edges :2 "b"/2 3/3 4/4 5', NAMED),
    "pajek without labels": ("*vertices 3/*arcs/1 2", [{1, 2}, {3}]),
    "gml with equal labels": (
        'graph [/node [ id 4 label "a" ] node [ id 7 label "a" ]/edge [ source 4 target 7 ] ]',
        [{4, 7}],
    ),
    "graphml": (
        '<graphml><graph>/<node id="é"/><node id="b"/>/'
        '<edge source="é" target="b"/></graph></graphml>',
        [{"é", "b"}],
    ),
}


@pytest.mark.parametrize("case", FILES.values(), ids=FILES)
def test_a_file_is_read_rightly_or_asks_however_it_was_saved(case, save):
    text, *expected = case
    check(save(text), *expected)
    check(save(re.sub("(?<!<)/(?!>)", "\r\n", text), encoding="utf-8-sig"), *expected)
    check(save(text + "//", encoding="utf-16"), *expected)


def test_a_file_in_another_encoding_is_read(save):
    check(save("zoé,bo/bo,cy", encoding="cp1252"), [{"zoé", "bo"}, {"bo", "cy"}])
    path = save("чай bo/bo cy", encoding="cp1251")
    assert cliques_of(path, encoding="cp1251") == as_sets([{"чай", "bo"}, {"bo", "cy"}])


METIS = "6 7/2 3 4 5/1 3/1 2 4/1 3/1 6/5"
REFUSED = {
    "konect's two sides": ("% bip unweighted/1 2/2 3/3 1", "two sides.*--task bicliques"),
    "counts of two sides": ("2 3 3/1 2/2 3/2 1", "two sides.*--task bicliques"),
    "a matrix of two sides": (
        ",a,b,c/x,1,0,1/y,0,1,1/z,1,1,0",
        "column 'a' but no such row.*bicliques",
    ),
    "a matrix that is cut": (matrix(" ")[:-10], "square, not 4 by 5"),
    "a matrix with its names last": ("a,b,c,name/0,1,0,a/1,0,1,b/0,1,0,c", "only 0 and 1"),
    "a column of floats": (lines("{},{}.0", NUMBERS), "both columns as integers"),
    "a spreadsheet's error second": ("a,b/b,#REF!/c,#REF!", "'#REF!' is a spreadsheet's error"),
    "a missing value": ("from,to/1,2/3,nan/4,nan", "'nan' among integers may be a missing"),
    "a float among integers": ("1,2/2.0,3/1,3", "'2.0' is among plain integers"),
    "an id that Excel rounded": ("1.23457E+11,5/5,6", r"'1.23457E\+11' is among plain integers"),
    "a full-width digit": ("1 2/2 3/\uff11 3", "is among plain integers"),
    "an adjacency list with floats": ("1: 2.0 3.0/2: 3.0", "'2.0' is among plain integers"),
    "markdown": ("| from | to |/|:---|---:|/| a | b |", "a table in Markdown"),
    "a first edge that lacks a name": (",2/1,3/2,3", "may be a header or data"),
    "metis that is cut": (METIS[:-6], "METIS file that is cut short"),
    "pairs as Python prints them": (lines("({}, {})", NUMBERS), "JSON or Python"),
    "lists in a field": ("ann,\"['bo', 'cy']\"/bo,['ann']", "not one name"),
    "neighbours in a field": ("ann\tbo cy/bo\tann/cy\tann", "not one name"),
    "spaces in names": ("New York Rome {}/Rome Oslo {}", "a name has spaces"),
    "invalid pajek": ("*Vertices 2/*Edges/1 7", r"not a valid Pajek file: Invalid vertex ID \(7\)"),
    "huge pajek": (f"*Vertices {10**12}/*Edges/1 2", "more than the limit"),
    "gml that is cut": ("graph [/node [ id 1 ]/edge [ source", "not a valid GML file.*line 3"),
    "two graphs": ("<graphml><graph ></graph><graph ></graph></graphml>", "has 2 graphs"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_is_no_such_graph_is_refused_with_the_cause(text, message, save):
    with pytest.raises(fimine.InputError, match=rf"g\.txt: .*{message}"):
        fimine.read_graph(save(text))


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A"])
def test_an_error_value_far_down_in_numbers_is_no_comment(error, tmp_path):
    edges = "".join(f"{n},{n + 1}\n" for n in range(20_000))
    (tmp_path / "g.csv").write_text(f"{edges}{error},7\n")
    with pytest.raises(OptionsNeeded, match="spreadsheet's error value"):
        fimine.read_graph(tmp_path / "g.csv")


def test_the_sides_may_write_their_numbers_differently(save):
    assert bicliques_of(save("1,1.0/2,1.0")) == bicliques_of([("1", "1.0"), ("2", "1.0")])
    with pytest.raises(OptionsNeeded, match="may be a missing value"):
        fimine.find_bicliques(save("from,to/1,tea/2,tea/NULL,jam"))


def test_parquet_has_only_the_names_that_its_edges_use(tmp_path):
    categories = pd.CategoricalDtype(["unused", *NAMES])
    for frame in (FRAME, FRAME.astype(categories)):
        frame.to_parquet(tmp_path / "g.parquet", row_group_size=2)
        check(tmp_path / "g.parquet", NAMED)


def test_metis_is_recognised_when_it_is_complete(save):
    check(save(METIS), [{1, 2, 3}, {1, 3, 4}, {1, 5}, {5, 6}])


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("% bip unweighted/% 3 3 3/1 2/2 3/3 1", [(1, 2), (2, 3), (3, 1)]),
        ("2\t2\t3/u1\tv1/u1\tv2/u2\tv2", [("u1", "v1"), ("u1", "v2"), ("u2", "v2")]),
        (",a,b,c/x,1,0,1/y,0,1,0/z,0,0,1", ["xa", "xc", "yb", "zc"]),
        ("1 0 0 1/0 1 0 0/0 0 1 0", [(0, 0), (0, 3), (1, 1), (2, 2)]),
        ("user,item,rating/1,7,1/1,8,2/2,7,2/3,8,1", [(1, 7), (1, 8), (2, 7), (3, 8)]),
        ("*Vertices 3 1/*Edges/1 2/3 1", [(1, 2), (1, 3)]),
    ],
)
def test_a_file_with_two_sides_gives_its_bicliques(text, edges, save):
    assert bicliques_of(save(text)) == bicliques_of(map(tuple, edges))


def test_every_small_edge_list_that_the_harness_writes_is_read_as_one(tmp_path):
    def subsets(pairs):
        for size in range(1, len(pairs) + 1):
            yield from itertools.combinations(pairs, size)

    for read, pairs in [
        (fimine.read_graph, [(0, 0), (1, 1), (2, 2), *itertools.combinations(range(4), 2)]),
        (fimine.read_bipartite_graph, [*itertools.product(range(3), repeat=2)]),
    ]:
        for edges in subsets(pairs):
            data = read(edges).numbered()
            data.write(path := tmp_path / "g.txt")
            again = read(path)
            assert [*again.names] == [*data.names]
            assert (
                getattr(again, "graph", again).edges().tolist()
                == getattr(data, "graph", data).edges().tolist()
            )


@pytest.mark.parametrize(
    ("last", "edge"),
    [
        ("v1,Ann Lee,1", {"v1", "Ann Lee"}),
        (" v1 , Ann Lee ,1", {"v1", "Ann Lee"}),
        ("v1,Ann\xa0Lee,1", {"v1", "Ann Lee"}),
        ('"v1","a,b",1', {"v1", "a,b"}),
        ('v1,x,"two/lines"', {"v1", "x"}),
        ("v1,zoe\u0301,1", {"v1", "zoé"}),
        ("v1,#x,1/#x,v2,1", {"v1", "#x", "v2"}),
        ("source,target,weight/v1,x,1", {"v1", "x"}),
        (",,/v1,x", {"v1", "x"}),
    ],
)
def test_a_line_far_down_that_is_not_plain_is_read_like_one_at_the_top(last, edge, save):
    path = [(f"v{n}", f"v{n + 1}") for n in range(20_000)]
    found = cliques_of(save("source,target,weight/" + lines("{},{},1", path) + "/" + last))
    assert found - as_sets(path) == as_sets([edge])


@pytest.mark.parametrize("name", ["{}", "v{}"])
def test_more_neighbours_far_down_are_not_dropped(name, save):
    path = [(name.format(n + 1), name.format(n)) for n in range(20_000)]
    with pytest.raises(OptionsNeeded, match=r"line 20001 .*more than two names"):
        fimine.read_graph(save(lines("{} {}", path) + "/" + " ".join(map(name.format, [0, 5, 7]))))


GRAPH, IGRAPH = nx.Graph(EDGES), igraph.Graph.TupleList(EDGES)
WITH_DATA = nx.Graph([(*edge, {"weight": 1, "type": "a"}) for edge in EDGES])
FRAME = pd.DataFrame(EDGES, columns=["source", "target"])
UNTITLED = FRAME.set_axis(["p", "q"], axis=1)
POLARS = pl.DataFrame(EDGES, schema=["source", "target"], orient="row")
# How to write a file, its cliques, and the options that the errors ask for.
WRITERS = {
    "pandas csv": (FRAME.to_csv, NAMED),
    "pandas csv without an index": (lambda p: FRAME.to_csv(p, index=False, sep=";"), NAMED),
    "pandas csv with other titles": (UNTITLED.to_csv, NAMED),
    "pandas csv of numbers": (pd.DataFrame(NUMBERS).to_csv, FROM_0),
    "pandas csv without titles": (
        lambda p: pd.DataFrame(EDGES).to_csv(p, index=False),
        NAMED,
        {"header": True},
    ),
    "pandas string": (FRAME.to_string, NAMED),
    "pandas string with other titles": (UNTITLED.to_string, NAMED),
    "pandas matrix": (nx.to_pandas_adjacency(GRAPH).to_csv, NAMED),
    "pandas matrix of numbers": (pd.DataFrame(MATRIX).to_csv, FROM_0),
    "pandas matrix without an index": (
        lambda p: pd.DataFrame(MATRIX).to_csv(p, index=False),
        FROM_0,
    ),
    "pandas matrix of booleans": (pd.DataFrame(MATRIX > 0, NAMES, NAMES).to_csv, NAMED),
    "pandas parquet": (UNTITLED.to_parquet, NAMED),
    "pandas matrix as parquet": (nx.to_pandas_adjacency(GRAPH).to_parquet, NAMED),
    "polars csv": (POLARS.write_csv, NAMED),
    "polars csv without titles": (pl.DataFrame(EDGES, orient="row").write_csv, NAMED),
    "polars tsv with an index": (
        lambda p: POLARS.with_row_index().write_csv(p, separator="\t"),
        NAMED,
    ),
    "polars parquet": (POLARS.write_parquet, NAMED),
    "networkx edgelist": (lambda p: nx.write_edgelist(GRAPH, p), NAMED),
    "networkx edgelist with data": (lambda p: nx.write_edgelist(WITH_DATA, p), NAMED),
    "networkx edgelist with commas": (
        lambda p: nx.write_edgelist(WITH_DATA, p, delimiter=","),
        NAMED,
    ),
    "networkx weighted edgelist": (
        lambda p: nx.write_weighted_edgelist(nx.from_numpy_array(MATRIX), p),
        FROM_0,
    ),
    "networkx adjlist": (lambda p: nx.write_adjlist(GRAPH, p), NAMED, LIST),
    "networkx gml": (
        lambda p: nx.write_gml(nx.Graph([("zoé", 'a & "b"')]), p),
        [{"zoé", 'a & "b"'}],
    ),
    "networkx graphml": (lambda p: nx.write_graphml(GRAPH, p), NAMED),
    "networkx pajek": (lambda p: nx.write_pajek(GRAPH, p), NAMED),
    "igraph edgelist": (IGRAPH.write_edgelist, FROM_0),
    "igraph ncol": (lambda p: IGRAPH.write_ncol(p, weights=None), NAMED),
    "igraph adjacency": (IGRAPH.write_adjacency, FROM_0),
    "igraph dimacs": (lambda p: IGRAPH.write_dimacs(p, 0, 4, [1] * 5), FROM_1),
    "igraph gml": (IGRAPH.write_gml, NAMED),
    "igraph graphml": (IGRAPH.write_graphml, NAMED),
    "igraph graphmlz": (IGRAPH.write_graphmlz, NAMED),
    "igraph pajek": (IGRAPH.write_pajek, NAMED),
    "scipy mtx": (
        lambda p: scipy.io.mmwrite(io.FileIO(p, "w"), scipy.sparse.coo_array(MATRIX)),
        FROM_1,
    ),
    "numpy savetxt": (lambda p: np.savetxt(p, MATRIX), FROM_0),
}
UNREADABLE = {
    "pandas json": FRAME.to_json,
    "pandas json lines": lambda p: FRAME.to_json(p, orient="records", lines=True),
    "pandas html": FRAME.to_html,
    "pandas xml": lambda p: FRAME.to_xml(p, parser="etree"),
    "pandas latex": FRAME.to_latex,
    "polars json": POLARS.write_json,
    "polars ndjson": POLARS.write_ndjson,
    "networkx gexf": lambda p: nx.write_gexf(GRAPH, p),
    "networkx graph6": lambda p: nx.write_graph6(GRAPH, p),
    "networkx sparse6": lambda p: nx.write_sparse6(GRAPH, p),
    "networkx multiline adjlist": lambda p: nx.write_multiline_adjlist(GRAPH, p),
    "networkx multiline adjlist of numbers": lambda p: nx.write_multiline_adjlist(
        nx.Graph(NUMBERS), p
    ),
    "networkx network text": lambda p: nx.write_network_text(GRAPH, p),
    "igraph dot": IGRAPH.write_dot,
    "igraph leda": lambda p: IGRAPH.write_leda(p, weights=None),
    "igraph lgl": lambda p: IGRAPH.write_lgl(p, weights=None),
    "igraph lgl with weights": lambda p: igraph.Graph.TupleList(
        [(*e, 2) for e in EDGES], weights=True
    ).write_lgl(p),
    "scipy dense mtx": lambda p: scipy.io.mmwrite(io.FileIO(p, "w"), MATRIX),
    "scipy harwell-boeing": lambda p: scipy.io.hb_write(p, scipy.sparse.csc_array(MATRIX * 1.0)),
}


@pytest.mark.parametrize("case", WRITERS.values(), ids=WRITERS)
def test_what_other_libraries_write_is_read_rightly(case, tmp_path):
    write, *expected = case
    write(path := str(tmp_path / "graph"))
    check(path, *expected)


@pytest.mark.parametrize("write", UNREADABLE.values(), ids=UNREADABLE)
def test_their_other_formats_are_refused_with_the_way_out(write, tmp_path):
    write(path := str(tmp_path / "graph"))
    with pytest.raises(fimine.InputError, match=r"save the (graph|matrix)|write a line for each"):
        fimine.read_graph(path)


def test_without_igraph_the_error_names_the_extra(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(fimine.InputError, match="the extra graphs"):
        fimine.read_graph(save(PAJEK))


OBJECTS = {
    "polars": (POLARS, NAMED),
    "polars of numbers": (pl.DataFrame(NUMBERS, orient="row"), FROM_0),
    "polars of categories": (POLARS.cast(pl.Categorical), NAMED),
    "polars with an index": (POLARS.with_row_index(), NAMED),
    "polars with other titles": (
        pl.from_pandas(UNTITLED).with_row_index(),
        NAMED,
        {"columns": ["p", "q"]},
    ),
    "lazy polars": (POLARS.lazy(), NAMED),
    "polars matrix": (
        pl.DataFrame(MATRIX, schema=NAMES).insert_column(0, pl.Series("name", NAMES)),
        NAMED,
    ),
    "arrow": (pa.Table.from_pandas(FRAME), NAMED),
    "arrow batch": (pa.RecordBatch.from_pandas(FRAME), NAMED),
    "pandas with a weight first": (FRAME.assign(w=1)[["w", "source", "target"]], NAMED),
    "pandas with named rows": (UNTITLED.assign(w=1).set_axis([*"vwxyz"]), NAMED),
    "pandas matrix": (nx.to_pandas_adjacency(GRAPH), NAMED),
    "pandas matrix of numbers": (pd.DataFrame(MATRIX * 3, range(1, 6), range(1, 6)), FROM_1),
    "pandas matrix without names": (pd.DataFrame(MATRIX), FROM_0),
    "pandas index of pairs": (pd.MultiIndex.from_tuples(EDGES), NAMED),
    "matrix as lists": (MATRIX.tolist(), FROM_0),
    "matrix of booleans": (MATRIX > 0, FROM_0),
    "weighted matrix as lists": ((MATRIX / 2).tolist(), FROM_0, AS_MATRIX),
    "weighted triangle": ([(1, 2, 7), (2, 3, 5), (3, 1, 9)], [{1, 2, 3}]),
    "adjacency list": ([line.split() for line in ADJACENCY.split("/")], NAMED, LIST),
    "adjacency list of a cycle": (
        [[1, 2, 4], [2, 1, 3], [3, 2, 4], [4, 3, 1]],
        [{1, 2}, {2, 3}, {3, 4}, {4, 1}],
        LIST,
    ),
    "view of edges with data": (GRAPH.edges(data=True), NAMED),
    "items": ({"a": "b"}.items(), [{"a", "b"}]),
}


@pytest.mark.parametrize("case", OBJECTS.values(), ids=OBJECTS)
def test_an_object_is_read_rightly_or_asks(case):
    check(*case)


class Unknown:
    def __iter__(self):
        return iter(EDGES)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (Unknown(), "object of type Unknown"),
        (POLARS["source"], "object of type Series"),
        (FRAME.groupby("source")["target"].agg(list), "object of type Series"),
        (POLARS.to_dicts(), "is of type dict"),
        (POLARS.to_dict(as_series=False), "titles of columns"),
        ({"ann": "bo"}, r"pass mapping.items\(\)"),
        (np.array(NUMBERS).T, "may be a matrix"),
        (pl.DataFrame({"a": ["x", None], "b": ["y", "z"]}), "edge 2 has a missing value"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_object_is_never_iterated_on_a_guess(source, message):
    with pytest.raises(fimine.InputError, match=message):
        fimine.read_graph(source)


def test_the_sides_that_networkx_marks_are_used():
    graph = nx.complete_bipartite_graph(1, 2)
    assert bicliques_of(graph) == {(frozenset([0]), frozenset([1, 2]))}


def test_the_error_for_bicliques_shows_their_function(save):
    with pytest.raises(OptionsNeeded, match=r"read_bipartite_graph\(data, header=True\)"):
        fimine.find_bicliques(save("who,what/ann,tea/ann,jam"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": "yes"}, "must be true or false"),
        ({"columns": "a"}, "name two columns"),
        ({"heder": True}, "did you mean 'header'"),
        ({"input_format": "dimacs", "header": True}, "does not apply to the format dimacs"),
    ],
)
def test_a_bad_option_is_refused(options, message, save):
    with pytest.raises(fimine.InputError, match=message):
        fimine.read_graph(save("1 2"), **options)


def test_the_command_shows_commands_that_work_and_says_what_it_read(save):
    path = str(save("who;whom/" + lines("{};{}")))
    result = CliRunner().invoke(main, ["cliques", path, "--count"])
    commands = re.findall("^ +fimibench (.*)", result.stderr, re.MULTILINE)
    results = [CliRunner().invoke(main, shlex.split(command)) for command in commands]
    assert (result.exit_code, [each.stdout for each in results]) == (2, ["3\n", "4\n"])
    assert results[0].stderr == (
        f"fimibench: {path}: read 5 pairs as 5 vertices and 5 edges (format edges, separated by "
        "semicolons, the columns 'who', 'whom' below line 1)\n"
    )


def test_the_counts_of_youtube_are_a_header(real_file):
    assert fimine.find_bicliques(real_file("youtube.txt")).count() == 1_826_587


def test_lesmis_without_its_last_lines_is_refused(real_file, save):
    text = "/".join(real_file("lesmis.graph").read_text().splitlines()[:-9])
    with pytest.raises(fimine.InputError, match="METIS file that is cut short"):
        fimine.read_graph(save(text))
