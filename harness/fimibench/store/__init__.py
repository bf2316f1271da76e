"""The format of a run folder: what its files hold, and how they are read and added to.

Reading runs nothing from the folder, so it is safe to open someone else's.
"""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from fimine import InputError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
MEASUREMENTS = "measurements.jsonl"
WORK = "work.jsonl"
DRAFT = ".draft"

Kind = str  # the name of a kind of pattern, a key of `fimine.kinds.KINDS`
Method = Literal["fork", "spawn"]
Output = Literal["discard", "file", "count"]
Status = Literal["ok", "timeout", "memory", "crashed", "wrong", "skipped"]
Verified = Literal["digest", "count", "none"]
Params = dict[str, int | float | str]
DatasetKey = tuple[str, frozenset[tuple[str, int | float | str]]]

log = logging.getLogger("fimibench")


class Machine(BaseModel):
    """A kind of machine: times are comparable only between equal ones."""

    model_config = ConfigDict(frozen=True)

    cpu: str
    cores: int
    system: str

    def __str__(self) -> str:
        return f"{self.cpu}, {self.cores} cores, {self.system}"


class Row(BaseModel):
    """One repetition of one contestant in one cell. Only `ok` rows may be compared."""

    dataset: str
    task: str
    miner: str
    support: int | None
    threads: int
    params: Params
    output: Output
    repeat: int
    status: Status
    count: int | None
    verified: Verified
    job_s: float | None
    process_s: float | None
    cpu_s: float | None
    peak_mb: float | None
    job_mb: float | None
    queued_s: float | None = None
    digest: str | None = None
    timed: Literal["job", "search"] = "job"
    note: str = ""
    machine: Machine | None = None  # Else the manifest's.


class WorkRow(BaseModel):
    """The work counters of one built-in miner on one problem, as lists by depth."""

    dataset: str
    task: str
    miner: str
    support: int | None
    params: Params
    nodes: list[int]
    cells: list[int]


class DatasetInfo(BaseModel):
    """The data behind the rows that have this `name` as their `dataset`, and these `params`."""

    name: str
    params: Params = {}
    kind: Kind
    sha256: str
    catalog: str | None = None
    generated: bool = False
    family: str | None = None
    category: dict[str, str] | None = None
    rows: int | None = None
    items: int | None = None
    mean_length: float | None = None
    max_length: int | None = None
    vertices: int | None = None
    left_vertices: int | None = None
    right_vertices: int | None = None
    edges: int | None = None
    max_degree: int | None = None


class ContestantInfo(BaseModel):
    """Who is behind the rows that have this `label` as their `miner`."""

    label: str
    kind: Literal["builtin", "peer", "command", "callable"]
    miner: str | None = None
    options: dict[str, Any] = {}
    implementation: str
    version: str | None = None
    sha256: str


class Missing(BaseModel):
    """Something that the config names and the run had to leave out."""

    what: Literal["dataset", "peer", "contestant"]
    name: str
    reason: str


class Factor(BaseModel):
    """How many times faster than `baseline` the best known program is on one problem."""

    dataset: str
    params: Params = {}
    task: str
    support: int | None = None
    output: Output = "discard"
    baseline: str
    factor: float


class Limits(BaseModel):
    """The limits in force on each measurement, on `job_s` and on `peak_mb`."""

    time_s: float
    memory_mb: float


class Manifest(BaseModel):
    """Everything about a run but its measurements."""

    format_version: int
    name: str
    started: str
    machine: Machine
    caches: dict[str, int] = {}
    method: Method
    versions: dict[str, str]
    commit: str | None = None
    base_commit: str | None = None
    limits: Limits
    baseline: str | None = None
    report: dict[str, Any] = {}
    datasets: list[DatasetInfo]
    contestants: list[ContestantInfo]
    factors: list[Factor] = []
    missing: list[Missing] = []
    config: dict[str, Any]


@dataclass(frozen=True)
class Run:
    """A run folder, read whole."""

    folder: Path
    manifest: Manifest
    rows: list[Row]
    work: list[WorkRow]

    def machine_of(self, row: Row) -> Machine:
        return row.machine or self.manifest.machine


def dataset_key(name: str, params: Params) -> DatasetKey:
    """What joins a row to its `DatasetInfo`."""
    return name, frozenset(params.items())


def read_run(folder: Path | str) -> Run:
    """Read a run folder. A damaged line is left out, with a notice that names it."""
    folder = Path(folder)
    return Run(
        folder,
        read_manifest(folder),
        _read_lines(folder / MEASUREMENTS, Row),
        _read_lines(folder / WORK, WorkRow),
    )


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}")
    try:
        fields = json.loads(path.read_bytes())
        version = fields["format_version"]
        if version <= FORMAT_VERSION:
            return Manifest.model_validate(fields)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not the manifest of a run: {_cause(error)}") from None
    raise InputError(
        f"{folder} has format version {version}, and this fimibench reads up to "
        f"{FORMAT_VERSION}; upgrade fimibench to open it"
    )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = manifest.model_dump_json(indent=1, exclude_defaults=True) + "\n"
    _replace(folder / MANIFEST, text.encode())


def replace_lines(run: Run) -> None:
    """Make the folder hold just these rows and work counters."""
    if (run.folder / WORK).exists():
        _replace(run.folder / WORK, b"".join(map(_encode, run.work)))
    _replace(run.folder / MEASUREMENTS, b"".join(map(_encode, run.rows)))


def append(folder: Path, row: Row | WorkRow) -> None:
    """Add a line to the file of its type, whole or not at all; after a torn line, on a new one."""
    line, path = _encode(row), folder / (MEASUREMENTS if isinstance(row, Row) else WORK)
    with _storing(path), path.open("a+b", buffering=0) as file:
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
def _storing(path: Path) -> Iterator[None]:
    """A full disk does not say which file it was."""
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror}; what was stored is whole, and the run can go on from it"
        raise OSError(error.errno, cause, str(path)) from None


def _encode(row: Row | WorkRow) -> bytes:
    return row.model_dump_json(exclude_defaults=True).encode() + b"\n"


def _replace(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that no reader and no crash ever meets half of it."""
    draft = path.with_name(DRAFT)
    try:
        with _storing(path):
            draft.unlink(missing_ok=True)  # In someone else's folder it might be a link.
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


Line = TypeVar("Line", Row, WorkRow)


def _read_lines(path: Path, model: type[Line]) -> list[Line]:
    if not path.exists():
        return []
    if not path.is_file():  # A pipe or a link to a device would be read for ever.
        raise InputError(f"{path} is not a plain file")
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            rows.append(model.model_validate_json(line))
        except ValidationError as error:
            log.warning("%s, line %d is damaged and left out (%s)", path, number, _cause(error))
    return rows


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return ": ".join([*map(str, first["loc"][:1]), first["msg"]])
    return f"it has no {error}" if isinstance(error, KeyError) else str(error)
