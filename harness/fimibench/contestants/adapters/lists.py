"""Reads a file for the peers that take transactions as Python lists."""


def read_rows(path: str) -> list[list[str]]:
    with open(path, encoding="ascii") as file:  # noqa: PTH123
        return [line.split() for line in file]
