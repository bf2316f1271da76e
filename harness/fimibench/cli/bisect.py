"""`fimibench bisect`: finds the first commit that is slower, larger or wrong."""

from pathlib import Path

import click

from fimibench.cli.exit_status import NOTHING_MEASURED, REGRESSION
from fimibench.cli.gate_options import (
    budget_option,
    data_dir_option,
    only_option,
    profile_option,
    threshold_option,
)
from fimibench.cli.gate_session import load_settings, open_checker
from fimibench.cli.summaries import SUMMARIES
from fimibench.gate.bisection import Bisector
from fimibench.gate.output import to_text
from fimibench.wording import printable


@click.command(
    help=f"{SUMMARIES['bisect']} Its hash is all that goes to standard output. CONFIG is a YAML "
    "file or the name of a preset."
)
@click.argument("config")
@click.option("--good", metavar="REV", required=True, help="A revision before the change.")
@click.option("--bad", metavar="REV", default="HEAD", show_default=True, help="One after it.")
@threshold_option
@budget_option
@only_option
@profile_option
@click.option(
    "--instructions",
    is_flag=True,
    help="Judge commands by their instructions, which Valgrind counts, instead of by their time.",
)
@data_dir_option
def bisect(
    config: str,
    good: str,
    bad: str,
    threshold: float | None,
    budget: float | None,
    only: tuple[str, ...],
    profile: bool,
    instructions: bool,
    data_dir: Path | None,
) -> None:
    with open_checker(load_settings(config, threshold, budget, data_dir, instructions)) as checker:
        found = Bisector(checker, good, bad).search(only, profile)
    click.echo(f"\n{to_text(found.comparison)}", err=True)
    if not found.suspects:
        if found.comparison.result == "Failed":
            click.echo(f"These cells do not work in {good} either; try an older one.", err=True)
        if found.comparison.result != "Passed":
            raise SystemExit(NOTHING_MEASURED)
        click.echo(f"There is no bad commit to find, since {bad} passes against {good}.", err=True)
        return
    heading = "The first bad commit is"
    if len(found.suspects) > 1:
        heading = "Some commits had to be skipped. The first bad commit is one of these"
    lines = (printable(str(commit)) for commit in found.suspects)
    click.echo("\n  ".join([f"{heading}:", *lines]), err=True)
    click.echo("\n".join(commit.hash for commit in found.suspects))
    raise SystemExit(REGRESSION)
