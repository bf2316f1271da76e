"""A command as the config writes it, with placeholders such as `{input}`.

It is split into words before its placeholders are filled in, and it runs without a shell.
"""

import math
import os
import re
import shlex
from collections.abc import Collection, Mapping
from decimal import Decimal

from fimibench.contestants.base import Contestant, Job
from fimine import InputError
from fimine.errors import unknown

SUPPORT_PLACEHOLDERS = ("support", "fraction", "percent")
CONFIDENCE_PLACEHOLDERS = ("confidence", "confidence_percent")
PLACEHOLDERS = (
    "input",
    "output",
    "task",
    "threads",
    *SUPPORT_PLACEHOLDERS,
    *CONFIDENCE_PLACEHOLDERS,
)
# Other braces, as in an awk script or a shell's ${NAME}, stay as they are; {{x}} gives {x}.
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|(?<!\$)\{([A-Za-z_]\w*)\}")

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""")
# Inside a word these characters are ordinary, as in `-cp a.jar;b.jar`, unless a file follows them.
_SHELL_OPERATOR = re.compile(
    r"(?<!\S)(?:[\d&]?[<>]+|\|+|(?:&&?|;)(?!\S))|[<>](?=\{input\}|\{output\})"
)


def split(template: str) -> tuple[str, ...]:
    """Split a command into words, and refuse what only a shell would understand."""
    # On Windows a backslash belongs to a path.
    template = template.replace("\\", "\\\\") if os.name == "nt" else template
    try:
        argv = shlex.split(template)
    except ValueError as error:
        raise InputError(f"cannot split the command into words: {error}") from None
    if not argv:
        raise InputError("the command is empty")
    if operator := _SHELL_OPERATOR.search(_QUOTED.sub("_", template)):
        advice = {
            "<": "to give the program its data on standard input, add the key 'stdin: true'",
            ">": "without an {output}, its standard output is read",
        }.get(operator[0], "use a script")
        raise InputError(f"commands run without a shell, so {operator[0]} has no effect; {advice}")
    return tuple(argv)


def placeholders(text: str) -> set[str]:
    """Return the names of the placeholders in a text, without their braces."""
    return {match[2] for match in PLACEHOLDER.finditer(text) if match[2]}


def uses_support(text: str) -> bool:
    return not placeholders(text).isdisjoint(SUPPORT_PLACEHOLDERS)


def uses_confidence(text: str) -> bool:
    return not placeholders(text).isdisjoint(CONFIDENCE_PLACEHOLDERS)


def check_placeholders(text: str, options: Collection[str]) -> None:
    """Each placeholder must be known, and each option must be a placeholder of its own."""
    known, used = (*PLACEHOLDERS, *options), placeholders(text)
    for name in sorted(used - set(known)):
        raise InputError(unknown("placeholder", name, known))
    for name in options:
        if name in PLACEHOLDERS:
            raise InputError(
                f"{{{name}}} is filled in by the harness; give the option another name"
            )
        if name not in used:
            raise InputError(f"the option {name!r} has no effect; put {{{name}}} into the command")


def substitute(word: str, values: Mapping[str, object]) -> str:
    """Fill in the placeholders that have a value, and leave the others."""

    def replace(match: re.Match[str]) -> str:
        return f"{{{match[1]}}}" if match[1] else str(values.get(match[2], match[0]))

    return PLACEHOLDER.sub(replace, word)


def fill_placeholders(contestant: Contestant, job: Job) -> list[str]:
    """Return the words of the command for one job. An empty value leaves no word."""
    values = _values(contestant, job)
    filled = ((word, substitute(word, values)) for word in contestant.argv)
    name, *arguments = (text for word, text in filled if text or not word)
    return [os.path.expanduser(name), *arguments]  # noqa: PTH111, since pathlib would drop a "./"


def standard_streams(contestant: Contestant, job: Job) -> tuple[str, str]:
    """Return the files that are the command's standard input and output in one job."""
    stdin = substitute(contestant.stdin or os.devnull, _values(contestant, job))
    names_output = "output" in placeholders(" ".join(contestant.argv))
    return stdin, os.devnull if names_output or job.output is None else job.output


def _values(contestant: Contestant, job: Job) -> dict[str, object]:
    output = job.output or ""
    values = {"input": job.input, "output": output, "task": job.task, "threads": job.threads}
    if job.support and job.rows:
        fraction = _fraction(job.support, job.rows, contestant.rounds_down)
        values |= {
            "support": job.support,
            "fraction": f"{fraction.normalize():f}",
            "percent": f"{(100 * fraction).normalize():f}",
        }
    if job.confidence is not None:
        confidence = Decimal(str(job.confidence))
        values["confidence"] = f"{confidence.normalize():f}"
        values["confidence_percent"] = f"{(100 * confidence).normalize():f}"
    return contestant.settings | values


def _fraction(support: int, rows: int, rounds_down: bool) -> Decimal:
    """A share of the rows from which the program gets the count `support` back.

    It lies a quarter of a row below the count. That is right for a program that rounds up, rounds
    to the nearest count, or compares shares. For one that rounds down, it lies as far above.
    """
    if rounds_down and support == rows:  # Programs refuse a share above 1.
        return Decimal(1)
    count = support + Decimal("0.25" if rounds_down else "-0.25")
    return round(count / rows, math.ceil(math.log10(rows)) + 3)
