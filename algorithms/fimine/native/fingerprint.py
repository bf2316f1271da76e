"""The key of the cache: a hash of everything that shapes an entry's machine code.

The kernels are hashed as Python has loaded them. The walk starts at the entry, and follows each
global name that the bytecode uses, through any module of any package. So a change to a kernel, a
constant or a struct changes the keys of just those entries that depend on it.
"""

import marshal
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib.util import find_spec, source_hash
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

from fimine.native.calling import Signature
from fimine.native.definitions import Kernel, Primitive
from fimine.native.value_types import StructBase

_PLAIN_VALUES = (int, float, complex, str, bytes, range, Enum, np.generic, np.dtype, type(None))
# These lines of /proc/cpuinfo tell processors apart, on x86 and on ARM.
_PROCESSOR_FIELDS = ("vendor_id", "cpu family", "model", "flags", "Features", "CPU ")


def fingerprint(entry: Kernel, signature: Signature) -> str:
    parts: list[Any] = [_toolchain()]
    _describe((entry, signature), parts, {})
    return source_hash(repr(parts).encode()).hex()  # hashlib takes longer to import than all this


def _describe(value: Any, parts: list[Any], seen: dict[int, Any]) -> None:
    """Append to `parts` what compiled code takes from `value`, the same in every process.

    `seen` maps the id of each object that has been described to its number, and keeps it alive.
    """
    if isinstance(value, _PLAIN_VALUES):
        parts.append(value)
    elif isinstance(value, tuple | frozenset):
        parts.append((type(value).__name__, len(value), getattr(value, "_fields", None)))
        for element in value if isinstance(value, tuple) else sorted(value, key=repr):
            _describe(element, parts, seen)
    elif id(value) in seen:
        parts.append(("seen", seen[id(value)][0]))
    else:
        seen[id(value)] = len(seen), value
        for part in _parts_of(value):
            _describe(part, parts, seen)


def _parts_of(value: Any) -> Iterator[Any]:
    if isinstance(value, Kernel):
        yield from (value.inline, value.function)
    elif isinstance(value, Primitive):
        if value.emit.__module__.startswith(f"{__package__}."):  # The toolchain covers its source.
            yield from (
                value.emit.__module__,
                value.emit.__qualname__,
                *_free_variables(value.emit),
            )
        else:
            yield from (value.result, value.emit)
    elif isinstance(value, FunctionType):
        code = value.__code__
        bytecode = code.co_code, code.co_argcount, code.co_names, code.co_consts
        # Later versions of marshal's format would depend on which objects are shared.
        yield from (source_hash(marshal.dumps(bytecode, 2)), value.__defaults__, *_used_by(value))
    elif isinstance(value, type) and issubclass(value, StructBase):
        yield from (" ".join(value._field_types), *value._field_types.values())
    elif isinstance(value, type):
        yield from (value.__module__, value.__qualname__)
        # The members of an enumeration and the fields of a named tuple are compiled in.
        yield tuple(value.__members__.items()) if issubclass(value, Enum) else None
        yield getattr(value, "_fields", None), tuple(getattr(value, "_field_defaults", {}).items())
    elif isinstance(value, np.ndarray):
        yield from (value.dtype, value.shape, value.tobytes())
    else:
        # numba's own decorators, like those of functools, keep the function that they wrap.
        attributes = getattr(value, "__dict__", {})
        yield from (type(value), attributes.get("__name__"), attributes.get("__wrapped__"))


def _used_by(function: FunctionType) -> Iterator[Any]:
    """The values of a function's free and global variables, and of their modules' attributes."""
    names = list(_names_in(function.__code__))
    values = _free_variables(function)
    values += (function.__globals__[name] for name in names if name in function.__globals__)
    modules = {np}  # numpy is covered by its version, and its attributes appear as they are used
    for value in values:
        if isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            values += (vars(value)[name] for name in names if name in vars(value))
        yield value


def _free_variables(function: Any) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


@cache
def _toolchain() -> bytes:
    """A hash of the compiler, with its versions and settings, and of the processor."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    for package in ("numba", "llvmlite"):  # their versions, without importing them
        if (spec := find_spec(package)) and spec.origin:
            files.append(Path(spec.origin).with_name("_version.py"))
    files.append(Path(".numba_config.yaml"))
    hashes = []
    for file in files:
        with suppress(OSError):
            hashes.append(source_hash(file.read_bytes()))
    settings = sorted(pair for pair in os.environ.items() if pair[0].startswith("NUMBA_"))
    return source_hash(repr((hashes, sys.version, np.__version__, settings, _processor())).encode())


def _processor() -> list[str]:
    """numpy asks the processor itself, and so sees through an emulator. Linux knows more."""
    features = [name for name, is_present in __cpu_features__.items() if is_present]
    with suppress(OSError), Path("/proc/cpuinfo").open(errors="replace") as lines:
        for line in lines:
            if not line.strip():  # the end of the first core
                break
            if line.startswith(_PROCESSOR_FIELDS):
                features.append(line)
    return features
