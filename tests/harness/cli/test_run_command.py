"""`fimibench run` as users call it."""

import re
import subprocess
import sys

from fimibench import store
from fimibench.report.summary import print_summary
from lab import FIMIBENCH, RUN_V1, toy


def test_help_imports_nothing_heavy():
    heavy = {"numba", "numpy", "pandas", "matplotlib", "pydantic", "rich"}
    argv = [sys.executable, "-X", "importtime", *FIMIBENCH[1:], "--help"]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    assert "cliques" in done.stdout
    assert not heavy & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_a_bad_config_is_one_line_and_status_2(lab, call):
    result = call(
        "run", lab.config(miners=[{"label": "m", "command": "./m {inptu}"}]), "--out", lab.out
    )
    assert result.exit_code == 2
    assert "inptu" in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not lab.out.exists()


def test_a_dry_run_prints_the_plan_and_writes_nothing(lab, call):
    config = lab.config(supports=[3, "20%"], miners=["lcm", toy("[b]toy")], repeats=5)
    result = call("run", config, "--dry-run", "--out", lab.out)
    assert "lcm, [b]toy" in result.stdout
    assert "20 measurements" in result.stdout
    assert not lab.out.exists()


def test_a_wrong_answer_is_status_3_with_a_summary_and_a_report(lab, call, monkeypatch):
    monkeypatch.chdir(lab.folder)
    result = call("run", lab.config(miners=["lcm", toy("short", "drop")]))
    assert result.exit_code == 3
    assert "short wrong: 10 results" in result.stdout
    report = lab.folder / result.stdout.split("Report: ")[1].strip()
    assert report.is_file()
    assert report.is_relative_to(lab.folder / "results")


def test_a_preset_without_any_of_its_data_is_status_4(lab, call, monkeypatch):
    monkeypatch.delenv("FIMIBENCH_DATA", raising=False)
    result = call("run", "yardstick", "--out", lab.out)
    assert result.exit_code == 4
    assert result.stderr.count("chess is missing") == 1
    own = lab.config(datasets=[{"name": "chess", "supports": 3000}])
    assert call("run", own, "--out", lab.out).exit_code == 2


def test_a_preset_runs_the_data_that_is_there(lab, call, monkeypatch):
    monkeypatch.delenv("FIMIBENCH_DATA", raising=False)
    monkeypatch.setattr("fimibench.config.loading.shipped", lambda _: lab.folder)
    lab.config(
        datasets=[{"name": "chess", "supports": 3000}, {"path": "lecture.dat", "supports": 3}],
        miners=["lcm", {"label": "broken", "command": "cat {input}.absent"}],
    )
    result = call("run", "c", "--out", lab.out)
    assert result.exit_code == 0
    run = store.read_run(lab.out)
    assert [(missing.what, missing.name) for missing in run.manifest.missing] == [
        ("dataset", "chess")
    ]
    assert sorted(row.status for row in run.rows) == ["crashed", "ok"]
    for name in (store.MANIFEST, store.MEASUREMENTS):
        assert not re.search(r"[\s\"']/\w", (lab.out / name).read_text())


def test_the_summary_gives_ratios_leads_and_their_means(capsys):
    run = store.read_run(RUN_V1)
    model = next(row for row in run.rows if row.status == "ok" and row.support)
    times = {(5, "lcm"): [1, 3], (5, "toy"): [8, 9], (6, "lcm"): [2], (6, "toy"): [36]}
    run.rows[:] = [
        model.model_copy(update={"support": support, "miner": miner, "job_s": job_s})
        for (support, miner), repeats in times.items()
        for job_s in repeats
    ]
    where = {"dataset": model.dataset, "task": model.task, "baseline": "toy"}
    run.manifest.factors = [store.Factor(**where, support=n, factor=f) for n, f in [(5, 2), (6, 8)]]
    run.manifest.report = {"measure": "job_s"}
    print_summary(run)
    endings = [line.split()[-3:] for line in capsys.readouterr().out.splitlines()]
    for ratio_factor_lead in ("8.00 2.00 4.00", "18.00 8.00 2.25", "12.00 4.00 3.00"):
        assert ratio_factor_lead.split() in endings
