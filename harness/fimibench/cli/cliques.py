"""`fimibench cliques`: lists the cliques or bicliques of one graph."""

import logging
from typing import Any

import click

from fimibench.cli.mining_options import (
    asking_for_options,
    input_format_option,
    print_results,
    result_options,
    search_options,
    text_options,
)
from fimine.kinds import KINDS
from fimine.readers.formats import GRAPHS

CLIQUES, BICLIQUES = KINDS["cliques"], KINDS["bicliques"]
# The kind of pattern and the task that each value of --task stands for.
SEARCHES = {task: (CLIQUES, task) for task in CLIQUES.tasks} | {
    BICLIQUES.name: (BICLIQUES, BICLIQUES.default_task)
}
# The options that only one of the two kinds has.
OWN_OPTIONS = {
    CLIQUES.name: ("top", "containing", "excluding"),
    BICLIQUES.name: ("min_left", "min_right"),
}


@click.command()
@click.argument("file")
@click.option(
    "--task",
    type=click.Choice(list(SEARCHES)),
    default=CLIQUES.default_task,
    show_default=True,
    help="Which cliques to list.",
)
@click.option(
    "--miner",
    help="See `fimibench miners`.  "
    f"[default: {CLIQUES.reference_miner}; for bicliques, {BICLIQUES.reference_miner}]",
)
@click.option(
    "--top", type=int, metavar="K", help="List the K largest cliques and their ties, in order."
)
@click.option(
    "--containing",
    multiple=True,
    metavar="NAME",
    help="List only the cliques that hold this vertex. It may be repeated.",
)
@click.option(
    "--excluding",
    multiple=True,
    metavar="NAME",
    help="List only the cliques that lack this vertex. It may be repeated.",
)
@click.option("--min-left", type=int, metavar="N", help="The least size of a biclique's left side.")
@click.option("--min-right", type=int, metavar="N", help="The least size of its right side.")
@result_options
@search_options
@input_format_option(GRAPHS)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="A column that has one end of each edge. Give it twice.  [default: the first two]",
)
@text_options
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

    FILE is an edge list, or in one of the formats under --input-format. It may be compressed, and -
    is standard input. With --task bicliques, its two columns are the two sides of a bipartite
    graph, and each maximal biclique is written as `1 2 | a b`.
    """
    kind, task = SEARCHES[task]
    other = BICLIQUES if kind is CLIQUES else CLIQUES
    for name in OWN_OPTIONS[other.name]:
        if options.pop(name) not in (None, ()):
            tasks = " or ".join(f"--task {key}" for key in SEARCHES if SEARCHES[key][0] is other)
            raise click.UsageError(f"--{name.replace('_', '-')} needs {tasks}.")
    logging.getLogger("fimine").setLevel(logging.INFO)  # At this level it reports what was read.
    with asking_for_options():
        found = kind.find(file, task=task, miner=miner or kind.reference_miner, **options)
    print_results(found, output, count, format)
