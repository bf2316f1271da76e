"""What the commands import. Their speed is shown by benchmarks/start_up.py."""

import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from fimibench.cli import main

HEAVY = {"numba", "pandas", "scipy", "pyarrow", "pydantic", "rich", "matplotlib", "psutil"}
if shutil.which("ld") and sys.platform == "linux":
    HEAVY.add("llvmlite")

COMMAND = "from fimibench.cli import main; main({!r}.split(), standalone_mode=False)"
PROGRAMS = {
    "fim_all": "from fimibench.cli.fim import fim_all; sys.argv[1:] = 'a.dat', '1', 'o'; fim_all()",
    "mine": COMMAND.format("mine a.dat -s 1 --task closed -o out.csv"),
    "a CSV file": COMMAND.format("mine a.csv -s 1"),
    "cliques": COMMAND.format("cliques edges.txt"),
    "bicliques": COMMAND.format("cliques edges.txt --task bicliques"),
    "the library": "import fimine; list(fimine.find_itemsets([[1]], 1, miner='eclat'))",
}


@pytest.fixture(scope="module", autouse=True)
def filled_cache():
    done = subprocess.run(
        [sys.executable, "-c", COMMAND.format("compile")], capture_output=True, text=True
    )
    assert "functions is in" in done.stdout, done.stderr


@pytest.mark.parametrize("program", PROGRAMS)
def test_after_compile_mining_imports_no_compiler_and_nothing_heavy(tmp_path, program):
    (tmp_path / "a.dat").write_text("1 2 3\n1 2\n")
    (tmp_path / "a.csv").write_text("tea,jam,bun\ntea,jam\ntea\n")
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n3 1\n3 4\n")
    script = f"import sys; {PROGRAMS[program]}; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    imported = set(done.stderr.decode().split())
    assert "numpy" in imported, done.stderr
    assert not imported & HEAVY
    assert program != "fim_all" or "click" not in imported


def test_compile_refuses_a_cache_that_it_cannot_write(tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner(env={"FIMINE_CACHE_DIR": str(tmp_path / "file")}).invoke(main, ["compile"])
    assert result.exit_code == 2
    assert "FIMINE_CACHE_DIR" in result.stderr
