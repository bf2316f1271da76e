"""`check` and `history` on real repositories. A slowdown is a sleep far above any noise."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

import fimine
from fimibench.config.loading import load_config
from fimibench.gate import git
from fimibench.gate.revisions import prepare_checkout
from fimibench.store import read_run
from repositories import BACKEND, PYPROJECT, SLOW_S, command, module, script

CHECK = ("check", "c.yaml", "--threshold", "100%", "--budget", "1s")
CALLABLE = {"label": "toy", "callable": "toy:mine", "kind": "itemsets"}


def by_miner(result):
    return {cell["cell"].partition(":")[0]: cell for cell in json.loads(result.stdout)["cells"]}


def test_the_gate_and_the_history_find_a_slow_commit_of_a_command(repo, call, tmp_path):
    repo.config(command("miner"), build="cp miner.sh miner")
    pin = repo.commit({"miner.sh": script("sleep 0.03")})
    fine = repo.commit({"README": "words"})
    slow = repo.commit({"miner.sh": script(f"sleep {2 * SLOW_S}")})
    before, runs = repo.state(), tmp_path / "runs"

    # The later commit is measured first: the history must go by ancestry.
    failed = call(*CHECK, "--base", pin, "--out", runs / "a")
    passed = call(*CHECK, "--base", pin, "--head", fine, "--out", runs / "b")
    assert (failed.exit_code, passed.exit_code) == (1, 0)
    assert "slower" in failed.stdout and "miner: rows, all, support 2" in failed.stdout
    assert repo.state() == before

    again = call("compare", runs / "a" / "base", runs / "a", "--threshold", "100%")
    assert again.exit_code == 1
    assert set(again.stdout.splitlines()) < set(failed.stdout.splitlines())
    history = call("history", runs, "--threshold", "100%")
    assert f"{fine[:10]}..{slow[:10]}" in history.stdout
    assert f"against {pin[:10]}" in history.stdout


def test_the_gate_and_the_history_find_a_slow_commit_of_a_package(
    repo, call, tmp_path, monkeypatch
):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    repo.config(CALLABLE, build="pip install .")
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "src/toy/__init__.py": module()}
    fine = repo.commit(files)
    slow = repo.commit({"src/toy/__init__.py": module(SLOW_S)})
    result = call(*CHECK, "--base", "HEAD~", "--out", tmp_path / "runs" / "a", "--json", "-")
    assert result.exit_code == 1
    assert by_miner(result)["toy"]["verdict"] == "slower"
    assert f"{fine[:10]}..{slow[:10]}" in call("history", tmp_path / "runs").stdout
    with pytest.raises(ImportError):
        import toy  # noqa: F401


def test_a_failure_is_told_in_the_words_of_the_config_with_a_command_that_reproduces_it(repo, call):
    datasets = [
        {"path": "rows.dat", "supports": "60%", "threshold": "100%"},
        {"path": "rows.dat", "supports": 2, "name": "lenient"},
    ]
    repo.config(command("miner"), datasets=datasets, threshold="99999%")
    repo.commit({"miner": script()})
    repo.write({"miner": script("sleep 0.05")})
    summary = call("check", "c.yaml", "--base", "HEAD", "--markdown", "-").stdout
    assert re.search(r"^- rows, all, 60%: [\d.]+ times as slow", summary, re.MULTILINE)
    assert "1 slower, 1 ok" in summary

    program, *words = shlex.split(summary.split("```")[1])
    words.remove("--profile")
    again = call(*words)
    assert (program, again.exit_code) == ("fimibench", 1)
    assert again.stdout.endswith("; 1 slower\n")


def test_a_wrong_answer_can_be_repaired_or_accepted_and_is_then_still_timed(repo, call):
    repo.config(command("miner"))
    right = repo.commit({"miner": script()})
    wrong = repo.commit({"miner": script(answer="1 (2)\\n")})
    repair = call(*CHECK, "--base", wrong, "--head", right)
    assert (repair.exit_code, repair.stdout.split()[-1]) == (0, "fixed")

    broken = call(*CHECK, "--base", right)
    assert (broken.exit_code, broken.stdout.split()[-1]) == (3, "wrong")
    with Path("c.yaml").open("a") as config:
        config.write(re.search(r"accept: .*", broken.stdout)[0])
    accepted = call(*CHECK, "--base", right, "--json", "-")
    assert (accepted.exit_code, by_miner(accepted)["miner"]["verdict"]) == (0, "accepted")
    assert "time" in by_miner(call(*CHECK, "--base", wrong, "--json", "-"))["miner"]

    repo.write({"miner": script(answer="2 (2)\\n")})
    assert call(*CHECK, "--base", wrong).exit_code == 3


def test_no_two_pairs_of_a_cell_come_from_one_server(repo, call, tmp_path):
    log = tmp_path / "servers.log"
    logging_module = module().replace(
        "    held =",
        f"    if 'tiny' not in path: print(TOKEN, file=open({str(log)!r}, 'a'))\n    _ =",
    )
    repo.config(CALLABLE)
    repo.commit({"toy.py": "import uuid\nTOKEN = uuid.uuid4()\n" + logging_module})
    assert call(*CHECK, "--base", "HEAD", "--out", tmp_path / "run").exit_code == 0
    pairs = len(read_run(tmp_path / "run").rows)
    assert pairs >= 5
    assert len(set(log.read_text().splitlines())) == 2 * pairs


def test_each_way_of_getting_worse_in_the_working_tree_is_named(repo, call):
    names = ["crashes", "hangs", "lies", "gone", "fixed"]
    repo.config(*map(command, [*names, "new"]), CALLABLE, "lcm", limits={"time": "2s"})
    repo.commit(dict.fromkeys(names, script()) | {"toy.py": module(), "fixed": script("exit 1")})
    (repo.folder / "gone").unlink()
    repo.write(
        {
            "crashes": script("echo 'no luck' >&2; exit 7"),
            "hangs": script("sleep 60"),
            "lies": script(answer="1 (2)\\n"),
            "fixed": script(),
            "new": script(),
            "toy.py": module(megabytes=20),
        }
    )
    result = call(*CHECK, "--base", "main", "--json", "-")
    cells = by_miner(result)
    assert result.exit_code == 3
    assert next(iter(cells)) == "lies"
    assert cells.pop("toy")["memory"]["verdict"] == "worse"
    assert {name: cell["verdict"] for name, cell in cells.items()} == {
        "lies": "wrong",
        **dict.fromkeys(["crashes", "hangs", "gone"], "broken"),
        "fixed": "fixed",
        "new": "not compared",
    }
    assert "no luck" in cells["crashes"]["note"]
    assert "Not measured on both sides: lcm" in result.stdout


def test_built_in_miners_are_those_of_each_revision(repo, call):
    package = repo.folder / "algorithms" / "fimine"
    shutil.copytree(fimine.__path__[0], package, ignore=shutil.ignore_patterns("__pycache__"))
    repo.config("lcm")
    repo.commit({"pyproject.toml": ""})
    with (package / "search" / "results.py").open("a") as file:
        file.write("\n_work = Results.work\nResults.work = lambda self: 2 * _work(self)\n")
    result = call(
        "check", "c.yaml", "--base", "HEAD", "--threshold", "9999%", "--profile", "--json", "-"
    )
    cell = by_miner(result)["lcm"]
    assert (result.exit_code, cell["verdict"]) == (1, "more work")
    assert cell["nodes"]["head"] == 2 * cell["nodes"]["base"] > 0
    assert {(rise["name"][:5], rise["base"]) for rise in cell["profile"]["rises"]} == {("depth", 0)}


def test_a_failed_build_is_status_4_and_shows_its_output(repo, call):
    repo.config(command("miner"), build="echo 'the cause'; echo '```'; exit 5")
    repo.commit({"miner": script()})
    result = call(*CHECK, "--base", "HEAD", "--markdown", "summary.md")
    assert result.exit_code == 4
    assert "build of the base failed" in result.stderr and "\n  the cause" in result.stderr
    summary = Path("summary.md").read_text()
    assert "build of the base failed" in summary and "\nthe cause\n```\n````\n" in summary


@pytest.mark.parametrize(
    ("miner", "cause"),
    [
        (CALLABLE, "would be loaded from"),
        ({"label": "m", "command": "python3 -m toy {input}"}, "would be loaded from"),
        ({"label": "m", "command": "'TOP/miner' {input}"}, "the working tree's"),
        ({"label": "m", "command": "cat {input}"}, "no part of the revision"),
    ],
)
def test_a_revision_is_never_compared_with_itself(repo, call, monkeypatch, tmp_path, miner, cause):
    (tmp_path / "toy.py").write_text(module())
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    repo.config({key: text.replace("TOP", str(repo.folder)) for key, text in miner.items()})
    repo.commit({"lib/toy.py": module(), "miner": script()})
    result = call(*CHECK, "--base", "HEAD")
    assert result.exit_code == 4
    assert cause in result.stderr


def test_a_folder_of_the_working_tree_on_pythonpath_is_replaced_by_its_copy(
    repo, call, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", f"{repo.folder / 'lib'}{os.pathsep}{repo.folder / 'deps'}")
    repo.config(command("miner"))
    repo.write({".gitignore": "deps/", "deps/dep.py": ""})
    repo.commit({"lib/toy.py": "import dep", "miner": script("set -e; python3 -c 'import toy'")})
    repo.write({"lib/toy.py": "raise SystemExit(1)"})
    assert by_miner(call(*CHECK, "--base", "HEAD", "--json", "-"))["miner"]["verdict"] == "broken"


def test_the_stale_output_of_a_build_is_built_again(repo, call):
    repo.config(command("miner"), build="[ miner -nt miner.sh ] || cp miner.sh miner")
    repo.commit({"miner.sh": script()})
    repo.write({"miner.sh": script("exit 1"), "miner": script()})
    os.utime(repo.folder / "miner.sh", (1, 1))
    os.utime(repo.folder / "miner", (2, 2))
    assert by_miner(call(*CHECK, "--base", "HEAD", "--json", "-"))["miner"]["verdict"] == "broken"


def test_a_contestant_that_never_runs_is_status_4(repo, call):
    repo.config(command("miner"), CALLABLE | {"callable": "toy:mien"})
    repo.commit({"miner": script(), "toy.py": module()})
    result = call(*CHECK, "--base", "HEAD")
    assert result.exit_code == 4
    assert "toy crashes in every cell" in result.stderr and "mien" in result.stderr

    repo.write({"miner": script(answer="1 (2)\\n")})
    assert call(*CHECK, "--base", "HEAD").exit_code == 3


def test_a_script_may_not_import_the_package_from_another_installation(
    repo, call, monkeypatch, tmp_path
):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "__init__.py").write_text(module())
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    repo.config(command("miner"))
    repo.commit({"pyproject.toml": "", "src/toy/__init__.py": module(), "miner": script()})
    result = call(*CHECK, "--base", "HEAD")
    assert result.exit_code == 4
    assert "both sides would load 'toy'" in result.stderr


def test_a_base_that_a_shallow_clone_lacks_gets_a_fetch_command_that_works(repo, call, tmp_path):
    repo.config(command("miner"))
    main = repo.commit({"miner": script()})
    repo.git("switch", "--create", "feature")
    repo.commit({"miner": script("true")})
    clone = tmp_path / "clone"
    git.git(tmp_path, "clone", "--depth=1", "--branch=feature", repo.folder.as_uri(), clone)
    result = call("check", clone / "c.yaml", "--base", "main")
    assert result.exit_code == 2
    assert "'main'" in result.stderr and "'git fetch --depth=1 origin main:main'" in result.stderr

    git.git(clone, "fetch", "--depth=1", "origin", "main:main")
    git.copy_commit(clone, git.resolve(clone, "main"), tmp_path / "copy")
    assert (tmp_path / "copy" / "miner").read_text() == script()
    assert git.git(tmp_path / "copy", "log", "--format=%H") == main


def test_a_build_sees_tags_and_submodules_and_no_ignored_file(repo, tmp_path, monkeypatch):
    part = type(repo)(tmp_path / "part")
    part.commit({"kernel": "old\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", part.folder, "bench/part")
    config = "datasets: chess\nbuild: git describe --tags > seen; cat part/kernel >> seen"
    commit = repo.commit({"bench/c.yaml": config, ".gitignore": "*.o", "stale.o": ""})
    repo.git("tag", "v1")
    repo.write({"bench/part/kernel": "new\n"})
    before = repo.state()
    monkeypatch.setenv("GIT_DIR", str(repo.folder / ".git"))  # as in a hook
    for revision, kernel in ((commit, "old"), (None, "new")):
        checkout = prepare_checkout(
            repo.folder, revision, tmp_path / kernel, load_config("bench/c.yaml"), "it"
        )
        assert (checkout.tree / "bench" / "seen").read_text().split() == ["v1", kernel]
        assert not (checkout.tree / "stale.o").exists()
    assert repo.state() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "--base"),
        (["--base", "nowhere"], "'nowhere'"),
        (["--base", "HEAD~3"], "give one commit"),
        (["--base", "--all"], "'--all'"),
        (["--base", "HEAD", "--threshold", "5"], "percentage"),
        (["--base", "HEAD", "--budget", "soon"], "not a time"),
        (["--base", "HEAD", "--out", "."], "not empty"),
        (["--base", "HEAD", "--json", "no/such.json"], "no folder"),
        (["--base", "HEAD", "--only", "rows, al"], "rows, all, support 2"),
        (["--expect", "none.json"], "--update"),
        (["--expect", "work.json.gz", "--update"], "plain text"),
        (["--expect", "c.yaml", "--update"], "not in the format"),
    ],
)
def test_bad_usage_is_status_2_and_changes_nothing(repo, call, words, cause):
    repo.config(command("miner"))
    repo.commit({"miner": script()})
    before = repo.state()
    result = call("check", "c.yaml", *words)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert repo.state() == before


def test_against_a_file_only_a_rise_or_another_answer_fails(repo, call, tmp_path):
    rows = [{"path": "rows.dat", "supports": [2, 1], "tasks": ["all", "closed"]}]
    repo.config("lcm", datasets=rows)
    file, words = Path("work.json"), ("check", "c.yaml", "--expect", "work.json")
    assert call(*words, "--update").exit_code == 0
    cells = json.loads(file.read_text())
    fell, rose, other, _ = cells.values()
    fell["work"]["nodes"] += 1
    rose["work"]["cells"] -= 1
    other["digest"] = "0" * 16
    file.write_text(json.dumps(cells))
    result = call(*words, "--json", "-", "--out", tmp_path / "run")
    verdicts = [cell["verdict"] for cell in json.loads(result.stdout)["cells"]]
    assert verdicts == ["changed answer", "more work", "less work", "ok"]
    assert len(read_run(tmp_path / "run").work) == 4
