"""`fimibench report`: render stored runs."""

from pathlib import Path
from typing import Any, get_args

import click

from fimibench.config.report import Extra, Format, Measure, Memory, Size
from fimibench.report import render


def _one_of(literal: Any) -> click.Choice[str]:
    return click.Choice(get_args(literal))


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write.  [default: RUN/report; for several runs, reports/RUN+RUN]",
)
@click.option(
    "--measure", type=_one_of(Measure), help="The measure of time to plot and to rank by."
)
@click.option("--memory", type=_one_of(Memory), help="The measure of memory to plot.")
@click.option("--miner", "miners", metavar="LABEL", multiple=True, help="Show only these miners.")
@click.option("--baseline", metavar="LABEL", help="Compute speed-ups relative to this miner.")
@click.option(
    "--format",
    "formats",
    type=_one_of(Format),
    multiple=True,
    help="The file format of the figures.",
)
@click.option(
    "--size",
    type=_one_of(Size),
    help="Size the figures for a screen, or for a column or a page of a paper.",
)
@click.option(
    "--extra",
    "extras",
    type=_one_of(Extra),
    multiple=True,
    help="Add plots of the time per itemset (per_result), or tables that compare the run with the "
    "2003 LCM paper (lcm03) or also with FIMI'04 (fimi04).",
)
def report(runs: tuple[Path, ...], out: Path | None, **options: Any) -> None:
    """Render plots and tables from stored runs, and print the path of the HTML page.

    Several runs are merged. The options override the `report:` section of the first run's
    config; --miner, --format and --extra can be repeated.
    """
    if out is None:
        merged = Path("reports", "+".join(run.resolve().name for run in runs)[:200])
        out = merged if runs[1:] else runs[0] / "report"
    click.echo(render(runs, out, **{key: value for key, value in options.items() if value}))
