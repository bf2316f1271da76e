"""Calls the `main` functions of Takeaki Uno's C programs, which are extension modules of nysol."""

import ctypes
import os
import sys
import tempfile
from collections.abc import Callable
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

Main = Callable[[list[str]], int]

LIBC = ctypes.CDLL(None)


def load(program: str) -> Main:
    """Load one program without importing the rest of nysol."""
    package: Any = find_spec("nysol")
    name = f"_{program}lib"
    library = next(Path(package.origin).parent.glob(f"take/{name}.*.so"))
    spec: Any = spec_from_file_location(name, library)
    main: Main = getattr(module_from_spec(spec), f"{program}_run")
    return main


def call(main: Main, arguments: list[str], output: str | None) -> dict[str, Any]:
    """Run a program, and return the total that it prints minus its count for length 0."""
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as errors:
        stderr = os.dup(2)
        os.dup2(printed.fileno(), 1)
        os.dup2(errors.fileno(), 2)
        status = main([*arguments, output] if output else arguments)
        LIBC.fflush(None)
        os.dup2(stderr, 2)
        printed.seek(0)
        errors.seek(0)
        numbers, error_text = printed.read().split(), errors.read().decode(errors="replace")
    if status and "there is no frequent item" not in error_text:
        sys.exit(error_text)
    total, empty = [*map(int, numbers[:2]), 0, 0][:2]
    return {"count": total - empty}
