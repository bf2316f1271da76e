"""`fimibench mine`, as a shell runs it."""

import bz2
import gzip
import lzma
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from fimibench.cli import main

# A background job inherits an ignored SIGINT, and an endless search would then fill the disk.
RESTORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
MINE = [sys.executable, "-c", f"{RESTORE_CTRL_C}; from fimibench.cli import main; main()", "mine"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("endless.dat").write_text(" ".join(map(str, range(60))))


def mine(content, *arguments, name="x.dat"):
    Path(name).write_text(content.replace("/", "\n"))
    return CliRunner().invoke(main, ["mine", name, *arguments])


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("1\t2//1  2 /1/", "-s 1.0", "1:3"),
        ("4 4 4 5/5 6", "-s 2", "5:2"),
        ("a/a,b,c/b,c", "-s 2", "a:2 b:2 bc:2 c:2"),
        ("order,item/1,a/1,b/2,a", "-s 2 --layout long", "a:2"),
        ("1 2/" * 7 + "3/" * 43, "-s 0.14", "12:7 1:7 2:7 3:43"),
        ("1 2/" * 7 + "3/" * 43, "-s 14%", "12:7 1:7 2:7 3:43"),
        ("1 2/1/3", "-s 2", "1:2"),
        ("1 2/1/3", "-s 3", ""),
        ("a b c/a b/a d/d/d", "-s 1 --task maximal", "abc:1 ad:1"),
        ("a c/a c/b c/b c/a/b", "-s 2 --task maximal", "ac:2 bc:2"),
        ("a b/a b c/a c", "-s 2", "a:3 ab:2 ac:2 b:2 c:2"),
        ("a b/a b c/a c", "-s 2 --task closed", "a:3 ab:2 ac:2"),
        ("a b/a b c/a c", "--top 2 --max-length 1", "a:3 b:2 c:2"),
    ],
    ids=lambda value: value[:20],
)
def test_small_files_give_the_expected_itemsets(content, options, expected):
    result = mine(content, *options.split())
    lines = [line.split() for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert sorted(f"{''.join(sorted(items))}:{n[1:-1]}" for *items, n in lines) == expected.split()


@pytest.mark.parametrize("support", ["0", "-1", "1.5"])
def test_a_bad_support_is_named(support):
    result = mine("1 2", "--support", support)
    assert result.exit_code == 2
    assert repr(support) in result.stderr


def test_the_commands_that_an_error_suggests_work():
    result = mine("order,item/1,a/1,b/2,a", "-s", "2", "--count", name="it's mine.csv")
    suggested = [shlex.split(line) for line in result.stderr.splitlines() if "--layout" in line]
    assert result.exit_code == 2
    assert [words[words.index("--layout") + 1] for words in suggested] == [
        "basket",
        "long",
        "onehot",
        "table",
    ]
    assert CliRunner().invoke(main, suggested[3][1:]).stdout == "2\n"


def test_standard_input_may_be_compressed_csv():
    compressed = gzip.compress("é\né,b c\n".encode("cp1252"))
    done = subprocess.run([*MINE, "-", "--top", "1"], input=compressed, capture_output=True)
    assert done.stdout.decode() == "é (2)\n"
    assert b"standard input: read 2 lines as 2 transactions of 2 items" in done.stderr


def test_a_file_called_dash_is_neither_made_nor_read():
    made = CliRunner().invoke(main, ["datasets", "generate", "moon_moser", "n=6", "-o", "-"])
    assert len(made.stdout.splitlines()) == 9 and not Path("-").exists()
    Path("-").touch()
    edges = '"a b c" d\n' + "".join(f"{n}x {n}y\n" for n in range(50_000))
    command = [*MINE[:-1], "cliques", "-", "--count"]
    asked = subprocess.run(command, input=edges, capture_output=True, text=True)
    assert asked.returncode == 2 and "--no-header" in asked.stderr
    command.append("--no-header")
    assert subprocess.run(command, input=edges, capture_output=True, text=True).stdout == "50001\n"


def test_a_closed_standard_input_is_named():
    done = subprocess.run(
        ["sh", "-c", '"$@" <&-', "sh", *MINE, "-", "-s", "1"], capture_output=True
    )
    assert done.returncode == 2
    assert done.stderr.endswith(b"standard input is closed\n")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_the_suffix_of_the_output_chooses_its_compression(suffix, module):
    for name in ("out.csv", f"out.csv.{suffix}"):
        assert mine("a b/a", "-s", "1", "-o", name).exit_code == 0
    assert module.decompress(Path(f"out.csv.{suffix}").read_bytes()) == Path("out.csv").read_bytes()


def test_a_closed_pipe_ends_the_search_quietly():
    command = [*MINE, "endless.dat", "-s", "1", "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b'{"itemsets"')
        process.stdout.close()
        assert [line for line in process.stderr if b"compiling" not in line] == []
    assert process.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_write_keeps_the_existing_file(number):
    Path("out.csv").write_text("before")
    with subprocess.Popen([*MINE, "endless.dat", "-s", "1", "-o", "out.csv"]) as process:
        while process.poll() is None and not any(p.stat().st_size for p in Path().glob(".out*")):
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == 130
    assert Path("out.csv").read_text() == "before"
    assert not list(Path().glob(".out*"))


def test_a_count_may_have_thousands_of_digits():
    result = mine(" ".join(map(str, range(15_000))), "-s", "1", "--count")
    assert int(result.stdout) == 2**15_000 - 1


@pytest.mark.parametrize("options", [[], ["-o", "/dev/stdout"]])
def test_ctrl_c_ends_a_write_to_a_pipe_that_nobody_reads(options, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = [*MINE, "endless.dat", "-s", "1", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.read(1 << 20)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
