"""Calls NetworKit's search for maximal cliques."""

from __future__ import annotations

import gc
from typing import TYPE_CHECKING, Any

import networkit

from fimibench.contestants.adapters.function import write_or_count_cliques

if TYPE_CHECKING:
    from fimibench.contestants.base import Job

# Its search has one thread, and a pool of OpenMP threads would not survive a fork.
networkit.setNumberOfThreads(1)
# The garbage collector would waste time on millions of results that have no reference cycles.
gc.disable()


def run(job: Job) -> dict[str, Any]:
    graph = networkit.graphio.EdgeListReader(" ", 0).read(job.input)
    graph.removeSelfLoops()
    search = networkit.clique.MaximalCliques(graph)
    search.run()
    cliques = search.getCliques()
    return write_or_count_cliques(cliques, job.output) if job.output else {"count": len(cliques)}
