"""The programs that follow the FIMI competition's rules, run as real processes."""

import shutil
import subprocess
import sysconfig

import pytest


def run(task, *arguments):
    program = shutil.which(f"fim_{task}", path=sysconfig.get_path("scripts"))
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("task", "text", "support", "counts", "itemsets"),
    [
        ("all", "1 2\n1\n\n", 1, "4 1 2 1", ["(3)", "(2) 1", "(1) 2", "(1) 1 2"]),
        ("all", "1 2\n1\n", 3, "0", []),
        ("closed", "1 2\n1\n", 1, "2 0 1 1", ["(2) 1", "(1) 1 2"]),
        ("closed", "1\n\n", 1, "2 1 1", ["(2)", "(1) 1"]),
        ("maximal", "1 2\n1\n", 1, "1 0 0 1", ["(1) 1 2"]),
        ("maximal", "1\n2\n", 2, "1 1", ["(2)"]),
    ],
)
def test_the_empty_set_is_listed_where_it_belongs(tmp_path, task, text, support, counts, itemsets):
    (tmp_path / "in.dat").write_text(text)
    done = run(task, tmp_path / "in.dat", support, tmp_path / "out")
    assert (done.returncode, done.stderr, done.stdout.splitlines()) == (0, "", counts.split())
    written = (tmp_path / "out").read_text().splitlines()
    assert sorted(" ".join(sorted(line.split())) for line in written) == sorted(itemsets)


def test_without_an_output_file_it_only_counts(tmp_path):
    (tmp_path / "in.dat").write_text("1 2\n1\n")
    assert run("all", tmp_path / "in.dat", 2).stdout == "2\n1\n1\n"


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["x.dat", "0.5"], "count"), (["missing.dat", "2"], "missing.dat")]
)
def test_bad_usage_is_one_line(arguments, cause):
    done = run("closed", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize("output", [[], ["/dev/stdout"]])
def test_a_closed_pipe_is_not_an_error(tmp_path, output):
    (tmp_path / "in.dat").write_text("1 2\n1\n")
    program = shutil.which("fim_all", path=sysconfig.get_path("scripts"))
    command = [program, tmp_path / "in.dat", "1", *output]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0
