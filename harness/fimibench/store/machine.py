"""Describes this machine for the manifest, and chooses default limits that are safe on it."""

import os
import platform
import re
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import psutil

from fimibench.store.format import Limits, Machine

DEFAULT_TIME_S = 300
DEFAULT_MEMORY_SHARE = 0.75


def this_machine() -> Machine:
    system = f"{platform.system()} {platform.machine()}"
    return Machine(cpu=_cpu_model(), cores=usable_cores(), system=system)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
    memory = min([psutil.virtual_memory().total, *_container_limits()])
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


def _cpu_model() -> str:
    with suppress(OSError, subprocess.CalledProcessError):
        if sys.platform == "darwin":
            return _command_output("sysctl", "-n", "machdep.cpu.brand_string")
        if match := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return match[1].strip()
    return platform.processor() or platform.machine()


def _container_limits() -> list[int]:
    """The memory limits of this process's control groups and of those above them."""
    root, limits = Path("/sys/fs/cgroup"), []
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            group = Path(line.split(":", 2)[2].lstrip("/"))
            for ancestor in [group, *group.parents]:
                for file in (
                    ancestor / "memory.max",
                    "memory" / ancestor / "memory.limit_in_bytes",
                ):
                    with suppress(OSError, ValueError):
                        limits.append(int((root / file).read_text()))
    return limits


def _command_output(*argv: str | Path) -> str:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return done.stdout.decode(errors="replace").strip()
