"""Association rules in the harness, and their plot."""

import shlex
import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import fimibench
from fimine import InputError, find_rules
from itemset_oracle import LECTURE

DATASET = {"path": "lecture.dat", "supports": [3, 2], "confidences": ["90%", 0.5]}
PROGRAM = shlex.quote(str(Path(sys.executable).with_name("fimibench")))
OURS = f"{PROGRAM} rules {{input}} -s {{support}} -o {{output}}"


def test_rules_are_swept_over_support_and_confidence(lab, runner):
    rows = lab.measure(runner, datasets=[DATASET], miners=["lcm", "fpgrowth"])
    assert {(row.miner, row.support, row.params["confidence"]): row.count for row in rows} == {
        (miner, support, confidence): find_rules(LECTURE, support, confidence).count()
        for miner in ("lcm", "fpgrowth")
        for support in (3, 2)
        for confidence in (0.9, 0.5)
    }
    # The two miners share the code that derives the rules.
    assert {(row.status, row.verified) for row in rows} == {("ok", "none")}


def test_a_callable_confirms_rules_and_a_wrong_command_is_caught(lab, runner):
    lab.write(
        "pairs.py",
        "def rules(path, task, support, confidence):\n"
        "    yield [7], [9], 4, 1.0\n"
        "    yield [9], [7], 4, 1.0\n",
    )
    miners = [
        "lcm",
        {"label": "function", "callable": "pairs:rules"},
        {"label": "right", "command": f"{OURS} -c {{confidence_percent}}%"},
        {"label": "wrong", "command": f"{OURS} -c {{confidence}} --consequent 7"},
        {"label": "itemsets", "command": f"{OURS} -c 1"},
    ]
    dataset = {"path": "lecture.dat", "supports": [4], "confidences": [0.9]}
    rows = {row.miner: row for row in lab.measure(runner, datasets=[dataset], miners=miners)}
    statuses = {label: row.status for label, row in rows.items()}
    assert statuses == {"lcm": "ok", "function": "ok", "right": "ok", "wrong": "wrong"}
    assert (rows["lcm"].verified, rows["lcm"].confirmed_by) == ("digest", "function")
    assert "lacks {7} => {9} with support 4" in rows["wrong"].note


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (DATASET | {"confidences": [90]}, "a fraction from 0 to 1"),
        ({"generate": "gnp", "n": 9, "p": 0.5, "confidences": [0.9]}, "takes no 'confidences'"),
        ({"path": "lecture.dat", "confidences": [0.9]}, "needs 'supports'"),
    ],
)
def test_bad_configs(lab, runner, dataset, message):
    with pytest.raises(InputError, match=message):
        lab.measure(runner, datasets=[dataset], miners=["lcm"])


def test_the_plot_has_a_point_for_each_rule():
    rules = find_rules(LECTURE, 2, 0.5)
    (points,) = fimibench.plot_rules(rules, Figure().add_subplot()).collections
    drawn = zip(points.get_offsets().tolist(), points.get_array().tolist(), strict=True)
    assert sorted(drawn) == sorted(([r.support, r.confidence], r.lift) for r in rules)
    with pytest.raises(InputError, match="no rules to plot"):
        fimibench.plot_rules(find_rules(LECTURE, 5, 0.5))
