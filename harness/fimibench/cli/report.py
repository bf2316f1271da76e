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
@click.option(
    "--dataset", "datasets", metavar="NAME", multiple=True, help="Show only these datasets."
)
@click.option("--task", "tasks", metavar="TASK", multiple=True, help="Show only these tasks.")
@click.option("--baseline", metavar="LABEL", help="Compute speed-ups relative to this miner.")
@click.option(
    "--focus",
    metavar="LABEL",
    help="Compare this miner with its best rival in the tables for a paper.  "
    "[default: the baseline]",
)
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
    help="Size the figures and tables for a screen, or for a column or a page of a paper.",
)
@click.option(
    "--extra",
    "extras",
    type=_one_of(Extra),
    multiple=True,
    help="Add plots of the time per itemset (per_result), or tables that compare the run with the "
    "2003 LCM paper (lcm03) or also with FIMI'04 (fimi04).",
)
@click.option(
    "--title",
    metavar="TEXT",
    help="The title of each plot, in which {dataset}, {task} and {details} are filled in.",
)
@click.option("--titles/--no-titles", default=None, help="Whether plots have titles.")
@click.option(
    "--legend-notes/--no-legend-notes",
    default=None,
    help='Whether legends have notes such as "(fimine)".',
)
@click.option("--font", metavar="FAMILY", help="The font of the figures, such as serif.")
@click.option("--font-size", metavar="POINTS", type=float, help="The size of the figures' type.")
@click.option(
    "--config",
    metavar="FILE",
    help="Take settings, such as each miner's style, from the `report:` section of this file.",
)
def report(
    runs: tuple[Path, ...], out: Path | None, config: str | None, title: str | None, **options: Any
) -> None:
    """Render plots and tables from stored runs, and print the path of the HTML page.

    Several runs are merged. The options override --config, which overrides the settings that the
    first run stored. --miner, --dataset, --task, --format and --extra can be repeated.
    """
    if out is None:
        merged = Path("reports", "+".join(run.resolve().name for run in runs)[:200])
        out = merged if runs[1:] else runs[0] / "report"
    if title is not None:
        options["titles"] = title
    settings = {key: value for key, value in options.items() if value not in (None, ())}
    if config:
        from fimibench.config.loading import load_report_settings

        settings = load_report_settings(config) | settings
    click.echo(render(runs, out, **settings))
