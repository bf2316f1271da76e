"""Users' Python functions as contestants, in any interpreter."""

import re
import sys
from pathlib import Path

from fimibench.config.schema import MinerSection
from fimibench.contestants.base import Contestant, ServerSpec, code_hash
from fimibench.contestants.checkout import Workplace
from fimibench.contestants.modules import locate_package
from fimibench.contestants.types.commands import find_program, runs_our_code
from fimibench.store import ContestantInfo
from fimine import InputError
from fimine.kinds import ALL_TASKS, KINDS


def callable_contestant(kind: str, miner: MinerSection, place: Workplace) -> Contestant:
    """Find the module of a callable, which has the form `module:function`, without importing it."""
    target, python = str(miner.callable), miner.python
    match = re.fullmatch(r"(\w+(?:\.\w+)*):(\w+(?:\.\w+)*)", target)
    if not match:
        raise InputError(f"{target!r} does not have the form 'package.module:function'")
    module, name = match.groups()
    interpreter = find_program(python or sys.executable, miner.origin.document.folder)
    if place.checkout:
        # A virtual environment that git ignores exists only in the working tree. Both revisions
        # then use that one.
        own = find_program(python or place.checkout.python, place.folder, place.variables)
        interpreter = own or interpreter
    if interpreter is None:
        raise InputError(f"the interpreter {python} is not an executable file")
    code = locate_package(module, interpreter, place)
    info = ContestantInfo(
        label=miner.effective_label,
        options=miner.options,
        kind="callable",
        implementation=f"the Python function {target}",
        sha256=code_hash([target, python, miner.options], filter(Path.exists, code)),
    )
    server_spec = ServerSpec(
        "function",
        f"{target} {miner.options}",
        str(interpreter),
        place.folder,
        module,
        place.variables,
    )
    shape = KINDS[kind].shape
    settings = {
        "module": module,
        "function": name,
        "options": miner.options,
        "has_support": shape.has_support,
        "has_events": shape.has_events,
        "n_sides": len(shape.sides),
    }
    sources = (file for path in code for file in [path, *path.rglob("*.py")] if file.is_file())
    voter = KINDS[kind].reference_miner if runs_our_code([], sources, place) else target
    return Contestant(info, kind, ALL_TASKS, server_spec, voter, settings)
