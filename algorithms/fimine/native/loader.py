"""Brings an entry's machine code into the process, from the cache or else from the compiler.

Where there is a linker, the code is a shared library, which the system loads in no time. Elsewhere
llvmlite loads the object file, which takes a little longer and more memory.
"""

import ctypes
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from fimine.native import cache
from fimine.native.calling import SYMBOL, Signature
from fimine.native.definitions import Kernel
from fimine.native.fingerprint import fingerprint

logger = logging.getLogger("fimine")

_engines: list[Any] = []  # Code that llvmlite has loaded lives as long as its engine.


def load(entry: Kernel, signature: Signature, notice: str | None) -> int:
    """The address of the entry's C function. `notice` names it to the user if it is compiled."""
    path = cache.cache_file(entry.__name__, fingerprint(entry, signature))
    code, is_stored = cache.read(path), True
    if code is None:
        if notice:
            logger.warning("compiling %s, which is done once and then cached", notice)
        from fimine.native.compiler import compile_entry

        object_file = compile_entry(entry, signature)
        code = cache.Code(_link(object_file), object_file)
        is_stored = cache.write(path, code)
    elif not code.library and (library := _link(code.object_file)):  # A linker has been installed.
        code = cache.Code(library, code.object_file)
        is_stored = cache.write(path, code)
    if code.library and is_stored:
        with suppress(OSError):  # A file system may be mounted so that it runs no code.
            function = getattr(ctypes.CDLL(str(path)), SYMBOL)
            return ctypes.cast(function, ctypes.c_void_p).value or 0
    return _load_object(code.object_file)


def _link(object_file: bytes) -> bytes:
    """A shared library made of an object file, or nothing if there is no linker that can."""
    import shutil

    linker = shutil.which("ld") if sys.platform == "linux" else None
    if linker is None:
        return b""
    import subprocess
    import tempfile

    with suppress(OSError, subprocess.CalledProcessError), tempfile.TemporaryDirectory() as folder:
        Path(folder, "entry.o").write_bytes(object_file)
        command = [linker, "-shared", "-z", "noexecstack", "-o", "entry.so", "entry.o"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return Path(folder, "entry.so").read_bytes()
    return b""


def _load_object(object_file: bytes) -> int:
    import llvmlite.binding as binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine()
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    _engines.append(engine)
    return engine.get_function_address(SYMBOL)
