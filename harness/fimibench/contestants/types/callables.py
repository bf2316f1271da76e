"""Users' Python functions as contestants, in any interpreter."""

import re
import sys
from pathlib import Path

from fimibench.contestants.base import Contestant, ServerSpec, code_hash
from fimibench.contestants.checkout import Checkout
from fimibench.contestants.modules import locate_package
from fimibench.contestants.types.commands import find_program
from fimibench.store import ContestantInfo
from fimine import InputError
from fimine.kinds import KINDS
from fimine.search.kind import TASKS


def callable_contestant(
    kind: str,
    label: str,
    target: str,
    python: str | None,
    folder: Path,
    checkout: Checkout | None = None,
) -> Contestant:
    """Find the module of `target`, which has the form `module:function`, without importing it."""
    match = re.fullmatch(r"(\w+(?:\.\w+)*):(\w+(?:\.\w+)*)", target)
    if not match:
        raise InputError(f"{target!r} does not have the form 'package.module:function'")
    module, name = match.groups()
    interpreter = find_program(python or sys.executable, folder)
    variables = checkout.variables if checkout else ()
    if checkout:
        # A virtual environment that git ignores exists only in the working tree. Both revisions
        # then use that one.
        folder = checkout.folder(folder)
        interpreter = find_program(python or checkout.python, folder, variables) or interpreter
    if interpreter is None:
        raise InputError(f"the interpreter {python} is not an executable file")
    code = locate_package(module, interpreter, folder, checkout)
    info = ContestantInfo(
        label=label,
        kind="callable",
        implementation=f"the Python function {target}",
        sha256=code_hash([target, python], filter(Path.exists, code)),
    )
    server_spec = ServerSpec("function", target, str(interpreter), folder, module, variables)
    shape = KINDS[kind].shape
    settings = {
        "module": module,
        "function": name,
        "has_support": shape.has_support,
        "n_sides": len(shape.sides),
    }
    return Contestant(info, kind, TASKS, server_spec, target, settings)
