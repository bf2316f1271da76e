"""`fimibench mine`: lists the itemsets of one file."""

import logging
from typing import Any

import click

import fimine
from fimibench.cli.mining_options import (
    asking_for_options,
    input_format_option,
    option_group,
    print_results,
    result_options,
    search_options,
    text_options,
)
from fimine.kinds import KINDS
from fimine.readers.formats import TRANSACTIONS
from fimine.readers.tables.options import LAYOUTS

ITEMSETS = KINDS["itemsets"]

miner_option = click.option(
    "--miner", default=ITEMSETS.reference_miner, show_default=True, help="See `fimibench miners`."
)
reading_options = option_group(
    input_format_option(TRANSACTIONS),
    click.option(
        "--layout", type=click.Choice(LAYOUTS), help="What a row of FILE means; see above."
    ),
    click.option(
        "--id-column",
        multiple=True,
        metavar="NAME",
        help="The column that identifies a transaction, or `none`. Outside the layout long it is "
        "only left out. May be repeated.",
    ),
    click.option(
        "--item-column", metavar="NAME", help="The column that has the items, in the layout long."
    ),
    click.option(
        "--quantity-column",
        metavar="NAME",
        help="Leave out the rows in which this column is 0 or less, in the layout long.",
    ),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME",
        help="Use this column, outside the layout long. May be repeated.  [default: all]",
    ),
    click.option(
        "--item-separator",
        metavar="CHAR",
        help="The character between the items in one field, or `none`.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
    text_options,
)


@click.command()
@click.argument("file")
@click.option("-s", "--support", help="A count (50), a fraction (0.3) or a percentage (30%).")
@click.option(
    "--top",
    type=int,
    metavar="K",
    help="List the K most frequent itemsets and their ties, in order.",
)
@click.option(
    "--task",
    type=click.Choice(ITEMSETS.tasks),
    default=ITEMSETS.default_task,
    show_default=True,
    help="Which frequent itemsets to list.",
)
@click.option(
    "--containing",
    multiple=True,
    metavar="ITEM",
    help="List only the itemsets that hold this item. May be repeated.",
)
@click.option(
    "--excluding",
    multiple=True,
    metavar="ITEM",
    help="List only the itemsets that lack this item. May be repeated.",
)
@miner_option
@result_options
@search_options
@reading_options
def mine(
    file: str,
    support: str | None,
    output: str | None,
    count: bool,
    format: str | None,
    **options: Any,
) -> None:
    """List the frequent, closed or maximal itemsets of FILE, as `1 2 3 (support)`.

    FILE may be compressed, and - is standard input. Its format is recognised; see
    --input-format. If FILE can be read in two ways, the error shows the command for each. Baskets
    of different lengths need no --layout, but a table does:

    \b
      fimi    A line is a transaction, with spaces between its items.
      basket  A line is a transaction, with one item in each field.
      long    A line is one item of a transaction.
      onehot  A column is an item, with 0 and 1, true and false, or quantities.
      table   A column has categories. A field becomes the item column=value.
    """
    if support is None and options["top"] is None:
        raise click.UsageError("Give --support, or --top.")
    logging.getLogger("fimine").setLevel(logging.INFO)  # At this level it reports what was read.
    with asking_for_options():
        found = fimine.find_itemsets(file, support, **options)
    print_results(found, output, count, format)
