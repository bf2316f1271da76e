"""External programs as contestants.

A command is split into words before its placeholders are filled in, and it runs without a shell.
"""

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

from fimibench.contestants.base import Contestant, Job, ServerSpec, Variables, code_hash
from fimibench.contestants.checkout import Checkout, NotInRevision
from fimibench.contestants.modules import locate_package
from fimibench.store import ContestantInfo
from fimine import InputError
from fimine.errors import unknown
from fimine.kinds import KINDS
from fimine.search.kind import TASKS

SUPPORT_PLACEHOLDERS = ("support", "fraction", "percent")
PLACEHOLDERS = ("input", "output", "task", "threads", *SUPPORT_PLACEHOLDERS)
SHELL_OPERATORS = {"|", "||", "&&", "&", ";", "<", ">", ">>", "2>", "2>&1"}
# Other braces, as in an awk script or a shell's ${NAME}, stay as they are; {{x}} gives {x}.
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|(?<!\$)\{([A-Za-z_]\w*)\}")
OUR_PROGRAM_NAME = re.compile(
    r"""[^\s'"]*\b(?:fimibench|fim_all|fim_closed|fim_maximal)(?![\w/-])"""
)


def command_contestant(
    kind: str, label: str, template: str, folder: Path, task: str, checkout: Checkout | None = None
) -> Contestant:
    """Check a command, whose program must exist for `task`.

    The hash of its code covers the files of all tasks, so that it is the same for each of them.
    """
    argv = _split(template)
    folder, variables = (checkout.folder(folder), checkout.variables) if checkout else (folder, ())
    files: set[Path] = set()
    for any_task in TASKS:
        name, *arguments = (_substitute(word, {"task": any_task}) for word in argv)
        if program := find_program(name, folder, variables):
            files.add(program)
        elif any_task == task and checkout:
            raise NotInRevision(f"{name} is not an executable file in the revision; try a 'build'")
        elif any_task == task:
            raise InputError(f"{name} is not an executable file in {folder} or on the PATH")
        # A script or a jar among the arguments is code too. `os.path.isfile` is used because,
        # unlike pathlib, it accepts a word that is too long for a file name.
        parts = (part for word in arguments for part in (word, *re.split("[=:;]", word)))
        files.update(filter(os.path.isfile, (folder / part for part in parts)))
    if checkout:
        _check_runs_revision(label, argv, files, folder, checkout)
    info = ContestantInfo(
        label=label,
        kind="command",
        implementation=f"the command {template}",
        sha256=code_hash(argv, sorted(files)),
    )
    server_spec = ServerSpec(adapter=None, folder=folder, variables=variables)
    is_ours = _runs_our_program(_substitute(template, {"task": task}), folder, variables)
    voter = KINDS[kind].reference_miner if is_ours else info.sha256
    return Contestant(
        info, kind, TASKS, server_spec, voter, argv=argv, warms_up=False, can_count=False
    )


def _runs_our_program(text: str, folder: Path, variables: Variables) -> bool:
    """Whether a command names one of fimibench's programs. Other authors use FIMI's names too."""
    programs = (find_program(name, folder, variables) for name in OUR_PROGRAM_NAME.findall(text))
    return any(b"fimibench.cli" in program.read_bytes() for program in programs if program)


def _check_runs_revision(
    label: str, argv: tuple[str, ...], files: set[Path], folder: Path, checkout: Checkout
) -> None:
    """Refuse a command that would run the same code whatever the revision."""
    for file in sorted(files):
        if (counterpart := checkout.translate_path(file)) and counterpart.exists():
            raise NotInRevision(f"it names {file}, the working tree's copy; give a relative path")
    program = find_program(argv[0], folder, checkout.variables)
    if any(map(checkout.contains, files)):
        return
    if program and program.name.startswith("python") and "-m" in argv[:-1]:
        locate_package(argv[argv.index("-m") + 1], program, folder, checkout)
    elif any(PLACEHOLDER.sub("", word)[:1] not in ("", "-") for word in argv[1:]):
        _warn_that_revision_may_be_unused(label)
    else:
        raise NotInRevision(f"it would run {program}, which is no part of the revision")


@cache
def _warn_that_revision_may_be_unused(label: str) -> None:
    logging.getLogger("fimibench").warning(
        "the command of %s names no file in the revision; make sure that it runs the code in "
        "its working directory, or else both revisions will measure the same program",
        label,
    )


def placeholders(text: str) -> set[str]:
    """Return the names of the placeholders in a command, without their braces."""
    return {match[2] for match in PLACEHOLDER.finditer(text) if match[2]}


def uses_support(template: str) -> bool:
    return not placeholders(template).isdisjoint(SUPPORT_PLACEHOLDERS)


def fill_placeholders(contestant: Contestant, job: Job) -> list[str]:
    """Return the words of the command for one job."""
    values = {"input": job.input, "output": job.output, "task": job.task, "threads": job.threads}
    if job.support and job.rows:
        # The fraction is half a row below the count, so the program's rounding cannot change it.
        places = math.ceil(math.log10(job.rows)) + 3
        fraction = round((job.support - Decimal("0.5")) / job.rows, places)
        values |= {
            "support": job.support,
            "fraction": f"{fraction.normalize():f}",
            "percent": f"{(100 * fraction).normalize():f}",
        }
    name, *arguments = (_substitute(word, values) for word in contestant.argv)
    return [os.path.expanduser(name), *arguments]  # noqa: PTH111, since pathlib would drop a "./"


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
    """Return PATH with this environment's programs appended, so that it need not be activated."""
    return os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])


def find_program(name: str, folder: Path, variables: Variables = ()) -> Path | None:
    """Find a path relative to `folder`, or a bare name on the search path."""
    is_path = Path(name).name != name
    path = dict(variables).get("PATH") or search_path()
    found = shutil.which(folder / Path(name).expanduser() if is_path else name, path=path)
    return Path(found).absolute() if found else None
