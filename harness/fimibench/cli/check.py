"""`fimibench check`: compares a revision with another, or with a file of expected values."""

import logging
from contextlib import closing
from pathlib import Path

import click
from pydantic import TypeAdapter, ValidationError

from fimibench.cli.exit_status import NOTHING_MEASURED, WRONG_ANSWER
from fimibench.cli.gate_options import (
    output_options,
    report_and_exit,
    threshold_option,
    write_outputs,
)
from fimibench.cli.signals import treat_termination_as_interrupt
from fimibench.cli.summaries import SUMMARIES
from fimibench.config.loading import load_config
from fimibench.config.values import Seconds
from fimibench.gate import expected
from fimibench.gate.cell_summaries import CellSummaries
from fimibench.gate.judge import Comparison, compare_runs
from fimibench.gate.paired import Check, measure_revisions
from fimibench.gate.revisions import CannotCompare
from fimibench.store.scratch import scratch_folder
from fimibench.terminal import Progress
from fimibench.wording import plural
from fimine import InputError
from fimine.files import COMPRESSIONS

log = logging.getLogger("fimibench")


def _parse_seconds(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else TypeAdapter(Seconds).validate_python(text)
    except ValidationError:
        raise click.BadParameter(f"{text!r} is not a time, such as 45s or 5min") from None


@click.command(help=f"{SUMMARIES['check']} CONFIG is a YAML file or the name of a preset.")
@click.argument("config")
@click.option("--base", metavar="REV", help="The revision to compare with.")
@click.option("--head", metavar="REV", help="The revision to judge.  [default: the working tree]")
@click.option(
    "--expect",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Instead of --base: compare only the answers and work counters with those in this file.",
)
@click.option("--update", is_flag=True, help="Write the current values to the file of --expect.")
@threshold_option
@click.option(
    "--budget",
    metavar="TIME",
    callback=_parse_seconds,
    help="Stop adding repeats after this time.  [default: 40s, or more for long jobs]",
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Keep the run in a new folder."
)
@click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look in this folder first for the catalog's datasets.",
)
@output_options
def check(
    config: str,
    base: str | None,
    head: str | None,
    expect: Path | None,
    update: bool,
    threshold: float,
    budget: float | None,
    out: Path | None,
    data_dir: Path | None,
    **files: Path | None,
) -> None:
    if bool(base) == bool(expect):
        raise click.UsageError("give either --base REV or --expect FILE")
    if (head and not base) or (update and not expect):
        raise click.UsageError("--head needs --base, and --update needs --expect")
    if expect and expect.suffix.lower() in COMPRESSIONS:
        raise click.UsageError(f"the file of --expect is plain text, so drop its {expect.suffix}")
    if out and out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty, and a check cannot be resumed; choose another --out")
    loaded = load_config(config)
    # The file is read even with --update, so that an unrelated file is never overwritten.
    known = expected.read_expected(expect) if expect and (expect.exists() or not update) else {}
    treat_termination_as_interrupt()
    with scratch_folder() as scratch, closing(Progress()) as progress:
        folder = out or scratch / "run"
        if expect:
            cell_summaries = expected.run_once(loaded, folder, data_dir, progress)
            comparison = _compare_or_update(expect, known, cell_summaries, update)
        else:
            assert base
            request = Check(loaded, base, head, threshold, budget, data_dir)
            try:
                runs = measure_revisions(request, scratch.resolve(), folder, progress)
            except CannotCompare as error:
                log.error("error: %s", error)
                cause = " ".join(str(error).split())
                empty = Comparison(base, head or "the working tree", [], [cause])
                write_outputs(empty, files, table=False)
                raise SystemExit(NOTHING_MEASURED) from None
            comparison = compare_runs(runs[0], runs[1], threshold, drift=0)
    report_and_exit(comparison, files)


def _compare_or_update(
    path: Path, known: CellSummaries, cell_summaries: CellSummaries, update: bool
) -> Comparison:
    if not update:
        return expected.compare_expected(path, known, cell_summaries)
    failed = [cell for cell, cell_summary in cell_summaries.items() if cell_summary.status != "ok"]
    if failed or not cell_summaries:
        cause = f"{failed[0]} failed" if failed else "nothing could be measured"
        log.error("error: %s was not updated, because %s", path, cause)
        wrong = any(cell_summary.status == "wrong" for cell_summary in cell_summaries.values())
        raise SystemExit(WRONG_ANSWER if wrong else NOTHING_MEASURED)
    expected.write_expected(path, cell_summaries)
    click.echo(f"Wrote {plural(len(cell_summaries), 'cell')} to {path}")
    raise SystemExit(0)
