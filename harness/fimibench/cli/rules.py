"""`fimibench rules`: lists the association rules of one file."""

import logging
from typing import Any

import click

import fimine
from fimibench.cli.mine import miner_option, reading_options
from fimibench.cli.mining_options import (
    asking_for_options,
    print_results,
    result_options,
    search_options,
)
from fimine.rules.measures import RANKABLE


@click.command()
@click.argument("file")
@click.option(
    "-s", "--support", required=True, help="A count (50), a fraction (0.3) or a percentage (30%)."
)
@click.option("-c", "--confidence", required=True, help="A fraction (0.7) or a percentage (70%).")
@click.option("--min-lift", metavar="L", help="Leave out the rules with a lower lift.")
@click.option(
    "--consequent",
    multiple=True,
    metavar="ITEM",
    help="Draw the right sides from these items only. May be repeated.",
)
@click.option("--max-consequent-length", type=int, metavar="N", help="Limit the right sides.")
@click.option(
    "--redundant/--no-redundant",
    default=None,
    help="Whether to keep a rule if a part of its left side gives the same right side with at "
    "least its confidence.  [default: keep]",
)
@click.option("--top", type=int, metavar="K", help="List only the K best rules, in order.")
@click.option(
    "--by",
    type=click.Choice(RANKABLE),
    help="The measure by which --top chooses.  [default: lift]",
)
@miner_option
@result_options
@search_options
@reading_options
def rules(
    file: str,
    support: str,
    confidence: str,
    consequent: tuple[str, ...],
    redundant: bool | None,
    output: str | None,
    count: bool,
    format: str | None,
    **options: Any,
) -> None:
    """List the association rules of FILE, as `1 2 => 3 (count, confidence)`.

    The formats csv, tsv, jsonl and parquet also have each rule's support, lift, leverage and
    conviction. FILE is read as by `fimibench mine`, whose help describes the layouts.
    """
    logging.getLogger("fimine").setLevel(logging.INFO)  # At this level it reports what was read.
    options |= {"consequent": consequent or None, "redundant": redundant is not False}
    with asking_for_options():
        found = fimine.find_rules(file, support, confidence, **options)
    print_results(found, output, count, format)
