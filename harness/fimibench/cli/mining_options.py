"""The options that `mine` and `cliques` share, and the output that these options ask for."""

import sys
from collections.abc import Callable
from typing import Any

import click

import fimine
from fimibench.cli.signals import treat_termination_as_interrupt
from fimine.sinks.formats import FORMATS

Command = Callable[..., None]


def option_group(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine several of click's options into one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


search_options = option_group(
    click.option(
        "--threads", type=int, metavar="N", help="The number of threads.  [default: all cores]"
    ),
    click.option(
        "-o", "--output", metavar="OUT", help="Write to this file instead of standard output."
    ),
    click.option("--count", is_flag=True, help="Print only the number of results."),
)
result_options = option_group(
    click.option("--min-length", type=int, metavar="N", help="Leave out shorter results."),
    click.option("--max-length", type=int, metavar="N", help="Leave out longer results."),
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        help="The format of the output.  [default: by the suffix of OUT, or else fimi]",
    ),
)


def print_results(
    found: "fimine.Results[Any]", output: str | None, count: bool, format: str | None = None
) -> None:
    """Write the results to `output` or standard output, or with `count` print their number."""
    sys.set_int_max_str_digits(0)  # A count can have more digits than Python prints by default.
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
