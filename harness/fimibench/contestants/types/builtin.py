"""The miners of `fimine` as contestants."""

import platform
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import fimine
from fimibench.contestants.base import Contestant, Host, code_hash
from fimibench.contestants.checkout import Checkout
from fimibench.contestants.modules import locate
from fimibench.store import ContestantInfo, Kind
from fimine.miners import get_miner

DEFAULT_MINER: dict[Kind, str] = {"itemsets": "lcm", "cliques": "degeneracy"}

_SSE4 = "+sse4.2,+popcnt"
_FEATURES = {"sse4": _SSE4, "avx2": f"{_SSE4},+avx2,+bmi,+bmi2,+lzcnt,+fma,+movbe"}
_LLVM_NAMES = {"sse4": "nehalem", "avx2": "haswell"}


def builtin(
    kind: Kind, name: str, label: str, options: dict[str, Any], checkout: Checkout | None = None
) -> Contestant:
    miner = get_miner(kind, name)
    resolved = miner.resolve(miner.tasks[0], options)
    package = miner.module.partition(".")[0]
    settings = {"kind": kind, "miner": name, "options": resolved}
    host, sources = Host("builtin", repr(settings)), _sources_hash(package)
    if checkout:
        # The revision's own defaults hold, and it need not know the options of a later one.
        settings["options"] = {key: resolved[key] for key in options}
        host = Host(
            "builtin", repr(settings), checkout.python, checkout.home, variables=checkout.variables
        )
        sources = code_hash([], locate(package, Path(checkout.python), checkout.home, checkout))
    info = ContestantInfo(
        label=label,
        kind="builtin",
        miner=name,
        options=options,
        implementation="fimibench's own, in Python with numba"
        if package == "fimine"
        else f"the package {package}",
        version=version("fimibench") if package == "fimine" else None,
        sha256=code_hash([name, sorted(options.items()), sources], []),
    )
    return Contestant(info, kind, miner.tasks, host, settings)


def compiled_for(processor: str, contestant: Contestant) -> Contestant:
    """The same miner, kept to the instructions of an older x86-64 processor."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        raise fimine.InputError(f"{processor} is for x86-64, and this is {platform.machine()}")
    target = (
        ("NUMBA_CPU_NAME", _LLVM_NAMES[processor]),
        ("NUMBA_CPU_FEATURES", _FEATURES[processor]),
    )
    host = replace(contestant.host, variables=contestant.host.variables + target)
    sha256 = code_hash([contestant.info.sha256, processor], [])
    return replace(
        contestant, host=host, info=contestant.info.model_copy(update={"sha256": sha256})
    )


@cache
def reference(kind: Kind) -> Contestant:
    """The miner whose answers the others' are compared with."""
    return builtin(kind, DEFAULT_MINER[kind], DEFAULT_MINER[kind], {})


@cache
def _sources_hash(package: str) -> str:
    paths = {Path(folder) for folder in fimine.__path__}
    if spec := find_spec(package):
        paths |= {Path(path) for path in spec.submodule_search_locations or [str(spec.origin)]}
    return code_hash([version("numba")], sorted(paths))
