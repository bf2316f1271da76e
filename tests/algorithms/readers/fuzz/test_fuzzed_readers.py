"""A short, seeded run of `fuzz_readers.py`, in a subprocess because of the guard pages."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses mprotect")


def test_no_file_crashes_a_reader_or_is_misread(tmp_path):
    argv = [sys.executable, Path(__file__).with_name("fuzz_readers.py"), tmp_path, "1000"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) compared", done.stdout)[1]) > 300
