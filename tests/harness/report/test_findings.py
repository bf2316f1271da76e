"""What a report says first: the winner, the rule, what was verified, and what to be wary of."""

import pytest

from fimibench.analysis.ranking import standings
from fimibench.report.findings import find
from fimibench.report.loading.data import read_report_data
from fimibench.report.summary import print_summary
from fimibench.store import read_run
from fimibench.store.format import COULD_NOT_COUNT
from made_runs import rows, write_run

COMMAND = {"kind": "command", "miner": None}


def findings(*runs, **settings):
    return " ".join(text for text, _ in find(read_report_data(runs, settings)).sentences)


@pytest.mark.parametrize(
    ("rival", "rule"),
    [
        ({}, ("job_s", "job_mb")),
        ({"kind": "callable"}, ("job_s", "job_mb")),
        ({"kind": "peer", "miner": "networkx"}, ("job_s", "job_mb")),
        ({"kind": "peer", "miner": "lcm5"}, ("process_s", "peak_mb")),
        (COMMAND, ("process_s", "peak_mb")),
    ],
)
def test_a_program_makes_the_whole_process_the_default_rule(tmp_path, rival, rule):
    run = write_run(tmp_path / "run", rows("a", 1), rows("b", 1), who={"b": rival})
    assert read_report_data([run], {}).rule == rule
    assert read_report_data([run], {"measure": "cpu_s"}).rule == ("cpu_s", rule[1])


def test_the_summary_names_the_rule_and_the_winner_under_the_other_one(tmp_path, capsys):
    groups = rows("ours", 0.1, process_s=1.6), rows("theirs", 0.5, process_s=0.5)
    run = write_run(tmp_path / "run", *groups, who={"theirs": COMMAND})
    text = findings(run)
    assert text.startswith("theirs ranks first") and "3.2 times as fast" in text
    assert "The rule is FIMI's" in text
    assert "The other rule, job time, gives another winner: ours" in text
    print_summary(read_run(run))
    lines = capsys.readouterr().out.splitlines()
    assert "process time in seconds" in lines[1] and "1.6000" in "".join(lines)
    assert " ".join(line[2:] for line in lines[lines.index("Findings") + 1 :]) == text


def test_the_other_rule_is_not_mentioned_if_it_agrees(tmp_path):
    assert "other rule" not in findings(write_run(tmp_path / "run", rows("a", 1), rows("b", 9)))


def test_the_counts_add_up(tmp_path):
    outcomes = {"a": 1, "b": 1, "c": "timeout", "d": "crashed", "e": "wrong"}
    text = findings(write_run(tmp_path / "run", *(rows(m, t) for m, t in outcomes.items())))
    assert text.startswith("a and b share the first rank")
    assert "5 results" in text and "2 finished, 1 timed out, 1 crashed and 1 wrong." in text


def test_answers_that_nothing_confirmed_are_counted(tmp_path):
    groups = rows("a", 1), rows("a", 1, support=5, verified="none"), rows("b", 1, verified="count")
    text = findings(write_run(tmp_path / "run", *groups))
    assert "confirmed 2 of 3 answers: 1 by digest and 1 by count" in text
    assert "nothing independent confirmed them: 1 of 3 answers (a)" in text


def test_merged_runs_say_if_their_miners_were_not_interleaved(tmp_path):
    both, again = (write_run(tmp_path / name, rows("a", 1), rows("b", 3)) for name in "xy")
    assert "interleaved" not in findings(both, again)
    assert "not interleaved. In 1 cell" in findings(both, write_run(tmp_path / "z", rows("c", 1)))


def test_a_command_that_wrote_where_others_counted_is_named(tmp_path):
    wrote = rows("theirs", 2, output="count", note=COULD_NOT_COUNT)
    run = write_run(tmp_path / "run", rows("ours", 1, output="count"), wrote)
    assert "where the job was only to count them: theirs." in str(findings(run))


def test_a_winner_that_left_cells_out_is_not_credited_with_them(tmp_path):
    groups = [rows("general", 9, task=task) for task in ("all", "closed", "maximal")]
    groups += [rows("general", "timeout", task="closed", support=5)]
    groups += [rows("special", 1, task="closed", support=support) for support in (10, 5)]
    found = find(read_report_data([write_run(tmp_path / "run", *groups)], {}))
    winner, text = "special (which entered only 2 cells)", found.sentences[0].text
    assert text.startswith(f"{winner} ranks first for itemsets overall (4 cells).")
    assert "It finished 2 of these 2, and general finished 1." in text
    assert found.table.rows[0][:2] == ["itemsets overall", winner]


@pytest.mark.parametrize(("job_s", "start_up", "wins"), [(59, 0, 0), (58, 0, 1), (59, 1.5, 1)])
def test_a_time_out_loses_only_to_a_time_that_it_was_allowed(tmp_path, job_s, start_up, wins):
    stopped = rows("a", job_s), rows("b", "timeout")  # The limit is 60 s, and a starts in 1.5 s.
    other = rows("b", 1, task="closed", process_s=1 + start_up)
    run = write_run(tmp_path / "run", *stopped, other)
    ranked = standings(read_report_data([run], {"measure": "process_s"}).results)
    assert (ranked[0].miner, ranked[0].wins, ranked[0].ties) == ("a", wins, 1 - wins)
