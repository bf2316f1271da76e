"""A short, seeded run of `fuzz_readers.py`, in a subprocess because of the guard pages."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses mprotect")


@pytest.fixture
def python(request):
    """Run Python in this folder, with a cache for the guarded code that lasts between runs."""
    folder = request.config.cache.mkdir("fuzz")

    def run(*words):
        argv = [sys.executable, *(word.format(folder=folder) for word in words)]
        return subprocess.run(argv, cwd=Path(__file__).parent, capture_output=True, text=True)

    return run


def test_no_file_crashes_a_reader_or_is_misread(python):
    done = python("fuzz_readers.py", "{folder}", "1000")
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) compared", done.stdout)[1]) > 300


@pytest.mark.parametrize(
    "bug", ["streams.PADDING = 8", "guard_pages.SLACK = -8"], ids=["a buffer", "an arena"]
)
def test_the_guard_pages_catch_a_reader_that_overruns_its_memory(python, bug):
    script = f"""
import io, resource, sys, pathlib, fuzz_readers
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
fuzz_readers.set_up(pathlib.Path(sys.argv[1]))
import guard_pages
from fimine.readers.text import streams
from fimine.readers.text import lines
streams.CHUNK_SIZE = 66
lines.read_lines(io.BytesIO(b"1\\n" * 99))
print("intact", flush=True)
{bug}
lines.read_lines(io.BytesIO(b"1\\n" * 99))
"""
    done = python("-c", script, "{folder}")
    assert (done.stdout, done.returncode) == ("intact\n", -signal.SIGSEGV)
