"""Users' Python functions as contestants, in any interpreter."""

import re
import sys
from pathlib import Path

from fimibench.config.values import TASKS
from fimibench.contestants.base import Contestant, Host, code_hash
from fimibench.contestants.checkout import Checkout
from fimibench.contestants.modules import locate
from fimibench.contestants.types.commands import find_program
from fimibench.store import ContestantInfo, Kind
from fimine import InputError


def function(
    kind: Kind,
    label: str,
    target: str,
    python: str | None,
    folder: Path,
    checkout: Checkout | None = None,
) -> Contestant:
    match = re.fullmatch(r"(\w+(?:\.\w+)*):(\w+(?:\.\w+)*)", target)
    if not match:
        raise InputError(f"{target!r} does not have the form 'package.module:function'")
    module, name = match.groups()
    interpreter = find_program(python or sys.executable, folder)
    variables = checkout.variables if checkout else ()
    if checkout:
        # An environment that git ignores is only in the working tree, and serves both revisions.
        folder = checkout.folder(folder)
        interpreter = find_program(python or checkout.python, folder, variables) or interpreter
    if interpreter is None:
        raise InputError(f"the interpreter {python} is not an executable file")
    code = locate(module, interpreter, folder, checkout)
    info = ContestantInfo(
        label=label,
        kind="callable",
        implementation=f"the Python function {target}",
        sha256=code_hash([target, python], filter(Path.exists, code)),
    )
    host = Host("function", target, str(interpreter), folder, module, variables)
    return Contestant(info, kind, TASKS, host, {"module": module, "function": name})
