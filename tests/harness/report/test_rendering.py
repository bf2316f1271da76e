import csv
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from fimibench.cli import main
from fimibench.report import render
from fimibench.store import WorkRow
from made_runs import rows, write_run

MARKUP, FORMULA, PATH = "<b>&_%$", "=1+1", "../a|b $x$"


def report(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)])


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def texts_in(svg):
    return {"".join(text.itertext()) for text in ElementTree.fromstring(svg).findall(".//{*}text")}


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def full_report(tmp_path_factory):
    """The report of a run that has something for every section."""
    groups = [
        rows(miner, [seconds * step, 1.5 * seconds * step], "chess", task, support)
        for miner, seconds in (("lcm03", 10), ("eclat", 9), (MARKUP, 2), (FORMULA, 1))
        for task in ("all", "closed")
        for step, support in ((1, 900), (2, 300))
    ]
    cell = {"dataset": "chess", "task": "all", "miner": "eclat", "support": 300, "params": {}}
    run = write_run(
        tmp_path_factory.mktemp("runs") / "whole",
        *groups,
        rows("eclat", "wrong", PATH, "maximal", note="lacks <i>1 2</i> (5)"),
        [WorkRow(**cell, nodes=[1, 20, 0], cells=[9000, 400, 0])],
        data={"chess": {"catalog": "chess", "family": "dense structured"}},
        who={FORMULA: {"kind": "command", "miner": None}},
        caches={"L1": 32768},
        baseline="eclat",
        factors=[{**cell, "baseline": "eclat", "factor": 3}],
        missing=[{"what": "dataset", "name": "pumsb", "reason": "not here"}],
        report={"extras": ["fimi04"], "measure": "job_s"},
    )
    return render([run], run / "report").parent


@pytest.fixture
def small(tmp_path):
    return write_run(tmp_path / "small", rows("good", [1, 2]), rows("late", "timeout"))


def test_the_page_is_self_contained_and_every_link_has_a_target(full_report):
    page = (full_report / "report.html").read_text("utf-8")
    links = re.findall(r' (?:href|src)="([^"]*)"', page)
    assert all(link.startswith(("#", "data:")) for link in links)
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids)) and set(re.findall(r"url\(#(\w+)", page)) <= set(ids)
    assert {link[1:] for link in links if link.startswith("#")} <= {"", *ids}
    assert all(f'download="{path.name}"' in page for path in (full_report / "figures").iterdir())


def test_the_report_has_single_plots_grids_profiles_and_work_plots(full_report):
    names = {path.stem for path in (full_report / "figures").iterdir()}
    assert names >= {
        "chess-closed-itemsets-time-by-support",
        "chess-closed-itemsets-memory-by-support",
        "dense-structured-time",
        "profile-all-itemsets",
    }
    work = full_report / "figures" / "chess-all-itemsets-support-300-work-by-depth.svg"
    assert texts_in(work.read_bytes()) >= {"nodes visited", "elements per node", " L1 32 kB"}


def test_the_tables_hold_the_comparisons(full_report):
    low = [row for row in table(full_report, "ranking-all-itemsets") if row["support"] == "low"]
    assert [row["miner"] for row in low] == [f"'{FORMULA}", MARKUP, "eclat", "lcm03"]
    assert table(full_report, "ranking-maximal-itemsets")[0]["rank"] == "not ranked"
    assert [row["speed-up"] for row in table(full_report, "speedups")[:3]] == ["0.9", "4.5", "9"]
    assert [row["lead over best"] for row in table(full_report, "leads")] == ["0.3", "1.5", "3"]
    assert table(full_report, "absent") == [
        {"name": "pumsb", "type": "dataset", "reason": "not here"}
    ]
    assert "noisy" in table(full_report, "warnings")[0]["warning"]


def test_published_results_are_compared_with_the_run(full_report):
    mapped = {
        row["program in Uno's lecture"]: row["miners in this run"]
        for row in table(full_report, "the-contestants-of-fimi-04")
    }
    assert (mapped["eclat-borgelt"], mapped["afopt"]) == ("eclat (fimine)", "not in this run")
    chess = [row for row in table(full_report, "paper-table-1") if row["dataset"] == "chess"]
    assert [(row["source"], row["supports"]) for row in chess] == [
        ("paper", "90%–20%"),
        ("this run", "90%–30%"),
    ]
    judged = [row for row in table(full_report, "paper-table-3") if row["this run"] != "not run"]
    assert [(row["paper"], row["this run"], row["differs"]) for row in judged] == [
        ("ours", "others", "yes"),
        ("others", "others", "no"),
    ]


def test_bicliques_get_plots_and_tables_in_their_own_words(tmp_path):
    case = {"dataset": "visits", "task": "maximal", "support": None}
    groups = [
        rows(miner, seconds * size, params={"size": size}, **case)
        for miner, seconds in (("lcm", 1), ("eclat", 3))
        for size in (10, 20)
    ]
    work = WorkRow(**case, miner="lcm", params={"size": 10}, nodes=[1, 5], cells=[90, 40])
    shape = {"left_vertices": 7, "right_vertices": 9, "edges": 30, "max_degree": 6}
    data = {"visits": {"kind": "bicliques", "vertices": None, **shape}}
    cliques = rows("tomita", 1, "friends", "maximal", None)
    run = write_run(tmp_path / "run", *groups, [work], cliques, data=data)
    out = render([run], run / "report").parent

    plot = out / "figures" / "visits-maximal-bicliques-time-per-biclique-by-size.svg"
    assert texts_in(plot.read_bytes()) >= {"bicliques", "job time per biclique (µs)"}
    assert (out / "figures" / "visits-maximal-bicliques-size-10-work-by-depth.svg").is_file()
    assert [row["miner"] for row in table(out, "ranking-maximal-bicliques")] == ["lcm", "eclat"]
    assert list(table(out, "bipartite-graphs")[0].items())[1:5] == [
        ("left vertices", "7"),
        ("right vertices", "9"),
        ("edges", "30"),
        ("max degree", "6"),
    ]
    assert [row["dataset"] for row in table(out, "graphs")] == ["friends"]


def test_labels_stay_text_everywhere(full_report):
    page = (full_report / "report.html").read_text("utf-8")
    assert "&lt;b&gt;&amp;_%$" in page
    assert "<b>" not in page and "<i>" not in page
    markdown = (full_report / "tables/times.md").read_text("utf-8")
    assert r"&lt;b&gt;&amp;\_%\$" in markdown and r"../a\|b \$x\$" in markdown
    assert list(table(full_report, "times")[0])[-2:] == [MARKUP, f"'{FORMULA}"]
    plot = full_report / "figures" / "chess-all-itemsets-memory-by-support.svg"
    assert texts_in(plot.read_bytes()) >= {f"{MARKUP} (fimine)", FORMULA}
    assert all(re.fullmatch(r"[a-z0-9.-]+", path.name) for path in full_report.rglob("*"))


def test_each_rendering_has_the_same_bytes(small, tmp_path):
    render([small], tmp_path / "here", formats=["svg", "pdf", "png"])
    moved = shutil.copytree(small, tmp_path / "moved")
    (tmp_path / "matplotlibrc").write_text("font.size: 30\naxes.facecolor: red\n")
    formats = ["--format=svg", "--format=pdf", "--format=png"]
    command = [sys.executable, "-c", "from fimibench.cli import main; main()", "report", moved]
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    subprocess.run([*command, *formats], cwd=tmp_path, env=environment, check=True)
    assert contents(moved / "report") == contents(tmp_path / "here")
    pdf = (moved / "report/figures/profile-all-itemsets.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_run_with_one_support_and_a_miner_that_always_times_out_renders(small):
    result = report(small)
    assert (result.exit_code, result.stdout) == (0, f"{small / 'report' / 'report.html'}\n")
    plot = (small / "report/figures/all-itemsets-time-by-dataset.svg").read_bytes()
    assert b'id="timeout' in plot
    assert table(small / "report", "times")[0]["late"] == "time-out"


@pytest.mark.parametrize("groups", [[], [rows("a", "crashed")], [rows("a", 0, count=0, job_mb=0)]])
def test_a_run_with_nothing_to_show_renders(tmp_path, groups):
    run = write_run(tmp_path / "run", *groups, report={"extras": ["per_result", "fimi04"]})
    assert "Some CPU" in render([run], tmp_path / "out").read_text("utf-8")


def test_a_damaged_line_is_reported_and_the_other_lines_are_used(small):
    with (small / "measurements.jsonl").open("a") as file:
        file.write('{"data')
    assert "line 4" in report(small).stderr
    assert table(small / "report", "times")[0]["good"] == "1.5"


def test_flags_override_the_stored_settings_and_no_stale_file_is_left(small):
    report(small)
    (small / "report/figures/mine.svg").touch()
    assert report(small, "--miner=good", "--measure=process_s", "--format=png").exit_code == 0
    assert list(table(small / "report", "times")[0].items())[-1] == ("good", "3")
    assert sorted(path.name for path in (small / "report/figures").iterdir()) == [
        "all-itemsets-memory-by-dataset.png",
        "all-itemsets-time-by-dataset.png",
        "mine.svg",
    ]


@pytest.mark.parametrize("flag", ["--miner", "--baseline"])
def test_a_mistyped_label_exits_2(small, flag):
    result = report(small, flag, "god")
    assert result.exit_code == 2
    assert "did you mean 'good'" in result.stderr


def test_a_folder_that_is_not_a_run_exits_2(tmp_path):
    result = report(tmp_path)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])


def test_a_run_of_an_unknown_kind_of_pattern_exits_2(tmp_path):
    result = report(write_run(tmp_path / "run", rows("a", 1), data={"toy": {"kind": "trees"}}))
    assert result.exit_code == 2
    assert "unknown kind of pattern 'trees'" in result.stderr


def test_the_command_loads_without_pandas_and_matplotlib():
    code = "import sys, fimibench.cli.report; print({'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
