"""Runs a config's `build` before its contestants are looked for."""

import os
import subprocess

from fimibench.config.schema import Config
from fimibench.contestants.types.commands import search_path

STANDARD_ERROR = 2


def run_build(config: Config) -> None:
    """Run the shell command in the config's folder. All its output goes to standard error."""
    if not config.build:
        raise config.origin.error("--build needs the key 'build', with a shell command")
    status = subprocess.call(
        config.build,
        shell=True,
        cwd=config.origin.document.folder,
        env=os.environ | {"PATH": search_path()},
        stdin=subprocess.DEVNULL,
        stdout=STANDARD_ERROR,
    )
    if status:
        raise config.origin.error(f"it failed with exit status {status}", "build")
