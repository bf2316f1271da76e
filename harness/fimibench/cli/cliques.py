"""`fimibench cliques`: lists the cliques or bicliques of one graph."""

from typing import Any

import click

import fimine
from fimibench.cli.mining_options import print_results, result_options, search_options


@click.command()
@click.argument("file")
@click.option(
    "--task",
    type=click.Choice(["maximal", "all", "bicliques"]),
    default="maximal",
    show_default=True,
)
@click.option("--miner", help="See `fimibench miners`.  [default: degeneracy; for bicliques, lcm]")
@result_options
@search_options
@click.option(
    "--input-format",
    metavar="NAME",
    help="One of edges, dimacs, dimacs-binary, metis and mtx.  [default: detected from FILE]",
)
def cliques(
    file: str,
    task: str,
    miner: str | None,
    output: str | None,
    count: bool,
    format: str | None,
    **options: Any,
) -> None:
    """List the cliques of the graph in FILE, one on each line.

    FILE is an edge list, or in DIMACS, METIS or Matrix Market format. It may be compressed, and -
    is standard input. With --task bicliques, its two columns are the two sides of a bipartite
    graph, and each maximal biclique is written as `1 2 | a b`.
    """
    found: Any
    if task == "bicliques":
        found = fimine.find_bicliques(file, miner or "lcm", **options)
    else:
        found = fimine.find_cliques(file, task, miner or "degeneracy", **options)
    print_results(found, output, count, format)
