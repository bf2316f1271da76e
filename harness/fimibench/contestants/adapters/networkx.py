"""Calls NetworkX's searches for cliques."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import networkx as nx

from fimibench.contestants.adapters.function import write_or_count_cliques

if TYPE_CHECKING:
    from fimibench.contestants.base import Job


def run(job: Job) -> dict[str, Any]:
    graph = nx.read_edgelist(job.input, nodetype=int, data=False)
    search = nx.find_cliques if job.task == "maximal" else nx.enumerate_all_cliques
    return write_or_count_cliques(search(graph), job.output)
