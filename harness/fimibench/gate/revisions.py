"""Prepares one side of a check: copies its files, gives it a Python environment, and builds it."""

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

PYTHON_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
FIMIBENCH_SOURCE_ROOTS = ("algorithms", "harness")
BUILD_LOG_LINES = 30
_UNTRACKED_FILES_HINT = (
    ". Untracked files were included in the build. If an earlier build left them behind, "
    "add them to .gitignore, or give --head HEAD"
)


class CannotCompare(Exception):
    """The two revisions cannot be measured against each other."""

    def __init__(self, cause: str, build_output: str = "") -> None:
        super().__init__(cause)
        self.build_output = build_output


def prepare_checkout(
    repository: Path, commit: str | None, home: Path, config: Config, name: str
) -> Checkout:
    """Copy a commit into `home`, and build it there. The commit None means the working tree.

    Errors call the revision by its `name`, such as "the base".
    """
    # Unequal seeds would give the two sides' dictionaries different speeds for a whole check.
    variables = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}
    checkout = Checkout(repository, home, sys.executable, ())
    if listed := os.environ.get("PYTHONPATH"):
        entries = map(Path, listed.split(os.pathsep))
        variables["PYTHONPATH"] = os.pathsep.join(map(str, _map_to_checkout(entries, checkout)))
    checkout = replace(checkout, variables=tuple(variables.items()))
    if commit:
        git.copy_commit(repository, commit, checkout.tree)
    else:
        git.copy_working_tree(repository, checkout.tree)
    folder = checkout.folder(config.origin.document.folder)
    is_python = any(
        (root / file).exists() for root in (folder, checkout.tree) for file in PYTHON_PROJECT_FILES
    )
    if is_python or re.search(r"\b(pip3?|uv)\b", config.build or ""):
        checkout = _with_environment(checkout, with_pip=bool(config.build))
    if config.build:
        has_untracked = not commit and git.untracked_files(repository)
        _build(config.build, folder, checkout, name, _UNTRACKED_FILES_HINT if has_untracked else "")
    if is_python:
        _check_packages(folder, checkout)
    return checkout


def _map_to_checkout(folders: Iterable[Path], checkout: Checkout) -> Iterator[Path]:
    """Replace each folder of the working tree by the same folder in the revision's copy.

    A folder that git ignores is also kept, since it may hold dependencies that were not copied.
    """
    for folder in folders:
        if in_checkout := checkout.translate_path(folder) if folder.is_absolute() else None:
            yield in_checkout
        if not in_checkout or git.is_ignored(
            checkout.working_tree, in_checkout.relative_to(checkout.tree)
        ):
            yield folder


def _with_environment(checkout: Checkout, with_pip: bool) -> Checkout:
    """Give a side a virtual environment, which can use fimibench's packages but not alter them."""
    root = checkout.home / "env"
    try:
        venv.create(root, symlinks=os.name != "nt", with_pip=with_pip)
    except (subprocess.CalledProcessError, SystemExit):
        raise CannotCompare(
            f"{sys.executable} cannot put pip into a new environment; install its 'ensurepip'"
        ) from None
    paths = sysconfig.get_paths("venv", {"base": str(root), "platbase": str(root)})
    # Python reads .pth files in the order of their names, so what the build installs comes first.
    listed = b"\n".join(map(os.fsencode, _import_path(checkout)))
    Path(paths["purelib"], "zzz-fimibench.pth").write_bytes(listed)
    variables = {
        "PATH": os.pathsep.join([paths["scripts"], search_path()]),
        "VIRTUAL_ENV": str(root),
        "UV_PROJECT_ENVIRONMENT": str(root),
    }
    python = Path(paths["scripts"], "python" + sysconfig.get_config_var("EXE"))
    return Checkout(
        checkout.working_tree, checkout.home, str(python), (*checkout.variables, *variables.items())
    )


def _import_path(checkout: Checkout) -> list[Path]:
    """This process's import path, with the folders of editable installs moved to the revision."""
    is_fimibench = (checkout.tree / "algorithms" / "fimine").is_dir()
    folders = [checkout.tree / name for name in FIMIBENCH_SOURCE_ROOTS if is_fimibench]
    for folder in map(Path, filter(os.path.isabs, sys.path[1:])):
        if folder.name in ("site-packages", "dist-packages"):
            folders.append(folder)
        # pip hides the folders in a .pth file from a build, so the standard library is left out.
        elif not folder.is_relative_to(sys.base_prefix):
            folders.append(checkout.translate_path(folder) or folder)
    return folders


def _build(command: str, folder: Path, checkout: Checkout, name: str, hint: str) -> None:
    """Run the config's build command. If it fails, the error shows the end of its output."""
    log = checkout.home / "build.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=git.environment_without_git() | {"PATH": search_path()} | dict(checkout.variables),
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
        lines = log.read_text("utf-8", "replace").splitlines()[-BUILD_LOG_LINES:]
        where = folder.relative_to(checkout.tree)
        cause = f"the build of {name} failed in '{where}' with exit status {status}"
        raise CannotCompare(cause + hint, "\n".join([f"$ {command}", *lines]))


def _check_packages(folder: Path, checkout: Checkout) -> None:
    """Fail if a script would import the project's package from outside the revision's copy."""
    for marker in [*folder.glob("src/*/__init__.py"), *checkout.tree.glob("src/*/__init__.py")]:
        name = marker.parent.name
        places = find_package(name, Path(checkout.python), folder, checkout.variables)
        if places and not any(map(checkout.contains, places)):
            raise CannotCompare(
                f"both sides would load {name!r} from {places[0]}; give the config "
                "'build: pip install .', and keep that folder off PYTHONPATH"
            )
