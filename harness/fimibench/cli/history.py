"""`fimibench history`: plots stored runs over their commits."""

import logging
from pathlib import Path

import click

from fimibench.cli.exit_status import NOTHING_MEASURED
from fimibench.cli.gate_options import threshold_option
from fimibench.cli.summaries import SUMMARIES
from fimibench.terminal import plain_console, plain_table
from fimibench.wording import printable

log = logging.getLogger("fimibench")


@click.command(help=f"{SUMMARIES['history']} DIR contains run folders, at any depth.")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the page and its figures.  [default: DIR/history]",
)
@threshold_option
def history(folder: Path, out: Path | None, threshold: float) -> None:
    from fimibench.gate.history import read_history
    from fimibench.gate.history_page import COLUMNS, change_rows, summary, write_page

    found = read_history(folder, threshold)
    if not found.timelines:
        log.error("error: no run under %s has both a commit and a successful measurement", folder)
        raise SystemExit(NOTHING_MEASURED)
    page = write_page(found, out or folder / "history")
    console, table = plain_console(), plain_table(*COLUMNS[:-1], numbers=COLUMNS[-1:])
    for row in change_rows(found):
        table.add_row(*map(printable, row))
    if table.rows:
        console.print(table, "")
    console.print(f"{summary(found)}.\nPlots: {page}", soft_wrap=True)
