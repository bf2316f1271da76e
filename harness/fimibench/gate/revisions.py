"""Lays out one side of a check: its tree, its Python environment, and its build."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from fimibench.config.schema import Config
from fimibench.contestants.checkout import Checkout
from fimibench.contestants.modules import find_package
from fimibench.contestants.types.commands import search_path
from fimibench.gate import git
from fimibench.measure.process_tree import ProcessTree

PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
OWN_SOURCE_ROOTS = ("algorithms", "harness")
BUILD_LINES = 30
_NEW_FILES = (
    "\nThe head has the files that git neither tracks nor ignores. If an earlier build left them, "
    "ignore them, or give --head HEAD"
)


class CannotCompare(Exception):
    """The two revisions cannot be measured against each other."""


def lay_out(repository: Path, commit: str | None, home: Path, config: Config) -> Checkout:
    """Copy a commit, or with None the working tree, into `home`, and build it there."""
    # Unequal seeds would give the two sides' dictionaries different speeds for a whole check.
    variables = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}
    checkout = Checkout(repository, home, sys.executable, ())
    if listed := os.environ.get("PYTHONPATH"):
        entries = map(Path, listed.split(os.pathsep))
        variables["PYTHONPATH"] = os.pathsep.join(map(str, _counterparts(entries, checkout)))
    checkout = replace(checkout, variables=tuple(variables.items()))
    if commit:
        git.copy_commit(repository, commit, checkout.tree)
    else:
        git.copy_working_tree(repository, checkout.tree)
    folder = checkout.folder(config.origin.document.folder)
    is_python = any(
        (top / file).exists() for top in (folder, checkout.tree) for file in PYTHON_PROJECT
    )
    if is_python or re.search(r"\b(pip3?|uv)\b", config.build or ""):
        checkout = _with_environment(checkout, with_pip=bool(config.build))
    if config.build:
        copied = not commit and git.new_files(repository)
        _build(config.build, folder, checkout, _NEW_FILES if copied else "")
    if is_python:
        _check_packages(folder, checkout)
    return checkout


def _counterparts(folders: Iterable[Path], checkout: Checkout) -> Iterator[Path]:
    """The revision's folder for each of the working tree. An ignored one may hold dependencies."""
    for folder in folders:
        if own := checkout.place(folder) if folder.is_absolute() else None:
            yield own
        if not own or git.ignores(checkout.working_tree, own.relative_to(checkout.tree)):
            yield folder


def _with_environment(checkout: Checkout, with_pip: bool) -> Checkout:
    """Give a side its own environment, through which fimibench's can be seen but not changed."""
    top = checkout.home / "env"
    try:
        venv.create(top, symlinks=os.name != "nt", with_pip=with_pip)
    except (subprocess.CalledProcessError, SystemExit):
        raise CannotCompare(
            f"{sys.executable} cannot put pip into a new environment; install its 'ensurepip'"
        ) from None
    paths = sysconfig.get_paths("venv", {"base": str(top), "platbase": str(top)})
    # Read last of all path files, so that whatever the build installs comes first.
    listed = b"\n".join(map(os.fsencode, _import_path(checkout)))
    Path(paths["purelib"], "zzz-fimibench.pth").write_bytes(listed)
    variables = {
        "PATH": os.pathsep.join([paths["scripts"], search_path()]),
        "VIRTUAL_ENV": str(top),
        "UV_PROJECT_ENVIRONMENT": str(top),
    }
    python = Path(paths["scripts"], "python" + sysconfig.get_config_var("EXE"))
    return Checkout(
        checkout.working_tree, checkout.home, str(python), (*checkout.variables, *variables.items())
    )


def _import_path(checkout: Checkout) -> list[Path]:
    """This process's path, with the revision's folders for those of an editable install."""
    is_fimibench = (checkout.tree / "algorithms" / "fimine").is_dir()
    folders = [checkout.tree / name for name in OWN_SOURCE_ROOTS if is_fimibench]
    for folder in map(Path, filter(os.path.isabs, sys.path[1:])):
        if folder.name in ("site-packages", "dist-packages"):
            folders.append(folder)
        # pip hides what a path file lists from a build, so the standard library must not be there.
        elif not folder.is_relative_to(sys.base_prefix):
            folders.append(checkout.place(folder) or folder)
    return folders


def _build(command: str, folder: Path, checkout: Checkout, hint: str) -> None:
    log = checkout.home / "build.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=git.outside_git() | {"PATH": search_path()} | dict(checkout.variables),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        try:
            status = process.wait()
        finally:
            if process.returncode is None:
                with suppress(psutil.Error):
                    ProcessTree(psutil.Process(process.pid), with_root=True).kill()
    if status:
        lines = log.read_text("utf-8", "replace").splitlines()[-BUILD_LINES:]
        where = folder.relative_to(checkout.tree)
        cause = (
            f"the build of the {checkout.home.name} failed in '{where}' with exit status {status}"
        )
        raise CannotCompare("\n  ".join([f"{cause}: {command}", *lines]) + hint)


def _check_packages(folder: Path, checkout: Checkout) -> None:
    """A script in the tree must not reach the project's package in some other installation."""
    for marker in [*folder.glob("src/*/__init__.py"), *checkout.tree.glob("src/*/__init__.py")]:
        name = marker.parent.name
        places = find_package(name, Path(checkout.python), folder, checkout.variables)
        if places and not any(map(checkout.owns, places)):
            raise CannotCompare(
                f"both sides would load {name!r} from {places[0]}; give the config "
                "'build: pip install .', and keep that folder off PYTHONPATH"
            )
