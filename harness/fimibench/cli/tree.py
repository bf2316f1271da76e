"""`fimibench tree`: draws the search tree of a textbook miner."""

from pathlib import Path
from typing import Any, get_args

import click

import fimine
from fimibench.cli.mine import reading_options
from fimibench.cli.mining_options import asking_for_options
from fimibench.config.report import Format
from fimibench.report.search_tree.text import tree_text
from fimine.data.support import Support
from fimine.errors import InputError, unknown
from fimine.files import open_output, write_all
from fimine.kinds import KINDS
from fimine.miners import TEXTBOOK
from fimine.search.kind import TASKS
from fimine.textbook.tree import clique_tree, itemset_tree

MINERS = {miner.name: miner for miner in TEXTBOOK}
SUFFIXES = ("txt", *get_args(Format))


def _list_of_miners() -> str:
    lines = (f"  {name:23}{miner.summary.partition(': ')[2]}" for name, miner in MINERS.items())
    return "\n".join(["\b", "The miners, of which the last three are for cliques:", *lines])


@click.command(epilog=_list_of_miners())
@click.argument("file")
@click.option(
    "-s", "--support", help="A count (3), a fraction (0.3) or a percentage (30%).  [default: 1]"
)
@click.option("--miner", default=TEXTBOOK[0].name, show_default=True, help="See the list below.")
@click.option(
    "--task",
    type=click.Choice(TASKS),
    help="With `all`, textbook-lcm and textbook-closed visit all frequent itemsets instead "
    "of the closed ones. The other miners have one tree for every task.",
)
@click.option("--rejected", is_flag=True, help="Show the rejected extensions, with the reasons.")
@click.option(
    "--details",
    is_flag=True,
    help="Show each node's occurrences, reduced database or candidate vertices.",
)
@click.option(
    "--max-nodes",
    type=click.IntRange(1, 900),
    default=60,
    show_default=True,
    metavar="N",
    help="Cut the tree after this many nodes, including rejected ones.",
)
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="Write to this .svg, .pdf, .png or .txt file.  [default: text on standard output]",
)
@reading_options
def tree(
    file: str,
    support: str | None,
    miner: str,
    task: str | None,
    rejected: bool,
    details: bool,
    max_nodes: int,
    output: str | None,
    **reading: Any,
) -> None:
    """Run a textbook miner on a small FILE, and draw its search tree.

    FILE holds transactions, or a graph if the miner is one for cliques. A node shows its pattern
    and its support, and whether it is closed or maximal.
    """
    if miner not in MINERS:
        raise InputError(unknown("textbook miner", miner, MINERS))
    chosen, format = MINERS[miner], _format_of(output)
    task = task or ("closed" if chosen.kind == "itemsets" else "maximal")
    chosen.resolve(task, {})
    reading = {name: value for name, value in reading.items() if value not in (None, ())}
    title = f"{miner} on {Path(file).name}"

    if chosen.kind == "itemsets":
        threshold = Support.parse(support or 1)
        with asking_for_options():
            rows = fimine.read_transactions(file, **reading)
        count = threshold.count(rows.n_rows)
        found = itemset_tree(chosen, rows, count, task, max_nodes, rejected)
        title += f", minimum support {count:,}"
    else:
        if support is not None:
            raise InputError(f"{miner} searches a graph, so --support does not apply")
        with asking_for_options():
            graph = fimine.read_graph(file, **_for_graphs(reading))
        found = clique_tree(chosen, graph, task, max_nodes, rejected)

    if format == "txt":
        content = tree_text(found, details).encode()
    else:
        from fimibench.report.search_tree.figure import tree_figure

        content = tree_figure(found, title, details, format)
    if output in (None, "-"):
        click.echo(content, nl=False)
    else:
        with open_output(str(output)) as stream:
            write_all(stream, content)


def _format_of(output: str | None) -> str:
    suffix = Path(output or "").suffix.lower().removeprefix(".") or "txt"
    if suffix not in SUFFIXES:
        raise InputError(f"{output}: {unknown('format', suffix, SUFFIXES)}")
    return suffix


def _for_graphs(reading: dict[str, Any]) -> dict[str, Any]:
    for name in reading.keys() - set(KINDS["cliques"].data.read_options):
        raise InputError(f"--{name.replace('_', '-')} does not apply to a graph")
    return reading
