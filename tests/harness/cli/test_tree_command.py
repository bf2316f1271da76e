import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from fimibench.cli import main
from fimibench.report.search_tree import figure
from fimine.miners import TEXTBOOK
from itemset_oracle import LECTURE

FREQUENT = {"1", "2", "7", "9", "17", "19", "27", "29", "79", "179", "279"}  # at support 3
PARENTS = {
    **dict.fromkeys(["179", "2", "79"], ""),
    "1279": "179",
    **dict.fromkeys(["125679", "12789"], "1279"),
    **dict.fromkeys(["2345", "25", "279"], "2"),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The items are not in the order of their names, which the tree must not depend on.
    Path("d.dat").write_text("".join(" ".join(map(str, row[::-1])) + "\n" for row in LECTURE))
    Path("g.txt").write_text("1 2\n1 3\n2 3\n2 4\n3 4\n4 5\n")


def tree(arguments, status=0):
    result = CliRunner().invoke(main, ["tree", *arguments.split()])
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def parse(text):
    """Each node but the root, as its digits, with those of its parent and its mark."""
    path, nodes = [], {}
    for line in text.splitlines():
        indent, pattern, mark = re.fullmatch(
            r"([│├└─ ]*)(∅|\{.*\})(?: \(\d\))? ?(\w*)", line
        ).groups()
        path[len(indent) // 3 :] = [re.sub(r"\D", "", pattern)]
        if len(path) > 1:
            nodes[path[-1]] = path[-2], mark
    return nodes


@pytest.mark.parametrize(
    "miner", ["backtrack", "down-project", "deliver", "reduce", "apriori", "eclat"]
)
def test_the_tree_has_the_lectures_frequent_itemsets(miner):
    marks = {"2": "closed", "79": "closed", "179": "maximal", "279": "maximal"}
    found = parse(tree(f"d.dat -s 3 --miner textbook-{miner}"))
    assert found == {itemset: (itemset[:-1], marks.get(itemset, "")) for itemset in FREQUENT}


@pytest.mark.parametrize("miner", ["closed", "lcm"])
def test_the_tree_has_the_lectures_parents_of_closed_itemsets(miner):
    found = parse(tree(f"d.dat --miner textbook-{miner}"))
    assert {itemset: parent for itemset, (parent, _) in found.items()} == PARENTS


@pytest.mark.parametrize("miner", [miner.name for miner in TEXTBOOK if miner.kind == "cliques"])
def test_the_maximal_cliques_are_marked(miner):
    found = re.findall(r"\{(.*)\} maximal", tree(f"g.txt --miner {miner}"))
    assert sorted(found) == ["1, 2, 3", "2, 3, 4", "4, 5"]


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("d.dat -s 3 --rejected", "{1, 2} rejected: infrequent (support 2)"),
        ("d.dat -s 3 --rejected --miner textbook-apriori", "its subset {2, 8} is infrequent"),
        ("d.dat --rejected --miner textbook-lcm", "adding {9} brings in the smaller {7}"),
        ("d.dat --rejected --miner textbook-closed", "{2, 7, 9} rejected: its parent is {2}"),
        ("g.txt --rejected --miner textbook-tomita", "{1} is adjacent to the pivot {2}"),
        ("d.dat -s 3 --details", "Occ = {A, C, E}"),
        ("d.dat -s 3 --details --miner textbook-reduce", "3 × {7, 9}"),
        ("g.txt --details --miner textbook-cliques", "CAND = {3, 4}"),
        ("d.dat -s 3 --miner textbook-lcm --task all", "{1} + any of {7, 9} (3)"),
    ],
)
def test_reasons_and_details_are_shown_on_request(arguments, shown):
    assert shown in tree(arguments)
    assert shown not in tree(re.sub(r"--(rejected|details|task all)", "", arguments))


def test_a_graph_is_read_with_the_reading_options():
    Path("e.csv").write_text("day,from,to\n1,b,a\n2,b,c\n")
    shown = tree("e.csv --miner textbook-maxcliq --column from --column to --input-format edges")
    assert shown == "{a, b} maximal\n└─ {b, c} maximal\n"


def test_an_endless_tree_is_cut_and_says_so():
    Path("wide.dat").write_text(" ".join(map(str, range(100))) + "\n")
    lines = tree("wide.dat").splitlines()
    assert len(lines) == 61
    assert "cut after the search's first 60 nodes" in lines[-1]
    assert "and 48 more" in lines[-2]
    assert "cut" in tree("d.dat -s 3 --max-nodes 11")
    assert "cut" not in tree("d.dat -s 3 --max-nodes 12")


@pytest.mark.parametrize(("name", "start"), [("t.pdf", b"%PDF"), ("t.PNG", b"\x89PNG")])
def test_the_suffix_chooses_the_format(name, start):
    tree(f"d.dat -s 4 -o {name}")
    assert Path(name).read_bytes().startswith(start)


def test_names_stay_text_in_a_figure_which_also_says_that_it_is_cut():
    Path("b.csv").write_text("$x^$,<b>&{}\n$x^$\n")
    tree("b.csv --layout basket --no-header --max-nodes 3 -o t.svg")
    texts = [text.text for text in ElementTree.parse("t.svg").findall(".//{*}text")]
    assert "{$x^$, <b>&{}} (1)" in texts
    assert any("cut after" in text for text in texts)


def test_characters_that_the_font_lacks_get_one_notice():
    Path("tea.dat").write_text("茶 牛奶\n茶\n", encoding="utf-8")
    notices = [
        CliRunner().invoke(main, ["tree", "tea.dat", "-o", f"t.{s}"]).stderr for s in ("png", "svg")
    ]
    assert [notice.count("the font lacks") for notice in notices] == [1, 0]


def test_no_two_boxes_overlap(monkeypatch):
    boxes = []
    monkeypatch.setattr(figure, "_draw", lambda ax, box: boxes.append(box))
    tree("d.dat -s 2 --miner textbook-reduce --details --rejected -o t.svg")
    assert len(boxes) > 20
    for a, b in combinations(boxes, 2):
        apart = a.left + a.width < b.left or b.left + b.width < a.left
        assert apart or a.top + a.height < b.top or b.top + b.height < a.top


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("d.dat --miner lcm", "unknown textbook miner 'lcm'"),
        ("d.dat -s 7", "only 6 rows"),
        ("d.dat -o t.jpg", "unknown format 'jpg'"),
        ("g.txt --miner textbook-tomita -s 2", "--support does not apply"),
        ("g.txt --miner textbook-tomita --layout long", "--layout does not apply"),
        ("g.txt --miner textbook-tomita --task closed", "unknown task 'closed'"),
        ("large.dat", "over the limit"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(arguments, cause):
    Path("large.dat").write_text("".join(f"0 {row} 9999\n" for row in range(1, 2000)))
    assert cause in tree(arguments, status=2)


def test_the_commands_that_an_error_about_a_graph_shows_work():
    Path("g.txt").write_text("ann -> bo\nbo -> cy\ncy -> ann\n")
    error = tree("g.txt --miner textbook-maxcliq --no-header", 2)
    [arguments] = re.findall("fimibench tree (.*--column.*)", error)
    assert tree(arguments) == "{ann, bo, cy} maximal\n"


def test_at_its_limit_a_cut_tree_does_not_offer_more_nodes():
    Path("d.dat").write_text("1 2 3 4 5 6 7 8 9\n")
    assert tree("d.dat --max-nodes 300").endswith("300 nodes; use a smaller input.\n")
