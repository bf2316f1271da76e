"""Describes how to start and call a contestant. The harness never imports its code."""

import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from fimibench.store import ContestantInfo

InputFormat = Literal["plain", "adjacency"]
Variables = tuple[tuple[str, str], ...]  # environment variables to add, as names and values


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


@dataclass(frozen=True, eq=False)
class Contestant:
    """A contestant for one kind of pattern. A command has an `argv`; the others have `settings`."""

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

    @property
    def label(self) -> str:
        return self.info.label

    @property
    def interface(self) -> str | None:
        """The way of consuming its results, such as "iterate", that is timed instead of writing."""
        return self.settings.get("interface")

    def with_interface(self, interface: str) -> "Contestant":
        """Return this contestant, set up to deliver its results through another interface."""
        info = self.info.model_copy(update={"sha256": code_hash([self.info.sha256, interface], [])})
        server_spec = replace(self.server_spec, identity=f"{self.server_spec.identity} {interface}")
        return replace(
            self,
            info=info,
            server_spec=server_spec,
            settings=self.settings | {"interface": interface},
        )


def code_hash(texts: Iterable[object], paths: Iterable[Path]) -> str:
    """Hash the texts, the files among `paths`, and the Python modules in the folders among them."""
    digest = hashlib.sha256(repr(list(texts)).encode())
    for path in paths:
        code = (file for file in path.rglob("*") if file.suffix in {".py", ".so", ".pyd"})
        for file in sorted(code) if path.is_dir() else [path]:
            with file.open("rb") as content:
                digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()
