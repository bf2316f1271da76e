"""The limits of control groups, read from made-up trees of both versions."""

import os

import pytest

import fimine
from fimine.runtime import resources
from fimine.runtime.pool import resolve_threads

MB = 1 << 20
VERSION_2 = {
    "membership": "0::/slurm/job/step\n",
    "slurm/cpu.max": "max 100000\n",
    "slurm/job/cpu.max": "250000 100000\n",
    "slurm/job/memory.max": f"{100 * MB}\n",
    "slurm/job/memory.stat": f"anon {70 * MB}\nfile {25 * MB}\n",
    "slurm/job/step/cpu.max": "800000 100000\n",
    "slurm/job/step/memory.max": "max\n",
}
# Docker mounts the container's own group as the root, and the membership still has its full name.
VERSION_1 = {
    "membership": "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n",
    "cpu,cpuacct/cpu.cfs_quota_us": "250000\n",
    "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "memory/memory.limit_in_bytes": f"{100 * MB}\n",
    "memory/memory.stat": f"rss {1 * MB}\ntotal_rss {70 * MB}\ntotal_cache {25 * MB}\n",
}
UNLIMITED = {
    "membership": "4:memory:/\n3:cpu:/\n",
    "cpu/cpu.cfs_quota_us": "-1\n",
    "cpu/cpu.cfs_period_us": "100000\n",
    "memory/memory.limit_in_bytes": "9223372036854771712\n",
}


@pytest.fixture
def groups(tmp_path, monkeypatch):
    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(resources, "_MOUNT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    resources.cpu_quota.cache_clear()
    yield lay_out
    resources.cpu_quota.cache_clear()


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
def test_threads_and_frames_follow_the_limits_of_the_own_group(groups, files):
    groups(files)
    assert (resources.cpu_quota(), resolve_threads(None)) == (2.5, 3)
    assert (resources.memory_limit(), resources.free_memory()) == (100 * MB, 30 * MB)
    with pytest.raises(fimine.TooLarge, match="but 27 MB is free"):
        fimine.find_itemsets([range(17)], 1).to_frame()


@pytest.mark.parametrize("files", [UNLIMITED, {}], ids=["no limits", "no control groups"])
def test_without_limits_every_core_is_used(groups, files):
    groups(files)
    assert (resources.cpu_quota(), resources.memory_limit()) == (None, None)
    assert resolve_threads(None) == 64
