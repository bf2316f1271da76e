"""Where contestants are looked for when they are to be those of one git revision."""

from dataclasses import dataclass
from pathlib import Path

from fimibench.contestants.base import Variables
from fimine import InputError


class Absent(InputError):
    """A revision has no contestant of its own by this description."""


@dataclass(frozen=True)
class Checkout:
    """A revision that has been laid out and built, in place of the user's `working_tree`."""

    working_tree: Path
    home: Path  # Holds the revision's `tree`, and its Python environment if it has one.
    python: str
    variables: Variables

    @property
    def tree(self) -> Path:
        return self.home / "tree"

    def place(self, path: Path) -> Path | None:
        """Where a path of the working tree is in this revision; None for any other path."""
        path = path.resolve()
        inside = path.is_relative_to(self.working_tree) and not self.owns(path)
        return self.tree / path.relative_to(self.working_tree) if inside else None

    def folder(self, of_config: Path) -> Path:
        """Where a config's commands run: at the top, if the config is not in the repository."""
        folder = self.place(of_config) or self.tree
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def owns(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.home)
