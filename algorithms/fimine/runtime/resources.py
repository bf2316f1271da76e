"""The cores and the memory that this process may use.

Docker, Kubernetes and SLURM limit a process through Linux's control groups. The limit that holds is
the smallest one on the way from the process's own group up to the root. Both versions of control
groups are read: each controller has its own tree in the first, and all share one in the second.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_MOUNT = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores that this process may run on, or fewer if its quota of CPU time is lower."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(cores, math.ceil(cpu_quota() or cores))


@cache  # Reading the files takes as long as a small search.
def cpu_quota() -> float | None:
    """How many cores' worth of time this process may use, or None if there is no quota."""
    quotas = []
    for group in _groups("cpu"):
        numbers = _read(group, "cpu.max") or _read(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if numbers and numbers[0] > 0:
            quotas.append(numbers[0] / numbers[1])
    return min(quotas, default=None)


def memory_limit() -> int | None:
    """The bytes that this process's control group may use, or None if there is no limit."""
    return min((limit for _, limit in _memory_limits()), default=None)


def free_memory() -> int:
    """The bytes that this process can still take: on the machine, and within its own limits."""
    import psutil

    process, free = psutil.Process(), [psutil.virtual_memory().available]
    with suppress(AttributeError):  # not every system has this limit
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            free.append(limit - process.memory_info().vms)
    free += (limit - _memory_in_use(group) for group, limit in _memory_limits())
    return max(0, min(free))


def _memory_limits() -> Iterator[tuple[Path, int]]:
    for group in _groups("memory"):
        for limit in _read(group, "memory.max") or _read(group, "memory.limit_in_bytes"):
            if limit < 1 << 62:  # the first version writes a huge number for no limit
                yield group, limit


def _memory_in_use(group: Path) -> int:
    """What all processes of a group hold. Cached files do not count, since they can be dropped."""
    with suppress(OSError):
        sizes = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        return sum(int(sizes.get(key, 0)) for key in ("anon", "total_rss", "shmem", "total_shmem"))
    return 0


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of those above it. Some of them may not exist.

    In a container, the root folder is often the container's own group.
    """
    lines = []
    with suppress(OSError):
        lines = _MEMBERSHIP.read_text().splitlines()
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (_MOUNT / controllers / ancestor for ancestor in (group, *group.parents))


def _read(group: Path, *files: str) -> list[int]:
    """The numbers in some files of a group. There are none if a file is missing or says `max`."""
    try:
        return [int(word) for file in files for word in (group / file).read_text().split()]
    except (OSError, ValueError):
        return []
