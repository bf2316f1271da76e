"""Bicliques in `fimibench cliques` and `fimibench miners`."""

import csv
import json

from fimine.miners import get_miner


def test_bicliques_are_written_in_every_format(call, tmp_path):
    (tmp_path / "edges.txt").write_text("1 a\n2 a\n")
    command = ("cliques", tmp_path / "edges.txt", "--task", "bicliques")
    assert call(*command).stdout in ("1 2 | a\n", "2 1 | a\n")
    found = json.loads(call(*command, "--format", "jsonl").stdout)
    assert (len(found["left"]), found["right"]) == (2, ["a"])
    (row,) = csv.DictReader(call(*command, "--format", "csv").stdout.splitlines())
    assert "1" in row["left"] and "2" in row["left"] and "a" in row["right"]


def test_the_miners_of_bicliques_are_named_but_not_described_again(call):
    printed = call("miners").stdout
    assert "lcm, " in printed.partition("Miners of bicliques")[2]
    assert printed.count(get_miner("itemsets", "lcm").summary) == 1


def test_each_side_takes_a_least_size(call, tmp_path):
    (tmp_path / "edges.txt").write_text("1 a\n2 a\n1 b\n1 c\n")
    command = ("cliques", tmp_path / "edges.txt", "--task", "bicliques", "--format", "jsonl")
    assert json.loads(call(*command, "--min-left", "2").stdout) == {
        "left": ["1", "2"],
        "right": ["a"],
    }
    assert json.loads(call(*command, "--min-right", "2").stdout)["left"] == ["1"]
