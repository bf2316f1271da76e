"""`fimibench sequences`: lists the frequent sequences of one file."""

import logging
from typing import Any

import click

import fimine
from fimibench.cli.mining_options import (
    asking_for_options,
    input_format_option,
    print_results,
    result_options,
    search_options,
    text_options,
)
from fimine.kinds import KINDS
from fimine.readers import formats
from fimine.readers.sequences.options import LAYOUTS

SEQUENCES = KINDS["sequences"]


@click.command()
@click.argument("file")
@click.option("-s", "--support", help="A count (50), a fraction (0.3) or a percentage (30%).")
@click.option(
    "--top",
    type=int,
    metavar="K",
    help="List the K most frequent patterns and their ties, in order.",
)
@click.option(
    "--task",
    type=click.Choice(SEQUENCES.tasks),
    default=SEQUENCES.default_task,
    show_default=True,
    help="Which frequent patterns to list.",
)
@click.option(
    "--max-gap",
    type=int,
    metavar="N",
    help="Let at most N events lie between two that are matched; 0 gives substrings.",
)
@click.option(
    "--miner", default=SEQUENCES.reference_miner, show_default=True, help="See `fimibench miners`."
)
@result_options
@search_options
@input_format_option(formats.SEQUENCES)
@click.option("--layout", type=click.Choice(LAYOUTS), help="What a row of a table is; see above.")
@click.option(
    "--id-column",
    multiple=True,
    metavar="NAME",
    help="The column that identifies a sequence. May be repeated.",
)
@click.option("--time-column", metavar="NAME", help="The column of numbers or dates.")
@click.option("--item-column", metavar="NAME", help="The column that has the items.")
@click.option(
    "--quantity-column", metavar="NAME", help="Leave out the rows in which this is 0 or less."
)
@click.option(
    "--time-format",
    metavar="FORMAT",
    help="The format of the times, such as %d/%m/%Y, if they can be read in two ways.",
)
@click.option(
    "--item-separator",
    metavar="CHAR",
    help="The character between the items in one field, or `none`.",
)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
@text_options
def sequences(
    file: str,
    support: str | None,
    output: str | None,
    count: bool,
    format: str | None,
    **options: Any,
) -> None:
    """List the frequent, closed or maximal sequences of FILE, as `1 2 -1 3 -1 #SUP: 5`.

    That line says that 5 sequences have an event with 1 and 2, and later one with 3. FILE is in
    SPMF's format, or has a sequence on each line and an event in each token, or is a table. It may
    be compressed, and - is standard input. A table has one of two layouts:

    \b
      long  A row has an id, a time and an item. Equal times make one event.
      wide  A row is a sequence, with one event in each field.
    """
    if support is None and options["top"] is None:
        raise click.UsageError("Give --support, or --top.")
    logging.getLogger("fimine").setLevel(logging.INFO)  # At this level it reports what was read.
    with asking_for_options():
        found = fimine.find_sequences(file, support, **options)
    print_results(found, output, count, format)
