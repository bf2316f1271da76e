"""Finds the presets and the catalog that are installed with fimibench."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["configs", "datasets"]) -> Path:
    """Return the folder, which is inside the package in a wheel and at the top of a checkout."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "_shipped" / folder
    return in_wheel if in_wheel.is_dir() else package.parents[1] / folder
