"""Reads a file for the peers that take transactions as Python lists."""

from pathlib import Path


def read_rows(path: str) -> list[list[str]]:
    with Path(path).open(encoding="ascii") as file:
        return [line.split() for line in file]
