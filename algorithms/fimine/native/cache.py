"""The disk cache of compiled code.

numba's own cache does not suit the kernels: it writes beside the source, misses a change to a
function that is called from another file, and runs machine code even if it is damaged.

This cache is in the user's cache folder, or in `FIMINE_CACHE_DIR`. A file's name is a hash of
everything that its code was compiled from, so a file is never out of date. It appears only once it
is complete, so several processes may fill the cache at the same time. It also has a checksum.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from fimine.files import replacing

logger = logging.getLogger("fimine")

_PACKAGE = Path(__file__).parent.parent
_CHECKSUM_BYTES = 4
_IMPORT = re.compile(rb"\nfrom fimine\.([\w.]+) import")


@cache
def _hash_and_imports(source: Path) -> tuple[bytes, list[Path]]:
    """A source file's hash, and the modules of fimine that it imports."""
    text = source.read_bytes()
    modules = (_PACKAGE.joinpath(*name.decode().split(".")) for name in _IMPORT.findall(text))
    files = [path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in modules]
    return hashlib.sha256(text).digest(), files


@cache
def _fingerprint(source: Path) -> bytes:
    """A hash of `source` and of every module of fimine that it imports, directly or not."""
    sources, visited = [source], {source}
    for reached in sources:
        sources += [path for path in _hash_and_imports(reached)[1] if path not in visited]
        visited.update(_hash_and_imports(reached)[1])
    return hashlib.sha256(b"".join(_hash_and_imports(path)[0] for path in sources)).digest()


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


class CodeCache(caching.NullCache):
    """The cache of one function. If it is damaged or unwritable, the function is compiled anew."""

    def __init__(self, function: Any, notice: str | None) -> None:
        self._name, self._notice = function.__name__, notice
        # The sources are hashed on import, while the files are still those that Python has read.
        self._sources = _fingerprint(Path(function.__code__.co_filename))

    def _cache_file(self, signature: Any) -> Path:
        processor = cpu_target.target_context.codegen().magic_tuple()
        tools = sys.version, numba.__version__, numba.config.BOUNDSCHECK
        key = hashlib.sha256(self._sources + repr((tools, processor, signature)).encode())
        folder = os.environ.get("FIMINE_CACHE_DIR") or platformdirs.user_cache_dir("fimine")
        return Path(folder, f"{self._name}-{key.hexdigest()[:24]}.code")

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Only numba's runtime is started. Its own cache would load the entire compiler here, which
        # takes longer than importing numba.
        rtsys.initialize(context)
        with suppress(OSError):
            content = self._cache_file(signature).read_bytes()
            checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if pickled and checksum == _checksum(pickled):
                return compiler.CompileResult._rebuild(context, *pickle.loads(pickled))
        if self._notice:
            logger.warning("compiling %s, which is done once and then cached", self._notice)
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        path, content = self._cache_file(signature), serialize.dumps(code._reduce())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(_checksum(content) + content)
        except OSError as error:
            _warn_unwritable(path.parent, error.strerror)


@cache
def _warn_unwritable(folder: Path, cause: str) -> None:
    """Warn once for each folder and cause."""
    logger.warning(
        "cannot cache compiled code in %s (%s); set FIMINE_CACHE_DIR to a writable folder",
        folder,
        cause,
    )
