"""The format of a run folder: the names of its files, and a model of what each file holds.

The names of the models' fields are stored on disk, so changing one needs a new `FORMAT_VERSION`
and a migration. docs/run-folder.md describes every field.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 2
# The note of a command that had to write its results in a cell whose output is `count`.
COULD_NOT_COUNT = "wrote its results to the null device"
MANIFEST = "manifest.json"
MEASUREMENTS = "measurements.jsonl"
WORK = "work.jsonl"

Kind = str  # the name of a kind of pattern, a key of `fimine.kinds.KINDS`
Method = Literal["fork", "spawn"]
Output = Literal["discard", "file", "count"]
Status = Literal["ok", "timeout", "memory", "crashed", "wrong", "skipped"]
Verified = Literal["digest", "count", "none"]
Params = dict[str, int | float | str]
DatasetKey = tuple[str, frozenset[tuple[str, int | float | str]]]


class Machine(BaseModel):
    """A type of machine. Times can be compared only between machines of the same type."""

    model_config = ConfigDict(frozen=True)

    cpu: str
    cores: int
    system: str

    def __str__(self) -> str:
        return f"{self.cpu}, {self.cores} cores, {self.system}"


class Instructions(BaseModel):
    """How many instructions a command executed, and the tools on which that number depends."""

    count: int
    toolchain: str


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
    confirmed_by: str | None = None  # "catalog", or another implementation that agreed
    timed: Literal["job", "search"] = "job"
    note: str = ""
    instructions: Instructions | None = None
    machine: Machine | None = None  # None stands for the machine in the manifest.


class WorkRow(BaseModel):
    """The work counters of one built-in miner on one problem, as lists by depth."""

    dataset: str
    task: str
    miner: str
    support: int | None
    params: Params
    nodes: list[int]
    cells: list[int]  # the elements of the data that were touched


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
    # The size of the data. Which of these figures are set depends on the kind's type of data.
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
    """The contestant behind the rows that have this `label` as their `miner`."""

    label: str
    kind: Literal["builtin", "peer", "command", "callable"]  # the type of contestant
    miner: str | None = None
    options: dict[str, Any] = {}
    implementation: str
    version: str | None = None
    sha256: str
    env: list[str] = []  # only the names of the variables, since a value may be a secret
    env_sha256: str | None = None
    cores: list[int] = []  # those to which it was pinned
    omits: str | None = None  # the results that it is declared to leave out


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


class SeriesInfo(BaseModel):
    """What the config says about one dataset and task, beyond what the rows show."""

    dataset: str
    params: Params = {}
    task: str
    supports: dict[int, str] = {}  # Each support as the config wrote it, by its count.
    threshold: float | None = None


class Limits(BaseModel):
    """The limits on each measurement: `time_s` applies to `job_s`, and `memory_mb` to `peak_mb`."""

    time_s: float
    memory_mb: float


class Manifest(BaseModel):
    """Everything about a run but its measurements."""

    format_version: int
    name: str
    started: str
    machine: Machine
    caches: dict[str, int] = {}
    cpu_quota: float | None = None  # in cores
    method: Method
    versions: dict[str, str]
    commit: str | None = None
    base_commit: str | None = None
    limits: Limits
    baseline: str | None = None
    report: dict[str, Any] = {}
    datasets: list[DatasetInfo]
    contestants: list[ContestantInfo]
    series: list[SeriesInfo] = []
    factors: list[Factor] = []
    missing: list[Missing] = []
    config: dict[str, Any]


@dataclass(frozen=True)
class Run:
    """The complete content of a run folder."""

    folder: Path
    manifest: Manifest
    rows: list[Row]
    work: list[WorkRow]

    def machine_of(self, row: Row) -> Machine:
        return row.machine or self.manifest.machine


def dataset_key(name: str, params: Params) -> DatasetKey:
    """The key that a row shares with its `DatasetInfo`."""
    return name, frozenset(params.items())
