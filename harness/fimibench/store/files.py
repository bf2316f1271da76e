"""Reads and writes the files of a run folder.

Reading runs nothing from the folder, so it is safe to open one that someone else made.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from fimibench.store.format import (
    FORMAT_VERSION,
    MANIFEST,
    MEASUREMENTS,
    WORK,
    Manifest,
    Row,
    Run,
    WorkRow,
)
from fimibench.store.migrations import migrate_rows
from fimine import InputError
from fimine.errors import unknown
from fimine.files import replacing
from fimine.kinds import KINDS

log = logging.getLogger("fimibench")

Line = TypeVar("Line", Row, WorkRow)


def read_run(folder: Path | str) -> Run:
    """Read a run folder. A damaged line is left out, with a notice that names it."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    rows = migrate_rows(manifest, _read_lines(folder / MEASUREMENTS, Row))
    return Run(folder, manifest, rows, _read_lines(folder / WORK, WorkRow))


def read_manifest(folder: Path) -> Manifest:
    """Read a folder's manifest, or raise an error that says why this version cannot use it."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}")
    try:
        fields = json.loads(path.read_bytes())
        version = fields["format_version"]
        manifest = Manifest.model_validate(fields) if version <= FORMAT_VERSION else None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not the manifest of a run: {_describe_error(error)}") from None
    if manifest is None:
        raise InputError(
            f"{folder} has format version {version}, and this fimibench reads up to "
            f"{FORMAT_VERSION}; upgrade fimibench to open it"
        )
    for dataset in manifest.datasets:
        if dataset.kind not in KINDS:
            raise InputError(f"{folder}: {unknown('kind of pattern', dataset.kind, KINDS)}")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = manifest.model_dump_json(indent=1, exclude_defaults=True) + "\n"
    _replace(folder / MANIFEST, text.encode())


def replace_lines(run: Run) -> None:
    """Replace the stored rows and work counters by those that `run` holds."""
    if (run.folder / WORK).exists():
        _replace(run.folder / WORK, b"".join(map(_encode, run.work)))
    _replace(run.folder / MEASUREMENTS, b"".join(map(_encode, run.rows)))


def append(folder: Path, row: Row | WorkRow) -> None:
    """Add a line to the file for its type, either completely or not at all.

    If a crash has left an incomplete line at the end of the file, a new line is started first.
    """
    line, path = _encode(row), folder / (MEASUREMENTS if isinstance(row, Row) else WORK)
    with _explaining_write_errors(path), path.open("a+b", buffering=0) as file:
        if end := file.tell():
            file.seek(end - 1)
            if file.read(1) != b"\n":
                line = b"\n" + line
        try:
            while line:
                line = line[file.write(line) :]
        except OSError:
            file.truncate(end)
            raise


@contextmanager
def _explaining_write_errors(path: Path) -> Iterator[None]:
    """Add the file's name to an error, since the error of a full disk does not include it."""
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror}; what was stored is intact, and the run can be resumed"
        raise OSError(error.errno, cause, str(path)) from None


def _encode(row: Row | WorkRow) -> bytes:
    return row.model_dump_json(exclude_defaults=True).encode() + b"\n"


def _replace(path: Path, content: bytes) -> None:
    with _explaining_write_errors(path), replacing(path, sync=True) as file:
        file.write(content)


def _read_lines(path: Path, model: type[Line]) -> list[Line]:
    if not path.exists():
        return []
    if not path.is_file():  # A pipe or a link to a device would be read forever.
        raise InputError(f"{path} is not a plain file")
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            rows.append(model.model_validate_json(line))
        except ValidationError as error:
            log.warning(
                "%s, line %d is damaged and was left out (%s)", path, number, _describe_error(error)
            )
    return rows


def _describe_error(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return ": ".join([*map(str, first["loc"][:1]), first["msg"]])
    return f"it has no {error}" if isinstance(error, KeyError) else str(error)
