"""Finds a Python package as another interpreter would, without importing it."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from fimibench.contestants.base import Variables
from fimibench.contestants.checkout import Absent, Checkout
from fimine import InputError

LOCATE = """
import importlib.util, json, os, sys
sys.path.insert(0, os.getcwd())
spec = importlib.util.find_spec(sys.argv[1])
print(json.dumps(list(spec.submodule_search_locations or [spec.origin]) if spec else []))
"""


def locate(module: str, interpreter: Path, folder: Path, checkout: Checkout | None) -> list[Path]:
    """The files or folders of a module's top-level package; at a site, that revision's own."""
    package = module.partition(".")[0]
    places = find_package(package, interpreter, folder, checkout.variables if checkout else ())
    if checkout is None:
        if not places:
            raise InputError(f"there is no module {package!r} in {folder} or for {interpreter}")
    elif not places:
        raise Absent(f"there is no module {package!r}; it may need 'build: pip install .'")
    elif not any(map(checkout.owns, places)):
        raise Absent(f"{package!r} would be loaded from {places[0]}, and not from the revision")
    return places


@cache
def find_package(package: str, interpreter: Path, folder: Path, variables: Variables) -> list[Path]:
    answer = subprocess.run(
        [interpreter, "-c", LOCATE, package],
        cwd=folder,
        env=os.environ | dict(variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    try:
        places = json.loads(answer.stdout.splitlines()[-1])
    except (IndexError, ValueError):
        raise InputError(f"{interpreter} does not work as a Python interpreter") from None
    return [Path(place) for place in places if place]
