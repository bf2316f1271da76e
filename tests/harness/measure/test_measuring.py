"""Measurements against known truth, with real processes. The margins allow for a noisy machine."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from textwrap import indent

import pytest

from fimibench.measure.outputs import null_device
from fimibench.measure.runner import JobRunner
from fimibench.run.jobs import make_job
from fimibench.store.cell import Cell
from lab import PYTHON, is_alive, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses sh and /proc")

FILL = "block = b'x' * ({} << 20)"
SPIN = "end = time.process_time() + 0.2\nwhile time.process_time() < end: pass"
METHODS = pytest.mark.parametrize("method", ["fork", "spawn"])


@pytest.fixture
def measure(lab):
    """Run miners in turn, unverified, and return their outcomes."""

    def run(*miners, method="fork", **limits):
        labelled = [miner | {"label": str(number)} for number, miner in enumerate(miners)]
        plan = lab.plan(miners=labelled, limits=limits)
        data = lab.inputs(plan)[0]
        cell = Cell.from_dataset(data.info, "all", 3, 1, "discard")
        runner = JobRunner(lab.folder, plan.limits, method)
        with closing(runner.servers), null_device(lab.folder) as sink:
            return [
                runner.measure(c, make_job(cell, data, c, sink), repeat=1)
                for c in plan.series[0].contestants
            ]

    return run


@pytest.fixture
def script(lab):
    def write(text, name="script.py"):
        lab.write(name, f"import os, signal, subprocess, sys, time\n{text}\n")
        return {"command": f"{PYTHON} {name}"}

    return write


@pytest.fixture
def function(lab):
    def write(body, at_import=""):
        """A callable that runs `body` on the real input, and nothing on the warm-up's."""
        lines = ["import os, time", at_import, "def mine(path, task, support):"]
        lab.write("own.py", "\n".join([*lines, f"  if support == 3: {body}", "  return []"]))
        return {"callable": "own:mine"}

    return write


@METHODS
def test_a_sleep_of_known_length_is_timed_correctly(measure, method):
    (outcome,) = measure({"command": "sleep 0.3"}, method=method)
    assert 0.3 <= outcome.measures["job_s"] < 1.5
    assert outcome.measures["process_s"] == outcome.measures["job_s"]
    assert outcome.measures["cpu_s"] < 0.1


@METHODS
def test_start_up_is_outside_the_job(measure, function, method):
    loading = f"time.sleep(1); {FILL.format(100)}"
    (outcome,) = measure(function(f"{FILL.format(50)}; time.sleep(0.2)", loading), method=method)
    assert 0.2 <= outcome.measures["job_s"] <= outcome.measures["process_s"] - 1
    assert outcome.measures["job_mb"] == pytest.approx(50, abs=4)
    assert outcome.measures["peak_mb"] > 150


def test_the_start_up_does_not_include_the_warm_up_job_itself(lab, measure):
    body = f"{FILL.format(60)}; time.sleep(1); return []"
    lab.write("own.py", f"import time\ndef mine(*_): {body}")
    (outcome,) = measure({"callable": "own:mine"})
    assert 1 <= outcome.measures["process_s"] < 1.9
    assert 65 < outcome.measures["peak_mb"] < 80


def test_a_built_in_miner_has_the_peak_of_its_program(measure):
    program = {"command": "fim_all {input} {support} {output}"}
    _, ours, as_command = measure(program, {"miner": "lcm"}, program)  # The first one may compile.
    assert ours.measures["peak_mb"] == pytest.approx(as_command.measures["peak_mb"], rel=0.15)


@pytest.mark.parametrize(("report", "starts"), [({"measure": "process_s"}, 5), ({}, 3)])
def test_each_repeat_has_its_own_start_up_where_that_is_ranked(lab, function, report, starts):
    miner = function(
        "pass", at_import="os.write(os.open('starts', os.O_WRONLY | os.O_APPEND), b'x')"
    )
    lab.write("starts", "")
    lab.run(miners=[miner], supports=[7], repeats=5, report=report)
    assert len((lab.folder / "starts").read_text()) == starts + 1  # The server started too.


def test_cpu_time_is_that_of_the_whole_tree(measure, script):
    spin = script("while time.process_time() < 0.2: pass")["command"]
    (outcome,) = measure({"command": f'sh -c "{spin}; true"'})
    assert 0.2 <= outcome.measures["cpu_s"] < 0.4


@pytest.fixture
def one_core():
    """Pin this process to one core. Everything that the test starts inherits that."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="the kernel does not say")
def test_queued_time_excludes_sleeping_and_waiting_for_own_children(
    measure, script, function, one_core
):
    called = function("time.sleep(0.1); spin()", "def spin():\n" + indent(SPIN, "  "))
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        try:
            in_child = f"if os.fork(): os.wait(); os._exit(0)\ntime.sleep(0.1)\n{SPIN}"
            outcomes = measure(called, script(f"time.sleep(0.1)\n{SPIN}"), script(in_child, "c.py"))
        finally:
            rival.kill()
    for measures in (outcome.measures for outcome in outcomes):
        assert measures["queued_s"] > 0.03
        assert measures["job_s"] - measures["queued_s"] >= 0.29

    (crowded,) = measure(script(f"child = os.fork()\n{SPIN}\nif child: os.wait()", "two.py"))
    assert crowded.measures["job_s"] - crowded.measures["queued_s"] >= 0.39


def test_a_peak_does_not_carry_over_nor_come_from_the_harness(measure, script):
    _ballast = b"x" * (200 << 20)
    large, small = measure(script(FILL.format(200)), {"command": "true"})
    assert 200 < large.measures["peak_mb"] < 215
    assert small.measures["peak_mb"] < 4


def test_the_peak_of_a_small_program_is_the_one_that_it_reads_itself(lab, measure):
    lab.write("small.sh", 'while read -r key kb _; do echo $kb > "$key"; done < /proc/$$/status')
    for outcome in measure(*[{"command": "sh small.sh"}] * 5):
        true_mb = int((lab.folder / "VmHWM:").read_text()) / 1024
        assert outcome.measures["peak_mb"] == pytest.approx(true_mb, abs=1)


def test_a_command_inherits_no_ignored_signal_and_no_descriptor_of_the_launcher(measure, script):
    piped, listed = measure(
        {"command": "sh -c 'kill -PIPE $$'"}, script("sys.exit(str(os.listdir('/proc/self/fd')))")
    )
    assert "signal 13" in piped.note
    assert listed.note.endswith("['0', '1', '2', '3']")  # The last one is that of the listing.


def test_a_short_spike_is_seen(measure, function):
    (outcome,) = measure(function(f"{FILL.format(30)}; del block; time.sleep(0.05)"))
    assert outcome.measures["job_mb"] == pytest.approx(30, abs=3)


def test_memory_freed_by_the_warm_up_does_not_hide_the_job(lab, measure):
    lab.write(
        "own.py",
        "def mine(*_):\n  blocks = [b'x' * 1000 + b'%d' % n for n in range(40000)]\n  return []",
    )
    (outcome,) = measure({"callable": "own:mine"})
    assert outcome.measures["job_mb"] == pytest.approx(41, abs=5)


@METHODS
def test_grandchildren_that_allocate_add_up(measure, script, method):
    child = script(f"{FILL.format(60)}; time.sleep(1)")["command"]
    (outcome,) = measure({"command": f'sh -c "{child} & {child}; wait"'}, method=method)
    assert 120 < outcome.measures["peak_mb"] < 150


@METHODS
def test_a_time_out_ends_the_whole_tree(lab, measure, method):
    lab.write("stubborn.sh", "trap '' TERM; setsid sleep 60 & echo $$ $! > pids; wait")
    hung, after = measure({"command": "sh stubborn.sh"}, {"command": "true"}, method=method, time=1)
    assert (hung.status, after.status) == ("timeout", "ok")
    pids = [int(pid) for pid in (lab.folder / "pids").read_text().split()]
    wait_until(lambda: not any(map(is_alive, pids)), seconds=5)


def test_a_daemon_does_not_outlive_its_job(lab, measure):
    lab.write("leave.sh", "(setsid sleep 60 & echo $! > pid)")
    lab.write("look.sh", "! kill -0 $(cat pid)")
    outcomes = measure({"command": "sh leave.sh"}, {"command": "sh look.sh"})
    assert [outcome.status for outcome in outcomes] == ["ok", "ok"]


@METHODS
def test_the_memory_limit_ends_a_greedy_program(measure, script, method):
    greedy = script("blocks = [b'x' * (10 << 20) for _ in range(150)]; time.sleep(60)")
    (outcome,) = measure(greedy, method=method, memory="100MB")
    assert outcome.status == "memory"


@METHODS
def test_a_callable_that_hangs_times_out(measure, function, method):
    assert measure(function("time.sleep(60)"), method=method, time=0.2)[0].status == "timeout"


@pytest.mark.parametrize(
    ("text", "status", "note"),
    [
        ("sys.stderr.write('x\\n' * 10**5); sys.exit('the end')", "crashed", "x\nthe end"),
        ("os.write(2, b'\\xff\\x00 no text'); sys.exit(7)", "crashed", "exit status 7"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "crashed", "signal 11"),
        ("os.killpg(0, signal.SIGTERM)", "crashed", "signal 15"),
        ("os.kill(os.getppid(), signal.SIGKILL); time.sleep(60)", "crashed", "signal 9"),
        ("while True: os.write(2, b'flood' * 999)", "timeout", "1 s"),
        ("sys.stdin.read()", "ok", ""),
    ],
)
def test_a_misbehaving_command_does_not_disturb_the_next(measure, script, text, status, note):
    outcome, after = measure(script(text), {"command": "true"}, time=1)
    assert (outcome.status, after.status) == (status, "ok")
    assert note in outcome.note
    assert len(outcome.note) < 1100


@METHODS
def test_a_callable_that_raises_keeps_its_error(measure, function, method):
    (outcome,) = measure(function("raise KeyError('no luck')"), method=method)
    assert outcome.status == "crashed"
    assert outcome.note.endswith("KeyError: 'no luck'")
    assert 'File "own.py"' in outcome.note


def test_a_callable_that_cannot_be_imported_is_a_crash(measure, function):
    (outcome,) = measure(function("pass", at_import="import not_there"))
    assert outcome.status == "crashed"
    assert "not_there" in outcome.note


@METHODS
def test_a_callable_may_fail_on_the_warm_up_input(lab, measure, method):
    lab.write("own.py", "def mine(path, task, support):\n  assert support == 3\n  return []")
    assert measure({"callable": "own:mine"}, method=method)[0].status == "ok"


def test_a_callable_runs_in_an_interpreter_without_fimibench(lab, measure):
    python = lab.write("bare", f'#!/bin/sh\nexec {PYTHON} -E "$@"\n')
    python.chmod(0o755)
    (outcome,) = measure({"callable": "toy_miner:mine", "python": "./bare"})
    assert outcome.result["count"] == 11


def test_placeholders_are_filled_after_splitting(lab, measure, script):
    echo = script("open('arguments', 'w').write('|'.join(sys.argv[1:]))")["command"]
    words = "{task} -s{support} {fraction} {percent}% {threads} 'a $b; {{c}} {print $1}'"
    measure({"command": f"{echo} {words}"})
    assert (lab.folder / "arguments").read_text() == "all|-s3|0.4583|45.83%|1|a $b; {c} {print $1}"
