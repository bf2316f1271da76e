"""`compare` and `history` on run folders with made-up measurements."""

import json
import math
from xml.etree import ElementTree

import pytest

from fimibench.gate.history import read_history
from fimibench.gate.history_chart import HistoryCharts
from fimibench.report.figures.layout import lay_out
from fimibench.report.figures.marks import marks_of
from fimibench.report.figures.style import SIZES, Theme
from fimibench.store import WorkRow
from made_runs import MACHINE, rows, write_run

OTHER_MACHINE = MACHINE | {"cpu": "Another CPU"}


def timed(seconds, miner="m", **fields):
    return rows(miner, [0.99 * seconds, seconds, 1.01 * seconds], **fields)


def work(nodes):
    cell = {"dataset": "toy", "task": "all", "miner": "m", "support": 10, "params": {}}
    return [WorkRow(**cell, nodes=[1, nodes], cells=[5, 5])]


@pytest.fixture
def compare(call, tmp_path):
    def compare_rows(old, new, *words, **manifest):
        base, head = write_run(tmp_path / "old", old), write_run(tmp_path / "new", new, **manifest)
        return call("compare", base, head, *words)

    return compare_rows


@pytest.mark.parametrize(
    ("new", "status", "words"),
    [
        (timed(1), 0, "not interleaved"),
        (timed(1.03), 0, "1 ok"),
        (timed(1.08), 0, "1 within drift"),
        (timed(1.3), 1, "support 10: 30% slower"),
        (timed(0.5), 0, "faster"),
        (rows("m", [0.7, 1.0, 1.4]), 0, "undecided (could only detect time +"),
        (rows("m", [0.7, 1.3, 2.4]), 4, "Inconclusive"),
        (timed(1, job_mb=8), 1, "more memory"),
        (timed(1) + work(101), 1, "more work"),
        (timed(1) + work(99), 0, "less work"),
        (rows("m", "crashed"), 1, "crashed"),
        (rows("m", [1, "timeout"]), 1, "time-out"),
        (rows("m", "wrong"), 3, "1 wrong"),
        (timed(1, count=99), 3, "99 results, and the base has 100"),
        (timed(1, digest="b"), 3, "the results differ"),
        (timed(1, support=9), 4, "only in the base"),
        (timed(1) + timed(1, "extra"), 0, "only in the head"),
        (timed(1) + rows("extra", "crashed"), 1, "only in the head; crashed"),
        ([], 4, "Nothing to compare"),
    ],
)
def test_each_change_has_its_exit_status_and_message(compare, new, status, words):
    result = compare(timed(1, digest="a") + work(100), new)
    assert result.exit_code == status
    assert words in result.stdout


def test_one_repeat_that_is_three_times_as_slow_is_inconclusive(compare):
    result = compare(rows("m", 1.0), rows("m", 3.0))
    assert result.exit_code == 4
    assert "may be 3 times as slow" in result.stdout and "more repeats" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("Inconclusive")


@pytest.mark.parametrize(
    ("old", "fields", "status", "verdict"),
    [
        ("wrong", {}, 0, "fixed"),
        ("crashed", {}, 0, "fixed"),
        ("wrong", {"verified": "none"}, 3, "changed answer"),
    ],
)
def test_a_repair_passes_if_its_answer_is_verified(compare, old, fields, status, verdict):
    result = compare(rows("m", old), timed(1, **fields))
    assert (result.exit_code, result.stdout.split(";")[-1].strip()) == (status, f"1 {verdict}")


def test_a_verified_answer_repairs_one_that_nothing_had_confirmed(compare):
    assert compare(timed(1, verified="none", count=99), timed(1)).stdout.endswith("1 fixed\n")


@pytest.mark.parametrize(("kind", "status"), [("command", 1), ("builtin", 0)])
def test_a_command_has_a_lower_floor_on_memory(compare, kind, status):
    result = compare(timed(1, job_mb=2), timed(1, job_mb=3.5), who={"m": {"kind": kind}})
    assert result.exit_code == status


@pytest.mark.parametrize(("words", "status"), [([], 0), (["--threshold", "5%"], 1)])
def test_a_run_keeps_the_threshold_and_the_supports_of_its_config(compare, words, status):
    series = {"dataset": "toy", "task": "all", "supports": {10: "1%"}, "threshold": 0.5}
    result = compare(timed(1), timed(1.4), *words, series=[series])
    assert result.exit_code == status
    assert "m: toy, all, 1%" in result.stdout


def test_accepting_one_answer_accepts_no_other(compare, call, tmp_path):
    words = compare(timed(1), timed(1, count=99)).stdout.partition(", add ")[2].split()[:2]
    other = write_run(tmp_path / "other", timed(1, count=98))
    assert "1 accepted" in call("compare", tmp_path / "old", tmp_path / "new", *words).stdout
    assert call("compare", tmp_path / "old", other, *words).exit_code == 3


@pytest.mark.parametrize(
    ("count", "toolchain", "status"), [(1010, "a", 0), (1011, "a", 1), (2000, "b", 4)]
)
def test_instructions_are_compared_within_a_percent_under_one_toolchain(
    compare, count, toolchain, status
):
    old = timed(1, instructions={"count": 1000, "toolchain": "a"})
    new = timed(9, instructions={"count": count, "toolchain": toolchain})
    assert compare(old, new, machine=OTHER_MACHINE).exit_code == status


@pytest.mark.parametrize(
    ("new", "status"),
    [(timed(9), 0), (timed(9) + work(101), 1), (timed(9, count=1), 3), (rows("m", "timeout"), 4)],
)
def test_across_machines_only_answers_and_counters_are_judged(compare, new, status):
    result = compare(timed(1) + work(100), new, machine=OTHER_MACHINE)
    assert result.exit_code == status
    assert "different machines" in result.stdout and "slower" not in result.stdout


@pytest.mark.parametrize(("threads", "status"), [(1, 0), (2, 1)])
def test_time_spent_waiting_for_a_core_is_subtracted_on_one_thread(compare, threads, status):
    result = compare(timed(1, threads=threads), timed(2, threads=threads, queued_s=1))
    assert result.exit_code == status


def test_a_cell_whose_data_differs_is_not_judged(compare):
    result = compare(timed(1), timed(9, count=1), data={"toy": {"sha256": "other"}})
    assert result.exit_code == 4
    assert "the data differs" in result.stdout


def test_the_outputs_put_the_worst_first_and_escape_labels(compare, tmp_path):
    label = "<b>a|b</b> [red]\x1b"
    files = {form: tmp_path / form for form in ("markdown", "json", "benchmark-json")}
    old = timed(1) + timed(1, label) + rows("once", 1.0) + work(100)
    new = timed(1) + timed(2, label) + rows("once", 1.0) + work(100)
    result = compare(old, new, *(f"--{form}={path}" for form, path in files.items()))
    assert "<b>a|b</b> [red] " in result.stdout.splitlines()[2]
    assert r"| slower | &lt;b&gt;a\|b&lt;/b&gt; \[red\]" in files["markdown"].read_text()
    worst, once, _ = json.loads(files["json"].read_text())["cells"]
    assert worst["time"]["low"] < worst["time"]["ratio"] == pytest.approx(2)
    assert once["time"]["high"] is None
    entries = json.loads(files["benchmark-json"].read_text())
    assert {"name": "m: toy, all, support 10 (nodes)", "unit": "nodes", "value": 101} in entries
    assert (entries[0]["unit"], entries[0]["value"]) == ("s", 2)


@pytest.mark.parametrize(("name", "escaped"), [("## a", r"\## a"), ("1. a", r"1\. a")])
def test_a_name_begins_no_heading_or_list_in_the_summary(compare, name, escaped):
    result = compare(timed(1, dataset=name), timed(2, dataset=name), "--markdown=-")
    assert f"\n- {escaped}, all, support 10: 2 times as slow." in result.stdout


def test_markdown_without_rows_has_no_table(compare):
    result = compare(timed(1), timed(1), "--markdown=-", machine=OTHER_MACHINE)
    assert result.stdout.startswith("**Passed") and "|" not in result.stdout


def test_a_history_has_a_line_for_each_machine_and_names_the_range(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day in range(1, 9):
        stamp = {"commit": f"c{day}", "started": f"2027-01-0{day}T00:00:00Z"}
        write_run(tmp_path / f"{9 - day}", timed(1 if day < 5 else 2, "$<m>$"), **stamp)
        write_run(tmp_path / "b" / f"{day}", timed(3, "$<m>$"), machine=OTHER_MACHINE, **stamp)
    write_run(tmp_path / "loose", timed(1))
    (tmp_path / "manifest.json").write_text("[]")
    result = call("history", tmp_path)
    assert "c4..c5" in result.stdout and "1 change in 1 cell over 8 commits" in result.stdout
    assert result.stderr.count("left out") == 2
    texts = set(ElementTree.parse(tmp_path / "history" / "history-1.svg").getroot().itertext())
    assert {"$<m>$: toy, all, support 10", "step ×2.00", "Another CPU, 2 cores, Linux"} <= texts


def test_checks_against_one_base_make_one_timeline_whatever_the_machine(tmp_path):
    for day in range(1, 7):
        speed, machine = (1, MACHINE) if day % 2 else (3, OTHER_MACHINE)
        shared = {"machine": machine, "started": f"2027-01-0{day}T00:00:00Z"}
        head = timed(speed * (1.2 if day > 3 else 1))
        write_run(tmp_path / f"{day}", head, commit=f"c{day}", base_commit="c0", **shared)
        write_run(tmp_path / f"{day}" / "base", timed(speed), commit="c0", **shared)
    (cell,) = read_history(tmp_path, 0.05).cells
    (line,) = [line for line in cell.timelines if line.measure == "time"]
    assert [point.value for point in line.points] == pytest.approx([1] * 4 + [1.2] * 3)
    assert [line.points[change.after].commit for change in line.changes] == ["c4"]


def test_a_history_names_the_commits_that_broke_and_repaired_a_cell(call, tmp_path):
    outcomes = [1.0, 1.0, "wrong", "wrong", 1.0, "crashed"]
    for day, found in enumerate(rows("m", outcome) for outcome in outcomes):
        write_run(tmp_path / f"{day}", found, commit=f"c{day}", started=f"2027-01-1{day}T00:00:00Z")
    printed = " ".join(call("history", tmp_path).stdout.split())
    for change in ("wrong answer c1..c2", "repaired c3..c4", "crashed c4..c5"):
        assert f"{change} m: toy" in printed
    assert "3 changes in 1 cell" in printed
    assert "wrong answer" in (tmp_path / "history" / "history-1.svg").read_text()
    page = (tmp_path / "history" / "history.html").read_text()
    assert "repaired by c4" in page and "still fails (crashed)" in page


def test_a_line_is_interrupted_by_a_failure_and_has_its_interval_in_its_tips(tmp_path):
    for day, found in enumerate([timed(1), rows("m", "wrong"), timed(1)]):
        write_run(tmp_path / f"{day}", found, commit=f"c{day}", started=f"2027-01-1{day}T00:00:00Z")
    history = read_history(tmp_path, None)
    (cell,) = history.cells
    chart = HistoryCharts(history.commits, Theme([cell.timelines[0].name])).chart(cell)
    figure = lay_out(chart, SIZES["screen"])
    assert [math.isnan(y) for y in figure.axes[0].lines[0].get_ydata()] == [False, True, False]
    assert marks_of(figure).tips[0].text.startswith("c0\n1.00 s (0.990 to 1.01)")


def test_the_history_of_an_empty_folder_is_status_4(call, tmp_path):
    assert call("history", tmp_path).exit_code == 4
