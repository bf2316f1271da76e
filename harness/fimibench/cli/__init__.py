"""The command line: `group` is the command `fimibench`, and each subcommand has a module."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fimibench.cli.group import main

__all__ = ["main"]


def __getattr__(name: str) -> Any:
    """Import click only for `main`, since the programs in `fim` start faster without it."""
    if name not in __all__:
        raise AttributeError(f"module 'fimibench.cli' has no attribute {name!r}")
    from fimibench.cli.group import main

    return main
