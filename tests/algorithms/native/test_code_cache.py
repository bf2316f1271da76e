"""The cache of compiled code, in real processes, with the kernels of another package."""

import os
import shutil
import subprocess
import sys
import time

import pytest

CALLER = """
import sys
import helpers
from fimine.native.jit import entry

@entry("the caller")
def call(depth: int):
    return helpers.answer(depth)

print(call(3), *(name for name in ("numba", "llvmlite") if name in sys.modules))
"""
HELPERS = """
from constants import START
from fimine.native.jit import kernel

@kernel
def answer(depth):
    return answer(depth - 1) + {step} if depth else START
"""
COMPILED = "numba llvmlite"
LOADED = "" if shutil.which("ld") and sys.platform == "linux" else "llvmlite"


class Package:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        (folder / "caller.py").write_text(CALLER)
        self.write(step=1, start=10)

    def write(self, step, start):
        (self.folder / "helpers.py").write_text(HELPERS.format(step=step))
        (self.folder / "constants.py").write_text(f"START = {start}")

    def start(self, **variables):
        return subprocess.Popen(
            [sys.executable, "-B", "caller.py"],
            cwd=self.folder,
            env=os.environ | {"FIMINE_CACHE_DIR": str(self.cache)} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def call(self, **variables):
        """The answer, and which of numba and llvmlite were imported."""
        printed, self.notices = self.start(**variables).communicate()
        answer, _, imported = printed.strip().partition(" ")
        assert "Traceback" not in self.notices
        assert ("compiling the caller" in self.notices) == (imported == COMPILED)
        return int(answer), imported


@pytest.fixture
def package(tmp_path):
    return Package(tmp_path)


def test_eight_processes_fill_one_cache_and_then_numba_is_not_imported(package):
    processes = [package.start() for _ in range(8)]
    assert [process.communicate()[0].split()[0] for process in processes] == ["13"] * 8
    assert len(list(package.cache.iterdir())) == 1
    assert package.call() == (13, LOADED)


def test_a_change_to_a_helper_or_a_constant_in_another_module_is_compiled(package):
    assert package.call() == (13, COMPILED)
    package.write(step=2, start=10)
    assert package.call() == (16, COMPILED)
    package.write(step=2, start=20)
    assert package.call() == (26, COMPILED)
    package.write(step=1, start=10)
    assert package.call() == (13, LOADED)


@pytest.mark.parametrize(
    "sources",
    [
        [f"import enum\nSTART = enum.IntEnum('START', dict(first={n}))" for n in (10, 20)],
        [
            f"import collections\nSTART = collections.namedtuple('Start', '{fields}')(10, 20)"
            for fields in ("first second", "second first")
        ],
    ],
    ids=["enumeration", "named tuple"],
)
def test_a_change_to_a_constant_that_is_an_attribute_is_compiled(package, sources):
    helpers = HELPERS.format(step=1).replace("else START", "else 0 + START.first")
    (package.folder / "helpers.py").write_text(helpers)
    for source, answer in zip(sources, (13, 23), strict=True):
        (package.folder / "constants.py").write_text(source)
        assert package.call() == (answer, COMPILED)


@pytest.mark.parametrize("setting", [{"NUMBA_OPT": "0"}, {"NUMBA_DISABLE_JIT": "1"}], ids=str)
def test_code_made_under_a_setting_of_numba_is_not_used_without_it(package, setting):
    assert [package.call(**setting), package.call()] == [(13, COMPILED)] * 2


def test_another_version_of_llvmlite_has_another_key(package):
    package.call()
    (package.folder / "llvmlite").mkdir()
    (package.folder / "llvmlite" / "__init__.py").write_text("raise SystemExit('it was imported')")
    (package.folder / "llvmlite" / "_version.py").write_text("version = '99'")
    assert "it was imported" in package.start().communicate()[1]


def test_without_a_linker_llvmlite_loads_the_code_until_there_is_one(package):
    assert [package.call(PATH=""), package.call(PATH="")] == [(13, COMPILED), (13, "llvmlite")]
    assert [package.call(), package.call(PATH="")] == [(13, LOADED)] * 2


@pytest.mark.parametrize("damage", ["cut", "flip", "empty"])
def test_a_damaged_cache_file_is_compiled_again(package, damage):
    package.call()
    (path,) = package.cache.iterdir()
    content = bytearray(path.read_bytes())
    middle = slice(None) if damage == "empty" else slice(len(content) // 8, len(content) // 2)
    content[middle] = bytes(byte ^ 0x55 for byte in content[middle]) if damage == "flip" else b""
    path.write_bytes(content)
    assert [package.call(), package.call()] == [(13, COMPILED), (13, LOADED)]


def test_an_unwritable_cache_only_costs_time(package):
    package.cache.touch()
    assert package.call() == (13, COMPILED)
    assert "FIMINE_CACHE_DIR" in package.notices


def test_code_that_has_not_been_used_for_a_month_is_removed(package):
    package.call()
    (in_use,) = package.cache.iterdir()
    unused, foreign = package.cache / f"old-{'0' * 24}.code", package.cache / "notes.code"
    for path in (in_use, unused, foreign):
        path.touch()
        os.utime(path, (0, time.time() - 40 * 24 * 3600))
    package.call()
    package.write(step=2, start=10)
    package.call()
    assert [path.exists() for path in (in_use, unused, foreign)] == [True, False, True]
