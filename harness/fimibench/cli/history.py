"""`fimibench history`: plots stored runs over their commits."""

import logging
from pathlib import Path

import click

from fimibench.cli.exit_status import NOTHING_MEASURED
from fimibench.cli.gate_options import budget_option, data_dir_option, threshold_option
from fimibench.cli.gate_session import load_settings, open_checker
from fimibench.cli.summaries import SUMMARIES
from fimibench.gate.backfill import backfill
from fimibench.gate.output import text_table

log = logging.getLogger("fimibench")


def _parse_range(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, str] | None:
    if text is None:
        return None
    start, dots, end = text.partition("..")
    if not (start and dots) or end.startswith("."):
        raise click.BadParameter(f"{text!r} is not a range of commits, such as v1.0..main")
    return start, end or "HEAD"


@click.command(help=f"{SUMMARIES['history']} DIR contains run folders, at any depth.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the pages and their figures.  [default: DIR/history]",
)
@threshold_option
@click.option(
    "--backfill",
    "commits",
    metavar="A..B",
    callback=_parse_range,
    help="First check each commit after A and up to B against A, unless DIR has that check.",
)
@click.option("--config", help="The config for --backfill.")
@budget_option
@data_dir_option
def history(
    folder: Path,
    out: Path | None,
    threshold: float | None,
    commits: tuple[str, str] | None,
    config: str | None,
    budget: float | None,
    data_dir: Path | None,
) -> None:
    from fimibench.gate.history import read_history
    from fimibench.gate.history_page import COLUMNS, change_rows, summary, write_pages

    if commits and config:
        with open_checker(load_settings(config, threshold, budget, data_dir)) as checker:
            backfill(checker, *commits, folder)
    elif commits:
        raise click.UsageError("--backfill needs --config")
    elif config or budget or data_dir:
        raise click.UsageError("--config, --budget and --data-dir need --backfill")
    elif not folder.exists():
        raise click.UsageError(f"there is no folder {folder}")
    found = read_history(folder, threshold)
    if not found.cells:
        log.error("error: no run under %s has both a commit and a measurement", folder)
        raise SystemExit(NOTHING_MEASURED)
    html, markdown = write_pages(found, out or folder / "history")
    table = text_table(COLUMNS, len(COLUMNS) - 1, change_rows(found))
    click.echo(
        "\n".join(
            filter(None, [table, f"{summary(found)}.\nPlots: {html}, and for GitHub {markdown}"])
        )
    )
