"""`fimibench tree`: draws the search tree of a textbook miner."""

from pathlib import Path
from typing import Any, get_args

import click

from fimibench.cli.mine import reading_options
from fimibench.cli.mining_options import asking_for_options
from fimibench.config.report import Format
from fimibench.report.search_tree.text import tree_text
from fimine.data.support import Support
from fimine.errors import InputError, unknown
from fimine.files import open_output, write_all
from fimine.kinds import KINDS
from fimine.miners import TEXTBOOK
from fimine.search.kind import TASKS, DataType
from fimine.textbook.tree import MAX_NODES, clique_tree, itemset_tree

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
    type=click.IntRange(1, MAX_NODES),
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
    and its support, and whether it is closed or maximal. `fimibench mine --help` describes the
    layouts of transactions, and `fimibench cliques --help` what the options mean for a graph.
    """
    if miner not in MINERS:
        raise InputError(unknown("textbook miner", miner, MINERS))
    chosen, format = MINERS[miner], _format_of(output)
    task = task or ("closed" if chosen.kind == "itemsets" else "maximal")
    chosen.resolve(task, {})
    with asking_for_options():
        data = _read(file, KINDS[chosen.kind].data, reading)
    title = f"{miner} on {Path(file).name}"

    if chosen.kind == "itemsets":
        count = Support.parse(support or 1).count(data.n_rows)
        found = itemset_tree(chosen, data, count, task, max_nodes, rejected)
        title += f", minimum support {count:,}"
    elif support is not None:
        raise InputError(f"{miner} searches a graph, so --support does not apply")
    else:
        found = clique_tree(chosen, data, task, max_nodes, rejected)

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


# The miner decides whether FILE is a graph, so this option cannot keep `mine`'s list of formats.
tree.params = [option for option in tree.params if option.name != "input_format"]
tree.params.append(
    click.Option(
        ["--input-format"], metavar="NAME", help="The format of FILE, as for `mine` or `cliques`."
    )
)


def _read(file: str, data_type: DataType, options: dict[str, Any]) -> Any:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if misplaced := sorted(given.keys() - set(data_type.read_options)):
        option = misplaced[0].replace("_", "-")
        raise InputError(f"--{option} does not apply to the {data_type.noun} of this miner")
    return data_type.read(file, **given)


def _format_of(output: str | None) -> str:
    suffix = Path(output or "").suffix.lower().removeprefix(".") or "txt"
    if suffix not in SUFFIXES:
        raise InputError(f"{output}: {unknown('format', suffix, SUFFIXES)}")
    return suffix
