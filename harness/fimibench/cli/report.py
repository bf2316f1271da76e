"""`fimibench report`: render stored runs."""

from pathlib import Path
from typing import Any, get_args

import click

from fimibench.config import report as settings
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
@click.option("--measure", type=_one_of(settings.Measure), help="The time to plot and rank by.")
@click.option("--memory", type=_one_of(settings.Memory), help="The memory to plot.")
@click.option("--miner", "miners", metavar="LABEL", multiple=True, help="Show only these miners.")
@click.option("--baseline", metavar="LABEL", help="Give speed-ups over this miner.")
@click.option(
    "--format", "formats", type=_one_of(settings.Format), multiple=True, help="Of figure files."
)
@click.option("--size", type=_one_of(settings.Size), help="Of figures: a paper's column or page.")
@click.option("--extra", "extras", type=_one_of(settings.Extra), multiple=True, help="Add a part.")
def report(runs: tuple[Path, ...], out: Path | None, **options: Any) -> None:
    """Render plots and tables from stored runs, and print the path of the HTML page.

    Several runs are merged. The options override the `report:` section of the first run's
    config; --miner, --format and --extra can be repeated.
    """
    if out is None:
        merged = Path("reports", "+".join(run.resolve().name for run in runs)[:200])
        out = merged if runs[1:] else runs[0] / "report"
    click.echo(render(runs, out, **{key: value for key, value in options.items() if value}))
