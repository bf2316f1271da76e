"""`fimibench run`: measures a config and renders its report."""

import logging
from contextlib import closing
from pathlib import Path

import click

from fimibench.cli.exit_status import NOTHING_MEASURED, WRONG_ANSWER
from fimibench.cli.signals import treat_termination_as_interrupt
from fimibench.cli.summaries import SUMMARIES

log = logging.getLogger("fimibench")


@click.command(help=f"{SUMMARIES['run']} CONFIG is a YAML file or the name of a preset.")
@click.argument("config")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The run's folder. If it already has a run, that run is resumed.  "
    "[default: a new folder under results/]",
)
@click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look in this folder first for the catalog's datasets.",
)
@click.option("--build", is_flag=True, help="Run the config's `build` command first.")
@click.option("--dry-run", is_flag=True, help="Check the config, print the plan, and stop.")
@click.option(
    "--redo",
    metavar="MINER",
    multiple=True,
    help="Discard this miner's stored measurements and measure it again.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Measure on this Dask scheduler's workers.")
def run(
    config: str,
    out: Path | None,
    data_dir: Path | None,
    build: bool,
    dry_run: bool,
    redo: tuple[str, ...],
    scheduler: str | None,
) -> None:
    treat_termination_as_interrupt()

    from fimibench.config.loading import load_config
    from fimibench.plan.series import make_plan
    from fimibench.report.summary import print_plan, print_summary
    from fimibench.run.build import run_build

    loaded = load_config(config)
    if build:
        run_build(loaded)
    plan = make_plan(loaded)
    for peer in plan.missing_contestants:
        log.warning("left out: %s", peer.reason)
    if dry_run:
        print_plan(plan, data_dir)
        return

    from fimibench.run.execution import run_plan
    from fimibench.terminal import Progress

    with closing(Progress()) as progress:
        done = run_plan(plan, out, data_dir, redo, progress, scheduler)
    if done is None:
        log.warning("nothing could be measured: no available dataset has an available contestant")
        raise SystemExit(NOTHING_MEASURED)
    print_summary(done)

    from fimibench.report import render

    click.echo(f"\nReport: {render([done.folder], done.folder / 'report')}")
    if any(row.status == "wrong" for row in done.rows):
        raise SystemExit(WRONG_ANSWER)
