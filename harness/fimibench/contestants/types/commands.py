"""External programs as contestants."""

import logging
import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from fimibench.config.schema import MinerSection, format_option
from fimibench.contestants.base import Contestant, ServerSpec, Variables, code_hash
from fimibench.contestants.checkout import NotInRevision, Workplace
from fimibench.contestants.modules import locate_package
from fimibench.contestants.types import templates
from fimibench.store import ContestantInfo
from fimine import InputError
from fimine.kinds import ALL_TASKS, KINDS

VERSION_TIMEOUT_S = 60
MAX_SCRIPT_BYTES = 2**18
OUR_PROGRAM_NAMES = ("fimibench", "fim_all", "fim_closed", "fim_maximal")
IMPORT_OF_OUR_CODE = re.compile(r"\b(?:from |import (?:[\w.]+, ?)*)(?:fimine|fimibench)\b")


def command_contestant(kind: str, task: str, miner: MinerSection, place: Workplace) -> Contestant:
    """Check a contestant's commands, and return the one for `task`, whose program must exist.

    The hash of its code covers the files of all tasks, so that it is the same for each of them.
    """
    label, commands = miner.effective_label, miner.commands
    stdin = "{input}" if miner.stdin is True else miner.stdin or None
    templates.check_placeholders(" ".join([*commands.values(), stdin or ""]), miner.options)
    options = {name: format_option(value) for name, value in miner.options.items()}
    argvs = {task: templates.split(command) for task, command in commands.items()}
    # The words with the placeholders filled in that are known before any job.
    words = {
        task: [templates.substitute(word, options | {"task": task}) for word in argv]
        for task, argv in argvs.items()
    }
    files = {file for own in words.values() for file in _named_files(own, place)}
    if stdin and not templates.placeholders(stdin):
        if not (place.folder / stdin).is_file():
            raise InputError(f"'stdin' names {stdin}, which is not a file; true gives the data")
        files.add(place.folder / stdin)
    voter = code_hash(argvs.items(), sorted(files))
    if task in words:
        _check_program(label, words[task], files, place)
        if runs_our_code(words[task], _named_files(words[task], place), place):
            voter = KINDS[kind].reference_miner
    rounds_down = miner.rounding == "down"
    info = ContestantInfo(
        label=label,
        kind="command",
        options=miner.options,
        implementation="the command " + "; ".join(dict.fromkeys(commands.values())),
        sha256=code_hash([argvs, options, stdin, rounds_down], sorted(files)),
    )
    return Contestant(
        info,
        kind,
        tuple(commands),
        ServerSpec(adapter=None, folder=place.folder, variables=place.variables),
        voter,
        settings=options,
        argv=argvs.get(task, ()),
        warms_up=False,
        can_count=False,
        stdin=stdin,
        rounds_down=rounds_down,
    )


def read_version(command: str, place: Workplace) -> str:
    """Run the command that a contestant's `version` gives, and return what it prints."""
    name, *arguments = templates.split(command)
    program = find_program(name, place.folder, place.variables)
    if program is None:
        raise place.missing(f"'version' is a command, and {name} is not an executable file")
    try:
        done = subprocess.run(
            [name, *arguments],
            executable=program,
            cwd=place.folder,
            env=os.environ | {"PATH": search_path()} | dict(place.variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=VERSION_TIMEOUT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"the command of 'version' failed: {error}") from None
    text = done.stdout.decode(errors="replace").strip()
    if done.returncode:
        cause = f"exit status {done.returncode}: {text:.200}".partition("\n")[0]
        raise InputError(f"the command of 'version' failed with {cause}")
    return text


def _named_files(words: list[str], place: Workplace) -> Iterator[Path]:
    """A command's program, and the files among its arguments, such as a script or a jar."""
    if program := find_program(words[0], place.folder, place.variables):
        yield program
    parts = (part for word in words[1:] for part in (word, *re.split("[=:;]", word)))
    # Unlike pathlib, `os.path.isfile` accepts a word that is too long for a file name.
    yield from filter(os.path.isfile, (place.folder / part for part in parts))


def runs_our_code(words: list[str], files: Iterable[Path], place: Workplace) -> bool:
    """Whether these words or scripts import fimine, or name one of fimibench's programs."""
    text = "\n".join([" ".join(words), *map(_read_script, files)])
    # Other authors use FIMI's names too, so the program itself has to be looked at.
    names = {word for word in re.split(r"""[\s'"]+""", text) if word.endswith(OUR_PROGRAM_NAMES)}
    programs = (find_program(name, place.folder, place.variables) for name in names)
    texts = [text, *(_read_script(program) for program in programs if program)]
    return any(map(IMPORT_OF_OUR_CODE.search, texts))


def _read_script(file: Path) -> str:
    """The start of a file as text, or nothing if it is a compiled program."""
    with file.open("rb") as content:
        start = content.read(MAX_SCRIPT_BYTES)
    return "" if b"\0" in start else start.decode(errors="replace")


def _check_program(label: str, words: list[str], files: set[Path], place: Workplace) -> None:
    """Refuse a command that is missing, or that would run the same code in any revision."""
    program, checkout = find_program(words[0], place.folder, place.variables), place.checkout
    if program is None:
        raise place.missing(f"{words[0]} is not an executable file")
    if checkout is None:
        return
    for file in sorted(files):
        if (counterpart := checkout.translate_path(file)) and counterpart.exists():
            raise NotInRevision(f"it names {file}, the working tree's copy; give a relative path")
    if any(map(checkout.contains, files)):
        return
    if program.name.startswith("python") and "-m" in words[:-1]:
        locate_package(words[words.index("-m") + 1], program, place)
    elif any(_may_name_code(word) for word in words[1:]):
        _warn_that_revision_may_be_unused(label)
    else:
        raise NotInRevision(f"it would run {program}, which is no part of the revision")


def _may_name_code(word: str) -> bool:
    """Whether an argument is more than a flag, a placeholder or a task."""
    return word not in ALL_TASKS and templates.PLACEHOLDER.sub("", word)[:1] not in ("", "-")


@cache
def _warn_that_revision_may_be_unused(label: str) -> None:
    logging.getLogger("fimibench").warning(
        "the command of %s names no file in the revision; make sure that it runs the code in "
        "its working directory, or else both revisions will measure the same program",
        label,
    )


def search_path() -> str:
    """Return PATH with this environment's programs appended, so that it need not be activated."""
    return os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])


def find_program(name: str, folder: Path, variables: Variables = ()) -> Path | None:
    """Find a path relative to `folder`, or a bare name on the search path."""
    is_path = Path(name).name != name
    path = dict(variables).get("PATH") or search_path()
    found = shutil.which(folder / Path(name).expanduser() if is_path else name, path=path)
    return Path(found).absolute() if found else None
