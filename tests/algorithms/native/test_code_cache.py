"""The cache of compiled code, in real processes, on a small copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fimine

CALLER = """
from fimine.callee import answer
from fimine.native.jit import entry

@entry("the caller")
def call():
    return answer(3)
"""
CALLEE = """
from fimine.native.jit import kernel

@kernel
def answer(depth):
    return answer(depth - 1) + 1 if depth else {}
"""


@pytest.fixture
def package(tmp_path):
    root = tmp_path / "fimine"
    shutil.copytree(Path(fimine.__file__).parent / "native", root / "native")
    shutil.copy(Path(fimine.__file__).parent / "files.py", root)
    (root / "__init__.py").touch()
    (root / "caller.py").write_text(CALLER)
    (root / "callee.py").write_text(CALLEE.format(10))
    return root


def start(package):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", "from fimine.caller import call; print(call())"],
        cwd=package.parent,
        env=os.environ | {"FIMINE_CACHE_DIR": str(package.parent / "cache")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def call(package):
    printed, notices = start(package).communicate()
    return printed.strip(), "compiling the caller" in notices


def test_code_is_compiled_once_and_again_when_a_callee_changes(package):
    assert [process.communicate()[0] for process in [start(package) for _ in range(3)]] == [
        "13\n"
    ] * 3
    assert call(package) == ("13", False)
    (package / "callee.py").write_text(CALLEE.format(20))
    assert call(package) == ("23", True)


@pytest.mark.parametrize("damage", ["cut", "flip"])
def test_a_damaged_cache_file_is_compiled_again(package, damage):
    call(package)
    (path,) = (package.parent / "cache").iterdir()
    content = bytearray(path.read_bytes())
    middle = slice(len(content) // 8, len(content) // 2)
    content[middle] = b"" if damage == "cut" else bytes(byte ^ 0x55 for byte in content[middle])
    path.write_bytes(content)
    assert [call(package), call(package)] == [("13", True), ("13", False)]


def test_an_unwritable_cache_only_costs_time(package):
    (package.parent / "cache").touch()
    printed, notices = start(package).communicate()
    assert printed == "13\n"
    assert "FIMINE_CACHE_DIR" in notices
