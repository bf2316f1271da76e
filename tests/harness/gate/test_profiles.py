"""`--profile` and the counting of instructions. The tests with Valgrind skip without it."""

import json
import shutil
from pathlib import Path

import pytest

from repositories import command, module, script

needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="Valgrind is missing")
CHECK = ("check", "c.yaml", "--base", "HEAD", "--threshold", "100%")


def counting(to):
    """A wrapper script, whose child does all the work."""
    return script(f"sh -c 'i=0; while [ $i -lt {to} ]; do i=$((i + 1)); done'")


def only_cell(result):
    (cell,) = json.loads(result.stdout)["cells"]
    return cell


@pytest.fixture
def fake_valgrind(tmp_path, monkeypatch):
    """Put a script in Valgrind's place. It is given the paths of the `counts` and the `log`."""

    def install(body):
        path = tmp_path / "bin" / "valgrind"
        path.parent.mkdir()
        path.write_text(
            "#!/bin/sh\nfor word; do case $word in\n"
            "--version) exit;; --callgrind-out-file=*) counts=${word#*=};;\n"
            f"--log-file=*) log=${{word#*=}};; esac; done\n{body}\n"
        )
        path.chmod(0o755)
        monkeypatch.setenv("PATH", str(path.parent), prepend=":")

    return install


@needs_valgrind
def test_a_file_of_instructions_catches_more_work_behind_a_wrapper_script(repo, call):
    repo.config(command("miner"))
    repo.write({"miner": counting(1000)})
    file, words = Path("work.json"), ("check", "c.yaml", "--expect", "work.json")
    assert call(*words, "--update").exit_code == 0
    assert call(*words).exit_code == 0
    repo.write({"miner": counting(1100)})
    result = call(*words)
    assert result.exit_code == 1 and "% more instructions" in result.stdout
    assert call(*words, "--no-instructions").exit_code == 0

    file.write_text(file.read_text().replace("valgrind-", "valgrind-0."))
    other = call(*words)
    assert other.exit_code == 4 and "same toolchain" in other.stdout


def test_instructions_replace_time_and_a_function_s_cost_includes_only_the_c_library(
    repo, call, fake_valgrind
):
    fake_valgrind('cp counts "$counts"')
    profile = (
        "events: Ir\nob=/x/miner\nfn=main\n1 50\ncfn=scan\ncalls=1 9\n+1 {0}\n* 50\n"
        "fn=scan{1}\n9 1\ncob=/lib/libc.so.6\ncfn=memset\ncalls=5 0\n9 {0}\n"
        "fn=0x00001234\n0 {2}\nob=/lib/libc.so.6\nfn=memset\n0 {0}\ntotals: 1\n"
    )
    repo.config(command("miner"))
    repo.commit({"miner": script(), "counts": profile.format(1000, "", 10)})
    repo.write({"counts": profile.format(1100, ".constprop.0", 30)})
    cell = only_cell(call(*CHECK, "--instructions", "--profile", "--json", "-"))
    assert (cell["verdict"], cell["instructions"]) == ("more work", {"base": 1111, "head": 1231})
    assert "time" not in cell
    assert cell["profile"]["rises"] == [
        {"name": "scan", "base": 1001, "head": 1101},
        {"name": "code without symbols in miner", "base": 10, "head": 30},
    ]


def test_avx_512_is_named_as_the_cause_and_time_is_judged_instead(repo, call, fake_valgrind):
    fake_valgrind('echo "vex amd64->IR: unhandled instruction bytes: 0x62 0xF1" > "$log"; exit 9')
    repo.config(command("miner"))
    repo.commit({"miner": script()})
    repo.write({"miner": script("sleep 0.04")})
    result = call(*CHECK, "--instructions", "--profile")
    assert result.exit_code == 1
    assert "judged by its time, because the program uses AVX-512" in result.stdout
    assert "no profile, because the program uses AVX-512" in result.stdout


def test_without_valgrind_the_output_says_what_to_install(repo, call, monkeypatch):
    which = shutil.which
    monkeypatch.setattr("shutil.which", lambda n, **k: None if n == "valgrind" else which(n, **k))
    repo.config(command("miner"))
    repo.commit({"miner": script()})
    repo.write({"miner": script("sleep 0.04")})
    profiled, counted = call(*CHECK, "--profile"), call(*CHECK, "--instructions")
    assert profiled.exit_code == 1 and "apt install valgrind" in profiled.stdout
    assert counted.exit_code == 2 and "apt install valgrind" in counted.stderr


def test_the_profile_of_a_callable_names_the_function_that_became_slow(repo, call):
    repo.config({"label": "toy", "callable": "toy:mine", "kind": "itemsets"})
    code = (
        module().replace("time.sleep(0)", "spin()") + "def spin():\n    sum(n for n in range({}))\n"
    )
    repo.commit({"toy.py": code.format(1)})
    repo.write({"toy.py": code.format(200_000)})
    cell = only_cell(call(*CHECK, "--profile", "--json", "-"))
    assert cell["profile"]["rises"][0]["name"] == "spin (toy.py)"
