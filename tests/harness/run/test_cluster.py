"""Runs on a real `dask scheduler` with real `dask worker` processes, all on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec

import psutil
import pytest

from fimibench import store
from lab import PYTHON, is_alive, toy, wait_until

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not find_spec("distributed"), reason="needs the extra 'cluster'"
)

# Without a host, Dask listens on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Hangs once, in the second repeat of the task `closed`, and records on which worker.
HANGING = f"""
[ -z "$MALLOC_TRIM_THRESHOLD_" ] || exit 1
if [ $2 = closed ] && echo >> calls && [ $(wc -l < calls) = 3 ]; then
  sleep 60 & echo $WORKER $! > draft; mv draft hanging; wait
fi
exec {PYTHON} toy_miner.py "$@"
"""


class Cluster:
    def __init__(self, lab):
        self.lab, self.processes = lab, {}
        lab.write("m.sh", HANGING)
        self.miner = {"label": "m", "command": "sh m.sh {input} {task} {support}"}
        file = lab.folder / "scheduler.json"
        self._start("scheduler", ["scheduler", "--port", "0", "--scheduler-file", file])
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, *names, words=("--no-nanny",), cores=None, **variables):
        for name in names:
            self._start(name, ["worker", self.address, "--nthreads", "2", *words], cores, variables)
        for name in names:
            wait_until(lambda name=name: "Registered to" in self._log(name).read_text())

    def start_run(self, **keys):
        return self.lab.start(self.lab.config(**keys), "--scheduler", self.address)

    def hanging(self, harness):
        """Wait for the miner to hang, and return its worker's name and its child's id."""
        self.lab.wait_for(harness, "hanging")
        name, pid = (self.lab.folder / "hanging").read_text().split()
        return name, int(pid)

    def scratch(self, name):
        return list((self.lab.folder / name).glob("fimibench-*"))

    def kill(self, name):
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def _log(self, name):
        return self.lab.folder / f"{name}.log"

    def _start(self, name, words, cores=None, variables=None):
        (own := self.lab.folder / name).mkdir()
        with self._log(name).open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *LOOPBACK],
                env=os.environ | {"TMPDIR": str(own), "WORKER": name} | (variables or {}),
                cwd=own,
                stderr=log,
                start_new_session=True,
                preexec_fn=cores and (lambda: os.sched_setaffinity(0, cores)),
            )


@pytest.fixture
def cluster(lab):
    started = Cluster(lab)
    yield started
    for name in list(started.processes):
        started.kill(name)


def answers(rows):
    fields = {"dataset", "task", "support", "miner", "repeat", "status", "count", "verified"}
    return sorted(row.model_dump_json(include={*fields, "digest", "note"}) for row in rows)


def test_two_workers_give_the_rows_of_a_local_run_though_one_is_killed(lab, cluster, runner):
    cluster.add_workers("a", "b", words=())
    keys = {"supports": [3, 2], "tasks": ["all", "closed", "maximal"], "repeats": 3}
    keys["miners"] = ["lcm", cluster.miner, toy("short", "drop")]
    harness = cluster.start_run(**keys)
    name, child = cluster.hanging(harness)
    for process in cluster.processes.values():
        for member in [root := psutil.Process(process.pid), *root.children()]:
            assert {socket.laddr.ip for socket in member.net_connections()} <= {"127.0.0.1"}
    before = (lab.out / store.MEASUREMENTS).read_bytes()
    assert b'"task":"closed","miner":"m"' in before
    cluster.kill(name)

    stderr = harness.communicate(timeout=120)[1].decode()
    assert harness.returncode == 3, stderr
    assert "2 workers share the host" in stderr
    assert "is lost" in stderr
    assert (lab.out / store.MEASUREMENTS).read_bytes().startswith(before)
    run = store.read_run(lab.out)
    assert answers(run.rows) == answers(lab.measure(runner, **keys))
    assert {row.machine for row in run.rows} == {run.manifest.machine}
    assert not is_alive(child)
    assert not cluster.scratch("b" if name == "a" else "a")


def test_a_lost_workers_task_waits_for_a_worker_of_the_same_type_and_version(lab, cluster):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("a worker with fewer cores stands for another type of machine")
    harness = cluster.start_run(miners=[cluster.miner], tasks=["closed"], repeats=3)
    cluster.add_workers("first")
    cluster.hanging(harness)
    (other := lab.folder / "old" / "fimibench-0.0.1.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Name: fimibench\nVersion: 0.0.1\n")
    path = os.pathsep.join([str(other.parent), os.environ.get("PYTHONPATH", "")])
    cluster.add_workers("outdated", PYTHONPATH=path)
    cluster.add_workers("small", cores=[min(cores)])
    cluster.kill("first")
    assert b"another version of fimibench: 0.0.1" in lab.read_until(harness, b"waiting for one")
    cluster.add_workers("late")

    assert harness.wait(120) == 0
    rows = store.read_run(lab.out).rows
    assert [(row.repeat, row.machine.cores) for row in rows] == [(n, len(cores)) for n in (1, 2, 3)]


@pytest.mark.parametrize("victim", ["harness", "scheduler"])
def test_a_lost_harness_or_scheduler_leaves_nothing_running_and_can_be_resumed(
    lab, cluster, victim
):
    cluster.add_workers("a")
    keys = {"miners": [cluster.miner], "tasks": ["closed"], "repeats": 3}
    harness = cluster.start_run(**keys)
    _, child = cluster.hanging(harness)
    harness.kill() if victim == "harness" else cluster.kill("scheduler")
    stderr = harness.communicate(timeout=60)[1].decode()
    wait_until(lambda: not is_alive(child), seconds=20)
    if victim == "harness":
        wait_until(lambda: not cluster.scratch("a"), seconds=20)
        assert cluster.start_run(**keys).wait(120) == 0
    else:
        assert harness.returncode == 2
        assert "is lost; what was measured is stored" in stderr.splitlines()[-1]
        assert "Traceback" not in stderr, stderr
        lab.run(**keys)
    assert [row.repeat for row in store.read_run(lab.out).rows] == [1, 2, 3]


def test_a_worker_that_is_stopped_blames_no_contestant_and_leaves_nothing(lab, cluster):
    cluster.add_workers("a")
    harness = cluster.start_run(miners=[cluster.miner], tasks=["closed"], repeats=3)
    _, child = cluster.hanging(harness)
    psutil.Process(child).parent().terminate()  # A batch system signals all, in any order.
    wait_until(lambda: not is_alive(child))
    cluster.processes["a"].terminate()
    cluster.processes["a"].wait(30)
    assert not cluster.scratch("a")
    cluster.add_workers("b")
    assert harness.wait(120) == 0
    assert [row.status for row in store.read_run(lab.out).rows] == ["ok"] * 3


def test_a_frozen_worker_does_not_hold_up_the_end(lab, cluster):
    cluster.add_workers("a", "b")
    harness = cluster.start_run(miners=[cluster.miner], tasks=["closed"], repeats=3)
    busy, child = cluster.hanging(harness)
    cluster.processes["b" if busy == "a" else "a"].send_signal(signal.SIGSTOP)
    os.kill(child, signal.SIGKILL)
    assert harness.wait(60) == 0


@pytest.mark.parametrize(
    ("address", "variables", "cause"),
    [
        ("127.0.0.1:abc", {}, "cannot reach the scheduler"),
        ("tls://127.0.0.1:abc", {}, "needs the variable DASK_DISTRIBUTED__COMM__TLS__CA_FILE"),
        ("tls://127.0.0.1:abc", {"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": "no.pem"}, "file no.pem"),
    ],
)
def test_a_bad_address_is_refused_at_once(lab, monkeypatch, address, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    harness = lab.start(lab.config(miners=["lcm"]), "--scheduler", address)
    stderr = harness.communicate(timeout=30)[1].decode()
    assert harness.returncode == 2
    assert cause in stderr.splitlines()[-1]
