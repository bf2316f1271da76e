"""Describes this machine for the manifest, and chooses default limits that are safe on it."""

import platform
import re
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import psutil

from fimibench.store.format import Limits, Machine
from fimine.runtime.resources import memory_limit, usable_cores

DEFAULT_TIME_S = 300
DEFAULT_MEMORY_SHARE = 0.75


def this_machine() -> Machine:
    system = f"{platform.system()} {platform.machine()}"
    return Machine(cpu=_cpu_model(), cores=usable_cores(), system=system)


def cache_sizes() -> dict[str, int]:
    """The size in bytes of each data cache of the first core, if the system reports it."""
    sizes = {}
    for cache in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*")):
        with suppress(OSError, ValueError):
            level, holds, size = (
                (cache / f).read_text().strip() for f in ("level", "type", "size")
            )
            if holds != "Instruction":
                sizes[f"L{level}{'d' if holds == 'Data' else ''}"] = int(size.rstrip("K")) * 1024
    return sizes


def default_limits() -> Limits:
    memory = min(filter(None, [psutil.virtual_memory().total, memory_limit()]))
    return Limits(time_s=DEFAULT_TIME_S, memory_mb=int(memory * DEFAULT_MEMORY_SHARE / 2**20))


def versions() -> dict[str, str]:
    packages = ("fimibench", "numba", "llvmlite", "numpy")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


def commit_of(folder: Path) -> str | None:
    """The git commit that `folder` is at, with `-dirty` if a tracked file has changed."""
    try:
        commit = _command_output("git", "-C", folder, "rev-parse", "HEAD")
        changes = _command_output(
            "git", "-C", folder, "--no-optional-locks", "status", "-s", "-uno"
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return f"{commit}-dirty" if changes else commit


def model_in_cpuinfo(text: str) -> str | None:
    """The processor's name. On ARM, where Linux gives none or a generic one, it is made of ids.

    The ids are those of the designer and of each type of core: 0x41 and 0xd0c stand for Arm's
    Neoverse N1.
    """

    def values(key: str) -> list[str]:
        return list(dict.fromkeys(re.findall(rf"^{key}\s*: (.*\S)", text, re.MULTILINE)))

    if parts := values("CPU part"):
        return f"ARM implementer {'+'.join(values('CPU implementer'))} part {'+'.join(parts)}"
    return next(iter(values("model name")), None)


def _cpu_model() -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        if sys.platform == "darwin":
            return _command_output("sysctl", "-n", "machdep.cpu.brand_string")
        if model := model_in_cpuinfo(Path("/proc/cpuinfo").read_text()):
            return model
    return platform.processor() or platform.machine()


def _command_output(*argv: str | Path) -> str:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return done.stdout.decode(errors="replace").strip()
