"""How messages, tables and figures write numbers, measures and cells."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from fimibench.store import Params, Row
from fimibench.store.cell import Cell
from fimibench.store.cell import describe_dataset as describe_dataset

# For each measure: its name on an axis, and what it includes.
MEASURES = {
    "job_s": (
        "job time",
        "Reading the file, searching, and writing every result as text (or counting them, or "
        "taking them through the interface that the config names). It leaves out a Python "
        "contestant's start-up; for a command it is the whole process.",
    ),
    "process_s": (
        "process time",
        "Job time plus a Python contestant's start-up: the interpreter and its compiled code.",
    ),
    "cpu_s": ("CPU time", "User and system time of the contestant's processes, over all cores."),
    "job_mb": (
        "job memory",
        "The part of the peak above the warmed-up interpreter; for a command, the whole peak.",
    ),
    "peak_mb": ("peak memory", "The peak resident size of the contestant's whole process tree."),
}
FAILURES = {
    "timeout": "time-out",
    "memory": "out of memory",
    "crashed": "crashed",
    "wrong": "wrong answer",
    "skipped": "skipped",
}
OUTPUTS = {"discard": "", "file": "output to a file", "count": "counting only"}


def significant(number: float, digits: int = 3, zeros: bool = False) -> str:
    """Round to significant digits, without an exponent: 0.00123, 1,230; with `zeros`, 1.20."""
    rounded = f"{number:#.{digits}g}" if zeros else f"{number:.{digits}g}"
    return f"{Decimal(rounded):,f}"


def compact(number: float, digits: int = 2) -> str:
    """Abbreviate a large number: 622, 8.2k, 37M."""
    rounded = Decimal(number if number < 1000 else f"{Decimal(number):.{digits - 1}e}")
    if rounded >= 10**15:
        return f"{rounded:.0e}".replace("+", "")
    for suffix, size in (("T", 10**12), ("G", 10**9), ("M", 10**6), ("k", 10**3)):
        if rounded >= size:
            return significant(float(rounded / size)) + suffix
    return significant(number)


def percent(fraction: float, digits: int = 3) -> str:
    return significant(100 * fraction, digits) + "%"


def support_percent(count: int, rows: int) -> str:
    """Return the shortest percentage that rounds up to this count, as a config would give it."""
    for digits in (1, 2):
        fraction = Decimal(f"{count / rows:.{digits}g}")
        if count - 1 < fraction * rows <= count and fraction * rows > Decimal("0.9") * count:
            return percent(float(fraction))
    return percent(count / rows)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def conditions(cell: Cell, fixed: Mapping[str, Any], machines: Mapping[str, str]) -> list[str]:
    """Word the values at which axes are held, but for the usual ones, such as one thread."""
    parts = []
    for axis, value in fixed.items():
        if axis == "support":
            if value is not None:
                parts.append(f"support {percent(value) if isinstance(value, float) else value}")
        elif axis == "threads":
            parts.append(f"{value} threads" if value > 1 else "")
        else:
            parts.append(f"{axis}={value}")
    return list(filter(None, [*parts, OUTPUTS[cell.output], machines.get(cell.machine)]))


def data_name(cell: Cell, machines: Mapping[str, str]) -> str:
    """Name a cell by all but its task and support."""
    fixed = dict(cell.params) | {"threads": cell.threads}
    return ", ".join([cell.dataset, *conditions(cell, fixed, machines)])


def printable(text: str) -> str:
    """Put a user's text on one line, without the control characters that XML and TeX refuse."""
    return "".join(char if char.isprintable() else " " for char in text)


def describe_cell(name: str, params: Params, task: str, support: int | None, threads: int) -> str:
    words = [describe_dataset(name, params), task]
    if support is not None:
        words.append(f"support {support}")
    if threads > 1:
        words.append(f"{threads} threads")
    return ", ".join(words)


def cell_of(row: Row) -> str:
    return describe_cell(row.dataset, row.params, row.task, row.support, row.threads)


def describe_row(row: Row) -> str:
    if row.status == "ok":
        return f"{row.miner} {row.job_s:.4f} s, {row.job_mb:.1f} MB"
    # The note is a contestant's own output, which must not steer the terminal.
    note = "".join(char if char.isprintable() or char == "\n" else "?" for char in row.note)
    return f"{row.miner} {row.status}: {note}"
