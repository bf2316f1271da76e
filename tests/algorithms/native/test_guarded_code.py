"""The property tests of every miner and sink again: with guard pages, and compiled for AVX2.

The other tests run the code for this machine's own processor. So where that has AVX-512, both of
the main variants are tested.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from numpy._core._multiarray_umath import __cpu_features__

from fimine.kinds import KINDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses mprotect")

TESTS = Path(__file__).parents[2]
# The readers have a fuzzer of their own under the guard pages.
FOLDERS = [*KINDS, "sinks", "search"]
# Guarded tests are slower, so this picks those that compare many answers, by name or by marker.
SELECTED = "(hypothesis or brute_force or agree or splitting or sinks or shaping) and not textbook"
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+sse4.2,+popcnt,+avx2,+bmi,+bmi2,+lzcnt,+fma,+movbe",
}


def python(*words):
    variables = os.environ | (AVX2 if __cpu_features__.get("AVX2") else {})
    variables |= {"PYTHONPATH": str(TESTS / "support"), "FIMIBENCH_DATA": ""}
    argv = [sys.executable, *map(str, words)]
    return subprocess.run(argv, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_kernel_leaves_its_memory(folder):
    options = ["-n0", "-q", "-x", "-p", "guard_pages", "-p", "no:cacheprovider", "-k"]
    done = python("-m", "pytest", *options, SELECTED, TESTS / "algorithms" / folder)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]


OVERRUN = """
import resource, sys
import guard_pages
guard_pages.install()
import numpy as np
from fimine.native.arena import SLACK, Arena, alloc_bytes
from fimine.native.heap import Heap, reserve32
from fimine.native.jit import entry
from fimine.native.pointers import as_bytes

@entry()
def write(arena: Arena, heap: Heap, array: int, where: int, beyond: int):
    if where == 0:
        as_bytes(array)[99 + beyond] = 1
    elif where == 1:
        alloc_bytes(arena, 100)[99 + SLACK + beyond] = 1
    else:
        as_bytes(reserve32(heap, 0, 25))[99 + beyond] = 1

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
array = np.arange(25, dtype=np.int32)
for beyond in (0, 1):
    write(Arena(), Heap(1), array.ctypes.data, int(sys.argv[1]), beyond)
    print("intact", flush=True)
"""


@pytest.mark.parametrize("where", range(3), ids=["an array", "an arena", "a heap"])
def test_one_byte_too_far_is_caught(where):
    done = python("-c", OVERRUN, where)
    assert (done.stdout, done.returncode) == ("intact\n", -signal.SIGSEGV), done.stderr
