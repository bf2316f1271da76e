"""Where contestants are looked for: beside the config, or in a revision that `check` has built."""

from dataclasses import dataclass
from pathlib import Path

from fimibench.contestants.base import Variables
from fimine import InputError


class NotInRevision(InputError):
    """A contestant is missing from a revision, or would not run that revision's code."""


@dataclass(frozen=True)
class Checkout:
    """A revision that has been checked out and built, to be used instead of the `working_tree`."""

    working_tree: Path
    home: Path  # Holds the revision's `tree`, and its Python environment if it has one.
    python: str
    variables: Variables

    @property
    def tree(self) -> Path:
        return self.home / "tree"

    def translate_path(self, path: Path) -> Path | None:
        """Map a path in the working tree to this revision. Return None for any other path."""
        path = path.resolve()
        inside = path.is_relative_to(self.working_tree) and not self.contains(path)
        return self.tree / path.relative_to(self.working_tree) if inside else None

    def folder(self, config_folder: Path) -> Path:
        """Return the folder in which a config's commands run, given the folder of the config.

        For a config outside the repository, this is the top of the revision.
        """
        folder = self.translate_path(config_folder) or self.tree
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def contains(self, path: Path) -> bool:
        """Whether the path is in this revision's tree or in its Python environment."""
        return path.resolve().is_relative_to(self.home)


@dataclass(frozen=True)
class Workplace:
    """The folder in which a contestant is looked for and runs, with its environment variables."""

    folder: Path
    variables: Variables = ()
    checkout: Checkout | None = None
    can_build: bool = False  # Whether the config has a `build`.

    def missing(self, what: str) -> InputError:
        """The error for a file that is not there, such as "./m is not an executable file"."""
        if self.checkout:
            return NotInRevision(f"{what} in the revision; try a 'build'")
        advice = "; --build runs the config's 'build' first" if self.can_build else ""
        return InputError(f"{what} in {self.folder} or on the PATH{advice}")
