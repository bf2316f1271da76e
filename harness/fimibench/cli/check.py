"""`fimibench check`: compares a revision with another, or with a file of expected values."""

import logging
import os
import shlex
from contextlib import closing
from pathlib import Path

import click

from fimibench.cli.exit_status import NOTHING_MEASURED, WRONG_ANSWER
from fimibench.cli.gate_options import (
    budget_option,
    data_dir_option,
    only_option,
    output_options,
    profile_option,
    report_and_exit,
    threshold_option,
    write_outputs,
)
from fimibench.cli.gate_session import load_settings, open_checker
from fimibench.cli.signals import treat_termination_as_interrupt
from fimibench.cli.summaries import SUMMARIES
from fimibench.gate import expected, git
from fimibench.gate.checker import Settings
from fimibench.gate.findings import Comparison
from fimibench.gate.revisions import CannotCompare
from fimibench.store.scratch import scratch_folder
from fimibench.terminal import Progress
from fimibench.wording import plural
from fimine import InputError
from fimine.files import COMPRESSIONS

MAX_NAMED_CELLS = 3  # If more cells fail, the command that reproduces them measures all.

log = logging.getLogger("fimibench")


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
@budget_option
@only_option
@profile_option
@click.option(
    "--instructions/--no-instructions",
    default=None,
    help="Judge commands by their instructions, which Valgrind counts, instead of by their time.  "
    "[default: only with --expect]",
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Keep the run in a new folder."
)
@data_dir_option
@output_options
def check(
    config: str,
    base: str | None,
    head: str | None,
    expect: Path | None,
    update: bool,
    threshold: float | None,
    budget: float | None,
    only: tuple[str, ...],
    profile: bool,
    instructions: bool | None,
    out: Path | None,
    data_dir: Path | None,
    **files: Path | None,
) -> None:
    if bool(base) == bool(expect):
        raise click.UsageError("give either --base REV or --expect FILE")
    if expect and (head or only or profile):
        raise click.UsageError("--head, --only and --profile need --base")
    if update and not expect:
        raise click.UsageError("--update needs --expect")
    if expect and expect.suffix.lower() in COMPRESSIONS:
        raise click.UsageError(f"the file of --expect is plain text, so drop its {expect.suffix}")
    if out and out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty, and a check cannot be resumed; choose another --out")
    settings = load_settings(config, threshold, budget, data_dir, bool(instructions))
    if expect:
        comparison = _check_file(settings, expect, update, instructions is not False, out)
        report_and_exit(comparison, files)
        return
    assert base

    def write_cause(error: CannotCompare) -> None:
        cause = " ".join(str(error).split())
        empty = Comparison(base, head or "the working tree", [], build_output=error.build_output)
        empty.advice.append(f"{cause[0].upper()}{cause[1:]}.")
        empty.command = _reproducing_command(config, old, new, settings, empty)
        write_outputs(empty, files, table=False)

    with open_checker(settings, write_cause) as checker:
        old = git.resolve(checker.repository, base)
        new = git.resolve(checker.repository, head) if head else None
        revisions = checker.build(old, "the base"), checker.build(new, "the head")
        comparison = checker.compare(*revisions, out=out, only=only, with_profiles=profile)
    if comparison.not_passed:
        comparison.command = _reproducing_command(config, old, new, settings, comparison)
    if ids := comparison.answer_ids:
        listed = ", ".join([*settings.config.accept, *ids])
        comparison.advice.append(
            f"If the change of answer is meant, put this line into the config: accept: [{listed}]"
        )
    report_and_exit(comparison, files)


def _reproducing_command(
    config: str, base: str, head: str | None, settings: Settings, comparison: Comparison
) -> str:
    """The command that measures again, and profiles, the cells that have not passed."""
    findings = comparison.not_passed
    # A path from the current folder also works in a contributor's own clone.
    is_below_here = Path(config).is_relative_to(Path.cwd())
    words = ["fimibench", "check", os.path.relpath(config) if is_below_here else config]
    words += [
        "--base",
        git.short_commit(base),
        *(["--head", git.short_commit(head)] if head else []),
    ]
    if len(findings) <= MAX_NAMED_CELLS:
        words += [word for finding in findings for word in ("--only", finding.full_title)]
    if settings.criteria.threshold is not None:
        words += ["--threshold", f"{100 * settings.criteria.threshold:.10g}%"]
    if settings.data_dir:
        words += ["--data-dir", str(settings.data_dir)]
    if settings.instructions:
        words.append("--instructions")
    if any(finding.estimates for finding in findings):
        words.append("--profile")
    return shlex.join(words)


def _check_file(
    settings: Settings, path: Path, update: bool, instructions: bool, out: Path | None
) -> Comparison:
    """Compare the installed code with a file of expected values or, with `update`, write it."""
    # The file is read even with --update, so that an unrelated file is never overwritten.
    known = expected.read_expected(path) if path.exists() or not update else {}
    if not instructions:
        known = expected.without_instructions(known)
    counted = None if update and instructions else [n for n in known if known[n].toolchain]
    treat_termination_as_interrupt()
    with scratch_folder() as scratch, closing(Progress()) as progress:
        folder = out or scratch / "run"
        summaries = expected.run_once(settings.config, counted, folder, settings.data_dir, progress)
    if not update:
        return expected.compare_expected(path, known, summaries, settings.criteria)
    failed = [cell for cell, summary in summaries.items() if summary.status != "ok"]
    if failed or not summaries:
        cause = f"{failed[0]} failed" if failed else "nothing could be measured"
        log.error("error: %s was not updated, because %s", path, cause)
        wrong = any(summary.status == "wrong" for summary in summaries.values())
        raise SystemExit(WRONG_ANSWER if wrong else NOTHING_MEASURED)
    expected.write_expected(path, summaries)
    click.echo(f"Wrote {plural(len(summaries), 'cell')} to {path}")
    raise SystemExit(0)
