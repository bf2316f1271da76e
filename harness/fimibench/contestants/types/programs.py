"""The calling conventions of well-known programs, which a config names with the key `program`.

To add one, add a row to `PROGRAMS`, and one to the table in docs/contestants.md.
"""

import logging
import re
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from fimibench.config.schema import MinerSection
from fimibench.contestants.base import Contestant, InputFormat
from fimibench.contestants.checkout import Workplace
from fimibench.contestants.types.commands import command_contestant, find_program
from fimine import InputError
from fimine.errors import unknown
from fimine.search.kind import TASKS

log = logging.getLogger("fimibench")


@dataclass(frozen=True)
class Program:
    """A row of `PROGRAMS`. The last four fields are those of `Contestant`."""

    title: str
    # By kind of pattern and task. `{path}` stands for the config's `path`.
    commands: dict[str, dict[str, str]]
    one_for_each_task: bool = False  # Whether each task has an executable of its own.
    output_is_optional: bool = False
    input_formats: dict[str, InputFormat] = field(default_factory=dict)  # By kind, if not FIMI's.
    omits: str | None = None
    comment_starts: str = ""
    no_results_error: str | None = None


def _for_itemsets(command: str, *modes: str) -> dict[str, dict[str, str]]:
    """The command of each task, with `MODE` replaced by the word for all, closed or maximal."""
    by_task = zip(TASKS, modes or TASKS, strict=False)
    return {"itemsets": {task: command.replace("MODE", mode) for task, mode in by_task}}


PROGRAMS = {
    "fimi": Program(
        "a program with FIMI's interface",
        _for_itemsets("{path} {input} {support} {output}"),
        one_for_each_task=True,
        output_is_optional=True,
    ),
    "zhu": Program(
        "a program with the interface of Grahne and Zhu's FPgrowth*",
        _for_itemsets("{path} {support} {input}"),
        one_for_each_task=True,
    ),
    "borgelt": Program(
        "one of Christian Borgelt's programs",
        _for_itemsets("{path} -tMODE -s-{support} '-v (%a)' {input} {output}", "s", "c", "m"),
        output_is_optional=True,
        omits="in_every_row",
        no_results_error=r"no \(?frequent\)? items found",
    ),
    "uno": Program(
        "Takeaki Uno's LCM 5",
        _for_itemsets("{path} MODE {input} {support} {output}", "Ff", "Cf", "Mf"),
        output_is_optional=True,
        no_results_error="there is no frequent item",
    ),
    "bodon": Program(
        "Ferenc Bodon's Apriori",
        _for_itemsets("{path} {input} {output} {fraction}", "all"),
        comment_starts="Fi{",  # "Frequent 2-itemsets:", "itemset (occurrence)" and "{} (6)"
    ),
    "spmf": Program(
        "SPMF",
        _for_itemsets(
            "java -jar {path} run MODE {input} {output} {fraction}",
            *("FPGrowth_itemsets", "FPClose", "FPMax"),
        )
        | {
            "sequences": {
                task: f"java -jar {{path}} run {name} {{input}} {{output}} {{fraction}}"
                for task, name in zip(TASKS, ("PrefixSpan", "BIDE+", "VMSP"), strict=True)
            }
        },
        input_formats={"sequences": "spmf"},
    ),
}


def get_program(name: str) -> Program:
    if name not in PROGRAMS:
        raise InputError(unknown("program", name, PROGRAMS))
    return PROGRAMS[name]


def program_contestant(kind: str, task: str, miner: MinerSection, place: Workplace) -> Contestant:
    """Return the command that calls the program at the miner's `path` by its convention."""
    assert miner.program
    assert miner.path
    program = get_program(miner.program)
    templates = program.commands[kind]
    paths = dict.fromkeys(templates, miner.path)
    if program.one_for_each_task:
        paths = _executables(miner, place, list(templates))
        if task not in paths and "{task}" in _pattern(miner.path, place):
            log.warning("%s has no program for the task %s", miner.effective_label, task)
    commands = {
        task: templates[task].replace("{path}", shlex.quote(_locate(path, place)))
        for task, path in paths.items()
    }
    contestant = command_contestant(
        kind, task, miner.model_copy(update={"command": commands}), place
    )
    contestant = contestant.with_info(implementation=f"{program.title}, at {miner.path}")
    return replace(
        contestant,
        output_is_optional=program.output_is_optional,
        input_format=program.input_formats.get(kind, "from_one"),
        omits=program.omits,
        comment_starts=contestant.comment_starts + program.comment_starts,
        no_results_error=program.no_results_error,
    )


def _executables(miner: MinerSection, place: Workplace, tasks: list[str]) -> dict[str, str]:
    """Return the path for each task that the miner can do."""
    pattern = _pattern(str(miner.path), place)
    if "{task}" in pattern:
        paths = {task: pattern.replace("{task}", task) for task in miner.tasks or tasks}
        found = {task: path for task, path in paths.items() if _find(path, place)}
        # A path that is wanted and missing stays in, so that the error names it.
        return paths if miner.tasks or not found else found
    _locate(pattern, place)
    own = miner.tasks or [task for task in tasks if task in re.split("[^a-z]", Path(pattern).name)]
    if len(own) != 1:
        raise InputError(
            f"{pattern} is one program, which cannot be told its task; name that one task with "
            "'tasks', or give a folder with fim_all, fim_closed and fim_maximal"
        )
    return {own[0]: pattern}


def _pattern(path: str, place: Workplace) -> str:
    """A folder stands for the programs in it that have FIMI's names."""
    is_folder = (place.folder / Path(path).expanduser()).is_dir()
    return f"{path.rstrip('/')}/fim_{{task}}" if is_folder else path


def _find(path: str, place: Workplace) -> str | None:
    """Return the word for a file relative to the config, or else for a program on the PATH."""
    expanded = Path(path).expanduser()
    if (place.folder / expanded).is_file():
        return str(expanded) if expanded.name != str(expanded) else f"./{expanded}"
    return path if find_program(path, place.folder, place.variables) else None


def _locate(path: str, place: Workplace) -> str:
    if word := _find(path, place):
        return word
    raise place.missing(f"{path} is not a file")
