"""Failures that an unattended run must survive: signals, a full disk, misbehaving contestants."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from fimibench import store
from fimibench.measure.runner import JobRunner, choose_method
from fimibench.store.machine import default_limits
from fimibench.store.scratch import scratch_folder
from fimine import InputError
from lab import FIMIBENCH, PYTHON, RUN_V1, is_alive, toy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses sh, signals and mounts")

RIGHT = f'{PYTHON} toy_miner.py "$1" all 3'


def script(lab, text):
    lab.write("m.sh", text)
    return {"label": "m", "command": "sh m.sh {input} {output}"}


def test_random_kills_neither_lose_nor_duplicate_rows_and_leave_nothing_behind():
    benchmark = Path(__file__).parents[3] / "benchmarks" / "random_kills.py"
    done = subprocess.run([sys.executable, benchmark, "6"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "6 kills" in done.stdout


def test_ctrl_c_in_the_second_repeat_keeps_the_first_and_the_run_can_be_resumed(lab, call):
    # The third call, after the verifying one and the first repeat, hangs.
    hang = "echo >> calls; [ $(wc -l < calls) != 3 ] || { sleep 60 & touch hanging; wait; }"
    config = lab.config(miners=[script(lab, f'{hang}\n{RIGHT} > "$2"')], repeats=3)
    harness = lab.start(config)
    assert b"Traceback" not in lab.kill_when(harness, "hanging", signal.SIGINT)
    assert harness.returncode == 130
    assert not list(lab.temporary.iterdir())
    assert [row.repeat for row in store.read_run(lab.out).rows] == [1]
    assert call("report", lab.out).exit_code == 0
    assert call("run", config, "--out", lab.out).exit_code == 0
    assert [row.repeat for row in store.read_run(lab.out).rows] == [1, 2, 3]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_contestant_that_hangs_on_import_does_not_outlive_a_killed_run(lab, monkeypatch, method):
    lab.write("own.py", "import time\nopen('hanging', 'w').close()\ntime.sleep(60)")
    harness = lab.start(lab.config(miners=[{"callable": "own:mine"}]), FIMIBENCH_METHOD=method)
    lab.kill_when(harness, "hanging", signal.SIGKILL)

    (abandoned,) = lab.temporary.iterdir()
    monkeypatch.setattr(tempfile, "tempdir", str(lab.temporary))
    with scratch_folder() as in_use, scratch_folder():
        assert (abandoned.exists(), in_use.exists()) == (False, True)
    assert not list(lab.temporary.iterdir())


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("trap '' TERM; while :; do :; done", "timeout"),
        ('yes "1 2 (3)" > "$2"', "timeout"),
        ("yes", "timeout"),
        (f'cat; {RIGHT} > "$2"', "ok"),
        (f'(setsid sleep 60 3> "$2" &); {RIGHT} > "$2"', "ok"),
        ('head -c 99999 /dev/zero > "$2"', "wrong"),
        (r'printf "\377\376 (3)\n" > "$2"', "wrong"),
        (f'{RIGHT} | head -c 40 > "$2"', "wrong"),
        (f'{RIGHT} | head -n 4 > "$2"; kill -BUS $$', "crashed"),
        ("tail /dev/zero", "memory"),
    ],
    ids=lambda value: value.replace(RIGHT, "mine"),
)
def test_a_misbehaving_contestant_gets_its_status_and_the_next_is_undisturbed(
    lab, runner, text, status
):
    limits = {"time": 0.5 if status == "timeout" else 20, "memory": "300MB"}
    misbehaving, normal = lab.measure(
        runner, miners=[script(lab, text), toy("normal")], limits=limits
    )
    assert (misbehaving.status, normal.status, normal.verified) == (status, "ok", "digest")
    assert misbehaving.job_s < limits["time"] + 2
    assert normal.peak_mb < 20
    misbehaving.note.encode()


def test_an_escaped_daemon_that_keeps_the_pipe_open_does_not_block_the_run(lab):
    daemon = "setsid sh -c 'echo $$ > pid; exec sleep 3600' 3> \"$2\""
    miner = script(lab, f'[ -e pid ] || ({daemon} &); {RIGHT} > "$2"')
    runner = JobRunner(lab.folder, lab.plan().limits, "spawn")
    with closing(runner.servers):
        (row,) = lab.measure(runner, miners=[miner])
    if is_alive(pid := int((lab.folder / "pid").read_text())):
        psutil.Process(pid).kill()
    assert row.status == "ok"


def test_verifying_a_gigabyte_needs_little_disk_space_and_memory(lab, runner):
    line = " ".join(["1" * 30] * 4) + " (3)"
    miner = script(
        lab, f'yes "{line}" | head -c {len(line) + 1 << 23} > "$2"; du -sk "${{2%/*}}" > kb'
    )
    lab.measure(runner, miners=["lcm"])  # Loading the code takes memory too.
    tracemalloc.start()
    try:
        (row,) = lab.measure(runner, miners=[miner])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (row.status, row.count) == ("wrong", 2**23)
    assert peak < 20 * 2**20
    assert int((lab.folder / "kb").read_text().split()[0]) < 100


def test_a_row_that_does_not_fit_on_the_disk_is_not_partly_stored(tmp_path):
    row = store.read_run(RUN_V1).rows[0]
    store.append(tmp_path, row)
    complete = (tmp_path / store.MEASUREMENTS).read_bytes()
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(complete) + 10, usual[1]))
    try:
        with pytest.raises(OSError, match=r"what was stored is intact.*measurements\.jsonl"):
            store.append(tmp_path, row)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (tmp_path / store.MEASUREMENTS).read_bytes() == complete


@pytest.fixture
def on_own_disks(lab):
    """Run shell lines that may mount disks, which no other process sees. `run` is the command."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run(["env", *private, 'mount -t tmpfs none "$0"', lab.folder]).returncode:
        pytest.skip("this system does not let a process mount its own disks")

    def shell(lines):
        text = f'run() {{ "$0" -c "{FIMIBENCH[2]}" run c.yaml --out run; }}\n{lines}'
        environment = os.environ | {"TMPDIR": str(lab.temporary)}
        done = subprocess.run(
            [*private, text, sys.executable], cwd=lab.folder, env=environment, capture_output=True
        )
        (error,) = (line for line in done.stderr.decode().splitlines() if "rror" in line)
        assert done.returncode == 2
        return error

    return shell


def test_a_full_disk_stops_the_run_and_a_read_only_one_refuses_it(lab, on_own_disks):
    lab.config(miners=["lcm"], repeats=100)
    full = "mkdir run; mount -t tmpfs -o size=8k none run; run; s=$?; cp -r run kept; exit $s"
    assert "run/measurements.jsonl: No space left on device; what was stored" in on_own_disks(full)
    lab.out.rmdir()
    (lab.folder / "kept").rename(lab.out)
    kept = (lab.out / store.MEASUREMENTS).read_bytes()
    assert len(store.read_run(lab.out).rows) == len(kept.splitlines()) > 5

    assert "Read-only file system" in on_own_disks("mount -o bind,ro run run; run")
    assert (lab.out / store.MEASUREMENTS).read_bytes() == kept


def test_a_full_scratch_disk_is_not_blamed_on_the_contestant(lab, on_own_disks):
    padded = script(lab, f'{{ {RIGHT}; yes "" | head -c 2000000; }} > "$2"')
    lab.config(miners=[toy("small"), padded], output="file")
    assert "set TMPDIR" in on_own_disks('mount -t tmpfs -o size=1m none "$TMPDIR"; run')
    assert [row.miner for row in store.read_run(lab.out).rows] == ["small"]


def test_a_file_name_can_be_anything(lab, runner):
    name = "-a 'b\" $(touch hacked) {support} ;é.dat"
    (lab.folder / "lecture.dat").rename(lab.folder / name)
    (row,) = lab.measure(runner, datasets=[{"path": name, "supports": 3}], miners=[toy("toy")])
    assert (row.status, row.dataset) == ("ok", name.removesuffix(".dat"))
    assert not (lab.folder / "hacked").exists()


def test_a_run_folder_holds_no_environment_variable_and_opening_it_runs_nothing(
    lab, call, monkeypatch
):
    monkeypatch.setenv("FIMIBENCH_TOKEN", "a-made-up-secret")
    lab.run(miners=[script(lab, f'touch "{lab.folder}/ran"; {RIGHT} > "$2"')])
    assert not any(b"a-made-up-secret" in path.read_bytes() for path in lab.out.iterdir())
    (lab.folder / "ran").unlink()
    monkeypatch.chdir(lab.folder)
    assert call("report", lab.out).exit_code == 0
    assert not (lab.folder / "ran").exists()

    (lab.out / store.MEASUREMENTS).unlink()
    os.mkfifo(lab.out / store.MEASUREMENTS)
    with pytest.raises(InputError, match="not a plain file"):
        store.read_run(lab.out)


@pytest.mark.parametrize(("whole_process", "status"), [(False, "ok"), (True, "timeout")])
def test_a_start_up_counts_towards_the_limit_where_it_is_ranked(lab, whole_process, status):
    lab.write("slow.py", "import time\nfrom toy_miner import mine\ntime.sleep(1.1)\n")
    runner = JobRunner(lab.temporary, default_limits(), choose_method(), whole_process)
    with closing(runner.servers):
        miners = [{"label": "slow", "callable": "slow:mine"}]
        (row,) = lab.measure(runner, miners=miners, limits={"time": 1})
    assert row.status == status
