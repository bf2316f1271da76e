"""Measure whole processes that mine a tiny file, beside a process that only imports numpy.

python benchmarks/start_up.py
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

REPEATS = 21
FILES = {
    "two.dat": "1 2 3\n1 2\n",
    "edges.txt": "1 2\n2 3\n3 1\n3 4\n",
    "baskets.csv": "tea,jam,bun\ntea,jam\ntea\n",
}
SCRIPT = "import fimine; fimine.find_itemsets('two.dat', 1).write('out')"
COMMANDS = {
    "import numpy": [sys.executable, "-c", "import numpy"],
    "fim_all": ["fim_all", "two.dat", "1", "out"],
    "fimibench mine": ["fimibench", "mine", "two.dat", "-s", "1"],
    "fimibench cliques": ["fimibench", "cliques", "edges.txt"],
    "a script": [sys.executable, "-c", SCRIPT],
    "fimibench mine, CSV": ["fimibench", "mine", "baskets.csv", "-s", "1"],
}


def measure(command: list[str]) -> tuple[float, float]:
    """The seconds and the peak megabytes of one process."""
    program = Path(sysconfig.get_path("scripts"), command[0])
    start = time.perf_counter()
    process = subprocess.Popen(
        [program, *command[1:]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    for name, text in FILES.items():
        Path(name).write_text(text)
    # The first round fills the caches of compiled code and of bytecode, and is left out.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    rounds = [list(map(measure, COMMANDS.values())) for _ in range(1 + REPEATS)][1:]
    times = [min(seconds for seconds, _ in repeats) for repeats in zip(*rounds, strict=True)]
    for name, seconds, (_, megabytes) in zip(COMMANDS, times, rounds[-1], strict=True):
        print(f"{name:20} {1000 * seconds:4.0f} ms {seconds / times[0]:5.2f} {megabytes:4.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
