"""`fimibench mine`: the itemsets of one file."""

import logging
import shlex
import sys
from collections.abc import Callable, Mapping
from typing import Any

import click

import fimine
from fimibench.cli.ending import treat_termination_as_interrupt
from fimine.errors import OptionsNeeded
from fimine.miners import ITEMSET_TASKS
from fimine.readers.tables.options import LAYOUTS
from fimine.sinks.formats import FORMATS

Command = Callable[..., None]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


# These two sets are shared with `cliques`.
search_options = _together(
    click.option("--threads", type=int, metavar="N", help="[default: every core]"),
    click.option("-o", "--output", metavar="OUT", help="Write here, not to standard output."),
    click.option("--count", is_flag=True, help="Print only the number of results."),
)
result_options = _together(
    click.option("--min-length", type=int, metavar="N", help="Leave out shorter results."),
    click.option("--max-length", type=int, metavar="N", help="Leave out longer results."),
    click.option("--format", type=click.Choice(FORMATS), help="[default: as OUT ends, or fimi]"),
)
_reading_options = _together(
    click.option("--layout", type=click.Choice(LAYOUTS), help="What a line of FILE is."),
    click.option(
        "--id-column",
        multiple=True,
        metavar="NAME",
        help="long: tells transactions apart. onehot, table: is left out. May be repeated.",
    ),
    click.option("--item-column", metavar="NAME", help="long: holds the items."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME",
        help="table, onehot: use this column. May be repeated.  [default: all]",
    ),
    click.option("--header/--no-header", default=None, help="Whether a line names the columns."),
    click.option("--separator", metavar="CHAR", help="[default: comma, semicolon, tab or |]"),
    click.option("--encoding", metavar="NAME", help="[default: UTF-8, UTF-16 or Windows-1252]"),
)


def print_results(
    found: "fimine.Results[Any]", output: str | None, count: bool, format: str | None = None
) -> None:
    sys.set_int_max_str_digits(0)  # one long row has more subsets than Python prints by default
    if output is not None and output != "-":
        treat_termination_as_interrupt()
        n_written = found.write(output, format)
        if count:
            click.echo(n_written)
    elif count:
        click.echo(found.count())
    elif sys.stdout is None:
        raise fimine.InputError("standard output is closed; write the results with -o")
    else:
        found.write(sys.stdout.buffer, format)


@click.command()
@click.argument("file")
@click.option("-s", "--support", help="A count (50), a fraction (0.3) or a percentage (30%).")
@click.option("--top", type=int, metavar="K", help="The K most frequent and their ties, in order.")
@click.option("--task", type=click.Choice(ITEMSET_TASKS), default="all", show_default=True)
@click.option("--miner", default="lcm", show_default=True, help="See `fimibench miners`.")
@result_options
@search_options
@_reading_options
def mine(
    file: str,
    support: str | None,
    output: str | None,
    count: bool,
    format: str | None,
    **options: Any,
) -> None:
    """List the frequent, closed or maximal itemsets of FILE, as `1 2 3 (support)`.

    FILE may be compressed, and - is standard input. A FIMI file, and a CSV file of baskets of
    different lengths, need no --layout.

    \b
      fimi    a line is a transaction, its items between blanks
      basket  a line is a transaction, one item a cell
      long    a line is one item of a transaction
      onehot  0 and 1, true and false, or quantities, under a header of items
      table   categories; a cell becomes the item column=value
    """
    if support is None and options["top"] is None:
        raise click.UsageError("Give --support, or --top.")
    logging.getLogger("fimine").setLevel(logging.INFO)  # it says what was read
    try:
        found = fimine.find_itemsets(file, support, **options)
    except OptionsNeeded as error:
        raise fimine.InputError(error.explain(_command_with)) from None
    print_results(found, output, count, format)


def _command_with(changes: Mapping[str, Any]) -> str:
    """The command that is running, with other values for some options."""
    context = click.get_current_context()
    values = context.params | dict(changes)
    words = ["fimibench", "mine", values["file"]]
    for option in context.command.params[1:]:
        value = values.get(option.name or "")
        if option.name == "header" and value is not None:
            words.append("--header" if value else "--no-header")
        elif value is True:
            words.append(option.opts[-1])
        elif value not in (None, False, option.default):
            for each in value if isinstance(value, tuple) else [value]:
                words += [option.opts[-1], str(each)]
    return shlex.join(words)
