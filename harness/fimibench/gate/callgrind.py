"""Runs a command under Valgrind's tool callgrind, which counts each function's instructions."""

import os
import platform
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from fimibench.contestants.base import Contestant
from fimibench.measure.outputs import null_device
from fimibench.measure.runner import JobRunner
from fimibench.plan.inputs import Input
from fimibench.run.jobs import make_job
from fimibench.store import Instructions, Limits
from fimibench.store.cell import Cell
from fimibench.store.machine import default_limits

NOT_INSTALLED = "Valgrind is not installed; get it with 'apt install valgrind' or the like"
TIME_FACTOR = 100  # A program runs up to so many times as long under callgrind.
OPTIONS = (
    "--tool=callgrind",
    "--trace-children=yes",  # A script may start the real program.
    "--dump-before=fork",  # Otherwise a child would report its parent's instructions again.
    "--separate-recs=1",
    "--compress-strings=no",
    "--vgdb=no",
)
UNNAMED = "code without symbols in"
# The byte 0x62 begins every instruction of AVX-512.
_AVX_512_IN_LOG = b"unhandled instruction bytes: 0x62 "
# Compilers make specialised copies of a function, under names that differ from build to build.
_COPY_SUFFIX = re.compile(r"(\.(constprop|isra|part|cold|lto_priv|llvm)(\.\d+)?)+$| \[clone .*\]$")
# The libraries of C and C++, and the dynamic linker.
_RUNTIME_LIBRARY = re.compile(r"(lib(c|m|pthread|gcc_s|stdc\+\+|c\+\+)|ld)[.-]")
# What a compiler writes into a program: its name and its version.
_COMPILER_MARK = re.compile(rb"(GCC|clang|rustc)(?:: \([^\0\n]{1,80}?\)| version) (\d[\d.]*)")


class CannotProfile(Exception):
    """A contestant could not be run under its profiler."""


@dataclass
class Counts:
    """The instructions of a command's functions."""

    own: Counter[str] = field(default_factory=Counter)  # Without those of what they call.
    calls: Counter[tuple[str, str]] = field(default_factory=Counter)  # By caller and callee.
    runtime: set[str] = field(default_factory=set)  # The functions that come with the compiler.
    objects: set[str] = field(default_factory=set)  # The programs and libraries that ran.

    def total(self) -> Instructions:
        return Instructions(count=self.own.total(), toolchain=_toolchain(self.objects))

    def by_function(self) -> Counter[str]:
        """Each function's own instructions, plus those of the runtime's functions that it calls.

        Nobody has changed `malloc` or `memcpy`, so their cost goes to their callers. One such as
        `qsort`, which calls the program back, keeps its cost.
        """
        folded = set(self.runtime)
        while calling_back := {a for a, b in self.calls if a in folded and b not in folded}:
            folded -= calling_back
        costs = Counter({name: cost for name, cost in self.own.items() if name not in folded})
        for (caller, callee), cost in self.calls.items():
            if callee in folded and caller not in folded:
                costs[caller] += cost
        return costs


def is_installed() -> bool:
    return shutil.which("valgrind") is not None


def count_instructions(cell: Cell, data: Input, command: Contestant, runner: JobRunner) -> Counts:
    """Run a command once in a cell, and count the instructions of all its processes."""
    valgrind = shutil.which("valgrind")
    if not valgrind:
        raise CannotProfile(NOT_INSTALLED)
    limits = Limits(
        time_s=runner.limits.time_s * TIME_FACTOR,
        memory_mb=max(runner.limits.memory_mb, default_limits().memory_mb),
    )
    with (
        tempfile.TemporaryDirectory(dir=runner.scratch) as folder,
        null_device(runner.scratch) as output,
    ):
        job = make_job(cell, data, command, output)
        program = os.path.expanduser(command.argv[0])  # noqa: PTH111, as pathlib would drop a "./"
        prefix = folder.replace("%", "%%")
        files = f"--callgrind-out-file={prefix}/counts.%p", f"--log-file={prefix}/log.%p"
        wrapped = replace(
            # With a random seed, a Python program would do different work each time.
            command.with_variables((("PYTHONHASHSEED", "0"),)),
            argv=(valgrind, *OPTIONS, *files, program, *command.argv[1:]),
        )
        outcome = runner.measure(wrapped, job, limits)
        runner.servers.stop(wrapped.server_spec)
        # The logs come first, since a script may hide that its child has failed.
        if any(_AVX_512_IN_LOG in log.read_bytes() for log in Path(folder).glob("log.*")):
            raise CannotProfile(
                "the program uses AVX-512, which Valgrind cannot run; build it without, for "
                "example with -march=x86-64-v3 instead of -march=native"
            )
        if outcome.status != "ok":
            raise CannotProfile(f"the program failed under Valgrind: {outcome.note}")
        counts = Counts()
        for file in Path(folder).glob("counts.*"):
            with file.open(encoding="utf-8", errors="replace") as lines:
                _add_counts(lines, counts)
    if not counts.own:
        raise CannotProfile("Valgrind has counted no instructions")
    return counts


def _add_counts(lines: Iterable[str], counts: Counts) -> None:
    """Read callgrind's format. A line of two numbers is a position in the code and its cost."""
    program = function = called_program = callee = ""
    follows_call = False  # Such a line has the whole cost of the call.
    for line in lines:
        key, _, value = line.rstrip("\n").partition("=")
        if key == "ob":
            program = Path(value).name
            counts.objects.add(value)
        elif key == "fn":
            function = _function_name(value, program)
            if function.startswith("__") or _RUNTIME_LIBRARY.match(program):
                counts.runtime.add(function)
        elif key == "cob":  # It is left out for a call within one program or library.
            called_program = Path(value).name
        elif key == "cfn":
            callee, called_program = _function_name(value, called_program or program), ""
        elif line[0] in "0123456789+-*":
            cost = sum(map(int, line.split()[1:]))
            if follows_call:
                counts.calls[function, callee] += cost
            else:
                counts.own[function] += cost
        follows_call = key == "calls"


def _function_name(symbol: str, program: str) -> str:
    return f"{UNNAMED} {program}" if symbol.startswith("0x") else _COPY_SUFFIX.sub("", symbol)


def _toolchain(objects: set[str]) -> str:
    """Name what else decides the number of instructions, besides the program's source."""
    compilers: set[str] = set()
    for path in map(Path, objects):
        with suppress(OSError):
            marks = _COMPILER_MARK.findall(path.read_bytes())
            compilers.update(b" ".join(mark).decode() for mark in marks)
        compilers.update(re.findall(r"python\d\.\d+", path.name))
    libc = " ".join(platform.libc_ver()).strip()
    return ", ".join(filter(None, [*sorted(compilers), libc, _version(), platform.machine()]))


@cache
def _version() -> str:
    return subprocess.run(["valgrind", "--version"], capture_output=True, text=True).stdout.strip()
