"""The miners of `fimine` as contestants."""

import platform
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import fimine
from fimibench.contestants.base import WITHOUT_BLAS_THREADS, Contestant, ServerSpec, code_hash
from fimibench.contestants.checkout import Checkout, Workplace
from fimibench.contestants.modules import locate_package
from fimibench.store import ContestantInfo
from fimine.kinds import KINDS
from fimine.miners import get_miner

_SSE4 = "+sse4.2,+popcnt"
_FEATURES = {"sse4": _SSE4, "avx2": f"{_SSE4},+avx2,+bmi,+bmi2,+lzcnt,+fma,+movbe"}
_LLVM_NAMES = {"sse4": "nehalem", "avx2": "haswell"}


def builtin_contestant(
    kind: str, name: str, label: str, options: dict[str, Any], checkout: Checkout | None = None
) -> Contestant:
    """Check a miner's options. With a `checkout`, the miner is that of the revision."""
    miner = get_miner(kind, name)
    resolved = miner.resolve(miner.tasks[0], options)
    package = miner.module.partition(".")[0]
    settings: dict[str, Any] = {
        "kind": kind,
        "parameters": list(KINDS[kind].parameters),
        "has_several_tasks": len(KINDS[kind].tasks) > 1,
        "miner": name,
        "options": resolved,
    }
    server_spec, sources = ServerSpec("builtin", repr(settings)), _sources_hash(package)
    if checkout:
        # Pass only the options that were given. The revision then uses its own defaults, and it
        # does not have to know the options that were added later.
        settings["options"] = {key: resolved[key] for key in options}
        server_spec = ServerSpec(
            "builtin", repr(settings), checkout.python, checkout.home, variables=checkout.variables
        )
        place = Workplace(checkout.home, checkout.variables, checkout)
        sources = code_hash([], locate_package(package, Path(checkout.python), place))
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
    voter = KINDS[kind].reference_miner if KINDS[kind].miners_share_code else name
    contestant = Contestant(info, kind, miner.tasks, server_spec, voter, settings)
    return contestant.with_variables(WITHOUT_BLAS_THREADS)


def compiled_for(processor: str, contestant: Contestant) -> Contestant:
    """Return the same miner, limited to the instructions of an older x86-64 processor."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        raise fimine.InputError(f"{processor} needs x86-64, but this is {platform.machine()}")
    target = (
        ("NUMBA_CPU_NAME", _LLVM_NAMES[processor]),
        ("NUMBA_CPU_FEATURES", _FEATURES[processor]),
    )
    return contestant.with_variables(target).depending_on(processor)


def with_module(name: str, contestant: Contestant, place: Workplace) -> Contestant:
    """Return the same miner, but with the function `search` of a user's module."""
    module = name.removesuffix(".py")
    if not all(part.isidentifier() for part in module.split(".")):
        raise fimine.InputError(f"{name!r} is not the name of a module, such as my_eclat")
    code = locate_package(module, Path(contestant.server_spec.python), place)
    miner = get_miner(contestant.kind, contestant.settings["miner"])
    variant = (
        contestant.with_server(folder=place.folder, module=module)
        .with_info(
            implementation=f"a variant of {miner.name}, in the module {module}", version=None
        )
        .depending_on(code_hash([module], code))
    )
    return replace(variant, settings=variant.settings | {"replace": [miner.module, module]})


@cache
def reference(kind: str) -> Contestant:
    """Return the miner with whose answers those of the other contestants are compared."""
    name = KINDS[kind].reference_miner
    return builtin_contestant(kind, name, name, {})


@cache
def checking_miners(kind: str) -> list[Contestant]:
    """Return the miners that may check the reference's answer where nothing else confirms it."""
    return [builtin_contestant(kind, name, name, {}) for name in KINDS[kind].checking_miners]


@cache
def _sources_hash(package: str) -> str:
    """Hash the code of a miner's package, the code of fimine, and the version of numba."""
    paths = {Path(folder) for folder in fimine.__path__}
    if spec := find_spec(package):
        paths |= {Path(path) for path in spec.submodule_search_locations or [str(spec.origin)]}
    return code_hash([version("numba")], sorted(paths))
