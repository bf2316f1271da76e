import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from fimibench.contestants.types.peers import PEERS
from fimibench.plan import inputs
from fimibench.run.answers import verify
from fimine.kinds import ALL_TASKS
from lab import PYTHON, toy

TASKS = ["all", "closed", "maximal"]
GRAPH = "a b\nb c\nc a\nc d\ne e\n"


def verdicts(rows):
    return {row.miner: (row.status, row.verified) for row in rows}


def test_right_answers_pass_in_every_form(lab, runner):
    callable_ = {"label": "function", "callable": "toy_miner:mine"}
    rows = lab.measure(
        runner, miners=["lcm", toy("fimi"), toy("spmf", "spmf"), callable_], tasks=TASKS
    )
    assert len(rows) == 12
    assert {(row.status, row.verified) for row in rows} == {("ok", "digest")}
    assert {(row.task, row.count) for row in rows} == {("all", 11), ("closed", 4), ("maximal", 2)}


@pytest.mark.parametrize(
    ("defect", "note"),
    [
        ("drop", "10 results, where lcm has 11; it lacks {2 7 9} with support 3"),
        ("repeat", "12 results, where lcm has 11; it repeats {2 7 9} with support 3"),
        ("miscount", "11 results, but not the right ones; it "),
        ("cut", "its output cannot be read: line 13 is '1 2 ('"),
    ],
)
def test_a_wrong_answer_says_how_it_differs_and_is_not_repeated(lab, runner, defect, note):
    (row,) = lab.measure(runner, miners=[toy("faulty", defect)], repeats=3)
    assert row.status == "wrong"
    assert row.note.startswith(note)


def test_a_result_repeated_millions_of_times_is_named_in_the_note(lab, runner):
    lab.write("m.sh", f'{PYTHON} toy_miner.py "$1" all 3; yes "2 7 9 (3)" | head -n 11000000')
    (row,) = lab.measure(runner, miners=[{"label": "m", "command": "sh m.sh {input}"}])
    assert row.note == "11,000,011 results, where lcm has 11; it repeats {2 7 9} with support 3"


def test_the_example_uses_the_names_of_the_data(lab, runner):
    lab.write("lecture.dat", "milk tea\nmilk tea\nmilk tea jam\n")
    (row,) = lab.measure(runner, miners=[toy("faulty", "drop")])
    assert row.note.endswith("it lacks {milk tea} with support 3")


@pytest.mark.parametrize(
    ("dataset", "task", "checker"),
    [
        ({"path": "lecture.dat", "supports": 3}, "closed", "fpgrowth"),
        ({"graph": "friends.txt"}, "maximal", "tomita"),
        ({"graph": "friends.txt"}, "all", "backtrack"),
        ({"bipartite": "friends.txt"}, "maximal", "lcm"),
    ],
)
def test_a_lone_reference_is_checked_by_another_miner(lab, runner, dataset, task, checker):
    lab.write("friends.txt", GRAPH)
    (row,) = lab.measure(runner, datasets=[dataset], tasks=[task])
    assert (row.status, row.verified, row.confirmed_by) == ("ok", "digest", checker)


@pytest.fixture
def checked_by(lab, monkeypatch):
    """Put a command in the place of the miners that check the reference."""

    def replace(miner):
        contestants = lab.plan(miners=[miner]).series[0].contestants
        monkeypatch.setattr(verify, "checking_miners", lambda _: contestants)

    return replace


def test_the_reference_is_not_confirmed_by_itself_in_any_form(lab, runner, checked_by):
    checked_by({"label": "too slow", "command": "sleep 60"})
    variant = {"miner": "lcm", "options": {"reduce": False}}
    program = {"label": "ours", "command": "fim_{task} {input} {support} {output}"}
    rows = lab.measure(runner, miners=["lcm", variant, program])
    assert [(row.status, row.verified, row.confirmed_by) for row in rows] == 3 * [
        ("ok", "none", None)
    ]
    assert all(row.digest for row in rows)


@pytest.mark.parametrize(
    "wrapper",
    [
        {"callable": "wrapper:mine"},
        {"command": "sh wrapper.sh {input} {support} {output}"},
        {"command": f"'{sys.executable}' wrapper.py {{input}} {{support}} {{output}}"},
    ],
    ids=["function", "shell script", "Python script"],
)
def test_a_wrapper_of_our_code_does_not_confirm_the_reference(lab, runner, wrapper):
    lab.write("wrapper.sh", 'exec fim_all "$@"')
    lab.write(
        "wrapper.py",
        "import sys, fimine\n"
        "def mine(path, task, support): return fimine.find_itemsets(path, support, task)\n"
        "if __name__ == '__main__': mine(sys.argv[1], 'all', sys.argv[2]).write(sys.argv[3])\n",
    )
    rows = lab.measure(runner, miners=["lcm", {"label": "wrapper", **wrapper}])
    assert [row.confirmed_by for row in rows] == ["fpgrowth", "fpgrowth"]


def test_the_catalog_confirms_only_the_count(lab, runner, checked_by, monkeypatch):
    checked_by({"label": "broken", "command": "false"})
    monkeypatch.setattr(inputs.Input, "known_count", lambda *_: 11)
    (row,) = lab.measure(runner, miners=["lcm"])
    assert (row.verified, row.confirmed_by) == ("count", "catalog")


def test_a_second_miner_that_disagrees_confirms_nothing(lab, runner, checked_by, caplog):
    checked_by(toy("second", "drop"))
    assert verdicts(lab.measure(runner, miners=["lcm"])) == {"lcm": ("ok", "none")}
    assert "second disagrees with lcm" in caplog.text


def test_two_implementations_confirm_each_other(lab, runner):
    rows = lab.measure(runner, miners=["lcm", toy("toy")])
    assert {row.miner: row.confirmed_by for row in rows} == {"lcm": "toy", "toy": "lcm"}


def test_two_others_outvote_the_reference_unless_a_second_miner_confirms_it(
    lab, runner, checked_by
):
    twin = toy("twin", "drop")
    twin["command"] = twin["command"].replace("-S", "-S -B")
    miners = ["lcm", toy("one", "drop"), twin]
    rows = lab.measure(runner, miners=miners)
    assert {row.miner: row.status for row in rows} == {"lcm": "ok", "one": "wrong", "twin": "wrong"}
    checked_by({"label": "broken", "command": "false"})
    rows = lab.measure(runner, miners=miners)
    assert {row.miner: row.status for row in rows} == {"lcm": "wrong", "one": "ok", "twin": "ok"}


@pytest.mark.parametrize(
    "others",
    [
        [toy("one", "drop"), toy("same", "drop")],
        [{"label": "one", "command": "true"}, {"label": "two", "command": "sleep 0"}],
    ],
    ids=["one program under two labels", "two that find nothing"],
)
def test_copies_of_one_program_and_empty_answers_do_not_outvote_the_reference(lab, runner, others):
    rows = lab.measure(runner, miners=["lcm", *others])
    assert [row.miner for row in rows if row.status == "ok"] == ["lcm"]


def test_a_known_count_overrules_everyone(lab, runner, monkeypatch):
    monkeypatch.setattr(inputs.Input, "known_count", lambda *_: 10)
    rows = lab.measure(runner, miners=["lcm", toy("right"), toy("short", "drop")])
    assert verdicts(rows) == {
        "lcm": ("wrong", "count"),
        "right": ("wrong", "count"),
        "short": ("ok", "count"),
    }
    assert "11 results, where the catalog has 10" in rows[0].note


@pytest.mark.parametrize("reason", ["many results", "output: count"])
def test_counts_are_compared_where_digests_are_not(lab, runner, monkeypatch, reason):
    if reason == "many results":
        monkeypatch.setattr(verify, "MAX_DIGESTED", 5)
    output = "count" if reason == "output: count" else "discard"
    rows = lab.measure(runner, miners=["lcm", toy("right"), toy("short", "drop")], output=output)
    assert verdicts(rows) == {
        "lcm": ("ok", "count"),
        "right": ("ok", "count"),
        "short": ("wrong", "count"),
    }


def test_a_count_that_changes_when_timed_is_wrong(lab, runner):
    lab.write(
        "fickle.py",
        "import os, toy_miner\n"
        "def mine(path, task, support):\n"
        "    found = toy_miner.mine(path, task, support)\n"
        "    if support == 3 and os.path.exists('seen'): return found[:-1]\n"
        "    if support == 3: open('seen', 'w').close()\n"
        "    return found\n",
    )
    (row,) = lab.measure(runner, miners=[{"callable": "fickle:mine"}], repeats=2)
    assert (row.status, row.note) == ("wrong", "10 results when timed, but 11 when verified")


@pytest.mark.parametrize("output", ["discard", "file"])
def test_a_command_may_rename_its_output_into_place(lab, runner, output):
    lab.write("m.sh", f'{PYTHON} toy_miner.py "$1" all 3 > "$2.new" && mv "$2.new" "$2"')
    miner = {"label": "m", "command": "sh m.sh {input} {output}"}
    assert verdicts(lab.measure(runner, miners=[miner], output=output)) == {"m": ("ok", "digest")}
    assert Path(os.devnull).is_char_device()


def test_every_interface_of_the_preset_gives_the_right_answer(lab, runner, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    lab.write("friends.txt", GRAPH)
    datasets = [{"path": "lecture.dat", "supports": 3}, {"graph": "friends.txt"}]
    rows = lab.measure(runner, extends="interfaces", datasets=datasets, tasks=["maximal"])
    assert {(row.dataset, row.status, row.count) for row in rows} == {
        ("lecture", "ok", 2),
        ("friends", "ok", 3),
    }
    assert verdicts(rows)["fimibench mine, to a pipe"] == ("ok", "digest")
    assert verdicts(rows)["lcm iterate"] == ("ok", "count")


def test_a_callable_finds_cliques(lab, runner):
    lab.write("friends.txt", GRAPH)
    rows = lab.measure(
        runner,
        datasets=[{"graph": "friends.txt"}],
        miners=["degeneracy", {"callable": "toy_miner:mine"}],
        tasks=["all", "maximal"],
    )
    found = [(row.task, row.support, row.status, row.verified, row.count) for row in rows]
    assert found == 2 * [("all", None, "ok", "digest", 10)] + 2 * [
        ("maximal", None, "ok", "digest", 3)
    ]


@pytest.mark.parametrize(
    ("lines", "status", "note"),
    [
        (["{ann} {bob} | {chess}", "{bob} | {golf} {chess}"], "ok", ""),
        (["{ann} {bob} | {chess}"], "wrong", "it lacks {bob} | {chess golf}"),
        (["{ann} | {chess} {golf}", "{ann} {bob} | {chess}"], "wrong", "but not the right ones"),
    ],
    ids=["right", "one is missing", "one has a wrong side"],
)
def test_bicliques_are_verified_by_digest(lab, runner, lines, status, note):
    lab.write("members.txt", "ann chess\nbob chess\nbob golf\n")
    ids = {"ann": 0, "bob": 1, "chess": 0, "golf": 1}
    lab.write("answer.txt", "\n".join(lines).format(**ids) + "\n")
    miners = ["lcm", {"label": "m", "command": "cat answer.txt", "kind": "bicliques"}]
    rows = lab.measure(runner, datasets=[{"bipartite": "members.txt"}], miners=miners)
    ours, theirs = sorted(rows, key=lambda row: row.miner)
    assert (ours.task, ours.support, ours.count) == ("maximal", None, 2)
    assert verdicts(rows) == {"lcm": ("ok", "digest"), "m": (status, "digest")}
    assert note in theirs.note


@pytest.mark.parametrize("name", PEERS)
def test_each_peer_follows_our_conventions_in_edge_cases(lab, runner, name):
    """Items in every row, nothing frequent, a float threshold, isolated vertices."""
    peer = PEERS[name]
    if not find_spec({"pyfim": "fim"}.get(peer.package, peer.package)):
        pytest.skip(f"{peer.package} is not installed")
    lab.write("common.dat", "8 9 1 2\n" * 7 + "8 9 3\n" * 92 + "8 9\n")
    lab.write("friends.txt", GRAPH)
    lab.write("visits.txt", "1 -1 2 -1 1 -1 -2\n2 -1 1 -1 -2\n1 -1 1 -1 3 -1 -2\n")
    datasets = {
        "itemsets": [
            {"path": "common.dat", "supports": [101, 100, 8, 7]},
            {"path": "lecture.dat", "supports": [6, 2]},
        ],
        "rules": [
            {"path": "common.dat", "supports": [101, 8, 7], "confidences": [1, 0.07, 0]},
            {"path": "lecture.dat", "supports": [6, 2], "confidences": [2 / 3]},
        ],
        "sequences": [{"sequences": "visits.txt", "supports": [4, 3, 1]}],
        "cliques": [{"graph": "friends.txt"}, {"generate": "gnp", "n": 30, "p": [0, 0.4]}],
    }[peer.kind]
    only_counts = name == "htminer"
    note = "through count, which writes no text" if only_counts else ""
    for output, verified in [("discard", "count" if only_counts else "digest"), ("count", "count")]:
        rows = lab.measure(runner, datasets=datasets, miners=[name], tasks=ALL_TASKS, output=output)
        assert {(row.status, row.verified, row.note) for row in rows} == {("ok", verified, note)}
        assert {row.task for row in rows} == set(peer.tasks)
        alone = name == "igraph" and output == "count"
        assert {row.timed for row in rows} == {"search" if alone else "job"}
