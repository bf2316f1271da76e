"""Calls Uno's MACE, which reads adjacency lists."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from fimibench.contestants.adapters import uno
from fimibench.contestants.adapters.function import write_or_count_cliques

if TYPE_CHECKING:
    from fimibench.contestants.base import Job

MAIN = uno.load("mace")
MODES = {"all": "C", "maximal": "M"}


def run(job: Job) -> dict[str, Any]:
    result = uno.call(MAIN, [MODES[job.task], job.input], job.output)
    if result["count"]:
        return result
    # MACE finds nothing in a graph without any edge, where each vertex is a clique.
    lines = Path(job.input).read_bytes().splitlines()
    return write_or_count_cliques(([v] for v, line in enumerate(lines) if not line), job.output)
