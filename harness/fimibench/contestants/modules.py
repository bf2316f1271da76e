"""Finds a Python package as another interpreter would, without importing it."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from fimibench.contestants.base import Variables
from fimibench.contestants.checkout import NotInRevision, Workplace
from fimine import InputError

FIND_PACKAGE_SCRIPT = """
import importlib.util, json, os, sys
sys.path.insert(0, os.getcwd())
spec = importlib.util.find_spec(sys.argv[1])
print(json.dumps(list(spec.submodule_search_locations or [spec.origin]) if spec else []))
"""


def locate_package(module: str, interpreter: Path, place: Workplace) -> list[Path]:
    """Return the files or folders of a module's top-level package.

    In a checkout, the package must be part of that revision.
    """
    package, folder, checkout = module.partition(".")[0], place.folder, place.checkout
    paths = find_package(package, interpreter, folder, place.variables)
    if checkout is None:
        if not paths:
            raise InputError(f"there is no module {package!r} in {folder} or for {interpreter}")
    elif not paths:
        raise NotInRevision(
            f"there is no module {package!r}; the config may need 'build: pip install .'"
        )
    elif not any(map(checkout.contains, paths)):
        raise NotInRevision(
            f"{package!r} would be loaded from {paths[0]}, and not from the revision"
        )
    return paths


@cache
def find_package(package: str, interpreter: Path, folder: Path, variables: Variables) -> list[Path]:
    """Return the paths from which the interpreter would import a package, if there are any."""
    answer = subprocess.run(
        [interpreter, "-c", FIND_PACKAGE_SCRIPT, package],
        cwd=folder,
        env=os.environ | dict(variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    try:
        paths = json.loads(answer.stdout.splitlines()[-1])
    except (IndexError, ValueError):
        raise InputError(f"{interpreter} does not work as a Python interpreter") from None
    return [Path(path) for path in paths if path]
