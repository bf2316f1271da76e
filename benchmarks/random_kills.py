"""Kill a run repeatedly at random moments, and check that it always resumes cleanly.

No row may be lost or duplicated, and no process or file may be left behind.

python benchmarks/random_kills.py [KILLS [SEED]]
"""

import ctypes
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

import fimine.sinks.answers  # noqa: F401
from fimibench.cli import main
from fimibench.cli.exit_status import INTERRUPTED
from fimibench.measure.server import PR_SET_CHILD_SUBREAPER

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
MINERS = ["lcm", "script", "function"]
SUPPORTS = [3, 2, 1]
TIMEOUT_S = 300
FILES = {
    "data.dat": "1\n1\n1\n",
    # It notes each timed call, and leaves a daemon and a temporary file behind.
    "miner.sh": 'setsid sleep 600 & mktemp; echo "1 (3)" > "$1"; [ -p "$1" ] || echo >> timed\n',
    "own.py": "import time\ndef mine(*_):\n    time.sleep(0.01)\n    return [([1], 3)]\n",
}


def write_config(repeats: int) -> None:
    miners = [
        "lcm",
        {"label": "script", "command": "sh miner.sh {output}"},
        {"label": "function", "callable": "own:mine"},
    ]
    datasets = [{"path": "data.dat", "supports": SUPPORTS}]
    config = {"datasets": datasets, "miners": miners, "repeats": repeats, "output": "file"}
    Path("c.yaml").write_text(json.dumps(config))


def start() -> int:
    """Start the command in a fork, so that the many starts need not repeat the imports."""
    Path("log").write_bytes(b"")
    if pid := os.fork():
        return pid
    status = 1
    try:
        os.environ["TMPDIR"] = tempfile.tempdir = str(Path("tmp").resolve())
        for stream in (1, 2):
            os.dup2(os.open("log", os.O_WRONLY | os.O_APPEND), stream)
        main(["run", "c.yaml", "--out", "run"])
    except SystemExit as exit_request:
        status = int(exit_request.code or 0)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)


def wait_until(condition, message: str, seconds: float = TIMEOUT_S) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"{message}\n{Path('log').read_text()}"
        time.sleep(0.002)


def descendants() -> list[psutil.Process]:
    """This process adopts orphans, so these are all that the run has started and left alive."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    return psutil.Process().children(recursive=True)


def stored() -> list[bytes]:
    path = Path("run/measurements.jsonl")
    return path.read_bytes().splitlines(keepends=True) if path.exists() else []


def keys(lines: list[bytes]) -> list[tuple[str, int, int]]:
    rows = [json.loads(line) for line in lines]
    assert all(row["status"] == "ok" for row in rows), "a kill was blamed on a contestant"
    return [(row["miner"], row["support"], row["repeat"]) for row in rows]


def kill_once(rng: random.Random) -> tuple[str, str]:
    """Start the run, kill it, and check what is left. Return the signal and the phase."""
    before, number = stored(), rng.choice(SIGNALS)
    Path("timed").write_bytes(b"")
    pid = start()
    phase, after_text, spread_s = rng.choice(
        [
            ("preparing", "Preparing", 0.05),
            ("warming up", "Warming", 1),
            *[("measuring", "[", 0.2)] * 2,
        ]
    )
    wait_until(lambda: after_text in Path("log").read_text(), "the run did not start")
    time.sleep(rng.uniform(0, spread_s))
    os.kill(pid, number)
    if rng.random() < 0.3:  # An impatient user.
        time.sleep(rng.uniform(0, 0.02))
        os.kill(pid, number)
    wait_until(
        lambda: psutil.Process(pid).status() == psutil.STATUS_ZOMBIE, "the run did not stop", 20
    )
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    wait_until(lambda: not descendants(), "a process outlives the run", 10)

    log, after = Path("log").read_text(), stored()
    assert status == (-number if number == signal.SIGKILL else INTERRUPTED), log
    assert after[: len(before)] == before, "a stored line has changed"
    assert len(set(keys(after))) == len(after), "a measurement is there twice"
    new = Counter(miner for miner, _, _ in keys(after[len(before) :]))
    assert new.total() >= log.count("\n["), "a measurement was announced and not stored"
    # The kill may fall between the end of the last call and its row.
    assert len(Path("timed").read_bytes()) - new["script"] in (0, 1), "a measurement is lost"
    assert len(list(Path("tmp").iterdir())) <= (number == signal.SIGKILL), "scratch files are left"
    return number.name, phase


def kill_repeatedly(n_kills: int, seed: int) -> None:
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("tmp").mkdir()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    rng, kills = random.Random(seed), Counter[tuple[str, str]]()
    for _ in range(n_kills):
        # The plan grows, so that the run never ends before its kill.
        write_config(len(stored()) // len(MINERS) // len(SUPPORTS) + 40)
        kills[kill_once(rng)] += 1
    n_rows = len(stored())
    repeats = max((repeat for _, _, repeat in keys(stored())), default=1)
    write_config(repeats)
    assert os.waitpid(start(), 0)[1] == 0, Path("log").read_text()
    expected = [(m, support, n + 1) for m in MINERS for support in SUPPORTS for n in range(repeats)]
    assert sorted(keys(stored())) == sorted(expected)
    assert not list(Path("tmp").iterdir())
    for (name, phase), count in sorted(kills.items()):
        print(f"{count:4} × {name} while {phase}")
    print(f"{n_kills} kills after {n_rows} rows; in the end all {len(expected)} are stored once")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        kill_repeatedly(*[*map(int, sys.argv[1:]), *(200, 1)[len(sys.argv) - 1 :]])
