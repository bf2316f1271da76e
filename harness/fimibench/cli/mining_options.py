"""The options that `mine` and `cliques` share, and the output that these options ask for."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

import fimine
from fimibench.cli.signals import treat_termination_as_interrupt
from fimine.errors import OptionsNeeded
from fimine.readers.formats import describe_formats, formats_of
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
text_options = option_group(
    click.option(
        "--header/--no-header", default=None, help="Whether the first line names the columns."
    ),
    click.option(
        "--comments/--no-comments",
        default=None,
        help="Whether lines that begin with # are comments.  [default: if a space follows]",
    ),
    click.option("--skip-lines", type=int, metavar="N", help="Skip N lines, such as a title."),
    click.option(
        "--separator",
        metavar="CHAR",
        help="The character between fields.  [default: comma, semicolon, tab or |]",
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        help="The encoding of FILE.  [default: UTF-8, UTF-16 or Windows-1252]",
    ),
)


def input_format_option(holds: str) -> Callable[[Command], Command]:
    """The option that names one of the formats of transactions, or of graphs."""
    return click.option(
        "--input-format",
        type=click.Choice(list(formats_of(holds))),
        metavar="NAME",
        help=f"The format of FILE, if it is not recognised. {describe_formats(holds)}.",
    )


@contextmanager
def asking_for_options() -> Iterator[None]:
    """Show the options that a reader asks for as command lines that are ready to run."""
    try:
        yield
    except OptionsNeeded as error:
        raise fimine.InputError(error.explain(_command_line_with)) from None


def _command_line_with(changes: Mapping[str, Any]) -> str:
    """The current command line with some options changed. Its first parameter must be the file."""
    context = click.get_current_context()
    values = context.params | dict(changes)
    words = ["fimibench", str(context.command.name), values["file"]]
    for option in context.command.params[1:]:
        value = values.get(option.name or "")
        if value is True:
            words.append(option.opts[-1])
        elif value is False:
            words += option.secondary_opts
        elif value not in (None, option.default):
            for each in value if isinstance(value, tuple | list) else [value]:
                words += [option.opts[-1], str(each)]
    return shlex.join(words)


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
