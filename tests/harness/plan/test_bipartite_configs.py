import pytest

from fimine import InputError
from lab import PYTHON

# "ann" is on both sides, where it stands for two different vertices.
MEMBERS = "ann chess\nann choir\nbob choir\nbob ann\ncem choir\ncem ann\n"
DATASETS = [{"bipartite": "members.txt"}]

# A brute-force miner that serves as a callable and as a command. It includes empty sides.
MINER = """
import sys
from itertools import combinations


def mine(path, task, support):
    assert (task, support) == ("maximal", None)
    edges = {tuple(line.split()) for line in open(path)}
    lefts, rights = ({edge[side] for edge in edges} for side in (0, 1))
    for size in range(len(lefts) + 1):
        for left in combinations(sorted(lefts), size):
            right = [v for v in rights if all((u, v) in edges for u in left)]
            if set(left) == {u for u in lefts if all((u, v) in edges for v in right)}:
                yield left, right


if __name__ == "__main__":
    for left, right in mine(sys.argv[1], sys.argv[2], None):
        if left and right:
            if "swap" in sys.argv[3:]:
                left, right = right, left
            print(*left, "|", *right)
"""


def command(label, argument=""):
    return {"label": label, "command": f"{PYTHON} bicliques.py {{input}} {{task}} {argument}"}


def test_each_side_of_the_input_file_is_numbered_from_zero(lab):
    lab.write("members.txt", MEMBERS)
    (data,) = lab.inputs(lab.plan(datasets=DATASETS))
    left, right = data.names.sides
    edges = [map(int, line.split()) for line in data.path.read_text().splitlines()]
    assert sorted(f"{left[u]} {right[v]}" for u, v in edges) == sorted(MEMBERS.splitlines())
    assert (len(left), len(right)) == (3, 3)
    info = data.info
    assert (info.kind, info.left_vertices, info.right_vertices, info.edges) == (
        "bicliques",
        3,
        3,
        6,
    )


def test_an_empty_bipartite_graph_is_refused(lab):
    lab.write("members.txt", "")
    with pytest.raises(InputError, match="holds no bipartite graph"):
        lab.inputs(lab.plan(datasets=DATASETS))


def test_bicliques_are_measured_and_verified_for_every_type_of_contestant(lab):
    lab.write("members.txt", MEMBERS)
    lab.write("bicliques.py", MINER)
    function = {"label": "function", "callable": "bicliques:mine"}
    miners = ["lcm", function, command("right"), command("swapped", "swap")]
    rows = lab.run(datasets=DATASETS, miners=miners).rows
    assert {(row.task, row.support, row.count, row.verified) for row in rows} == {
        ("maximal", None, 3, "digest")
    }
    assert {row.miner: row.status for row in rows} == {
        "lcm": "ok",
        "function": "ok",
        "right": "ok",
        "swapped": "wrong",
    }


def test_a_callable_can_only_count_its_bicliques(lab):
    lab.write("members.txt", MEMBERS)
    lab.write("bicliques.py", MINER)
    (row,) = lab.run(
        datasets=DATASETS, miners=[{"callable": "bicliques:mine"}], output="count"
    ).rows
    assert (row.status, row.count, row.verified) == ("ok", 3, "count")


@pytest.mark.parametrize("key", ["graph", "bipartite"])
def test_an_unclear_graph_asks_for_keys_of_the_config(key, lab):
    lab.write("members.txt", "who what\n" + MEMBERS)
    with pytest.raises(InputError, match="names the columns:\n    header: true"):
        lab.inputs(lab.plan(datasets=[{key: "members.txt"}]))
    keys = {key: "members.txt", "header": True, "input_format": "edges"}
    (data,) = lab.inputs(lab.plan(datasets=[keys]))
    assert data.info.edges == 6
    with pytest.raises(InputError, match="did you mean 'metis'"):
        lab.plan(datasets=[keys | {"input_format": "metiss"}])
