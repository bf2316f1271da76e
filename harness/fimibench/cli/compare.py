"""`fimibench compare`: compares two stored runs."""

from pathlib import Path

import click

from fimibench.cli.gate_options import (
    output_options,
    parse_percentage,
    report_and_exit,
    threshold_option,
)
from fimibench.cli.summaries import SUMMARIES
from fimibench.gate.judge import compare_runs
from fimibench.store import read_run


@click.command(help=SUMMARIES["compare"])
@click.argument("base_run", type=click.Path(path_type=Path))
@click.argument("new_run", type=click.Path(path_type=Path))
@threshold_option
@click.option(
    "--drift",
    default="10%",
    show_default=True,
    callback=parse_percentage,
    help="How much the machine's own speed may differ between the runs.",
)
@output_options
def compare(
    base_run: Path, new_run: Path, threshold: float, drift: float, **files: Path | None
) -> None:
    report_and_exit(compare_runs(read_run(base_run), read_run(new_run), threshold, drift), files)
