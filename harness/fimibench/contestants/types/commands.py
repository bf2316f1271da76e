"""External programs as contestants: a template that is split first, then filled. No shell runs."""

import logging
import math
import os
import re
import shlex
import shutil
import sysconfig
from decimal import Decimal
from functools import cache
from pathlib import Path

from fimibench.config.values import TASKS
from fimibench.contestants.base import Contestant, Host, Job, Variables, code_hash
from fimibench.contestants.checkout import Absent, Checkout
from fimibench.contestants.modules import locate
from fimibench.store import ContestantInfo, Kind
from fimine import InputError
from fimine.errors import unknown

SUPPORT_PLACEHOLDERS = ("support", "fraction", "percent")
PLACEHOLDERS = ("input", "output", "task", "threads", *SUPPORT_PLACEHOLDERS)
SHELL_OPERATORS = {"|", "||", "&&", "&", ";", "<", ">", ">>", "2>", "2>&1"}
# Other braces, as in an awk script or a shell's ${NAME}, stay as they are; {{x}} gives {x}.
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|(?<!\$)\{([A-Za-z_]\w*)\}")


def command(
    kind: Kind, label: str, template: str, folder: Path, task: str, checkout: Checkout | None = None
) -> Contestant:
    """Check a command, whose program must exist for `task`."""
    argv = _split(template)
    folder, variables = (checkout.folder(folder), checkout.variables) if checkout else (folder, ())
    files: set[Path] = set()
    for each in TASKS:
        name, *arguments = (_substitute(word, {"task": each}) for word in argv)
        if program := find_program(name, folder, variables):
            files.add(program)
        elif each == task and checkout:
            raise Absent(f"{name} is not an executable file there; it may need a 'build'")
        elif each == task:
            raise InputError(f"{name} is not an executable file, from {folder} or on the PATH")
        # A script or a jar is code too. Unlike pathlib, `isfile` takes a word of any length.
        parts = (part for word in arguments for part in (word, *re.split("[=:;]", word)))
        files.update(filter(os.path.isfile, (folder / part for part in parts)))
    if checkout:
        _check_own(label, argv, files, folder, checkout)
    info = ContestantInfo(
        label=label,
        kind="command",
        implementation=f"the command {template}",
        sha256=code_hash(argv, sorted(files)),
    )
    host = Host(adapter=None, folder=folder, variables=variables)
    return Contestant(info, kind, TASKS, host, argv=argv, warms_up=False, counts=False)


def _check_own(
    label: str, argv: tuple[str, ...], files: set[Path], folder: Path, checkout: Checkout
) -> None:
    """Refuse a command that would run the same code whatever the revision."""
    for file in sorted(files):
        if (counterpart := checkout.place(file)) and counterpart.exists():
            raise Absent(f"it names {file}, which is the working tree's; give a relative path")
    program = find_program(argv[0], folder, checkout.variables)
    if any(map(checkout.owns, files)):
        return
    if program and program.name.startswith("python") and "-m" in argv[:-1]:
        locate(argv[argv.index("-m") + 1], program, folder, checkout)
    elif any(PLACEHOLDER.sub("", word)[:1] not in ("", "-") for word in argv[1:]):
        _warn_unproven(label)
    else:
        raise Absent(f"it would run {program}, which is no part of the revision")


@cache
def _warn_unproven(label: str) -> None:
    logging.getLogger("fimibench").warning(
        "the command of %s names no file of a revision; make sure that it runs that folder's code",
        label,
    )


def placeholders(text: str) -> set[str]:
    return {match[2] for match in PLACEHOLDER.finditer(text) if match[2]}


def fill(contestant: Contestant, job: Job) -> tuple[str, list[str]]:
    """The program's full path, and the words of the command for one job."""
    values = {"input": job.input, "output": job.output, "task": job.task, "threads": job.threads}
    if job.support and job.rows:
        # Half a row below the count, so that no rounding in the program can shift it.
        places = math.ceil(math.log10(job.rows)) + 3
        fraction = round((job.support - Decimal("0.5")) / job.rows, places)
        values |= {
            "support": job.support,
            "fraction": f"{fraction.normalize():f}",
            "percent": f"{(100 * fraction).normalize():f}",
        }
    argv = [_substitute(word, values) for word in contestant.argv]
    host = contestant.host
    assert host.folder
    return str(find_program(argv[0], host.folder, host.variables) or argv[0]), argv


def _split(template: str) -> tuple[str, ...]:
    try:
        # On Windows a backslash belongs to a path.
        argv = shlex.split(template.replace("\\", "\\\\") if os.name == "nt" else template)
    except ValueError as error:
        raise InputError(f"cannot split the command into words: {error}") from None
    if not argv:
        raise InputError("the command is empty")
    for name in sorted(placeholders(template) - set(PLACEHOLDERS)):
        raise InputError(unknown("placeholder", name, PLACEHOLDERS))
    for word in argv:
        if word in SHELL_OPERATORS and f"'{word}'" not in template and f'"{word}"' not in template:
            raise InputError(f"commands run without a shell, so {word} has no effect; use a script")
    return tuple(argv)


def _substitute(word: str, values: dict[str, str | int | None]) -> str:
    def replace(match: re.Match[str]) -> str:
        return f"{{{match[1]}}}" if match[1] else str(values.get(match[2], match[0]))

    return PLACEHOLDER.sub(replace, word)


def search_path() -> str:
    """PATH, and last this environment's own programs, which need no activation to be found."""
    return os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])


def find_program(name: str, folder: Path, variables: Variables = ()) -> Path | None:
    is_path = Path(name).name != name
    path = dict(variables).get("PATH") or search_path()
    found = shutil.which(folder / Path(name).expanduser() if is_path else name, path=path)
    return Path(found).absolute() if found else None
