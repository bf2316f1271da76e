"""Describes how to start and call a contestant. The harness never imports its code."""

import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from fimibench.store import ContestantInfo

InputFormat = Literal["plain", "adjacency", "from_one", "spmf", "tokens", "signed"]
Variables = tuple[tuple[str, str], ...]  # environment variables to add, as names and values
# Importing numpy would start a thread on each core, which no miner uses. Our programs prevent that,
# so the built-in miners and the peers run in the same way.
WITHOUT_BLAS_THREADS: Variables = (("OPENBLAS_NUM_THREADS", "1"),)


@dataclass(frozen=True)
class Job:
    """One call of a contestant.

    Without an `output` file, the results are only counted. With `work`, a built-in miner returns
    its work counters instead, and a callable its profile. `rows` is the number of transactions in
    the input, if it has any. `settings` are those of the contestant, and hold what its adapter
    needs to know of the kind.
    """

    input: str
    output: str | None
    task: str
    support: int | None
    rows: int | None
    threads: int
    confidence: float | None = None
    work: bool = False
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ServerSpec:
    """Says how to start a server process. Contestants for which this is equal share a server."""

    adapter: str | None  # A module in `adapters`, or None for the server that runs commands.
    identity: str = ""  # Keeps apart the contestants that must not share a server.
    python: str = sys.executable
    folder: Path | None = None  # The server's working directory.
    module: str | None = None  # The user's module, which the server imports.
    variables: Variables = ()
    cores: tuple[int, ...] = ()  # Those to which the server and its jobs are pinned, if any.

    @property
    def adapter_file(self) -> str | None:
        return self.adapter and str(Path(__file__).with_name("adapters") / f"{self.adapter}.py")


@dataclass(frozen=True, eq=False)
class Contestant:
    """A contestant for one kind of pattern.

    A command has an `argv`, and its `settings` are the values of its own placeholders. For any
    other contestant, they are what its adapter gets.
    """

    info: ContestantInfo
    kind: str  # A name in `fimine.kinds.KINDS`.
    tasks: tuple[str, ...]
    server_spec: ServerSpec
    # Equal for contestants that run the same code, which therefore cannot confirm each other.
    voter: str
    settings: dict[str, Any] = field(default_factory=dict)
    argv: tuple[str, ...] = ()
    input_format: InputFormat = "plain"
    warms_up: bool = True  # Whether it is called on a tiny input before it is measured.
    can_count: bool = True  # Whether it can give the number of results without writing them.
    can_write: bool = True  # If not, only its number of results is verified.
    # Whether it is a complete C program that Python only starts, and so is not charged for Python.
    is_standalone: bool = False
    omits: str | None = None  # The results that it leaves out by convention.
    comment_starts: str = "@"  # A line of output that starts with one of these is not a result.
    # The remaining fields are for commands.
    stdin: str | None = None  # The file for its standard input, with placeholders.
    output_is_optional: bool = False  # Whether it only counts if `{output}` is left out.
    rounds_down: bool = False  # How it turns a share of the rows into a count.
    no_results_error: str | None = None  # Matches the error by which it says that it found nothing.

    @property
    def label(self) -> str:
        return self.info.label

    @property
    def interface(self) -> str | None:
        """The way of consuming its results, such as "iterate", that is timed instead of writing."""
        return self.settings.get("interface")

    def only_counts(self, output: str) -> bool:
        """Whether it is timed without a file to write, in a cell with this type of output."""
        always_writes = self.argv and not self.output_is_optional
        return bool(self.interface) or (output == "count" and not always_writes)

    def with_interface(self, interface: str) -> "Contestant":
        """Return this contestant, set up to deliver its results through another interface."""
        changed = self.depending_on(interface)
        changed = changed.with_server(identity=f"{self.server_spec.identity} {interface}")
        return replace(changed, settings=self.settings | {"interface": interface})

    def with_variables(self, variables: Variables) -> "Contestant":
        merged = dict(self.server_spec.variables) | dict(variables)
        return self.with_server(variables=tuple(merged.items()))

    def with_server(self, **changes: Any) -> "Contestant":
        return replace(self, server_spec=replace(self.server_spec, **changes))

    def with_info(self, **changes: Any) -> "Contestant":
        return replace(self, info=self.info.model_copy(update=changes))

    def depending_on(self, setting: object) -> "Contestant":
        """Return this contestant with a hash that also covers `setting`."""
        return self.with_info(sha256=code_hash([self.info.sha256, setting], []))


def code_hash(texts: Iterable[object], paths: Iterable[Path]) -> str:
    """Hash the texts, the files among `paths`, and the Python modules in the folders among them."""
    digest = hashlib.sha256(repr(list(texts)).encode())
    for path in paths:
        code = (file for file in path.rglob("*") if file.suffix in {".py", ".so", ".pyd"})
        for file in sorted(code) if path.is_dir() else [path]:
            with file.open("rb") as content:
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()
