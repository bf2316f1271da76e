"""Calls igraph's search for maximal cliques."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import igraph

if TYPE_CHECKING:
    from fimibench.contestants.base import Job


def run(job: Job) -> dict[str, Any]:
    graph = igraph.Graph.Read_Edgelist(job.input, directed=False)
    if job.output:
        graph.maximal_cliques(file=job.output)
        return {}
    # igraph's Python interface has no call that only counts. With a minimum size that no clique
    # reaches, it runs the complete search and builds no list. Only that search is timed.
    start = time.perf_counter()
    graph.maximal_cliques(min=graph.vcount() + 1)
    return {"job_s": time.perf_counter() - start, "timed": "search"}
