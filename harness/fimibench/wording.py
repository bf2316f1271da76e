"""The words and number formats that messages, tables and figures share."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from fimibench.store import Row
from fimibench.store.cell import Cell

# For each measure: its name on an axis, and an explanation of what it includes.
MEASURES = {
    "job_s": (
        "job time",
        "The time to read the file, search, and write every result as text (or count the "
        "results, or receive them through the interface that the config names). A Python "
        "contestant's start-up is not included. For a command, it is the time of the entire "
        "process.",
    ),
    "process_s": (
        "process time",
        "The job time plus a Python contestant's start-up, which is the time to load the "
        "interpreter and the compiled code.",
    ),
    "cpu_s": (
        "CPU time",
        "The user and system time of the contestant's processes, summed over all cores.",
    ),
    "job_mb": (
        "job memory",
        "The peak memory minus the memory of the warmed-up interpreter. For a command, it equals "
        "the peak memory.",
    ),
    "peak_mb": (
        "peak memory",
        "The peak resident size of all the contestant's processes together.",
    ),
}
# For each measure of time: the rule that a comparison by it follows.
RULES = {
    "job_s": "the job's: times are job times, without a Python contestant's start-up",
    "process_s": "FIMI's: times are those of the whole process, with everyone's start-up",
    "cpu_s": "CPU time, summed over all cores and without a Python contestant's start-up",
}
# The words for each status other than "ok".
FAILURES = {
    "timeout": "time-out",
    "memory": "out of memory",
    "crashed": "crashed",
    "wrong": "wrong answer",
    "skipped": "skipped",
}
# The words for each output mode. The default mode is not mentioned.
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


def listing(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def times_as_fast(speedup: float) -> str:
    """Such as "3.2 times as fast", or "3.2 times as slow" for a speed-up of 1 / 3.2."""
    factor = max(speedup, 1 / speedup)
    number = significant(factor, 3 if factor < 2 else 2, zeros=True)
    return f"{number} times as {'fast' if speedup >= 1 else 'slow'}"


def conditions(cell: Cell, fixed: Mapping[str, Any], machines: Mapping[str, str]) -> list[str]:
    """Describe the settings that a plot or a table row holds fixed, one phrase for each.

    Default settings, such as one thread, are left out. `machines` maps each type of machine to its
    short label, and is empty if there is only one.
    """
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


def describe_data(cell: Cell, machines: Mapping[str, str]) -> str:
    """Describe a cell without its task and support, which tables put in columns of their own."""
    fixed = dict(cell.params) | {"threads": cell.threads}
    return ", ".join([cell.dataset, *conditions(cell, fixed, machines)])


def printable(text: str) -> str:
    """Put a user's text on one line, without the control characters that XML and TeX refuse."""
    return "".join(char if char.isprintable() else " " for char in text)


def describe_row(row: Row) -> str:
    if row.status == "ok":
        text = f"{row.miner} {row.process_s:.4f} s, {row.peak_mb:.1f} MB"
        is_all_job = row.job_s == row.process_s
        return text if is_all_job else f"{text} (the job: {row.job_s:.4f} s, {row.job_mb:.1f} MB)"
    # The note is a contestant's own output, so control characters must not reach the terminal.
    note = "".join(char if char.isprintable() or char == "\n" else "?" for char in row.note)
    return f"{row.miner} {row.status}: {note}"
