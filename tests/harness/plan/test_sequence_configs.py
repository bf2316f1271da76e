"""Sequences in the harness, which learns all about them from their descriptor."""

from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from fimibench.cli.run import run
from fimibench.store import read_run

FUNCTIONS = """
import fimine

def right(path, task, support):
    return fimine.find_sequences(path, support, task)

def backwards(path, task, support):
    return ((events[::-1], count) for events, count in right(path, task, support))
"""


def statuses(folder, config):
    (folder / "config.yaml").write_text(f"repeats: 1\n{config}")
    result = CliRunner().invoke(run, [str(folder / "config.yaml"), "--out", str(folder / "out")])
    assert (folder / "out").exists(), result.exception
    rows = read_run(folder / "out").rows
    return {(row.miner, row.status) for row in rows}


def test_an_answer_in_the_wrong_order_is_caught(tmp_path):
    (tmp_path / "visits.txt").write_text("1 2 -1 3 -1 -2\n1 2 -1 4 -1 3 -1 -2\n3 -1 -2\n")
    (tmp_path / "mine.py").write_text(FUNCTIONS)
    config = """
datasets: [{sequences: visits.txt, supports: [2]}]
miners:
  - prefixspan
  - {label: right, callable: "mine:right"}
  - {label: backwards, callable: "mine:backwards"}
"""
    expected = {("prefixspan", "ok"), ("right", "ok"), ("backwards", "wrong")}
    assert statuses(tmp_path, config) == expected


@pytest.mark.parametrize(("peer", "package"), [("lcmseq", "nysol"), ("htminer", "effspm")])
def test_a_peer_agrees_on_generated_clicks(tmp_path, peer, package):
    if not find_spec(package):
        pytest.skip(f"{package} is not installed")
    data = "{generate: clicks, rows: 300, items: 50, length: 5, supports: [10]}"
    assert statuses(tmp_path, f"datasets: [{data}]\nminers: [{peer}]") == {(peer, "ok")}


def test_a_peer_is_left_out_on_data_that_its_format_cannot_hold(tmp_path):
    if not find_spec("nysol"):
        pytest.skip("nysol is not installed")
    (tmp_path / "visits.txt").write_text("1 2 -1 3 -1 -2\n1 2 -1 -2\n")
    config = "datasets: [{sequences: visits.txt, supports: [2]}]\nminers: [suffix, lcmseq]"
    assert statuses(tmp_path, config) == {("suffix", "ok")}
