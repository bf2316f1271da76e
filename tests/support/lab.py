"""Shared by the harness's tests: a folder with a small dataset, and helpers to run configs."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import yaml

from fimibench.config.loading import load_config
from fimibench.plan.inputs import prepare
from fimibench.plan.series import make_plan
from fimibench.run.execution import run_plan
from fimibench.run.sweep import measure_series
from fimibench.terminal import Progress

LECTURE = "1 2 5 6 7 9\n2 3 4 5\n1 2 7 8 9\n1 7 9\n2 7 9\n2\n"
FIMIBENCH = [sys.executable, "-c", "from fimibench.cli import main; main()"]
PYTHON = f"'{sys.executable}' -S"
RUN_V1 = Path(__file__).with_name("run-v1")  # a run folder of format version 1


def toy(label, defect=""):
    """The config entry of `toy_miner.py` as a command."""
    command = f"{PYTHON} toy_miner.py {{input}} {{task}} {{support}} {defect}"
    return {"label": label, "command": command}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition was not met in time"
        time.sleep(0.02)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Lab:
    """A temporary folder in which a test writes configs and runs them."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "run"
        self.temporary = folder / "temporary"
        self.temporary.mkdir()
        self._started = []
        self.write("lecture.dat", LECTURE)
        shutil.copy(Path(__file__).with_name("toy_miner.py"), folder)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def config(self, supports=(3,), **keys):
        datasets = [{"path": "lecture.dat", "supports": list(supports)}]
        return self.write("c.yaml", yaml.safe_dump({"datasets": datasets, "repeats": 1} | keys))

    def plan(self, **keys):
        return make_plan(load_config(str(self.config(**keys))))

    def inputs(self, plan):
        return [
            prepare(series.source, self.folder / f"input-{number}", None)
            for number, series in enumerate(plan.series)
        ]

    def measure(self, runner, earlier=(), **keys):
        """Return the lines that a config gives with a runner, whose servers may already be warm."""
        plan = self.plan(**keys)
        runner.limits = plan.limits
        pairs = zip(plan.series, self.inputs(plan), strict=True)
        return [line for pair in pairs for line in measure_series(*pair, runner, earlier)]

    def run(self, redo=(), **keys):
        with closing(Progress()) as progress:
            return run_plan(self.plan(**keys), self.out, None, redo, progress)

    def start(self, config, *words, **variables):
        """Start the command as a process of its own."""
        harness = subprocess.Popen(
            [*FIMIBENCH, "run", config, "--out", self.out, *words],
            env=os.environ | {"TMPDIR": str(self.temporary)} | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self._started.append(harness)
        return harness

    def wait_for(self, harness, name):
        """Wait until a contestant has made the file `name`."""
        wait_until(lambda: (self.folder / name).exists() or harness.poll() is not None, seconds=300)
        assert harness.poll() is None, harness.stderr.read().decode()

    def read_until(self, harness, words):
        stderr = b""
        while words not in stderr:
            line = harness.stderr.readline()
            assert line, stderr
            stderr += line
        return stderr

    def kill_when(self, harness, name, number):
        """Send a signal once the file exists, wait until all processes end, and return the log."""
        self.wait_for(harness, name)
        descendants = psutil.Process(harness.pid).children(recursive=True)
        harness.send_signal(number)
        stderr = harness.communicate()[1]
        wait_until(lambda: not any(is_alive(process.pid) for process in descendants), seconds=10)
        return stderr

    def close(self):
        for harness in self._started:
            with harness:
                harness.kill()
