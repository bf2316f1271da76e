"""Peers are other people's programs, which the extra `peers` installs.

To add one, write an adapter and list it in `PEERS`.
"""

from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from fimibench.contestants.base import (
    WITHOUT_BLAS_THREADS,
    Contestant,
    InputFormat,
    ServerSpec,
    code_hash,
)
from fimibench.store import ContestantInfo
from fimine import InputError
from fimine.search.kind import TASKS


class NotInstalled(InputError):
    """A peer's package is not in this environment."""


@dataclass(frozen=True)
class Peer:
    """A row of `PEERS`. The fields are those of `Contestant` and of `ContestantInfo`."""

    kind: str
    tasks: tuple[str, ...]
    package: str  # The distribution that must be installed.
    adapter: str  # A module in `adapters`.
    implementation: str
    settings: dict[str, Any] = field(default_factory=dict)
    input_format: InputFormat = "plain"
    is_standalone: bool = False
    can_count: bool = True
    can_write: bool = True
    omits: str | None = None
    interfaces: tuple[str, ...] = ()
    compiled: bool = True  # False for a package that searches in Python.


def _pyfim(function: str, title: str) -> Peer:
    implementation = f"Christian Borgelt's {title} in C, called with Python lists"
    settings, interfaces = {"function": function}, ("count", "iterate")
    return Peer(
        "itemsets",
        TASKS,
        "pyfim",
        "pyfim",
        implementation,
        settings,
        omits="in_every_row",
        interfaces=interfaces,
    )


PEERS = {
    "lcm5": Peer(
        "itemsets", TASKS, "nysol", "lcm5", "Takeaki Uno's LCM 5 in C", is_standalone=True
    ),
    "pyfim-apriori": _pyfim("apriori", "Apriori"),
    "pyfim-eclat": _pyfim("eclat", "Eclat"),
    "pyfim-fpgrowth": _pyfim("fpgrowth", "FP-growth"),
    "mlxtend": Peer(
        "itemsets",
        ("all", "maximal"),
        "mlxtend",
        "mlxtend",
        "mlxtend's fpgrowth and fpmax",
        compiled=False,
    ),
    "pyfim-rules": Peer(
        "rules",
        ("one-consequent",),
        "pyfim",
        "pyfim",
        "Christian Borgelt's arules in C, called with Python lists",
        omits="in_every_row",
    ),
    "mlxtend-rules": Peer(
        "rules",
        ("all",),
        "mlxtend",
        "mlxtend",
        "mlxtend's fpgrowth and association_rules",
        compiled=False,
    ),
    "lcmseq": Peer(
        "sequences",
        ("all",),
        "nysol",
        "lcmseq",
        "Takeaki Uno's LCM_seq in C",
        input_format="tokens",
        is_standalone=True,
    ),
    "htminer": Peer(
        "sequences",
        ("all",),
        "effspm",
        "htminer",
        "HTMiner in C++, which only counts here",
        {"interface": "count"},
        input_format="signed",
        can_write=False,
        is_standalone=True,
    ),
    "igraph": Peer(
        "cliques", ("maximal",), "igraph", "igraph", "igraph's search in C", can_count=False
    ),
    "networkit": Peer(
        "cliques", ("maximal",), "networkit", "networkit", "NetworKit's MaximalCliques in C++"
    ),
    "networkx": Peer(
        "cliques",
        ("all", "maximal"),
        "networkx",
        "networkx",
        "NetworkX's searches in Python",
        compiled=False,
    ),
    "mace": Peer(
        "cliques",
        ("all", "maximal"),
        "nysol",
        "mace",
        "Takeaki Uno's MACE in C",
        input_format="adjacency",
        is_standalone=True,
    ),
}


def peer_contestant(name: str, label: str) -> Contestant:
    """Return a peer as a contestant, or raise `NotInstalled`."""
    found = PEERS[name]
    try:
        installed = version(found.package)
    except PackageNotFoundError:
        raise NotInstalled(
            f"{name} needs the package {found.package}; install it with the extra 'peers'"
        ) from None
    info = ContestantInfo(
        label=label,
        kind="peer",
        miner=name,
        implementation=found.implementation,
        version=f"{found.package} {installed}",
        sha256=code_hash([name, installed], []),
    )
    return Contestant(
        info,
        found.kind,
        found.tasks,
        ServerSpec(found.adapter, name, variables=WITHOUT_BLAS_THREADS),
        name,
        found.settings,
        input_format=found.input_format,
        # Such a program keeps global state, and can run only once in a process.
        warms_up=not found.is_standalone,
        is_standalone=found.is_standalone,
        can_count=found.can_count,
        can_write=found.can_write,
        omits=found.omits,
    )


def is_program(info: ContestantInfo) -> bool:
    """Whether a contestant is a command or another author's compiled program."""
    peer = PEERS.get(info.miner or "") if info.kind == "peer" else None
    return info.kind == "command" or (peer is not None and peer.compiled)
